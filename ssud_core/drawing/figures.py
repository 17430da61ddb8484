"""Trees as figures, for the pages and the command line alike."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from ssud_core.drawing import diagram, svg, tikz
from ssud_core.drawing.diagram import Figure, Panel
from ssud_core.drawing.scene import lay_out
from ssud_core.errors import SettingError, excerpt
from ssud_core.metrics.alignment import Comparison
from ssud_core.syntax.plain_tree import Edge, PlainTree

AGAINST_GOLD = "wrong; in the gold tree, missed by some tree"


@dataclass(frozen=True, kw_only=True)
class Style:
    width_cm: float | None = None
    greyscale: bool = False
    gloss: str | None = None
    """A line for each sentence. A sentence with no line gets MISC's Gloss values."""
    caption: bool = False

    def gloss_for(self, number: int) -> str | None:
        return None if self.gloss is None else "".join(self.gloss.splitlines()[number : number + 1])


def _figure(panels: Sequence[Panel], style: Style, captions: Sequence[str]) -> Figure:
    caption = "\n".join(dict.fromkeys(captions)) if style.caption else ""
    return Figure(panels=tuple(panels), width_cm=style.width_cm, greyscale=style.greyscale, caption=caption)


def trees_figure(trees: Sequence[PlainTree], style: Style, fragile: Collection[Edge] = ()) -> Figure:
    panels = [
        diagram.panel(tree, diagram.side(tree, fragile=fragile), gloss=style.gloss_for(number))
        for number, tree in enumerate(trees)
    ]
    return _figure(panels, style, [tree.provenance.caption() for tree in trees])


def contrast_figure(
    pairs: Sequence[tuple[PlainTree, PlainTree]], style: Style, *, mirrored: bool = True, fragile: Collection[Edge] = ()
) -> Figure:
    """Target-only against SSUD: above and below one line of words, or each with its own."""
    panels = []
    for number, (target, ssud) in enumerate(pairs):
        only_target, only_ssud = map(Comparison([target, ssud]).differing, (0, 1))
        above = diagram.side(target, "Target-only", differing=only_target)
        below = diagram.side(ssud, f"SSUD, k = {ssud.provenance.k}", colour=1, differing=only_ssud, fragile=fragile)
        layout = [(above, below)] if mirrored else [(above, None), (below, None)]
        panels += [diagram.panel(ssud, *sides, gloss=style.gloss_for(number)) for sides in layout]
    return _figure(panels, style, [ssud.provenance.caption() for _, ssud in pairs])


def comparison_figure(trees: Sequence[PlainTree], titles: Sequence[str], style: Style) -> Figure:
    comparison = Comparison(trees)
    texts = list(dict.fromkeys(tree.sentence.text for tree in trees))
    panels = [
        diagram.panel(
            tree,
            diagram.side(tree, title, colour=number % len(diagram.COLOURS), differing=comparison.differing(number)),
            gloss=style.gloss_for(texts.index(tree.sentence.text)),
        )
        for number, (tree, title) in enumerate(zip(trees, titles, strict=True))
    ]
    described = [tree.provenance.caption() for tree in trees]
    captions = described if len(set(described)) == 1 else [f"{t}: {d}" for t, d in zip(titles, described, strict=True)]
    figure = _figure(panels, style, captions)
    return replace(figure, marked=AGAINST_GOLD) if comparison.markings else figure


def without_bad_glosses(trees: Sequence[PlainTree], style: Style) -> tuple[Style, list[str]]:
    """For `comparison_figure`: the style less each gloss line that does not fit its sentence, and why."""
    texts, faults = list(dict.fromkeys(tree.sentence.text for tree in trees)), []
    lines = [style.gloss_for(number) or "" for number in range(len(texts))]
    for tree in trees:
        number = texts.index(tree.sentence.text)
        try:
            if lines[number].strip():
                diagram.gloss_row(tree.sentence, lines[number])
        except SettingError as error:
            lines[number] = ""
            faults.append(f"{error} The row for {excerpt(tree.sentence.text)} is left out.")
    return replace(style, gloss="\n".join(lines)) if faults else style, faults


def render(figure: Figure, form: str) -> bytes:
    """`form` is svg, tikz, png or pdf."""
    if form in ("svg", "tikz"):
        return (svg.draw(figure) if form == "svg" else tikz.to_tikz(figure)).encode()
    from ssud_core.drawing.render import render_scene

    return render_scene(lay_out(figure), form)
