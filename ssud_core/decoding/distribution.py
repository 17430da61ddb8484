"""The one way from pair scores to trees."""

import heapq
import itertools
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
_TOGETHER = 16
_NEVER = -1e5 * _FIRM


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
        return float(self._read(self.scores, heads).sum(dtype=np.float64))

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
        kind = replace(self.kind, directed=self.kind.directed or bool(self.constraints.annotated))
        waiting: list[tuple[float, int, Heads, Constraints]] = []
        cases, order, detours = [self.constraints], itertools.count(), 0
        while True:
            found = kind.decode(np.stack([self._held(case, directed=True) for case in cases])) if cases else ()
            for case, heads in zip(cases, found, strict=True):
                if self._has_edges(heads, case):
                    heapq.heappush(waiting, (-self.score(heads), next(order), heads, case))
            if not waiting:
                return
            *_, heads, case = heapq.heappop(waiting)
            if broken := next((span for span in self._brackets if len(self._gates(heads, span)) > 1), None):
                cases, detours = self._by_gate(case, broken), detours + 1
                if detours > _MAX_DETOURS:
                    raise InputError("So many brackets go against the scores that the search gave up. Remove some.")
                continue
            yield heads
            arcs = [arc for arc in self.arcs(heads) if among is None or arc[1] in among]
            cases = [case + Constraints(required=tuple(arcs[:n]), forbidden=(arc,)) for n, arc in enumerate(arcs)]

    def arcs(self, heads: Heads) -> list[Pair]:
        """(head, dependent). The root of a directed tree is its own head."""
        pairs = enumerate(heads.tolist())
        return [(word if head < 0 else head, word) for word, head in pairs if head >= 0 or self.kind.directed]

    def _read(self, matrix: Array, heads: Heads) -> Array:
        words = np.arange(len(heads))
        values = matrix[words, np.where(heads < 0, words, heads)]
        return values if self.kind.directed else values[heads >= 0]

    def _held(self, case: Constraints, *, directed: bool) -> Array:
        """The scores, with a case's edges made firm. `directed` is for the annotated heads of an undirected tree."""
        firm = np.zeros(self.scores.shape)
        annotated = [(word if head is None else head, word) for head, word in case.annotated]
        for pairs, value in (([*case.required, *annotated * (not directed)], _FIRM), (case.forbidden, -_FIRM)):
            for head, word in pairs:
                firm[word, head] = value
                if not self.kind.directed:
                    firm[head, word] = value
        for head, word in annotated * directed:
            firm[word, head] = _FIRM + (0 if self.kind.directed else firm[word, head])
        return firm + (self.scores if self.kind.directed else self.scores * (1 - np.eye(len(firm))))

    def _has_edges(self, heads: Heads, case: Constraints) -> bool:
        arcs = set(self.arcs(heads))
        arcs |= set() if self.kind.directed else {(word, head) for head, word in arcs}
        is_annotated = all(heads[word] == (-1 if head is None else head) for head, word in case.annotated)
        return is_annotated and arcs.issuperset(case.required) and arcs.isdisjoint(case.forbidden)

    @cached_property
    def _brackets(self) -> list[range]:
        """Innermost first. A single word and the whole sentence are subtrees of any tree."""
        spans = [range(first, last + 1) for first, last in self.constraints.brackets]
        return sorted((span for span in spans if 1 < len(span) < len(self.scores)), key=len)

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

    def _sums(self, cases: list[Constraints]) -> Sums:
        assert self.temperature
        arcs = np.stack([self._held(case, directed=self.kind.directed) for case in cases]) / self.temperature
        if not self.kind.directed:  # each undirected tree is one directed tree from the first word
            words = np.arange(len(self.scores))
            arcs[:, words, words] = np.where(words, -len(words) * _FIRM / self.temperature, 0)
        return projective_sums(arcs) if self.kind.projective else crossing_sums(arcs)

    @cached_property
    def _mixture(self) -> tuple[float, Array, Sums]:
        """Over the ways to meet the brackets: the log partition function, each way's share, and their sums."""
        cases = [self.constraints]
        for span in self._brackets:
            cases = [finer for case in cases for finer in self._by_gate(case, span)]
            logs = self._sums(cases)[0]
            cases = [cases[index] for index in np.argsort(-logs)[:_MAX_CASES] if logs[index] > logs.max() - 18]
        sums = self._sums(cases)
        total = float(np.logaddexp.reduce(sums[0]))
        return total, np.exp(sums[0] - total), sums

    @cached_property
    def marginals(self) -> Array:
        """The probability of each edge, laid out like `scores`."""
        _, shares, (_, gradients) = self._mixture
        found = np.tensordot(shares, gradients(), 1)
        both: Array = found if self.kind.directed else (found + found.T) * (1 - np.eye(len(found)))
        return both.clip(0, 1)

    def probability(self, heads: Heads, among: Collection[int] | None = None) -> float:
        """Of a tree that obeys; or of all that give the words `among` its heads."""
        assert self.temperature
        arcs = self._arcs_of(heads, among)
        if len(arcs) == len(self.arcs(heads)):
            return min(1.0, float(np.exp(self.score(heads) / self.temperature - self._log_partition)))
        if arcs not in self._log_partitions_with:
            self._log_partitions_with[arcs] = self.given(Constraints(required=arcs))._log_partition
        return min(1.0, float(np.exp(self._log_partitions_with[arcs] - self._log_partition)))

    def _arcs_of(self, heads: Heads, among: Collection[int] | None) -> tuple[Pair, ...]:
        return tuple(arc for arc in self.arcs(heads) if among is None or arc[1] in among)

    @cached_property
    def _log_partitions_with(self) -> dict[tuple[Pair, ...], float]:
        """Over the trees that have certain arcs, for those that have been asked about."""
        return {}

    @cached_property
    def _log_partition(self) -> float:
        """Without what the firm edges add to every tree that obeys."""
        assert self.temperature
        firm = self._held(self.constraints, directed=self.kind.directed) > _FIRM / 2
        count = int((firm if self.kind.directed else np.triu(firm, 1)).sum())
        return self._mixture[0] - count * _FIRM / self.temperature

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
        if not arcs:
            return [None for _ in edges]
        if self.constraints:
            seconds = [self.given(Constraints(forbidden=(arc,)))._best for arc in arcs]
        else:  # all at once, since the diagram asks this of every k and layer
            barred, (heads, words) = np.repeat(self.scores[None], len(arcs), 0), np.array(arcs).T
            barred[np.arange(len(arcs)), words, heads] = -_FIRM
            if not self.kind.directed:
                barred[np.arange(len(arcs)), heads, words] = -_FIRM
            seconds = list(self.kind.decode(barred))
        found, total, words = {}, self.score(best), np.arange(len(best))
        for arc, second in zip(arcs, seconds, strict=True):
            if second is not None:
                is_new = (second >= 0) & (second != best) & (self.kind.directed | (best[second] != words))
                # A projective tree may need several new edges; the strongest stands for them.
                word = int(np.where(is_new, self.scores[words, second], -np.inf).argmax())
                if is_new[word]:
                    found[edge(*arc)] = Rival(edge(word, int(second[word])), max(0.0, total - self.score(second)))
        return [found.get(pair) for pair in edges]


