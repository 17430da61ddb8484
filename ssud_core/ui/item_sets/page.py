"""The page: the plan above, the items on the left, their answer on the right, and its details below."""

import functools
from dataclasses import replace

import streamlit as st

from ssud_core.base.progress import Progress
from ssud_core.running.corpus import serial
from ssud_core.running.pipeline import Pipeline
from ssud_core.running.run import Plan, Run
from ssud_core.studies.intervening import check_cuts
from ssud_core.studies.measuring import measure
from ssud_core.studies.observations import Observation
from ssud_core.studies.suite_options import SuiteOptions, with_options
from ssud_core.ui import checks, plans, runs, shell
from ssud_core.ui.item_sets import interventions, results, sources, suites
from ssud_core.ui.kept import Kept
from ssud_core.ui.view import View

_SOURCES = {
    "typed": ("Typed here", sources.typed),
    "file": ("A file", sources.uploaded),
    "garden": ("The garden-path example", sources.garden_paths),
    "agreement": ("The agreement example", sources.generated),
}
_SOURCE = Kept("items.source", "typed", checks.one_of(*_SOURCES))


def show(view: View) -> None:
    bar = st.container(horizontal=True, vertical_alignment="bottom")
    left, right = st.columns([1.1, 1], gap="medium")
    details = shell.fresh("study-details", view.items)
    with left:
        kind = st.radio(
            "Items",
            list(_SOURCES),
            format_func=lambda name: _SOURCES[name][0],
            horizontal=True,
            label_visibility="collapsed",
            **_SOURCE.bound(view),
        )
        with shell.fresh("source", kind):
            source = _SOURCES[kind][1](view)
            needs, options = suites.choose(view, source) if source.suite else (source.needs, None)
            if source.read:
                needs = interventions.choose(view, needs, source.names)
    with bar:
        plan = replace(plans.choose(view, "items", needs), options=(source.choices, options))
        is_pressed = st.button("Run", type="primary", disabled=source.read is None)
    shell.catch_up()
    with right:
        with st.container():
            attempt = functools.partial(_start, view, source, plan, options) if is_pressed else None
            runs.begin("items", (source.input, plan), attempt)
            if not view.items and source.read:
                what = "the surprisal of each region" if source.suite else "how often the tree links word1 and word2"
                st.caption(f"Press **Run** to see, for each condition, {what}.")
        with shell.fresh("study", view.items):
            show_results = functools.partial(results.show, view, details)
            is_chosen = source.read or source.choices
            runs.watch(view, view.items, source.input, plan if is_chosen else None, show_results)


def _start(view: View, source: sources.ItemSource, plan: Plan, options: SuiteOptions | None) -> None:
    if source.read is None:
        return
    with st.spinner("Reading the items…"):
        study = source.read()
        if options:
            study = with_options(study, options, view.settings.lang)
        check_cuts(study, plan.settings)
    run: Run[Observation] = Run(plan, source.input, len(study.rows))
    run.warn(study.notes)

    def take_turn(pipeline: Pipeline, progress: Progress) -> None:
        measure(run, study, pipeline, serial(pipeline, progress), progress)

    view.items = runs.start(run, take_turn, replaces=view.items)
