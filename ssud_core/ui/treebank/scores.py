"""A corpus's scores as tables, charts and files. Several models give a table a column, and a chart more lines."""

import io
import json
import zipfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import streamlit as st

from ssud_core.base.wording import counted
from ssud_core.drawing.plots import Plot, Point
from ssud_core.io.csv_out import Record, csv_file, to_csv
from ssud_core.metrics.attachment import FAR
from ssud_core.readout.grid import Cell
from ssud_core.studies import evaluation
from ssud_core.studies.evaluation import CHAIN, cell_name
from ssud_core.ui import charts, naming, plain
from ssud_core.ui.treebank.corpus import ModelResults

_RELATIONS_PLOTTED = 15
_UNITS = 'Scores, recall, probabilities and "right" are in per cent. "edges", "gold edges" and "found" are counts.'

Reports = dict[str, dict[str, Any]]
"""By the model's name, which is empty if there is only one."""


def reports_of(models: Sequence[ModelResults]) -> Reports:
    names = naming.model_names([model.provenance for model in models]) if models[1:] else [""]
    return {name: model.report for name, model in zip(names, models, strict=True) if model.report}


def stacked(reports: Reports, rows_of: Callable[[dict[str, Any]], list[Record]]) -> list[Record]:
    """A run that has not ended has scored fewer sentences with its last model, and then the rows say how many."""
    is_uneven = len({report["sentences"] for report in reports.values()}) > 1
    rows = [
        ({"model": name} if name else {}) | ({"sentences": report["sentences"]} if is_uneven else {}) | row
        for name, report in reports.items()
        for row in rows_of(report)
    ]
    columns = dict.fromkeys(key for row in rows for key in row)
    return [{column: row.get(column) for column in columns} for row in rows]


def summary(reports: Reports) -> None:
    first = next(iter(reports.values()))
    rows = stacked(reports, evaluation.summary_rows)
    rows = [row | {"model": ""} if row["trees"] == CHAIN and "model" in row else row for row in rows]
    plain.table([row for number, row in enumerate(rows) if row not in rows[:number]])
    plain.table(stacked(reports, evaluation.further_rows))
    said = (
        f"UUAS is the per cent of {counted(first['edges'], 'gold edge')} found in "
        f"{counted(first['sentences'], 'sentence')}, without direction or punctuation. The chain links each word to "
        "the next. An interval that holds 0 shows no difference."
    )
    if "uas" in first["results"][0]:
        said += " UAS is the per cent of words with the right head, and LAS with the right label too."
    if "calibration" in first["results"][0]:
        said += " The calibration error is the mean gap, in points, between edges' probabilities and their accuracy."
    st.caption(said)


def _line(model: str, trees: object) -> str:
    return f"{model}, {trees}" if model and trees != CHAIN else str(trees)


def plots(reports: Reports, chosen: Cell) -> None:
    """The chosen k and layer beside its target-only; of several models, each one's nearest to it."""
    shown = {CHAIN: (next(iter(reports)), CHAIN)}
    for model, report in reports.items():
        cells = [(result["k"], result["layer"]) for result in report["results"]]
        k, layer = chosen if chosen in cells else (chosen[0], cells[-1][1])
        for cell in cells:
            if cell == (k, layer) or (cell == (0, layer) and not model):
                name = cell_name(*cell, report["settings"]["method"])
                shown[_line(model, name)] = model, name
    titles = ["By k and layer", "By relation", "By distance", "Adjacent or not"]
    reliability = stacked(reports, evaluation.reliability_rows)
    if reliability:
        titles.append("Calibration")
    tabs = st.tabs(titles)
    with tabs[0]:
        _by_cell(reports)
    with tabs[1]:
        rows = _recall(reports, "relation", shown)
        common = rows[:_RELATIONS_PLOTTED]
        series = {line: [row[line] for row in common] for line in shown}
        charts.plot(_plot([row["relation"] for row in common], series, "recall, %", is_joined=False), "by-relation")
        plain.table(rows)
    with tabs[2]:
        rows = _recall(reports, "distance", shown)
        distances = [f"{FAR}+" if row["distance"] == FAR else row["distance"] for row in rows]
        series = {line: [row[line] for row in rows] for line in shown}
        charts.plot(_plot(distances, series, "recall, %", x_unit="distance in words"), "by-distance")
        plain.table(rows)
    with tabs[3]:
        found = {line: _adjacency(reports[model], name) for line, (model, name) in shown.items()}
        series = {line: list(row.values()) for line, row in found.items()}
        charts.plot(_plot(found[CHAIN], series, "%", is_joined=False), "adjacency")
        plain.table(stacked(reports, evaluation.adjacency_rows))
    if reliability:
        with tabs[4]:
            _calibration(reliability, list(shown))


