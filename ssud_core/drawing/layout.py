"""Where arcs go. Figures and the browser both draw from these numbers."""

import unicodedata
from collections.abc import Sequence

from ssud_core.syntax.plain_tree import Edge

LABEL_SIZE = 10
Feet = tuple[float, float]
"""How far an arc's left and right ends stand from their words' middles, towards each other."""


def place_arcs(edges: Sequence[Edge]) -> dict[Edge, tuple[int, Feet]]:
    """Each arc's level and feet. Shorter arcs go first, and each rises just above those that it spans or crosses."""
    levels: dict[Edge, int] = {}
    for left, right in sorted(edges, key=lambda pair: (pair[1] - pair[0], pair)):
        levels[left, right] = 1 + max((level for (a, b), level in levels.items() if a < right and left < b), default=0)

    def foot(pair: Edge, end: int) -> float:
        """Arcs that meet at a word fan out, the longest nearest to its middle, so that they do not cross."""
        beside = [level for other, level in levels.items() if other[end] == pair[end]]
        return round(2.5 + sum(level > levels[pair] for level in beside) * min(4, 9 / len(beside)), 3)

    return {pair: (level, (foot(pair, 0), foot(pair, 1))) for pair, level in levels.items()}


def label_room(label: str) -> float:
    """How far apart two neighbours must be, for their arc to stay visible and hold its label."""
    return 30 + text_width(label, LABEL_SIZE)


def text_width(text: str, size: float) -> float:
    """A little over the width in Arial, since the renderer's font is not known."""

    def ems(char: str) -> float:
        if unicodedata.combining(char):
            return 0
        if unicodedata.east_asian_width(char) in "WF" or char in "MWm@%—…":
            return 1
        return 0.3 if char in "fijlrtI.,;:!'’()[] " else 0.74 if char.isupper() or char == "w" else 0.58

    return size * sum(map(ems, text))
