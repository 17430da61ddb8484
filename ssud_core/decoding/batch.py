"""Several tree distributions, solved in one stack.

One sentence's charts are so small that NumPy's cost for each call outweighs its arithmetic.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ssud_core.base.arrays import Array
from ssud_core.decoding.decoders import Heads
from ssud_core.decoding.distribution import TreeDistribution, TreeKind
from ssud_core.decoding.sums import NEVER

Among = Collection[int] | None
_MAX_MEMBERS = 16


@dataclass(frozen=True, eq=False)
class Batch:
    """Answers as a distribution itself would. The first question of each sort is worked out for all the members.

    A distribution that is not a member, such as one with a further constraint, answers for itself.
    """

    members: Mapping[TreeDistribution, Among] = field(default_factory=dict)
    """Of one kind and temperature, each with the words that its best tree's probability is over."""

    def best(self, trees: TreeDistribution) -> Heads:
        return self._best[trees] if trees in self.members else trees.best()

    def marginals(self, trees: TreeDistribution) -> Array:
        return self._sums[trees][1] if trees in self.members else trees.marginals

    def probability(self, trees: TreeDistribution, heads: Heads, among: Among) -> float:
        if trees not in self.members or among != self.members[trees] or not np.array_equal(heads, self._best[trees]):
            return trees.probability(heads, among)
        return min(1.0, math.exp(self._log_masses[trees] - self._sums[trees][0]))

    @property
    def _kind(self) -> TreeKind:
        return next(iter(self.members)).kind

    def _padded(self, matrices: Sequence[Array]) -> Array:
        """The added words can only hang in a chain from the last real one, at no cost, so the trees stay the same."""
        size = max(map(len, matrices))
        chain = np.eye(size, k=-1, dtype=bool)
        if not self._kind.directed:
            chain = chain | chain.T
        padded = np.tile(np.where(chain, 0, NEVER), (len(matrices), 1, 1))
        for out, matrix in zip(padded, matrices, strict=True):
            out[: len(matrix), : len(matrix)] = matrix
        return padded

    @cached_property
    def _best(self) -> dict[TreeDistribution, Heads]:
        found = self._kind.decode(self._padded([trees.scores for trees in self.members]))
        return {trees: heads[: len(trees.scores)] for trees, heads in zip(self.members, found, strict=True)}

    @cached_property
    def _sums(self) -> dict[TreeDistribution, tuple[float, Array]]:
        """The log partition function and the marginals."""
        totals, gradients = self._kind.sums(self._padded([trees.log_weights() for trees in self.members]))
        return {
            trees: (float(total), trees.marginals_from(gradient[: len(trees.scores), : len(trees.scores)]))
            for trees, total, gradient in zip(self.members, totals, gradients(), strict=True)
        }

    @cached_property
    def _log_masses(self) -> dict[TreeDistribution, float]:
        """Of the trees that give the words asked about the best tree's heads."""
        masses, pooled = {}, {}
        for trees, among in self.members.items():
            if among is None:
                masses[trees] = trees.log_weight(self._best[trees])
            else:
                pooled[trees] = trees.agreeing(self._best[trees], among)
        if pooled:
            totals, _ = self._kind.sums(self._padded([agreeing.log_weights() for agreeing in pooled.values()]))
            for (trees, agreeing), total in zip(pooled.items(), totals, strict=True):
                masses[trees] = agreeing.log_partition_from(float(total))
        return masses


def batches(asked: Mapping[TreeDistribution, Among]) -> dict[TreeDistribution, Batch]:
    """The batch of each distribution that gains by one. Like lengths go together, and nothing is solved yet."""
    alike: dict[tuple[TreeKind, float | None], list[TreeDistribution]] = {}
    for trees in sorted(asked, key=lambda trees: len(trees.scores)):
        if len(trees.scores) and not trees.constraints:
            alike.setdefault((trees.kind, trees.temperature), []).append(trees)
    found: dict[TreeDistribution, Batch] = {}
    for group in alike.values():
        for start in range(0, len(group), _MAX_MEMBERS):
            batch = Batch({trees: asked[trees] for trees in group[start : start + _MAX_MEMBERS]})
            found |= dict.fromkeys(batch.members, batch)
    return found
