"""A sentence's pair scores for each k and layer: all that a corpus run keeps."""

from collections.abc import Mapping
from dataclasses import dataclass

from ssud_core.decoding.pair_scores import PairScores
from ssud_core.sentence import Sentence
from ssud_core.syntax.provenance import Provenance
from ssud_core.tree import Tree

Cell = tuple[int | None, int | None]
"""A k and a layer; None where the method has no such option."""


@dataclass(frozen=True, eq=False)
class Grid:
    sentence: Sentence
    provenance: Provenance
    """What the cells share."""
    cells: Mapping[Cell, PairScores]

    def tree(self, cell: Cell, root: int | None = None) -> Tree:
        return self.cells[cell].best(Tree, root)
