"""Reading such a table. The names of its columns give a first layout, and the texts that come of it are checked."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ssud_core.base.wording import counted
from ssud_core.errors import InputError, excerpt
from ssud_core.io.source import Source
from ssud_core.io.tables import Row, Table
from ssud_core.studies.reading_times import clashes, odd_cells, order
from ssud_core.studies.reading_times.layout import Layout, NamedColumns, usual_layout
from ssud_core.studies.reading_times.texts import TableText, gaps, positions_of, texts_of
from ssud_core.syntax.surprisal import Passage, ScoredPiece, word_bits


@dataclass(frozen=True)
class WordTable:
    header: tuple[str, ...]
    rows: tuple[Row, ...]
    passages: tuple[Passage, ...]
    places: tuple[tuple[int, int] | None, ...]
    """For each row, its passage and its part of that. None for a row whose word is not read."""
    explanation: str
    """How the rows were put together into texts, for the user to check."""
    notes: tuple[str, ...]

    def values(
        self, scored: Sequence[Sequence[Sequence[ScoredPiece]]]
    ) -> Iterator[tuple[float | None, int, int | None]]:
        """For each row: its bits, its pieces, and how many earlier pieces the model saw."""
        for place in self.places:
            pieces = scored[place[0]][place[1]] if place else ()
            yield word_bits(pieces) if place else None, len(pieces), pieces[0].context if pieces else None


@dataclass(frozen=True)
class _Assembly:
    layout: Layout
    texts: list[TableText]
    notes: list[str]


def word_table(
    source: Source, table: Table, named: NamedColumns, *, spaces: bool = False, limit: int | None = None
) -> WordTable:
    if fault := next((row for row in table.rows if isinstance(row, InputError)), None):
        raise InputError(f"{source.name}: {fault} Without that row, the later words would have the wrong context.")
    rows = [row for row in table.rows[:limit] if isinstance(row, Row)]
    layout = usual_layout(table, rows, named)
    filled, notes = odd_cells.with_words(rows, layout)
    if not filled:
        raise InputError(f"{source.name} has a header but no words.")
    filled, of_texts = odd_cells.with_texts(filled, layout)
    notes += of_texts
    found = _assembled(filled, layout, named)
    if named.reader != ():
        notes += order.repeat_notes(found.texts, found.layout)
    passages: dict[Passage, int] = {}
    places: dict[int, tuple[int, int]] = {}
    for text in found.texts:
        words = [slot.word for slot in text]
        number = passages.setdefault(Passage.joining(list(map(_as_shown, words)), spaces=spaces), len(passages))
        for part, (slot, word) in enumerate(zip(text, words, strict=True)):
            places |= {row.line: (number, part) for row in slot.rows if row.cells[layout.word] == word}
    start = excerpt(next(iter(passages)).text, 60)
    said = f"Read as {counted(len(found.texts), 'text')}: {found.layout.description}. The first is {start}"
    by_row = tuple(places.get(row.line) for row in rows)
    return WordTable(table.header, tuple(rows), tuple(passages), by_row, said, (*table.notes, *notes, *found.notes))


def _as_shown(word: str) -> str:
    """Ibex saves a comma as its escape."""
    return re.sub("%2[Cc]", ",", word)


def _assembled(rows: Sequence[Row], layout: Layout, named: NamedColumns) -> _Assembly:
    if layout.position:
        return _by_position(rows, layout, named)
    by_reader = replace(layout, text=(*layout.text, *layout.reader))
    texts = texts_of(rows, by_reader, None)
    if named.position is None:
        if counter := order.restarting_counter(texts, by_reader):
            return _by_position(rows, replace(layout, position=(counter,)), named)
        order.check_in_order(texts, by_reader)
    return _Assembly(by_reader, texts, [])


def _by_position(rows: Sequence[Row], layout: Layout, named: NamedColumns) -> _Assembly:
    """Readers share a text. Where it has two words in one place, only a layout that leaves no doubt is taken."""
    first = _placed(rows, layout)
    if _is_settled(first):
        if named.position is None:
            order.check_not_vocabulary(first.texts, layout)
        return _with_notes(first)
    if layout.sentence and named.position is None:
        by_sentence = _placed(rows, replace(layout, position=(layout.sentence, *layout.position)))
        if _is_settled(by_sentence):
            return _with_notes(by_sentence)
    if layout.reader:
        by_reader = _placed(rows, replace(layout, text=(*layout.text, *layout.reader)))
        if _is_settled(by_reader) and not any(gaps(by_reader.texts)):
            return _with_notes(by_reader)
    raise clashes.refusal(first.texts, layout)


def _placed(rows: Sequence[Row], layout: Layout) -> _Assembly:
    positions, notes = positions_of(rows, layout)
    return _Assembly(layout, texts_of(rows, layout, positions), notes)


def _is_settled(found: _Assembly) -> bool:
    return not clashes.disputed(found.texts) or clashes.are_slips(found.texts, found.layout)


def _with_notes(found: _Assembly) -> _Assembly:
    notes = [*found.notes, *clashes.slip_notes(found.texts, found.layout)]
    if missing := list(gaps(found.texts)):
        slot, sign = missing[0]
        more = f", and so in {counted(len(missing) - 1, 'other place')}" if missing[1:] else ""
        notes.append(
            f"On line {slot.rows[0].line} {sign}{more}. A word that has no row is missing from the context, so add "
            "surprisal before filtering the table."
        )
    return replace(found, notes=notes)
