"""Sheets of sentences for a class, as a PDF or a LaTeX document."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ssud_core.drawing.diagram import Figure, Panel
from ssud_core.drawing.fonts import choose_fonts
from ssud_core.drawing.latex import LatexWriter
from ssud_core.drawing.render import check_fonts, scene_data
from ssud_core.drawing.scene import lay_out
from ssud_core.drawing.tikz import dependency_lines
from ssud_core.drawing.typeset import BUILT_IN_FONT, compiler, legible

HANDOUT_FORMATS = ("pdf", "tex")
_TEXT_WIDTH_CM = 17


@dataclass(frozen=True, kw_only=True)
class SheetPart:
    heading: str
    panel: Panel
    room_cm: float = 0
    """Left blank above the words."""
    lines: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Sheet:
    title: str
    introduction: str
    parts: tuple[SheetPart, ...]
    is_ruled: bool = False
    """Whether each line ends in a rule to write on."""
    notes: tuple[str, ...] = ()


def render_handout(sheets: Sequence[Sheet], form: str) -> bytes:
    return _as_latex(sheets).encode() if form == "tex" else _as_pdf(sheets)


def _texts(sheets: Sequence[Sheet]) -> Iterator[str]:
    for sheet in sheets:
        yield from (sheet.title, sheet.introduction, *sheet.notes)
        for part in sheet.parts:
            yield from (part.heading, *part.lines, *Figure(panels=(part.panel,)).texts)


def _as_pdf(sheets: Sequence[Sheet]) -> bytes:
    text = legible(" ".join(_texts(sheets)))
    fonts = choose_fonts([text])
    check_fonts(fonts, "LaTeX")

    def of_part(part: SheetPart) -> dict[str, object]:
        scene = lay_out(Figure(panels=(part.panel,)))
        drawn = scene_data(scene) | {"width_cm": min(scene.width_cm, _TEXT_WIDTH_CM)}
        return {"heading": part.heading, "room_cm": part.room_cm, "lines": part.lines, "scene": drawn}

    data = [vars(sheet) | {"parts": list(map(of_part, sheet.parts))} for sheet in sheets]
    families = [*filter(None, [fonts.main]), *fonts.families(text), BUILT_IN_FONT]
    return bytes(compiler("handout", sheets=data, families=families).compile(format="pdf", timestamp=0))


def _as_latex(sheets: Sequence[Sheet]) -> str:
    writer = LatexWriter(_texts(sheets))
    body = []
    for sheet in sheets:
        lines = [rf"\section*{{{writer.line(sheet.title)}}}", writer.line(sheet.introduction)]
        for part in sheet.parts:
            lines += ["", r"\bigskip\begin{minipage}{\linewidth}\raggedright", *_latex_part(part, sheet, writer)]
            lines.append(r"\end{minipage}")
        lines += [rf"\par\bigskip{{\raggedright\footnotesize {writer.line(note)}\par}}" for note in sheet.notes]
        body.append("\n".join(lines))
    return "\n".join([
        *writer.preamble(r"\documentclass[a4paper]{article}"), r"\usepackage[margin=2cm]{geometry}",
        r"\usepackage{adjustbox}", r"\usepackage{tikz-dependency}", r"\setlength{\parindent}{0pt}",
        r"\begin{document}", "\n\\clearpage\n".join(body), r"\end{document}", "",
    ])  # fmt: skip


def _latex_part(part: SheetPart, sheet: Sheet, writer: LatexWriter) -> Iterator[str]:
    yield rf"\textbf{{{writer.line(part.heading)}}}\par\vspace{{{part.room_cm:g}cm}}"
    yield r"\begin{adjustbox}{max width=\linewidth}"
    yield from dependency_lines(part.panel, writer, greyscale=False)
    yield r"\end{adjustbox}"
    if part.panel.translation:
        yield rf"\par{writer.line(part.panel.translation)}"
    for line in part.lines:
        if sheet.is_ruled:
            yield rf"\par\bigskip{writer.line(line)} \hrulefill\null"
        else:
            yield rf"\par\smallskip{writer.line(line)}"
