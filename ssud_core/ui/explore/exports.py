"""Explore's downloads, each made from the trees that the page shows."""

from typing import Any

import streamlit as st

from ssud_core.drawing.diagram import Figure
from ssud_core.drawing.figures import Style, contrast_figure, trees_figure
from ssud_core.drawing.html import to_html
from ssud_core.io.analysis_out import matrix_csv, substitutes_csv
from ssud_core.readout.diagram_data import fragile_edges
from ssud_core.tree import Tree
from ssud_core.ui import checks, downloads
from ssud_core.ui.explore.pair import TwoTrees
from ssud_core.ui.kept import Kept
from ssud_core.ui.view import View

_TREES = {"both": "Target-only and SSUD", "ssud": "SSUD", "target": "Target-only", "best": "Best parse"}
_EXPORTED = Kept("figure.trees", "both", checks.one_of(*_TREES))


def show(view: View, pair: TwoTrees, best: Tree | None, layer: int | None, page: dict[str, Any]) -> None:
    """`page` is the diagram's data."""
    st.subheader("Take it away", anchor=False)
    if best is None and _EXPORTED.get(view) == "best":
        _EXPORTED.set(view, "both")
    which = st.radio(
        "Trees",
        [name for name in _TREES if best or name != "best"],
        format_func=_TREES.__getitem__,
        horizontal=True,
        help="Of two trees, CoNLL-U and JSON hold the SSUD tree.",
        **_EXPORTED.bound(view),
    )
    style = downloads.style_options()
    if pair.awaited:
        st.caption("These appear when all the substitutes are in. Each tree above has its own CoNLL-U button.")
        return
    explored = pair.explored
    target, ssud = (explored.tree(k=k, layer=layer, root=pair.root) for k in (0, view.k))
    fragile = fragile_edges(pair.data, view.k, layer)
    tree = best if best and which == "best" else target if which == "target" else ssud

    def make(style: Style) -> Figure:
        if which == "both":
            return contrast_figure([(target, ssud)], style, mirrored=view.layout == "mirrored", fragile=fragile)
        return trees_figure([tree], style, fragile if tree is ssud else ())

    figure = downloads.checked_figure(make, style)
    with st.container(key="downloads", horizontal=True):
        downloads.tree_buttons([tree], "tree")
        downloads.figure_buttons(figure, "tree")
        downloads.button(
            "Interactive HTML", "tree.html", lambda: to_html([page]), "This diagram with its sliders; works offline."
        )
        downloads.button(
            "Substitutes CSV",
            downloads.csv_name("substitutes", ssud.provenance),
            lambda: substitutes_csv(explored.stored.slots, ssud),
            "Every candidate, and its fate.",
        )
        downloads.button(
            "Scores CSV",
            downloads.csv_name("scores", tree.provenance),
            lambda: matrix_csv(explored.sentence, explored.scores(k=tree.provenance.k, layer=layer)),
            "The matrix that the target-only or SSUD tree is read from.",
            disabled=tree is best,
        )
    downloads.preview(figure)
