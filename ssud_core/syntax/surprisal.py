"""Surprisal as plain data: of the pieces of a text, and summed over its words or regions."""

import bisect
import itertools
import math
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ssud_core.errors import InputError, excerpt
from ssud_core.sentence import Sentence, Word
from ssud_core.syntax.cuts import WordCut
from ssud_core.syntax.spacing import usual_gaps
from ssud_core.syntax.written import WrittenWords

EXACT, PSEUDO = "surprisal", "pseudo-surprisal (PLL-word-l2r)"
"""What a causal model gives, and what stands in for it with a masked one, which also sees the later words."""
NATS_A_BIT = math.log(2)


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
    only: int | None = None
    """The one part whose surprisal is wanted, which spares a masked model the others."""
    cuts: tuple[WordCut, ...] = ()
    word_ends: tuple[int, ...] = ()
    """Where the words stop that the cuts count, if those are not the parts."""

    @classmethod
    def joining(cls, parts: Sequence[str], *, spaces: bool = False) -> "Passage":
        """With the spaces that a writer would put, or with `spaces` one between all parts."""
        gaps = [" " if part else "" for part in parts] if spaces else usual_gaps(parts)
        written = [gap + part for gap, part in zip(gaps, parts, strict=True)]
        first = next((place for place, part in enumerate(parts) if part), None)
        if first is not None:
            written[first] = parts[first]
        return cls("".join(written), tuple(itertools.accumulate(map(len, written))))

    @classmethod
    def of(cls, sentence: Sentence, other_words: Mapping[int, str] | None = None) -> "Passage":
        """`other_words` stand in place of those at some positions."""
        written = replace(WrittenWords.of(sentence), words=tuple(map(_written, sentence.words)))
        for position, word in (other_words or {}).items():
            if word != sentence.forms[position]:
                written = written.with_word(position, word)
        return cls(written.text, written.ends)

    def with_cuts(self, cuts: tuple[WordCut, ...], sentence: Sentence) -> "Passage":
        """For regions, whose words are those of `sentence`."""
        ends = [0]
        for form in sentence.forms:
            start = self.text.find(form, ends[-1])
            if start < 0:
                raise InputError(f"The word {excerpt(form)} is not written so in its region, and cannot be cut.")
            ends.append(start + len(form))
        return replace(self, cuts=cuts, word_ends=tuple(ends[1:]))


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


def part_at(ends: Sequence[int], start: int) -> int:
    """The part that has the piece which starts here. A piece that runs across two counts under the first."""
    return min(bisect.bisect_right(ends, start), len(ends) - 1)


def by_part(passage: Passage, pieces: Sequence[ScoredPiece]) -> list[list[ScoredPiece]]:
    parts: list[list[ScoredPiece]] = [[] for _ in passage.ends]
    for piece in pieces:
        parts[part_at(passage.ends, piece.start)].append(piece)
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
