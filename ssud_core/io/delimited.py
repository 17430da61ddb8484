"""The rows of a CSV or TSV file, whether a program quoted its cells or a person typed them.

The `csv` module must be told for a whole file whether quotation marks wrap cells or belong to the text. Sentences
start with real ones, so here each cell is judged by itself.
"""

import re
from collections.abc import Iterator

from ssud_core.base.settings import MAX_LINE_CHARACTERS
from ssud_core.errors import InputError
from ssud_core.io.source import Source

DELIMITERS = ",;\t|"

Cells = tuple[int, list[str]]
"""The line on which a row starts, and its cells."""


def table_text(source: Source) -> str:
    lines = []
    for number, line in source.lines():
        if len(line) > MAX_LINE_CHARACTERS:
            raise InputError(f"A line may have up to {MAX_LINE_CHARACTERS:,} characters.", number)
        lines.append(f"{line}\n")
    return "".join(lines)


def delimited_rows(text: str, delimiter: str) -> Iterator[Cells | InputError]:
    """`text` ends in a line break."""
    mark, is_tsv = re.escape(delimiter), delimiter == "\t"
    wrapped = re.compile(rf' *"((?:[^"]++|"")*+)" *(?=[{mark}\n])')
    bare = re.compile(rf"[^{mark}\n]*")
    place, line, width, wraps_all = 0, 1, 0, not is_tsv
    while place < len(text):
        start = place
        found: list[re.Match[str]] = []
        while not found or text[place - 1] != "\n":
            cell = wrapped.match(text, place)
            if not cell or _spans_rows(cell[1], delimiter, width):
                cell = bare.match(text, place)
            assert cell, "a bare cell may be empty"
            found.append(cell)
            place = cell.end() + 1
        width = max(width, len(found))
        filled = [cell.re is wrapped for cell in found if cell[0]]
        wraps_all = wraps_all or (len(filled) > 1 and all(filled))  # as R does, starting with the header
        if not is_tsv and any(cell.re is bare and re.fullmatch(' *"[^"]*', cell[0]) for cell in found):
            yield InputError("A quotation mark opens a cell here and is never closed.", line)
        else:
            yield line, [_unwrapped(cell[1], wraps_all) if cell.re is wrapped else cell[0] for cell in found]
        line += text.count("\n", start, place)


def _spans_rows(content: str, delimiter: str, width: int) -> bool:
    """Whether the marks are a quotation that opens in one row and closes in a later one."""
    if "\n" not in content:
        return False
    if delimiter == "\t":
        return "\t" in content
    # In prose a space follows a comma, and between cells none does.
    return 0 < width - 1 <= len(re.findall(rf"{re.escape(delimiter)}\S", content))


def _unwrapped(content: str, wraps_all: bool) -> str:
    """Spreadsheets wrap a TSV cell only for one of these characters. Around any other, the marks were typed."""
    return content.replace('""', '"') if wraps_all or re.search('[",;\t\n]|^$', content) else f'"{content}"'
