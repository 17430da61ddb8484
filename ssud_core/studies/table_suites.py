"""From a table whose columns are settled to a suite."""

import itertools
import operator
import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ssud_core.base.wording import listed, on_lines
from ssud_core.errors import InputError, excerpt
from ssud_core.io.tables import NO_VALUE, Row, Table, name_key
from ssud_core.studies.column_contents import IS_GOOD, likeness
from ssud_core.studies.formulas import parse_formula
from ssud_core.studies.reading_times.layout import WORD
from ssud_core.studies.stimulus_columns import Columns, rows_of
from ssud_core.studies.study import POOLED, SURPRISAL, Region, Stimulus, Study

GOOD, BAD = "good", "bad"
_DISPLAY_MARK = re.compile(r"[|_*]|(?<!\S)/|/(?!\S)|^[#?] ?\w|^-+$")
_MOST_FACTORS = 20
_OF_A_PAIR = 0.5
"""The least likeness of two sentences that nothing but their places shows to be a pair."""
GOOD_IS_LIKELIER = (parse_formula(f"(*;%{GOOD}%) < (*;%{BAD}%)"),)


def table_suite(table: Table, columns: Columns, name: str) -> Study:
    if fault := next((row for row in table.rows if isinstance(row, InputError)), None):
        raise fault
    _check_roles(columns)
    rows, notes = _read_cells(rows_of(table), columns)
    for column, row in itertools.product(filter(None, (columns.item, *columns.condition)), rows):
        if not row.cells[column]:
            raise InputError(
                f"The {column} cell is empty. Fill it in: a CSV file does not keep merged cells.", row.line
            )
    if columns.good and columns.bad:
        stimuli = list(_pairs_in_columns(rows, columns, {GOOD: columns.good, BAD: columns.bad}))
    elif columns.label:
        stimuli = list(_labelled_pairs(rows, columns, columns.label))
    elif len(columns.sentences) > 1:
        stimuli = list(_conditions_in_columns(rows, columns))
    else:
        stimuli = list(_conditions_in_rows(rows, columns))
    items: dict[str, list[Stimulus]] = defaultdict(list)
    for stimulus in stimuli:
        items[stimulus.item].append(stimulus)
    return Study(
        name=name,
        rows=tuple(itertools.chain.from_iterable(items.values())),
        measures=(SURPRISAL,),
        predictions=GOOD_IS_LIKELIER if columns.good or columns.label else (),
        explanation=_explanation(columns, stimuli),
        notes=(*table.notes, *notes),
    )


def _check_roles(columns: Columns) -> None:
    if not columns.read:
        raise InputError("Choose the columns that the model is to read.")
    if columns.sentences and (columns.good or columns.bad or (columns.regions and not columns.alternatives)):
        raise InputError(
            "Choose one way for the model to read the table: by regions (--regions), as whole sentences "
            "(--sentence-column), or as minimal pairs (--good)."
        )
    if bool(columns.good) != bool(columns.bad):
        raise InputError("A minimal pair has two sentences. Name both the good one (--good) and the bad one (--bad).")
    if twice := [column for column in columns.read if columns.read.count(column) > 1 and columns.alternatives]:
        raise InputError(f"{excerpt(twice[0])} is chosen twice. Give each column one role.")
    if columns.label and columns.alternatives:
        raise InputError("A label is for a table with one sentence on each row. Leave it out (--label-column).")


def _read_cells(rows: Sequence[Row], columns: Columns) -> tuple[list[Row], list[str]]:
    """With NA as an empty cell, and notes on that and on the marks that a program for experiments would hide."""
    emptied, missing, marked = [], [], []
    for row in rows:
        if empty := {column: "" for column in columns.read if row.cells[column] in NO_VALUE}:
            missing.append(row.line)
        if any(_DISPLAY_MARK.search(row.cells[column]) for column in columns.read):
            marked.append(row.line)
        emptied.append(replace(row, cells=row.cells | empty))
    notes = []
    if missing:
        notes.append(f"{on_lines(missing)} NA is taken for an empty cell, and is not read.")
    if marked:
        notes.append(
            f"{on_lines(marked)} the model reads |, /, _, a judgement or a lone dash as text. Remove it if readers "
            "would not see it."
        )
    return emptied, notes


