"""Plots with intervals: the description that the pages draw too, and its layout for print, in points."""

import math
import string
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ssud_core.base.wording import with_minus_sign
from ssud_core.drawing.diagram import MAX_WIDTH_CM, check_width
from ssud_core.drawing.palette import Pen, pen_for
from ssud_core.drawing.scene import Placed, Scene, text_colours
from ssud_core.drawing.typeset import Wording, measure
from ssud_core.drawing.wrapping import Label, Wrapper
from ssud_core.errors import SettingError

DEFAULT_WIDTH_CM = 16
_POINTS_PER_CM = 72 / 2.54
_SIZE, _TITLE_SIZE = 7, 8
_MARGIN, _GAP, _GUTTER = 3, 3, 12
_NARROWEST_COLUMN, _NARROWEST_AXES = 170, 50
_SAMPLE, _MARKER, _STROKE = 22, 1.8, 1
"""The length of a line in the key, a marker's radius and a line's width."""
_MOST_LEVEL_LINES = 4
_TURNED_LENGTHS = (45, 60, 80, 110, 150)
_RULE = "#dddddd"

_Spot = tuple[float, float]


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
    is_joined: bool = True
    """Whether the xs have an order, so that a stroke may lead from each point to the next."""
    has_zero: bool = True
    """Whether the axis takes in zero, however far off the points are."""
    x_unit: str = ""

    @property
    def ticks(self) -> dict[float, str]:
        """Round numbers that take in every interval, and how they are written."""
        if self.is_share:
            return {tick: f"{tick:g}" for tick in (0, 0.25, 0.5, 0.75, 1)}
        points = [point for _, line in self.lines for point in line if point]
        values = [value for point in points for value in (point.value, point.low, point.high) if value is not None]
        if self.has_zero or not values:
            values.append(0)
        rough = max(max(values) - min(values), 0.01) / 6
        step = next(s for factor in (1, 2, 5, 10) if (s := factor * 10.0 ** math.floor(math.log10(rough))) >= rough)
        first = math.floor(min(values) / step)
        last = max(math.ceil(max(values) / step), first + 1)
        return {step * number: with_minus_sign(step * number, "g") for number in range(first, last + 1)}

    @property
    def limits(self) -> tuple[float, float]:
        """The ends of the axis, with room for a marker on the outermost ticks."""
        low, *_, high = self.ticks
        spare = 0.04 * (high - low)
        return low - spare, high + spare

    def points(self, line: int) -> list[tuple[float, Point]]:
        """Each with its place among the xs, a little aside, so that the lines' intervals do not hide each other."""
        count = len(self.lines)
        spread = min(0.1, 0.6 / count) if self.is_joined else min(0.18, 0.7 / count)
        shift = (line - (count - 1) / 2) * spread
        return [(place + shift, point) for place, point in enumerate(self.lines[line][1]) if point]


def panel_letter(index: int) -> str:
    """From 0: a, b, …, z, aa, ab, …"""
    laps, letter = divmod(index, 26)
    return (panel_letter(laps - 1) if laps else "") + string.ascii_lowercase[letter]


def lay_out_plots(
    plots: Sequence[Plot], *, width_cm: float | None = None, greyscale: bool = False, caption: str = ""
) -> Scene:
    """The type has one size at every width. Labels wrap or turn, and panels stand two abreast where there is room."""
    check_width(width_cm)
    width_cm = width_cm or DEFAULT_WIDTH_CM
    letters = [f"({panel_letter(index)})" for index in range(len(plots))] if len(plots) > 1 else [""]
    panels = list(map(_PlotLabels, plots, letters))
    notes = [Label(paragraph, _SIZE) for paragraph in caption.splitlines()]
    sheet = _Sheet(Wrapper([*notes, *(label for panel in panels for label in panel)]), greyscale)
    width = math.floor(width_cm * _POINTS_PER_CM)  # rounded down, so that the type is never scaled down
    room = width - 2 * _MARGIN
    least = max([*map(sheet.least_width, panels), *map(sheet.wrapper.least_width, notes)])
    if room < least:
        raise _too_narrow(width_cm, least + 2 * _MARGIN)
    half = (room - _GUTTER) / 2
    columns, each = (2, half) if len(plots) > 1 and half >= max(least, _NARROWEST_COLUMN) else (1, room)
    top = float(_MARGIN)
    for start in range(0, len(panels), columns):
        row = list(zip(panels[start : start + columns], (_MARGIN, _MARGIN + each + _GUTTER), strict=False))
        if start:
            top += _GUTTER
        top = max([sheet.add_heading(panel, left, top, each) for panel, left in row])
        top = max([sheet.add_plot(panel, left, top, each) for panel, left in row])
    for note in notes:
        top = sheet.add_text(note, _MARGIN, top + 2 * _GAP, room, fill=sheet.muted)
    height = math.ceil(top + _MARGIN)
    return Scene(tuple(sheet.shapes), sheet.texts(), sheet.wrapper.fonts, width, height, width_cm, "Plots")


