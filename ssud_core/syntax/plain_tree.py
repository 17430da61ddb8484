"""A dependency tree as plain data."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ssud_core.errors import SettingError, excerpt
from ssud_core.sentence import Sentence
from ssud_core.syntax.provenance import Direction, Provenance

Edge = tuple[int, int]
"""Two word positions, the smaller first."""


def edge(one: int, other: int) -> Edge:
    return (one, other) if one < other else (other, one)


@dataclass(frozen=True, kw_only=True)
class PlainTree:
    sentence: Sentence
    edges: tuple[Edge, ...]
    """Sorted. An undirected tree spans the words that are not punctuation; a directed one, all."""
    root: int
    scores: Mapping[Edge, float] = field(default_factory=dict)
    labels: tuple[str, ...] | None = None
    """Each word's relation to its head. Only directed trees have them."""
    substitutes: tuple[tuple[str, ...], ...] = ()
    """For each word, the substitutes that went into this tree."""
    settings: Mapping[str, str | int] = field(default_factory=dict)
    """What every export records. Left empty, it is written from `provenance`."""
    provenance: Provenance = field(default_factory=Provenance, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "settings", self.settings or self.provenance.record())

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
        # Punctuation hangs off the word before it, or off the first word, so it crosses no arc.
        anchor = min(reached)
        for position in neighbours:
            if position in heads:
                anchor = position
            else:
                heads[position] = anchor
        return tuple(heads[position] for position in neighbours)

    @property
    def relations(self) -> tuple[str, ...]:
        """The labels of a directed tree; otherwise `root`, `punct` and `dep`."""
        return self.labels or tuple(
            "root" if position == self.root else "punct" if word.is_punctuation else "dep"
            for position, word in enumerate(self.sentence.words)
        )

    def distance(self, one: int, other: int) -> int:
        """The number of edges on the path between two words."""
        return len(self._ancestry(one) ^ self._ancestry(other))

    def _ancestry(self, position: int) -> set[int]:
        head = self.heads[position]
        return {position} if head is None else {position} | self._ancestry(head)


def check_root(sentence: Sentence, span: Sequence[int], root: int) -> None:
    if root not in range(len(sentence)):
        raise SettingError(f"The root must be one of the sentence's {len(sentence)} words.")
    if span and root not in span:
        raise SettingError(f"The root cannot be punctuation, and {excerpt(sentence.words[root].form)} is.")


def usual_root(sentence: Sentence, edges: Collection[Edge] = ()) -> tuple[int, Direction]:
    """For a tree that has no root of its own."""
    for tag, direction in (("VERB", Direction.FIRST_VERB), ("AUX", Direction.FIRST_AUXILIARY)):
        if tag in sentence.tags:
            return sentence.tags.index(tag), direction
    best = max(sentence.content, key=lambda position: sum(position in pair for pair in edges), default=0)
    return best, Direction.BEST_CONNECTED


def from_heads(heads: list[int | None]) -> tuple[tuple[Edge, ...], int]:
    """The edges and the root of a tree that is given as each word's head."""
    return tuple(sorted(edge(word, head) for word, head in enumerate(heads) if head is not None)), heads.index(None)
