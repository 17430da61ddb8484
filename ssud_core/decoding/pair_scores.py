"""A tree distribution, tied to the words of a sentence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from ssud_core.base.arrays import Labels
from ssud_core.decoding.distribution import TreeDistribution
from ssud_core.sentence import Sentence
from ssud_core.syntax.plain_tree import Edge, PlainTree, check_root, edge, usual_root
from ssud_core.syntax.provenance import Direction, Provenance

T = TypeVar("T", bound=PlainTree)


@dataclass(frozen=True, kw_only=True, eq=False)
class PairScores:
    sentence: Sentence
    span: Sequence[int]
    """The positions of the words that `distribution` is over."""
    distribution: TreeDistribution
    labels: Labels | None = None
    substitutes: tuple[tuple[str, ...], ...] = ()
    provenance: Provenance

    def best(self, make: type[T], root: int | None = None) -> T:
        """An undirected tree gets a root too, which only exports need."""
        span, distribution, labels = self.span, self.distribution, None
        if root is not None:
            check_root(self.sentence, span, root)
        is_rooted = root is not None and self.labels is not None
        heads = (distribution.rooted_at(span.index(root or 0)) if is_rooted else distribution).best().tolist()
        scores = {edge(span[w], span[h]): float(distribution.scores[w, h]) for w, h in enumerate(heads) if h >= 0}
        if self.labels is not None:
            labels = tuple("root" if head < 0 else str(self.labels[word, head]) for word, head in enumerate(heads))
            root, direction = span[heads.index(-1)], Direction.METHOD_FROM_ROOT if is_rooted else Direction.METHOD
        else:
            root, direction = usual_root(self.sentence, scores) if root is None else (root, Direction.CHOSEN_ROOT)
        return make(
            sentence=self.sentence,
            edges=tuple(sorted(scores)),
            scores=dict(sorted(scores.items())),
            root=root,
            labels=labels,
            substitutes=self.substitutes,
            provenance=replace(self.provenance, direction=direction),
        )

    def pair(self, pair: Edge) -> tuple[float, float | None]:
        """A pair's score, and its margin if the tree is undirected."""
        (left, right), matrix = map(self.span.index, pair), self.distribution.scores
        return float(max(matrix[left, right], matrix[right, left])), self.distribution.margin((left, right))
