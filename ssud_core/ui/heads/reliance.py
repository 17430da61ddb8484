"""What does this word depend on? It is kept from attending to each of the others in turn."""

import functools
import hashlib
from dataclasses import replace
from typing import Any

import streamlit as st

from ssud_core.base.settings import Settings
from ssud_core.drawing.heatmap import lay_out_heatmap
from ssud_core.io.characters import straight
from ssud_core.io.csv_out import to_csv
from ssud_core.methods.intervention_statement import reliance_sentence
from ssud_core.methods.statement import methods_sentence, surprisal_sentence
from ssud_core.model.intervention import LIMITS_OF_A_CUT
from ssud_core.readout import reliance as shown
from ssud_core.running.jobs import Priority
from ssud_core.running.reliance import head_reliance, reliance
from ssud_core.sentence import Sentence
from ssud_core.syntax.plain_tree import usual_root
from ssud_core.syntax.provenance import caption_of
from ssud_core.syntax.reliance import HeadReliance, Reliance, WordInQuestion
from ssud_core.tree import Tree
from ssud_core.ui import checks, controls, diagrams, downloads, naming, plain, shell, work
from ssud_core.ui.kept import Kept
from ssud_core.ui.view import View

EXAMPLE = "The pilot near the doctors is very tired."

_SIDE_BY_SIDE = 11
"""Words and marks. A longer sentence needs the whole width."""
_POSITION = checks.number(0, 999)
_WORD: Kept[tuple[int, str] | None] = Kept(
    "depend.word", None, checks.optional(checks.pair(_POSITION, checks.text(500)))
)
"""A position and its form. It holds while the sentence has that word there, as a minimal pair does."""
_RIVAL: Kept[tuple[str, str] | None] = Kept(
    "depend.rival", None, checks.optional(checks.pair(checks.text(500), checks.text(60)))
)
"""A form and its rival."""
_OTHER: Kept[int | None] = Kept("depend.other", None, checks.optional(_POSITION))

_DAMAGE = "Any cut does some damage, and most to a neighbour, so compare arcs of like length."


def show(view: View) -> None:
    request = controls.request(view, controls.current_sentence(view))
    controls.check_language(view, request.sentence.text)
    with shell.fresh("reliance", request):
        # The cuts do not wait for the substitutes: until those are read, they stand beside the target-only tree.
        is_ready = work.is_ready(request)
        explored = (request if is_ready else replace(request.unedited, k=0)).wait()
        edits, layer = view.current_edits, controls.fit_to(view, explored)
        tree = controls.held(explored, edits).tree(k=view.k if is_ready else 0, layer=layer, root=edits.root)
        question = _question(view, explored.sentence)
        with shell.fresh("cuts", question):
            _results(view, request.settings, question, tree)
        if view.k and not is_ready:
            shell.catch_up()
            request.wait()
            st.rerun()


def _question(view: View, sentence: Sentence) -> WordInQuestion:
    forms, kept = sentence.forms, _WORD.get(view)
    position = kept[0] if kept and forms[kept[0] : kept[0] + 1] == [kept[1]] else usual_root(sentence)[0]
    of_form, rival = _RIVAL.get(view) or ("", "")
    rival = rival if of_form == forms[position] else ""

    def keep_rival(typed: str) -> None:
        _RIVAL.set(view, (forms[position], " ".join(typed.split())) if typed.strip() else None)

    def take_example() -> None:
        if view.settings.lang != "en":
            view.set_language("en")
        view.change(cut="")
        view.set_text(EXAMPLE)
        _WORD.set(view, (5, "is"))
        _RIVAL.set(view, ("is", "are"))
        _OTHER.set(view, None)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = [f"{form} ({number})" for number, form in enumerate(forms, 1)]
        binding = shell.bound("depend-word", names[position], lambda name: _choose(view, sentence, names.index(name)))
        st.selectbox("Word", names, width=180, help="Or click it in the diagram.", **binding)
        why = "With one, the arcs show the preference for the word over this form, as for *is* against *are*."
        field = shell.field("depend-rival", rival, keep_rival)
        st.text_input("Rival form", placeholder="optional", max_chars=60, width=180, help=why, **field)
        st.button("An agreement example", on_click=take_example, help=f"{EXAMPLE} With *is* against *are*.")
    return WordInQuestion(sentence=sentence, position=position, rival=straight(rival).lstrip("*?#") or rival)


