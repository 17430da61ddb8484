"""Line plots with intervals, laid out as a scene, so that they are drawn as the trees are."""

import itertools
import math
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ssud_core.drawing.diagram import COLOURS, Stretch
from ssud_core.drawing.fonts import choose_fonts
from ssud_core.drawing.scene import Placed, Scene
from ssud_core.drawing.typeset import Wording, legible, measure

_TEXT, _MUTED, _RULE = "#14181f", "#565e6c", "#dfe3e8"
_COLOURS = (*COLOURS, "#565e6c", "#8f7a00")
_DASHES = ("", "7 3", "2 3", "9 3 2 3", "12 4")
_CORNERS = ((16, 0), (4, 45), (3, 0), (4, 0), (3, 180), (5, 0), (3, 90))
"""Markers as regular polygons: how many corners, turned by how many degrees. No line rests on colour alone."""
_WIDTH, _HEIGHT, _MARGIN, _AXIS, _LINE, _SIZE = 500, 190, 14, 42, 16, 12
_LETTER = 0.58 * _SIZE
"""A generous width, for wrapping."""
_PIXELS_PER_CM = 96 / 2.54


@dataclass(frozen=True)
class Point:
    value: float
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Plot:
    title: str
    unit: str
    """What the vertical axis shows."""
    xs: tuple[str, ...]
    lines: tuple[tuple[str, tuple[Point | None, ...]], ...]
    """Each with its name, and a point or none for each x."""
    is_share: bool = False
    """Whether the axis runs from 0 to 1."""


@dataclass(frozen=True)
class _Label:
    text: str
    x: float
    y: float
    anchor: str = "start"
    fill: str = _TEXT
    bold: bool = False


def lay_out_plots(plots: Sequence[Plot], caption: str, width_cm: float | None = None) -> Scene:
    columns = 2 if len(plots) > 1 else 1
    each = max(_WIDTH, *map(_room_needed, plots))
    page, top = _Sheet(), float(_MARGIN)
    for start in range(0, len(plots), columns):
        row = list(enumerate(plots[start : start + columns]))
        lefts = [_MARGIN + column * (each + 2 * _MARGIN) for column, _ in row]
        top = max(page.add_heading(plot, lefts[column], top, each) for column, plot in row)
        top = max(page.add_plot(plot, lefts[column], top, each) for column, plot in row) + _MARGIN
    width = columns * (each + 2 * _MARGIN)
    height = round(page.add_text(caption, _MARGIN, top, width - 2 * _MARGIN, fill=_MUTED) + _MARGIN)
    fonts = choose_fonts(legible(label.text) for label in page.labels)
    texts = [Wording((Stretch(label.text),), _SIZE, fonts.families(label.text), label.bold) for label in page.labels]
    extents, placed = measure(frozenset(texts)), []
    for label, text in zip(page.labels, texts, strict=True):
        middle = label.x + {"start": 0.5, "middle": 0, "end": -0.5}[label.anchor] * extents[text].width
        placed.append(Placed(text, middle, label.y, extents[text].width, label.fill, label.anchor))
    width_cm = width_cm or width / _PIXELS_PER_CM
    return Scene(tuple(page.shapes), tuple(placed), fonts, width, height, width_cm, "Line plots with intervals")


def _room_needed(plot: Plot) -> int:
    """So that no word under the axis is broken, unless it is very long."""
    longest = max((len(word) for name in plot.xs for word in name.split()), default=0)
    return _AXIS + len(plot.xs) * math.ceil(_LETTER * min(max(longest, 8), 24) + 4)


def _ticks(plot: Plot) -> list[float]:
    """Round numbers that take in zero and every interval."""
    if plot.is_share:
        return [0, 0.25, 0.5, 0.75, 1]
    points = [point for _, line in plot.lines for point in line if point]
    values = [0, *(value or 0 for point in points for value in (point.value, point.low, point.high))]
    rough = max(max(values) - min(values), 0.01) / 6
    step = next(s for factor in (1, 2, 5, 10) if (s := factor * 10.0 ** math.floor(math.log10(rough))) >= rough)
    first = math.floor(min(values) / step)
    return [step * number for number in range(first, max(math.ceil(max(values) / step), first + 1) + 1)]


