"""Figures as a LaTeX document for the tikz-dependency package."""

import re
import unicodedata
from collections.abc import Iterator

from ssud_core.drawing.diagram import Figure, Panel, Side

_ESCAPES = {
    "\\": r"\textbackslash{}", "{": r"\{", "}": r"\}", "$": r"\$", "#": r"\#", "%": r"\%", "_": r"\_",
    "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "<": r"\textless{}", ">": r"\textgreater{}",
    "|": r"\textbar{}", "[": "{[}", "]": "{]}", '"': r"\textquotedbl{}", "`": r"\textasciigrave{}",
    "&": r"\symbol{38}",  # \& separates words in tikz-dependency
    "-": "-{}", ",": ",{}",  # no ligatures
}  # fmt: skip
_PDFLATEX_EXTRAS = "ıłŁœŒ‘’‚“”„–—…€•"
_SCRIPT_FONTS = {"HEBREW": "Noto Sans Hebrew", "ARABIC": "Noto Sans Arabic", "DEVANAGARI": "Noto Sans Devanagari"}
_SCRIPT_FONTS |= dict.fromkeys(["CJK", "HIRAGANA", "KATAKANA", "HANGUL"], "Noto Sans CJK JP")


def escape(text: str) -> str:
    return "".join(_ESCAPES.get(char, char) for char in re.sub(r"[\s\0-\x1f\x7f-\x9f]", " ", text))


def to_tikz(figure: Figure) -> str:
    """A whole document. To use it in a paper, copy its `dependency` environments."""
    body = []
    for panel in figure.panels:
        picture = "\n".join(_panel(panel, figure.greyscale))
        body.append(f"\\resizebox{{{figure.width_cm:g}cm}}{{!}}{{%\n{picture}}}" if figure.width_cm else picture)
    for note in (" ".join(figure.key), *figure.caption.splitlines()):
        if note:
            body.append(rf"\parbox{{{figure.width_cm or 9:g}cm}}{{\raggedright\footnotesize {escape(note)}}}")
    content = "\n\\par\\medskip\n".join(body)
    return "\n".join([
        *_preamble(content), r"\usepackage{graphicx}", r"\usepackage{tikz-dependency}", r"\begin{document}",
        content, r"\end{document}", "",
    ])  # fmt: skip


def _preamble(content: str) -> list[str]:
    document = r"\documentclass[border=4pt,varwidth=550cm]{standalone}"
    foreign = sorted(char for char in set(content) if not _pdflatex_has(char))
    if not foreign:
        return [document, r"\usepackage[T1]{fontenc}", r"\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}"]
    scripts = (unicodedata.name(char, "?").split()[0] for char in foreign)
    font = next((_SCRIPT_FONTS[script] for script in scripts if script in _SCRIPT_FONTS), None)
    lines = ["% !TEX program = xelatex", "% Compile with xelatex, and name a font that has these letters.", document]
    lines += [r"\usepackage{fontspec}", r"\IfFontExistsTF{DejaVu Sans}{\setmainfont{DejaVu Sans}}{}"]
    # Fonts for one script have no Latin letters, so they are for the words alone.
    return [*lines, rf"\IfFontExistsTF{{{font}}}{{\newfontfamily\wordfont{{{font}}}}}{{}}"] if font else lines


def _pdflatex_has(char: str) -> bool:
    accented = char < "\u0180" and unicodedata.normalize("NFD", char) != char
    return char <= "\xff" or accented or char in _PDFLATEX_EXTRAS


def _word(text: str) -> str:
    """Runs of letters that need a font of their own are set in it."""

    def in_font(found: re.Match[str]) -> str:
        is_foreign = unicodedata.name(found[0][0], "?").split()[0] in _SCRIPT_FONTS
        return rf"{{\ifdefined\wordfont\wordfont\fi {found[0]}}}" if is_foreign else found[0]

    return "{" + re.sub(r"[^\0-\u058f]+", in_font, escape(text)) + "}"


def _panel(panel: Panel, greyscale: bool) -> Iterator[str]:
    order = slice(None, None, -1 if panel.right_to_left else 1)
    columns = list(range(1, len(panel.words) + 1))[order]
    yield r"\begin{dependency}[label style={draw=none, fill=white, inner sep=1pt}]"
    yield r"  \begin{deptext}[column sep=0.8em]"
    yield "    " + r" \& ".join(map(_word, panel.words[order])) + r" \\"
    if panel.glosses:
        yield "    " + r" \& ".join(rf"\footnotesize{_word(gloss)}" for gloss in panel.glosses[order]) + r" \\"
    yield r"  \end{deptext}"
    for side in panel.sides:
        yield from (f"  {line}" for line in _side(side, columns, side is panel.below, greyscale))
    yield r"\end{dependency}"


def _side(side: Side, columns: list[int], below: bool, greyscale: bool) -> Iterator[str]:
    colour = "000000" if greyscale else side.colour[1:].upper()
    place = ["edge below"] if below else []
    yield rf"\definecolor{{ssud{colour}}}{{HTML}}{{{colour}}}"
    for arc in side.arcs:
        style = ["->" if arc.arrow is not None else "-", *["dashed"] * arc.fragile]
        style += [f"ssud{colour}", "very thick"] if arc.differs else ["black!70"]
        label = (r"$\diamond$" if arc.differs else "") + escape(arc.label)
        options = [*place, f"edge height={2.6 * arc.level:.1f}ex", f"edge style={{{', '.join(style)}}}"]
        head, dependent = (arc.right, arc.left) if arc.arrow == arc.left else (arc.left, arc.right)
        options += [] if label else ["hide label"]
        yield rf"\depedge[{', '.join(options)}]{{{columns[head]}}}{{{columns[dependent]}}}{{{label}}}"
    if side.root is not None:
        options = [*place, f"edge height={2.6 * (side.levels + 1):.1f}ex", "edge style={-, dotted}"]
        yield rf"\deproot[{', '.join(options)}]{{{columns[side.root]}}}{{root}}"
    if side.title:
        anchor, corner = ("north", "south") if below else ("south", "north")
        yield (
            rf"\node[anchor={anchor} west, text=ssud{colour}, font=\bfseries\small] "
            rf"at (current bounding box.{corner} west) {{{_word(side.title)}}};"
        )
