"""Cuts as users write them: A:B keeps A from attending to B, and A:B@8-10 does so only in some attention heads."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from ssud_core.base.heads import NamedHeads, heads_text, read_heads
from ssud_core.errors import SettingError, excerpt

EVERY_WORD = "*"

_END = r"([^:@]*[^:@\s](?::(?:first|last))?)"
_CUT = re.compile(rf"{_END} ?: ?{_END}(?: ?@(.*[0-9].*))?")


@dataclass(frozen=True)
class Cut:
    """Its ends are names, which `io.named_words` finds in each sentence."""

    attending: str
    attended: str
    heads: NamedHeads = ()
    """With none, all."""

    def __str__(self) -> str:
        ends = f"{self.attending}:{self.attended}"
        return f"{ends}@{heads_text(self.heads)}" if self.heads else ends


def read_cuts(text: str) -> tuple[Cut, ...]:
    """Several stand between semicolons."""
    cuts = []
    for written in filter(None, (" ".join(part.split()) for part in text.split(";"))):
        found = _CUT.fullmatch(written)
        if found is None:
            raise SettingError(
                f"{excerpt(written)} is not a cut. Write A:B, as in 6:2, to keep word 6 from attending to word 2. "
                "Add @8-10 for just that attention head, and put a semicolon between two cuts."
            )
        if found[1] == found[2] and found[1].isdecimal():
            raise SettingError(f"{excerpt(written)} has the same two ends, and nothing is cut from itself.")
        cuts.append(Cut(found[1], found[2], read_heads(found[3] or "")))
    return tuple(dict.fromkeys(cuts))


def cuts_text(cuts: Iterable[Cut]) -> str:
    return "; ".join(map(str, cuts))
