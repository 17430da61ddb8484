"""Item sets: across my conditions, how often are these two words linked?"""

import io
from collections.abc import Callable, Sequence

import pandas as pd
import streamlit as st

from ssud_core.base.progress import Progress
from ssud_core.base.resources import asset
from ssud_core.base.settings import MAX_UPLOAD_MB
from ssud_core.errors import InputError
from ssud_core.io.source import Source
from ssud_core.io.tables import Row, to_csv
from ssud_core.readout.grid import Grid
from ssud_core.running.corpus import serial
from ssud_core.running.pipeline import Pipeline
from ssud_core.studies import agreement
from ssud_core.studies.evaluation import cell_name
from ssud_core.studies.item_tables import OPTIONAL, REQUIRED, Item, read_items, to_items
from ssud_core.studies.items import Record, measure, rates, shown_rate
from ssud_core.ui import charts, downloads, plain, runs, shell
from ssud_core.ui.link import View

_TYPED, _UPLOADED, _AGREEMENT = "A table typed here", "A file", "The agreement example"
_COLUMNS_HELP = "Name a word by its spelling, or by its position counted from 1, punctuation included."
_ROWS_SHOWN = 300


def show(view: View) -> None:
    kind = st.radio(
        "Items",
        [_TYPED, _UPLOADED, _AGREEMENT],
        horizontal=True,
        key="item-source",
        persist_state="session",
        help="Where the items come from.",
    )
    read = {_TYPED: _typed, _UPLOADED: _uploaded, _AGREEMENT: _generated}[kind](view.lang)
    plan = runs.plan_controls(view, "items")
    if st.button("Run", type="primary", disabled=read is None) and read:
        with st.spinner("Reading the items…"):
            title, items = read()
        if not items or len(items) > runs.MAX_SENTENCES:
            raise InputError(f"This page takes from 1 to {runs.MAX_SENTENCES:,} items. For more, use ssud items.")
        view.items = _start(view, runs.Run(title, len(items), summary=kind == _AGREEMENT), items, plan)
        shell.publish(view)
    runs.watch(view.items, _results)


ReadItems = Callable[[], tuple[str, Sequence[Item | InputError]]]


def _typed(lang: str) -> ReadItems:
    st.caption(f"Edit the cells, add rows at the bottom, or paste from a spreadsheet. {_COLUMNS_HELP}")
    if "item-table" not in st.session_state:  # the editor forgets its changes when its page is left
        example = pd.read_csv(io.StringIO(asset("example-items.csv")), dtype=str)
        st.session_state.item_start = st.session_state.get("item_edited", example)
    table = st.data_editor(st.session_state.item_start, num_rows="dynamic", hide_index=True, key="item-table")
    st.session_state.item_edited = table.reset_index(drop=True)
    records = [
        {str(name): " ".join(cell.split()) for name, cell in row.items()} for row in table.fillna("").to_dict("records")
    ]
    downloads.button(
        "Save this table", "items.csv", lambda: to_csv([dict(row) for row in records]), "To upload another day."
    )
    return lambda: (
        "the table",
        to_items([Row(n, row) for n, row in enumerate(records, 1) if any(row.values())], lang),
    )


def _uploaded(lang: str) -> ReadItems | None:
    upload = st.file_uploader(
        f"CSV, TSV or Excel, with the columns {', '.join(OPTIONAL + REQUIRED)}",
        help=f"{_COLUMNS_HELP} Other columns are passed through.",
        max_upload_size=MAX_UPLOAD_MB,
    )
    if upload is None:
        return None
    return lambda: (upload.name, read_items(Source(upload.name, upload.getvalue()), lang))


def _generated(lang: str) -> ReadItems:
    st.caption(
        "The paper's experiment 2: is the main verb linked to its subject across a relative clause, as in "
        "*the baker that the nurses trust waits* and *the baker that trusts the nurses waits*?"
    )
    count = st.number_input(
        "Sentences of each kind", 1, 1_000, 10, width=220, help="They are generated from two templates."
    )
    return lambda: ("the agreement example", agreement.generated(count))


def _start(view: View, run: runs.Run[list[Record]], items: Sequence[Item | InputError], plan: runs.Plan) -> str:
    def keep(outcome: tuple[Grid, list[Record]]) -> Grid:
        run.results.append(outcome[1])
        return outcome[0]

    def do(pipeline: Pipeline, progress: Progress) -> None:
        runner = serial(pipeline, progress)
        outcomes = (
            agreement.measure_agreement(items, pipeline, runner, run.cells)
            if run.summary
            else measure(items, runner, run.cells)
        )
        run.take(outcomes, keep, progress)

    return runs.start(run, plan, do, replaces=view.items)


def _results(run: runs.Run[list[Record]]) -> None:
    records = [record for item in list(run.results) for record in item]
    st.subheader("How often the two words are linked", anchor=False)
    measures = {title: name for name, title in agreement.MEASURES.items()}
    chosen = (
        measures[
            st.radio(
                "The verb is linked to the subject's", list(measures), horizontal=True, help="The paper counts either."
            )
        ]
        if run.summary
        else "linked"
    )
    found = rates(records, chosen)
    series: dict[str, list[Record]] = {}
    for cell in run.cells:
        series[cell_name(*cell, str(records[0]["method"]))] = [row for row in found if (row["k"], row["layer"]) == cell]
    left, right = st.columns(2, gap="large")
    with left:
        charts.intervals(series, "rates", y="linked, % with 95% interval")
    with right:
        plain.table(
            [
                {"condition": row["condition"], "trees": name, "linked, %": shown_rate(row)}
                for name, rows in series.items()
                for row in rows
            ]
        )
    if run.summary:
        st.subheader("Does the edge go with the right verb form?", anchor=False)
        st.caption(
            "With the verb masked: how often the model prefers the form that agrees, when the tree has the edge "
            "and when it does not."
        )
        plain.table(agreement.report_rows(agreement.report(records)))
    st.subheader("Every item", anchor=False)
    st.caption(
        "A positive margin is by how much the edge wins; a negative one, by how much it loses. The path length "
        "counts the edges between the words."
    )
    plain.table([dict(list(record.items())[:13]) for record in records[:_ROWS_SHOWN]])
    with st.container(horizontal=True):
        downloads.button(
            "Results CSV",
            "results.csv",
            lambda: to_csv(records),
            "A row for each item, condition, k and layer, for R or pandas.",
        )
        downloads.button(
            "Rates CSV",
            downloads.csv_name("rates", run.provenance),
            lambda: to_csv(found),
            "The rates and intervals that are plotted.",
        )