def _too_narrow(width_cm: float, least: float) -> SettingError:
    least_cm = math.ceil(10 * math.ceil(least) / _POINTS_PER_CM + 1e-6) / 10
    remedy = "Set that width or more" if least_cm <= MAX_WIDTH_CM else "Plot fewer regions or conditions"
    return SettingError(
        f"{width_cm:g} cm is too narrow: with type of {_SIZE} pt, these plots need {least_cm:g} cm. "
        f"{remedy}, or shorten the names."
    )


class _PlotLabels:
    """All that is written on one panel."""

    def __init__(self, plot: Plot, letter: str) -> None:
        self.plot = plot
        self.letter, self.title = Label(letter, _TITLE_SIZE, bold=True), Label(plot.title, _TITLE_SIZE, bold=True)
        self.unit, self.x_unit = Label(plot.unit, _SIZE), Label(plot.x_unit, _SIZE)
        self.ticks = {tick: Label(digits, _SIZE) for tick, digits in plot.ticks.items()}
        self.xs = [Label(name, _SIZE) for name in plot.xs]
        self.key = [Label(name, _SIZE) for name, _ in plot.lines]

    def __iter__(self) -> Iterator[Label]:
        yield from (self.letter, self.title, self.unit, self.x_unit, *self.ticks.values(), *self.xs, *self.key)


@dataclass(frozen=True)
class _Written:
    text: Wording
    x: float
    y: float
    anchor: str
    fill: str
    turned: bool = False


