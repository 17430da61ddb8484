"""Text in a LaTeX document: escaped, and in fonts that have its letters."""

import itertools
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from ssud_core.drawing.diagram import Stretch
from ssud_core.drawing.fonts import Fonts, choose_fonts, noto_font, script_of

STANDALONE = r"\documentclass[border=4pt,varwidth=550cm]{standalone}"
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
_NO_DIRECTION_MARKS = str.maketrans("", "", "\u200e\u2068\u2069")
_MIRRORED = str.maketrans("()[]{}<>«»", ")(][}{><»«")


def escape(text: str) -> str:
    plain = re.sub(r"[\s\0-\x1f\x7f-\x9f]", " ", text)
    return "".join(_ESCAPES.get(char) or _SIGNS.get(char, char) for char in plain)


class LatexWriter:
    """Sets each stretch of text in a font that has its letters. LaTeX has no fallback of its own."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._chars = {char for text in texts for char in text.translate(_NO_DIRECTION_MARKS)} - set(_SIGNS)
        self._fonts: Fonts | None = None if all(map(_pdflatex_has, self._chars)) else choose_fonts(self._chars)

    def preamble(self, document: str) -> list[str]:
        """`document` is the line that names the class. The fonts need TikZ to be loaded after it."""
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
        return self.word([Stretch(text.translate(_NO_DIRECTION_MARKS))])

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
