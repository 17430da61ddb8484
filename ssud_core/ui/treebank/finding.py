"""Find and count: the arcs of a saved treebank that match a filter, their trees, and their order and length."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from ssud_core.base.settings import MAX_WORDS
from ssud_core.base.wording import counted, isolated
from ssud_core.drawing.plots import Plot, Point
from ssud_core.io.csv_out import Record, to_csv
from ssud_core.io.word_lists import split_list
from ssud_core.metrics.attachment import FAR
from ssud_core.metrics.intervals import with_interval
from ssud_core.readout.diagram_data import tree_data
from ssud_core.reviewing import arcs as counting
from ssud_core.reviewing.arcs import CHECKED, HEAD_FIRST, HEAD_LAST, UNCHECKED, ArcFilter, ArcStatistic
from ssud_core.reviewing.store import Store
from ssud_core.sentence import UPOS
from ssud_core.syntax.plain_tree import edge
from ssud_core.ui import charts, checks, diagrams, downloads, plain, shell, subpages
from ssud_core.ui.kept import Kept
from ssud_core.ui.treebank import background, library
from ssud_core.ui.view import View

_TREES_A_PAGE, _RELATIONS_PLOTTED = 4, 15
_ANY, _ALL = "any", "all of these"
_STATUSES = (CHECKED, UNCHECKED)
"""Plots have both, so that each keeps its colour."""
_CROSSING = {"crossing": True, "not crossing": False}
_JUDGED = {"with none": False, "with *, ? or another": True}
_TAGS = checks.several(checks.one_of(*UPOS), len(UPOS))
_LENGTH = checks.optional(checks.number(1, MAX_WORDS))
_CAUTION = (
    "The root and punctuation are left out. Intervals are 95%, and allow for arcs that share a sentence, but not for "
    "the parser's errors. Checked trees are no random sample if the least sure came first, so the two kinds may differ "
    "in their sentences as well as in their accuracy."
)


def show(view: View) -> None:
    store = library.opened(view)
    if store is None:
        return
    with shell.fresh("finding", store.name):
        background.keep_going(store)
        with st.spinner("Listing the arcs…"):
            arcs = counting.arcs_in(store)
        wanted = _filter(view, arcs)
        found = wanted.matching(arcs)
        _summary(view, store, arcs, found)
        if len(found):
            _answer(view, store, found, wanted)
        progress = st.container(key="waiting").empty()
    background.watch(store, progress)


def _filter(view: View, arcs: pd.DataFrame) -> ArcFilter:
    def several(label: str, name: str, options: Sequence[str], check: checks.Check, why: str) -> tuple[str, ...]:
        kept: Kept[tuple[str, ...]] = Kept(f"find.{name}", (), check)
        offered = list(dict.fromkeys([*options, *kept.get(view)]))
        return tuple(st.multiselect(label, offered, placeholder=_ANY, help=why, width=210, **kept.bound(view)))

    def forms(label: str, name: str) -> tuple[str, ...]:
        kept = Kept(f"find.{name}", "", checks.text(500))
        binding = kept.field(view)
        why = "One or more whole words, between commas. Capitals do not matter."
        typed = st.text_input(label, placeholder=_ANY, help=why, width=210, max_chars=500, **binding)
        listed = tuple(form.strip() for form in split_list(typed) if form.strip())
        return listed or tuple(typed.split())  # a comma alone is a form

    def one(label: str, name: str, options: Sequence[str], why: str) -> str | None:
        kept = Kept(f"find.{name}", _ANY, checks.one_of(_ANY, *options))
        chosen = st.selectbox(label, [_ANY, *options], help=why, width=210, **kept.bound(view))
        return None if chosen == _ANY else chosen

    def either(label: str, name: str, meanings: Mapping[str, bool], why: str) -> bool | None:
        chosen = one(label, name, list(meanings), why)
        return None if chosen is None else meanings[chosen]

    def length(label: str, name: str) -> int | None:
        kept: Kept[int | None] = Kept(f"find.{name}", None, _LENGTH)
        why = "Neighbours are 1 apart. Punctuation is not counted."
        st.number_input(label, 1, MAX_WORDS, None, placeholder=_ANY, help=why, width=210, **kept.bound(view))
        return kept.get(view)

    labels = sorted({*arcs.label.unique(), *arcs.relation.unique()})
    with st.container(horizontal=True, vertical_alignment="bottom"):
        why = "A label with no subtype takes in its subtypes."
        return ArcFilter(
            labels=several("Label", "labels", labels, checks.several(checks.text(80), 99), why),
            tags=several("Dependent's tag", "tags", UPOS, _TAGS, "The dependent is the word that the arc points at."),
            forms=forms("Dependent's form", "forms"),
            head_tags=several("Head's tag", "head_tags", UPOS, _TAGS, "The head is the word that the arc comes from."),
            head_forms=forms("Head's form", "head_forms"),
            direction=one("Direction", "direction", [HEAD_FIRST, HEAD_LAST], "In the order in which words are read."),
            shortest=length("Length from", "shortest"),
            longest=length("Length up to", "longest"),
            crossing=either("Crossing", "crossing", _CROSSING, "Non-projective arcs."),
            status=one("Trees", "status", _STATUSES, "Unchecked trees are the parser's guesses."),
            has_judgement=either("Judgement", "judged", _JUDGED, "At a sentence's start."),
        )


def _summary(view: View, store: Store, arcs: pd.DataFrame, found: pd.DataFrame) -> None:
    checked = int((found.status == CHECKED).sum())
    said = (
        f"{isolated(store.about.title)}: {len(found):,} of {counted(len(arcs), 'arc')}, in "
        f"{counted(found.sentence.nunique(), 'sentence')}. {checked:,} in checked trees, {len(found) - checked:,} in "
        "unchecked ones."
    )
    if judged := found[found.judgement != ""].sentence.nunique():
        said += f" With a judgement such as *, and counted too: {counted(judged, 'sentence')}."
    if bare := len(store.drafts) - arcs.sentence.nunique():
        said += f" With no tree yet, and not searched: {counted(bare, 'sentence')}."
    with st.container(horizontal=True, vertical_alignment="center"):
        plain.text(said)
        why = "A row for each matching arc. Its probability is the parser's, given what was fixed."
        downloads.button(
            "Download the arcs", "arcs.csv", lambda: to_csv(counting.records_of(found)), why, disabled=found.empty
        )
        st.button("Other treebanks", on_click=library.turn_to, args=(view, ""))


def _answer(view: View, store: Store, found: pd.DataFrame, wanted: ArcFilter) -> None:
    def order(_: View) -> None:
        _counts(found, counting.head_first, "head first, %", "word-order", ".0f")

    def lengths(_: View) -> None:
        _counts(found, counting.mean_length, "mean length, in words", "lengths", ".2f")
        _length_shares(counting.between_words(found))

    def trees(view: View) -> None:
        _trees(view, store, found, wanted)

    views = {"trees": ("Matching trees", trees), "order": ("Word order", order), "length": ("Lengths", lengths)}
    subpages.show(view, "find", views)


def _trees(view: View, store: Store, found: pd.DataFrame, wanted: ArcFilter) -> None:
    def correct(number: int) -> None:
        library.NUMBER.set(view, number)
        subpages.turn_to(view, "treebank", "review")

    numbers, start = found.sentence.unique().tolist(), 0
    if len(numbers) > _TREES_A_PAGE:
        start = (_page(-(-len(numbers) // _TREES_A_PAGE), (store.name, wanted)) - 1) * _TREES_A_PAGE
    for place, number in enumerate(numbers[start : start + _TREES_A_PAGE]):
        draft, own = store.drafts[number - 1], found[found.sentence == number]
        if tree := draft.shown:
            pairs = zip(own.position, own.head_position, strict=True)
            marked = [edge(word - 1, head - 1) for word, head in pairs if head and wanted != ArcFilter()]
            title = f"Sentence {number:,}, {own.status.iloc[0]}"
            data = tree_data(tree, title, differing=marked)
            diagrams.mount(f"match-{place}", {"trees": [data], "key": ["other arcs", "matches"]})
            st.button(f"Correct sentence {number:,}", on_click=correct, args=(number,))


def _page(pages: int, search: object) -> int:
    """It is still the same after a match has been corrected."""
    last, page = st.session_state.get("matches_page", (None, 1))
    page = st.pagination(pages, default=min(page, pages) if search == last else 1, key=f"matches-{search}")
    st.session_state.matches_page = search, page
    return page


def _counts(
    found: pd.DataFrame,
    measure: Callable[[pd.DataFrame], dict[tuple[str, str], ArcStatistic]],
    unit: str,
    name: str,
    form: str,
) -> None:
    arcs = counting.between_words(found)
    if arcs.empty:
        plain.note("The root and punctuation have no order or length that is counted.")
        return
    estimates = measure(arcs.assign(relation=_ALL)) | measure(arcs)
    relations = arcs.relation.value_counts().index.tolist()
    relations = [_ALL, *relations] if len(relations) > 1 else relations
    statuses = sorted(arcs.status.unique())
    plotted = relations[:_RELATIONS_PLOTTED]
    lines = tuple((status, tuple(_point(estimates.get((each, status))) for each in plotted)) for status in _STATUSES)
    charts.plot(Plot("", unit, tuple(plotted), lines, is_joined=False), name)
    st.caption(_CAUTION)
    plain.table([_row(relation, statuses, estimates, unit, form) for relation in relations])
    records: list[Record] = [
        {"relation": relation, "status": status, "arcs": own.arcs, unit: round(own.value, 3)}
        | {end: None if at is None else round(at, 3) for end, at in zip(("low", "high"), own.interval, strict=True)}
        for (relation, status), own in estimates.items()
        if relation in relations
    ]
    downloads.button("Download this table", f"{name}.csv", lambda: to_csv(records), "With each interval's ends.")


def _point(estimate: ArcStatistic | None) -> Point | None:
    return Point(estimate.value, *estimate.interval) if estimate else None


def _row(
    relation: str, statuses: Sequence[str], estimates: Mapping[tuple[str, str], ArcStatistic], unit: str, form: str
) -> dict[str, Any]:
    row: dict[str, Any] = {"relation": relation}
    for status in statuses:
        own = estimates.get((relation, status))
        row[f"{status}: arcs"] = f"{own.arcs if own else 0:,}"
        row[f"{status}: {unit}"] = with_interval(own.value, own.interval[0], own.interval[1], form) if own else None
    return row


def _length_shares(arcs: pd.DataFrame) -> None:
    if not arcs.empty:
        shares, lengths = counting.length_shares(arcs), range(1, FAR + 1)
        lines = tuple((status, tuple(_point(shares.get((n, status))) for n in lengths)) for status in _STATUSES)
        xs = tuple(f"{length}+" if length == FAR else str(length) for length in lengths)
        charts.plot(Plot("", "arcs, %", xs, lines, x_unit="length, in words"), "length-shares")
