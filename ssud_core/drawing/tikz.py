"""Figures as a LaTeX document for the tikz-dependency package."""

from collections.abc import Iterator, Sequence

from ssud_core.drawing.diagram import Figure, Panel, Side
from ssud_core.drawing.latex import STANDALONE, LatexWriter
from ssud_core.drawing.plots import panel_letter


def to_tikz(figure: Figure) -> str:
    """A whole document. To use it in a paper, copy its `dependency` environments and any lines that name fonts."""
    writer = LatexWriter(figure.texts)
    box = rf"\parbox{{{figure.width_cm or 9:g}cm}}"
    pictures = ["\n".join(dependency_lines(panel, writer, figure.greyscale)) for panel in figure.panels]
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
        *writer.preamble(STANDALONE), r"\usepackage{graphicx}", r"\usepackage{tikz-dependency}", r"\begin{document}",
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


def dependency_lines(panel: Panel, writer: LatexWriter, greyscale: bool) -> Iterator[str]:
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


def _side(side: Side, columns: list[int], writer: LatexWriter, below: bool, greyscale: bool) -> Iterator[str]:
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
