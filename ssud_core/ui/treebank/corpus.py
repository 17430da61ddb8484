"""What a run on a corpus keeps, for each of its models."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ssud_core.errors import InputError
from ssud_core.metrics.attachment import chain_tree, content_edges
from ssud_core.readout.grid import Cell, Grid
from ssud_core.running.run import Turn
from ssud_core.studies.evaluation import Evaluation
from ssud_core.syntax.plain_tree import PlainTree
from ssud_core.syntax.provenance import Provenance


@dataclass(frozen=True)
class Parsed:
    scores: Grid
    gold: PlainTree | InputError
    found: dict[Cell, int]
    """Gold edges; empty for a sentence that is not scored."""

    @property
    def gold_edges(self) -> int:
        return len(content_edges(self.gold)) if isinstance(self.gold, PlainTree) else 0

    def gain(self, cell: Cell) -> int:
        """In gold edges, over target-only if that was run too, and otherwise over the chain."""
        if isinstance(self.gold, InputError):
            return 0
        if cell[0] and (0, cell[1]) in self.found:
            return self.found[cell] - self.found[0, cell[1]]
        return self.found[cell] - len(content_edges(self.gold) & set(chain_tree(self.gold.sentence).edges))


ORDERS: dict[str, Callable[[Parsed, Cell], tuple[float, ...]]] = {
    "File order": lambda row, cell: (),
    "Worst score": lambda row, cell: (row.found[cell] / row.gold_edges, -row.gold_edges),
    "Best score": lambda row, cell: (-row.found[cell] / row.gold_edges, -row.gold_edges),
    "Largest gain": lambda row, cell: (-row.gain(cell),),
    "Largest loss": lambda row, cell: (row.gain(cell),),
}


def in_order(parsed: Sequence[Parsed], cell: Cell, order: str) -> list[int]:
    """Sentences with no gold edge have no score, and come last."""
    if order == "File order":
        return list(range(len(parsed)))
    keys = [(0, *ORDERS[order](row, cell)) if row.gold_edges else (1,) for row in parsed]
    return sorted(range(len(parsed)), key=keys.__getitem__)


@dataclass
class CorpusScores:
    """One reader's, as the worker fills them."""

    turn: Turn
    evaluation: Evaluation
    parsed: list[Parsed] = field(default_factory=list)

    def add(self, scores: Grid, gold: PlainTree | InputError, number: int) -> None:
        found = self.evaluation.add(scores, gold, number) if isinstance(gold, PlainTree) else {}
        self.parsed.append(Parsed(scores, gold, found))

    def so_far(self) -> "ModelResults":
        report = self.evaluation.report() if self.evaluation.chain.gold else None
        provenance = self.turn.provenance or self.parsed[0].scores.provenance
        return ModelResults(provenance, self.turn.cells, tuple(self.parsed), report)


@dataclass(frozen=True)
class ModelResults:
    provenance: Provenance
    cells: Sequence[Cell]
    parsed: Sequence[Parsed]
    report: dict[str, Any] | None
    """None without gold trees."""
