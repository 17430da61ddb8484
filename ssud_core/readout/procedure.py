"""What the model is given, and what is kept of its attention."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ssud_core.base.arrays import Array
from ssud_core.sentence import Sentence


@dataclass(frozen=True, kw_only=True)
class Procedure:
    """All that a model run depends on. Read-outs that share it can share their stored attention."""

    keeps_original: bool
    """Whether a word may be its own substitute."""
    merge: Literal["released", "clark", "rescaled"]
    """How pieces become words: see `model.merging.merge_pieces`."""
    vectors: Literal["columns", "rows"]
    """Whether a word's scores are the attention that it receives or the attention that it pays."""
    keeps_punctuation: bool = False
    uses_tags: bool = True
    """Whether tags decide which words are substituted, and by what."""

    def span(self, sentence: Sentence) -> list[int]:
        """The positions of the words that the model reads."""
        return list(range(len(sentence))) if self.keeps_punctuation else sentence.content


def as_vectors(matrices: Array, procedure: Procedure, words: Sequence[int]) -> Array:
    """The two vectors that a read-out needs of each word, from [layers, heads, words, words].

    They are its column and the row sums, or its row and its column: [words, 2, layers, heads, words].
    """
    columns = np.moveaxis(matrices[..., words], -1, 0)
    if procedure.vectors == "columns":
        return np.stack([columns, np.broadcast_to(matrices.sum(-1), columns.shape)], 1)
    return np.stack([np.moveaxis(matrices[..., words, :], -2, 0), columns], 1)
