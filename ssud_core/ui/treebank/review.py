"""Review and correct: a saved treebank, a sentence at a time, and a parser that learns from it."""

import functools
from collections.abc import Iterable
from typing import Any

import streamlit as st

from ssud_core.base.settings import FEWEST_TREES_TO_ADAPT
from ssud_core.base.wording import isolated, listed
from ssud_core.decoding.pair_scores import PairScores
from ssud_core.errors import SSUDError
from ssud_core.io.conllu_out import typed_in
from ssud_core.methods import METHODS
from ssud_core.metrics.held_out import HeldOutScores
from ssud_core.readout.editor_data import editor_data, pins_data
from ssud_core.reviewing import parsing
from ssud_core.reviewing.desk import FILE_ORDER, LEAST_SURE, Desk, next_unchecked
from ssud_core.reviewing.draft import Draft
from ssud_core.reviewing.store import Store, delete_store
from ssud_core.syntax.languages import LANGUAGES
from ssud_core.syntax.pins import held_pins, word_name
from ssud_core.ui import checks, downloads, editor, plain, shell
from ssud_core.ui.control_names import for_page
from ssud_core.ui.kept import Kept
from ssud_core.ui.treebank import background, library
from ssud_core.ui.treebank.sitting import Sitting, ask_scores, sitting_at
from ssud_core.ui.view import View

_ORDER = Kept("review.order", LEAST_SURE, checks.one_of(LEAST_SURE, FILE_ORDER))
_SENTENCE_FILE = "sentence.conllu"
_PARSED_BEFORE_THE_FIRST = 40
_DISAGREES_BELOW = 0.2


def show(view: View) -> None:
    store = library.opened(view)
    if store is None:
        return
    with shell.fresh("review", store.name):
        top, alerts, stage, rest = (st.container() for _ in range(4))
        saving, progress = st.container(key="saving"), st.container(key="waiting").empty()
    with alerts:
        background.keep_going(store)
    if not library.NUMBER.get(view):
        background.watch(store, progress, lambda: _parsed(store) >= _PARSED_BEFORE_THE_FIRST)
    sitting = _caught_up(view, store)
    desk, files = sitting.desk, shell.files_asked_for()
    scores, in_view = sitting.scores_in_hand(), desk.number

    def keep(sent: editor.Correction) -> None:
        if sent == ("save",):
            files.add(_SENTENCE_FILE)
        else:
            sitting.waiting.append((in_view, sent))

    with stage:
        editor.show(_editor_data(sitting, scores, _ORDER.get(view)), desk.history, keep)
    downloads.deliver(_SENTENCE_FILE, lambda: desk.draft.text, saving)
    with alerts:
        _troubles(store)
    with top:
        _controls(view, desk)
    with rest:
        _learning(store)
        _about(view, store)
    if (following := desk.next_unchecked(_ORDER.get(view))) is not None:
        draft = store.drafts[following]
        ask_scores(store, draft.for_the_parser(draft.fixed), ahead=True)
    background.watch(store, progress)


def _troubles(store: Store) -> None:
    if store.problem:
        plain.error(
            f"Your latest changes are not on the disk: {store.problem}. They are held in memory, and saved with your "
            "next step once there is room. Download the treebank to be safe."
        )
    if store.given_up:
        plain.note(
            f"Changes that were waiting for the disk have given way to work done elsewhere on {_named(store.given_up)}."
        )
    if store.damaged:
        plain.note(
            f"What is saved of {_named(store.damaged)} is missing or damaged. The download has what is left of it."
        )


def _named(numbers: Iterable[int]) -> str:
    return listed(f"sentence {number + 1:,}" for number in sorted(numbers))


def _parsed(store: Store) -> int:
    return sum(draft.sureness is not None for draft in store.drafts)


def _caught_up(view: View, store: Store) -> Sitting:
    """At the sentence that the address names, and then wherever the editor's steps lead."""
    order = _ORDER.get(view)
    if (number := library.NUMBER.get(view)) > len(store.drafts):
        shell.remark(f"The link asks for sentence {number:,}, and there are {len(store.drafts):,}.")
        library.NUMBER.set(view, 0)
    if not library.NUMBER.get(view):
        library.NUMBER.set(view, (next_unchecked(store.drafts, order) or 0) + 1)
    sitting = sitting_at(store, library.NUMBER.get(view) - 1)
    with sitting.lock:
        sitting.desk.go_to(library.NUMBER.get(view) - 1)
    sitting.carry_out(order, lambda number: library.NUMBER.set(view, number + 1))
    return sitting


