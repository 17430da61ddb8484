"""Tables as spreadsheets save them, and CSV that spreadsheets cannot mistake for formulas."""

import csv
import io
import itertools
import re
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ssud_core.base.settings import MAX_LINE_CHARACTERS, MAX_TABLE_ROWS, MAX_UNPACKED_MB
from ssud_core.errors import InputError, excerpt
from ssud_core.io.source import Source

_HEADER_WITHIN = 50
_MAX_COLUMNS = 200

Cells = tuple[int, list[str]]


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]
    """By column: under its standard name if it has one, otherwise under the file's own."""


def read_table(source: Source, required: Sequence[str], optional: Sequence[str] = ()) -> list[Row | InputError]:
    """The rows under the first line that names the required columns. Titles above it are skipped."""
    with source.open() as file:
        is_workbook = file.read(4) == b"PK\x03\x04"
    if not is_workbook:
        source.check()
    closest: set[str] = set()
    for rows in _sheets(source) if is_workbook else (_delimited(source, mark) for mark in ",;\t|"):
        for line, cells in itertools.islice(rows, _HEADER_WITHIN):
            names = [name if (name := _standard(cell)) in (*required, *optional) else cell for cell in cells]
            closest = max(closest, set(names) & set(required), key=len)
            if closest == set(required):
                if repeated := next((name for name in names if name and names.count(name) > 1), None):
                    raise InputError(f"Two columns are named {excerpt(repeated)}. Rename or remove one.", line)
                return _body(rows, names, cells)
    missing = ", ".join(name for name in required if name not in closest)
    raise InputError(
        f"{source.name} is not an item table: it has no column named {missing}. "
        f"The header should be: {', '.join([*optional, *required])}."
    )


def _standard(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def _tidy(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    return "" if cell is None else unicodedata.normalize("NFC", " ".join(str(cell).split()))


def _body(rows: Iterator[Cells], names: list[str], header: list[str]) -> list[Row | InputError]:
    body: list[Row | InputError] = []
    for count, (line, cells) in enumerate(rows):
        if len(body) > MAX_TABLE_ROWS or count > 10 * MAX_TABLE_ROWS:
            raise InputError(f"A table may have up to {MAX_TABLE_ROWS:,} rows. Split this one.", line)
        if not any(cells) or cells == header:
            continue
        if any(cells[len(names) :]):
            body.append(InputError("This row has more cells than the header. Put quotes around the sentence.", line))
        else:
            pairs = itertools.zip_longest(names, cells, fillvalue="")
            body.append(Row(line, {name: cell for name, cell in pairs if name}))
    return body


def _delimited(source: Source, delimiter: str) -> Iterator[Cells]:
    def lines() -> Iterator[str]:
        for number, text in source.lines():
            if len(text) > MAX_LINE_CHARACTERS:
                raise InputError(f"A line may have up to {MAX_LINE_CHARACTERS:,} characters.", number)
            yield text + "\n"

    reader, line = csv.reader(lines(), delimiter=delimiter, skipinitialspace=True), 1
    try:
        for cells in reader:
            if any(cell.count("\n") and cell.count(delimiter) > 3 for cell in cells):
                raise csv.Error  # it has swallowed other rows
            yield line, [_tidy(cell) for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError("A quotation mark opens a cell here and is never closed.", line) from error


def _sheets(source: Source) -> Iterator[Iterator[Cells]]:
    import openpyxl

    damaged = InputError(f"{source.name} is a zip archive or a document, not a readable Excel workbook (.xlsx).")

    def rows(sheet: Any) -> Iterator[Cells]:
        try:
            for line, cells in enumerate(sheet.iter_rows(max_col=_MAX_COLUMNS, values_only=True), 1):
                yield line, [_tidy(cell) for cell in cells]
        except Exception as error:
            raise damaged from error

    with source.open() as file:
        try:
            if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > MAX_UNPACKED_MB * 1_000_000:
                raise InputError(f"{source.name} unpacks to more than the limit of {MAX_UNPACKED_MB} MB.")
            workbook = openpyxl.load_workbook(file, read_only=True, data_only=True)
        except InputError:
            raise
        except Exception as error:  # openpyxl lets zip, XML and key errors through
            raise damaged from error
        yield from map(rows, workbook.worksheets)


def csv_lines(rows: Iterable[Iterable[object]]) -> Iterator[str]:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    for row in rows:
        buffer = io.StringIO()
        cells = [f"'{cell}" if isinstance(cell, str) and re.match(r"\s*[=+\-@]", cell) else cell for cell in row]
        csv.writer(buffer, lineterminator="\n").writerow(cells)
        yield buffer.getvalue()


def to_csv(records: Sequence[dict[str, object]]) -> str:
    """Records that share their keys."""
    return "".join(csv_lines([*records[:1], *(record.values() for record in records)]))
