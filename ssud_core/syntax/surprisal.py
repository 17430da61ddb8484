"""Surprisal as plain data: of the pieces of a text, and summed over its words or regions."""

import bisect
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ssud_core.sentence import Sentence, Word
from ssud_core.syntax.punctuation import starts_with_closing_mark

EXACT, PSEUDO = "surprisal", "pseudo-surprisal (PLL-word-l2r)"
"""What a causal model gives, and what stands in for it with a masked one, which also sees the later words."""


@dataclass(frozen=True, kw_only=True)
class SurprisalOptions:
    """Both are for causal models, and leave a masked one as it is."""

    start_token: bool = True
    """Without it, a text's first piece has no surprisal."""
    word_boundary: bool = False
    """Charge the space before a word to the word that it ends (Pimentel & Meister 2024; Oh & Schuler 2024)."""


@dataclass(frozen=True)
class Passage:
    """A text, cut into words or regions."""

    text: str
    ends: tuple[int, ...]
    """Where each part stops. The space between two parts belongs to the later one."""

    @classmethod
    def joining(cls, parts: Sequence[str], *, spaces: bool = False) -> "Passage":
        """With a space between parts, but none before closing punctuation unless `spaces`."""
        written, ends, length = [], [], 0
        for part in parts:
            gap = " " if part and length and (spaces or not starts_with_closing_mark(part)) else ""
            written.append(gap + part)
            ends.append(length := length + len(gap + part))
        return cls("".join(written), tuple(ends))

    @classmethod
    def of(cls, sentence: Sentence) -> "Passage":
        """With the sentence's own spaces. A token such as French "du" counts under the first of its words."""
        sentence = replace(sentence, words=tuple(replace(word, form=_written(word)) for word in sentence.words))
        text, forms, ends, end = sentence.text, sentence.forms, [], 0
        for token in sentence.ranges:
            if "".join(forms[token.first : token.last + 1]) != token.columns[1]:
                forms[token.first : token.last + 1] = [token.columns[1], *[""] * (token.last - token.first)]
        for form in forms:
            ends.append(end := text.index(form, end) + len(form))
        return cls(text, tuple(ends))


def _written(word: Word) -> str:
    """Penn's -LRB- is read as its bracket. Curly quotes, which the trees' models get straightened, stay."""
    return word.reading if word.form.isascii() else unicodedata.normalize("NFC", word.form)


@dataclass(frozen=True)
class ScoredPiece:
    id: int
    start: int
    """Its first character in the text."""
    bits: float | None
    context: int
    """How many of the text's earlier pieces the model saw."""


def by_part(passage: Passage, pieces: Sequence[ScoredPiece]) -> list[list[ScoredPiece]]:
    """A piece that runs across two parts counts under the first."""
    parts: list[list[ScoredPiece]] = [[] for _ in passage.ends]
    for piece in pieces:
        parts[min(bisect.bisect_right(passage.ends, piece.start), len(parts) - 1)].append(piece)
    return parts


def word_bits(pieces: Sequence[ScoredPiece]) -> float | None:
    """A sum that lacks a piece would pass for the whole word's, so there is none."""
    known = [piece.bits for piece in pieces if piece.bits is not None]
    return float(sum(known)) if len(known) == len(pieces) else None


@dataclass(frozen=True, kw_only=True)
class Surprisal:
    """Of each word of a sentence, punctuation included."""

    sentence: Sentence
    bits: tuple[float | None, ...]
    """None for the first word when there is no start token."""
    pieces: tuple[int, ...]
    """A word with none, such as the "not" of "cannot", has 0 bits: they are in the word before."""
    settings: Mapping[str, str | int]

    @property
    def words(self) -> list[str]:
        return self.sentence.forms

    @property
    def measure(self) -> str:
        return str(self.settings["measure"])

    @property
    def total(self) -> float:
        return sum(filter(None, self.bits))