def _plot(xs: Iterable[object], series: Mapping[str, Sequence[Any]], unit: str, **options: Any) -> Plot:
    lines = ((name, tuple(None if y is None else Point(y) for y in ys)) for name, ys in series.items())
    return Plot("", unit, tuple(map(str, xs)), tuple(lines), **options)


def _adjacency(report: dict[str, Any], trees: str) -> dict[str, object]:
    return next(row for row in evaluation.adjacency_rows(report) if row.pop("trees") == trees)


def _by_cell(reports: Reports) -> None:
    first = next(iter(reports.values()))
    ks = list(dict.fromkeys(result["k"] for result in first["results"]))
    series = {CHAIN: [first["chain"]["uuas"]] * len(ks)}
    for model, report in reports.items():
        for result in report["results"]:
            name = _line(model, cell_name(None, result["layer"], report["settings"]["method"]))
            series.setdefault(name, []).append(result["uuas"])
    if ks == [None]:
        charts.plot(_plot([""], series, "UUAS", is_joined=False), "by-cell")
    else:
        charts.plot(_plot(ks, series, "UUAS", x_unit="substitutes per word, k", has_zero=False), "by-cell")


def _recall(reports: Reports, what: str, shown: dict[str, tuple[str, str]]) -> list[Record]:
    found = {model: {row[what]: row for row in evaluation.recall_rows(r, what)} for model, r in reports.items()}
    return [
        {what: key, "edges": row["edges"]}
        | {line: found[model].get(key, {}).get(name) for line, (model, name) in shown.items()}
        for key, row in next(iter(found.values())).items()
    ]


def _calibration(rows: list[Record], lines: Sequence[str]) -> None:
    points: dict[str, list[tuple[object, object]]] = {}
    for row in rows:
        if (line := _line(str(row.get("model", "")), row["trees"])) in lines:
            points.setdefault(line, []).append((row["mean probability, %"], row["right, %"]))
    charts.against_diagonal(points, "calibration", x="probability of an edge, %", y="right, %")
    st.caption("On the diagonal, edges are right as often as their probabilities say. Below it, they are too sure.")
    plain.table(rows)


def tables_zip(models: Sequence[ModelResults], about: Sequence[str]) -> bytes:
    """`about` is the paragraphs that say what made them."""
    reports = reports_of(models)
    sentences: list[Record] = []
    for model in models:
        names = {cell: cell_name(*cell, str(model.provenance.method)) for cell in model.cells}
        sentences += [
            ({"model": model.provenance.reader_name} if models[1:] else {})
            | {"id": row.scores.sentence.id, "text": row.scores.sentence.text, "gold edges": row.gold_edges}
            | {f"found: {name}": row.found[cell] for cell, name in names.items()}
            for row in model.parsed
            if row.found
        ]
    tables = {
        "scores": stacked(reports, evaluation.summary_records),
        "by-relation": stacked(reports, lambda report: evaluation.recall_rows(report, "relation")),
        "by-distance": stacked(reports, lambda report: evaluation.recall_rows(report, "distance")),
        "calibration": stacked(reports, evaluation.reliability_records),
        "sentences": sentences,
    }
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("about.txt", "\n\n".join([*about, _UNITS]) + "\n")
        for name, rows in tables.items():
            if rows:
                archive.writestr(f"{name}.csv", csv_file(to_csv(rows).encode()))
        for number, (model_name, report) in enumerate(reports.items(), 1):
            archive.writestr(f"report-{number}.json" if model_name else "report.json", json.dumps(report, indent=1))
    return output.getvalue()
