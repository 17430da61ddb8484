"""Bracketings as a LaTeX document for the forest package."""

from collections.abc import Sequence

from ssud_core.drawing.latex import STANDALONE, LatexWriter
from ssud_core.syntax.bracketing import Bracketing


def to_forest(bracketings: Sequence[Bracketing]) -> str:
    """A whole document. To use it in a paper, copy its `forest` environments and any lines that name fonts."""
    writer = LatexWriter(text for each in bracketings for text in (each.text, each.source))
    body = []
    for bracketing in bracketings:
        nodes = " ".join(
            "".join(f"[{writer.line(label)} " for label in opening) + f"[{writer.line(form)}]" + "]" * closing
            for opening, form, closing in bracketing.parts()
        )
        style = "for tree={parent anchor=south, child anchor=north}"
        if bracketing.sentence.right_to_left:
            style += ", for tree={reversed}"
        body.append("\n".join([r"\begin{forest}", f"  {style}", f"  {nodes}", r"\end{forest}"]))
        body.append(rf"\parbox{{9cm}}{{\raggedright\footnotesize {writer.line(bracketing.source)}}}")
    return "\n".join([
        *writer.preamble(STANDALONE), r"\usepackage{forest}", r"\begin{document}",
        "\n\\par\\medskip\n".join(body), r"\end{document}", "",
    ])  # fmt: skip
