"""The one way from pair scores to trees."""

from dataclasses import dataclass, replace

import numpy as np

from ssud_core.base.arrays import Array
from ssud_core.decoding.decoders import Heads, arborescence, edges_of, eisner, prim
from ssud_core.syntax.plain_tree import Edge, edge

_FORBIDDEN = -1e9


@dataclass(frozen=True, kw_only=True)
class TreeKind:
    directed: bool = False
    projective: bool = False

    def decode(self, scores: Array) -> Heads:
        """The best tree for each of a stack of matrices."""
        return eisner(scores) if self.projective else arborescence(scores) if self.directed else prim(scores)


@dataclass(frozen=True)
class Rival:
    edge: Edge
    margin: float
    """How much the best tree with the original edge outscores the best tree without it."""


@dataclass(frozen=True, eq=False)
class TreeDistribution:
    """All the trees of one kind over some words, each scored by the sum of its edges."""

    scores: Array
    """Symmetric; or, if directed, [dependent, head] with each word's score as the root on the diagonal."""
    kind: TreeKind

    def best(self) -> Heads:
        """[words]"""
        heads: Heads = self.kind.decode(self.scores[None])[0] if len(self.scores) else np.zeros(0, np.intp)
        return heads

    def rooted_at(self, word: int) -> "TreeDistribution":
        scores, others = self.scores.astype(np.float64), np.delete(np.arange(len(self.scores)), word)
        scores[others, others] = _FORBIDDEN
        return replace(self, scores=scores)

    def rivals(self, edges: list[Edge]) -> list[Rival | None]:
        """For each edge of the best undirected tree, the edge that would rejoin the tree without it."""
        if len(edges) < 2:
            return [None] * len(edges)
        weights, (left, right) = self.scores, np.array(edges).T
        barred = np.repeat(weights[None], len(edges), 0)
        barred[np.arange(len(edges)), left, right] = barred[np.arange(len(edges)), right, left] = _FORBIDDEN
        total, words = weights[left, right].sum(dtype=np.float64), np.arange(len(weights))
        kept = np.zeros(weights.shape, dtype=bool)
        kept[left, right] = kept[right, left] = True
        found: list[Rival | None] = []
        for heads in self.kind.decode(barred):
            scores = np.where(heads >= 0, weights[words, heads], 0)
            # A projective tree may need several new edges; the strongest stands for them.
            word = int(np.where((heads >= 0) & ~kept[words, heads], scores, -np.inf).argmax())
            found.append(Rival(edge(word, int(heads[word])), max(0.0, float(total - scores.sum(dtype=np.float64)))))
        return found

    def margin(self, pair: Edge) -> float | None:
        """The best undirected tree with an edge, less the best without it: positive if it is linked."""
        if len(self.scores) < 3 or self.kind.directed:
            return None
        forced = np.repeat(self.scores[None].astype(np.float64), 2, 0)
        for value, matrix in zip((-_FORBIDDEN, _FORBIDDEN), forced, strict=True):
            matrix[pair] = matrix[pair[::-1]] = value
        having, lacking = (sum(float(self.scores[e]) for e in edges_of(heads)) for heads in self.kind.decode(forced))
        return having - lacking
