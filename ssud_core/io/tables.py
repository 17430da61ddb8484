"""Tables as spreadsheets save them: a header, and the rows under it."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from ssud_core.base.settings import MAX_LINE_CHARACTERS, MAX_TABLE_ROWS
from ssud_core.errors import InputError, excerpt
from ssud_core.io.characters import visible
from ssud_core.io.csv_in import Cells, text_rows
from ssud_core.io.csv_out import unguarded
from ssud_core.io.source import Source
from ssud_core.io.workbooks import Workbook, is_workbook

NO_VALUE = frozenset(["NA", "N/A", "#N/A", "NaN"])
"""What R and spreadsheets write in a cell that has none."""
_LISTED = 30
_DELIMITERS = "\t,;|"
"""Tab comes first, so that in a table of one column a comma is text."""
_HEADER_WITHIN = 50
_MEAN_LINES_PER_ROW = 10
"""With empty rows and cells of several lines, a file may be this much longer than its table."""

IsHeader = Callable[[Sequence[str]], bool]


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]
    """By column, in the file's order, with single spaces, composed accents and no invisible characters."""
    written: tuple[str, ...] = ()
    """The cells as the file has them, one for each of the table's `header`."""


@dataclass(frozen=True)
class Table:
    header: tuple[str, ...]
    """As the file has it, nameless columns included."""
    columns: tuple[str, ...]
    """The keys of each row's `cells`: the name that was asked for, or else the file's own."""
    rows: tuple[Row | InputError, ...]
    notes: tuple[str, ...] = ()
    """Warnings about the table as a whole."""
    sheet: str | None = None

    def first_of(self, names: Iterable[str]) -> str | None:
        """The column of the first of these names that it has."""
        return next(iter(self.all_of(names)), None)

    def all_of(self, names: Iterable[str]) -> list[str]:
        by_key = {name_key(column): column for column in reversed(self.columns)}
        found = (name if name in self.columns else by_key.get(name_key(name)) for name in names)
        return list(dict.fromkeys(filter(None, found)))

    def column(self, name: str) -> str:
        """One that the user named."""
        if found := self.first_of([name]):
            return found
        raise InputError(f"There is no column {excerpt(name)}. Choose from: {self.listing}.")

    @property
    def listing(self) -> str:
        """Its columns, for a message."""
        return ", ".join(map(excerpt, self.columns[:_LISTED])) + (" …" if self.columns[_LISTED:] else "")


def sheet_names(source: Source) -> list[str]:
    """The sheets to choose from: none for a text file."""
    if not is_workbook(source):
        return []
    workbook = Workbook(source)
    return [name for name in workbook.visible if not workbook.is_empty(name)]


def read_table(
    source: Source,
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    sheet: str | None = None,
    kind: str,
    max_rows: int = MAX_TABLE_ROWS,
) -> Table:
    """The rows under the first row that names every required column, or with none required, an optional one.

    Those columns take the names that were asked for.
    """
    known = {name_key(name): name for name in (*optional, *required)}
    closest: set[str] = set()

    def is_header(cells: Sequence[str]) -> bool:
        nonlocal closest
        found = {known[key] for key in map(name_key, cells) if key in known}
        closest = max(closest, found & set(required), key=len)
        return bool(found) and found >= set(required)

    if table := find_table(source, is_header, sheet=sheet, max_rows=max_rows, new_names=known):
        return table
    missing = ", ".join(name for name in required if name not in closest) or " or ".join(optional)
    raise InputError(
        f"{place_of(source, sheet)} is not {kind}: it has no column named {missing}. "
        f"The header should name: {', '.join(known.values())}."
    )


def find_table(
    source: Source,
    is_header: IsHeader,
    *,
    sheet: str | None = None,
    max_rows: int = MAX_TABLE_ROWS,
    new_names: Mapping[str, str] | None = None,
) -> Table | None:
    """Titles above the header, empty rows and repeats of the header are left out.

    Unless `sheet` is given, the first sheet with such a header is read. `new_names` go by `name_key`.
    """
    for sheet_name, delimiter, rows in _candidates(source, sheet, max_rows, is_header):
        line, header = next((row for row in _first_rows(rows) if is_header(row[1])), (0, []))
        if not header:
            continue
        names = [(new_names or {}).get(name_key(cell), visible(unguarded(cell))) for cell in header]
        if repeated := next((name for name, count in Counter(names).items() if name and count > 1), None):
            raise InputError(f"Two columns are named {excerpt(repeated)}. Rename or remove one.", line)
        body = table_body(rows, names, header, max_rows)
        notes: list[str] = []
        if sheet_name and sheet is None:
            notes += _other_sheet_notes(source, sheet_name)
        if delimiter:
            notes += _line_break_notes(body, delimiter)
        notes += _nameless_column_notes(names, body)
        return Table(tuple(map(unguarded, header)), tuple(filter(None, names)), body, tuple(notes), sheet_name)
    return None


def has_any(names: Iterable[str]) -> IsHeader:
    keys = set(map(name_key, names))
    return lambda cells: not keys.isdisjoint(map(name_key, cells))


