"""The results of any study: its first plot as the answer, and below it the contrasts, the files and every row."""

from collections.abc import Iterator, Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ssud_core.base.models import brief_names
from ssud_core.base.wording import listed
from ssud_core.drawing.plots import Plot
from ssud_core.drawing.render import render_scene
from ssud_core.errors import SSUDError
from ssud_core.io.csv_out import to_csv
from ssud_core.methods.intervention_statement import intervention_statements
from ssud_core.methods.statement import control_sentence, methods_sentence, surprisal_sentence
from ssud_core.running.run import Run
from ssud_core.studies import study_plots
from ssud_core.studies.changes import changes
from ssud_core.studies.estimates import Estimate, contrast_notes, estimates
from ssud_core.studies.observations import Observation, result_rows
from ssud_core.studies.study import PSEUDO_SURPRISAL, RIGHT_VERB
from ssud_core.ui import charts, checks, downloads, naming, paging, plain, runs, shell
from ssud_core.ui.item_sets import agreement, interventions, tables
from ssud_core.ui.kept import Kept
from ssud_core.ui.view import View

_PANELS: Kept[tuple[str, ...]] = Kept("figure.panels", (), checks.several(checks.text(500), 26))
"""By their titles, so that the choice holds for another run of the same study."""


def show(view: View, details: DeltaGenerator, run: Run[Observation], out_of_date: str) -> None:
    observations = list(run.results)
    found, is_agreement = estimates(observations), RIGHT_VERB in observations[0].study.measures
    if not found:
        plain.note("No region has a surprisal so far.")
        return
    naming.made_by(run)
    of_first = [each for each in observations if each.reader == observations[0].reader]
    if is_agreement:
        plain.text(agreement.meaning(of_first))
    answer = st.container()
    with details:
        effects = st.container()
        plain.table(tables.verdict_rows(observations))
        if rates := tables.rate_rows(found, observations):
            plain.text(f"The edge between {study_plots.link_name(observations)}:")
            plain.table(rates)
        if is_agreement:
            agreement.details(of_first)
        runs.general_notes(run)
        contrast, changed = _contrasts(found, observations, view.items), changes(observations)
        if changed:
            with effects:
                interventions.results(changed, observations, contrast)
        first, *others = plots = study_plots.plots(found, observations, contrast, changed)
        _two_abreast(others)
        st.subheader("Take it away", anchor=False)
        plain.text(f"These are the results of {runs.input_name(run)}. {out_of_date}")
        if explanation := observations[0].study.explanation:
            plain.text(explanation)
        _take_away(view, run, observations, found, changed, plots)
        st.subheader("Every region" if observations[0].surprisal else "Every item", anchor=False)
        rows, explained = tables.every_row(observations)
        st.caption(explained)
        paging.table(rows, f"items-{view.items}")
        statement = list(_how(run, observations))
        if is_agreement:
            statement.insert(0, agreement.statement(of_first))
        elif rates:
            statement.append(f"The edge that was measured is that between {study_plots.link_name(observations)}.")
        naming.statement(statement)
    with answer:
        _plot(first, "plot-0")
        if provenance := run.turns[0].provenance:
            naming.given(provenance)


def _how(run: Run[Observation], observations: Sequence[Observation]) -> Iterator[str]:
    """For each reader that has results. A control or an intervention after its model says only how it differs."""
    said_of: list[str] = []
    for turn in run.turns:
        reader = turn.settings.reader
        own = [each for each in observations if each.reader == reader.label]
        if own and reader.untrained is not None and reader.name in said_of:
            yield control_sentence(reader.untrained)
            continue
        if own and not reader.is_whole:
            stated = own[0].surprisal.settings if own[0].surprisal else own[0].links[0].provenance.record()
            again = "Each model was run again, with any tagger, substitutes and fitted weights as they were."
            yield " ".join([again, *intervention_statements(stated, has_regions=own[0].study.has_regions)])
            continue
        said_of.append(reader.label)
        if own and (found := own[0].surprisal or own[0].ends):
            yield surprisal_sentence(found.settings)
        if turn.provenance:
            yield methods_sentence(turn.provenance, cells=turn.cells)


def _contrasts(found: Sequence[Estimate], observations: Sequence[Observation], run_name: str) -> str | None:
    """Gives the one that the user chose."""
    st.subheader("Contrasts", anchor=False)
    for note in contrast_notes(found, observations):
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
    st.caption(
        f"{study_plots.INTERVALS} Values that do not vary give no interval. "
        "Judge a difference by its paired contrast, and not by the overlap of two means."
    )
    return chosen


def _plot(plot: Plot, key: str) -> None:
    if study_plots.is_crowded(plot):
        plain.note(f"{plot.title}: there are too many conditions or regions to draw. The files below have them all.")
    else:
        charts.plot(plot, key)


def _two_abreast(plots: Sequence[Plot]) -> None:
    for start in range(0, len(plots), 2):
        for number, (column, plot) in enumerate(zip(st.columns(2), plots[start : start + 2], strict=False), start):
            with column:
                _plot(plot, f"plot-{number + 1}")


def _chosen_panels(view: View, plots: Sequence[Plot]) -> Sequence[Plot]:
    titled = {plot.title: plot for plot in plots}
    chosen = [title for title in _PANELS.get(view) if title in titled]
    binding = shell.bound("panels", chosen, lambda titles: _PANELS.set(view, titles))
    why = "They are lettered in the order in which you choose them."
    st.multiselect("Panels", list(titled), help=why, placeholder="all of them", **binding)
    return [titled[title] for title in chosen] or plots


def _take_away(
    view: View,
    run: Run[Observation],
    observations: Sequence[Observation],
    found: Sequence[Estimate],
    changed: Sequence[Estimate],
    plots: Sequence[Plot],
) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        style = downloads.print_options(view, shows_numbers=True, usual_width="16")
        if len(plots) > 1:
            plots = _chosen_panels(view, plots)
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
        downloads.button(
            "Contrasts CSV", "contrasts.csv", lambda: to_csv([e.record() for e in (*found, *changed)]), why
        )
        if scene:
            downloads.scene_buttons(scene, "Plots")
    if scene:
        with st.expander("The figure as it is downloaded"):
            downloads.show_svg(render_scene(scene, "svg"))
    else:
        plain.note(problem)
