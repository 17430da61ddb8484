"""Trees from scores. Decoders take a stack of matrices, and break ties towards earlier words."""

import numpy as np
from numpy.typing import NDArray

from ssud_core.base.arrays import Array
from ssud_core.syntax.plain_tree import edge

Heads = NDArray[np.intp]
"""[trees, words]: each word's head, -1 for the root."""


def prim(weights: Array) -> Heads:
    """Maximum spanning trees of symmetric weights (Prim 1957): undirected, maybe non-projective."""
    count, size, _ = weights.shape
    trees = np.arange(count)
    heads = np.zeros((count, size), dtype=np.intp)
    best = weights[:, 0].copy()
    outside = np.ones((count, size), dtype=bool)
    outside[:, 0] = False
    for _ in range(size - 1):
        joined = np.where(outside, best, -np.inf).argmax(1)
        outside[trees, joined] = False
        offered = weights[trees, joined]
        better = outside & (offered > best)
        np.copyto(best, offered, where=better)
        np.copyto(heads, joined[:, None], where=better)
    heads[:, 0] = -1
    return heads


def eisner(scores: Array) -> Heads:
    """Best projective single-root trees (Eisner 1996) of scores[dependent, head].

    The diagonal holds each word's score as the root.
    """
    count, size, _ = scores.shape
    arcs = np.moveaxis(scores, 0, -1).astype(np.float64)
    # Charts are [width, word, tree]. `_from` ones go by a span's first word, `_to` ones by its last,
    # so that every split of every span of one width is a plain slice.
    right_from, right_to, left_from, left_to, open_right, open_left = np.zeros((6, size, size, count))
    splits = np.zeros((3, size, size, count), dtype=np.int16)
    for width in range(1, size):
        first, last = np.arange(size - width), np.arange(width, size)
        inner = right_from[:width, :-width] + left_to[width - 1 :: -1, width:]
        splits[0, width, :-width], best = inner.argmax(0), inner.max(0)
        open_right[width, :-width] = best + arcs[last, first]
        open_left[width, width:] = best + arcs[first, last]
        closed = open_right[1 : width + 1, :-width] + right_to[width - 1 :: -1, width:]
        splits[1, width, :-width] = closed.argmax(0) + 1
        right_from[width, :-width] = right_to[width, width:] = closed.max(0)
        closed = left_from[:width, :-width] + open_left[width:0:-1, width:]
        splits[2, width, :-width] = closed.argmax(0)
        left_from[width, :-width] = left_to[width, width:] = closed.max(0)
    roots = (left_from[:, 0] + right_to[::-1, -1] + np.diagonal(arcs).T).argmax(0)
    heads = np.full((count, size), -1, dtype=np.intp)
    for tree, root in enumerate(roots.tolist()):
        spans = [(root, 0), (root, size - 1)]  # a head, and the far end of what it governs on one side
        while spans:
            head, end = spans.pop()
            if head == end:
                continue
            start = min(head, end)
            child = start + int(splits[1 if head < end else 2, abs(end - head), start, tree])
            heads[tree, child] = head
            low, high = edge(head, child)
            middle = low + int(splits[0, high - low, low, tree])
            spans += [(child, end), (low, middle), (high, middle + 1)]
    return heads


def arborescence(scores: Array) -> Heads:
    """Best single-root directed trees (Edmonds 1967) of scores[dependent, head], with root scores on the diagonal."""
    return np.stack([_contracted(matrix.astype(np.float64)) for matrix in scores])


def _contracted(scores: Array) -> Heads:
    """No word takes the root while another word is left, so there is always a cycle to contract, and one root."""
    if len(scores) == 1:
        return np.array([-1])
    heads: Heads = np.where(np.eye(len(scores), dtype=bool), -np.inf, scores).argmax(1)
    path = [0]
    while heads[path[-1]] not in path:
        path.append(int(heads[path[-1]]))
    cycle = np.sort(path[path.index(heads[path[-1]]) :])
    rest = np.delete(np.arange(len(scores)), cycle)
    # What a word of the cycle gains by leaving it, for each other head and then for the root.
    gains = np.c_[scores[np.ix_(cycle, rest)], scores[cycle, cycle]] - scores[cycle, heads[cycle], None]
    leaving = scores[np.ix_(rest, cycle)]
    inner = _contracted(np.r_[np.c_[scores[np.ix_(rest, rest)], leaving.max(1)], gains.max(0)[None]])
    outer = np.r_[rest, -1]
    heads[rest] = np.where(inner[:-1] == len(rest), cycle[leaving.argmax(1)], outer[inner[:-1]])
    heads[cycle[gains[:, inner[-1]].argmax()]] = outer[inner[-1]]
    return heads
