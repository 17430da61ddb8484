"""Figures as PNG and PDF, made from the SVG."""

import functools
import io
import re
import unicodedata
from html import escape

import vl_convert
from PIL import Image

from ssud_core.drawing.diagram import Figure
from ssud_core.drawing.svg import FONT, Drawing, draw
from ssud_core.errors import InputError

_DPI = 300
_MAX_PIXELS = 80_000_000


def to_png(figure: Figure) -> bytes:
    check_drawable(figure, "png")
    drawing = draw(figure)
    image = Image.open(io.BytesIO(vl_convert.svg_to_png(_sized(drawing, _DPI))))
    output = io.BytesIO()
    # Rounding to whole pixels leaves a sliver of the border transparent.
    Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert("RGB").save(
        output, "PNG", dpi=(_DPI, _DPI)
    )
    return output.getvalue()


def to_pdf(figure: Figure) -> bytes:
    check_drawable(figure, "pdf")
    return vl_convert.svg_to_pdf(_sized(draw(figure), 72))


def _sized(drawing: Drawing, per_inch: int) -> str:
    """The converter makes one unit a pixel in PNG and a point in PDF."""
    width, height = (round(size / 2.54 * per_inch) for size in (drawing.width_cm, drawing.height_cm))
    return re.sub(r'width="[^"]*" height="[^"]*"', f'width="{width}" height="{height}"', drawing.svg, count=1)


def check_drawable(figure: Figure, form: str) -> None:
    if form not in ("png", "pdf"):
        return
    drawing = draw(figure)
    if form == "png" and drawing.width_cm * drawing.height_cm * (_DPI / 2.54) ** 2 > _MAX_PIXELS:
        raise InputError("This figure is too large for a PNG. Set a smaller width, or use PDF or SVG.")
    # The converter would draw a character that no font has as an empty box, with no warning.
    for char in sorted(set(drawing.svg)):
        if not char.isascii() and unicodedata.category(char)[0] in "LNSP" and _glyph(char) == _glyph("\U0010fffd"):
            raise InputError(f"No installed font can draw {char!r}. Install one, such as Noto, or export SVG.")


@functools.lru_cache(maxsize=4096)
def _glyph(char: str) -> bytes:
    return vl_convert.svg_to_png(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="30" height="30" font-family="{FONT}">'
        f'<text x="4" y="22" font-size="20">{escape(char)}</text></svg>'
    )
