"""Under a span's test: the two bracketings, the downloads and the methods sentence."""

from collections.abc import Sequence
from html import escape

import streamlit as st

from ssud_core.drawing.forest import to_forest
from ssud_core.drawing.heatmap import lay_out_heatmap
from ssud_core.io.csv_out import to_csv
from ssud_core.methods.statement import methods_sentence, supervision
from ssud_core.methods.substitution_statement import phrases_sentence
from ssud_core.phrases import Phrases, bracketing_of
from ssud_core.readout.heatmaps import span_chart
from ssud_core.readout.substitution_tables import phrase_rows, replacement_rows
from ssud_core.syntax.bracketing import Bracketing
from ssud_core.syntax.provenance import caption_of
from ssud_core.tree import Tree
from ssud_core.ui import downloads, naming, plain
from ssud_core.ui.explore.best import Best
from ssud_core.ui.view import View


def show(view: View, tested: Phrases, whole: Phrases | None, parse: Best) -> None:
    """`whole` has all spans, once they are scored."""
    scored = bracketing_of(whole) if whole else None
    parsed = _of_parse(parse.tree) if parse.tree else None
    left, right = st.columns(2, gap="medium")
    with left:
        st.subheader("The best bracketing", anchor=False)
        if scored:
            _bracketed(scored)
        st.caption("From the chart's scores alone, which use no tree and no tag.")
    with right:
        st.subheader("The best parse's subtrees", anchor=False)
        if parse.tree and parsed:
            _bracketed(parsed)
            _about_parse(parse.tree, parsed, scored)
        else:
            plain.text(parse.data["missing"])
    _downloads(view, tested, whole, [each for each in (scored, parsed) if each])
    of_parse = [f"The best parse: {methods_sentence(parse.tree.provenance)}"] if parse.tree else []
    naming.statement([phrases_sentence(tested.settings), *of_parse])


def _of_parse(tree: Tree) -> Bracketing:
    source = f"Subtrees of the best parse: {tree.provenance.caption()}. {supervision(tree.provenance)}"
    return Bracketing.of_tree(tree, source)


def _bracketed(bracketing: Bracketing) -> None:
    words = (
        "".join(f"<i>[<sub><bdi>{escape(label)}</bdi></sub></i> " for label in opening)
        + f"<bdi>{escape(form)}</bdi><i>{']' * closing}</i>"
        for opening, form, closing in bracketing.parts()
    )
    direction = "rtl" if bracketing.sentence.right_to_left else "ltr"
    st.html(f'<div class="bracketed" dir="{direction}">{" ".join(words)}</div>')


def _about_parse(tree: Tree, parsed: Bracketing, scored: Bracketing | None) -> None:
    said = [f"Its first reading, with your corrections from Explore. {supervision(tree.provenance)}"]
    said.append("A dependency tree has no verb phrase, and a subtree with a gap in it gets no bracket.")
    if scored and parsed.labels:
        both = len(parsed.labels.keys() & scored.labels.keys())
        said.append(f"Brackets that the best bracketing has too: {both} of {len(parsed.labels)}.")
    st.caption(" ".join(said))


def _downloads(view: View, tested: Phrases, whole: Phrases | None, bracketings: Sequence[Bracketing]) -> None:
    st.subheader("Take it away", anchor=False)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        style = downloads.print_options(view, shows_numbers=True)
    with st.container(key="downloads" if whole else None, horizontal=True):
        why = "A row for each replacement of this span."
        downloads.button("Replacements CSV", "replacements.csv", lambda: to_csv(replacement_rows(tested)), why)
        if whole is None:
            return
        downloads.button("Spans CSV", "spans.csv", lambda: to_csv(phrase_rows(whole)), "A row for each span.")
        brackets = "".join(f"# {each.source}\n{each.text}\n" for each in bracketings)
        downloads.button("Brackets", "brackets.txt", lambda: brackets, "Both bracketings, as labelled brackets.")
        downloads.button("forest", "forest.tex", lambda: to_forest(bracketings), "Both, for LaTeX's forest package.")
        downloads.scene_buttons(lay_out_heatmap(span_chart(whole), style, caption_of(whole.settings)), "Chart")
