"""Which substitutes moved an edge.

An edge's margin changes sign between the target-only and the SSUD tree. That change is shared out as Aumann and
Shapley would: all substitutes are faded in together, and each is credited with the slope along its own weight.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ssud_core.base.arrays import Array
from ssud_core.base.heads import AttentionHead
from ssud_core.decoding.pair_scores import PairScores
from ssud_core.errors import SettingError
from ssud_core.readout.recipes import Readout
from ssud_core.readout.stored_attention import StoredAttention
from ssud_core.syntax.plain_tree import Edge, PlainTree, edge

_STEPS = np.linspace(0, 1, 11) ** 2
"""Close together at first, where a mean moves fastest."""


@dataclass(frozen=True)
class Mover:
    position: int
    word: str
    """The substitute."""
    share: float
    """The shares add up to 1. A substitute that pulled the other way has a negative one."""


def changed_edges(target: PlainTree, ssud: PlainTree) -> dict[Edge, str]:
    """Each edge that is "gained", "lost" or "reversed"."""
    changes = {pair: "gained" if pair in ssud.edges else "lost" for pair in {*target.edges} ^ {*ssud.edges}}
    for left, right in {*target.edges} & {*ssud.edges}:
        if ssud.directed and (target.heads[left] == right) != (ssud.heads[left] == right):
            changes[left, right] = "reversed"
    return dict(sorted(changes.items()))


def rank_movers(
    stored: StoredAttention,
    readout: Readout,
    heads: Sequence[AttentionHead],
    used: Array,
    ssud: PairScores,
    target: PairScores,
    pair: Edge,
) -> list[Mover]:
    before, after = target.best(PlainTree), ssud.best(PlainTree)
    change = changed_edges(before, after).get(edge(*pair))
    if change is None:
        raise SettingError(f"The target-only and SSUD trees agree about words {pair[0]} and {pair[1]}.")
    has_it = before if change == "lost" else after
    head, word = map(ssud.span.index, pair if has_it.heads[pair[1]] == pair[0] else pair[::-1])
    active = np.flatnonzero(used)
    nudges = np.r_[np.zeros((1, len(used))), np.eye(len(used))[active], -np.eye(len(used))[active]].astype(used.dtype)
    credit = np.zeros(len(active))
    for middle, step in zip((_STEPS[1:] + _STEPS[:-1]) / 2, np.diff(_STEPS), strict=True):
        weights = (middle * used + step / 2 * nudges).astype(used.dtype)
        matrices = readout.pair_scores(stored.sentence, readout.scores(stored, heads, weights))
        distribution = replace(ssud.distribution, scores=matrices[0])
        slopes = matrices[1 : len(active) + 1] - matrices[len(active) + 1 :]
        for sign, tree in zip((1, -1), distribution.contrast((head, word)) or (), strict=False):
            governors, dependents = np.array(distribution.arcs(tree)).T
            credit += sign * slopes[:, dependents, governors].sum(1)
    names = [(position, candidate.word) for position, slot in enumerate(stored.slots) for candidate in slot.accepted]
    shares = credit / (credit.sum() or 1)
    return [
        Mover(*names[int(active[index])], float(shares[index]))
        for index in np.argsort(-shares, kind="stable")
        if shares[index]
    ]
