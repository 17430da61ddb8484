"""Parse and score: the plan and the corpus above, the scores below them, then each sentence and the files."""

import functools
from dataclasses import dataclass, replace

import streamlit as st

from ssud_core.base.progress import Progress
from ssud_core.base.resources import asset
from ssud_core.base.settings import MAX_UNPACKED_MB, MAX_UPLOAD_MB
from ssud_core.base.wording import counted
from ssud_core.errors import InputError
from ssud_core.io.json_out import to_json
from ssud_core.methods import method_of
from ssud_core.methods.statement import methods_sentence
from ssud_core.metrics.attachment import NoGoldTree
from ssud_core.readout.grid import Cell
from ssud_core.running.corpus import serial
from ssud_core.running.pipeline import Pipeline
from ssud_core.running.run import Plan, Run, RunInput
from ssud_core.sentence import Sentence
from ssud_core.studies.against_gold import against_gold
from ssud_core.studies.comparisons import PAIRED, comparison_rows, comparisons
from ssud_core.studies.evaluation import NO_GOLD_TREES, Evaluation
from ssud_core.ui import checks, downloads, naming, paging, plain, plans, runs, shell
from ssud_core.ui.control_names import TEXT_OPTIONS, WORDS_ONLY
from ssud_core.ui.kept import Kept
from ssud_core.ui.treebank import scores, sentences
from ssud_core.ui.treebank.corpus import CorpusScores, ModelResults
from ssud_core.ui.treebank.uploading import CORPUS_KINDS, entries_of
from ssud_core.ui.view import View

_CLOSER = Kept("treebank.closer", "", checks.text(500))
"""The title of the trees that are looked at more closely; by default the first model's last."""
_WORDS_ONLY = Kept("treebank.words_only", False, checks.flag)


@dataclass(frozen=True)
class _CorpusOptions:
    words_only: bool
    one_per_line: bool


def show(view: View) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        plan = plans.choose(view, "treebank", plans.Needs(text_options=TEXT_OPTIONS))
        words_only = False
        if "tagger" in method_of(plan.settings[0].method, plan.settings[0].recipe).options:
            why = "Ignore the file's tags, and use the tagger's. Scores are then those that typed sentences would get."
            words_only = st.checkbox(WORDS_ONLY, help=why, **_WORDS_ONLY.bound(view))
    options = _CorpusOptions(words_only, view.lines)
    plan, file = replace(plan, options=options), None
    with st.container(horizontal=True, vertical_alignment="center"):
        upload = st.file_uploader(
            CORPUS_KINDS,
            help=f"Up to {MAX_UPLOAD_MB} MB ({MAX_UNPACKED_MB} MB unpacked) and {runs.MAX_SENTENCES:,} sentences. The "
            "command line has no limit on sentences. Scores need gold heads; without them you still get the trees.",
            max_upload_size=MAX_UPLOAD_MB,
        )
        why = "On a laptop, k = 10 takes some seconds a sentence; k = 0 does many sentences a second."
        if st.button("Run on my corpus", type="primary", disabled=upload is None, help=why) and upload:
            file = upload.name, upload.getvalue()
        if st.button("Run on the example", help="Eight short sentences with model-labelled trees: a demonstration."):
            file = "the example", asset("example.conllu").encode()
    chosen = RunInput.of(upload.name, upload.getvalue()) if upload else None
    with st.container():
        runs.begin("treebank", (chosen, plan), functools.partial(_start, view, *file, plan, options) if file else None)
    with shell.fresh("treebank", view.treebank):
        runs.watch(view, view.treebank, chosen, plan, functools.partial(_results, view))


