"""CSV that spreadsheets open rightly."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence

Record = dict[str, object]
"""A row of a table, by column."""

_FORMULA = re.compile(r"'*\s*[=+\-@]")
"""With any apostrophes before it, so that adding one and taking one off always gives the text back."""
_NUMBER_OR_SIGN = re.compile(r"\s*[+-](?:(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d+)?%?)?\s*")


def rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(value, digits)


def _is_formula(cell: str) -> bool:
    return bool(_FORMULA.match(cell)) and not _NUMBER_OR_SIGN.fullmatch(cell)


def unguarded(cell: str) -> str:
    """Undoes `csv_lines`, so that a table that was saved here comes back as it was."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def csv_lines(rows: Iterable[Iterable[object]]) -> Iterator[str]:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front. Numbers stay numbers."""
    for row in rows:
        buffer = io.StringIO()
        cells = [f"'{cell}" if isinstance(cell, str) and _is_formula(cell) else cell for cell in row]
        csv.writer(buffer, lineterminator="\n").writerow(cells)
        yield buffer.getvalue()


def to_csv(records: Sequence[Record]) -> str:
    """A record that lacks a column has an empty cell there."""
    names = dict.fromkeys(name for record in records for name in record)
    return "".join(csv_lines([names, *(map(record.get, names) for record in records)] if records else []))


def record_lines(records: Iterable[Record]) -> Iterator[str]:
    """For records with the same columns, as they come. The header waits for the first."""
    for number, record in enumerate(records):
        yield from csv_lines([record, record.values()] if number == 0 else [record.values()])


def csv_file(content: bytes) -> bytes:
    """Excel takes a CSV for UTF-8 only if it starts with a byte-order mark. R and pandas skip the mark."""
    return content if content.isascii() else codecs.BOM_UTF8 + content
