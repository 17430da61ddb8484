"""Figures as PNG and PDF. Typst sets the text itself, since it garbles many scripts inside an SVG."""

import functools
import io
from typing import Any

import typst
from PIL import Image

from ssud_core.drawing.diagram import Figure, Stretch
from ssud_core.drawing.fonts import Fonts, noto_font, script_of
from ssud_core.drawing.scene import Scene, lay_out
from ssud_core.drawing.svg import document, to_svg
from ssud_core.drawing.typeset import Wording, compiler
from ssud_core.errors import InputError

_DPI = 300
_MAX_PIXELS = 80_000_000


def render_scene(scene: Scene, form: str) -> bytes:
    """`form` is svg, png or pdf."""
    check_scene(scene, form)
    if form == "svg":
        return to_svg(scene).encode()
    if form == "pdf":  # pdflatex warns about a picture of a later version, or with tags
        return bytes(_compiler(scene).compile(format="pdf", pdf_standards=["1.5"], pdf_tags=False, timestamp=0))
    image = Image.open(io.BytesIO(_compiler(scene).compile(format="png", ppi=_DPI)))
    output = io.BytesIO()
    image.convert("RGB").save(output, "PNG", dpi=(_DPI, _DPI))  # Typst does not record the resolution
    return output.getvalue()


def _compiler(scene: Scene) -> Any:
    return compiler("typeset", **scene_data(scene))


def scene_data(scene: Scene) -> dict[str, Any]:
    """What picture.typ draws."""
    placed = [
        text.text.data() | {"left": text.middle - text.width / 2, "y": text.y, "fill": text.fill, "turned": text.turned}
        for text in scene.texts
    ]
    sizes = {name: getattr(scene, name) for name in ("width", "height", "width_cm", "height_cm")}
    return {"texts": placed, "shapes": document(scene), **sizes}


def check_drawable(figure: Figure, form: str) -> None:
    if form in ("png", "pdf"):
        check_scene(lay_out(figure), form)


def check_scene(scene: Scene, form: str) -> None:
    if form == "svg":
        return
    if form == "png" and scene.width_cm * scene.height_cm * (_DPI / 2.54) ** 2 > _MAX_PIXELS:
        raise InputError("This figure is too large for a PNG. Set a smaller width, or use PDF or SVG.")
    check_fonts(scene.fonts, "SVG")


def check_fonts(fonts: Fonts, other_format: str) -> None:
    """Typst would draw an empty box, with no warning."""
    if char := next((char for char in sorted(fonts.missing) if not _is_built_in(char)), None):
        font = noto_font([char]) if script_of(char) else "Noto"
        raise InputError(f"No installed font can draw {char!r}. Install one, such as {font}, or export {other_format}.")


@functools.lru_cache(maxsize=4096)
def _is_built_in(char: str) -> bool:
    """Whether Typst's own fonts have it. They have no file to look into, but PDF/A forbids a missing letter."""
    text = Wording((Stretch(char),), 10, ()).data() | {"left": 0, "y": 10, "fill": "#000000", "turned": False}
    page = {"width": 20, "height": 20, "width_cm": 1, "height_cm": 1}
    try:
        compiler("typeset", texts=[text], shapes='<svg xmlns="http://www.w3.org/2000/svg"/>', **page).compile(
            pdf_standards=["a-2b"], timestamp=0
        )
    except typst.TypstError:
        return False
    return True
