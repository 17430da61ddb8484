"""What a column of stimuli holds, as far as its cells show it."""

import difflib
import re
import statistics
from collections.abc import Callable, Sequence

from ssud_core.io.tables import Row
from ssud_core.io.typed.boundaries import ends_sentence
from ssud_core.syntax.scripts import UNSPACED

SENTENCE = ("sentence", "text", "stimulus", "sent", "stim", "utterance", "full_sentence")
_VERDICTS = (
    ("true", "false"),
    ("good", "bad"),
    ("grammatical", "ungrammatical"),
    ("gram", "ungram"),
    ("acceptable", "unacceptable"),
    ("correct", "incorrect"),
    ("yes", "no"),
    ("t", "f"),
    ("y", "n"),
    ("1", "0"),
)
IS_GOOD = {word: word == good for good, bad in _VERDICTS for word in (good, bad)}
"""The labels that a sentence of a minimal pair may have, in lower case."""

_SAMPLE = 500
_MOST = 0.7
_NUMBER = re.compile(r"[-+−<>]?[$€£]?\d*[.,]?\d+([,.:/-]\d+)*(e[-+]?\d+)?%?", re.IGNORECASE)
_NO_VALUE = re.compile(r"#?n/?a|n\.a\.|nan|null|none|missing|[-–—?.]*", re.IGNORECASE)
_CODE = re.compile(r"[A-Za-z]+[-_]?\d+[a-z]?|\d+[a-z]|\w+_\w+|[+-]\w+")


def _cells(rows: Sequence[Row], column: str) -> list[str]:
    return [cell for row in rows[:_SAMPLE] if (cell := row.cells[column])]


def _most(rows: Sequence[Row], column: str, test: Callable[[str], object]) -> bool:
    cells = _cells(rows, column)
    return sum(bool(test(cell)) for cell in cells) > _MOST * len(cells)


def word_count(cell: str) -> int:
    return max(len(cell.split()), len(UNSPACED.findall(cell)) // 2)


def holds_phrases(rows: Sequence[Row], column: str, words: int = 2) -> bool:
    return _most(rows, column, lambda cell: word_count(cell) >= words)


def ends_sentences(rows: Sequence[Row], column: str) -> bool:
    return _most(rows, column, ends_sentence)


def are_ended_by(rows: Sequence[Row], columns: Sequence[str]) -> bool:
    """Whether the sentences are over after these columns, even those in which the last is empty."""
    joined = ["".join(row.cells[column] for column in columns) for row in rows[:_SAMPLE]]
    return sum(map(ends_sentence, joined)) > _MOST * len(joined)


def opens_sentences(rows: Sequence[Row], column: str) -> bool:
    return _most(rows, column, lambda cell: _first_letter(cell).isupper())


def may_hold_names(rows: Sequence[Row], column: str) -> bool:
    """Its capitals then say nothing about where a sentence starts."""
    return _most(rows, column, lambda cell: cell.startswith("I ") or _first_letter(cell.split()[-1]).isupper())


def _first_letter(cell: str) -> str:
    return next(filter(str.isalpha, cell), "")


def holds_sentences(rows: Sequence[Row], column: str) -> bool:
    starts_one = _most(rows, column, lambda cell: not _first_letter(cell).islower())
    return starts_one and holds_phrases(rows, column) and ends_sentences(rows, column)


def holds_questions(rows: Sequence[Row], column: str) -> bool:
    return holds_sentences(rows, column) and _most(rows, column, lambda cell: cell.endswith(("?", "？", "؟")))


def holds_verdicts(rows: Sequence[Row], column: str) -> bool:
    found = {IS_GOOD.get(row.cells[column].lower()) for row in rows}
    return found >= {True, False} and sum(row.cells[column].lower() in IS_GOOD for row in rows) > _MOST * len(rows)


def holds_no_words(rows: Sequence[Row], column: str) -> bool:
    """Numbers, with or without missing values; codes such as L1; the letters of lists; or yes and no."""
    known = [cell for cell in _cells(rows, column) if not _NO_VALUE.fullmatch(cell)]
    if not known:
        return any(re.search("[aA]", cell) for cell in _cells(rows, column))  # as against a region of marks
    spellings = {cell.lower() for cell in known}
    if spellings <= set("abcdefgh"):
        return bool(spellings - {"a", "e"})
    if spellings <= {"true", "false"} or spellings <= {"y", "n"} or spellings == {"yes", "no"}:
        return spellings != {"y"}
    return 2 * sum(bool(_NUMBER.fullmatch(cell) or _CODE.fullmatch(cell)) for cell in known) >= len(known)


def likeness(first: str, second: str) -> float:
    """From 0 to 1, in whatever order their words come."""
    in_order = difflib.SequenceMatcher(None, first[:300], second[:300], autojunk=False).ratio()
    words, others = (set(re.findall(r"\w+", cell.lower())) for cell in (first, second))
    return max(in_order, 2 * len(words & others) / (len(words) + len(others) or 1))


def are_alike(rows: Sequence[Row], one: str, other: str) -> bool:
    """As two conditions of an item are."""
    pairs = [(row.cells[one], row.cells[other]) for row in rows[:50] if row.cells[one] and row.cells[other]]
    return bool(pairs) and statistics.fmean(likeness(*pair) for pair in pairs) >= 0.65


def is_within(rows: Sequence[Row], part: str, whole: str) -> bool:
    return all(row.cells[part] in row.cells[whole] for row in rows)
