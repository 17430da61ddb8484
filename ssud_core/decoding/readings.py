"""Readings in the order of their probabilities. Trees that differ only in the heads of their marks are one reading."""

import heapq
import itertools
import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ssud_core.decoding.decoders import Heads
from ssud_core.decoding.distribution import TreeDistribution

_SPARE_PAIRS = 10_000
_ROUNDING = 1e-6


def reading_score(trees: TreeDistribution, heads: Heads, content: Sequence[int] | None) -> float:
    """Its tree's score; or, where probabilities are summed over the marks' heads, the score that the sum amounts to."""
    if content is None or not trees.temperature:
        return trees.score(heads)
    return trees.temperature * trees.log_weight(heads, content)


def likeliest(trees: TreeDistribution, content: Sequence[int] | None, count: int) -> list[Heads]:
    """The best tree of each of the `count` readings with the highest `reading_score`, in that order.

    No reading weighs more than it would if every mark could take any head. Readings are tried in the order of that
    bound, until it, or the probability that is left, shows that no other belongs among them. Where marks are leaves of
    trees that may cross, the bound is the weight itself, and no reading is tried in vain. Elsewhere the search stops
    after `_SPARE_PAIRS` / words² readings more than were asked for. It may then have missed one, but those that it
    gives are still in order.
    """
    if content is None or not trees.temperature:
        return list(itertools.islice(trees.ranked(content), count))
    bounds = _with_free_marks(trees, content)
    found: dict[tuple[int, ...], tuple[float, Heads]] = {}

    def add(heads: Heads) -> None:
        key = tuple(heads[word] for word in content)
        if key not in found:
            found[key] = trees.log_weight(heads, content), heads

    add(trees.best())
    for heads in itertools.islice(bounds.ranked(content), count + _SPARE_PAIRS // trees.scores.size):
        add(heads)
        if len(found) >= count:
            weights = [weight for weight, _ in found.values()]
            last = heapq.nlargest(count, weights)[-1]
            if last >= bounds.log_weight(heads) - _ROUNDING or last >= _log_rest(trees, weights):
                break
    chosen = heapq.nlargest(count, found.values(), key=lambda reading: reading[0])
    return [heads if heads is trees.best() else trees.agreeing(heads, content).best() for _, heads in chosen]


def _with_free_marks(trees: TreeDistribution, content: Sequence[int]) -> TreeDistribution:
    """Whichever head a mark takes, it scores for all that it may take."""
    assert trees.temperature
    scores = trees.scores.astype(np.float64)
    marks = np.delete(np.arange(len(scores)), content)
    scores[marks] = trees.temperature * np.logaddexp.reduce(trees.log_weights()[marks], 1, keepdims=True)
    return replace(trees, scores=scores)


def _log_rest(trees: TreeDistribution, weights: Sequence[float]) -> float:
    """No less than the log weight of all the other readings together."""
    total = trees.log_partition
    seen = sum(math.exp(min(0.0, weight - total)) for weight in weights)
    return total + math.log(max(0.0, 1 - seen) + _ROUNDING)
