"""The controls that several pages share: the sentence, the model, k and the layer."""

import json
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import streamlit as st

from ssud_core.base.resources import asset
from ssud_core.base.settings import DEFAULT_K, MAX_WORDS
from ssud_core.errors import InputError, excerpt
from ssud_core.io.language_guess import language_name, misread_note, other_language
from ssud_core.io.text import variants_of, with_words
from ssud_core.methods import METHODS
from ssud_core.readout.exploration import Exploration
from ssud_core.sentence import Sentence
from ssud_core.syntax.edits import Edits
from ssud_core.syntax.length import parsable
from ssud_core.syntax.pins import held_pins
from ssud_core.syntax.provenance import Provenance
from ssud_core.tree import Tree
from ssud_core.ui import plain, settings_menu, shell
from ssud_core.ui.offered import MAX_TEXT
from ssud_core.ui.view import View
from ssud_core.ui.work import Request

K_HELP = "How many substitutes of each word are averaged over. 0 is the sentence alone: target-only."
LAYER_HELP = "The layer of the model whose attention is read, counted from 1."


def sentence_box(view: View, *, chooser: bool = True, applying: Collection[str] = settings_menu.ALL) -> None:
    """One row: the box, the examples, the method and the settings that are `applying`."""
    examples = json.loads(asset("examples.json"))
    key = shell.field_key("text", view.text)

    def submit() -> None:
        if len(st.session_state[key]) <= MAX_TEXT:
            lost: list[Sentence] = []
            view.set_text(st.session_state[key], lost.append)
            shell.field_holds("text", view.text)
            for sentence in lost:
                shell.remark(
                    f"The words have changed, so your corrections stay with {excerpt(sentence.text, 80)}. Go Back to "
                    "have them again. “What the model read”, on Explore, changes a word and keeps them."
                )

    def take_example() -> None:
        example = examples[st.session_state.example]
        if example["lang"] != view.settings.lang:
            view.set_language(example["lang"])
        view.spaces, view.notation = False, True
        view.set_text(example["text"])

    with st.container(key="sentence-row", horizontal=True):
        with st.form("sentence", border=False), st.container(horizontal=True):
            typed = st.text_area(
                "Sentence",
                view.text,
                key=key,
                height="content",
                placeholder=f"A sentence of up to {MAX_WORDS} words. Shift+Enter starts another.",
                label_visibility="collapsed",
            )
            st.form_submit_button("Parse", type="primary", on_click=submit)
        st.menu_button("Examples", list(examples), key="example", on_click=take_example)
        if chooser:
            settings_menu.chooser(view)
        settings_menu.model_settings(view, applying)
    if view.settings.cut and "cut" in applying:  # it names words, and so may not fit the next sentence
        st.button(f"Remove the cut {plain.code(view.settings.cut)}", on_click=lambda: view.change(cut=""))
    if len(typed) > MAX_TEXT:
        raise InputError(
            f"The box takes up to {MAX_TEXT:,} characters, and a sentence up to {MAX_WORDS} words. "
            "For a longer text, use the Treebank page."
        )


def language_note(view: View, other: str | None, lang: str) -> None:
    """`other` is the language that some text seems to be in, though it was read as `lang`."""
    if other:
        with st.container(horizontal=True, vertical_alignment="center"):
            plain.note(misread_note(other, lang))
            if view.settings.lang != other:
                st.button(f"Read it as {language_name(other)}", on_click=view.set_language, args=(other,))


def check_language(view: View, text: str) -> None:
    language_note(view, other_language(text, view.settings.lang), view.settings.lang)


def computation(*records: Provenance) -> None:
    """Say whether the substituted sentences behind some trees were computed exactly."""
    if any(record.fast for record in records):
        st.caption(":material/bolt: **Fast approximation.** A few edges in a hundred differ from the exact trees'.")
    elif any(record.recipe for record in records):
        st.caption("Computed exactly. The settings offer a fast approximation.")


def supervision(method: str) -> None:
    """Say so wherever a method that learned from gold trees is in use."""
    if method in METHODS and METHODS[method].kind.directed:
        st.caption(f"**{method}**: {METHODS[method].supervision}")


def sentences(view: View) -> list[Sentence]:
    """All that were typed, as the user edited them."""
    found = view.typed()
    if view.sentence > len(found):
        shell.remark(f"The link asks for sentence {view.sentence}, and there are {len(found)}. The first is shown.")
        view.sentence = 1
    for problem in view.unread():
        shell.remark(f"Passed over: {problem}")
    return [with_words(s, words) if (words := view.edits_of(n).words) else s for n, s in enumerate(found, 1)]


def current_sentence(view: View, *, chooser: bool = True, applying: Collection[str] = settings_menu.ALL) -> Sentence:
    """The sentence box, and a way to step through its sentences."""
    sentence_box(view, chooser=chooser, applying=applying)
    found = sentences(view)
    go_to = view.go_to
    if len(found) > 1:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.button("Previous", on_click=go_to, args=(view.sentence - 1,), disabled=view.sentence == 1)
            names = [f"{n} of {len(found)}: {sentence.typed or sentence.text}" for n, sentence in enumerate(found, 1)]
            binding = shell.bound("which", names[view.sentence - 1], lambda name: go_to(names.index(name) + 1))
            st.selectbox("Which sentence", names, label_visibility="collapsed", **binding)
            st.button("Next", on_click=go_to, args=(view.sentence + 1,), disabled=view.sentence == len(found))
    others = [line for line in variants_of(view.text, options=view.text_options) if line not in view.text.splitlines()]
    if others and len(longer := "\n".join([view.text, *others])) <= MAX_TEXT:
        st.button("Add the other reading as a sentence", on_click=view.set_text, args=(longer,))
    return parsable(found[view.sentence - 1])


def request(view: View, sentence: Sentence, number: int | None = None, **changes: Any) -> Request:
    """With the edits of the sentence of that number, by default the current one. `changes` are to the settings."""
    return Request(
        view.settings_for(**changes), sentence, DEFAULT_K, view.edits_of(number or view.sentence).of_substitutes
    )


def held(explored: Exploration, edits: Edits) -> Exploration:
    """With the user's edits in its provenance, and held to those of their pins that do not give way."""
    edits = held_pins(edits, explored.sentence, explored.sentence.content).edits
    explored = explored.edited(replace(edits, added=explored.edits.added, left_out=explored.edits.left_out))
    pins = edits.constraints(directed=explored.readout.kind.directed)
    return explored.constrained(pins) if pins else explored


def current_tree(view: View) -> Tree:
    """The SSUD tree that Explore shows."""
    explored = request(view, parsable(sentences(view)[view.sentence - 1])).wait()
    layer, edits = fit_to(view, explored), view.current_edits
    return held(explored, edits).tree(k=view.k, layer=layer, root=edits.root)


def fit_to(view: View, explored: Exploration) -> int | None:
    """Drop a link's layer or root if the model or the sentence has no such thing. Gives the layer to show."""
    if view.layer and not explored.readout.is_fitted and view.layer not in explored.layers:
        shell.remark(
            f"The layer must be from 1 to {len(explored.layers)} for this model, not {view.layer}. The default is used."
        )
        view.layer = None
    if (root := view.current_edits.root) is not None and root not in explored.sentence.content:
        shell.remark(f"Word {root + 1} cannot be the root of this sentence. The default is used.")
        view.edit(replace(view.current_edits, root=None))
    return None if explored.readout.is_fitted else view.layer or explored.default_layer
