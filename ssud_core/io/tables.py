"""Tables as spreadsheets save them: a header, and the rows under it."""

import itertools
import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from ssud_core.base.settings import MAX_LINE_CHARACTERS, MAX_TABLE_ROWS
from ssud_core.errors import InputError, excerpt
from ssud_core.io.characters import visible
from ssud_core.io.csv_in import Cells, text_rows
from ssud_core.io.csv_out import unguarded
from ssud_core.io.source import Source
from ssud_core.io.workbooks import Workbook, is_workbook

_DELIMITERS = "\t,;|"
"""Tab comes first, so that in a table of one column a comma is text."""
_HEADER_WITHIN = 50
_MEAN_LINES_PER_ROW = 10
"""With empty rows and cells of several lines, a file may be this much longer than its table."""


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
    kind: str = "an item table",
    max_rows: int = MAX_TABLE_ROWS,
) -> Table:
    """The rows under the header, which is the first row that names every required column.

    With none required, one optional column is enough. Names match whatever their case, spaces and punctuation.
    Titles above the header, empty rows and repeats of the header are left out. Unless `sheet` is given, the first
    sheet with such a header is read.
    """
    known = {name_key(name): name for name in (*optional, *required)}
    closest: set[str] = set()

    def names_in(cells: list[str]) -> list[str]:
        return [known.get(name_key(cell), visible(unguarded(cell))) for cell in cells]

    def is_header(cells: list[str]) -> bool:
        found = set(names_in(cells)) & set(known.values())
        return bool(found) and found >= set(required)

    for sheet_name, delimiter, rows in _candidates(source, sheet, max_rows, is_header):
        for line, header in _first_rows(rows):
            names = names_in(header)
            if is_header(header):
                if repeated := next((name for name in names if name and names.count(name) > 1), None):
                    raise InputError(f"Two columns are named {excerpt(repeated)}. Rename or remove one.", line)
                body = _body(rows, names, header, max_rows)
                notes: list[str] = []
                if sheet_name and sheet is None:
                    notes += _other_sheet_notes(source, sheet_name)
                if delimiter:
                    notes += _line_break_notes(body, delimiter)
                notes += _nameless_column_notes(names, body)
                return Table(tuple(map(unguarded, header)), tuple(filter(None, names)), body, tuple(notes), sheet_name)
            closest = max(closest, set(names) & set(required), key=len)
    missing = ", ".join(name for name in required if name not in closest) or " or ".join(optional)
    where = source.name if sheet is None else f"The sheet {excerpt(sheet)} of {source.name}"
    raise InputError(
        f"{where} is not {kind}: it has no column named {missing}. The header should name: {', '.join(known.values())}."
    )


def _candidates(
    source: Source, sheet: str | None, max_rows: int, is_header: Callable[[list[str]], bool]
) -> Iterator[tuple[str | None, str | None, Iterator[Cells | InputError]]]:
    """A sheet or a delimiter, and the rows that it gives. The delimiter with the earliest, widest header is first."""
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


def _body(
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
