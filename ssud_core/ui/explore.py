"""Explore: what tree does the model give my sentence, what does substitution change, and why?"""

import hashlib
from dataclasses import replace
from typing import Any

import streamlit as st

from ssud_core.analysis import Analysis
from ssud_core.drawing.diagram import Figure
from ssud_core.drawing.html import to_html
from ssud_core.export import Style, contrast_figure, trees_figure
from ssud_core.io.analysis_out import matrix_csv, substitutes_csv
from ssud_core.jobs import Priority
from ssud_core.settings import DEFAULT_K
from ssud_core.ui import controls, diagrams, downloads, plain, reading, work
from ssud_core.ui.link import View
from ssud_core.view import analysis_view, fragile_edges


def show(view: View) -> None:
    request = controls.request(view, controls.current_sentence(view))
    identity = hashlib.sha256(repr((request.settings, request.sentence)).encode()).hexdigest()[:16]
    notes, waiting, stage, rest = st.container(), st.container(), st.container(), st.container()
    with waiting:
        if work.is_ready(request) and work.is_ready(("view", request)):
            analysis, data = request.wait(), _data(request)
        else:
            # Meanwhile: the trees from before an edit, or on a new sentence the target-only tree.
            earlier = st.session_state.get("explored")
            if earlier is None or earlier[0] != identity:
                first_look = replace(request, k=0, added=(), left_out=())
                controls.fit_to(view, first_look.wait())
                earlier = (identity, {**_data(first_look), "pending": True, "maxK": DEFAULT_K})
            with stage:
                _diagram(view, {**earlier[1], "identity": identity, "stale": True})
            _data(request)
            st.rerun()
    st.session_state.explored = (identity, data)
    layer = controls.fit_to(view, analysis)
    with notes:
        for note in analysis.sentence.notes:
            plain.note(note)
    with rest:
        reading.show(view, analysis)
        _downloads(view, analysis, layer, data)
    with stage:  # last, so that the buttons are up to date by the time that the diagram frees them
        _diagram(view, {**data, "identity": identity, "stale": False})


def _data(request: work.Request) -> dict[str, Any]:
    analysis = request.wait()
    size = 300 * len(analysis.sentence) * len(analysis._layers) * (request.k + 1)
    return work.wait(
        ("view", request), lambda _: analysis_view(analysis), priority=Priority.FIRST_LOOK, size=lambda _: size
    )


def _state(view: View, data: dict[str, Any]) -> dict[str, Any]:
    return {
        "k": view.k,
        "layer": view.layer if view.layer in data["layers"] and view.layer else data["state"]["layer"],
        "root": controls.root_of(view),
        "layout": view.layout,
        "added": view.added,
        "leftOut": view.left_out,
    }


def _diagram(view: View, data: dict[str, Any]) -> None:
    def keep(change: dict[str, Any]) -> None:
        root = None if change["root"] is None else change["root"] + 1
        changed = {"k": change["k"], "layer": change["layer"] or view.layer, "layout": change["layout"], "root": root}
        view.update({**changed, "added": change["added"], "left_out": change["leftOut"]})

    diagrams.explorer(data, _state(view, data), keep)


def _downloads(view: View, analysis: Analysis, layer: int | None, data: dict[str, Any]) -> None:
    target, ssud = (analysis.tree(k=k, layer=layer, root=controls.root_of(view)) for k in (0, view.k))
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
    scores = analysis.scores(k=0 if tree is target else view.k, layer=layer)
    with st.container(key="downloads", horizontal=True):
        downloads.tree_buttons([tree], "tree")
        downloads.figure_buttons(figure, "tree")
        downloads.button(
            "Interactive HTML", "tree.html", lambda: to_html([page]), "This diagram with its sliders; works offline."
        )
        downloads.button(
            "Substitutes CSV",
            "substitutes.csv",
            lambda: substitutes_csv(analysis.substitutions, ssud),
            "Every candidate, and its fate.",
        )
        downloads.button(
            "Scores CSV",
            "scores.csv",
            lambda: matrix_csv(analysis.sentence, scores),
            "The matrix that the tree is read from.",
        )
