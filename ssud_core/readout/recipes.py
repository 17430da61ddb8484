"""Recipes: the named ways from attention to a tree. docs/method.md spells each one out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ssud_core.base.arrays import Array
from ssud_core.base.settings import RECIPE_SUMMARIES
from ssud_core.decoding.decoders import Decoder, eisner, prim
from ssud_core.sentence import Sentence


@dataclass(frozen=True, kw_only=True)
class Procedure:
    """The part of a recipe that the model run depends on. Recipes that share it share analyses."""

    keeps_original: bool
    """Whether a word may be its own substitute."""
    merge: Literal["released", "clark", "rescaled"]
    """How pieces become words: see `attention.merge_pieces`."""
    vectors: Literal["columns", "rows"]
    """Whether a word's scores are the attention that it receives or the attention that it pays."""
    keeps_punctuation: bool = False
    uses_tags: bool = True
    """Whether tags decide which words are substituted, and by what."""

    def span(self, sentence: Sentence) -> list[int]:
        """The positions of the words that the model reads."""
        return list(range(len(sentence))) if self.keeps_punctuation else sentence.content


def pair_features(paid: Array, received: Array) -> tuple[Array, Array]:
    """The two numbers that `tuned` takes from an attention head for a pair of words, scaled alike."""
    return 5 * (paid + received), (np.log(paid + 1e-4) + np.log(received + 1e-4) + 10) / 4


@dataclass(frozen=True, kw_only=True, eq=False)
class Recipe:
    name: str
    procedure: Procedure
    decode: Decoder = prim
    is_fitted: bool = False
    """Whether it weighs the heads of all layers, in place of adding up those of one."""
    head_weights: Array | None = None
    """Once they are loaded: [2 features, layers, heads]."""
    bias: float = 0

    @property
    def summary(self) -> str:
        return RECIPE_SUMMARIES[self.name]

    def edge_weights(self, scores: Array) -> Array:
        """Join each pair's two directions: [..., words, words]."""
        if not self.is_fitted:
            return np.maximum(scores, scores.swapaxes(-1, -2))
        # With no score for being the root, the projective decoder may pick any.
        return (scores + scores.swapaxes(-1, -2)) / 2 * (1 - np.eye(scores.shape[-1], dtype=scores.dtype))

    def pool(self, vectors: Array, heads: Sequence[tuple[int, int]]) -> Array:
        """From [sentences, 2, layers, heads, words] to a numerator and a denominator: [sentences, 2, words].

        A word's scores are its sentences' summed numerators over their summed denominators.
        """
        layers, numbers = (np.array(heads) - 1).T
        chosen = vectors[:, :, layers, numbers]
        if self.head_weights is not None:
            pairs = zip(self.head_weights[:, layers, numbers], pair_features(chosen[:, 0], chosen[:, 1]), strict=True)
            odds = np.sum([weights @ feature for weights, feature in pairs], 0) + self.bias
            return np.stack([odds, np.ones_like(odds)], 1)
        pooled: Array = chosen.sum(-2)
        if self.procedure.vectors == "rows":
            pooled[:, 1] = pooled[:, 0].sum(-1, keepdims=True)
        return pooled


_ROWS = Procedure(keeps_original=False, merge="clark", vectors="rows")

RECIPES = {
    recipe.name: recipe
    for recipe in (
        Recipe(
            name="published",
            procedure=Procedure(keeps_original=True, merge="released", vectors="columns"),
        ),
        Recipe(
            name="equation",
            procedure=_ROWS,
        ),
        Recipe(
            name="tuned",
            procedure=_ROWS,
            decode=eisner,
            is_fitted=True,
        ),
    )
}


def as_vectors(matrices: Array, procedure: Procedure, words: Sequence[int]) -> Array:
    """The two vectors that a recipe needs of each word, from [layers, heads, words, words].

    They are its column and the row sums, or its row and its column: [words, 2, layers, heads, words].
    """
    columns = np.moveaxis(matrices[..., words], -1, 0)
    if procedure.vectors == "columns":
        return np.stack([columns, np.broadcast_to(matrices.sum(-1), columns.shape)], 1)
    return np.stack([np.moveaxis(matrices[..., words, :], -2, 0), columns], 1)
