"""The trees that obey some constraints, best first."""

import heapq
import itertools
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ssud_core.base.arrays import Array
from ssud_core.decoding.decoders import Heads
from ssud_core.decoding.firmness import FIRM, bracket_spans, firmness, full_reward
from ssud_core.errors import InputError
from ssud_core.syntax.constraints import Constraints, Pair

_MAX_DETOURS = 3_000
_PAIRS_AT_ONCE = 500_000


def arcs_of(heads: Heads, among: Collection[int] | None, *, with_root: bool) -> list[Pair]:
    """(head, dependent), for the dependents `among` or for all. The root is its own head."""
    pairs = ((word, head) for word, head in enumerate(heads.tolist()) if among is None or word in among)
    return [(word if head < 0 else head, word) for word, head in pairs if head >= 0 or with_root]


def total_of(scores: Array, heads: Heads, *, with_root: bool) -> float:
    words = np.arange(len(heads))
    values = scores[words, np.where(heads < 0, words, heads)]
    return float((values if with_root else values[heads >= 0]).sum(dtype=np.float64))


@dataclass(frozen=True)
class _Case:
    """A part of the trees."""

    constraints: Constraints
    gates: tuple[tuple[range, int], ...] = ()
    """For some brackets, the one word that may be linked to anything outside."""

    def given(self, constraints: Constraints) -> "_Case":
        return replace(self, constraints=self.constraints + constraints)


@dataclass(frozen=True, eq=False)
class Search:
    """The decoder sees to it that each bracket hangs by one word. Where a word outside then hangs from another of the
    bracket's words, each of them is tried as the gate."""

    scores: Array
    constraints: Constraints
    directed: bool
    decode: Callable[[Array], Heads]

    def ranked(self, among: Collection[int] | None = None) -> Iterator[Heads]:
        """By Lawler's (1972) partition. Of trees that give the words `among` the same heads, only the best."""
        waiting: list[tuple[float, int, Heads, _Case]] = []
        given: set[frozenset[Pair]] = set()
        cases, order, detours = [_Case(self.constraints)], itertools.count(), 0
        while True:
            for case, found in zip(cases, self._decoded(cases), strict=True):
                if found is not None:
                    total = total_of(self.scores, found, with_root=self.directed)
                    heapq.heappush(waiting, (-total, next(order), found, case))
            if not waiting:
                return
            *_, heads, case = heapq.heappop(waiting)
            if broken := self._broken_bracket(heads):
                cases, detours = [replace(case, gates=(*case.gates, (broken, gate))) for gate in broken], detours + 1
                if detours > _MAX_DETOURS:
                    raise InputError("So many brackets go against the scores that the search gave up. Remove some.")
                continue
            arcs = arcs_of(heads, among, with_root=self.directed)
            if frozenset(arcs) not in given:  # cases may differ only in a gate that is not `among`
                given.add(frozenset(arcs))
                yield heads
            required = set(case.constraints.required)
            arcs = [arc for arc in arcs if arc not in required]
            cases = [case.given(Constraints(required=tuple(arcs[:n]), forbidden=(arc,))) for n, arc in enumerate(arcs)]

    def best_without(self, arcs: Sequence[Pair]) -> Iterator[Heads | None]:
        """For each arc, the best tree that lacks it, if there is one."""
        cases = [_Case(self.constraints + Constraints(forbidden=(arc,))) for arc in arcs]
        for case, heads in zip(cases, self._decoded(cases), strict=True):
            if heads is not None and self._broken_bracket(heads):
                yield next(replace(self, constraints=case.constraints).ranked(), None)
            else:
                yield heads

    def _decoded(self, cases: Sequence[_Case]) -> Iterator[Heads | None]:
        """The best tree with each case's edges, if there is one. It may break a bracket that has no gate yet."""
        scores = self.scores if self.directed else self.scores * (1 - np.eye(len(self.scores)))
        step = max(1, _PAIRS_AT_ONCE // scores.size)
        for start in range(0, len(cases), step):
            some = cases[start : start + step]
            stack = np.stack([self._firmness(case) for case in some])
            for case, firm, heads in zip(some, stack, self.decode(stack + scores), strict=True):
                due = full_reward(case.constraints, directed=self.directed) - FIRM * len(self._brackets)
                yield heads if total_of(firm, heads, with_root=True) == due else None

    def _firmness(self, case: _Case) -> Array:
        firm = firmness(case.constraints, len(self.scores), directed=self.directed)
        for span, gate in case.gates:
            inside = slice(span.start, span.stop)
            inner, as_dependent, as_head = firm[inside, inside].copy(), firm[gate].copy(), firm[:, gate].copy()
            np.fill_diagonal(inner, -FIRM)
            firm[inside] = firm[:, inside] = -FIRM
            firm[inside, inside], firm[gate], firm[:, gate] = inner, as_dependent, as_head
        return firm - self._tolls

    @cached_property
    def _tolls(self) -> Array:
        """For being a bracket's top word. Every tree pays once for each bracket, and none that obeys pays more."""
        tolls = np.zeros(self.scores.shape)
        for span in self._brackets:
            inside = np.isin(np.arange(len(tolls)), span)
            tolls += FIRM * (np.outer(inside, ~inside) | np.diag(inside))
        return tolls

    @cached_property
    def _brackets(self) -> list[range]:
        return bracket_spans(self.constraints, len(self.scores))

    def _broken_bracket(self, heads: Heads) -> range | None:
        """One in which more than one word is the root or is linked to something outside."""
        arcs = arcs_of(heads, None, with_root=True)
        for span in self._brackets:
            leaving = [(h, d) for h, d in arcs if (h in span) != (d in span) or h == d]
            if len({word for arc in leaving for word in arc if word in span}) > 1:
                return span
        return None
