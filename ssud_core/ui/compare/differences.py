"""Some trees side by side, and the tables of how they differ. Trees go by their parse's letter."""

import functools
from collections.abc import Mapping

import streamlit as st

from ssud_core.base.wording import listed
from ssud_core.drawing.figures import comparison_figure, without_bad_glosses
from ssud_core.io.csv_out import Record, to_csv
from ssud_core.methods.statement import methods_sentence
from ssud_core.metrics.alignment import Comparison
from ssud_core.tree import Tree
from ssud_core.ui import controls, diagrams, downloads, naming, plain
from ssud_core.ui.offered import GOLD


def titles(trees: Mapping[str, Tree]) -> list[str]:
    comparison, records = Comparison(list(trees.values())), [tree.provenance for tree in trees.values()]
    return [
        naming.marked(f"{name}: {naming.tree_title(provenance, records)}", comparison, number)
        for number, (name, provenance) in enumerate(zip(trees, records, strict=True))
    ]


def draw(trees: Mapping[str, Tree]) -> None:
    shown = list(trees.values())
    diagrams.trees(shown, titles(trees), "compared", naming.legend(Comparison(shown)))
    for method in dict.fromkeys(tree.provenance.method for tree in shown):
        controls.supervision(method or "")
    if any(tree.provenance.fast for tree in shown):
        controls.computation(*(tree.provenance for tree in shown))


def agreement_rows(comparison: Comparison, names: list[str]) -> list[Record]:
    def shared(one: int, other: int) -> str:
        pair = comparison.trees[one], comparison.trees[other]
        if any(tree.provenance.method == GOLD for tree in pair) and pair[0].sentence.forms != pair[1].sentence.forms:
            return "—"
        return f"{comparison.shared(one, other)} of {comparison.size(one)}"

    return [{"": name, **{other: shared(i, j) for j, other in enumerate(names)}} for i, name in enumerate(names)]


def difference_rows(comparison: Comparison, names: list[str]) -> list[Record]:
    return [
        {"word": one, "linked to": other, **{n: "yes" if has else "no" for n, has in zip(names, having, strict=True)}}
        for one, other, having in comparison.differences()
    ]


def alignment_rows(comparison: Comparison, names: list[str]) -> list[Record]:
    rows: list[Record] = []
    for name, tree, positions in zip(names, comparison.trees, zip(*comparison.columns, strict=True), strict=True):
        words = ("—" if position is None else tree.sentence.forms[position] for position in positions)
        rows.append({"": name, **{str(number): word for number, word in enumerate(words, 1)}})
    return rows


def _tables(comparison: Comparison, names: list[str], rows: list[Record]) -> None:
    left, right = st.columns([1, 1.4], gap="large")
    with left:
        st.subheader("Agreement", anchor=False)
        st.caption("How many of each row's edges the others have. Direction, labels and punctuation are set aside.")
        plain.table(agreement_rows(comparison, names))
    with right:
        st.subheader("Differing edges", anchor=False)
        plain.table(rows)
        if not rows:
            st.caption(f"Parses {listed(names)} link the same words.")
    if len({tuple(tree.sentence.forms) for tree in comparison.trees}) > 1:
        st.subheader("Alignment", anchor=False)
        plain.table(alignment_rows(comparison, names))


def describe(trees: Mapping[str, Tree]) -> None:
    names, shown = list(trees), list(trees.values())
    comparison = Comparison(shown)
    rows = difference_rows(comparison, names)
    if shown[1:]:
        _tables(comparison, names, rows)
    else:
        st.caption(f"Only parse {names[0]} has a tree, so nothing is compared.")
    st.subheader("Take it away", anchor=False)
    style, faults = without_bad_glosses(shown, downloads.style_options([tree.sentence for tree in shown]))
    figure = downloads.checked_figure(functools.partial(comparison_figure, shown, titles(trees)), style)
    with st.container(horizontal=True):
        downloads.tree_buttons(shown, "comparison")
        downloads.figure_buttons(figure, "comparison")
        name = downloads.csv_name("differences", *(tree.provenance for tree in shown))
        downloads.button("Differences CSV", name, lambda: to_csv(rows), "The differing edges.", disabled=not rows)
    for fault in faults:
        plain.note(fault)
    downloads.preview(figure)
    by_sentence: dict[str, list[str]] = {}
    for name, tree in trees.items():
        by_sentence.setdefault(methods_sentence(tree.provenance), []).append(name)
    naming.statement([f"{listed(alike)}: {said}" for said, alike in by_sentence.items()])