def _choose(view: View, sentence: Sentence, position: int) -> None:
    _WORD.set(view, (position, sentence.forms[position]))
    _OTHER.set(view, None)


def _results(view: View, settings: Settings, question: WordInQuestion, tree: Tree) -> None:
    key = "reliance", settings, question
    found = work.wait(
        key, lambda progress: reliance(work.pipeline(settings), question, progress), priority=Priority.REDRAW
    )
    other = _OTHER.get(view) if _OTHER.get(view) in found.changes else None
    title = f"The tree: {naming.tree_title(tree.provenance)}"
    about = hashlib.sha256(repr(key).encode()).hexdigest()[:8]

    def keep(choice: Any) -> None:
        if choice[0] == "word":
            _choose(view, question.sentence, choice[1])
        else:
            _OTHER.set(view, choice[1])

    is_short = len(question.sentence) <= _SIDE_BY_SIDE
    left, right = st.columns([1.1, 1], gap="medium") if is_short else (st.container(), st.container())
    with left:
        plain.text(shown.summary(found))
        check = checks.pair(checks.one_of("word", "other"), checks.number(0, len(question.sentence) - 1))
        diagrams.choosing("reliance", shown.reliance_data(found, tree, title, other), about, check, keep)
        st.caption(f"**{LIMITS_OF_A_CUT}** {_DAMAGE}")
        rival = f" With the rival, the model reads: {question.with_rival}" if question.rival else ""
        plain.text(shown.explanation(found) + rival)
    with st.container():
        if not found.changes:
            remedy = "Remove the cut" if settings.cut else "Choose a later one, or a longer sentence"
            plain.note(f"There is no word left that this one can be cut off from. {remedy}.")
        for note in dict.fromkeys([*found.notes, *tree.sentence.notes]):
            if note != LIMITS_OF_A_CUT:
                plain.note(note)
    naming.given(tree.provenance)
    with right:
        by_head = _by_head(view, settings, found, other, about) if found.changes else None
    _take_away(found, tree, title, by_head)


def _by_head(view: View, settings: Settings, found: Reliance, other: int | None, about: str) -> HeadReliance | None:
    forms = found.question.sentence.forms
    names = {f"{forms[each]} ({each + 1}): {shown.signed(found.changes[each])}": each for each in found.by_size}
    chosen = next((name for name, each in names.items() if each == other), None)
    binding = shell.bound("depend-other", chosen, lambda name: _OTHER.set(view, names.get(name)))
    why = "The same cut is made in each attention head alone, and in each layer. It takes a few seconds."
    st.selectbox("By layer and head", list(names), None, placeholder="click an arc", help=why, width=300, **binding)
    with shell.fresh("by-head", other):
        if other is None:
            return None
        shell.catch_up()
        key = "head reliance", settings, found.question, other
        by_head = work.wait(
            key,
            lambda progress: head_reliance(work.pipeline(settings), found, other, progress),
            priority=Priority.REDRAW,
        )
        hint = "To cut or silence some of these heads in the trees, name them in the settings."
        diagrams.heatmap("head-chart", shown.head_chart(found, by_head), about, None, lambda _: None, hint)
        return by_head


def _take_away(found: Reliance, tree: Tree, title: str, by_head: HeadReliance | None) -> None:
    st.subheader("Take it away", anchor=False)
    style = downloads.style_options()
    figure = downloads.checked_figure(functools.partial(shown.reliance_figure, found, tree, title), style)
    with st.container(key="downloads", horizontal=True):
        why = "A row for each cut, and for each layer and head of the chosen one."
        downloads.button("Cuts CSV", "cuts.csv", lambda: to_csv(list(shown.reliance_rows(found, tree, by_head))), why)
        downloads.figure_buttons(figure, "cuts")
        if by_head:
            scene = lay_out_heatmap(
                shown.head_chart(found, by_head),
                style,
                f"{found.question.sentence.text} ({caption_of(found.settings)})",
            )
            downloads.scene_buttons(scene, "Heatmap")
    downloads.preview(figure)
    naming.statement(
        [f"{surprisal_sentence(found.settings)} {reliance_sentence(found)}", methods_sentence(tree.provenance)]
    )
