"""A figure laid out: its shapes, and where each text stands. SVG, PNG and PDF all show one scene."""

import functools
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

from ssud_core.drawing.diagram import INK, Arc, Figure, Panel, Side, Stretch
from ssud_core.drawing.fonts import Fonts, choose_fonts
from ssud_core.drawing.layout import LABEL_SIZE
from ssud_core.drawing.typeset import Wording, legible, measure

_WORD_SIZE, _TITLE_SIZE, _SMALL_SIZE = 16, 13, 12
_MARGIN, _GAP, _STEP = 12, 16, 17
_NARROWEST_NOTE = 310
PIXELS_PER_CM = 96 / 2.54


@dataclass(frozen=True)
class Placed:
    text: Wording
    middle: float
    y: float
    width: float
    fill: str
    anchor: str = "middle"
    """What stays put if a viewer's font is not the one that was measured: the start, the middle or the end."""
    turned: bool = False
    """Whether it reads upwards, turned about the middle of its baseline."""


@dataclass(frozen=True)
class Scene:
    shapes: tuple[str, ...]
    """SVG elements, which lie under the texts."""
    texts: tuple[Placed, ...]
    fonts: Fonts
    width: int
    height: int
    width_cm: float
    label: str = "Dependency trees"
    """What a screen reader calls it."""

    @property
    def height_cm(self) -> float:
        return self.width_cm * self.height / self.width


def text_colours(greyscale: bool) -> tuple[str, str]:
    """The usual one, and a muted one."""
    return ("#000000", "#555555") if greyscale else ("#14181f", "#565e6c")


@functools.lru_cache(maxsize=8)
def lay_out(figure: Figure) -> Scene:
    page = _Page(figure)
    for panel in figure.panels:
        page.add_panel(panel)
    for note in figure.notes:
        page.add_paragraph(note, _SMALL_SIZE, page.muted, page.width)
    width, height = round(page.width + 2 * _MARGIN), round(page.y + _MARGIN / 2)
    width_cm = figure.width_cm or width / PIXELS_PER_CM
    return Scene(tuple(page.shapes), tuple(page.texts), page.fonts, width, height, width_cm)


