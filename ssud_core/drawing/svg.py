"""Figures as SVG that any renderer gets right: plain attributes, no CSS, no markers, no ids."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape

from ssud_core.drawing.diagram import INK, Arc, Figure, Panel, Side
from ssud_core.drawing.layout import LABEL_SIZE, text_width

FONT = "Liberation Sans, Arial, Helvetica, sans-serif"
_TEXT, _MUTED = "#14181f", "#565e6c"
_WORD_SIZE, _SMALL_SIZE = 16, 12
_MARGIN, _GAP, _STEP = 12, 16, 17
_PIXELS_PER_CM = 96 / 2.54


@dataclass(frozen=True)
class Drawing:
    svg: str
    width_cm: float
    height_cm: float


def _text(text: str, x: float, y: float, size: float, fill: str, extra: str = 'text-anchor="middle"') -> str:
    legal = re.sub("[\0-\x1f\ud800-\udfff\ufffe\uffff]", "\ufffd", text)  # XML has no way to write these
    return f'<text x="{x:.1f}" y="{y:.1f}" font-size="{size}" fill="{fill}" {extra}>{escape(legal)}</text>'


def _centres(panel: Panel) -> tuple[list[float], float]:
    """Where each word's middle is, and the panel's width."""
    rooms = {arc.left: arc.room for side in panel.sides for arc in side.arcs if arc.right == arc.left + 1}
    centres: list[float] = []
    edge = 0.0
    for position, word in enumerate(panel.words):
        width = max(
            text_width(word, _WORD_SIZE), text_width(panel.glosses[position], _SMALL_SIZE) if panel.glosses else 0, 14
        )
        centre = edge + width / 2
        if position - 1 in rooms:
            centre = max(centre, centres[-1] + rooms[position - 1])
        centres.append(centre)
        edge = centre + width / 2 + _GAP
    total = edge - _GAP
    return [_MARGIN + (total - centre if panel.right_to_left else centre) for centre in centres], total


def _foot(arc: Arc, word: int, centres: list[float]) -> float:
    offset = arc.feet[word == arc.right]
    return centres[word] + (offset if centres[arc.left + arc.right - word] > centres[word] else -offset)


def _arcs(side: Side, centres: list[float], base: float, up: int, greyscale: bool) -> Iterator[str]:
    """`up` is -1 above the words and 1 below them."""
    marks = []
    for arc in side.arcs:
        start, end = sorted(_foot(arc, word, centres) for word in (arc.left, arc.right))
        top, middle = base + up * arc.level * _STEP, (start + end) / 2
        bend = min((end - start) / 2, arc.level * _STEP, 22)
        colour = ("#000000" if greyscale else side.colour) if arc.differs else "#555555" if greyscale else INK
        dashes = ' stroke-dasharray="5 4"' if arc.fragile else ""
        yield (
            f'<path d="M{start:.1f} {base:.1f}V{top - up * bend:.1f}Q{start:.1f} {top:.1f} {start + bend:.1f} {top:.1f}'
            f'H{end - bend:.1f}Q{end:.1f} {top:.1f} {end:.1f} {top - up * bend:.1f}V{base:.1f}" fill="none" '
            f'stroke="{colour}" stroke-width="{2.6 if arc.differs else 1.2}"{dashes}/>'
        )
        if arc.arrow is not None:
            tip = _foot(arc, arc.arrow, centres)
            yield f'<path d="M{tip:.1f} {base - up * 2:.1f}l-3.5 {up * 8}h7z" fill="{colour}"/>'
        if arc.label:
            half = text_width(arc.label, LABEL_SIZE) / 2 + 2
            marks.append(
                f'<rect x="{middle - half:.1f}" y="{top - 6:.1f}" width="{2 * half:.1f}" height="12" fill="#ffffff"/>'
            )
            marks.append(_text(arc.label, middle, top + 3.5, LABEL_SIZE, colour))
            middle -= half + 4
        if arc.differs:
            marks.append(f'<path d="M{middle:.1f} {top - 5:.1f}l5 5l-5 5l-5 -5z" fill="{colour}"/>')
    yield from marks
    if side.root is not None:
        top = base + up * (side.levels + 0.5) * _STEP
        yield f'<path d="M{centres[side.root]:.1f} {base:.1f}V{top:.1f}" stroke="#777777" stroke-dasharray="1 3"/>'
        yield _text("root", centres[side.root], top + (-3 if up < 0 else 10), LABEL_SIZE, "#555555")


def _height(side: Side) -> float:
    return (side.levels + (1.3 if side.root is not None else 0.4)) * _STEP


def draw(figure: Figure) -> Drawing:
    ink, muted = ("#000000", "#555555") if figure.greyscale else (_TEXT, _MUTED)
    parts: list[str] = []
    y, width = float(_MARGIN), 0.0

    def title(side: Side) -> None:
        nonlocal y, width
        if side.title:
            parts.append(
                _text(side.title, _MARGIN, y + 13, 13, ink if figure.greyscale else side.colour, 'font-weight="bold"')
            )
            y, width = y + 22, max(width, 1.08 * text_width(side.title, 13))

    for panel in figure.panels:
        centres, panel_width = _centres(panel)
        width = max(width, panel_width)
        title(panel.above)
        y += _height(panel.above)
        parts += _arcs(panel.above, centres, y, -1, figure.greyscale)
        # The marks keep a judgement or an index on its own side of a right-to-left word.
        words = [f"\u202b{word}\u202c" if panel.right_to_left else word for word in panel.words]
        parts += [_text(word, x, y + 18, _WORD_SIZE, ink) for word, x in zip(words, centres, strict=True)]
        y += 26
        if panel.glosses:
            parts += [
                _text(gloss, x, y + 10, _SMALL_SIZE, muted) for gloss, x in zip(panel.glosses, centres, strict=True)
            ]
            y += 17
        if panel.below:
            parts += _arcs(panel.below, centres, y, 1, figure.greyscale)
            y += _height(panel.below)
            title(panel.below)
        y += 10
    notes = [" ".join(figure.key), *figure.caption.splitlines()]
    for line in (line for note in notes for line in textwrap.wrap(note, max(50, int(width / 6.2)))):
        parts.append(_text(line, _MARGIN, y + 10, _SMALL_SIZE, muted, 'text-anchor="start"'))
        y, width = y + 16, max(width, text_width(line, _SMALL_SIZE))
    width, height = round(width + 2 * _MARGIN), round(y + _MARGIN / 2)
    width_cm = figure.width_cm or width / _PIXELS_PER_CM
    height_cm = width_cm * height / width
    svg = "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width_cm:.3f}cm" height="{height_cm:.3f}cm" '
        f'viewBox="0 0 {width} {height}" font-family="{FONT}" role="img" aria-label="Dependency trees">',
        f'<rect width="{width}" height="{height}" fill="#ffffff"/>',
        *parts,
        "</svg>\n",
    ])  # fmt: skip
    return Drawing(svg, width_cm, height_cm)
