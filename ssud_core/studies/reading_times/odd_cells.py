"""Rows whose word or text is missing or mistyped. Each is named, and leaves the other rows as they would be."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from ssud_core.base.wording import listed, on_lines
from ssud_core.errors import InputError, excerpt
from ssud_core.io.tables import NO_VALUE, Row
from ssud_core.studies.reading_times.layout import Layout
from ssud_core.studies.reading_times.texts import position_in, values


def with_words(rows: Sequence[Row], layout: Layout) -> tuple[list[Row], list[str]]:
    """NA is a missing word in a row that lacks something else too. Alone, it may be the word that was read."""
    filled, missing, doubtful = [], [], []
    for row in (row for row in rows if row.cells[layout.word]):
        if row.cells[layout.word] not in NO_VALUE:
            filled.append(row)
        elif sum(cell in NO_VALUE for cell in row.cells.values()) > 1:
            missing.append(row.line)
        else:
            filled.append(row)
            doubtful.append(row.line)
    notes = []
    if missing:
        notes.append(f"{on_lines(missing)} NA stands for the word, which is then missing from the context.")
    if doubtful:
        notes.append(f"{on_lines(doubtful)} NA is read as a word. If there was none, empty the cell.")
    return filled, notes


def with_texts(rows: Sequence[Row], layout: Layout) -> tuple[list[Row], list[str]]:
    """A row that would be a text by itself joins its neighbour's, where it plainly goes on from there."""
    if not layout.position:  # each reader then has texts of their own
        readers = [column for column in layout.reader if 2 * sum(bool(row.cells[column]) for row in rows) > len(rows)]
        layout = replace(layout, text=(*layout.text, *readers))
    if not layout.text:
        return list(rows), []
    counts = Counter(values(row, layout.text) for row in rows)
    mended, moved, alone = list(rows), [], []
    for index, row in enumerate(rows):
        own = values(row, layout.text)
        if counts[own] > 1 and all(own):
            continue
        neighbour = _continued(rows, index, layout)
        if neighbour and counts[theirs := values(neighbour, layout.text)] > 1 and all(theirs):
            mended[index] = replace(row, cells=row.cells | dict(zip(layout.text, theirs, strict=True)))
            moved.append(row.line)
        elif not all(own):
            column = layout.text[own.index("")]
            raise InputError(f"The {column} cell is empty, so this word belongs to no text. Fill it in.", row.line)
        else:
            alone.append(row.line)
    notes, cause = [], f"no other row has the same {listed(map(excerpt, layout.text))}"
    if moved:
        notes.append(f"{on_lines(moved)} {cause}, so the word is read with its neighbours.")
    if 0 < 2 * len(alone) < len(rows):
        notes.append(f"{on_lines(alone)} {cause}, so the word is a text by itself.")
    return mended, notes


def _continued(rows: Sequence[Row], index: int, layout: Layout) -> Row | None:
    row = rows[index]
    before, after = (rows[at] if at in range(len(rows)) else None for at in (index - 1, index + 1))
    if layout.position:
        for neighbour, step in ((after, 1), (before, -1)):
            own, other = (position_in(each.cells[layout.position[-1]]) if each else None for each in (row, neighbour))
            if own and other == (*own[:-1], own[-1] + step):
                return neighbour
        return None
    if before and after and values(before, layout.text) == values(after, layout.text):
        return before
    return None