def _start(view: View, name: str, content: bytes, plan: Plan, options: _CorpusOptions) -> None:
    with st.spinner("Reading the file…"):
        lang = plan.settings[0].lang
        entries = entries_of(name, content, lang, options.one_per_line, plan.text, runs.MAX_SENTENCES + 1)
    readable = [entry for entry in entries if isinstance(entry, Sentence)]
    run: Run[CorpusScores] = Run(plan, RunInput.of(name, content), len(entries))

    def take_turn(pipeline: Pipeline, progress: Progress) -> None:
        if "model" in pipeline.options:
            run.check_language(sentence.text for sentence in readable)
        cells, runner = run.turn.cells, serial(pipeline, progress)
        run.results.append(scored := CorpusScores(run.turn, Evaluation(cells)))
        for number, outcome in enumerate(against_gold(entries, runner, cells, words_only=options.words_only)):
            if isinstance(outcome, InputError):
                run.step(outcome)
            else:
                with run.lock:
                    scored.add(*outcome, number)
                run.step(outcome[0])

    view.treebank = runs.start(run, take_turn, replaces=view.treebank)
    _CLOSER.set(view, "")
    sentences.PLACE.set(view, 0)


def _results(view: View, run: Run[CorpusScores], out_of_date: str) -> None:
    with run.lock:
        models = [scored.so_far() for scored in run.results if scored.parsed]
        account = runs.account(run)
        has_ended = run.done == run.total
    paired = comparison_rows(comparisons([scored.evaluation for scored in run.results])) if has_ended else []
    reports = scores.reports_of(models)
    choices = {
        naming.tree_title(model.parsed[0].scores.cells[cell].provenance, [each.provenance for each in models]): (
            model,
            cell,
        )
        for model in models
        for cell in model.cells
    }
    title = _CLOSER.get(view) if _CLOSER.get(view) in choices else list(choices)[len(models[0].cells) - 1]
    model, cell = choices[title]
    left, right = st.columns([1.15, 1], gap="medium") if reports else (st.container(), st.container())
    with left:
        st.subheader("Scores" if reports else "Trees", anchor=False)
        naming.made_by(run)
        if reports:
            scores.summary(reports)
            if paired:
                plain.table(paired)
                st.caption(PAIRED)
        else:
            plain.note(NO_GOLD_TREES)
        naming.given(model.provenance)
        runs.general_notes(run)
        _unscored(model, view.treebank)
    with right:
        if reports:
            scores.plots(reports, cell)
    if len(choices) > 1:
        binding = shell.bound("closer", title, functools.partial(_CLOSER.set, view))
        why = "For the plots, the sentences and the trees that you download."
        st.selectbox("Look closer at", list(choices), width=420, help=why, **binding)
    sentences.show(view, model, cell)
    methods = [methods_sentence(each.provenance, cells=each.cells) for each in models]
    st.subheader("Take it away", anchor=False)
    plain.text(f"The trees are those of {runs.input_name(run)}, by {title}. {out_of_date}")
    _downloads(models, model, cell, [account, *methods])
    naming.statement(methods)


def _unscored(model: ModelResults, run: str) -> None:
    errors = [row.gold for row in model.parsed if isinstance(row.gold, InputError)]
    if faults := [error for error in errors if model.report or not isinstance(error, NoGoldTree)]:
        with st.expander(f"{counted(len(faults), 'sentence')} parsed, but not scored", expanded=len(faults) < 4):
            paging.table([{"why": str(fault)} for fault in faults], f"unscored-{run}")


def _downloads(models: list[ModelResults], model: ModelResults, cell: Cell, about: list[str]) -> None:
    def conllu() -> str:
        return "".join(row.scores.tree(cell).to_conllu() for row in model.parsed)

    def json() -> str:
        return "".join(to_json(row.scores.tree(cell) for row in model.parsed))

    with st.container(horizontal=True):
        downloads.button("All trees, CoNLL-U", "trees.conllu", conllu, "Comments record the settings.")
        downloads.button("All trees, JSON", "trees.json", json, "Edges, scores, substitutes and settings.")
        if model.report:
            why = "A CSV for each table, the whole report as JSON, and a note on what made them."
            downloads.button("All tables", "tables.zip", lambda: scores.tables_zip(models, about), why)
