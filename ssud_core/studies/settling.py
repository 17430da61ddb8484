"""What each column of a table of stimuli is: as the user says, or else as its name and its cells show."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ssud_core.errors import excerpt
from ssud_core.io.tables import Row, Table
from ssud_core.studies import column_contents as contents
from ssud_core.studies.read_columns import with_other_side, with_text
from ssud_core.studies.stimulus_columns import Columns, pair_in, rows_of, with_labels

_ALSO_ITEM = ("pair_id", "pair", "set", "id")
_LABEL = ("label", "grammatical", "grammaticality", "acceptable", "acceptability", "judgement", "judgment", "good")


def settled(table: Table, named: Columns) -> Columns:
    """With all that the user has left open. Where that cannot be told, the error gives the options."""
    columns, rows = with_labels(table, named), rows_of(table)
    if not columns.read:
        columns = with_text(table, columns)
    elif bool(columns.good) != bool(columns.bad):
        columns = with_other_side(table, columns)
    free = [column for column in table.columns if column not in columns.named]
    if not columns.condition and not columns.label and not columns.alternatives:
        labels = [column for column in table.all_of(_LABEL) if column in free]
        columns = replace(columns, label=next((c for c in labels if contents.holds_verdicts(rows, c)), None))
    items = [column for column in table.all_of(_ALSO_ITEM) if column in free]
    if columns.label:  # a pair takes several rows
        items = [column for column in items if 1 < len({row.cells[column] for row in rows}) < len(rows)]
    if items and not columns.item:
        columns = replace(columns, item=items[0])
    if len(columns.sentences) == 1 and not columns.pair and not named.read:
        columns = replace(columns, pair=pair_in(table, columns))
    return columns


def doubts(table: Table, named: Columns, columns: Columns) -> Iterator[str]:
    """About what was settled without the user."""
    if named.read:
        return
    rows, passed = rows_of(table), [column for column in table.columns if column not in columns.named]
    if passed:
        yield (
            f"Not read by the model, but passed through: {', '.join(map(excerpt, passed))}. You can choose the "
            "regions (--regions)."
        )
    if len(columns.sentences) == 2:
        first = shlex.quote(columns.sentences[0])
        yield f"The two columns are read as conditions. If they are minimal pairs, name the good side (--good {first})."
    for region in columns.regions:
        if rows and (_is_named_in_condition(rows, columns, region) or _is_same_ending(rows, columns, region)):
            yield f"The model reads the column {excerpt(region)} as a region. Leave out a factor (--regions)."


def _is_named_in_condition(rows: Sequence[Row], columns: Columns, region: str) -> bool:
    """As "ambiguous" is in "ambiguous/comma", where it is a level, and "that" in "that_gap", where it is a word."""
    return any(
        all(row.cells[region] and row.cells[region] in row.cells[condition] for row in rows)
        for condition in columns.condition
    )


def _is_same_ending(rows: Sequence[Row], columns: Columns, region: str) -> bool:
    """Whether it comes last and is the same in every item, with no full stop to show that it is of the sentence."""
    if region != columns.regions[-1] or contents.are_ended_by(rows, columns.regions):
        return False
    conditions = {columns.condition_of(row) for row in rows}
    endings = {(columns.condition_of(row), row.cells[region]) for row in rows}
    return len(endings) == len(conditions) < len(rows) and any(row.cells[region] for row in rows)
