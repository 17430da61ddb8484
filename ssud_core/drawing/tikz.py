"""Figures as a LaTeX document for the tikz-dependency package."""

import itertools
import re
import unicodedata
from collections.abc import Iterator, Sequence

from ssud_core.drawing.diagram import Figure, Panel, Side, Stretch
from ssud_core.drawing.fonts import Fonts, choose_fonts, noto_font, script_of
from ssud_core.drawing.plots import panel_letter

_ESCAPES = {
    "\\": r"\textbackslash{}", "{": r"\{", "}": r"\}", "$": r"\$", "#": r"\#", "%": r"\%", "_": r"\_",
    "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "<": r"\textless{}", ">": r"\textgreater{}",
    "|": r"\textbar{}", "[": "{[}", "]": "{]}", '"': r"\textquotedbl{}", "`": r"\textasciigrave{}",
    "&": r"\symbol{38}",  # \& separates words in tikz-dependency
    "-": "-{}", ",": ",{}",  # no ligatures
}  # fmt: skip
_SIGNS = {"∅": r"$\emptyset$", "∗": r"$\ast$", "′": "$'$", "−": "$-$", "√": r"$\surd$"}
"""Common in examples, and no reason to leave pdflatex."""
_PDFLATEX_EXTRAS = "ıłŁœŒ‘’‚“”„–—…€•"
_MIRRORED = str.maketrans("()[]{}<>«»", ")(][}{><»«")


def escape(text: str) -> str:
    plain = re.sub(r"[\s\0-\x1f\x7f-\x9f]", " ", text)
    return "".join(_ESCAPES.get(char) or _SIGNS.get(char, char) for char in plain)


def to_tikz(figure: Figure) -> str:
    """A whole document. To use it in a paper, copy its `dependency` environments and any lines that name fonts."""
    writer = _Writer(figure)
    box = rf"\parbox{{{figure.width_cm or 9:g}cm}}"
    pictures = ["\n".join(_panel(panel, writer, figure.greyscale)) for panel in figure.panels]
    measuring: list[str] = []
    if figure.width_cm:
        measuring, pictures = _scaled_alike(pictures, figure.width_cm)
    body = []
    for panel, picture in zip(figure.panels, pictures, strict=True):
        body.append(picture)
        if panel.translation:
            body.append(rf"{box}{{\raggedright\small {writer.line(panel.translation)}}}")
    body += [rf"{box}{{\raggedright\footnotesize {writer.line(note)}}}" for note in figure.notes]
    return "\n".join([
        *writer.preamble(), r"\usepackage{graphicx}", r"\usepackage{tikz-dependency}", r"\begin{document}",
        *measuring, "\n\\par\\medskip\n".join(body), r"\end{document}", "",
    ])  # fmt: skip


def _scaled_alike(pictures: Sequence[str], width_cm: float) -> tuple[list[str], list[str]]:
    """Lines that measure the pictures, and a line that shows each. All are padded to the widest, and so scale alike."""
    measuring, shown = [r"\newlength{\ssudwidest}"], []
    for index, picture in enumerate(pictures):
        box = rf"\ssudtree{panel_letter(index)}"
        measuring += [
            rf"\newsavebox{{{box}}}\sbox{{{box}}}{{%",
            f"{picture}}}",
            rf"\ifdim\wd{box}>\ssudwidest \setlength{{\ssudwidest}}{{\wd{box}}}\fi",
        ]
        shown.append(rf"\resizebox{{{width_cm:g}cm}}{{!}}{{\makebox[\ssudwidest][l]{{\usebox{{{box}}}}}}}")
    return measuring, shown


