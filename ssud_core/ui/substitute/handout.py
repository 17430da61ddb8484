"""A handout for a class, from the sentences in the box."""

import functools

import streamlit as st

from ssud_core.base.progress import Progress
from ssud_core.drawing.handout import Sheet, render_handout
from ssud_core.errors import ModelError
from ssud_core.io.typed.brackets import brackets_as_notation
from ssud_core.running.handout import (
    MAX_HANDOUT_SPANS,
    MAX_TITLE,
    USUAL_TITLE,
    Question,
    check_handout,
    handout,
    origin_of,
    usual_spans,
)
from ssud_core.syntax.plain_tree import without_mark_edges
from ssud_core.syntax.spans import WordSpan, all_spans, span_label
from ssud_core.tree import Tree
from ssud_core.ui import checks, controls, diagrams, downloads, naming, shell, work
from ssud_core.ui.kept import Kept
from ssud_core.ui.substitute import shared
from ssud_core.ui.view import View, sentence_name

_TITLE = Kept("handout.title", "", checks.text(MAX_TITLE))
_WITH_MODEL = Kept("handout.model", True, checks.flag)
_SOME_SPANS = checks.several(checks.pair(shared.POSITION, shared.POSITION), MAX_HANDOUT_SPANS)
_SPANS: Kept[tuple[tuple[str, tuple[WordSpan, ...]], ...]] = Kept(
    "handout.spans", (), checks.several(checks.pair(checks.text(8), _SOME_SPANS), 999)
)
"""By the name of each sentence whose spans were changed."""


def show(view: View) -> None:
    controls.sentence_box(view, chooser=False, applying=shared.APPLYING)
    sentences = controls.sentences(view)
    check_handout(sentences)
    settings, proforms = shared.settings_of(view), shared.proforms_of(view)
    top = st.container(horizontal=True, vertical_alignment="bottom")
    with top:
        st.text_input("Title", placeholder=USUAL_TITLE, max_chars=MAX_TITLE, **_TITLE.field(view))
        why = "Each span's rank, and the replacement that the model tried, which may not be grammatical."
        with_model = st.checkbox("The model's answers in the key", help=why, **_WITH_MODEL.bound(view))
        if with_model:
            shared.proforms_menu(view)
    st.caption(
        "Students get each sentence in the box, with room for arcs, and its spans to test. The key has the trees "
        "below, and what they and the model make of each span. Check every tree. To keep another reading, pin it."
    )
    names = [sentence_name(brackets_as_notation(sentence)) for sentence in sentences]
    _SPANS.set(view, [entry for entry in _SPANS.get(view) if entry[0] in names])
    with shell.fresh("questions", (settings, sentences)):
        questions = []
        for number, sentence in enumerate(sentences, 1):
            parse = shared.best_parse(view, sentence, number)
            if parse.tree is None:
                raise ModelError(parse.data["missing"])
            questions.append(_question(view, number, parse.tree))
        naming.given(questions[0].tree.provenance)
    title = _TITLE.get(view)

    def sheets(progress: Progress) -> list[Sheet]:
        return handout(questions, shared.tester(settings, proforms) if with_model else None, title, progress)

    def made(form: str) -> bytes:
        asked = [(each.tree.sentence, each.tree.heads, origin_of(each.tree), *each.spans) for each in questions]
        key = ("handout", settings, shared.parser_of(view), proforms, with_model, title, *asked)
        return render_handout(work.wait(key, sheets), form)

    with top, st.container(key="downloads", horizontal=True, width="content"):
        downloads.button("PDF", "handout.pdf", functools.partial(made, "pdf"), "The students' sheet, then the key.")
        downloads.button("LaTeX", "handout.tex", functools.partial(made, "tex"), "The same, for you to edit.")


def _question(view: View, number: int, tree: Tree) -> Question:
    sentence, name, usual = tree.sentence, sentence_name(tree.sentence), usual_spans(tree)
    whole = sentence.content[0], sentence.content[-1]
    offered = [span for span in dict.fromkeys([*usual, *all_spans(sentence)]) if span != whole]
    spans = [span for span in dict(_SPANS.get(view)).get(name, usual) if span in offered]

    def keep(chosen: list[WordSpan]) -> None:
        _SPANS.set(view, list((dict(_SPANS.get(view)) | {name: tuple(chosen)}).items()))

    left, right = st.container(border=True).columns([1.6, 1], gap="medium")
    with left:
        diagrams.trees([without_mark_edges(tree)], [f"Sentence {number}. {origin_of(tree)}"], f"key-{number}")
    with right:
        st.multiselect(
            "Spans to test",
            offered,
            format_func=functools.partial(span_label, sentence),
            select_all=False,
            wrap=True,
            max_selections=MAX_HANDOUT_SPANS,
            help="At first, those in your brackets, or else a subtree and a span that cuts across it.",
            **shell.bound(f"spans-{number}-{name}", spans, keep),
        )
        if st.button(
            "Correct this tree in Explore", key=f"correct-{number}", help="Come back by Substitute, in the menu."
        ):
            if number != view.sentence:
                view.go_to(number)
            shell.open_page("Explore", view)
    return Question(tree, spans)
