"""A sentence's pair scores for each k and layer: all that a corpus run keeps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ssud_core.base.arrays import Array
from ssud_core.decoding.decoders import Decoder, edges_of, margin
from ssud_core.errors import SettingError
from ssud_core.sentence import Sentence
from ssud_core.syntax.plain_tree import Edge, choose_root, edge
from ssud_core.tree import Tree

Cell = tuple[int | None, int | None]
"""A k and a layer; None where the method has no such option."""
_ROOT_BONUS = 1e6


@dataclass(frozen=True, kw_only=True, eq=False)
class PairScores:
    sentence: Sentence
    span: Sequence[int]
    """The positions of the words that the matrices are over."""
    matrices: Mapping[Cell, Array]
    """Symmetric; or, with labels, [dependent, head] with root scores on the diagonal."""
    decode: Decoder
    labels: Mapping[Cell, NDArray[np.str_]] | None = None
    substitutes: Sequence[Sequence[tuple[int, str]]] = ()
    """For each word, its substitutes, each with the smallest k that uses it."""
    settings: Mapping[str, str | int]

    def tree(self, cell: Cell, root: int | None = None) -> Tree:
        k, layer = cell
        chosen = {name: value for name, value in (("layer", layer), ("k", k)) if value is not None}
        tree = Tree(
            sentence=self.sentence,
            edges=(),
            root=0,
            substitutes=tuple(tuple(word for rank, word in words if rank <= (k or 0)) for words in self.substitutes),
            settings={**self.settings, **chosen},
        )
        if self.labels is None:
            return undirected(tree, self.span, self.matrices[cell], self.decode, root)
        return _directed(tree, self.matrices[cell], self.labels[cell], self.decode, root)

    def pair(self, cell: Cell, pair: Edge) -> tuple[float, float | None]:
        """A pair's score, and its margin if the tree is undirected."""
        left, right = (self.span.index(position) for position in pair)
        matrix = self.matrices[cell]
        score = float(max(matrix[left, right], matrix[right, left]))
        return score, margin(matrix, (left, right), self.decode) if self.labels is None else None


def undirected(blank: Tree, span: Sequence[int], weights: Array, decode: Decoder, root: int | None) -> Tree:
    """`blank` with the best edges for `weights`, and a root that only exports need."""
    pairs = edges_of(decode(weights[None])[0]) if span else []
    scores = {(span[left], span[right]): float(weights[left, right]) for left, right in pairs}
    root, source = choose_root(blank.sentence, tuple(scores), root)
    settings = {**blank.settings, "direction": f"not induced; edges point away from {source}"}
    return replace(blank, edges=tuple(scores), scores=scores, root=root, settings=settings)


def _directed(blank: Tree, matrix: Array, labels: NDArray[np.str_], decode: Decoder, root: int | None) -> Tree:
    forced = matrix.astype(np.float64)
    if root is not None:
        if root not in range(len(matrix)):
            raise SettingError(f"The root must be one of the sentence's {len(matrix)} words.")
        forced[root, root] += _ROOT_BONUS
    heads = decode(forced[None])[0].tolist()
    scores = {edge(word, head): float(matrix[word, head]) for word, head in enumerate(heads) if head >= 0}
    return replace(
        blank,
        edges=tuple(sorted(scores)),
        scores=scores,
        root=heads.index(-1),
        labels=tuple("root" if head < 0 else str(labels[word, head]) for word, head in enumerate(heads)),
        settings={
            **blank.settings,
            "direction": "given by the method" + ("" if root is None else ", from a given root"),
        },
    )