def _stimulus(row: Row, columns: Columns, item: str, condition: str, regions: dict[str, str]) -> Stimulus:
    """`regions` gives the column for each region's name."""
    first, second = [*(row.cells[column] for column in columns.pair), "", ""][:2]
    return Stimulus(
        item=item,
        condition=condition,
        regions=tuple(Region(n, name, row.cells[column]) for n, (name, column) in enumerate(regions.items(), 1)),
        pair=(first, second) if first or second else None,
        extras={column: cell for column, cell in row.cells.items() if column not in columns.named},
    )


def _own_regions(columns: Columns) -> dict[str, str]:
    return {column: column for column in columns.read}


def _regions_with(row: Row, columns: Columns, alternative: str) -> dict[str, str]:
    """The condition's own column, in its place among those of the frame."""
    if not columns.regions:
        return {"sentence": alternative}
    own = "/".join(columns.alternatives)
    return {own if c == alternative else c: c for c in row.cells if c == alternative or c in columns.regions}


def _conditions_in_rows(rows: Sequence[Row], columns: Columns) -> Iterator[Stimulus]:
    if columns.condition and not columns.item:
        raise InputError("No column says which rows are conditions of one item. Name it (--item-column).")
    seen: dict[tuple[str, str], Row] = {}
    for number, row in enumerate(rows, 1):
        item, condition = columns.item_of(row, number), columns.condition_of(row) or POOLED
        if (earlier := seen.setdefault((item, condition), row)) is not row:
            raise _repeated(rows, columns, earlier, row)
        yield _stimulus(row, columns, item, condition, _own_regions(columns))


def _repeated(rows: Sequence[Row], columns: Columns, earlier: Row, later: Row) -> InputError:
    """With the columns that look most like further factors."""
    if len(columns.read) == 1 and name_key(columns.read[0]) in map(name_key, WORD):
        return InputError("It has a word on each row, so it is for `ssud surprisal`, which reads them in context.")

    def designs(factors: Sequence[str]) -> int:
        return len({(columns.item_of(row, 0), *(row.cells[factor] for factor in factors)) for row in rows})

    factors = list(columns.condition)
    others = [column for column in later.cells if column not in columns.named]
    for column in sorted(others, key=lambda column: len({row.cells[column] for row in rows}))[:_MOST_FACTORS]:
        if designs([*factors, column]) > designs(factors):
            factors.append(column)
    cause = f"Lines {earlier.line} and {later.line} have the same item, and its condition occurs twice."
    if all(earlier.cells[factor] == later.cells[factor] for factor in factors):
        return InputError(f"{cause} Remove one, or give it another name.")
    added, names = listed(map(excerpt, factors[len(columns.condition) :])), shlex.quote(",".join(factors))
    return InputError(f"{cause} {added} would separate them, as a condition (--condition-column {names}).")


def _row_names(rows: Sequence[Row], columns: Columns) -> list[str]:
    """For rows that each hold a whole item."""
    items = [columns.item_of(row, number) for number, row in enumerate(rows, 1)]
    with_conditions = [f"{item}/{columns.condition_of(row)}" for item, row in zip(items, rows, strict=True)]
    for names in (items, with_conditions):
        if len(set(names)) == len(names):
            return names
    counts = Counter(items)  # as when paradigms are joined into one file
    return [f"{item} (line {row.line})" if counts[item] > 1 else item for item, row in zip(items, rows, strict=True)]


