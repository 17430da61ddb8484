"""The page: the plan above, the items on the left, their answer on the right, and its details below."""

import functools

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ssud_core.base.progress import Progress
from ssud_core.errors import InputError
from ssud_core.methods.statement import methods_sentence
from ssud_core.readout.grid import Grid
from ssud_core.running.corpus import serial
from ssud_core.running.pipeline import Pipeline
from ssud_core.studies.agreement import measure_agreement
from ssud_core.studies.contrasts import estimates
from ssud_core.studies.item_tables import Item
from ssud_core.studies.items import Record, measure
from ssud_core.studies.same_input import tree_warnings
from ssud_core.studies.study_plots import plots
from ssud_core.ui import checks, naming, plans, runs, shell
from ssud_core.ui.item_sets import agreement, contrasts, links, sources, suites
from ssud_core.ui.kept import Kept
from ssud_core.ui.link import View

_SOURCES = {
    "typed": ("Typed here", sources.typed),
    "file": ("A file", sources.uploaded),
    "garden": ("The garden-path example", sources.garden_paths),
    "agreement": ("The agreement example", sources.generated),
}
_SOURCE = Kept("items.source", "typed", checks.one_of(*_SOURCES))


def show(view: View) -> None:
    bar = st.container(horizontal=True, vertical_alignment="bottom")
    with bar:
        plan = plans.choose(view, "items", several_models=_SOURCE.get(view) != "agreement")
    left, right = st.columns([1.1, 1], gap="medium")
    details = st.container()
    with left:
        kind = st.radio(
            "Items",
            list(_SOURCES),
            format_func=lambda name: _SOURCES[name][0],
            horizontal=True,
            label_visibility="collapsed",
            **_SOURCE.bound(view),
        )
        offered = _SOURCES[kind][1](view)
        if isinstance(offered, sources.OfferedSuite):
            plan = suites.choose(view, plan, offered)
    shell.publish(view)
    is_pressed = bar.button("Run", type="primary", disabled=offered is None)
    with right:
        with st.container():
            attempt = functools.partial(_start, view, offered, plan) if offered and is_pressed else None
            runs.begin("items", offered and offered.identity, attempt)
            if not view.items:
                is_suite = isinstance(plan, suites.SuitePlan)
                what = "the surprisal of each region" if is_suite else "how often the tree links word1 and word2"
                st.caption(f"Press **Run** to see, for each condition, {what}.")
        runs.watch(view.items, plan, functools.partial(_results, details))


def _start(view: View, offered: sources.Offered | sources.OfferedSuite, plan: plans.Plan) -> None:
    if isinstance(offered, sources.OfferedSuite):
        assert isinstance(plan, suites.SuitePlan)
        return suites.start(view, offered, plan)
    with st.spinner("Reading the items…"):
        items = offered.read()
    if not items or len(items) > runs.MAX_SENTENCES:
        raise InputError(f"This page takes from 1 to {runs.MAX_SENTENCES:,} items. For more, use ssud items.")
    run: runs.Run[list[Record]] = runs.Run(
        offered.title, len(items) * len(plan.settings), plan, items.notes, summary=[]
    )
    run.has_own_tags = any(any(item.sentence.tags) for item in items if isinstance(item, Item))

    def keep(outcome: tuple[Grid, list[Record]]) -> Grid:
        run.results.append(outcome[1])
        return outcome[0]

    def do(pipeline: Pipeline, progress: Progress) -> None:
        run.input_notes = (*run.input_notes, *tree_warnings(pipeline, items, progress))
        run.summary.append((pipeline.provenance(progress), run.cells))
        runner = serial(pipeline, progress)
        outcomes = (
            measure_agreement(items, pipeline, runner, run.cells)
            if offered.is_agreement
            else measure(items, runner, run.cells)
        )
        run.take(outcomes, keep, progress)

    view.items = runs.start(run, do, replaces=view.items)


def _results(details: DeltaGenerator, run: runs.Run[list[Record]]) -> None:
    if isinstance(run.plan, suites.SuitePlan):
        return suites.results(details, run)
    with run.lock:
        records, models = [record for item in run.results for record in item], list(run.summary)
    made = models[0][0]
    is_agreement = agreement.are_its(records)
    st.subheader("How often the two words are linked", anchor=False)
    naming.made_by([each for each, _ in models])
    (agreement if is_agreement else links).answer(records, made)
    naming.given(made, run.has_own_tags)
    with details:
        if is_agreement:
            agreement.details(records, made)
        found = estimates(records)
        contrast = contrasts.choose(found, run.name)
        contrasts.table(found, contrast)
        contrasts.draw(plots(found)[1:], "probability")  # the first is the link's, which stands above
        with st.container(horizontal=True):
            links.buttons(records, agreement.both_rates(records) if is_agreement else links.model_rates(records), made)
            contrasts.buttons(found, records, contrast)
        links.every_item(records, made, run.name, agreement.COLUMNS if is_agreement else {})
        naming.statement([methods_sentence(each, cells=cells, has_own_tags=run.has_own_tags) for each, cells in models])