def has_all(names: Iterable[str]) -> IsHeader:
    keys = set(map(name_key, names))
    return lambda cells: keys <= set(map(name_key, cells))


def looks_like_header(cells: Sequence[str]) -> bool:
    """For a table whose names are not known: several cells, and none of them a number or a sentence."""
    filled = list(filter(None, map(visible, cells)))
    return len(filled) > 1 and not any(re.fullmatch(r"[-+\d.,]+|.* .*[.?!]", cell) for cell in filled)


def place_of(source: Source, sheet: str | None) -> str:
    return source.name if sheet is None else f"The sheet {excerpt(sheet)} of {source.name}"


def _candidates(
    source: Source, sheet: str | None, max_rows: int, is_header: IsHeader
) -> Iterator[tuple[str | None, str | None, Iterator[Cells | InputError]]]:
    """A sheet or a delimiter, and the rows that it gives.

    A .tsv file is split at its tabs. In any other, the delimiter with the earliest, widest header is first.
    """
    if is_workbook(source):
        workbook = Workbook(source)
        for name in workbook.visible if sheet is None else [workbook.find(sheet)]:
            yield name, None, enumerate(workbook.rows(name), 1)
        return
    if source.check() > _MEAN_LINES_PER_ROW * max_rows:
        raise _too_long(max_rows)
    if sheet is not None:
        raise InputError(f"{source.name} is a text file, not a workbook, so it has no sheet {excerpt(sheet)}.")
    lines = []
    for number, line in source.lines():
        if len(line) > MAX_LINE_CHARACTERS:
            raise InputError(f"A line may have up to {MAX_LINE_CHARACTERS:,} characters.", number)
        lines.append(line)

    def rank(delimiter: str) -> tuple[float, int]:
        if delimiter == "\t" and source.suffix == ".tsv" and any("\t" in line for line in lines[:_HEADER_WITHIN]):
            return 0, 0
        rows = _first_rows(text_rows(lines, delimiter))
        return next(((number, -len(cells)) for number, cells in rows if is_header(cells)), (math.inf, 0))

    for delimiter in sorted(_DELIMITERS, key=rank):
        yield None, delimiter, text_rows(lines, delimiter)


def _first_rows(rows: Iterator[Cells | InputError]) -> Iterator[Cells]:
    return (row for row in itertools.islice(rows, _HEADER_WITHIN) if not isinstance(row, InputError))


def _too_long(max_rows: int) -> InputError:
    return InputError(f"A table may have up to {max_rows:,} rows. Split this one.")


def name_key(name: str) -> str:
    """Names match whatever their case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", name).lower() or name


def table_body(
    rows: Iterator[Cells | InputError], names: list[str], header: list[str], max_rows: int
) -> tuple[Row | InputError, ...]:
    body: list[Row | InputError] = []
    for row in rows:
        if isinstance(row, InputError):
            body.append(row)
        elif visible("".join(row[1])) and not _repeats_header(row[1], header):
            body.append(_row(*row, names))
        if len(body) > max_rows:
            raise _too_long(max_rows)
    return tuple(body)


def _repeats_header(cells: list[str], header: list[str]) -> bool:
    """In a table of one column, "word" is a word."""
    return len(cells) == len(header) > 1 and all(
        name_key(cell) == name_key(name) for cell, name in zip(cells, header, strict=True)
    )


def _row(line: int, cells: list[str], names: list[str]) -> Row | InputError:
    if visible("".join(cells[len(names) :])):
        return InputError("This row has more cells than the header. Put quotes around the sentence.", line)
    written = tuple(map(unguarded, (cells + [""] * len(names))[: len(names)]))
    return Row(line, {name: visible(cell) for name, cell in zip(names, written, strict=True) if name}, written)


def _other_sheet_notes(source: Source, read: str) -> Iterator[str]:
    if others := [excerpt(name) for name in sheet_names(source) if name != read]:
        yield f"Only the sheet {excerpt(read)} was read, and not {', '.join(others)}. You can choose another (--sheet)."


def _nameless_column_notes(names: list[str], body: Sequence[Row | InputError]) -> Iterator[str]:
    rows = [row for row in body if isinstance(row, Row)]
    for column, name in enumerate(names):
        cells = (row.written[column] for row in rows)
        if not name and (example := next(filter(str.strip, cells), None)):
            yield f"Column {column + 1}, which holds {excerpt(example)}, has no name in the header and is not used."


def _line_break_notes(body: Sequence[Row | InputError], delimiter: str) -> Iterator[str]:
    """For the cells that may still be several rows between two stray quotation marks."""
    for row in (row for row in body if isinstance(row, Row)):
        if any("\n" in cell and cell.count(delimiter) >= len(row.written) - 1 for cell in row.written):
            last = row.line + "".join(row.written).count("\n")
            yield (
                f"Lines {row.line} to {last} are read as one row, as quotation marks join them. "
                "If they are separate rows, remove the marks."
            )