class _Writer:
    """Sets each stretch of text in a font that has its letters. LaTeX has no fallback of its own."""

    def __init__(self, figure: Figure) -> None:
        self._chars = {char for text in figure.texts for char in text} - set(_SIGNS)
        self._fonts: Fonts | None = None if all(map(_pdflatex_has, self._chars)) else choose_fonts(self._chars)

    def preamble(self) -> list[str]:
        document = r"\documentclass[border=4pt,varwidth=550cm]{standalone}"
        if self._fonts is None:
            return [document, r"\usepackage[T1]{fontenc}", r"\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}"]
        needed = {r"\setmainfont": (self._fonts.main or "Noto Sans", "Noto Sans", "")}
        for name, chars in itertools.groupby(sorted(self._chars, key=self._font_name), self._font_name):
            letters = sorted(chars)
            if name:
                script, local = script_of(letters[0]), self._fonts.family_of(letters[0])
                usual = local if local and (local.startswith("Noto") or not script) else noto_font(letters)
                shaping = f"[RawFeature={{script={script.lower()}}}]" if script else ""
                needed[rf"\newfontfamily\ssud{name}"] = (local or usual, usual, shaping)
        names = ", ".join(dict.fromkeys(local for local, _, _ in needed.values()))
        return [
            "% !TEX program = xelatex", f"% Compile with xelatex. It needs these fonts: {names}.", document,
            r"\usepackage{fontspec}", r"\TeXXeTstate=1",
            *(_font_line(command, *font) for command, font in needed.items()),
            "% A letter that its font lacks is an error, not a gap.",
            r"\tracinglostchars=3 \AtBeginDocument{\tikzset{execute at begin node={\tracinglostchars=3\relax}}}",
        ]  # fmt: skip

    def _font_name(self, char: str) -> str:
        """Empty for the main font."""
        if self._fonts is None or char in _SIGNS:
            return ""
        family = self._fonts.family_of(char)
        spare = self._fonts.spare.index(family) + 1 if family in self._fonts.spare and family != self._fonts.main else 0
        return script_of(char) or ("Signs" + "x" * (spare - 1) if spare else "")

    def line(self, text: str) -> str:
        return self.word([Stretch(text)])

    def word(self, stretches: Sequence[Stretch], right_to_left: bool = False) -> str:
        parts = []
        for stretch in stretches:
            for name, text in self._by_font(stretch.text):
                if right_to_left and not any(map(str.isalnum, text)):
                    text = text[::-1].translate(_MIRRORED)
                part = escape(text)
                if " " in text and unicodedata.bidirectional(text[0]) in ("R", "AL"):
                    part = rf"\beginR {part}\endR"  # XeTeX turns letters round by itself, but not words
                part = rf"{{\ssud{name} {part}}}" if name else part
                parts.append(rf"\textsubscript{{{part}}}" if stretch.lowered else part)
        return "{" + "".join(reversed(parts) if right_to_left else parts) + "}"

    def _by_font(self, text: str) -> Iterator[tuple[str, str]]:
        """Accents and joiners go with the letter before them, and so does a space within one script."""
        names = list(map(self._font_name, text))
        for place, char in enumerate(text[1:], 1):
            is_between = char == " " and names[place + 1 : place + 2] == [names[place - 1]]
            if not names[place] and (is_between or unicodedata.category(char) in ("Mn", "Me", "Cf")):
                names[place] = names[place - 1]
        for name, pairs in itertools.groupby(zip(names, text, strict=True), lambda pair: pair[0]):
            yield name, "".join(char for _, char in pairs)


def _font_line(command: str, local: str, usual: str, options: str) -> str:
    """The font that is installed here, or else Noto's. If neither is found, LaTeX stops and names it."""
    first, second = (f"{command}{{{family}}}{options}" for family in (local, usual))
    return first if local == usual else rf"\IfFontExistsTF{{{local}}}{{{first}}}{{{second}}}"


def _pdflatex_has(char: str) -> bool:
    accented = char < "\u0180" and unicodedata.normalize("NFD", char) != char
    return char <= "\xff" or accented or char in _PDFLATEX_EXTRAS or char.isspace()


def _panel(panel: Panel, writer: _Writer, greyscale: bool) -> Iterator[str]:
    order = slice(None, None, -1 if panel.right_to_left else 1)
    columns = list(range(1, len(panel.words) + 1))[order]
    yield r"\begin{dependency}[label style={draw=none, fill=white, inner sep=1pt}]"
    yield r"  \begin{deptext}[column sep=0.8em]"
    yield "    " + r" \& ".join(writer.word(word, panel.right_to_left) for word in panel.words[order]) + r" \\"
    if panel.glosses:
        yield "    " + r" \& ".join(rf"\footnotesize{writer.line(gloss)}" for gloss in panel.glosses[order]) + r" \\"
    yield r"  \end{deptext}"
    for side in panel.sides:
        yield from (f"  {line}" for line in _side(side, columns, writer, side is panel.below, greyscale))
    yield r"\end{dependency}"


def _side(side: Side, columns: list[int], writer: _Writer, below: bool, greyscale: bool) -> Iterator[str]:
    colour = "000000" if greyscale else side.colour[1:].upper()
    place = ["edge below"] if below else []
    yield rf"\definecolor{{ssud{colour}}}{{HTML}}{{{colour}}}"
    for arc in side.arcs:
        style = ["->" if arc.arrow is not None else "-"]
        if arc.fragile:
            style.append("dashed")
        style += [f"ssud{colour}", "very thick"] if arc.differs else ["black!70"]
        style += [f"opacity={arc.opacity:g}"] if arc.opacity < 1 else []
        label = (r"$\diamond$" if arc.differs else "") + writer.line(arc.label)[1:-1]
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
            rf"at (current bounding box.{corner} west) {{{writer.line(side.title)}}};"
        )
