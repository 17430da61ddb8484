"""Sums over the trees in which each bracket is a subtree.

Only a bracket's gate is linked to anything outside it. So the trees inside are summed once for each gate, and from
outside the bracket is a single word. Brackets side by side can be linked gate to gate, so their gates are tried in
every combination, a few at a time. That is exact, unless the combinations take more work than `_MAX_WORK`: then the
gates are chosen one bracket after another, keeping the choices with the highest upper bound on their sum.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ssud_core.base.arrays import Array
from ssud_core.decoding.firmness import FIRM
from ssud_core.decoding.sums import NEVER, Sums

Words = NDArray[np.intp]
_MAX_WORK = 200_000_000
"""For the sentence, and for the inside of each bracket. It is enough for two brackets of 40 words among 120."""
_WORK_AT_ONCE = 2_000_000
_MIN_KEPT = 8
_NEGLIGIBLE_SHARE = 1e-12


def _work(parts: int) -> int:
    """Of one sum, roughly."""
    return (parts + 4) ** 3


@dataclass(frozen=True, eq=False)
class _Combinations:
    gates: Words
    """[combinations, parts]"""
    logs: Array

    @property
    def total(self) -> float:
        return float(np.logaddexp.reduce(self.logs))


class BracketSums:
    def __init__(self, log_weights: Array, brackets: Sequence[range], sums: Callable[[Array], Sums]) -> None:
        """`brackets` come innermost first, and some tree must obey."""
        self._weights, self._sums = log_weights, sums
        size = len(log_weights)
        self._gates = {range(word, word + 1): np.array([word]) for word in range(size)}
        """Of each outermost part so far, a word or a bracket: the words that could be its gate."""
        self._inside = np.zeros(size)
        """The log sum inside each word's outermost part so far, with that word as the gate."""
        self._levels = [self._close(span) for span in brackets]
        self._top = self._combinations([self._gates[part] for part in self._parts(range(size))], None, _MAX_WORK)
        self.total = self._top.total

    def gradient(self) -> Array:
        """The marginals, laid out like the weights."""
        found = self._marginals(self._top, None, 1)
        for by_gate in reversed(self._levels):
            chances = found.sum(1)  # so far only a gate has a head
            for gate, combinations in by_gate.items():
                if chances[gate] > _NEGLIGIBLE_SHARE:
                    inner = self._marginals(combinations, gate, chances[gate])
                    np.fill_diagonal(inner, 0)
                    found += inner
        return found

    def _parts(self, span: range) -> list[range]:
        return sorted((part for part in self._gates if part.start in span), key=min)

    def _close(self, span: range) -> dict[int, _Combinations]:
        """Makes one part of a bracket's parts. Gives the combinations inside it, for each gate."""
        parts = self._parts(span)
        outside = np.delete(self._weights, span, 1).max(1)
        can_leave = np.maximum(outside, np.diagonal(self._weights)) > -FIRM / 2
        roots = [word for word in span if can_leave[word]]
        by_gate = {}
        for root in roots:
            choices = [np.array([root]) if root in part else self._gates[part] for part in parts]
            by_gate[root] = self._combinations(choices, root, _MAX_WORK // len(roots))
        for part in parts:
            del self._gates[part]
        self._gates[span] = np.array(roots)
        self._inside[roots] = [combinations.total for combinations in by_gate.values()]
        return by_gate

    def _rooted(self, root: int | None) -> Array:
        weights = self._weights.copy()
        if root is not None:
            np.fill_diagonal(weights, NEVER)
            weights[root, root] = 0
        return weights

    def _combinations(self, choices: list[Words], root: int | None, budget: int) -> _Combinations:
        """Of one gate for each part."""
        weights: Array = self._rooted(root) + self._inside[:, None]
        gates = np.array([[words[0] for words in choices]])
        undecided = [part for part, words in enumerate(choices) if len(words) > 1]
        affordable = budget // _work(len(choices))
        kept = math.prod(map(len, choices))
        if kept > affordable and undecided:
            kept = max(_MIN_KEPT, affordable // (4 * sum(len(choices[part]) for part in undecided)))
            gates[0, undecided] = len(weights) + np.arange(len(undecided))
            for part in undecided:
                weights = _with_stand_in(weights, choices[part])
        for part in undecided:
            if len(gates) > kept:
                gates = gates[np.argsort(-self._logs(weights, gates), kind="stable")[:kept]]
            gates = np.repeat(gates, len(choices[part]), 0)
            gates[:, part] = np.resize(choices[part], len(gates))
        return _Combinations(gates, self._logs(weights, gates))

    def _logs(self, weights: Array, gates: Words) -> Array:
        return np.concatenate([self._sums(_among(weights, gates[some]))[0] for some in _chunks(gates)])

    def _marginals(self, combinations: _Combinations, root: int | None, chance: float) -> Array:
        shares = chance * np.exp(combinations.logs - combinations.total)
        gates, shares = combinations.gates[shares > _NEGLIGIBLE_SHARE], shares[shares > _NEGLIGIBLE_SHARE]
        weights, found = self._rooted(root), np.zeros(self._weights.shape)
        for some in _chunks(gates):
            _, gradients = self._sums(_among(weights, gates[some]))
            np.add.at(found, (gates[some, :, None], gates[some, None]), shares[some, None, None] * gradients())
        return found


def _chunks(gates: Words) -> Iterator[slice]:
    step = max(1, _WORK_AT_ONCE // _work(gates.shape[1]))
    return (slice(start, start + step) for start in range(0, len(gates), step))


def _among(weights: Array, gates: Words) -> Array:
    return weights[gates[:, :, None], gates[:, None]]


def _with_stand_in(weights: Array, gates: Words) -> Array:
    """With a further word that outweighs these together: their sum as a dependent, and the best of them as a head."""
    grown = np.pad(weights, (0, 1))
    grown[:-1, -1] = weights[:, gates].max(1)
    grown[-1] = np.logaddexp.reduce(grown[gates])
    grown[-1, -1] = np.logaddexp.reduce(weights[gates, gates])
    return grown
