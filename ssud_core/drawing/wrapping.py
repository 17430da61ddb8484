"""Breaking labels into lines by their measured widths."""

import itertools
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ssud_core.drawing.diagram import Stretch
from ssud_core.drawing.fonts import choose_fonts
from ssud_core.drawing.typeset import Wording, legible, measure

_BREAK = re.compile(r"(?<= )(?![\d=/])|(?<=\w[/_-])(?=[^\W\d])|(?<=[\u3000-\u9fff\uff0c])(?=\w)")
"""After a space, a joining mark or an East Asian letter. A number stays with its name, as in "layer 10"."""
_LONGEST_PART = 20
_SPACE = 0.35
"""In ems: as wide as in any of the main fonts."""


@dataclass(frozen=True)
class Label:
    text: str
    size: float
    bold: bool = False


class Wrapper:
    """Starting the shaper costs more than shaping, so it takes every label of a figure at once."""

    def __init__(self, labels: Iterable[Label]) -> None:
        parts = {label: list(unbroken_parts(label.text)) for label in labels}
        self.fonts = choose_fonts(part for found in parts.values() for part in found)
        wordings = {(label, part): self._wording(label, part) for label, found in parts.items() for part in found}
        extents = measure(frozenset(wordings.values()))
        self._parts = {
            label: [(part, extents[wordings[label, part]].width) for part in found] for label, found in parts.items()
        }
        self.ascent = max([0.92, *(extent.ascent / text.size for text, extent in extents.items())])
        self.leading = self.ascent + max([0.3, *(extent.descent / text.size for text, extent in extents.items())])
        """Both in ems, with the height that stacked marks and deep letters need."""

    def lines(self, label: Label, room: float) -> list[Wording]:
        """They fit if there is room for the least width."""
        return [self._wording(label, line) for line, _ in self._filled(label, room)]

    def width(self, label: Label, room: float = math.inf) -> float:
        """Of its longest line."""
        return max((width for _, width in self._filled(label, room)), default=0)

    def least_width(self, label: Label) -> float:
        return self.width(label, 0)

    def _filled(self, label: Label, room: float) -> Iterator[tuple[str, float]]:
        line, used = "", 0.0
        for part, width in self._parts[label]:
            space = _SPACE * label.size if line.endswith(" ") else 0
            if line and used + space + width > room:
                yield line, used
                line, used = part, width
            else:
                line, used = line + part, used + space + width
        if line:
            yield line, used

    def _wording(self, label: Label, part: str) -> Wording:
        """A part has the fonts and the direction of its whole label."""
        directions = (kind for kind in map(unicodedata.bidirectional, label.text) if kind in ("L", "R", "AL"))
        families = self.fonts.families(legible(label.text))
        return Wording((Stretch(part.rstrip()),), label.size, families, label.bold, next(directions, "L") != "L")


def unbroken_parts(text: str) -> Iterator[str]:
    """What is never broken, with the space after it. A very long word is cut, but not before an accent or a space."""
    for word in _BREAK.split(legible(" ".join(text.split()))):
        letters = [place for place, char in enumerate(word) if unicodedata.category(char)[0] not in "MZ"]
        cuts = [0, *letters[_LONGEST_PART::_LONGEST_PART], len(word)]
        yield from (word[start:stop] for start, stop in itertools.pairwise(cuts) if stop > start)
