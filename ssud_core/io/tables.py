"""Tables as spreadsheets save them, and CSV that spreadsheets open rightly."""

import codecs
import csv
import io
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ssud_core.base.settings import MAX_TABLE_ROWS
from ssud_core.errors import InputError, excerpt
from ssud_core.io.characters import visible
from ssud_core.io.delimited import DELIMITERS, Cells, delimited_rows, table_text
from ssud_core.io.source import Source
from ssud_core.io.workbooks import Workbook, is_workbook

_HEADER_WITHIN = 50
_LINES_A_ROW = 10
"""With empty rows and cells of several lines, a file may be this much longer than its table."""
_FORMULA = re.compile(r"'*\s*[=+\-@]")
"""With any apostrophes before it, so that adding one and taking one off always gives the text back."""
_HARMLESS = re.compile(r"\s*[+-](?:(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d+)?%?)?\s*")
"""A number, or a sign alone."""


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
    known = {_standard(name): name for name in (*optional, *required)}
    closest: set[str] = set()
    for name, rows in _readings(source, sheet, max_rows):
        for row in itertools.islice(rows, _HEADER_WITHIN):
            if isinstance(row, InputError):
                continue
            line, header = row
            names = [known.get(_standard(cell), visible(_unguarded(cell))) for cell in header]
            found = set(names) & set(known.values())
            if found and found >= set(required):
                if repeated := next((name for name in names if name and names.count(name) > 1), None):
                    raise InputError(f"Two columns are named {excerpt(repeated)}. Rename or remove one.", line)
                body = _body(rows, names, header, max_rows)
                notes = [*(_other_sheets(source, name) if name and sheet is None else ()), *_nameless(names, body)]
                return Table(tuple(map(_unguarded, header)), tuple(filter(None, names)), body, tuple(notes), name)
            closest = max(closest, found & set(required), key=len)
    missing = ", ".join(name for name in required if name not in closest) or " or ".join(optional)
    where = source.name if sheet is None else f"The sheet {excerpt(sheet)} of {source.name}"
    raise InputError(
        f"{where} is not {kind}: it has no column named {missing}. The header should name: {', '.join(known.values())}."
    )


def _readings(
    source: Source, sheet: str | None, max_rows: int
) -> Iterator[tuple[str | None, Iterator[Cells | InputError]]]:
    """Where the table may be: on each sheet, or between each kind of delimiter."""
    if is_workbook(source):
        workbook = Workbook(source)
        for name in workbook.visible if sheet is None else [workbook.find(sheet)]:
            yield name, enumerate(workbook.rows(name), 1)
        return
    if source.check() > _LINES_A_ROW * max_rows:
        raise _too_long(max_rows)
    if sheet is not None:
        raise InputError(f"{source.name} is a text file, not a workbook, so it has no sheet {excerpt(sheet)}.")
    text = table_text(source)
    for delimiter in DELIMITERS:
        yield None, delimited_rows(text, delimiter)


def _too_long(max_rows: int) -> InputError:
    return InputError(f"A table may have up to {max_rows:,} rows. Split this one.")


def _standard(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def _body(
    rows: Iterator[Cells | InputError], names: list[str], header: list[str], max_rows: int
) -> tuple[Row | InputError, ...]:
    body: list[Row | InputError] = []
    for row in rows:
        if isinstance(row, InputError):
            body.append(row)
        elif visible("".join(row[1])) and row[1] != header:
            body.append(_row(*row, names))
        if len(body) > max_rows:
            raise _too_long(max_rows)
    return tuple(body)


def _row(line: int, cells: list[str], names: list[str]) -> Row | InputError:
    if visible("".join(cells[len(names) :])):
        return InputError("This row has more cells than the header. Put quotes around the sentence.", line)
    written = tuple(map(_unguarded, (cells + [""] * len(names))[: len(names)]))
    return Row(line, {name: visible(cell) for name, cell in zip(names, written, strict=True) if name}, written)


def _other_sheets(source: Source, read: str) -> Iterator[str]:
    if others := [excerpt(name) for name in sheet_names(source) if name != read]:
        yield f"Only the sheet {excerpt(read)} was read, and not {', '.join(others)}. You can choose another (--sheet)."


def _nameless(names: list[str], body: Sequence[Row | InputError]) -> Iterator[str]:
    rows = [row for row in body if isinstance(row, Row)]
    for column, name in enumerate(names):
        cells = (row.written[column] for row in rows)
        if not name and (example := next(filter(str.strip, cells), None)):
            yield f"Column {column + 1}, which holds {excerpt(example)}, has no name in the header and is not used."


def _is_formula(cell: str) -> bool:
    return bool(_FORMULA.match(cell)) and not _HARMLESS.fullmatch(cell)


def _unguarded(cell: str) -> str:
    """Undoes `csv_lines`, so that a table that was saved here comes back as it was."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def csv_lines(rows: Iterable[Iterable[object]]) -> Iterator[str]:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front. Numbers stay numbers."""
    for row in rows:
        buffer = io.StringIO()
        cells = [f"'{cell}" if isinstance(cell, str) and _is_formula(cell) else cell for cell in row]
        csv.writer(buffer, lineterminator="\n").writerow(cells)
        yield buffer.getvalue()


def to_csv(records: Sequence[dict[str, object]]) -> str:
    """A record that lacks a column has an empty cell there."""
    names = dict.fromkeys(name for record in records for name in record)
    return "".join(csv_lines([names, *(map(record.get, names) for record in records)] if records else []))


def csv_file(content: bytes) -> bytes:
    """Excel takes a CSV for UTF-8 only if it starts with a byte-order mark. R and pandas skip the mark."""
    return content if content.isascii() else codecs.BOM_UTF8 + content
