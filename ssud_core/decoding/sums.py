"""Sums over all single-root trees, in logarithms.

Each function takes a stack of scores[dependent, head] with root scores on the diagonal. It gives the log partition
functions, and a way to get their gradients, which are the arcs' marginals, in the same layout.
"""

from collections.abc import Callable

import numpy as np

from ssud_core.base.arrays import Array

Sums = tuple[Array, Callable[[], Array]]
NEVER = -1e12
"""Far below even a forbidden edge."""
_NEGLIGIBLE = -100.0
"""The lowest logarithm of a share that is worked out, since `np.exp` is slow where it underflows."""


def _log_sum(terms: Array) -> tuple[Array, Array]:
    """Over the first axis; and each term's share."""
    top = terms.max(0)
    shares = np.exp(terms - top)
    total = shares.sum(0)
    return top + np.log(total), shares / total


def projective_sums(scores: Array) -> Sums:
    """The inside algorithm on the charts of `decoders.eisner`, and its gradient as the outside one (Eisner 2016)."""
    count, size, _ = scores.shape
    arcs, words = np.moveaxis(scores, 0, -1), np.arange(size)
    right_from, right_to, left_from, left_to, open_right, open_left = np.zeros((6, size, size, count))
    splits = []
    for width in range(1, size):
        first, last = words[:-width], words[width:]
        inner, middle = _log_sum(right_from[:width, :-width] + left_to[width - 1 :: -1, width:])
        open_right[width, :-width], open_left[width, width:] = inner + arcs[last, first], inner + arcs[first, last]
        closed, right = _log_sum(open_right[1 : width + 1, :-width] + right_to[width - 1 :: -1, width:])
        right_from[width, :-width] = right_to[width, width:] = closed
        closed, left = _log_sum(left_from[:width, :-width] + open_left[width:0:-1, width:])
        left_from[width, :-width] = left_to[width, width:] = closed
        splits.append((width, middle, right, left))
    total, roots = _log_sum(left_from[:, 0] + right_to[::-1, -1] + arcs[words, words])

    def marginals() -> Array:
        right_from, right_to, left_from, left_to, open_right, open_left, found = np.zeros((7, size, size, count))
        left_from[:, 0] = right_to[::-1, -1] = found[words, words] = roots
        for width, middle, right, left in reversed(splits):
            flow = left * (left_from[width, :-width] + left_to[width, width:])
            left_from[:width, :-width] += flow
            open_left[width:0:-1, width:] += flow
            flow = right * (right_from[width, :-width] + right_to[width, width:])
            open_right[1 : width + 1, :-width] += flow
            right_to[width - 1 :: -1, width:] += flow
            found[words[width:], words[:-width]] = rightwards = open_right[width, :-width]
            found[words[:-width], words[width:]] = leftwards = open_left[width, width:]
            flow = middle * (rightwards + leftwards)
            right_from[:width, :-width] += flow
            left_to[width - 1 :: -1, width:] += flow
        return np.moveaxis(found, -1, 0)

    return total, marginals


def crossing_sums(scores: Array) -> Sums:
    """The matrix-tree theorem (Koo et al. 2007), taking out one word at a time.

    This elimination never subtracts, so it holds for scores that lie far apart, where a determinant would not.
    Only the last word left counts the root among its heads, so every tree has one root.
    """
    count, size, _ = scores.shape
    words = np.arange(size)
    weights = np.concatenate([scores[:, words, words, None], scores], 2).T.copy()  # [root + head, word, tree]
    total, steps = np.zeros(count), []
    for _ in range(size - 1):
        own, choices = _log_sum(weights[1:-1, -1])
        through = weights[-1, None, :-1] + (weights[:-1, -1] - own)[:, None]
        weights = _log_add(weights[:-1, :-1], through)
        through -= weights
        steps.append((choices, through))
        total += own

    def marginals() -> Array:
        found = np.zeros((size + 1, size, count))
        found[0, 0] = 1
        for word, (choices, log_shares) in enumerate(reversed(steps), 1):
            flow = found[: word + 1, :word] * np.exp(np.maximum(log_shares, _NEGLIGIBLE))
            found[: word + 1, :word] -= flow
            found[word + 1, :word] = flow.sum(0)
            found[: word + 1, word] = onwards = flow.sum(1)
            found[1 : word + 1, word] += (1 - onwards.sum(0)) * choices
        found[words + 1, words] = found[0]
        return found[1:].T

    return total + weights[0, 0], marginals


def _log_add(one: Array, other: Array) -> Array:
    """Several times quicker than `np.logaddexp`."""
    top, rest = np.maximum(one, other), np.minimum(one, other)
    rest -= top
    np.exp(np.maximum(rest, _NEGLIGIBLE, out=rest), out=rest)
    rest += 1
    top += np.log(rest, out=rest)
    found: Array = top
    return found
