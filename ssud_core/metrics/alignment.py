"""How two to four trees differ, even when their sentences do."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from ssud_core.metrics.attachment import content_edges
from ssud_core.sentence import Sentence, looks_like_punctuation
from ssud_core.syntax.plain_tree import Edge, PlainTree, edge

# Replacing a word costs a little more than leaving one out, so that a word which moves one place is still matched.
_GAP, _REPLACEMENT = 4, 5


def align(sentences: Sequence[Sequence[str]]) -> list[list[int | None]]:
    """Columns of corresponding words: each holds a position in every sentence, or None for a gap.

    They need the fewest changes of words, so "John loves Mary" lines up with "Mary loves John" place by place.
    """
    columns: list[list[int | None]] = [[position] for position in range(len(sentences[0]))]
    for count, words in enumerate(sentences[1:], 1):
        known = [{sentences[i][p].lower() for i, p in enumerate(column) if p is not None} for column in columns]
        columns = [
            [*([None] * count if index is None else columns[index]), position]
            for index, position in _cheapest(known, [word.lower() for word in words])
        ]
    return columns


def _cheapest(known: Sequence[set[str]], words: Sequence[str]) -> Iterator[tuple[int | None, int | None]]:
    """The steps of the least edit distance. In a tie, words are paired as early as they can be."""
    is_mark = functools.cache(looks_like_punctuation)

    def pairing(i: int, j: int) -> int:
        return 0 if words[j] in known[i] else _REPLACEMENT if is_mark(words[j]) == is_mark(min(known[i])) else 3 * _GAP

    rows, width = len(known), len(words)
    rest = [[_GAP * (rows - i + width - j) for j in range(width + 1)] for i in range(rows + 1)]
    for i in reversed(range(rows)):
        for j in reversed(range(width)):
            rest[i][j] = min(pairing(i, j) + rest[i + 1][j + 1], _GAP + rest[i + 1][j], _GAP + rest[i][j + 1])
    i = j = 0
    while i < rows or j < width:
        if i < rows and j < width and rest[i][j] == pairing(i, j) + rest[i + 1][j + 1]:
            yield i, j
            i, j = i + 1, j + 1
        elif i < rows and rest[i][j] == _GAP + rest[i + 1][j]:
            yield i, None
            i += 1
        else:
            yield None, j
            j += 1


def is_same_text(one: Sentence, other: Sentence) -> bool:
    """Whether they differ at most in case, punctuation and where words are split, as "e-mail" or "du" may be."""

    def spellings(sentence: Sentence) -> set[str]:
        return {"".join(filter(str.isalnum, text.casefold())) for text in (sentence.text, "".join(sentence.readings))}

    return bool(spellings(one) & spellings(other))


@dataclass(frozen=True)
class Marking:
    """A tree against the gold tree of the same words, without punctuation. A directed tree must have the direction."""

    tree: PlainTree
    gold: PlainTree

    @cached_property
    def found(self) -> set[Edge]:
        """The gold edges that it has, whichever way they point."""
        return content_edges(self.gold) & set(self.tree.edges)

    @cached_property
    def right(self) -> set[Edge]:
        ours, theirs = self.tree.heads, self.gold.heads
        return {(a, b) for a, b in self.found if not self.tree.directed or (ours[a] == b) == (theirs[a] == b)}

    @property
    def wrong(self) -> set[Edge]:
        return content_edges(self.tree, self.gold.sentence) - self.right

    @property
    def missed(self) -> set[Edge]:
        return content_edges(self.gold) - self.right

    def text(self) -> str:
        total, backwards = len(content_edges(self.gold)), len(self.found - self.right)
        said = f"{len(self.found)} of {total} gold edge{'' if total == 1 else 's'}"
        return f"{said}, {backwards} of them backwards" if backwards else said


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

    @cached_property
    def markings(self) -> dict[int, Marking]:
        """For each tree whose words have a gold tree here, how it fares against the first such."""
        golds = [tree for tree in self.trees if tree.provenance.method == "gold"]
        found = {}
        for number, tree in enumerate(self.trees):
            gold = next((gold for gold in golds if gold.sentence.forms == tree.sentence.forms), tree)
            if gold is not tree:
                found[number] = Marking(tree, gold)
        return found

    def differing(self, number: int) -> set[Edge]:
        """A tree's edges that some other tree lacks. With gold: a tree's wrong ones, and those of gold's it misses."""
        if number in self.markings:
            return self.markings[number].wrong
        if self.markings:
            return {pair for m in self.markings.values() if m.gold is self.trees[number] for pair in m.missed}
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
