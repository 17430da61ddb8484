"""The one way from pair scores to trees."""

import heapq
import itertools
import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ssud_core.base.arrays import Array
from ssud_core.decoding.decoders import Heads, arborescence, eisner, prim
from ssud_core.decoding.sums import Sums, crossing_sums, projective_sums
from ssud_core.errors import InputError
from ssud_core.syntax.constraints import Constraints, Pair
from ssud_core.syntax.plain_tree import Edge, edge

_FIRM = 1e7
"""What a required edge gains and a forbidden one loses: more than any tree's scores can make up."""
_MAX_DETOURS = 3_000
_MAX_CASES = 60


@dataclass(frozen=True, kw_only=True)
class TreeKind:
    directed: bool = False
    projective: bool = False
    scores_root: bool = True
    """If not, the diagonal only steers the choice of a root, and is no part of the score that a tree shows."""

    @property
    def decodes_stacks(self) -> bool:
        """Whether a stack is quicker than its matrices one by one."""
        return self.projective or not self.directed

    def decode(self, scores: Array) -> Heads:
        """The best tree for each of a stack of matrices."""
        return eisner(scores) if self.projective else arborescence(scores) if self.directed else prim(scores)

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

    With a temperature, a tree's probability is proportional to exp(score / temperature).
    """

    scores: Array
    """Symmetric; or, if directed, [dependent, head] with each word's score as the root on the diagonal."""
    kind: TreeKind
    temperature: float | None = None
    constraints: Constraints = Constraints()  # noqa: RUF009

    def given(self, constraints: Constraints) -> "TreeDistribution":
        return replace(self, constraints=self.constraints + constraints)

    def score(self, heads: Heads) -> float:
        return self._total(heads, with_root=self.kind.scores_root)

    def _total(self, heads: Heads, *, with_root: bool = True) -> float:
        words = np.arange(len(heads))
        values = self.scores[words, np.where(heads < 0, words, heads)]
        return float((values if with_root and self.kind.directed else values[heads >= 0]).sum(dtype=np.float64))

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
        """Every tree, best first (Lawler 1972). Of trees that give the words `among` the same heads, only the best."""
        waiting: list[tuple[float, int, Heads, Constraints]] = []
        cases, order, detours = [self.constraints], itertools.count(), 0
        while True:
            for case, found in zip(cases, self._decoded(cases), strict=True):
                if found is not None:
                    heapq.heappush(waiting, (-self._total(found), next(order), found, case))
            if not waiting:
                return
            *_, heads, case = heapq.heappop(waiting)
            if broken := self._broken_bracket(heads):
                cases, detours = self._by_gate(case, broken), detours + 1
                if detours > _MAX_DETOURS:
                    raise InputError("So many brackets go against the scores that the search gave up. Remove some.")
                continue
            yield heads
            arcs = self.arcs(heads, among)
            cases = [case + Constraints(required=tuple(arcs[:n]), forbidden=(arc,)) for n, arc in enumerate(arcs)]

    def arcs(self, heads: Heads, among: Collection[int] | None = None) -> list[Pair]:
        """(head, dependent), for the dependents `among` or for all. The root of a directed tree is its own head."""
        pairs = ((word, head) for word, head in enumerate(heads.tolist()) if among is None or word in among)
        return [(word if head < 0 else head, word) for word, head in pairs if head >= 0 or self.kind.directed]

    def _decoded(self, cases: Sequence[Constraints]) -> list[Heads | None]:
        """The best tree with each case's edges, if there is one. It may break a bracket."""
        if not cases:
            return []
        kind = replace(self.kind, directed=True) if self.constraints.annotated else self.kind
        found = kind.decode(self._held(cases, directed=True))
        return [heads if self._has_edges(heads, case) else None for heads, case in zip(found, cases, strict=True)]

    def _held(self, cases: Sequence[Constraints], *, directed: bool) -> Array:
        """Each case's scores, with its edges made firm. `directed` is for an undirected tree's annotated heads."""
        stack = np.zeros((len(cases), *self.scores.shape))
        for firm, case in zip(stack, cases, strict=True):
            annotated = [(word if head is None else head, word) for head, word in case.annotated]
            required = case.required if directed else (*case.required, *annotated)
            for pairs, value in ((required, _FIRM), (case.forbidden, -_FIRM)):
                for head, word in pairs:
                    firm[word, head] = value
                    if not self.kind.directed:
                        firm[head, word] = value
            if directed:
                for head, word in annotated:
                    firm[word, head] = _FIRM + (0 if self.kind.directed else firm[word, head])
        stack += self.scores if self.kind.directed else self.scores * (1 - np.eye(len(self.scores)))
        return stack

    def _has_edges(self, heads: Heads, case: Constraints) -> bool:
        found: list[int] = heads.tolist()

        def has(pair: Pair) -> bool:
            head, word = pair
            if self.kind.directed:
                return found[word] == (-1 if head == word else head)
            return found[word] == head or found[head] == word

        is_annotated = all(found[word] == (-1 if head is None else head) for head, word in case.annotated)
        return is_annotated and all(map(has, case.required)) and not any(map(has, case.forbidden))

    @cached_property
    def _brackets(self) -> list[range]:
        """Innermost first. A single word and the whole sentence are subtrees of any tree."""
        spans = [range(first, last + 1) for first, last in self.constraints.brackets]
        return sorted((span for span in spans if 1 < len(span) < len(self.scores)), key=len)

    def _broken_bracket(self, heads: Heads) -> range | None:
        return next((span for span in self._brackets if len(self._gates(heads, span)) > 1), None)

    def _gates(self, heads: Heads, span: range) -> set[int]:
        """The words of a bracket that are linked to anything outside it. A subtree has one."""
        leaving = [(h, d) for h, d in self.arcs(heads) if (h in span) != (d in span) or h == d]
        return {word for arc in leaving for word in arc if word in span}

    def _by_gate(self, case: Constraints, span: range) -> list[Constraints]:
        """The ways for a bracket to be a subtree, which no tree meets twice."""
        outside = [word for word in range(len(self.scores)) if word not in span]
        links = {w: [(w, w), *((w, other) for other in outside), *((other, w) for other in outside)] for w in span}
        return [
            case + Constraints(forbidden=tuple(link for word in span if word != gate for link in links[word]))
            for gate in span
        ]

    def log_weights(self) -> Array:
        """What `kind.sums` takes. It holds the constraints on edges, but no brackets."""
        weights: Array = self._log_weights([self.constraints])[0]
        return weights

    def _log_weights(self, cases: Sequence[Constraints]) -> Array:
        assert self.temperature
        arcs = self._held(cases, directed=self.kind.directed) / self.temperature
        if not self.kind.directed:  # each undirected tree is one directed tree from the first word
            words = np.arange(len(self.scores))
            arcs[:, words, words] = np.where(words, -len(words) * _FIRM / self.temperature, 0)
        return arcs

    def log_partition_from(self, total: float) -> float:
        """From the sum over `log_weights`, less what the firm edges add to every tree that obeys."""
        assert self.temperature
        firm = self._held([self.constraints], directed=self.kind.directed)[0] > _FIRM / 2
        count = int((firm if self.kind.directed else np.triu(firm, 1)).sum())
        return total - count * _FIRM / self.temperature

    def marginals_from(self, gradient: Array) -> Array:
        """From that sum's gradient."""
        both: Array = gradient if self.kind.directed else (gradient + gradient.T) * (1 - np.eye(len(gradient)))
        return both.clip(0, 1)

    @cached_property
    def _mixture(self) -> tuple[float, Array, Sums]:
        """Over the ways to meet the brackets: the log partition function, each way's share, and their sums."""
        cases = [self.constraints]
        for span in self._brackets:
            cases = [finer for case in cases for finer in self._by_gate(case, span)]
            logs = self.kind.sums(self._log_weights(cases))[0]
            cases = [cases[index] for index in np.argsort(-logs)[:_MAX_CASES] if logs[index] > logs.max() - 18]
        sums = self.kind.sums(self._log_weights(cases))
        total = float(np.logaddexp.reduce(sums[0]))
        return total, np.exp(sums[0] - total), sums

    @cached_property
    def marginals(self) -> Array:
        """The probability of each edge, laid out like `scores`."""
        _, shares, (_, gradients) = self._mixture
        return self.marginals_from(np.tensordot(shares, gradients(), 1))

    @cached_property
    def _log_partition(self) -> float:
        return self.log_partition_from(self._mixture[0])

    def log_weight(self, heads: Heads) -> float:
        assert self.temperature
        return self._total(heads) / self.temperature

    def agreeing(self, heads: Heads, among: Collection[int]) -> "TreeDistribution":
        """The trees that give the words `among` these heads."""
        return self.given(Constraints(required=tuple(self.arcs(heads, among))))

    def probability(self, heads: Heads, among: Collection[int] | None = None) -> float:
        """Of a tree that obeys; or of all that give the words `among` its heads."""
        log_mass = self.log_weight(heads) if among is None else self.agreeing(heads, among)._log_partition
        return min(1.0, math.exp(log_mass - self._log_partition))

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
        cases = [replace(self.constraints, forbidden=(*self.constraints.forbidden, arc)) for arc in arcs]
        found, total, words = {}, self.score(best), np.arange(len(best))
        for arc, case, decoded in zip(arcs, cases, self._decoded(cases), strict=True):
            second = self.given(case)._best if decoded is not None and self._broken_bracket(decoded) else decoded
            if second is not None:
                is_new = (second >= 0) & (second != best) & (self.kind.directed | (best[second] != words))
                # A projective tree may need several new edges; the strongest stands for them.
                word = int(np.where(is_new, self.scores[words, second], -np.inf).argmax())
                if is_new[word]:
                    found[edge(*arc)] = Rival(edge(word, int(second[word])), max(0.0, total - self.score(second)))
        return [found.get(pair) for pair in edges]