class _Sheet:
    """Each method that adds something gives the height at which it ends."""

    def __init__(self) -> None:
        self.shapes: list[str] = []
        self.labels: list[_Label] = []

    def add_text(
        self, text: str, x: float, top: float, room: float, anchor: str = "start", fill: str = _TEXT, bold: bool = False
    ) -> float:
        for line in textwrap.wrap(text, max(1, int(room / _LETTER))):
            top += _LINE
            self.labels.append(_Label(line, x, top - 4, anchor, fill, bold))
        return top

    def add_heading(self, plot: Plot, left: float, top: float, width: float) -> float:
        return self.add_text(plot.title, left, top, width, bold=True)

    def add_plot(self, plot: Plot, left: float, top: float, width: float) -> float:
        top = self.add_text(plot.unit, left, top, width, fill=_MUTED) + 12
        ticks, step = _ticks(plot), (width - _AXIS) / len(plot.xs)

        def height(value: float) -> float:
            return top + _HEIGHT * (ticks[-1] - value) / (ticks[-1] - ticks[0])

        for tick in ticks:
            self._line([(left + _AXIS, height(tick)), (left + width, height(tick))], _RULE if tick else _MUTED, 1)
            digits = f"{tick:g}".replace("-", "−")
            self.labels.append(_Label(digits, left + _AXIS - 6, height(tick) + 4, "end", _MUTED))
        centres = [left + _AXIS + step * (place + 0.5) for place in range(len(plot.xs))]
        for number, (_, line) in enumerate(plot.lines):
            shift = (number - (len(plot.lines) - 1) / 2) * min(7, 0.6 * step / len(plot.lines))
            points = [(x + shift, point) for x, point in zip(centres, line, strict=True) if point]
            for x, point in points:
                if point.low is not None and point.high is not None:
                    self._line([(x, height(point.low)), (x, height(point.high))], _colour(number), 1.2)
            corners = [(x, height(point.value)) for x, point in points]
            self._series(number, corners, corners)
        below = top + _HEIGHT + 6
        below = max(self.add_text(name, x, below, step, "middle") for name, x in zip(plot.xs, centres, strict=True))
        return self._key([name for name, _ in plot.lines], left + _AXIS, below + 6, width - _AXIS)

    def _key(self, names: Sequence[str], left: float, top: float, width: float) -> float:
        across = 2 if max(map(len, names)) * _LETTER + 44 < width / 2 else 1
        for start in range(0, len(names), across):
            ends = []
            for number in range(start, min(start + across, len(names))):
                x, y = left + (number - start) * width / across, top + _LINE / 2
                self._series(number, [(x, y), (x + 32, y)], [(x + 16, y)])
                ends.append(self.add_text(names[number], x + 38, top, width / across - 38))
            top = max(ends)
        return top

    def _series(self, number: int, line: Sequence[tuple[float, float]], markers: Sequence[tuple[float, float]]) -> None:
        self._line(line, _colour(number), 1.6, _DASHES[number % len(_DASHES)])
        for x, y in markers:
            corners = _coordinates(list(_polygon(x, y, *_CORNERS[number % len(_CORNERS)])))
            self.shapes.append(f'<polygon points="{corners}" fill="{_colour(number)}"/>')

    def _line(self, points: Sequence[tuple[float, float]], colour: str, width: float, dashes: str = "") -> None:
        style = f'fill="none" stroke="{colour}" stroke-width="{width}"' + f' stroke-dasharray="{dashes}"' * bool(dashes)
        self.shapes.append(f'<polyline points="{_coordinates(points)}" {style}/>')


def _colour(number: int) -> str:
    return _COLOURS[number % len(_COLOURS)]


def _polygon(x: float, y: float, corners: int, degrees: int) -> Iterator[tuple[float, float]]:
    radius = 3.2 + 6 / corners  # so that they look equally large
    for angle in itertools.islice(itertools.count(math.radians(degrees), math.tau / corners), corners):
        yield x + radius * math.sin(angle), y - radius * math.cos(angle)


def _coordinates(points: Sequence[tuple[float, float]]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
