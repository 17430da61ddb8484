"""Punctuation in a tree whose arcs may cross. UD lets no mark be the cause of a crossing."""

from collections.abc import Sequence

import numpy as np

from ssud_core.decoding.decoders import Heads
from ssud_core.decoding.distribution import TreeDistribution
from ssud_core.syntax.punctuation import would_cross


def with_clear_marks(trees: TreeDistribution, heads: Heads, content: Sequence[int]) -> Heads:
    """Each mark whose arc crosses moves to its best head that does not, if the constraints allow."""
    found: list[int] = heads.tolist()
    leaves = [word for word, head in enumerate(found) if word not in content and word not in found and head >= 0]
    placed = {word: None if head < 0 else head for word, head in enumerate(found) if word not in leaves}
    for mark in leaves:
        if would_cross(placed, mark, found[mark]):
            for head in sorted(content, key=lambda head: -trees.scores[mark, head]):
                moved = [*found[:mark], head, *found[mark + 1 :]]
                if not would_cross(placed, mark, head) and _obeys(trees, moved):
                    found = moved
                    break
        placed[mark] = found[mark]
    return np.array(found)


def marks_as_heads(heads: Heads, content: Sequence[int]) -> set[int]:
    """Those that head a word, or are the root. UD has none, so only the user's constraints can call for one."""
    return {word if head < 0 else head for word, head in enumerate(heads.tolist())} - set(content)


def _obeys(trees: TreeDistribution, heads: Sequence[int]) -> bool:
    return not trees.constraints or not trees.agreeing(np.array(heads), range(len(heads))).is_empty
