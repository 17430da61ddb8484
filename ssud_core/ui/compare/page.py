"""The page: the sentences, their trees, each parse's settings under them, and then how the trees differ."""

import functools
from collections.abc import Sequence
from typing import Any

import streamlit as st

from ssud_core.base.settings import DEFAULT_K
from ssud_core.errors import SSUDError
from ssud_core.methods import RECIPES, method_of, variant_name, variants
from ssud_core.tree import Tree
from ssud_core.ui import controls, naming, plain, settings_menu, shell
from ssud_core.ui.compare import differences, parses
from ssud_core.ui.compare.parses import COUNT, FIRST, Parse
from ssud_core.ui.offered import GOLD, MAX_PARSES, MAX_TEXT
from ssud_core.ui.view import View

_CARDS_A_ROW = 4


def show(view: View) -> None:
    controls.sentence_box(view)
    typed = controls.sentences(view)
    asked = parses.asked_for(view, typed)
    _window(view, len(typed), sum(not parse.is_gold for parse in asked))
    subject = view.settings, [(parse.choices, parse.sentence) for parse in asked]
    stage = shell.fresh("compared", subject)
    _cards(view, asked, len(typed))
    details = shell.fresh("differences", subject)
    with stage:
        outcomes = parses.outcomes(view, asked)
        trees = {name: tree for name, tree in outcomes.items() if isinstance(tree, Tree)}
        with st.container():
            _remarks(view, outcomes, list(trees.values()))
        if trees:
            differences.draw(trees)
    if trees:
        with details:
            differences.describe(trees)


def _window(view: View, sentences: int, room: int) -> None:
    if sentences > room > 0:
        last = sentences - room + 1
        st.selectbox(
            f"The box has {sentences} sentences, and {room} are compared at a time",
            range(1, last + 1),
            format_func=lambda first: f"sentences {first} to {first + room - 1}",
            width=420,
            **shell.bound("first", min(FIRST.get(view), last), functools.partial(FIRST.set, view)),
        )


def _remarks(view: View, outcomes: dict[str, Tree | SSUDError], trees: Sequence[Tree]) -> None:
    for name, error in outcomes.items():
        if isinstance(error, SSUDError):
            plain.error(f"Parse {name}: {error}")
        if isinstance(error, parses.OtherSentence) and len(text := error.sentence.text) <= MAX_TEXT:
            st.button("Parse the gold tree's sentence", f"gold-text-{name}", on_click=view.set_text, args=(text,))
    for note in dict.fromkeys(note for tree in trees for note in tree.sentence.notes):
        plain.note(note)


def _cards(view: View, asked: Sequence[Parse], sentences: int) -> None:
    def reset() -> None:
        view.parses = parses.after_reset(view)
        COUNT.set(view, 0)

    for start in range(0, len(asked), _CARDS_A_ROW):
        columns = st.columns(min(len(asked), _CARDS_A_ROW), border=True)
        for index, column in zip(range(start, len(asked)), columns, strict=False):
            with column:
                _card(view, index, asked[index])
    count, is_reset = len(asked), view.parses == parses.after_reset(view) and not COUNT.get(view)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Add a parse", on_click=COUNT.set, args=(view, count + 1), disabled=count == MAX_PARSES)
        is_needed = count <= parses.least(view, sentences)
        st.button("Remove the last", on_click=COUNT.set, args=(view, count - 1), disabled=is_needed)
        st.button("Reset", on_click=reset, disabled=is_reset, help="The usual settings. A pasted gold tree stays.")
        st.caption("One sentence in the box compares settings; several compare the sentences, as for a minimal pair.")


def _card(view: View, index: int, parse: Parse) -> None:
    choices = parse.choices

    def keep(name: str, value: Any) -> None:
        if name == "model":
            parses.change(view, index, model=settings_menu.allowed(value, choices["model"]), layer=None)
        else:
            parses.change(view, index, **{name: None if value == "" else value})

    def choose(name: str) -> None:
        method, recipe = variants()[name].name if name != GOLD else GOLD, name if name in RECIPES else None
        parses.change(view, index, method=method, recipe=recipe)

    def bound(name: str) -> dict[str, Any]:
        tie = shell.field if name in ("text", "gold") else shell.bound
        return tie(f"{name}-{index}", choices[name], functools.partial(keep, name))

    st.markdown(f"**Parse {parse.name}**")
    options = frozenset() if parse.is_gold else method_of(choices["method"], choices["recipe"]).options
    st.selectbox(
        "Method",
        [*variants(), GOLD],
        format_func=naming.option,
        help=f"{naming.method_help()}\n\n**gold** is a tree that you paste.",
        **shell.bound(f"method-{index}", variant_name(choices["method"], choices["recipe"]), choose),
    )
    if parse.is_gold:
        why = "One sentence. Spaces will do for tabs. Ctrl+Enter applies it."
        st.text_area("Gold tree in CoNLL-U", max_chars=4 * MAX_TEXT, height=200, help=why, **bound("gold"))
        return
    with st.container(horizontal=True):
        if "k" in options:
            st.number_input("k", 0, DEFAULT_K, help=controls.K_HELP, width=120, **bound("k"))
        if "layer" in options:
            st.number_input(
                "Layer", 1, 999, None, placeholder="default", help=controls.LAYER_HELP, width=120, **bound("layer")
            )
    why = "For this parse alone, until the box gets other sentences. Empty it to follow the box again."
    st.text_input("Its sentence", max_chars=MAX_TEXT, help=why, **bound("text"))
    if "model" in options:
        settings_menu.model_box(**bound("model"))
