"""Treebank: how good is it on my corpus, where does it fail, and can I have all the trees?"""

import io
import itertools
import json
import zipfile
from dataclasses import dataclass
from typing import Any

import streamlit as st

from ssud_core.base.progress import Progress
from ssud_core.base.resources import asset
from ssud_core.base.settings import MAX_UNPACKED_MB, MAX_UPLOAD_MB
from ssud_core.errors import InputError
from ssud_core.io.json_out import to_json
from ssud_core.io.sentences import read_source
from ssud_core.io.source import Source
from ssud_core.io.tables import to_csv
from ssud_core.metrics.attachment import FAR, NoGoldTree, chain_tree, content_edges, gold_tree
from ssud_core.readout.grid import Cell, Grid
from ssud_core.running.corpus import Entry, serial
from ssud_core.running.pipeline import Pipeline
from ssud_core.studies import evaluation
from ssud_core.studies.evaluation import Evaluation, cell_name
from ssud_core.syntax.edits import Edits
from ssud_core.syntax.plain_tree import PlainTree
from ssud_core.ui import charts, controls, diagrams, downloads, plain, runs, shell
from ssud_core.ui.link import MAX_TEXT, View

_RELATIONS_PLOTTED = 15


@dataclass(frozen=True)
class Parsed:
    scores: Grid
    gold: PlainTree | InputError
    found: dict[Cell, int]


def show(view: View) -> None:
    upload = st.file_uploader(
        "Your corpus: CoNLL-U, CoNLL-U Plus, CoNLL-X or plain text, gzipped or not",
        help=f"UTF-8, up to {MAX_UPLOAD_MB} MB ({MAX_UNPACKED_MB} MB unpacked) and {runs.MAX_SENTENCES:,} sentences. "
        "The command line has no limit on sentences. Scores need gold heads; without them you still get the trees.",
        max_upload_size=MAX_UPLOAD_MB,
    )
    plan = runs.plan_controls(view, "treebank")
    source = None
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Run on my corpus", type="primary", disabled=upload is None) and upload:
            source = Source(upload.name, upload.getvalue())
        if st.button(
            "Run on the example", help="Eight short sentences with model-labelled trees: a demonstration only."
        ):
            source = Source("the example", asset("example.conllu").encode())
        st.caption("On a laptop, k = 10 takes some seconds a sentence; k = 0 does many sentences a second.")
    if source:
        view.treebank = _start(view, source, plan)
        shell.publish(view)
    runs.watch(view.treebank, lambda run: _results(view, run))


def _start(view: View, source: Source, plan: runs.Plan) -> str:
    with st.spinner("Reading the file…"):
        source.check()
        items: list[Entry] = list(itertools.islice(read_source(source, lang=view.lang), runs.MAX_SENTENCES + 1))
    if len(items) > runs.MAX_SENTENCES:
        raise InputError(
            f"This page takes up to {runs.MAX_SENTENCES:,} sentences. For more, use ssud evaluate or ssud parse."
        )
    run: runs.Run[Parsed] = runs.Run(source.name, len(items))

    def keep(scores: Grid) -> Grid:
        try:
            gold = gold_tree(scores.sentence)
            run.results.append(Parsed(scores, gold, run.summary.add(scores, gold)))
        except InputError as error:
            run.results.append(Parsed(scores, error, {}))
        return scores

    def do(pipeline: Pipeline, progress: Progress) -> None:
        run.summary = Evaluation(run.cells)
        run.take(serial(pipeline, progress)(items, run.cells), keep, progress)

    return runs.start(run, plan, do, replaces=view.treebank)


def _results(view: View, run: runs.Run[Parsed]) -> None:
    with run.lock:
        parsed = list(run.results)
        report = run.summary.report() if run.summary.chain.gold else None
    faults = [
        row.gold
        for row in parsed
        if isinstance(row.gold, InputError) and (report or not isinstance(row.gold, NoGoldTree))
    ]
    plain.table([{"parsed, but not scored": str(fault)} for fault in faults[:200]])
    if report is None:
        plain.note(evaluation.NO_GOLD_TREES)
    else:
        st.subheader("Scores", anchor=False)
        st.caption(
            f"UUAS is the per cent of {report['edges']:,} gold edges found in {report['sentences']:,} sentences, "
            "without "
            "direction or punctuation. The chain links each word to the next. An interval that holds 0 shows no "
            "difference."
        )
        plain.table(evaluation.summary_rows(report))
    method = str(run.provenance.method)
    names = {cell_name(*cell, method): cell for cell in run.cells}
    name = st.selectbox(
        "Look closer at",
        list(names),
        len(names) - 1,
        width=320,
        key=f"cell-{run.name}",
        help="For the plots, the sentences and the trees that you download.",
    )
    cell = names[name]
    if report:
        _plots(report, ["chain baseline", *[n for n, other in names.items() if other in (cell, (0, cell[1]))]])
    _sentences(view, run.name, parsed, cell, name)
    st.subheader("Take it away", anchor=False)
    with st.container(horizontal=True):
        downloads.button(
            "All trees, CoNLL-U",
            "trees.conllu",
            lambda: "".join(row.scores.tree(cell).to_conllu() for row in parsed),
            "For the k and layer chosen above.",
        )
        downloads.button(
            "All trees, JSON",
            "trees.json",
            lambda: "".join(to_json(row.scores.tree(cell) for row in parsed)),
            "For the k and layer chosen above.",
        )
        if report:
            downloads.button(
                "All tables",
                "tables.zip",
                lambda: _tables(report, parsed, names),
                "A CSV for each table, and the whole report as JSON.",
            )


