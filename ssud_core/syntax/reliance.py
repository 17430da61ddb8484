"""What one word's prediction relies on: how far it moves when the word is cut off from each other word."""

from collections.abc import Mapping
from dataclasses import dataclass

from ssud_core.base.arrays import Array
from ssud_core.sentence import Sentence
from ssud_core.syntax.surprisal import EXACT, Passage


@dataclass(frozen=True, kw_only=True)
class WordInQuestion:
    sentence: Sentence
    position: int
    rival: str = ""
    """Another form for its place. With one, the measure is the preference for the word, and not its surprisal."""

    @property
    def word(self) -> str:
        return self.sentence.forms[self.position]

    @property
    def with_rival(self) -> str:
        return Passage.of(self.sentence, {self.position: self.rival}).text


@dataclass(frozen=True, kw_only=True, eq=False)
class Reliance:
    """All numbers are in bits."""

    question: WordInQuestion
    baseline: float
    """The measure with no further cut than any that the reader has already."""
    changes: Mapping[int, float]
    """For each other word that can be cut off, the measure under that cut less the baseline."""
    settings: Mapping[str, str | int]
    """Those of the surprisal behind it."""
    notes: tuple[str, ...] = ()

    @property
    def measure(self) -> str:
        question = self.question
        if question.rival:
            return f"preference for “{question.word}” over “{question.rival}”"
        return f"{str(self.settings['measure']).partition(' (')[0]} of “{question.word}”"

    @property
    def is_causal(self) -> bool:
        return self.settings["measure"] == EXACT

    def harm(self, change: float) -> float:
        """Positive if the change goes against the word."""
        return -change if self.question.rival else change

    @property
    def by_size(self) -> list[int]:
        return sorted(self.changes, key=lambda other: -abs(self.changes[other]))


@dataclass(frozen=True, eq=False)
class HeadReliance:
    """The change from one word's cut, made in a single layer or a single attention head."""

    other: int
    layers: Array
    heads: Array
    """[layers, heads]"""
