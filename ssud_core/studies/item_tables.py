"""From the rows of an item table to sentences, each with its pair of words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ssud_core.errors import InputError, excerpt
from ssud_core.io.source import Source
from ssud_core.io.tables import Row, read_table
from ssud_core.io.text import read_text
from ssud_core.sentence import Sentence

REQUIRED = ("sentence", "word1", "word2")
OPTIONAL = ("item", "condition")


@dataclass(frozen=True)
class Item:
    name: str
    condition: str
    sentence: Sentence
    first: int
    second: int
    extras: dict[str, str]
    """The table's other columns, which are passed through."""


def read_items(source: Source, lang: str = "en") -> list[Item | InputError]:
    rows = read_table(source, REQUIRED, OPTIONAL)
    if not rows:
        raise InputError(f"{source.name} has a header but no items.")
    return to_items(rows, lang)


def to_items(rows: Sequence[Row | InputError], lang: str) -> list[Item | InputError]:
    items = [row if isinstance(row, InputError) else _item(row, number, lang) for number, row in enumerate(rows, 1)]
    spellings: dict[str, str] = {}
    for index, item in enumerate(items):
        if (
            isinstance(item, Item)
            and (first := spellings.setdefault(item.condition.lower(), item.condition)) != item.condition
        ):
            note = (
                f"The conditions {excerpt(first)} and {excerpt(item.condition)} differ only in case, and count as two."
            )
            items[index] = replace(item, sentence=item.sentence.with_notes(note))
    return items


def _item(row: Row, number: int, lang: str) -> Item | InputError:
    cells = dict(row.cells)
    try:
        for name in REQUIRED:
            if not cells[name]:
                raise InputError(f"The {name} cell is empty.")
        [sentence] = read_text(cells.pop("sentence"), lang=lang, one_per_line=True)
        first, second = (_position(sentence, cells.pop(name), lang) for name in ("word1", "word2"))
        if first == second:
            raise InputError("word1 and word2 are the same word.")
    except InputError as error:
        return InputError(str(error), row.line)
    return Item(
        cells.pop("item", str(number)),
        cells.pop("condition", "all"),
        replace(sentence, line=row.line),
        first,
        second,
        cells,
    )


def _position(sentence: Sentence, cell: str, lang: str) -> int:
    """A cell names a word by its spelling, or by its position counted from 1."""
    spelling = read_text(cell, lang=lang)[0].text if re.search(r"\w", cell) else cell
    places = [
        i
        for i, word in enumerate(sentence.words)
        if cell == word.shown or spelling.lower() in (word.form.lower(), word.reading.lower())
    ]
    if number := re.fullmatch(r"(#?)(\d{1,6})(?:[.,]0+)?", cell):
        position = int(number[2]) - 1
        if not number[1] and places and places != [position] and position in range(len(sentence)):
            raise InputError(f"{excerpt(cell)} could be a word or a position. Write #{places[0] + 1} or #{cell}.")
        if position in range(len(sentence)):
            places = [position]
        elif number[1] or not places:
            raise InputError(f"There is no word {cell}: the sentence has {len(sentence)}, counted from 1.")
    if not places:
        raise InputError(
            f"{excerpt(cell)} is not one of the sentence's words: {excerpt(' | '.join(sentence.forms), 200)}."
        )
    if len(places) > 1:
        times = "twice" if len(places) == 2 else f"{len(places)} times"
        raise InputError(
            f"{excerpt(cell)} occurs {times}, so give its position: {' or '.join(str(p + 1) for p in places)}."
        )
    return places[0]
