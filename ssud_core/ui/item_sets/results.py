"""The results of any study: its first plot as the answer, and below it the contrasts, the files and every row."""

from collections.abc import Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ssud_core.base.models import brief_names
from ssud_core.base.wording import listed
from ssud_core.drawing.plots import Plot
from ssud_core.drawing.render import render_scene
from ssud_core.errors import SSUDError
from ssud_core.io.csv_out import to_csv
from ssud_core.methods.statement import methods_sentence, surprisal_sentence
from ssud_core.running.run import Run
from ssud_core.studies import study_plots
from ssud_core.studies.estimates import Estimate, contrast_notes, estimates
from ssud_core.studies.observations import Observation, result_rows
from ssud_core.studies.study import PSEUDO_SURPRISAL, RIGHT_VERB
from ssud_core.ui import charts, downloads, naming, paging, plain, runs
from ssud_core.ui.item_sets import agreement, tables
from ssud_core.ui.view import View


def show(view: View, details: DeltaGenerator, run: Run[Observation]) -> None:
    observations = list(run.results)
    found, is_agreement = estimates(observations), RIGHT_VERB in observations[0].study.measures
    if not found:
        plain.note("No region has a surprisal so far.")
        return
    naming.made_by(run)
    if is_agreement:
        plain.text(agreement.meaning(observations))
    answer = st.container()
    with details:
        plain.table(tables.verdict_rows(observations))
        plain.table(tables.rate_rows(found, observations))
        if is_agreement:
            agreement.details(observations)
        runs.general_notes(run)
        first, *others = plots = study_plots.plots(found, observations, _contrasts(found, view.items))
        _two_abreast(others)
        _take_away(view, run, observations, found, plots)
        st.subheader("Every region" if observations[0].surprisal else "Every item", anchor=False)
        rows, explained = tables.every_row(observations)
        st.caption(explained)
        paging.table(rows, f"items-{view.items}")
        said = [surprisal_sentence(each.surprisal.settings) for each in observations if each.surprisal]
        said += [methods_sentence(turn.provenance, cells=turn.cells) for turn in run.turns if turn.provenance]
        naming.statement(said)
    with answer:
        charts.plot(first, "plot-0")
        if provenance := run.turns[0].provenance:
            naming.given(provenance)


def _contrasts(found: Sequence[Estimate], run_name: str) -> str | None:
    """Gives the one that the user chose."""
    st.subheader("Contrasts", anchor=False)
    for note in contrast_notes(found):
        plain.note(note)
    names = list(dict.fromkeys(estimate.name for estimate in found if estimate.kind != "mean"))
    if not names:
        return None
    why = "Taken within each item. Four conditions whose names cross, as a/x, a/y, b/x and b/y do, have an interaction."
    usual = names.index(study_plots.main_contrast(found) or "")
    chosen = st.selectbox("Contrast", names, usual, key=f"contrast-{run_name}", help=why)
    plain.table(tables.contrast_rows(found, chosen))
    readers = brief_names(estimate.of.reader for estimate in found)
    if masked := dict.fromkeys(readers[e.of.reader] for e in found if e.of.measure == PSEUDO_SURPRISAL):
        plain.text(f"For {listed(masked)}, bits are {PSEUDO_SURPRISAL.name}, which also sees the later words.")
    st.caption(f"{study_plots.INTERVALS} Values that do not vary give no interval.")
    return chosen


def _two_abreast(plots: Sequence[Plot]) -> None:
    for start in range(0, len(plots), 2):
        for number, (column, plot) in enumerate(zip(st.columns(2), plots[start : start + 2], strict=False), start):
            with column:
                charts.plot(plot, f"plot-{number + 1}")


def _take_away(
    view: View,
    run: Run[Observation],
    observations: Sequence[Observation],
    found: Sequence[Estimate],
    plots: Sequence[Plot],
) -> None:
    st.subheader("Take it away", anchor=False)
    plain.text(f"These are the results of {runs.input_name(run)}.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        style = downloads.print_options(view, shows_numbers=True, usual_width="16")
        if len(plots) > 1:
            titles = [plot.title for plot in plots]
            why = "They are lettered in the order in which you choose them."
            key = f"panels-{view.items}-{titles}"
            places = st.multiselect(
                "Panels", range(len(plots)), None, titles.__getitem__, key, why, placeholder="all of them"
            )
            plots = [plots[place] for place in places] or plots
    try:
        scene, problem = study_plots.figure(plots, style, study_plots.caption(found, observations)), None
    except SSUDError as error:
        scene, problem = None, error
    with st.container(horizontal=True):
        why = "A row for each model, item and condition, and each region or k and layer. For R or pandas."
        downloads.button("Results CSV", "results.csv", lambda: to_csv(result_rows(observations)), why)
        if rates := tables.rate_records(found):
            name = downloads.csv_name("rates", *(turn.provenance for turn in run.turns if turn.provenance))
            downloads.button("Rates CSV", name, lambda: to_csv(rates), "The rates and intervals that are plotted.")
        why = "Each mean, paired difference and interaction, with its interval."
        downloads.button("Contrasts CSV", "contrasts.csv", lambda: to_csv([each.record() for each in found]), why)
        if scene:
            downloads.plot_buttons(scene)
    if scene:
        with st.expander("The figure as it is downloaded"):
            downloads.show_svg(render_scene(scene, "svg"))
    else:
        plain.note(problem)
