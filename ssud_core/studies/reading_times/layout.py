"""Which columns of a table hold the word, its text, its position and its reader."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ssud_core.base.wording import listed
from ssud_core.errors import excerpt
from ssud_core.io.tables import NO_VALUE, Row, Table, name_key


def _named(units: str, endings: Sequence[str] = ("", "id", "nr", "no", "num", "number", "name")) -> tuple[str, ...]:
    return tuple(f"{unit}{ending}" for unit in units.split() for ending in endings)


# Each in order of preference.
WORD = ("word", "token", "form", "ia_label", "ia", "eachword")
_LONG_TEXT = _named("text story article document doc passage paragraph para")
_TEXT = (*_LONG_TEXT, *_named("item trial sentence sent"))
_SENTENCE = _named("sentence sent", ("id", "nr", "no", "num", "number", "index", "indexintext", ""))
_OF_AREAS = ("ia_id", "ianum")
_POSITION = ("zone", "position", *_named("word", ("position", "pos", "number", "num", "nr", "index", "id")), *_OF_AREAS)
_READER = (*_named("participant subject subj reader"), "workerid")


@dataclass(frozen=True, kw_only=True)
class NamedColumns:
    """What the user says. None leaves a role to be found, and an empty tuple says that no column has it."""

    word: str | None = None
    text: tuple[str, ...] | None = None
    position: tuple[str, ...] | None = None
    reader: tuple[str, ...] | None = None


@dataclass(frozen=True, kw_only=True)
class Layout:
    word: str
    text: tuple[str, ...]
    """Rows that agree in these are one text."""
    position: tuple[str, ...]
    """With none, the words are in the file's order."""
    reader: tuple[str, ...]
    has_long_texts: bool
    """Whether a text may have many sentences, as against being one item."""
    sentence: str | None
    """The column that numbers the sentences within a text."""

    def others(self, row: Row) -> list[str]:
        """The columns that play no part in putting the texts together."""
        return [column for column in row.cells if column not in (self.word, *self.text, *self.position)]

    @property
    def description(self) -> str:
        which = f"the words with the same {listed(map(excerpt, self.text))}" if self.text else "all the words"
        order = f"the order of {listed(map(excerpt, self.position))}" if self.position else "the file's order"
        return f"{which} in {excerpt(self.word)}, in {order}"


def usual_layout(table: Table, rows: Sequence[Row], named: NamedColumns) -> Layout:
    """By the columns' names, which is only a first try."""

    def role(given: tuple[str, ...] | None, *usual: str | None) -> tuple[str, ...]:
        return tuple(filter(None, usual)) if given is None else tuple(map(table.column, given))

    word = table.column(named.word) if named.word else _usual_word(table, rows)
    # An eye tracker's own numbers go with its own labels.
    positions = table.all_of([*_OF_AREAS, *_POSITION] if name_key(word).startswith("ia") else _POSITION)
    positions = [c for c in positions if name_key(c) != "wordpos" or _is_numbers(c, rows)]  # or parts of speech
    text = role(named.text, table.first_of(_TEXT), table.first_of(["condition"]))
    has_long_texts = named.text is not None or table.first_of(_LONG_TEXT) is not None
    counters = (column for column in table.all_of(_SENTENCE) if column not in text and _is_numbers(column, rows))
    return Layout(
        word=word,
        text=text,
        position=role(named.position, *positions[:1]),
        reader=role(named.reader, table.first_of(_READER)),
        has_long_texts=has_long_texts,
        sentence=next(counters, None) if has_long_texts else None,
    )


def _usual_word(table: Table, rows: Sequence[Row]) -> str:
    """Provo's own words lack the first of each text, and its eye tracker's labels do not."""
    word, label, area = table.all_of(WORD)[0], table.first_of(["ia_label"]), table.first_of(["ia_id"])
    firsts = {row.cells[word] for row in rows if area and row.cells[area] == "1"}
    return label if label and firsts and firsts <= {"", *NO_VALUE} else word


def _is_numbers(column: str, rows: Sequence[Row]) -> bool:
    return 2 * sum(bool(re.fullmatch(r"\d+(\.0)?", row.cells[column])) for row in rows) > len(rows)
