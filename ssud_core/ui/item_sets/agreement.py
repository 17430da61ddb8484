"""What the agreement example adds to a study's results: what its hits are, the paper's figures, and the verb."""

from collections.abc import Sequence

import streamlit as st

from ssud_core.base.wording import counted
from ssud_core.studies.agreement import WHY_BY_NUMBER, report, report_rows
from ssud_core.studies.evaluation import cell_name
from ssud_core.studies.observations import Observation
from ssud_core.ui import plain

_PAPER = {
    "object relative": {0: 71.1, 1: 71.2, 3: 72.4, 5: 75.3, 10: 79.5},
    "subject relative": {0: 54.7, 1: 57.9, 3: 60.1, 5: 61.2, 10: 63.0},
}
"""Its table 5, by k."""


def meaning(observations: Sequence[Observation]) -> str:
    """Of the last k and layer."""
    links = [observation.links[-1] for observation in observations]
    noun = sum(link.is_linked for link in links)
    determiner = sum(link.is_determiner_linked and not link.is_linked for link in links)
    said = (
        f"With {cell_name(*links[0].cell, str(links[0].provenance.method))}, the verb is linked to its subject's noun "
        f'in {noun:,} of {counted(len(links), "sentence")}, and in {determiner:,} more only to "the", the first word. '
        "The paper counts either as a hit."
    )
    if noun < determiner:
        said += " So most hits here are not edges to the noun that the verb agrees with."
    return said


def statement(observations: Sequence[Observation]) -> str:
    return (
        f"The input was {counted(len(observations), 'sentence')} with a relative clause, made by filling the two "
        "templates of Marvin & Linzen (2018) with SSUD Explorer's own word lists. Each word had the tag of its slot. "
        "The main verb counted as linked to its subject if the tree had an edge to the subject's noun or, in a second "
        "measure, to the noun or its determiner. The preference for the verb form that agrees was its log probability "
        "less the other form's: with the verb masked, or for a causal model after the words before it."
    )


def in_the_paper(condition: str, k: int | None) -> float | str:
    return "—" if k is None else _PAPER[condition].get(k, "—")


def details(observations: Sequence[Observation]) -> None:
    st.caption(
        "The paper's figures count the noun or its determiner. They are for layer 10 of bert-base-uncased and the "
        "recipe published, on 1,000 other sentences of each kind from the same templates."
    )
    if all(each.verb is None or each.verb.log_odds is None for each in observations):
        return
    st.subheader("Does the edge go with the right verb form?", anchor=False)
    st.caption(
        "How often the model prefers the verb form that agrees, when the tree has the edge and when it does not. "
        f"{WHY_BY_NUMBER} Even then it is only a correlation. To see whether the model uses the edge, cut the verb off "
        "from the subject, above."
    )
    plain.table(report_rows(report(observations)))
