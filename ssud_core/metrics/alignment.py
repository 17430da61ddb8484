"""How two to four trees differ, even when their sentences do."""

import difflib
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ssud_core.metrics.attachment import content_edges
from ssud_core.syntax.plain_tree import Edge, PlainTree, edge


def align(sentences: Sequence[Sequence[str]]) -> list[list[int | None]]:
    """Columns of corresponding words: each holds a position in every sentence, or None for a gap.

    Equal words are matched first. In a stretch that differs, words are paired in order, so that
    the two members of a minimal pair line up.
    """
    columns: list[list[int | None]] = [[position] for position in range(len(sentences[0]))]
    for count, words in enumerate(sentences[1:], 1):
        known = [next(sentences[i][p].lower() for i, p in enumerate(column) if p is not None) for column in columns]
        matcher = difflib.SequenceMatcher(None, known, [word.lower() for word in words], autojunk=False)
        columns = [
            [*(column or [None] * count), position]
            for _, start, stop, first, last in matcher.get_opcodes()
            for column, position in itertools.zip_longest(columns[start:stop], range(first, last))
        ]
    return columns


@dataclass(frozen=True)
class Comparison:
    """Edges are compared as UUAS does: without direction, labels or punctuation."""

    trees: Sequence[PlainTree]

    @cached_property
    def columns(self) -> list[list[int | None]]:
        return align([tree.sentence.readings for tree in self.trees])

    @cached_property
    def _edges(self) -> list[dict[Edge, Edge]]:
        """For each tree, its edges by the columns that they join."""
        found = []
        for number, tree in enumerate(self.trees):
            place = {column[number]: index for index, column in enumerate(self.columns)}
            found.append({edge(place[left], place[right]): (left, right) for left, right in content_edges(tree)})
        return found

    def size(self, number: int) -> int:
        return len(self._edges[number])

    def shared(self, one: int, other: int) -> int:
        return len(self._edges[one].keys() & self._edges[other].keys())

    def differing(self, number: int) -> set[Edge]:
        """A tree's edges that some other tree lacks."""
        return {own for pair, own in self._edges[number].items() if not all(pair in edges for edges in self._edges)}

    def differences(self) -> list[tuple[str, str, list[bool]]]:
        """Each edge that not all trees have: its two words, and which trees have it."""
        rows = []
        for pair in sorted(set().union(*self._edges)):
            has = [pair in edges for edges in self._edges]
            if not all(has):
                rows.append((self._name(pair[0]), self._name(pair[1]), has))
        return rows

    def _name(self, index: int) -> str:
        words = [
            (tree.sentence.forms[p], p)
            for tree, p in zip(self.trees, self.columns[index], strict=True)
            if p is not None
        ]
        return f"{'/'.join(dict.fromkeys(form for form, _ in words))} ({index + 1})"
