"""A treebank's arcs as a table: finding some, and counting their order and length."""

import functools
import weakref
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from ssud_core.metrics.attachment import FAR
from ssud_core.metrics.intervals import Interval, clustered_mean, clustered_rate
from ssud_core.reviewing.draft import Draft
from ssud_core.reviewing.store import Store
from ssud_core.sentence import Word
from ssud_core.syntax.punctuation import spans_gap
from ssud_core.syntax.ud_rules import relation_of

HEAD_FIRST, HEAD_LAST = "head first", "head last"
CHECKED, UNCHECKED = "checked", "unchecked"


class ArcRow(NamedTuple):
    """Positions count from 1. The root's row has 0 for a head, and no direction or length."""

    sentence_id: str
    status: str
    position: int
    form: str
    lemma: str
    tag: str | None
    label: str
    relation: str
    head_position: int
    head_form: str | None
    head_lemma: str | None
    head_tag: str | None
    direction: str | None
    length: int | None
    """One more than the words between the two, punctuation aside."""
    crossing: bool
    """Whether it passes over a word that does not descend from its head."""
    fixed: bool
    probability: float | None
    judgement: str
    """The * or ? that its sentence was typed with."""


@dataclass(frozen=True, kw_only=True)
class ArcFilter:
    """What is empty or None lets all through. Forms are compared without regard to capitals or curly apostrophes."""

    labels: Sequence[str] = ()
    """One with no subtype takes in its subtypes."""
    tags: Sequence[str] = ()
    forms: Sequence[str] = ()
    head_tags: Sequence[str] = ()
    head_forms: Sequence[str] = ()
    direction: str | None = None
    shortest: int | None = None
    longest: int | None = None
    crossing: bool | None = None
    status: str | None = None
    has_judgement: bool | None = None

    def matching(self, arcs: pd.DataFrame) -> pd.DataFrame:
        if self.labels:
            arcs = arcs[arcs.label.isin(self.labels) | arcs.relation.isin(self.labels)]
        for column, tags in (("tag", self.tags), ("head_tag", self.head_tags)):
            if tags:
                arcs = arcs[arcs[column].isin(tags)]
        for column, forms in (("form", self.forms), ("head_form", self.head_forms)):
            if forms:
                wanted = set(map(_folded, forms))
                arcs = arcs[arcs[column].isin([f for f in arcs[column].dropna().unique() if _folded(f) in wanted])]
        for column, value in (("direction", self.direction), ("crossing", self.crossing), ("status", self.status)):
            if value is not None:
                arcs = arcs[arcs[column] == value]
        if self.has_judgement is not None:
            arcs = arcs[(arcs.judgement != "") == self.has_judgement]
        if self.shortest is not None:
            arcs = arcs[arcs.length >= self.shortest]
        if self.longest is not None:
            arcs = arcs[arcs.length <= self.longest]
        return arcs


def _folded(form: str) -> str:
    return form.casefold().replace("’", "'")


class ArcStatistic(NamedTuple):
    arcs: int
    value: float
    interval: Interval


_rows_of_drafts: weakref.WeakKeyDictionary[Draft, list[ArcRow]] = weakref.WeakKeyDictionary()


def arcs_in(store: Store) -> pd.DataFrame:
    """A row for each word of each sentence that has a tree, with its sentence's number, counted from 1, in front."""
    return _table(store, store.version)


@functools.lru_cache(maxsize=2)
def _table(store: Store, version: int) -> pd.DataFrame:
    rows = []
    for number, draft in enumerate(list(store.drafts), 1):
        if draft not in _rows_of_drafts:
            _rows_of_drafts[draft] = list(_rows(draft))
        rows += [(number, *row) for row in _rows_of_drafts[draft]]
    return pd.DataFrame(rows, columns=["sentence", *ArcRow._fields]).astype({"length": "Int64"})


def _rows(draft: Draft) -> Iterator[ArcRow]:
    tree = draft.tree
    if tree is None:
        return
    words, heads, edits = draft.sentence.words, dict(enumerate(tree.heads)), draft.fixed
    fixed, content = {edits.root, *(word for _, word in edits.pinned)}, draft.sentence.content
    judgement = draft.judgement
    for position, (word, label) in enumerate(zip(words, tree.relations, strict=True)):
        head, status = heads[position], CHECKED if draft.is_checked else UNCHECKED
        own = (draft.sentence.id, status, position + 1, word.form, word.lemma, _tag(word), label, relation_of(label))
        rest = position in fixed, draft.probability_of(position), judgement
        if head is None:
            yield ArcRow(*own, 0, None, None, None, None, None, False, *rest)
        else:
            length = 1 + sum(min(position, head) < between < max(position, head) for between in content)
            above = (head + 1, words[head].form, words[head].lemma, _tag(words[head]))
            direction = HEAD_FIRST if head < position else HEAD_LAST
            yield ArcRow(*own, *above, direction, length, spans_gap(heads, position, head), *rest)


def _tag(word: Word) -> str | None:
    """Punctuation is known without one."""
    return word.tag if word.is_punctuation else word.upos


def records_of(arcs: pd.DataFrame) -> list[dict[str, Any]]:
    """With None for what is missing."""
    cells = arcs.astype(object).where(arcs.notna(), None)
    return [dict(zip(arcs.columns, row, strict=True)) for row in cells.itertuples(index=False)]


def between_words(arcs: pd.DataFrame) -> pd.DataFrame:
    """Without the root's, and those of punctuation."""
    return arcs[(arcs.head_position > 0) & (arcs.tag != "PUNCT") & (arcs.head_tag != "PUNCT")]


def head_first(arcs: pd.DataFrame) -> dict[tuple[str, str], ArcStatistic]:
    """The per cent of arcs whose head comes first, by relation and status."""
    return _rates(arcs.assign(value=arcs.direction == HEAD_FIRST))


def length_shares(arcs: pd.DataFrame) -> dict[tuple[int, str], ArcStatistic]:
    """The per cent of arcs, by length and status. Those from `FAR` up are pooled."""
    return {
        (length, status): share
        for length in range(1, FAR + 1)
        for (_, status), share in _rates(arcs.assign(relation="", value=arcs.length.clip(upper=FAR) == length)).items()
    }


def _rates(arcs: pd.DataFrame) -> dict[tuple[str, str], ArcStatistic]:
    found = _by_sentence(arcs)
    return {
        key: ArcStatistic(int(n.sum()), 100 * hits.sum() / n.sum(), clustered_rate(hits, n)) for key, hits, n in found
    }


def mean_length(arcs: pd.DataFrame) -> dict[tuple[str, str], ArcStatistic]:
    """By relation and status."""
    found = _by_sentence(arcs.assign(value=arcs.length))
    return {key: ArcStatistic(int(n.sum()), sums.sum() / n.sum(), clustered_mean(sums, n, 1)) for key, sums, n in found}


def _by_sentence(arcs: pd.DataFrame) -> Iterator[tuple[tuple[str, str], Any, Any]]:
    """Each sentence's sum of `value`, and its count of arcs."""
    totals = arcs.groupby(["relation", "status", "sentence"]).value.agg(["sum", "count"]).astype(float)
    for (relation, status), group in totals.groupby(level=[0, 1]):
        yield (str(relation), str(status)), group["sum"].to_numpy(), group["count"].to_numpy()
