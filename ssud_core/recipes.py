"""Recipes: the named ways from attention to a tree. docs/method.md spells each one out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ssud_core.decoding import Decoder, prim
from ssud_core.sentence import Sentence
from ssud_core.tree import Array


@dataclass(frozen=True, kw_only=True)
class Reading:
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


@dataclass(frozen=True, kw_only=True)
class Recipe:
    name: str
    summary: str
    reading: Reading
    decode: Decoder = prim

    def edge_weights(self, scores: Array) -> Array:
        """Join each pair's two directions: [..., words, words]."""
        return np.maximum(scores, scores.swapaxes(-1, -2))

    def pool(self, vectors: Array) -> Array:
        """Add up heads: [..., 2, heads, words] to a numerator and a denominator, [..., 2, words].

        A word's scores are its sentences' summed numerators over their summed denominators.
        """
        pooled: Array = vectors.sum(-2)
        if self.reading.vectors == "rows":
            pooled[..., 1, :] = pooled[..., 0, :].sum(-1, keepdims=True)
        return pooled


RECIPES = {
    recipe.name: recipe
    for recipe in (
        Recipe(
            name="published",
            summary="What the authors' released code computes. It reproduces the paper's tables.",
            reading=Reading(keeps_original=True, merge="released", vectors="columns"),
        ),
        Recipe(
            name="equation",
            summary="Equation 6 as the paper prints it. It does best near layer 5.",
            reading=Reading(keeps_original=False, merge="clark", vectors="rows"),
        ),
    )
}


def as_vectors(matrices: Array, reading: Reading, words: Sequence[int]) -> Array:
    """The two vectors that a recipe needs of each word, from [layers, heads, words, words].

    They are its column and the row sums, or its row and its column: [words, 2, layers, heads, words].
    """
    columns = np.moveaxis(matrices[..., words], -1, 0)
    if reading.vectors == "columns":
        return np.stack([columns, np.broadcast_to(matrices.sum(-1), columns.shape)], 1)
    return np.stack([np.moveaxis(matrices[..., words, :], -2, 0), columns], 1)