def _editor_data(sitting: Sitting, scores: PairScores | SSUDError, order: str) -> dict[str, Any]:
    desk = sitting.desk
    store, draft, tree = desk.store, desk.draft, desk.draft.shown
    status = "Checked." if draft.is_checked else "Not checked."
    if not draft.is_checked and draft.sureness is not None:
        status += f" On average, the parser is {min(draft.sureness, 0.999):.1%} sure of its heads."
    if store.checked == len(store.drafts):
        status += " So are all the others."
    review = {"status": f"{status} Id: {isolated(draft.sentence.id)}", "isChecked": draft.is_checked}
    data = {
        "identity": f"{store.name}-{desk.number}",
        "title": f"Sentence {desk.number + 1:,}",
        "review": review | {"checksum": draft.checksum, "hasPrevious": desk.can_go_back(order)},
        "conflicts": list(filter(None, [sitting.refusal, draft.facts.get("note")])),
    }
    if isinstance(scores, SSUDError) or tree is None:
        why = draft.facts.get("unparsed") or (scores if isinstance(scores, SSUDError) else "It has no tree.")
        return data | {"missing": f"{for_page(why)} It stays in the treebank as it is: {isolated(draft.sentence.text)}"}
    held = scores.held_to(held_pins(draft.fixed, scores.sentence, scores.span).edits)
    pins = {"pins": pins_data(draft.sentence, draft.fixed)["pins"], "pinsAre": "Fixed, by you or in your file"}
    return editor_data(tree, scores, held, shows_marks=True) | pins | data | {"notes": _notes(draft, scores)}


def _notes(draft: Draft, scores: PairScores) -> list[str]:
    notes, content = [], draft.sentence.content
    if typed := typed_in(draft.sentence):
        notes.append(f"As typed: {isolated(typed)}")
    if draft.is_checked:
        notes.append("A correction to a checked tree moves nothing else. The tree is then to be accepted again.")
    elif words := [w for h, w in draft.fixed.pinned if w in content and scores.chance_of_head(w, h) < _DISAGREES_BELOW]:
        named = listed(f"“{word_name(draft.sentence.forms, word)}”" for word in words)
        notes.append(f"Left to itself, the parser would give another head to {named}.")
    return [*notes, *map(for_page, scores.sentence.notes)]


def _controls(view: View, desk: Desk) -> None:
    store, total = desk.store, len(desk.store.drafts)

    def reorder(order: str) -> None:
        _ORDER.set(view, order)
        library.NUMBER.set(view, 0)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        with st.container(width="stretch", gap=None):
            plain.text(f"{isolated(store.about.title)}: {store.checked:,} of {total:,} checked")
            st.progress(store.checked / total)
        why = "Sureness is the mean probability of a sentence's heads. Accept goes to the next that is unchecked."
        binding = shell.bound("order", _ORDER.get(view), reorder)
        st.selectbox("Order", [LEAST_SURE, FILE_ORDER], width=165, help=why, **binding)
        binding = shell.bound("number", desk.number + 1, functools.partial(library.NUMBER.set, view))
        st.number_input("Sentence", 1, total, width=130, help="Its place in the file.", **binding)
        st.button(
            "Learn from the checked trees",
            on_click=functools.partial(background.start, store, learns=True),
            disabled=not parsing.can_learn(store) or background.is_learning(store),
            help=f"It needs {FEWEST_TREES_TO_ADAPT} checked trees that the parser has not been taught. A hundred take "
            "about a minute. If it gets better on trees that it was not shown, what is unchecked is "
            "parsed again.",
        )
        why = "All trees as CoNLL-U, with what is checked and fixed. Upload it to carry on, or open it in any editor."
        downloads.button("Download the treebank", "treebank.conllu", store.conllu, why)


def _learning(store: Store) -> None:
    if store.about.learning:
        scores = HeldOutScores(**store.about.learning)
        st.subheader("What it last learned", anchor=False)
        plain.table(scores.rows())
        plain.text(scores.verdict())
        st.caption(
            "These are checked trees. Any that began as the parser's own favour it, and the least sure are harder "
            "than the rest, so these scores are not those of the corpus."
        )


def _about(view: View, store: Store) -> None:
    about, weights = store.about, parsing.parser_of(store).scorer.weights
    plain.text(
        f"What the trees were given: {METHODS[parsing.METHOD].supervision} It reads {about.model} "
        f"({LANGUAGES.get(about.lang, about.lang)}), and was fitted on {weights and weights.source}. What is marked "
        "as fixed came from you or your file. Each change is saved at once."
    )
    with st.container(horizontal=True):
        st.button("Other treebanks", on_click=library.turn_to, args=(view, ""), help="This one stays saved.")
        if store.weights:
            why = "For “Your own fitted file” in the settings, or for the command line."
            downloads.button("Download the weights", "weighted.npz", store.weights.read_bytes, why)
        with st.popover("Delete…"):
            st.write("The trees and the learned weights are deleted for good.")
            st.button("Delete this treebank", type="primary", on_click=_delete, args=(view, store))


def _delete(view: View, store: Store) -> None:
    background.stop(store)
    try:
        delete_store(store.name)
    except SSUDError as error:
        shell.remark(str(error))
    else:
        library.forget(view)
        shell.remark(f"The treebank of {store.about.title} was deleted.")
