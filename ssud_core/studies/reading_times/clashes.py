"""Positions that have two words: either a slip in a cell, or texts that the layout fails to tell apart."""

import difflib
import itertools
import shlex
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence

from ssud_core.base.wording import counted, listed, on_lines
from ssud_core.errors import InputError, excerpt
from ssud_core.io.tables import Row
from ssud_core.studies.reading_times.layout import Layout
from ssud_core.studies.reading_times.texts import TableText, TextSlot, position_in, values

_SLOTS_FOR_A_SLIP = 200
_ALIKE = 0.6
_OPENING_SLOTS = 4
_STEADY = 0.8
_ROWS_SEARCHED = 20_000
_MOST_COLUMNS = 5
_SLIPS_NAMED = 5


def disputed(texts: Sequence[TableText]) -> list[TextSlot]:
    return [slot for text in texts for slot in text if slot.is_disputed]


def label_columns(texts: Sequence[TableText], layout: Layout) -> list[str]:
    """Those whose value stays the same from one word to the next, as a condition's does and a reading time's not."""
    pairs = [pair for text in texts for pair in itertools.pairwise(text[:_OPENING_SLOTS])]
    found = []
    for column in layout.others(texts[0][0].rows[0]):
        kept = total = 0
        for slot, following in pairs:
            own = {row.cells[column] for row in slot.rows}
            kept, total = kept + len(own & {row.cells[column] for row in following.rows}), total + len(own)
        if kept >= _STEADY * total > 0:
            found.append(column)
    return found


def are_slips(texts: Sequence[TableText], layout: Layout) -> bool:
    """They are if they are rare, each has a likely word, and no column goes with the spellings as a condition would."""
    slots = disputed(texts)
    if len(slots) > max(1, sum(map(len, texts)) // _SLOTS_FOR_A_SLIP) or not all(map(_has_likely_word, slots)):
        return False
    if layout.reader and any(slot.spellings.most_common(2)[1][1] > 1 for slot in slots):
        return False  # several readers had the rarer spelling
    others = [column for column in label_columns(texts, layout) if column not in layout.reader]
    return not any(_marks_versions(text, column) for text in texts if disputed([text]) for column in others)


def _has_likely_word(slot: TextSlot) -> bool:
    is_outvoted = sum(slot.spellings.values()) - slot.spellings[slot.word] == 1 < slot.spellings[slot.word]
    likeness = (difflib.SequenceMatcher(None, slot.word.lower(), other.lower()).ratio() for other in slot.spellings)
    return is_outvoted or min(likeness) >= _ALIKE


def _marks_versions(text: TableText, column: str) -> bool:
    """Whether each spelling has one value of the column to itself, and that value has other words of the text too."""
    elsewhere = {row.cells[column] for slot in text if not slot.is_disputed for row in slot.rows}
    for slot in disputed([text]):
        pairs = {values(row, (column, slot.column)) for row in slot.rows}
        if len(pairs) == len(slot.spellings) == len({value for value, _ in pairs} & elsewhere):
            return True
    return False


def slip_notes(texts: Sequence[TableText], layout: Layout) -> Iterator[str]:
    slots = disputed(texts)
    for slot in slots[:_SLIPS_NAMED]:
        usual = next(row for row in slot.rows if row.cells[slot.column] == slot.word)
        odd = [row for row in slot.rows if row.cells[slot.column] != slot.word]
        yield (
            f"{on_lines([row.line for row in odd])} the word is {excerpt(odd[0].cells[slot.column])}, where line "
            f"{usual.line} has {excerpt(slot.word)}. The model reads {excerpt(slot.word)}, and the other has no value."
        )
    if rest := slots[_SLIPS_NAMED:]:
        yield f"The same holds for {counted(len(rest), 'more position')}."
    if slots and layout.reader and layout.reader[0] not in layout.text:
        yield f"If readers saw different words, run it with --text-column {as_option([*layout.text, *layout.reader])}"


def refusal(texts: Sequence[TableText], layout: Layout) -> InputError:
    slots = disputed(texts)
    first = slots[0].rows[0]
    other = next(row for row in slots[0].rows if row.cells[layout.word] != first.cells[layout.word])
    cause = (
        f"Lines {first.line} and {other.line} have the same {listed(map(excerpt, (*layout.text, *layout.position)))}, "
        f"but the words {excerpt(first.cells[layout.word])} and {excerpt(other.cells[layout.word])}, so different "
        "texts would be read as one."
    )
    columns = _separating(slots, label_columns(texts, layout), max(1, sum(map(len, texts)) // _SLOTS_FOR_A_SLIP))
    if not columns:
        return InputError(
            f"{cause} No column separates them. Correct the cell, add a column that names each text, or say that the "
            "rows are in order (--position-column none)."
        )
    remedy = (
        f"{listed(map(excerpt, columns))} would separate them: run it with "
        f"--text-column {as_option([*layout.text, *columns])}"
    )
    if all(_counts_parts(slots, column) for column in columns) and layout.text:
        remedy += (
            f" (or, if they are parts of one text, with --position-column {as_option([*columns, *layout.position])})"
        )
    return InputError(f"{cause} {remedy}")


def as_option(columns: Sequence[str]) -> str:
    return shlex.quote(",".join(columns))


def _counts_parts(slots: Sequence[TextSlot], column: str) -> bool:
    return all(position_in(row.cells[column]) for row in slots[0].rows)


def _separating(slots: Sequence[TextSlot], candidates: Sequence[str], slips: int) -> list[str]:
    """A few columns that leave at most `slips` positions with two words, and fewer than now. None if there are none."""
    chosen: list[str] = []
    groups = [slot.rows for slot in slots]
    word, enough = slots[0].column, min(slips, len(slots) - 1)
    while groups and len(chosen) < _MOST_COLUMNS:
        sample = list(_up_to(groups, _ROWS_SEARCHED))
        merits = {column: _merit(sample, column, word) for column in candidates if column not in chosen}
        best = max(merits, key=merits.__getitem__, default=None)
        if best is None or not merits[best][1]:
            break
        chosen.append(best)
        groups = _still_disputed(groups, [best], word)
    if len(groups) > enough:
        return []
    for column in chosen.copy():  # a later choice can make an earlier one needless
        rest = [other for other in chosen if other != column]
        if len(_still_disputed([slot.rows for slot in slots], rest, word)) <= len(groups):
            chosen = rest
    return chosen


def _up_to(groups: Sequence[list[Row]], rows: int) -> Iterator[list[Row]]:
    for group in groups:
        yield group
        if (rows := rows - len(group)) <= 0:
            return


def _still_disputed(groups: Sequence[list[Row]], columns: Sequence[str], word: str) -> list[list[Row]]:
    parts: dict[Hashable, list[Row]] = defaultdict(list)
    for number, rows in enumerate(groups):
        for row in rows:
            parts[number, values(row, columns)].append(row)
    return [rows for rows in parts.values() if len({row.cells[word] for row in rows}) > 1]


def _outvoted(groups: Sequence[list[Row]], word: str) -> int:
    return sum(len(rows) - max(Counter(row.cells[word] for row in rows).values()) for rows in groups)


def _merit(groups: Sequence[list[Row]], column: str, word: str) -> tuple[bool, float]:
    """Whether it settles them all, and how much it settles for each part that it makes. The reader makes many."""
    left = _still_disputed(groups, [column], word)
    parts = sum(len({row.cells[column] for row in rows}) for rows in groups)
    return not left, (_outvoted(groups, word) - _outvoted(left, word)) / parts
