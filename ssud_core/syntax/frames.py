"""Sentences with one blank, and how well some words fit them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ssud_core.base.arrays import Array
from ssud_core.syntax.rewriting import capitalised
from ssud_core.syntax.surprisal import Passage

IN_SLOT, OF_SENTENCE = "the word in the slot", "the whole sentence"
"""What a masked and a causal model give the probability of."""


@dataclass(frozen=True)
class Frame:
    typed: str
    before: str
    ending: str
    """Letters that were typed on to the blank, as in "_ed"."""
    after: str

    def filled(self, word: str) -> Passage:
        """In three parts, of which the word is the second."""
        if not any(map(str.isalnum, self.before)):
            word = capitalised(word)
        through_word = f"{self.before}{word}{self.ending}"
        text = through_word + self.after
        return Passage(text, (len(self.before.rstrip()), len(through_word), len(text)))


@dataclass(frozen=True, kw_only=True, eq=False)
class FrameFits:
    """Arrays are [words, frames]. The first frame is the base."""

    words: tuple[str, ...]
    frames: tuple[str, ...]
    sentences: tuple[tuple[str, ...], ...]
    """What the model read for each word and frame."""
    log_probabilities: Array
    """In bits."""
    settings: Mapping[str, str | int]

    @property
    def fits(self) -> Array:
        """Each word's log probability, less its own in the base frame, so that its frequency cancels."""
        fits: Array = self.log_probabilities - self.log_probabilities[:, :1]
        return fits

    @property
    def order(self) -> list[int]:
        """Of the words, with like rows together: the leaves of an average-linkage clustering, the best fits first."""
        from scipy.cluster import hierarchy

        fits = self.fits
        if len(fits) < 2:
            return [0]
        order: list[int] = hierarchy.leaves_list(hierarchy.linkage(fits, "average", optimal_ordering=True)).tolist()
        return order if np.sum(fits[order[0]]) >= np.sum(fits[order[-1]]) else order[::-1]