class _Sheet:
    """Each method that adds something gives the height at which it ends."""

    def __init__(self, wrapper: Wrapper, greyscale: bool) -> None:
        self.wrapper, self.greyscale = wrapper, greyscale
        self.ink, self.muted = text_colours(greyscale)
        self.shapes: list[str] = []
        self._written: list[_Written] = []
        self._leading = wrapper.leading * _SIZE

    def texts(self) -> tuple[Placed, ...]:
        extents, placed = measure(frozenset(line.text for line in self._written)), []
        for line in self._written:
            width = extents[line.text].width
            to_middle = {"start": 0.5, "middle": 0, "end": -0.5}[line.anchor] * width
            x, y = (line.x, line.y - to_middle) if line.turned else (line.x + to_middle, line.y)
            placed.append(Placed(line.text, x, y, width, line.fill, line.anchor, line.turned))
        return tuple(placed)

    def least_width(self, panel: _PlotLabels) -> float:
        least = self.wrapper.least_width
        axes = len(panel.xs) * self._turned_width(panel.xs, _TURNED_LENGTHS[-1])
        return max(
            self._indent(panel) + least(panel.title),
            least(panel.unit),
            self._axis_width(panel) + max(axes, least(panel.x_unit), _NARROWEST_AXES),
            *(_SAMPLE + _GAP + least(name) for name in panel.key),
        )

    def _indent(self, panel: _PlotLabels) -> float:
        return self.wrapper.width(panel.letter) + _GAP if panel.letter.text else 0

    def _axis_width(self, panel: _PlotLabels) -> float:
        return max(map(self.wrapper.width, panel.ticks.values())) + _GAP

    def _turned_width(self, names: Sequence[Label], length: float) -> float:
        """Names of several lines need a gap between them, to show where one ends."""
        lines = max(len(self.wrapper.lines(name, length)) for name in names)
        return lines * self._leading + (_GAP if lines > 1 else 0)

    def add_text(self, label: Label, x: float, top: float, room: float, anchor: str = "start", fill: str = "") -> float:
        for line in self.wrapper.lines(label, room):
            self._written.append(_Written(line, x, top + self.wrapper.ascent * label.size, anchor, fill or self.ink))
            top += self.wrapper.leading * label.size
        return top

    def add_heading(self, panel: _PlotLabels, left: float, top: float, width: float) -> float:
        indent = self._indent(panel)
        top = max(
            self.add_text(panel.letter, left, top, width),
            self.add_text(panel.title, left + indent, top, width - indent),
        )
        return self.add_text(panel.unit, left, top, width, fill=self.muted)

    def add_plot(self, panel: _PlotLabels, left: float, top: float, width: float) -> float:
        start, end = left + self._axis_width(panel), left + width
        top = self._add_axes(panel, start, end, top + _GAP)
        top = self._add_names(panel.xs, start, top + _GAP, (end - start) / len(panel.xs))
        top = self.add_text(panel.x_unit, (start + end) / 2, top, end - start, "middle", self.muted)
        return self._add_key(panel, left, top + _GAP, width)

    def _add_axes(self, panel: _PlotLabels, start: float, end: float, top: float) -> float:
        plot, (low, high) = panel.plot, panel.plot.limits
        height = max(min(0.45 * (end - start), 160), 80, len(panel.ticks) * self._leading)

        def spot(place: float, value: float) -> _Spot:
            return start + (end - start) * (place + 0.5) / len(plot.xs), top + height * (high - value) / (high - low)

        for tick, digits in panel.ticks.items():
            _, y = spot(0, tick)
            self._line([(start, y), (end, y)], _RULE if tick else self.muted, 0.5)
            self.add_text(digits, start - _GAP, y + (0.35 - self.wrapper.ascent) * _SIZE, math.inf, "end", self.muted)
        for line in range(len(plot.lines)):
            pen, points = pen_for(line, greyscale=self.greyscale), plot.points(line)
            for place, point in points:
                if point.low is not None and point.high is not None:
                    self._line([spot(place, point.low), spot(place, point.high)], pen.colour, 0.7)
            spots = [spot(place, point.value) for place, point in points]
            if plot.is_joined:
                self._line(spots, pen.colour, _STROKE, pen.dashes)
            for x, y in spots:
                self._marker(pen, x, y)
        return top + height

    def _add_names(self, names: Sequence[Label], left: float, top: float, step: float) -> float:
        """Level if they all fit so. If not, they are turned, and wrapped as short as their neighbours allow."""
        wrapper, room = self.wrapper, step - _GAP
        centres = {left + step * (place + 0.5): name for place, name in enumerate(names)}
        if all(wrapper.least_width(n) <= room and len(wrapper.lines(n, room)) <= _MOST_LEVEL_LINES for n in names):
            return max([self.add_text(name, x, top, room, "middle") for x, name in centres.items()])
        fitting = (length for length in _TURNED_LENGTHS if self._turned_width(names, length) <= step)
        length = next(fitting, _TURNED_LENGTHS[-1])
        for x, name in centres.items():
            lines = wrapper.lines(name, length)
            for number, line in enumerate(lines):
                baseline = x + (number - len(lines) / 2) * self._leading + wrapper.ascent * _SIZE
                self._written.append(_Written(line, baseline, top, "end", self.ink, turned=True))
        return top + max(wrapper.width(name, length) for name in names)

    def _add_key(self, panel: _PlotLabels, left: float, top: float, width: float) -> float:
        widest = _SAMPLE + _GAP + max(map(self.wrapper.width, panel.key))
        across = max(1, int((width + 2 * _GAP) / (widest + 2 * _GAP)))
        for start in range(0, len(panel.key), across):
            ends = [top + self._leading]
            for column, name in enumerate(panel.key[start : start + across]):
                x, y = left + column * (widest + 2 * _GAP), top + (self.wrapper.ascent - 0.3) * _SIZE
                pen = pen_for(start + column, greyscale=self.greyscale)
                if panel.plot.is_joined:
                    self._line([(x, y), (x + _SAMPLE, y)], pen.colour, _STROKE, pen.dashes)
                    self._marker(pen, x + _SAMPLE / 2, y)
                else:
                    self._marker(pen, x + _SAMPLE - _GAP, y)
                ends.append(self.add_text(name, x + _SAMPLE + _GAP, top, width - _SAMPLE - _GAP))
            top = max(ends)
        return top

    def _marker(self, pen: Pen, x: float, y: float) -> None:
        corners, fill = _coordinates(pen.outline(x, y, _MARKER)), "#ffffff" if pen.is_hollow else pen.colour
        self.shapes.append(
            f'<polygon points="{corners}" fill="{fill}" stroke="{pen.colour}" stroke-width="0.6" '
            'stroke-linejoin="round"/>'
        )

    def _line(self, spots: Sequence[_Spot], colour: str, width: float, dashes: Sequence[float] = ()) -> None:
        style = f'fill="none" stroke="{colour}" stroke-width="{width}"'
        if dashes:
            lengths = " ".join(f"{width * dash:g}" for dash in dashes)
            style += f' stroke-dasharray="{lengths}"'
        self.shapes.append(f'<polyline points="{_coordinates(spots)}" {style}/>')


def _coordinates(spots: Sequence[_Spot]) -> str:
    return " ".join(f"{x:.2f},{y:.2f}" for x, y in spots)
