"""Trees from scores. Decoders take a stack of matrices, and break ties towards earlier words."""

from collections.abc import Iterable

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
    size = scores.shape[1]
    left_from, _, right_to, splits = _charts(scores, size)
    roots = (left_from[:, 0] + right_to[::-1, -1] + np.diagonal(scores, 0, 1, 2).T).argmax(0)
    return np.stack([_traced(splits[..., tree], root, 0) for tree, root in enumerate(roots.tolist())])


def noncrossing(scores: Array) -> Heads:
    """As `eisner`, but the root may lie under an arc.

    With the words on a circle, such a tree is a projective one of the sentence that starts at its root.
    """
    size = scores.shape[1]
    _, right_from, _, splits = _charts(np.tile(scores, (1, 2, 2)), size)
    roots = (right_from[-1, :size] + np.diagonal(scores, 0, 1, 2).T).argmax(0)
    return np.stack([_traced(splits[..., tree], root, root) for tree, root in enumerate(roots.tolist())])


def _charts(scores: Array, longest: int) -> tuple[Array, Array, Array, NDArray[np.int16]]:
    """The best scores of the spans of up to `longest` words, and where each is split."""
    count, size, _ = scores.shape
    arcs = np.moveaxis(scores, 0, -1).astype(np.float64)
    # Charts are [width, word, tree]. `_from` ones go by a span's first word, `_to` ones by its last,
    # so that every split of every span of one width is a plain slice.
    right_from, right_to, left_from, left_to, open_right, open_left = np.zeros((6, longest, size, count))
    splits = np.zeros((3, longest, size, count), dtype=np.int16)
    for width in range(1, longest):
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
    return left_from, right_from, right_to, splits


def _traced(splits: NDArray[np.int16], root: int, first: int) -> Heads:
    """The tree over the longest span from `first`. Past the last word, positions start again."""
    size = splits.shape[1]
    heads = np.full(size, -1, dtype=np.intp)
    spans = [(root, first), (root, first + size - 1)]  # a head, and the far end of what it governs on one side
    while spans:
        head, end = spans.pop()
        if head == end:
            continue
        start = min(head, end)
        child = start + int(splits[1 if head < end else 2, abs(end - head), start])
        heads[child % size] = head % size
        low, high = edge(head, child)
        middle = low + int(splits[0, high - low, low])
        spans += [(child, end), (low, middle), (high, middle + 1)]
    return heads


def arborescence(scores: Array) -> Heads:
    """Best single-root directed trees (Edmonds 1967) of scores[dependent, head], with root scores on the diagonal."""
    count, size, _ = scores.shape
    words, trees = np.arange(size), np.arange(count)[:, None]
    best = tops = scores.argmax(2)
    for _ in range(size.bit_length()):  # each word's chain of best heads ends at a root or in a cycle
        tops = tops[trees, tops]
    heads: Heads = np.where(best == words, -1, best)
    is_tree = (tops == tops[:, :1]).all(1) & (heads < 0).any(1)
    for tree in np.flatnonzero(~is_tree):
        heads[tree] = _Contraction(scores[tree], heads[tree]).mended(set(tops[tree].tolist()))
    return heads


class _Contraction:
    """Makes a tree of each word's best head. A node is a word, or a cycle of nodes; its head is always a word or -1."""

    def __init__(self, scores: Array, heads: Heads) -> None:
        size = len(scores)
        self._scores = np.zeros((2 * size, size + 1))  # [node, head], with the root last
        self._scores[:size, :size], self._scores[:size, -1] = scores, np.diagonal(scores)
        np.fill_diagonal(self._scores[:size, :size], -np.inf)
        self._heads: list[int] = heads.tolist()
        self._words = [[word] for word in range(size)]
        self._node_of = list(range(size))
        self._leavers: list[Heads] = []  # for each cycle and each head, the node that would leave the cycle for it

    def mended(self, starts: Iterable[int]) -> list[int]:
        """Every cycle must be reached from one of `starts`."""
        heads, size = self._heads, len(self._node_of)
        for word in starts:
            self._contract_above(self._node_of[word])
        # Being a root is made dearer until only one node still wants it (Gabow & Tarjan 1984).
        while len(roots := sorted({node for node in self._node_of if heads[node] < 0})) > 1:
            losses = self._scores[roots, -1] - self._scores[roots, :-1].max(1)
            self._scores[:, -1] -= losses.min()
            node = roots[losses.argmin()]
            heads[node] = int(self._scores[node, :-1].argmax())
            self._contract_above(node)
        for node in reversed(range(size, len(heads))):
            heads[self._leavers[node - size][heads[node]]] = heads[node]
        return heads[:size]

    def _contract_above(self, node: int) -> None:
        """Until its chain of heads reaches a root."""
        path: list[int] = []
        while self._heads[node] >= 0:
            path.append(node)
            node = self._node_of[self._heads[node]]
            if node in path:
                start = path.index(node)
                path, node = path[:start], self._contracted(sorted(path[start:]))

    def _contracted(self, cycle: list[int]) -> int:
        node, words = len(self._heads), [word for member in cycle for word in self._words[member]]
        gains = self._scores[cycle] - self._scores[cycle, [self._heads[member] for member in cycle]][:, None]
        self._leavers.append(np.array(cycle)[gains.argmax(0)])
        self._scores[node] = gains.max(0)
        self._scores[node, words] = -np.inf
        head = int(self._scores[node].argmax())
        self._heads.append(head if head < len(self._node_of) else -1)
        self._words.append(words)
        for word in words:
            self._node_of[word] = node
        return node
