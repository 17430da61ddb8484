"""Figures as SVG that any renderer gets right: plain attributes, no CSS, no markers, no ids."""

from collections.abc import Iterable, Sequence
from html import escape

from ssud_core.drawing.diagram import Figure
from ssud_core.drawing.scene import Placed, Scene, lay_out
from ssud_core.drawing.typeset import INDEX_DROP, INDEX_SIZE, legible

_ELSEWHERE = ("Arial", "Helvetica")
"""For a viewer that lacks the fonts that were measured. These are no wider."""


def draw(figure: Figure) -> str:
    return to_svg(lay_out(figure))


def to_svg(scene: Scene) -> str:
    return document(scene, (_text(placed, scene.fonts.families("")) for placed in scene.texts))


def document(scene: Scene, texts: Iterable[str] = ()) -> str:
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{scene.width_cm:.3f}cm" height="{scene.height_cm:.3f}cm" '
        f'viewBox="0 0 {scene.width} {scene.height}"{_font(scene.fonts.families(""))} role="img" '
        f'aria-label="{scene.label}">',
        f'<rect width="{scene.width}" height="{scene.height}" fill="#ffffff"/>',
        *scene.shapes,
        *texts,
        "</svg>\n",
    ])  # fmt: skip


def _font(families: Sequence[str]) -> str:
    names = ", ".join(f"'{escape(family)}'" for family in dict.fromkeys([*families, *_ELSEWHERE]))
    return f' font-family="{names}, sans-serif"'


def _text(placed: Placed, inherited: Sequence[str]) -> str:
    text, content, depth = placed.text, "", 0.0
    for stretch in text.stretches:
        # Not every renderer has baseline-shift, so each stretch steps down or back up.
        step = INDEX_DROP * text.size * stretch.lowered - depth
        depth += step
        size = f' font-size="{INDEX_SIZE * text.size:g}"' if stretch.lowered else ""
        part = escape(legible(stretch.text))
        content += f'<tspan dy="{step:.1f}"{size}>{part}</tspan>' if step or size else part
    if text.right_to_left:  # the marks keep a judgement or an index on its own side of the word
        content = f"\u202b{content}\u202c"
    x = placed.middle + {"start": -0.5, "middle": 0, "end": 0.5}[placed.anchor] * placed.width
    style = "" if text.families == inherited else _font(text.families)
    if text.bold:
        style += ' font-weight="bold"'
    if placed.turned:
        style += f' transform="rotate(-90 {placed.middle:.1f} {placed.y:.1f})"'
    return (
        f'<text x="{x:.1f}" y="{placed.y:.1f}" font-size="{text.size}" fill="{placed.fill}" '
        f'text-anchor="{placed.anchor}"{style}>{content}</text>'
    )