def _plots(report: dict[str, Any], shown: list[str]) -> None:
    by_cell, by_relation, by_distance, adjacency = st.tabs(
        ["By k and layer", "By relation", "By distance", "Adjacent or not"]
    )
    with by_cell:
        ks = list(dict.fromkeys(result["k"] for result in report["results"]))
        series = {"chain baseline": [report["chain"]["uuas"]] * len(ks)}
        for result in report["results"]:
            series.setdefault(cell_name(None, result["layer"], report["settings"]["method"]), []).append(result["uuas"])
        charts.lines(["none" if k is None else k for k in ks], series, "by-cell", x="substitutes per word, k", y="UUAS")
    with by_relation:
        rows = evaluation.recall_rows(report, "relation")
        common = rows[:_RELATIONS_PLOTTED]
        charts.bars(
            [row["relation"] for row in common],
            {n: [row[n] for row in common] for n in shown},
            "by-relation",
            y="recall, %",
        )
        plain.table(rows)
    with by_distance:
        rows = evaluation.recall_rows(report, "distance")
        distances = [f"{FAR}+" if row["distance"] == FAR else row["distance"] for row in rows]
        charts.lines(
            distances, {n: [row[n] for row in rows] for n in shown}, "by-distance", x="distance in words", y="recall, %"
        )
        plain.table(rows)
    with adjacency:
        rows = evaluation.adjacency_rows(report)
        series = {str(row["trees"]): list(row.values())[1:] for row in rows if row["trees"] in shown}
        charts.bars(list(rows[0])[1:], series, "adjacency", y="%")
        plain.table(rows)


def _gain(row: Parsed, cell: Cell) -> int:
    """In gold edges, over target-only if that was run too, and otherwise over the chain."""
    if isinstance(row.gold, InputError):
        return 0
    if cell[0] and (0, cell[1]) in row.found:
        return row.found[cell] - row.found[0, cell[1]]
    return row.found[cell] - len(content_edges(row.gold) & set(chain_tree(row.gold.sentence).edges))


def _sentences(view: View, run: str, parsed: list[Parsed], cell: Cell, name: str) -> None:
    st.subheader("Sentence by sentence", anchor=False)
    has_target = bool(cell[0]) and (0, cell[1]) in parsed[0].scores.cells
    signs = {"File order": 0, "Largest gain": -1, "Largest loss": 1}
    gains = [_gain(row, cell) for row in parsed]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        order = st.selectbox(
            "Sort by",
            list(signs),
            width=180,
            help=f"Gold edges gained over {'target-only' if has_target else 'the chain'}.",
        )

        def label(number: int) -> str:
            sentence, gain = parsed[number].scores.sentence, f"{gains[number]:+d} · " if parsed[number].found else ""
            return f"{gain}{sentence.id} · {sentence.text[:150]}"

        numbers = sorted(range(len(parsed)), key=lambda number: signs[order] * gains[number])
        row = parsed[st.selectbox("Sentence", numbers, format_func=label, key=f"sentence-{run}-{order}-{name}")]
        sentence = row.scores.sentence
        if st.button("Open in Explore", disabled=len(sentence.text) > MAX_TEXT):
            controls.set_text(view, sentence.text)
            view.sentence = 1
            view.edit(Edits(words=tuple((word.form, word.upos) for word in sentence.words)))
            known = {
                "k": cell[0],
                "layer": cell[1],
                "recipe": row.scores.provenance.recipe,
                "model": row.scores.provenance.model,
            }
            view.update({key: value for key, value in known.items() if value is not None})
            st.switch_page(shell.PAGES["Explore"])
    trees: dict[str, PlainTree] = {cell_name(0, cell[1]): row.scores.tree((0, cell[1]))} if has_target else {}
    trees[name] = row.scores.tree(cell)
    if isinstance(row.gold, PlainTree):
        diagrams.against_gold(trees, row.gold, "sentence-trees")
    else:
        diagrams.trees(list(trees.values()), list(trees), "sentence-trees")


def _tables(report: dict[str, Any], parsed: list[Parsed], names: dict[str, Cell]) -> bytes:
    sentences: list[dict[str, object]] = [
        {"id": row.gold.sentence.id, "text": row.gold.sentence.text, "gold edges": len(content_edges(row.gold))}
        | {f"found: {name}": row.found[cell] for name, cell in names.items()}
        for row in parsed
        if isinstance(row.gold, PlainTree)
    ]
    tables = {
        "scores": evaluation.summary_records(report),
        "by-relation": evaluation.recall_rows(report, "relation"),
        "by-distance": evaluation.recall_rows(report, "distance"),
        "sentences": sentences,
    }
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, rows in tables.items():
            archive.writestr(f"{name}.csv", to_csv(rows))
        archive.writestr("report.json", json.dumps(report, indent=1))
    return output.getvalue()
