"""The trees of prefixes as a figure."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ssud_core.drawing import diagram
from ssud_core.drawing.diagram import COLOURS, Arc, Figure, Panel, Side
from ssud_core.drawing.figures import Style
from ssud_core.drawing.layout import label_room, place_arcs
from ssud_core.drawing.plots import panel_letter
from ssud_core.syntax.plain_tree import edge
from ssud_core.syntax.prefixes import PrefixStep


class _StepsFigure(Figure):
    @property
    def key(self) -> list[str]:
        """Here a diamond compares a tree with the one before it, and not with another in the figure."""
        changes = "Thick, with a diamond: below, arcs that the last word displaced; above, what took their place."
        return [changes if meaning.startswith("Thick") else meaning for meaning in super().key]


def steps_figure(walks: Sequence[Sequence[PrefixStep[Any]]], measure: str | None, style: Style) -> Figure:
    """`walks` has the steps to show of each sentence. One with no step keeps its letter, so the others keep theirs."""
    lines = ["Each tree was made from the words shown alone. A prefix is not a sentence."]
    if measure:
        lines[0] += f" Under each word: its {measure}, in bits."
    if style.caption:
        lines += dict.fromkeys(step.tree.provenance.caption() for steps in walks for step in steps)
    panels = tuple(
        _panel(step, f"Sentence ({panel_letter(index)})" if len(walks) > 1 else "")
        for index, steps in enumerate(walks)
        for step in steps
    )
    return _StepsFigure(panels=panels, width_cm=style.width_cm, greyscale=style.greyscale, caption="\n".join(lines))


class _Unannotated(Figure):
    @property
    def notes(self) -> list[str]:
        return []


def step_alone(step: PrefixStep[Any]) -> Figure:
    """For a page that gives the key itself."""
    return _Unannotated(panels=(_panel(step),))


def _panel(step: PrefixStep[Any], title: str = "") -> Panel:
    above = diagram.side(step.tree, title, colour=1, differing=step.replacements)
    dependents = {edge(*arc): arc[1] if step.tree.directed else None for arc in step.lost}
    lost = tuple(
        Arc(*pair, level, feet, label_room(""), differs=True, arrow=dependents[pair])
        for pair, (level, feet) in place_arcs(sorted(dependents)).items()
    )
    below = Side(f"Given up at “{step.word}”", lost, COLOURS[0]) if lost else None
    bits = tuple("" if value is None else f"{value:.1f}" for value in step.bits)
    return replace(diagram.panel(step.tree, above, below), glosses=bits)
