"""Explore: what tree does the model give my sentence, what does substitution change, and why?"""

import contextlib
import hashlib
from dataclasses import asdict, dataclass, replace
from typing import Any

import streamlit as st

from ssud_core.base.settings import DEFAULT_K
from ssud_core.drawing.diagram import Figure
from ssud_core.drawing.figures import Style, contrast_figure, trees_figure
from ssud_core.drawing.html import to_html
from ssud_core.io.analysis_out import matrix_csv, substitutes_csv
from ssud_core.methods import RECIPES
from ssud_core.readout.diagram_data import explorer_data, fragile_edges
from ssud_core.readout.exploration import Exploration
from ssud_core.running.jobs import Priority
from ssud_core.syntax.edits import Edits
from ssud_core.ui import controls, diagrams, downloads, plain, word_table, work
from ssud_core.ui.link import View, checked_edits


@dataclass(frozen=True)
class _Shown:
    request: work.Request
    explored: Exploration
    data: dict[str, Any]


def show(view: View) -> None:
    request = controls.request(view, controls.current_sentence(view))
    notes, waiting, stage, rest = st.container(), st.container(), st.container(), st.container()
    shown: _Shown | None = st.session_state.get("explored")
    with waiting:
        if shown is None or shown.data["identity"] != _identity(request):
            # On a new sentence the target-only tree comes first, unless the rest is there already.
            shown = _explore(request if work.is_ready(request) else replace(request, k=0, edits=Edits()))
        if shown.request != request:
            controls.fit_to(view, shown.explored)
            with stage:
                _diagram(view, {**shown.data, "stale": True})
            _explore(request)
            st.rerun()
    explored, data = shown.explored, shown.data
    layer = controls.fit_to(view, explored)
    with notes:
        for note in explored.sentence.notes:
            plain.note(note)
        if explored.readout.is_fitted:
            st.caption(f"**{view.recipe}**: {RECIPES[view.recipe].summary} Scores are log odds.")
    with notes if view.fast else rest:
        controls.computation(explored.provenance)
    with rest:
        word_table.show(view, explored)
        _downloads(view, explored, layer, data)
    with stage:  # last, so that the buttons are up to date by the time that the diagram frees them
        _diagram(view, {**data, "stale": False})


def _identity(request: work.Request) -> str:
    """What stays the same while k and the substitutes are changed."""
    return hashlib.sha256(repr((request.settings, request.sentence)).encode()).hexdigest()[:16]


def _explore(request: work.Request) -> _Shown:
    explored = request.wait()
    size = 300 * len(explored.sentence) * len(explored.layers) * (request.k + 1)
    data = work.wait(
        ("view", request), lambda _: explorer_data(explored), priority=Priority.FIRST_LOOK, size=lambda _: size
    )
    data = {**data, "identity": _identity(request), "pending": request.k == 0, "maxK": DEFAULT_K}
    shown = st.session_state.explored = _Shown(request, explored, data)
    return shown


def _state(view: View, data: dict[str, Any]) -> dict[str, Any]:
    return {
        "k": view.k,
        "layer": view.layer if view.layer in data["layers"] and view.layer else data["state"]["layer"],
        "root": view.current_edits.root,
        "layout": view.layout,
        "added": view.current_edits.added,
        "leftOut": view.current_edits.left_out,
    }


def _diagram(view: View, data: dict[str, Any]) -> None:
    def keep(change: dict[str, Any]) -> None:
        view.update({"k": change["k"], "layer": change["layer"] or view.layer, "layout": change["layout"]})
        edited = {"root": change["root"], "added": change["added"], "left_out": change["leftOut"]}
        with contextlib.suppress(ValueError):
            view.edit(checked_edits({**asdict(view.current_edits), **edited}))

    diagrams.explorer(data, _state(view, data), keep)


def _downloads(view: View, explored: Exploration, layer: int | None, data: dict[str, Any]) -> None:
    target, ssud = (explored.tree(k=k, layer=layer, root=view.current_edits.root) for k in (0, view.k))
    fragile = fragile_edges(data, view.k, layer)
    st.subheader("Take it away", anchor=False)
    which = st.radio(
        "Trees", ["Both trees", "SSUD", "Target-only"], horizontal=True, key="exported", persist_state="session",
        help="What the figures show. CoNLL-U and JSON hold the SSUD tree, unless you choose Target-only.",
    )  # fmt: skip
    tree = target if which == "Target-only" else ssud

    def make(style: Style) -> Figure:
        if which == "Both trees":
            return contrast_figure([(target, ssud)], style, mirrored=view.layout == "mirrored", fragile=fragile)
        return trees_figure([tree], style, fragile if tree is ssud else ())

    figure = downloads.checked_figure(make, downloads.style_options())
    page = {**data, "state": _state(view, data)}
    scores = explored.scores(k=0 if tree is target else view.k, layer=layer)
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
            lambda: matrix_csv(explored.sentence, scores),
            "The matrix that the tree is read from.",
        )