def solve_together(asked: Iterable[tuple[TreeDistribution, Collection[int] | None]]) -> None:
    """Work out ahead each best tree, its marginals and its probability over some words, where that saves time.

    One sentence's charts are so small that NumPy's cost for each call outweighs its arithmetic.
    """
    suited = TreeKind(directed=True, projective=True)
    waiting = [
        (d, among) for d, among in asked if d.kind == suited and d.temperature and len(d.scores) and not d.constraints
    ]
    waiting.sort(key=lambda pair: len(pair[0].scores))
    for start in range(0, len(waiting), _TOGETHER):
        _solve(waiting[start : start + _TOGETHER])


def _solve(asked: Sequence[tuple[TreeDistribution, Collection[int] | None]]) -> None:
    scaled = [each.scores.astype(np.float64) / (each.temperature or 1) for each, _ in asked]
    totals, gradients = projective_sums(_padded(scaled))
    found = zip(asked, eisner(_padded([each.scores for each, _ in asked])), totals, gradients(), scaled, strict=True)
    partial = []
    for (each, among), heads, total, marginals, scores in found:
        size = len(each.scores)
        # These are the cached properties of the same names.
        vars(each).update(_best=heads[:size], _log_partition=float(total), marginals=marginals[:size, :size].clip(0, 1))
        if len(arcs := each._arcs_of(heads[:size], among)) < size:
            for head, word in arcs:
                scores[word, np.arange(size) != head] = _NEVER
            partial.append((each, arcs, scores))
    if partial:
        for (each, arcs, _), total in zip(partial, projective_sums(_padded([p[2] for p in partial]))[0], strict=True):
            each._log_partitions_with[arcs] = float(total)


def _padded(matrices: Sequence[Array]) -> Array:
    """Each added word can only depend on the one before it, at no cost, so the projective trees stay the same."""
    size = max(map(len, matrices))
    padded = np.tile(np.where(np.eye(size, k=-1), 0, _NEVER), (len(matrices), 1, 1))
    for out, matrix in zip(padded, matrices, strict=True):
        out[: len(matrix), : len(matrix)] = matrix
    return padded
