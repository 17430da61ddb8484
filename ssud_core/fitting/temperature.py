"""The temperature at which edges are right as often as their probabilities say."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from ssud_core.decoding.pair_scores import PairScores
from ssud_core.metrics.calibration import Reliability
from ssud_core.syntax.plain_tree import PlainTree

_STEPS = 10
"""To a unit of temperature."""
_MOST_STEPS = 50


def best_temperature(scores: Sequence[PairScores], golds: Sequence[PlainTree]) -> float:
    """Walk from the present one for as long as the calibration error falls. On a few trees it may stop at a dip
    short of the lowest, which has served unseen trees better."""

    @cache
    def error(steps: int) -> float:
        counts = Reliability()
        for each, gold in zip(scores, golds, strict=True):
            heated = replace(each, distribution=replace(each.distribution, temperature=steps / _STEPS))
            counts.add(heated.best(PlainTree), gold)
        return counts.error

    steps = round(_STEPS * (scores[0].distribution.temperature or 1))
    while (better := min(steps, max(1, steps - 1), min(_MOST_STEPS, steps + 1), key=error)) != steps:
        steps = better
    return steps / _STEPS
