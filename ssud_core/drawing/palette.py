"""How the lines of a plot are told apart, on the page and in a figure alike. No line rests on colour alone."""

import itertools
import math
from dataclasses import dataclass

ORANGE, BLUE = "#d2650e", "#2f7bd0"
_COLOURS = (ORANGE, BLUE, "#179266", "#b257b2", "#7b8494", "#9c8300")
"""Each has a contrast of 3 to 1 or more with both the light and the dark theme."""
_GREYS = ("#000000", "#767676")
_DASHES = ((), (4, 2), (1, 1.5), (5, 1.5, 1, 1.5), (8, 2.5))
_MARKERS: dict[str, tuple[int, int, list[float]]] = {
    "circle": (16, 0, [1]),
    "square": (4, 45, [1.25]),
    "triangle-up": (3, 0, [1.4]),
    "diamond": (4, 0, [1.3]),
    "triangle-down": (3, 180, [1.4]),
    "star": (10, 0, [1.5, 0.65]),
    "triangle-right": (3, 90, [1.4]),
}
"""By Plotly's name: how many corners, turned by how many degrees, and how far out they stand in turn."""


@dataclass(frozen=True)
class Pen:
    colour: str
    marker: str
    is_hollow: bool
    dashes: tuple[float, ...]
    """Strokes and gaps in turn, in widths of the line. Empty for a solid line."""

    def outline(self, x: float, y: float, radius: float) -> list[tuple[float, float]]:
        """The marker's corners, where y grows downwards."""
        corners, degrees, reaches = _MARKERS[self.marker]
        angles = (math.radians(degrees) + corner * math.tau / corners for corner in range(corners))
        return [
            (x + radius * reach * math.sin(angle), y - radius * reach * math.cos(angle))
            for angle, reach in zip(angles, itertools.cycle(reaches))
        ]


def pen_for(line: int, *, greyscale: bool = False) -> Pen:
    """The first 14 lines differ in their markers alone, and the first 70 in their markers and dashes."""
    colours = _GREYS if greyscale else _COLOURS
    lap, marker = divmod(line, len(_MARKERS))
    return Pen(colours[line % len(colours)], list(_MARKERS)[marker], lap % 2 == 1, _DASHES[line % len(_DASHES)])
