"""A run on a suite: its options, its work, and its results."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ssud_core.base.progress import Progress
from ssud_core.base.settings import CAUSAL_MODEL
from ssud_core.errors import InputError, SettingError
from ssud_core.io.tables import to_csv
from ssud_core.methods import method_of
from ssud_core.methods.statement import methods_sentence
from ssud_core.readout.grid import Cell
from ssud_core.running.corpus import serial
from ssud_core.running.pipeline import Pipeline
from ssud_core.studies.contrasts import estimates, reader_of
from ssud_core.studies.formulas import parse_formula
from ssud_core.studies.items import Record, rate, shown_rate, with_factors
from ssud_core.studies.study_plots import plots
from ssud_core.studies.suite_files import with_predictions
from ssud_core.studies.suite_runs import SuiteOptions, SuiteRun
from ssud_core.studies.suites import Suite
from ssud_core.syntax.provenance import Provenance
from ssud_core.syntax.surprisal import SurprisalOptions
from ssud_core.ui import charts, checks, downloads, naming, paging, plain, runs
from ssud_core.ui.item_sets import contrasts
from ssud_core.ui.item_sets.sources import OfferedSuite
from ssud_core.ui.kept import Kept
from ssud_core.ui.link import View, is_allowed_model
from ssud_core.ui.plans import Plan

_GPT2 = Kept("items.gpt2", True, checks.flag)
_CONTROL = Kept("items.control", False, checks.flag)
_START = Kept("items.start", True, checks.flag)
_BOUNDARY = Kept("items.boundary", False, checks.flag)
_SPACES = Kept("items.spaces", False, checks.flag)
_NOTES_SHOWN = 10
_SHOWN = "item condition region content surprisal met word1 word2 linked probability direction label".split()


@dataclass(frozen=True, kw_only=True)
class SuitePlan(Plan):
    options: SuiteOptions
    prediction: str


@dataclass(frozen=True)
class _Made:
    """What a run learns of its models. The notes go under the plots, which they would push out of sight."""

    trees: list[tuple[Provenance, list[Cell]]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def choose(view: View, plan: Plan, offered: OfferedSuite) -> SuitePlan:
    """A suite has one row for each region, so its trees are those of one k and one layer."""
    suite, settings, key = offered.suite, plan.settings, str(offered.identity)
    options = method_of(settings[0].method, settings[0].recipe).options
    if offered.needs_punctuation and "punctuation" in options:
        settings = tuple(replace(each, punctuation="keep") for each in settings)
    is_offered = "model" in options and is_allowed_model(CAUSAL_MODEL) and view.lang == "en"
    if is_offered and all(each.model != CAUSAL_MODEL for each in settings):
        why = "Only a causal model gives true surprisal, from the earlier words alone. It is a download of 550 MB."
        if st.checkbox("Run GPT-2 as well", help=why, **_GPT2.bound(view)):
            settings = (replace(settings[0], model=CAUSAL_MODEL, fast=False), *settings)
    pair = _pair(suite, key)
    with st.expander("Control, surprisal options and prediction"):
        why = "Run each model a second time with random weights, to see what the architecture alone gives."
        if st.checkbox("Untrained control", help=why, **_CONTROL.bound(view)):
            settings = tuple(dict.fromkeys((*settings, *(replace(each, untrained=0) for each in settings))))
        start = st.checkbox("Start token", help="Without it, the first piece has no surprisal.", **_START.bound(view))
        why = "Charge each space to the word that it ends, and not to the next."
        boundary = st.checkbox("Word-boundary correction", help=why, **_BOUNDARY.bound(view))
        why = "As Hu et al. (2020) ran their suites, with the start token off."
        spaces = st.checkbox("A space before punctuation too", help=why, **_SPACES.bound(view))
        own = " & ".join(formula.text for formula in suite.predictions) or "(5;%one condition%) > (5;%another%)"
        why = "A SyntaxGym formula over regions, by number or name, in place of the file's own."
        prediction = st.text_input("Prediction", placeholder=own, help=why, key=f"prediction-{key}").strip()
    chosen = SuiteOptions(
        surprisal=SurprisalOptions(start_token=start, word_boundary=boundary), spaces=spaces, pair=pair
    )
    return SuitePlan(
        settings, plan.ks and plan.ks[:1], plan.layers and plan.layers[:1], options=chosen, prediction=prediction
    )


def _pair(suite: Suite, key: str) -> tuple[str, str] | None:
    example = suite.items[0].stimuli[0]
    if len(example.regions) < 2:
        return None
    names = {
        f"{region.number}{end}": f"{region.number} {region.name}{said}"
        for end, said in (("", ""), (":first", ", first word"), (":last", ", last word"))
        for region in example.regions
    }
    why = "Also measure the edge between two regions, in the tree of the smallest k and layer chosen above."
    with st.container(horizontal=True):
        first, second = (
            st.selectbox(label, list(names), None, names.__getitem__, f"{label}-{key}", why, placeholder=own)
            for label, own in zip(("Edge from", "Edge to"), example.pair or ("none", "none"), strict=True)
        )
    return (first, second) if first and second else None


def start(view: View, offered: OfferedSuite, plan: SuitePlan) -> None:
    suite = offered.suite
    sentences = sum(len(item.stimuli) for item in suite.items)
    if sentences > runs.MAX_SENTENCES:
        raise InputError(f"This page takes up to {runs.MAX_SENTENCES:,} sentences. For more, use ssud suite.")
    if plan.prediction:
        suite = with_predictions(suite, [parse_formula(plan.prediction)])
    run: runs.Run[list[Record]] = runs.Run(
        offered.title, sentences * len(plan.settings), plan, suite.notes, summary=_Made()
    )

    def do(pipeline: Pipeline, progress: Progress) -> None:
        if "model" not in pipeline.options:
            raise SettingError(f"Surprisal needs a language model, and the method {pipeline.method.name} has none.")
        running = SuiteRun(suite, pipeline, plan.options)
        run.input_notes = tuple(dict.fromkeys((*run.input_notes, *running.warnings(progress))))
        run.summary.notes.extend(running.notes(progress))
        if running.has_pairs:
            run.summary.trees.append((pipeline.provenance(progress), run.cells))
        for result in running.results(serial(pipeline, progress), run.cells[0], progress):
            with run.lock:
                for condition, sentence in result.sentences.items():
                    run.results.append([record for record in result.records if record["condition"] == condition])
                    if isinstance(sentence, InputError):
                        run.notes[str(sentence)] = [None]
                    elif sentence:
                        run.summary.notes.extend(sentence.notes)
            run.bytes += 2_000 * len(result.records)
            progress("Reading", 0)

    view.items = runs.start(run, do, replaces=view.items)


def results(details: DeltaGenerator, run: runs.Run[list[Record]]) -> None:
    with run.lock:
        records = with_factors([record for sentence in run.results for record in sentence])
    models = list(run.summary.trees)
    found = estimates(records)
    if not found:
        plain.note("No region has a surprisal so far.")
        return
    top = st.container()
    with details:
        _verdicts(records)
        contrast = contrasts.choose(found, run.name)
        contrasts.table(found, contrast)
        first, *others = plots(found, contrast, named=False)
        contrasts.draw(others, "plot")
        if models:
            naming.made_by([made for made, _ in models])
            naming.given(models[0][0], False)
        for note in list(dict.fromkeys(run.summary.notes))[:_NOTES_SHOWN]:
            plain.note(note)
        with st.container(horizontal=True):
            why = "A row for each model, item, condition and region, ready for lme4."
            downloads.button("Results CSV", "results.csv", lambda: to_csv(records), why)
            contrasts.buttons(found, records, contrast)
        st.subheader("Every region", anchor=False)
        columns = [name for name in _SHOWN if any(record.get(name) is not None for record in records)]
        paging.table(
            [{"model": reader_of(r)} | {name: r.get(name) for name in columns} for r in records], f"rows-{run.name}"
        )
        if models:
            naming.statement([methods_sentence(made, cells=cells) for made, cells in models])
    with top:
        charts.plot(first, "plot-0")


def _verdicts(records: Sequence[Record]) -> None:
    verdicts: dict[str, dict[object, bool]] = {}
    for record in records:
        if record["met"] is not None:
            verdicts.setdefault(reader_of(record), {})[record["item"]] = bool(record["met"])
    plain.table(
        [
            {"model": model, "items as predicted, %": shown_rate(rate(sum(met.values()), len(met)))}
            for model, met in verdicts.items()
        ]
    )
