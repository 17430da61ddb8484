"""The one way from pair scores to trees."""

import math
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ssud_core.base.arrays import Array
from ssud_core.decoding.bracket_sums import BracketSums
from ssud_core.decoding.decoders import Heads, arborescence, eisner, noncrossing, prim
from ssud_core.decoding.firmness import FIRM, bracket_spans, firmness, full_reward
from ssud_core.decoding.search import Search, arcs_of, total_of
from ssud_core.decoding.sums import Sums, crossing_sums, projective_sums
from ssud_core.syntax.constraints import Constraints, Pair
from ssud_core.syntax.plain_tree import Edge, edge


@dataclass(frozen=True, kw_only=True)
class TreeKind:
    directed: bool = False
    projective: bool = False
    scores_root: bool = True
    """If not, the diagonal only steers the choice of a root, and is no part of the score that a tree shows."""

    def decode(self, scores: Array) -> Heads:
        """The best tree for each of a stack of matrices."""
        return eisner(scores) if self.projective else arborescence(scores) if self.directed else prim(scores)

    def decode_rooted(self, scores: Array) -> Heads:
        """The same, where even an undirected tree's scores depend on its root and on which way its edges point."""
        if self.directed:
            return self.decode(scores)
        return noncrossing(scores) if self.projective else arborescence(scores)

    def sums(self, log_weights: Array) -> Sums:
        return projective_sums(log_weights) if self.projective else crossing_sums(log_weights)


@dataclass(frozen=True)
class Rival:
    edge: Edge
    margin: float
    """How much the best tree with the original edge outscores the best tree without it."""


@dataclass(frozen=True, eq=False)
class TreeDistribution:
    """All the trees of one kind that obey some constraints, each scored by the sum of its edges.

    With a temperature, a tree's probability is proportional to exp(score / temperature). An undirected tree obeys if it
    does from some root, but its probabilities take filled-in heads only as edges, whichever way they point.
    """

    scores: Array
    """Symmetric; or, if directed, [dependent, head] with each word's score as the root on the diagonal."""
    kind: TreeKind
    temperature: float | None = None
    constraints: Constraints = Constraints()  # noqa: RUF009

    def given(self, constraints: Constraints) -> "TreeDistribution":
        return replace(self, constraints=self.constraints + constraints)

    def score(self, heads: Heads) -> float:
        return total_of(self.scores, heads, with_root=self.kind.directed and self.kind.scores_root)

    def best(self) -> Heads:
        """[words]. There must be a tree that obeys."""
        assert self._best is not None
        return self._best

    @property
    def is_empty(self) -> bool:
        return self._best is None

    @cached_property
    def _best(self) -> Heads | None:
        if self.constraints:
            return next(self.ranked(), None)
        return self.kind.decode(self.scores[None])[0] if len(self.scores) else np.zeros(0, np.intp)

    def ranked(self, among: Collection[int] | None = None) -> Iterator[Heads]:
        """Every tree, best first. Of trees that give the words `among` the same heads, only the best."""
        return self._search.ranked(among) if len(self.scores) else iter([np.zeros(0, np.intp)])

    @property
    def _search(self) -> Search:
        is_rooted = self.constraints.annotated or self._brackets
        decode = self.kind.decode_rooted if is_rooted else self.kind.decode
        return Search(self.scores, self.constraints, self.kind.directed, decode)

    @property
    def _brackets(self) -> list[range]:
        return bracket_spans(self.constraints, len(self.scores))

    def arcs(self, heads: Heads, among: Collection[int] | None = None) -> list[Pair]:
        """(head, dependent), for the dependents `among` or for all. The root of a directed tree is its own head."""
        return arcs_of(heads, among, with_root=self.kind.directed)

    @property
    def _summed_constraints(self) -> Constraints:
        if self.kind.directed:
            return self.constraints
        edges = tuple((head, word) for head, word in self.constraints.annotated if head is not None)
        return replace(self.constraints, required=self.constraints.required + edges, annotated=())

    def log_weights(self) -> Array:
        """What `kind.sums` takes. It holds the constraints on edges, but no brackets."""
        assert self.temperature
        weights = firmness(self._summed_constraints, len(self.scores), directed=self.kind.directed)
        weights += self.scores.astype(np.float64) / self.temperature
        if not self.kind.directed:  # each undirected tree is one directed tree from the first word, or its bracket
            first = max((span.stop for span in self._brackets if 0 in span), default=1)
            np.fill_diagonal(weights, np.where(np.arange(len(weights)) < first, 0, -FIRM))
        return weights

    def log_partition_from(self, total: float) -> float:
        """From the sum over `log_weights`, less what the firm edges add to every tree that obeys."""
        return total - full_reward(self._summed_constraints, directed=self.kind.directed)

    def marginals_from(self, gradient: Array) -> Array:
        """From that sum's gradient."""
        both: Array = gradient if self.kind.directed else (gradient + gradient.T) * (1 - np.eye(len(gradient)))
        return both.clip(0, 1)

    @cached_property
    def _sums(self) -> BracketSums:
        return BracketSums(self.log_weights(), self._brackets, self.kind.sums)

    @cached_property
    def marginals(self) -> Array:
        """The probability of each edge, laid out like `scores`."""
        return self.marginals_from(self._sums.gradient())

    @property
    def log_partition(self) -> float:
        return self.log_partition_from(self._sums.total)

    def agreeing(self, heads: Heads, among: Collection[int]) -> "TreeDistribution":
        """The trees that give the words `among` these heads."""
        return self.given(Constraints(required=tuple(self.arcs(heads, among))))

    def log_weight(self, heads: Heads, among: Collection[int] | None = None) -> float:
        """Of a tree that obeys; or of all that give the words `among` its heads."""
        assert self.temperature
        if among is not None:
            return self.agreeing(heads, among).log_partition
        return total_of(self.scores, heads, with_root=self.kind.directed) / self.temperature

    def probability(self, heads: Heads, among: Collection[int] | None = None) -> float:
        return math.exp(min(0.0, self.log_weight(heads, among) - self.log_partition))

    def contrast(self, pair: Pair) -> tuple[Heads, Heads] | None:
        """The best tree with an edge and the best without it, if both exist."""
        having, lacking = self.given(Constraints(required=(pair,))), self.given(Constraints(forbidden=(pair,)))
        return None if having.is_empty or lacking.is_empty else (having.best(), lacking.best())

    def margin(self, pair: Pair) -> float | None:
        """The best tree with an edge, less the best without it: positive if it is linked."""
        trees = self.contrast(pair)
        return trees and self.score(trees[0]) - self.score(trees[1])

    def rivals(self, edges: Iterable[Edge]) -> list[Rival | None]:
        """For each of the best tree's edges, the edge that would rejoin the tree without it, if any could."""
        best = self.best()
        arcs = [(head, word) for head, word in self.arcs(best) if head != word]
        found, total, words = {}, self.score(best), np.arange(len(best))
        for arc, second in zip(arcs, self._search.best_without(arcs), strict=True):
            if second is not None:
                is_new = (second >= 0) & (second != best) & (self.kind.directed | (best[second] != words))
                # A projective tree may need several new edges; the strongest stands for them.
                word = int(np.where(is_new, self.scores[words, second], -np.inf).argmax())
                if is_new[word]:
                    found[edge(*arc)] = Rival(edge(word, int(second[word])), max(0.0, total - self.score(second)))
        return [found.get(pair) for pair in edges]
