"""A dependency tree as plain data."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from ssud_core.base.argument_checks import checks_arguments
from ssud_core.base.settings import check_range
from ssud_core.errors import SettingError, excerpt
from ssud_core.sentence import Sentence
from ssud_core.syntax.provenance import Direction, Provenance
from ssud_core.syntax.punctuation import phrase_beside, with_marks, word_before

Edge = tuple[int, int]
"""Two word positions, the smaller first."""


def edge(one: int, other: int) -> Edge:
    return (one, other) if one < other else (other, one)


@dataclass(frozen=True, kw_only=True)
class PlainTree:
    sentence: Sentence
    edges: tuple[Edge, ...]
    """Sorted. They span the words that are not punctuation, and for some directed methods the others too."""
    root: int
    scores: Mapping[Edge, float] = field(default_factory=dict)
    probabilities: Mapping[Edge, float] = field(default_factory=dict)
    """Of each edge, with its direction if it has one. Empty for a method that has none."""
    probability: float | None = None
    """Of the whole tree, punctuation aside. Like those of the edges, it is conditional on the constraints."""
    rank: int | None = None
    """Counted from 1, for one of several readings."""
    score_lost: float | None = None
    times_less_likely: float | None = None
    """These two compare a ranked or constrained tree with the likeliest under no constraint, punctuation aside."""
    labels: tuple[str, ...] | None = None
    """Each word's relation to its head. Only directed trees have them."""
    substitutes: tuple[tuple[str, ...], ...] = ()
    """For each word, the substitutes that went into this tree."""
    settings: Mapping[str, str | int] = field(default_factory=dict)
    """What every export records. Left empty, it is written from `provenance`."""
    provenance: Provenance = field(default_factory=Provenance, compare=False)
    origin: object = field(default=None, compare=False, repr=False)
    """The pair scores that it was read from."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "settings", self.settings or self.provenance.record())

    @property
    def id(self) -> str:
        """Each reading of a sentence needs its own."""
        return self.sentence.id if (self.rank or 1) == 1 else f"{self.sentence.id}-reading{self.rank}"

    @property
    def directed(self) -> bool:
        return self.labels is not None

    @property
    def root_was_chosen(self) -> bool:
        return self.provenance.direction is Direction.CHOSEN_ROOT

    @cached_property
    def heads(self) -> tuple[int | None, ...]:
        """Each word's head; None for the root. Edges point away from the root."""
        neighbours: dict[int, list[int]] = {position: [] for position in range(len(self.sentence))}
        for left, right in self.edges:
            neighbours[left].append(right)
            neighbours[right].append(left)
        heads: dict[int, int | None] = {self.root: None}
        reached = [self.root]
        for word in reached:
            for other in neighbours[word]:
                if other not in heads:
                    heads[other] = word
                    reached.append(other)
        heads = with_marks(self.sentence, heads, phrase_beside if self.directed else word_before)
        return tuple(heads[position] for position in neighbours)

    @property
    def relations(self) -> tuple[str, ...]:
        """The labels of a directed tree; otherwise `root`, `punct` and `dep`. A kept head keeps its label."""
        words, kept = self.sentence.words, self.provenance.constraints.labels(self.sentence)
        labels = self.labels or (
            "root" if position == self.root else "punct" if word.is_punctuation else "dep"
            for position, word in enumerate(words)
        )
        return tuple(kept.get(position, label) for position, label in enumerate(labels))

    @property
    def standing(self) -> dict[str, float]:
        """How a ranked or constrained tree compares with the others, as exports state it."""
        facts = {name: getattr(self, name) for name in ("rank", "probability", "score_lost", "times_less_likely")}
        shown = {name: value for name, value in facts.items() if value is not None and self.score_lost is not None}
        return {name: value if name == "rank" else float(f"{value:.4g}") for name, value in shown.items()}

    @checks_arguments
    def distance(self, one: int, other: int) -> int:
        """The number of edges on the path between two words."""
        for position in (one, other):
            check_range("A word's position", position, 0, len(self.sentence) - 1)
        return len(self._ancestry(one) ^ self._ancestry(other))

    def _ancestry(self, position: int) -> set[int]:
        head = self.heads[position]
        return {position} if head is None else {position} | self._ancestry(head)


def check_root(sentence: Sentence, span: Sequence[int], root: int) -> None:
    if root not in range(len(sentence)):
        raise SettingError(f"The root must be one of the sentence's {len(sentence)} words.")
    if span and root not in span:
        raise SettingError(f"The root cannot be punctuation, and {excerpt(sentence.words[root].form)} is.")


def usual_root(
    sentence: Sentence, edges: Collection[Edge] = (), among: Sequence[int] | None = None
) -> tuple[int, Direction]:
    """For a tree that has no root of its own."""
    among = sentence.content if among is None else among
    for tag, direction in (("VERB", Direction.FIRST_VERB), ("AUX", Direction.FIRST_AUXILIARY)):
        for position in among:
            if sentence.words[position].upos == tag:
                return position, direction
    best = max(among, key=lambda position: sum(position in pair for pair in edges), default=0)
    return best, Direction.BEST_CONNECTED


def from_heads(heads: list[int | None]) -> tuple[tuple[Edge, ...], int]:
    """The edges and the root of a tree that is given as each word's head."""
    return tuple(sorted(edge(word, head) for word, head in enumerate(heads) if head is not None)), heads.index(None)


def without_mark_edges(tree: PlainTree) -> PlainTree:
    """For drawing. A punctuation mark that has dependents keeps its edges."""
    drawn = {*tree.sentence.content, *tree.heads}
    return replace(tree, edges=tuple(pair for pair in tree.edges if set(pair) <= drawn))