def _pairs_in_columns(rows: Sequence[Row], columns: Columns, sides: dict[str, str]) -> Iterator[Stimulus]:
    """The table's own conditions, such as the kind of construction, are passed through."""
    for item, row in zip(_row_names(rows, columns), rows, strict=True):
        for condition, column in sides.items():
            yield _stimulus(row, replace(columns, condition=()), item, condition, _regions_with(row, columns, column))


def _conditions_in_columns(rows: Sequence[Row], columns: Columns) -> Iterator[Stimulus]:
    """An item with several rows has the columns' conditions within each of its own. An empty cell is no stimulus."""
    items = [columns.item_of(row, number) for number, row in enumerate(rows, 1)]
    is_crossed = columns.condition and len(set(items)) < len(items)
    for item, row in zip(items if is_crossed else _row_names(rows, columns), rows, strict=True):
        for column in filter(row.cells.get, columns.sentences):
            regions = _regions_with(row, columns, column)
            if is_crossed:
                yield _stimulus(row, columns, item, f"{columns.condition_of(row)}/{column}", regions)
            else:
                yield _stimulus(row, replace(columns, condition=()), item, column, regions)


def _labelled_pairs(rows: Sequence[Row], columns: Columns, label: str) -> Iterator[Stimulus]:
    """A good sentence with several bad ones makes a pair with each."""
    for row in rows:
        if row.cells[label].lower() not in IS_GOOD:
            raise InputError(f"The {label} {excerpt(row.cells[label])} is neither true nor false.", row.line)
    is_good = {row.line: IS_GOOD[row.cells[label].lower()] for row in rows}
    sets: dict[str, list[Row]] = defaultdict(list)
    for row, number in zip(rows, _set_numbers(list(is_good.values())), strict=True):
        name = columns.item_of(row, number)
        sets[f"{name}/{columns.condition_of(row)}" if columns.condition else name].append(row)
    for name, own in sets.items():
        counts = Counter(is_good[row.line] for row in own)
        if counts[True] != 1 or not counts[False]:
            raise InputError(
                f"This item has {counts[True]} good and {counts[False]} bad sentences, and a minimal pair needs one "
                "good one and at least one bad. Put each good one above its bad ones, or add a column for the item "
                "(--item-column).",
                own[0].line,
            )
        good, *bad = sorted(own, key=lambda row: not is_good[row.line])
        for number, other in enumerate(bad, 1):
            texts = (" ".join(row.cells[column] for column in columns.read) for row in (good, other))
            if not columns.item and likeness(*texts) < _OF_A_PAIR:
                raise InputError(
                    f"Lines {good.line} and {other.line} stand together, but are too unlike to be a minimal pair. "
                    "Add a column that says which sentences belong together (--item-column)."
                )
            for condition, row in ((GOOD, good), (BAD, other)):
                item = f"{name}-{number}" if bad[1:] else name
                yield _stimulus(row, replace(columns, condition=()), item, condition, _own_regions(columns))


def _set_numbers(verdicts: Sequence[bool]) -> list[int]:
    """For rows with no item. They go in twos if that makes pairs, and else a verdict like the first starts a set."""
    if len(verdicts) % 2 == 0 and all(map(operator.ne, verdicts[::2], verdicts[1::2])):
        return [place // 2 + 1 for place in range(len(verdicts))]
    return list(itertools.accumulate(int(verdict == verdicts[0]) for verdict in verdicts))


def _explanation(columns: Columns, stimuli: Sequence[Stimulus]) -> str:
    names = listed(map(excerpt, columns.alternatives or columns.read))
    if columns.good:
        said = f"The good and the bad sentences are {names}"
    elif len(columns.sentences) > 1:
        said = f"The conditions are {names}"
    elif columns.sentences:
        said = f"The sentences are in {names}"
    else:
        said = f"The regions are {names}"
    if columns.alternatives and columns.regions:
        said += f", each with {listed(map(excerpt, columns.regions))}"
    example = "".join(excerpt(stimulus.passage().text, 200) for stimulus in stimuli[:1])
    return f"{said}, so the first sentence reads: {example}"
