"""Attention heads as users write them: 8-10 is head 10 of layer 8, 8 is that whole layer, and 6..8 three layers."""

import re
from collections.abc import Iterable

from ssud_core.errors import SettingError, excerpt

AttentionHead = tuple[int, int]
"""A layer and a head within it, both counted from 1."""
NamedHeads = tuple[tuple[int, int | None], ...]
"""In order. None stands for every head of its layer."""

HOW_TO_WRITE_HEADS = (
    "Write 8-10 for head 10 of layer 8, 8 for that whole layer, or 6..8 for three, with commas between."
)
_PART = re.compile(r"([0-9]{1,3})(?:[-–]([0-9]{1,3})|\.\.([0-9]{1,3}))?")


def read_heads(text: str) -> NamedHeads:
    found: set[tuple[int, int | None]] = set()
    for written in text.replace(",", " ").split():
        part = _PART.fullmatch(written)
        if part is None or (part[3] and int(part[3]) < int(part[1])):
            raise SettingError(f"{excerpt(written)} names no attention heads. {HOW_TO_WRITE_HEADS}")
        if part[2]:
            found.add((int(part[1]), int(part[2])))
        else:
            found.update((layer, None) for layer in range(int(part[1]), int(part[3] or part[1]) + 1))
    return tuple(sorted(found, key=lambda named: (named[0], named[1] or 0)))


def head_names(heads: Iterable[tuple[int, int | None]]) -> list[str]:
    return [str(layer) if head is None else f"{layer}-{head}" for layer, head in heads]


def heads_text(heads: Iterable[tuple[int, int | None]], between: str = ",") -> str:
    return between.join(head_names(heads))
