"""The controls that say what each column of an uploaded table is, and the preview of what the model will read."""

from collections.abc import Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ssud_core.io.tables import Table
from ssud_core.studies.stimulus_columns import Columns
from ssud_core.studies.study import Link, Stimulus, Study
from ssud_core.ui import plain
from ssud_core.ui.control_names import COLUMN_ROLES

PREVIEWED = 4
_WAYS = {"regions": "Regions", "sentences": "Whole sentences", "pairs": "Minimal pairs"}


def choose(table: Table, usual: Columns, key: str) -> tuple[Columns, DeltaGenerator]:
    """Each control starts from `usual`, and `key` names the table's layout. Also gives the place for the preview."""

    def one(role: str, default: str | None, why: str) -> str | None:
        # Only a box with no index can be cleared, so its first value comes through the state.
        st.session_state.setdefault(f"{role}-{key}", default)
        return st.selectbox(COLUMN_ROLES[role], table.columns, None, placeholder="none", help=why, key=f"{role}-{key}")

    def several(role: str, default: Sequence[str], why: str, name: str = "") -> tuple[str, ...]:
        label, own_key = COLUMN_ROLES[role], f"{name or role}-{key}"
        return tuple(st.multiselect(label, table.columns, default, placeholder="none", help=why, key=own_key))

    usual_way = "pairs" if usual.good else "sentences" if usual.sentences else "regions"
    way = st.radio(
        "The model reads",
        list(_WAYS),
        list(_WAYS).index(usual_way),
        _WAYS.__getitem__,
        horizontal=True,
        key=f"way-{key}",
    )
    regions: tuple[str, ...] = ()
    sentences: tuple[str, ...] = ()
    good = bad = label = None
    if way == "regions":
        regions = several("regions", usual.regions, "The parts of the sentence, in this order.")
    elif way == "sentences":
        sentences = several("sentence-column", usual.sentences, "One column, or one for each condition.")
    else:
        with st.container(horizontal=True):
            good = one("good", usual.good, "A pair passes if this sentence has the lower surprisal.")
            bad = one("bad", usual.bad, "The other sentence of each pair.")
    if good or bad or len(sentences) > 1:
        why = "Only if those columns hold part of each sentence: the rest of it, which the conditions share."
        regions = several("regions", usual.regions if usual.alternatives else (), why, "frame")
    place = st.container()
    with st.container(horizontal=True):
        item = one("item-column", usual.item, "Conditions are compared within each item. With none, rows are numbered.")
        condition = several("condition-column", usual.condition, "One column, or one for each factor.")
    with st.container(horizontal=True):
        if way != "pairs" and len(sentences) <= 1:
            why = "True or false: whether the row has the good sentence of a minimal pair."
            label = one("label-column", usual.label, why)
        why = "The two columns that name the words whose edge is measured, by spelling or by position from 1."
        pair = several("word-columns", usual.pair, why)
    chosen = Columns(
        item=item, condition=condition, regions=regions, sentences=sentences, good=good, bad=bad, label=label, pair=pair
    )
    return chosen, place


def preview(study: Study, table: Table, columns: Columns) -> None:
    rows = [_previewed(stimulus) for stimulus in study.stimuli[:PREVIEWED]]
    if problem := next((row for row in study.rows[:PREVIEWED] if not isinstance(row, Stimulus)), None):
        plain.note(problem)
    plain.table(rows)
    if passed := [column for column in table.columns if column not in columns.named]:
        plain.text(f"Not read, and passed through to the results: {', '.join(passed)}.")


def _previewed(stimulus: Stimulus) -> dict[str, str]:
    row = {"item": stimulus.item, "condition": stimulus.condition}
    if not isinstance(link := stimulus.link, Link):
        return row | {"the model will read": stimulus.passage().text}
    ends = (" ".join(link.sentence.forms[word] for word in end) for end in (link.firsts, link.seconds))
    return row | {"the model will read": link.sentence.text, "edge": " – ".join(ends)}
