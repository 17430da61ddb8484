"""Read-outs: the ways from stored attention to pair scores. docs/method.md spells each recipe out."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ssud_core.base.arrays import Array
from ssud_core.base.heads import AttentionHead
from ssud_core.decoding.distribution import TreeKind
from ssud_core.decoding.labelling import LabelScores
from ssud_core.readout.procedure import Procedure
from ssud_core.readout.stored_attention import StoredAttention
from ssud_core.sentence import Sentence

PUBLISHED = Procedure(keeps_original=True, merge="released", vectors="columns")
ROWS = Procedure(keeps_original=False, merge="clark", vectors="rows")


@dataclass(frozen=True, kw_only=True, eq=False)
class Readout:
    """The paper's: add up some attention heads. Others override its steps."""

    procedure: Procedure
    kind: TreeKind = field(default_factory=TreeKind)
    is_fitted = False
    """Whether it weighs the heads of all layers, in place of adding up those of one."""

    def scores(self, stored: StoredAttention, heads: Sequence[AttentionHead], weights: Array) -> Array:
        """For each weighting of the substitutes, row i holds word i's scores: [weightings, words, words]."""
        layers, numbers = (np.array(heads) - 1).T
        own, substituted = (self._pool(v[:, :, layers, numbers], heads) for v in (stored.own, stored.substituted))
        sums = stored.sums(own, substituted, weights)
        return stored.in_tree(sums[:, :, 0] / np.maximum(sums[:, :, 1], 1e-30))

    def _pool(self, vectors: Array, heads: Sequence[AttentionHead]) -> Array:
        """From [sentences, 2, heads, words] to a numerator and a denominator: [sentences, 2, words].

        A word's scores are its sentences' summed numerators over their summed denominators.
        """
        pooled: Array = vectors.sum(-2)
        if self.procedure.vectors == "rows":
            pooled[:, 1] = pooled[:, 0].sum(-1, keepdims=True)
        return pooled

    def pair_scores(self, sentence: Sentence, scores: Array) -> Array:
        """What trees are decoded from: [..., words, words]."""
        return np.maximum(scores, scores.swapaxes(-1, -2))

    def labels(self, sentence: Sentence) -> LabelScores | None:
        return None


def pair_features(paid: Array, received: Array) -> tuple[Array, Array]:
    """The two numbers that `tuned` takes from an attention head for a pair of words, scaled alike."""
    return 5 * (paid + received), (np.log(paid + 1e-4) + np.log(received + 1e-4) + 10) / 4


@dataclass(frozen=True, kw_only=True, eq=False)
class Tuned(Readout):
    weights: Array
    """[2 features, layers, heads]"""
    bias: float
    is_fitted = True

    def _pool(self, vectors: Array, heads: Sequence[AttentionHead]) -> Array:
        layers, numbers = (np.array(heads) - 1).T
        pairs = zip(self.weights[:, layers, numbers], pair_features(vectors[:, 0], vectors[:, 1]), strict=True)
        odds = np.sum([weights @ feature for weights, feature in pairs], 0) + self.bias
        return np.stack([odds, np.ones_like(odds)], 1)

    def pair_scores(self, sentence: Sentence, scores: Array) -> Array:
        # With no score for being the root, the projective decoder may pick any.
        return (scores + scores.swapaxes(-1, -2)) / 2 * (1 - np.eye(scores.shape[-1], dtype=scores.dtype))
