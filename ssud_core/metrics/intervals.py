"""95% intervals."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_RESAMPLES = 2_000
_Z = 1.959964
_FEWEST_CLUSTERS = 5
"""With fewer, the interval of a skewed mean runs into the thousands."""

Interval = tuple[float, float] | tuple[None, None]
"""Resampling cannot tell how sure a single observation is, and a width of zero would claim certainty."""


def paired_bootstrap(differences: Sequence[Sequence[int]], totals: Sequence[int]) -> list[Interval]:
    """For each row of per-sentence differences in hits, an interval in points of the pooled total.

    Whole sentences are resampled, since the edges of one tree are not independent. A difference that is the same
    in every resample gets none, unless it is that of trees which score alike on several sentences.
    """
    counts = np.array([*differences, totals], dtype=np.float64)
    generator = np.random.default_rng(0)
    size = len(totals)
    sums = np.array(
        [counts @ np.bincount(generator.integers(size, size=size), minlength=size) for _ in range(_RESAMPLES)]
    )
    low, high = np.percentile(100 * sums[:, :-1] / np.maximum(sums[:, -1:], 1), [2.5, 97.5], axis=0)
    is_single = np.count_nonzero(totals) < 2
    return [
        (None, None) if is_single or (upper - lower < 1e-9 and upper) else (lower, upper)
        for lower, upper in zip(low.tolist(), high.tolist(), strict=True)
    ]


def mean_interval(values: Sequence[float]) -> Interval:
    """The percentile bootstrap of a mean. Values that do not vary give none."""
    sample = np.array(values, dtype=np.float64)
    if len(sample) < 2 or np.ptp(sample) < 1e-9:
        return None, None
    generator = np.random.default_rng(0)
    blocks = 1 + len(sample) // 1_000  # to bound the memory
    shape = (_RESAMPLES // blocks, len(sample))
    means = [sample[generator.integers(len(sample), size=shape)].mean(1) for _ in range(blocks)]
    low, high = np.percentile(means, [2.5, 97.5])
    return float(low), float(high)


def with_interval(value: float, low: float | None, high: float | None, form: str = ".1f") -> str:
    return f"{value:{form}} ({'no interval' if low is None or high is None else f'{low:{form}} to {high:{form}}'})"


def wilson(hits: float, count: float) -> tuple[float, float]:
    """Wilson's score interval for a rate, in per cent. It holds up at 0, at 100 and for few items."""
    centre = (hits + _Z**2 / 2) / (count + _Z**2)
    half = _Z * math.sqrt(hits * (count - hits) / count + _Z**2 / 4) / (count + _Z**2)
    return max(0.0, 100 * (centre - half)), min(100.0, 100 * (centre + half))


def clustered_rate(hits: NDArray[np.float64], counts: NDArray[np.float64]) -> Interval:
    """For a pooled rate, in per cent, from each cluster's hits and count: Wilson's, at the size of sample that would
    vary as much (Kish's design effect). If all or none are hits, each cluster counts once."""
    if len(counts) < 2:
        return None, None
    rate, variance = _pooled(hits, counts)
    size = min(counts.sum(), rate * (1 - rate) / variance) if variance > 1e-12 else len(counts)
    return wilson(rate * size, size)


def clustered_mean(sums: NDArray[np.float64], counts: NDArray[np.float64], least: float) -> Interval:
    """For a pooled mean of values from `least` up, from each cluster's sum and count. Such values are skewed, so it is
    Student's interval for the logarithm of the excess over `least`."""
    from scipy.special import stdtrit

    if len(counts) < _FEWEST_CLUSTERS:
        return None, None
    mean, variance = _pooled(sums, counts)
    if variance < 1e-12:
        return None, None
    factor = math.exp(stdtrit(len(counts) - 1, 0.975) * math.sqrt(variance) / (mean - least))
    return least + (mean - least) / factor, least + (mean - least) * factor


def _pooled(sums: NDArray[np.float64], counts: NDArray[np.float64]) -> tuple[float, float]:
    """The ratio of the totals, and its variance if clusters are drawn at random."""
    ratio, clusters = float(sums.sum() / counts.sum()), len(counts)
    return ratio, float(clusters / (clusters - 1) * np.square(sums - ratio * counts).sum() / counts.sum() ** 2)
