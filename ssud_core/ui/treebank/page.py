"""The page: the plan and the corpus above, the scores below them, then each sentence and the files."""

import functools
import itertools

import streamlit as st

from ssud_core.base.progress import Progress
from ssud_core.base.resources import asset
from ssud_core.base.settings import MAX_UNPACKED_MB, MAX_UPLOAD_MB
from ssud_core.base.wording import counted
from ssud_core.errors import InputError
from ssud_core.io.json_out import to_json
from ssud_core.io.sentences import read_source
from ssud_core.io.source import Source
from ssud_core.methods.statement import methods_sentence
from ssud_core.metrics.attachment import NoGoldTree
from ssud_core.readout.grid import Cell, Grid
from ssud_core.running.corpus import Entry, serial
from ssud_core.running.pipeline import Pipeline
from ssud_core.sentence import Sentence
from ssud_core.studies.evaluation import NO_GOLD_TREES, Evaluation
from ssud_core.ui import checks, downloads, naming, paging, plain, plans, runs, shell
from ssud_core.ui.kept import Kept
from ssud_core.ui.link import View
from ssud_core.ui.treebank import scores, sentences
from ssud_core.ui.treebank.corpus import ModelResults, ModelTurn, Parsed

_CLOSER = Kept("treebank.closer", "", checks.text(500))
"""The title of the trees that are looked at more closely; by default the first model's last."""


def show(view: View) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        plan = plans.choose(view, "treebank", several_models=True)
    source = None
    with st.container(horizontal=True, vertical_alignment="center"):
        upload = st.file_uploader(
            "Your corpus: CoNLL-U, CoNLL-U Plus, CoNLL-X or plain text, gzipped or not",
            help=f"Up to {MAX_UPLOAD_MB} MB ({MAX_UNPACKED_MB} MB unpacked) and {runs.MAX_SENTENCES:,} sentences. The "
            "command line has no limit on sentences. Scores need gold heads; without them you still get the trees.",
            max_upload_size=MAX_UPLOAD_MB,
        )
        why = "On a laptop, k = 10 takes some seconds a sentence; k = 0 does many sentences a second."
        if st.button("Run on my corpus", type="primary", disabled=upload is None, help=why) and upload:
            source = Source(upload.name, upload.getvalue())
        if st.button("Run on the example", help="Eight short sentences with model-labelled trees: a demonstration."):
            source = Source("the example", asset("example.conllu").encode())
    with st.container():
        attempt = functools.partial(_start, view, source, plan) if source else None
        runs.begin("treebank", upload and upload.file_id, attempt)
    runs.watch(view.treebank, plan, functools.partial(_results, view))


def _start(view: View, source: Source, plan: plans.Plan) -> None:
    with st.spinner("Reading the file…"):
        source.check()
        entries = read_source(source, lang=view.lang, options=view.text_options)
        items: list[Entry] = list(itertools.islice(entries, runs.MAX_SENTENCES + 1))
    if len(items) > runs.MAX_SENTENCES:
        raise InputError(
            f"This page takes up to {runs.MAX_SENTENCES:,} sentences. For more, use ssud evaluate or ssud parse."
        )
    readable = [item for item in items if isinstance(item, Sentence)]
    if not readable:  # before it takes the place of a run that is under way
        raise InputError(" ".join([f"No sentence of {source.name} can be read.", *map(str, items[:1])]))
    turns: list[ModelTurn] = []
    run: runs.Run[Parsed] = runs.Run(source.name, len(items) * len(plan.settings), plan, summary=turns)
    run.has_own_tags = any(any(sentence.tags) for sentence in readable)

    def keep(grid: Grid) -> Grid:
        run.results.append(turns[-1].add(grid))
        return grid

    def do(pipeline: Pipeline, progress: Progress) -> None:
        turns.append(ModelTurn(pipeline.settings, Evaluation(run.cells)))
        run.take(serial(pipeline, progress)(items, run.cells), keep, progress)

    view.treebank = runs.start(run, do, replaces=view.treebank)
    _CLOSER.set(view, "")
    sentences.PLACE.set(view, 0)


def _results(view: View, run: runs.Run[Parsed]) -> None:
    with run.lock:
        models: list[ModelResults] = [turn.so_far() for turn in run.summary if turn.parsed]
    reports = scores.reports_of(models)
    choices = {
        naming.tree_title(model.parsed[0].scores.cells[cell].provenance, [each.made for each in models]): (model, cell)
        for model in models
        for cell in model.cells
    }
    title = _CLOSER.get(view) if _CLOSER.get(view) in choices else list(choices)[len(models[0].cells) - 1]
    model, cell = choices[title]
    left, right = st.columns([1.15, 1], gap="medium") if reports else (st.container(), st.container())
    with left:
        st.subheader("Scores" if reports else "Trees", anchor=False)
        naming.made_by([each.made for each in models])
        if reports:
            scores.summary(reports)
        else:
            plain.note(NO_GOLD_TREES)
        naming.given(model.made, run.has_own_tags)
        _unscored(model, run.name)
    with right:
        if reports:
            scores.plots(reports, cell)
    if len(choices) > 1:
        binding = shell.bound("closer", title, functools.partial(_CLOSER.set, view))
        why = "For the plots, the sentences and the trees that you download."
        st.selectbox("Look closer at", list(choices), width=420, help=why, **binding)
    sentences.show(view, model, cell, run.has_own_tags)
    _downloads(models, model, cell, title)
    naming.statement([methods_sentence(m.made, cells=m.cells, has_own_tags=run.has_own_tags) for m in models])


def _unscored(model: ModelResults, run: str) -> None:
    errors = [row.gold for row in model.parsed if isinstance(row.gold, InputError)]
    if faults := [error for error in errors if model.report or not isinstance(error, NoGoldTree)]:
        with st.expander(f"{counted(len(faults), 'sentence')} parsed, but not scored", expanded=len(faults) < 4):
            paging.table([{"why": str(fault)} for fault in faults], f"unscored-{run}")


def _downloads(models: list[ModelResults], model: ModelResults, cell: Cell, title: str) -> None:
    def conllu() -> str:
        return "".join(row.scores.tree(cell).to_conllu() for row in model.parsed)

    def json() -> str:
        return "".join(to_json(row.scores.tree(cell) for row in model.parsed))

    st.subheader("Take it away", anchor=False)
    plain.text(f"The trees are those of {title}.")
    with st.container(horizontal=True):
        downloads.button("All trees, CoNLL-U", "trees.conllu", conllu, "Comments record the settings.")
        downloads.button("All trees, JSON", "trees.json", json, "Edges, scores, substitutes and settings.")
        if model.report:
            why = "A CSV for each table, and the whole report as JSON."
            downloads.button("All tables", "tables.zip", lambda: scores.tables_zip(models), why)
