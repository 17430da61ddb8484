"""What came of putting other words in the place of a span."""

from dataclasses import dataclass
from typing import Literal

from ssud_core.syntax.spans import WordSpan

PROFORMS_SCORED, FILLERS_TRIED = 4, 3
OWN_FILLERS = "the model's own fillers, and omission"
"""What results state in place of a list of pro-forms."""
ReplacementKind = Literal["pro-form", "filler", "omission", "your own"]


@dataclass(frozen=True, kw_only=True)
class Replacement:
    words: str
    kind: ReplacementKind
    """A filler is what the model would put there."""
    text: str
    """The new sentence."""
    attention_change: float
    """Among the words outside the span: 0 if it is as it was, and at most 1."""
    in_score: bool
    """Whether it is one of those that the span's score is made of."""
    edges: int | None = None
    edges_kept: int | None = None
    """Of the old tree's edges outside the span, those that the new tree has. None where no trees were made."""


@dataclass(frozen=True, kw_only=True)
class Phrase:
    """A span, with how much it behaves like a phrase."""

    first: int
    last: int
    words: str
    score: float
    """Higher is more like a phrase. It compares spans of one length in one sentence."""
    replacements: tuple[Replacement, ...]

    @property
    def span(self) -> WordSpan:
        return self.first, self.last

    @property
    def best_replacement(self) -> Replacement:
        """Of those in the score, the words that change the attention least."""
        scored = [each for each in self.replacements if each.in_score]
        return min(scored, key=lambda each: (each.kind == "omission", each.attention_change))

    @property
    def proform(self) -> str:
        return self.best_replacement.words
