"""The results of the agreement example, by both measures and beside the paper's."""

from collections.abc import Sequence

import streamlit as st

from ssud_core.base.wording import counted
from ssud_core.studies.agreement import MEASURES, WHY_BY_NUMBER, report, report_rows
from ssud_core.studies.items import Record, rates, shown_rate
from ssud_core.syntax.provenance import Provenance
from ssud_core.ui import plain
from ssud_core.ui.item_sets import links

COLUMNS = {name: f"linked to {title}" for name, title in MEASURES.items()}
"""On the page, a bare "linked" would pass for the paper's measure."""
_PAPER = {
    "object relative": {0: 71.1, 1: 71.2, 3: 72.4, 5: 75.3, 10: 79.5},
    "subject relative": {0: 54.7, 1: 57.9, 3: 60.1, 5: 61.2, 10: 63.0},
}
"""Its table 5, by k."""


def are_its(records: Sequence[Record]) -> bool:
    return "prefers_right_verb" in records[0]


def both_rates(records: Sequence[Record]) -> list[Record]:
    return [{**row, "measure": title} for name, title in MEASURES.items() for row in rates(records, name)]


def meaning(records: Sequence[Record], made: Provenance) -> str:
    """Of the last k and layer."""
    last = [r for r in records if (r["k"], r["layer"]) == (records[-1]["k"], records[-1]["layer"])]
    either, noun = (sum(bool(record[name]) for record in last) for name in ("noun_or_determiner", "linked"))
    said = (
        f"With {links.trees_name(last[0], made)}, the verb is linked to its subject's noun in {noun:,} of "
        f'{counted(len(last), "sentence")}, and in {either - noun:,} more only to "the", the first word. '
        "The paper counts either as a hit."
    )
    if noun < either - noun:
        said += " So most hits here are not edges to the noun that the verb agrees with."
    return said


def rows(records: Sequence[Record], made: Provenance) -> list[Record]:
    papers: dict[object, float] = {(kind, k): rate for kind, by_k in _PAPER.items() for k, rate in by_k.items()}
    return [
        {
            "condition": either["condition"],
            "trees": links.trees_name(either, made),
            "noun alone, %": shown_rate(noun),
            "noun or determiner, %": shown_rate(either),
            "in the paper, %": papers.get((either["condition"], either["k"]), "—"),
        }
        for either, noun in zip(rates(records, "noun_or_determiner"), rates(records), strict=True)
    ]


def answer(records: Sequence[Record], made: Provenance) -> None:
    plain.text(meaning(records, made))
    links.chart([{**row, "condition": f"{row['condition']}:\n{row['measure']}"} for row in both_rates(records)], made)


def details(records: Sequence[Record], made: Provenance) -> None:
    plain.table(rows(records, made))
    st.caption(
        "The paper's figures count the noun or its determiner. They are for layer 10 of bert-base-uncased and the "
        "recipe published, on 1,000 other sentences of each kind from the same templates."
    )
    if all(record["prefers_right_verb"] is None for record in records):
        return
    st.subheader("Does the edge go with the right verb form?", anchor=False)
    st.caption(
        "How often the model prefers the verb form that agrees, when the tree has the edge and when it does not. "
        + WHY_BY_NUMBER
    )
    plain.table(report_rows(report(records)))
