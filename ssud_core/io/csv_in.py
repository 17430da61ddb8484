"""The cells of CSV and TSV text, in which a quotation mark may be part of a sentence."""

import csv
import itertools
import re
from collections.abc import Iterator

from ssud_core.errors import InputError

_MAX_LINES_IN_ROW = 100

Cells = tuple[int, list[str]]
"""The line on which a row starts, and its cells."""


def text_rows(lines: list[str], delimiter: str) -> Iterator[Cells | InputError]:
    """A row with a stray quotation mark takes only its first line, and reading goes on from the next."""
    if delimiter == "\t" and _marks_are_text(lines):
        yield from ((number, line.split("\t")) for number, line in enumerate(lines, 1))
        return
    start, quotes_wrap_any_cell = 0, delimiter != "\t"
    while start < len(lines):
        cells = _raw_cells(lines, start, delimiter)
        if cells is None and delimiter == "\t":  # nobody escapes a mark in typing TSV, so it is text
            cells = lines[start].split("\t")
        if cells is None:
            yield InputError("A quotation mark opens a cell here and is never closed.", start + 1)
            start += 1
            continue
        quoted = [_inside_quotes(cell, delimiter) is not None for cell in cells if cell]
        if all(quoted) and (len(quoted) > 1 or (start == 0 and len(quoted) == len(cells) == 1)):
            quotes_wrap_any_cell = True  # as R writes them, starting with the header
        yield start + 1, [_cell_text(cell, delimiter, quotes_wrap_any_cell) for cell in cells]
        start += 1 + "".join(cells).count("\n")


def _marks_are_text(lines: list[str]) -> bool:
    """A program that writes TSV escapes all quotation marks or none, so the first row that has one tells which."""
    start = next((number for number, line in enumerate(lines) if '"' in line), None)
    if start is None:
        return True
    cells = _raw_cells(lines, start, "\t")
    return cells is None or any('"' in cell and _inside_quotes(cell, "\t") is None for cell in cells)


def _raw_cells(lines: list[str], start: int, delimiter: str) -> list[str] | None:
    """The cells of the row that starts at this line, with their quotation marks. None if one of those is stray."""
    ahead = (f"{lines[at]}\n" for at in range(start, min(start + _MAX_LINES_IN_ROW, len(lines))))
    reader = csv.reader(ahead, delimiter=delimiter, skipinitialspace=True)
    try:
        values = next(reader)
    except csv.Error:  # past the module's limit on a cell's length
        return None
    # The reader also drops the marks of '"Stop" means go', so each cell is taken from the file's own text.
    pieces = iter("\n".join(lines[start : start + reader.line_num]).split(delimiter))
    cells = [delimiter.join(itertools.islice(pieces, value.count(delimiter) + 1)) for value in values]
    for value, cell in zip(values, cells, strict=True):
        if (delimiter in value or "\n" in value) and _inside_quotes(cell, delimiter) is None:
            return None
        if "\n" in value and _holds_other_rows(value, cells, delimiter):
            return None
    return cells


def _inside_quotes(cell: str, delimiter: str) -> str | None:
    """None unless the cell is quoted as CSV requires."""
    if not cell.lstrip(" ").startswith('"'):
        return None
    try:
        return next(csv.reader([cell.strip(" ")], delimiter=delimiter, strict=True))[0]
    except csv.Error:
        return None


def _holds_other_rows(value: str, row: list[str], delimiter: str) -> bool:
    """Whether the marks around a cell of several lines are a quotation that opens in one row and closes in another."""
    if delimiter == "\t":
        return "\t" in value or len(row) == 1
    # In prose a space follows a comma, and between cells none does.
    has_enough_cells = len(re.findall(rf"{re.escape(delimiter)}(?=\S)", value)) >= len(row) - 1
    first_cells = (line.split(delimiter)[0] for line in value.split("\n")[1:])
    return has_enough_cells and any(cell.isdigit() == row[0].isdigit() for cell in first_cells)


def _cell_text(cell: str, delimiter: str, quotes_wrap_any_cell: bool) -> str:
    content = _inside_quotes(cell, delimiter)
    if content is None:
        return cell
    # Spreadsheets quote a TSV cell only for one of these characters. Around any other, the marks were typed.
    if quotes_wrap_any_cell or re.search('[",;\t\n]|^$', content):
        return content
    return cell.strip(" ")