class _Page:
    """Filled from the top down."""

    def __init__(self, figure: Figure) -> None:
        self.greyscale = figure.greyscale
        self.ink, self.muted = text_colours(figure.greyscale)
        self.fonts = choose_fonts(map(legible, figure.texts))
        self.shapes: list[str] = []
        self.texts: list[Placed] = []
        self.y, self.width = float(_MARGIN), 0.0
        # Starting the shaper costs more than shaping, so all that is known beforehand is measured at once.
        known = [text for panel in figure.panels for text in self._texts_of(panel)]
        self.extents = dict(measure(frozenset([*known, *(self._text(note, _SMALL_SIZE) for note in figure.notes)])))

    def _text(self, content: str | tuple[Stretch, ...], size: float, bold: bool = False, rtl: bool = False) -> Wording:
        stretches = (Stretch(content),) if isinstance(content, str) else content
        return Wording(stretches, size, self.fonts.families("".join(stretch.text for stretch in stretches)), bold, rtl)

    def _rows(self, panel: Panel) -> list[list[Wording]]:
        words = [self._text(word, _WORD_SIZE, rtl=panel.right_to_left) for word in panel.words]
        return [words, [self._text(gloss, _SMALL_SIZE) for gloss in panel.glosses]] if panel.glosses else [words]

    def _texts_of(self, panel: Panel) -> Iterator[Wording]:
        for row in self._rows(panel):
            yield from row
        yield self._text(panel.translation, _TITLE_SIZE)
        for side in panel.sides:
            yield self._text(side.title, _TITLE_SIZE, bold=True)
            yield from (self._text(label, LABEL_SIZE) for label in ("root", *(arc.label for arc in side.arcs)))

    def _place(self, text: Wording, middle: float, y: float, fill: str, anchor: str = "middle") -> None:
        self.texts.append(Placed(text, middle, y, self.extents[text].width, fill, anchor))

    def _add_row(self, texts: list[Wording], middles: list[float], fill: str, anchor: str = "middle") -> None:
        """Stacked marks and deep letters get the height that they need."""
        size, extents = texts[0].size, [self.extents[text] for text in texts]
        self.y += max(0.9 * size, *(extent.ascent for extent in extents)) + 3
        for text, middle in zip(texts, middles, strict=True):
            self._place(text, middle, self.y, fill, anchor)
        self.y += max(0.3 * size, *(extent.descent for extent in extents))

    def _add_line(self, text: Wording, fill: str, right_edge: float | None = None) -> None:
        width = self.extents[text].width
        left = max((right_edge or 0) - width, 0)
        self._add_row([text], [_MARGIN + left + width / 2], fill, "end" if left else "start")
        self.width = max(self.width, width)

    def add_paragraph(self, content: str, size: float, fill: str, room: float, flush_right: bool = False) -> None:
        share = max(room, _NARROWEST_NOTE) / max(self.extents[self._text(content, size)].width, 1)
        lines = [self._text(line, size) for line in _wrapped(content, max(1, int(len(content) * share)))]
        self.extents |= measure(frozenset(lines).difference(self.extents))
        for line in lines:
            self._add_line(line, fill, room if flush_right else None)

    def add_panel(self, panel: Panel) -> None:
        rows = self._rows(panel)
        centres, width = self._centres(panel, rows)
        self.width = max(self.width, width)
        self._add_title(panel.above)
        self.y += _height(panel.above)
        self._add_arcs(panel.above, centres, -1)
        for row, fill in zip(rows, (self.ink, self.muted), strict=False):
            self._add_row(row, centres, fill)
        self.y += 4
        if panel.below:
            self._add_arcs(panel.below, centres, 1)
            self.y += _height(panel.below)
            self._add_title(panel.below)
        if panel.translation:  # after a lower tree, whose arcs must reach their words
            self.add_paragraph(panel.translation, _TITLE_SIZE, self.ink, width, panel.right_to_left)
        self.y += 10

    def _add_title(self, side: Side) -> None:
        if side.title:
            self._add_line(self._text(side.title, _TITLE_SIZE, bold=True), self.ink if self.greyscale else side.colour)
            self.y += 3

    def _centres(self, panel: Panel, rows: list[list[Wording]]) -> tuple[list[float], float]:
        """Where each word's middle is, and the panel's width."""
        short = [arc for side in panel.sides for arc in side.arcs if arc.right == arc.left + 1]
        centres: list[float] = []
        edge = 0.0
        for position, column in enumerate(zip(*rows, strict=True)):
            width = max(14, *(self.extents[text].width for text in column))
            centre = max([edge + width / 2, *(centres[-1] + arc.room for arc in short if arc.right == position)])
            centres.append(centre)
            edge = centre + width / 2 + _GAP
        total = edge - _GAP
        return [_MARGIN + (total - centre if panel.right_to_left else centre) for centre in centres], total

    def _add_arcs(self, side: Side, centres: list[float], up: int) -> None:
        """`up` is -1 above the words and 1 below them."""
        base, marks = self.y, []
        for arc in side.arcs:
            start, end = sorted(_foot(arc, word, centres) for word in (arc.left, arc.right))
            top, middle = base + up * arc.level * _STEP, (start + end) / 2
            bend = min((end - start) / 2, arc.level * _STEP, 22)
            usual, marked = ("#555555", "#000000") if self.greyscale else (INK, side.colour)
            colour = marked if arc.differs else usual
            dashes = ' stroke-dasharray="5 4"' if arc.fragile else ""
            faint = f' opacity="{arc.opacity:g}"' if arc.opacity < 1 else ""
            self.shapes.append(
                f'<path d="M{start:.1f} {base:.1f}V{top - up * bend:.1f}Q{start:.1f} {top:.1f} {start + bend:.1f} '
                f'{top:.1f}H{end - bend:.1f}Q{end:.1f} {top:.1f} {end:.1f} {top - up * bend:.1f}V{base:.1f}" '
                f'fill="none" stroke="{colour}" stroke-width="{2.6 if arc.differs else 1.2}"{dashes}{faint}/>'
            )
            if arc.arrow is not None:
                tip = _foot(arc, arc.arrow, centres)
                self.shapes.append(
                    f'<path d="M{tip:.1f} {base - up * 2:.1f}l-3.5 {up * 8}h7z" fill="{colour}"{faint}/>'
                )
            if arc.label:
                label = self._text(arc.label, LABEL_SIZE)
                half = self.extents[label].width / 2 + 2
                marks.append(
                    f'<rect x="{middle - half:.1f}" y="{top - 6:.1f}" width="{2 * half:.1f}" height="12" '
                    'fill="#ffffff"/>'
                )
                self._place(label, middle, top + 3.5, colour)
                middle -= half + 4
            if arc.differs:
                marks.append(f'<path d="M{middle:.1f} {top - 5:.1f}l5 5l-5 5l-5 -5z" fill="{colour}"/>')
        if side.root is not None:
            x, top = centres[side.root], base + up * (side.levels + 0.5) * _STEP
            self.shapes.append(f'<path d="M{x:.1f} {base:.1f}V{top:.1f}" stroke="#777777" stroke-dasharray="1 3"/>')
            self._place(self._text("root", LABEL_SIZE), x, top + (-3 if up < 0 else 10), "#555555")
        self.shapes += marks


def _wrapped(paragraph: str, characters: int) -> list[str]:
    """A number stays with its name, as in "layer 10" and "k = 3", and a model's name stays whole."""
    tied = re.sub(r" (?=[\d=])", "\u00a0", paragraph)
    return [line.replace("\u00a0", " ") for line in textwrap.wrap(tied, characters, break_on_hyphens=False)]


def _foot(arc: Arc, word: int, centres: list[float]) -> float:
    offset = arc.feet[word == arc.right]
    return centres[word] + (offset if centres[arc.left + arc.right - word] > centres[word] else -offset)


def _height(side: Side) -> float:
    return (side.levels + (1.3 if side.root is not None else 0.4)) * _STEP
