"""Putting a table's rows together into texts."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from ssud_core.base.wording import listed, on_lines
from ssud_core.errors import InputError, excerpt
from ssud_core.io.tables import Row
from ssud_core.studies.reading_times.layout import Layout

Position = tuple[int, ...]
"""Several numbers where a cell such as 1-5-2, or several columns, count at several levels."""


@dataclass(frozen=True)
class TextSlot:
    """One place in a text, with the rows of all who read it."""

    position: Position
    rows: list[Row]
    column: str
    """That of the word."""

    @cached_property
    def spellings(self) -> Counter[str]:
        return Counter(row.cells[self.column] for row in self.rows)

    @cached_property
    def word(self) -> str:
        """What most rows have. A slip more often drops a letter or a mark than adds one."""
        return max(self.spellings, key=lambda word: (self.spellings[word], len(word)))

    @property
    def is_disputed(self) -> bool:
        return len(self.spellings) > 1


TableText = list[TextSlot]


def values(row: Row, columns: Sequence[str]) -> tuple[str, ...]:
    return tuple(row.cells[column] for column in columns)


def texts_of(rows: Iterable[Row], layout: Layout, positions: Mapping[int, Position] | None) -> list[TableText]:
    """`positions` go by line. With none, each row is a slot."""
    texts: dict[tuple[str, ...], dict[Position, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        position = (row.line,) if positions is None else positions.get(row.line)
        if position is not None:
            texts[values(row, layout.text)][position].append(row)
    return [[TextSlot(position, text[position], layout.word) for position in sorted(text)] for text in texts.values()]


def position_in(cell: str) -> Position | None:
    if re.fullmatch(r"\d{1,3}([,\s']\d{3}){1,2}", cell):
        return (int(re.sub(r"\D", "", cell)),)
    if whole := re.fullmatch(r"([-+]?\d{1,9})([.,]0+)?", cell):
        return (int(whole[1]),)
    return tuple(map(int, re.findall(r"\d{1,9}", cell))) or None


def _letters(cells: Sequence[str]) -> str:
    """They are the same in w1 and w2, but not in the codes that a program draws at random."""
    return "".join(filter(str.isalpha, "".join(cells)))


def positions_of(rows: Sequence[Row], layout: Layout) -> tuple[dict[int, Position], list[str]]:
    """By line, and notes on the rows that have none. The rows on either side may show where such a one stands."""
    positions: dict[int, Position] = {}
    [(usual_letters, _)] = Counter(_letters(values(row, layout.position)) for row in rows).most_common(1)
    for row in rows:
        cells = values(row, layout.position)
        parts = list(map(position_in, cells))
        if all(parts) and _letters(cells) == usual_letters:
            positions[row.line] = tuple(itertools.chain.from_iterable(filter(None, parts)))
    names, odd = listed(map(excerpt, layout.position)), [n for n, row in enumerate(rows) if row.line not in positions]
    if 2 * len(odd) > len(rows):
        first = rows[odd[0]]
        raise InputError(
            f"{names} should number the words, and holds {excerpt(' '.join(values(first, layout.position)))}. Name "
            "the column that does (--position-column NAME), or say that the rows are in order "
            "(--position-column none).",
            first.line,
        )
    between = {rows[n].line: found for n in odd if (found := _between_neighbours(rows, n, layout, positions))}
    notes = []
    if between:
        notes.append(f"{on_lines(list(between))} there is no number in {names}, so the next row's gives the place.")
    if left_out := [rows[n].line for n in odd if rows[n].line not in between]:
        notes.append(f"{on_lines(left_out)} there is no number in {names}, so that word is not read, and has no value.")
    return positions | between, notes


def _between_neighbours(
    rows: Sequence[Row], index: int, layout: Layout, positions: Mapping[int, Position]
) -> Position | None:
    def position(at: int) -> Position | None:
        is_same_text = at in range(len(rows)) and values(rows[at], layout.text) == values(rows[index], layout.text)
        return positions.get(rows[at].line) if is_same_text else None

    before, after = position(index - 1), position(index + 1)
    if after is None or after[-1] < 2:
        return None
    is_only_one_missing = after[-1] == 2 or before == (*after[:-1], after[-1] - 2)
    return (*after[:-1], after[-1] - 1) if is_only_one_missing else None


def gaps(texts: Sequence[TableText]) -> Iterator[tuple[TextSlot, str]]:
    """Each slot before which words are missing, and how that shows."""
    # Some tables number their words straight through, from one text to the next.
    last_positions = {text[-1].position for text in texts}
    for text in texts:
        *upper, first = text[0].position
        if first > 1 and (*upper, first - 1) not in last_positions:
            yield text[0], f"a text starts at position {first}"
        for before, after in itertools.pairwise(text):
            if before.position[:-1] == after.position[:-1] and after.position[-1] > before.position[-1] + 1:
                yield after, f"the positions jump from {before.position[-1]} to {after.position[-1]}"
