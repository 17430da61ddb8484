"""A table of shaded numbers, and its layout for print. A page draws the same description in the browser."""

from dataclasses import dataclass

from ssud_core.drawing.diagram import check_width
from ssud_core.drawing.figures import Style
from ssud_core.drawing.palette import BLUE, ORANGE
from ssud_core.drawing.scene import PIXELS_PER_CM, Placed, Scene, text_colours
from ssud_core.drawing.typeset import Wording, measure
from ssud_core.drawing.wrapping import Label, Wrapper

_SIZE, _SMALL_SIZE, _MARGIN, _GAP = 13, 11, 12, 8
_ROW, _NARROW_COLUMN, _WIDE_COLUMN, _NARROWEST_NOTE = 22, 26, 104, 330
_DARKEST = 0.62
"""Black numbers stay legible on it."""


@dataclass(frozen=True)
class Tile:
    text: str
    shade: float
    """From -1 to 1."""
    told: str
    """What it stands for, in a sentence."""
    is_outlined: bool = False


@dataclass(frozen=True, kw_only=True)
class Heatmap:
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    tiles: tuple[tuple[Tile | None, ...], ...]
    key: str
    """What the numbers and the shades mean. It names their colours as (blue) and (orange)."""
    is_narrow: bool = False
    """Whether the columns' names are turned upright, to save width."""


def lay_out_heatmap(heatmap: Heatmap, style: Style, caption: str) -> Scene:
    check_width(style.width_cm)
    ink, muted = text_colours(style.greyscale)
    rows, columns = ([Label(name, _SIZE) for name in names] for names in (heatmap.rows, heatmap.columns))
    key = heatmap.key.replace("(blue)", "(dark)").replace("(orange)", "(light)") if style.greyscale else heatmap.key
    notes = [Label(note, _SMALL_SIZE) for note in ([key, caption] if style.caption else [key])]
    numbers = {tile.text: Label(tile.text, _SMALL_SIZE) for row in heatmap.tiles for tile in row if tile}
    wrapper = Wrapper([*rows, *columns, *notes, *numbers.values()])
    left, line = _MARGIN + max(map(wrapper.width, rows)) + _GAP, wrapper.leading * _SIZE
    places: list[tuple[Wording, float, float, str, str]] = []
    """A text, the x of its anchor, its y, its fill, and its anchor."""

    def whole(label: Label) -> list[Wording]:
        return wrapper.lines(label, float("inf"))

    if heatmap.is_narrow:
        step, top = float(_NARROW_COLUMN), _MARGIN + max(map(wrapper.width, columns)) + _GAP
        for number, label in enumerate(columns):
            x, y = left + (number + 0.5) * step + 0.35 * _SIZE, top - _GAP / 2 - wrapper.width(label) / 2
            places += [(text, x, y, ink, "turned") for text in whole(label)]
    else:
        unwrapped = max(map(wrapper.width, [*columns, *numbers.values()])) + 2 * _GAP
        step = max(min(_WIDE_COLUMN, unwrapped), *(wrapper.least_width(label) + _GAP for label in columns))
        headings = [wrapper.lines(label, step - _GAP) for label in columns]
        top = _MARGIN + line * max(map(len, headings)) + _GAP / 2
        for number, texts in enumerate(headings):
            for from_foot, text in enumerate(reversed(texts)):
                places.append((text, left + (number + 0.5) * step, top - _GAP - from_foot * line, ink, "middle"))
    shapes, height = [], max(_ROW, line)
    for row, (label, tiles) in enumerate(zip(rows, heatmap.tiles, strict=True)):
        y = top + row * height
        places += [(text, left - _GAP, y + height / 2 + 0.35 * _SIZE, ink, "end") for text in whole(label)]
        for column, tile in enumerate(tiles):
            if tile:
                x, baseline = left + column * step, y + height / 2 + 0.35 * _SMALL_SIZE
                shapes.append(_box(tile, x, y, step, height, style.greyscale))
                places += [(text, x + step / 2, baseline, ink, "middle") for text in whole(numbers[tile.text])]
    right, y = max(left + len(columns) * step, _NARROWEST_NOTE), top + len(rows) * height + _GAP
    for text in (text for note in notes for text in wrapper.lines(note, right - _MARGIN)):
        y += wrapper.leading * _SMALL_SIZE
        places.append((text, _MARGIN, y, muted, "start"))
    width = round(right + _MARGIN)
    width_cm = style.width_cm or width / PIXELS_PER_CM
    return Scene(tuple(shapes), _placed(places), wrapper.fonts, width, round(y + _MARGIN), width_cm, "A heatmap")


def _box(tile: Tile, x: float, y: float, width: float, height: float, greyscale: bool) -> str:
    if greyscale:
        fill, opacity = "#555555", (tile.shade + 1) / 2
    else:
        fill, opacity = BLUE if tile.shade > 0 else ORANGE, abs(tile.shade)
    outline = 'stroke="#000000" stroke-width="1.6"' if tile.is_outlined else 'stroke="#dddddd" stroke-width="0.5"'
    return (
        f'<rect x="{x + 1:.1f}" y="{y + 1:.1f}" width="{width - 2:.1f}" height="{height - 2:.1f}" fill="{fill}" '
        f'fill-opacity="{_DARKEST * opacity:.2f}" {outline}/>'
    )


def _placed(places: list[tuple[Wording, float, float, str, str]]) -> tuple[Placed, ...]:
    extents, placed = measure(frozenset(place[0] for place in places)), []
    for text, x, y, fill, anchor in places:
        width = extents[text].width
        if anchor == "turned":
            placed.append(Placed(text, x, y, width, fill, turned=True))
        else:
            middle = x + {"start": width / 2, "middle": 0, "end": -width / 2}[anchor]
            placed.append(Placed(text, middle, y, width, fill, anchor))
    return tuple(placed)
