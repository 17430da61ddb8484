"""One sentence of a corpus at a time, against its gold tree."""

from collections.abc import Sequence

import streamlit as st

from ssud_core.methods.statement import method_behind
from ssud_core.metrics.alignment import Comparison
from ssud_core.readout.grid import Cell
from ssud_core.sentence import Sentence
from ssud_core.syntax.plain_tree import PlainTree
from ssud_core.ui import checks, diagrams, naming, runs, shell
from ssud_core.ui.kept import Kept
from ssud_core.ui.offered import MAX_TEXT
from ssud_core.ui.treebank.corpus import ORDERS, ModelResults, Parsed, in_order
from ssud_core.ui.view import View

_ORDER = Kept("treebank.sort", "File order", checks.one_of(*ORDERS))
PLACE = Kept("treebank.sentence", 0, checks.number(0, runs.MAX_SENTENCES))
"""Counted from 1 in the file's order; 0 is the first in the chosen order."""


def show(view: View, model: ModelResults, cell: Cell) -> None:
    st.subheader("Sentence by sentence", anchor=False)
    cells = [(0, cell[1]), cell] if cell[0] and (0, cell[1]) in model.cells else [cell]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        row = _choose(view, model.parsed, cell, "target-only" if cells[1:] else "the chain")
        sentence = row.scores.sentence
        if st.button("Open in Explore", disabled=len(sentence.text) > MAX_TEXT):
            tags = sentence.tags if row.scores.provenance.own_tags else [None] * len(sentence)
            open_in_explore(view, model, cell, sentence.with_tags(tags))
    trees: list[PlainTree] = [row.scores.tree(each) for each in cells]
    trees += [row.gold] if isinstance(row.gold, PlainTree) else []
    comparison = Comparison(trees)
    titles = [naming.marked(naming.tree_title(tree.provenance), comparison, n) for n, tree in enumerate(trees)]
    diagrams.trees(trees, titles, "sentence-trees", naming.legend(comparison))


def _choose(view: View, parsed: Sequence[Parsed], cell: Cell, baseline: str) -> Parsed:
    def sort(order: str) -> None:
        _ORDER.set(view, order)
        PLACE.set(view, 0)

    def label(place: int) -> str:
        row = parsed[place - 1]
        score = f"{row.found[cell]} of {row.gold_edges} ({row.gain(cell):+d}) · " if row.found else ""
        return f"{score}{row.scores.sentence.id} · {row.scores.sentence.text[:150]}"

    why = f"A score is the share of a sentence's gold edges found. A gain is in gold edges, over {baseline}."
    order = st.selectbox("Sort by", list(ORDERS), width=160, help=why, **shell.bound("sort", _ORDER.get(view), sort))
    places = [number + 1 for number in in_order(parsed, cell, order)]
    at = places.index(PLACE.get(view)) if PLACE.get(view) in places else 0
    binding = shell.bound("place", places[at], lambda place: PLACE.set(view, place))
    st.selectbox("Sentence", places, format_func=label, help="Gold edges found, with the gain in brackets.", **binding)
    for name, step in (("Previous", at - 1), ("Next", at + 1)):
        is_there = step in range(len(places))
        st.button(name, on_click=PLACE.set, args=(view, places[step] if is_there else 0), disabled=not is_there)
    return parsed[places[at] - 1]


def open_in_explore(view: View, model: ModelResults, cell: Cell, sentence: Sentence) -> None:
    """With the run's settings, whatever the controls say now. Explore is told if it cannot show the run's method."""
    method = method_behind(model.provenance)
    view.adopt(model.provenance.settings)
    if method.is_explorable:
        view.k, view.layer = view.k if cell[0] is None else cell[0], cell[1]
    else:
        shell.remark(f"The run used the method {method.name}, which has no sliders. The pair here is by {view.choice}.")
    view.show_sentence(sentence)
    shell.open_page("Explore", view)
