"""From a table whose columns are settled to a suite."""

import itertools
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ssud_core.base.wording import listed
from ssud_core.errors import InputError, excerpt
from ssud_core.io.tables import Row, Table
from ssud_core.studies.column_contents import IS_GOOD
from ssud_core.studies.formulas import parse_formula
from ssud_core.studies.stimulus_columns import Columns, rows_of
from ssud_core.studies.study import POOLED, SURPRISAL, Region, Stimulus, Study

GOOD, BAD = "good", "bad"
GOOD_IS_LIKELIER = (parse_formula(f"(*;%{GOOD}%) < (*;%{BAD}%)"),)


def table_suite(table: Table, columns: Columns, name: str) -> Study:
    if fault := next((row for row in table.rows if isinstance(row, InputError)), None):
        raise fault
    _check_roles(columns)
    rows = rows_of(table)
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
        notes=table.notes,
    )


def _check_roles(columns: Columns) -> None:
    ways = [columns.regions, columns.sentences, columns.good or columns.bad]
    if sum(map(bool, ways)) != 1:
        raise InputError(
            "Choose one way for the model to read the table: by regions (--regions), as whole sentences "
            "(--sentence-column), or as minimal pairs (--good)."
        )
    if bool(columns.good) != bool(columns.bad) or (columns.good and columns.good == columns.bad):
        raise InputError("A minimal pair has two sentences. Name both the good one (--good) and the bad one (--bad).")
    if columns.label and (columns.good or len(columns.sentences) > 1):
        raise InputError("A label is for a table with one sentence on each row. Leave it out (--label-column).")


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
    """With the column that looks most like a further factor."""
    cause = f"Lines {earlier.line} and {later.line} are the same condition of the same item, which so occurs twice."
    others = [c for c in later.cells if c not in (columns.item, *columns.read) and earlier.cells[c] != later.cells[c]]
    if not others:
        return InputError(f"{cause} Remove one, or give it another name.")
    factor = min(others, key=lambda column: len({row.cells[column] for row in rows}))
    names = shlex.quote(",".join([*columns.condition, factor]))
    return InputError(f"{cause} {excerpt(factor)} would separate them, as a condition (--condition-column {names}).")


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
            yield _stimulus(row, replace(columns, condition=()), item, condition, {"sentence": column})


def _conditions_in_columns(rows: Sequence[Row], columns: Columns) -> Iterator[Stimulus]:
    """An item with several rows has the columns' conditions within each of its own. An empty cell is no stimulus."""
    items = [columns.item_of(row, number) for number, row in enumerate(rows, 1)]
    if len(set(items)) == len(items) or not columns.condition:
        stimuli = _pairs_in_columns(rows, columns, {column: column for column in columns.sentences})
    else:
        stimuli = (
            _stimulus(row, columns, item, f"{columns.condition_of(row)}/{column}", {"sentence": column})
            for item, row in zip(items, rows, strict=True)
            for column in columns.sentences
        )
    return (stimulus for stimulus in stimuli if stimulus.regions[0].content)


def _labelled_pairs(rows: Sequence[Row], columns: Columns, label: str) -> Iterator[Stimulus]:
    """A good sentence with several bad ones makes a pair with each."""
    for row in rows:
        if row.cells[label].lower() not in IS_GOOD:
            raise InputError(f"The {label} {excerpt(row.cells[label])} is neither true nor false.", row.line)
    is_good = {row.line: IS_GOOD[row.cells[label].lower()] for row in rows}
    sets: dict[str, list[Row]] = defaultdict(list)
    count = 0
    for row in rows:  # with no column for the item, a label like the first starts the next set
        count += is_good[row.line] == is_good[rows[0].line]
        name = columns.item_of(row, count)
        sets[f"{name}/{columns.condition_of(row)}" if columns.condition else name].append(row)
    for name, own in sets.items():
        counts = Counter(is_good[row.line] for row in own)
        if counts[True] != 1 or not counts[False]:
            raise InputError(
                f"This item has {counts[True]} good and {counts[False]} bad sentences, and a minimal pair needs one "
                "good one and at least one bad. Put them together, or name the column of the items (--item-column).",
                own[0].line,
            )
        good, *bad = sorted(own, key=lambda row: not is_good[row.line])
        for number, other in enumerate(bad, 1):
            for condition, row in ((GOOD, good), (BAD, other)):
                item = f"{name}-{number}" if bad[1:] else name
                yield _stimulus(row, replace(columns, condition=()), item, condition, _own_regions(columns))


def _explanation(columns: Columns, stimuli: Sequence[Stimulus]) -> str:
    names = listed(map(excerpt, columns.read))
    if columns.good:
        said = f"The good and the bad sentences are {names}"
    elif len(columns.sentences) > 1:
        said = f"The conditions are {names}"
    elif columns.sentences:
        said = f"The sentences are in {names}"
    else:
        said = f"The regions are {names}"
    example = "".join(excerpt(stimulus.passage().text, 200) for stimulus in stimuli[:1])
    return f"{said}, so the first sentence reads: {example}"
