"""The results of a run on items: how often each condition's two words are linked, and every item's row."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean

import streamlit as st

from ssud_core.io.tables import to_csv
from ssud_core.studies.contrasts import reader_of
from ssud_core.studies.evaluation import cell_name
from ssud_core.studies.items import Record, rates, shown_rate, with_factors
from ssud_core.studies.study_plots import brief_names
from ssud_core.syntax.provenance import Provenance
from ssud_core.ui import charts, downloads, paging, plain

_EXPLAINED = {
    "margin": "A positive margin is by how much the edge wins; a negative one, by how much it loses.",
    "path_length": "The path length counts the edges between the words.",
    "probability": "The probability is that of an edge between them, over all trees.",
    "direction": "Direction and label are those of the best tree, where it links them.",
}


def trees_name(row: Record, made: Provenance) -> str:
    k, layer = (value if isinstance(value, int) else None for value in (row["k"], row["layer"]))
    name = cell_name(k, layer, str(made.method))
    return (
        f"{row['model']}, {name}" if "model" in row and "item" not in row else name
    )  # a rate names it only among several


def _by_model(records: Sequence[Record]) -> list[tuple[Record, list[Record]]]:
    """Each model's records, with the column that names it if there are several."""
    groups = defaultdict(list)
    for record in records:
        groups[reader_of(record)].append(record)
    names = brief_names(groups)
    return [({"model": names[model]} if len(groups) > 1 else {}, own) for model, own in groups.items()]


def model_rates(records: Sequence[Record]) -> list[Record]:
    return [named | row for named, own in _by_model(records) for row in rates(own)]


def chart(found: Sequence[Record], made: Provenance) -> None:
    series: dict[str, list[Record]] = {}
    for row in found:
        series.setdefault(trees_name(row, made), []).append(row)
    charts.intervals(series, "rates", y="linked, % with 95% interval")


def rate_rows(records: Sequence[Record], made: Provenance) -> list[Record]:
    """With the mean probability and the commonest direction and label, where the method gives them."""
    groups = defaultdict(list)
    for record in records:
        groups[reader_of(record), record["condition"], record["k"], record["layer"]].append(record)
    rows = []
    for found, group in zip(model_rates(records), groups.values(), strict=True):
        row = {"condition": found["condition"], "trees": trees_name(found, made), "linked, %": shown_rate(found)}
        if chances := [chance for record in group if isinstance(chance := record["probability"], float)]:
            row["mean probability"] = f"{fmean(chances):.2f}"
        if any(record["direction"] for record in records):
            arcs = Counter(f"{record['direction']}, {record['label']}" for record in group if record["direction"])
            row["commonest arc"] = "".join(f"{arc} ({count})" for arc, count in arcs.most_common(1))
        rows.append(row)
    return rows


def answer(records: Sequence[Record], made: Provenance) -> None:
    chart(model_rates(records), made)
    plain.table(rate_rows(records, made))


def every_item(records: Sequence[Record], made: Provenance, run: str, renamed: dict[str, str]) -> None:
    """Without the settings, which all rows share, and without the columns that the method leaves empty."""
    st.subheader("Every item", anchor=False)
    shared = made.columns().keys() - {"k", "layer", *["model"] * (len(_by_model(records)) > 1)}
    columns = [name for name in records[0] if name not in shared and any(r.get(name) is not None for r in records)]
    st.caption(" ".join(text for name, text in _EXPLAINED.items() if name in columns))
    titles = {name: renamed.get(name, name) for name in columns}
    paging.table([{title: record.get(name) for name, title in titles.items()} for record in records], f"items-{run}")


def buttons(records: Sequence[Record], found: Sequence[Record], made: Provenance) -> None:
    """To be drawn in a horizontal container."""
    why = "A row for each model, item, condition, k and layer, for R or pandas."
    downloads.button("Results CSV", "results.csv", lambda: to_csv(with_factors(records)), why)
    why = "The rates and intervals that are plotted."
    downloads.button("Rates CSV", downloads.csv_name("rates", made), lambda: to_csv(found), why)
