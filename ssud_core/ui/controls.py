"""The controls that several pages share: the sentence, the model, k and the layer."""

import json
from dataclasses import replace
from typing import Any

import streamlit as st

from ssud_core.base.resources import asset
from ssud_core.base.settings import DEFAULT_K, MAX_WORDS, Settings
from ssud_core.errors import InputError, excerpt
from ssud_core.io.text import variants_of, with_words
from ssud_core.methods import METHODS, RECIPES
from ssud_core.readout.exploration import Exploration
from ssud_core.running.pipeline import ONLY_PUNCTUATION, check_length
from ssud_core.sentence import Sentence
from ssud_core.syntax.edits import Edits
from ssud_core.syntax.languages import LANGUAGES
from ssud_core.syntax.provenance import Provenance
from ssud_core.tagging import TAGGERS
from ssud_core.tree import Tree
from ssud_core.ui import shell
from ssud_core.ui.link import MAX_TEXT, View, is_allowed_model, is_restricted, offered_models
from ssud_core.ui.work import Request

K_HELP = "How many substitutes of each word are averaged over. 0 is the sentence alone: target-only."
LAYER_HELP = "The layer of the model whose attention is read, counted from 1."
METHOD_HELP = "\n".join(f"- **{method.name}**: {method.summary} *{method.supervision}*" for method in METHODS.values())
RECIPE_HELP = "How attention becomes a tree.\n\n" + "\n".join(f"- **{n}**: {r.summary}" for n, r in RECIPES.items())


def set_text(view: View, text: str) -> None:
    view.set_text(text)


def sentence_box(view: View) -> None:
    examples = json.loads(asset("examples.json"))
    if st.session_state.get("text_shown") != view.text or "text" not in st.session_state:
        st.session_state.text = st.session_state.text_shown = view.text
    with st.form("sentence", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_area(
            "Sentence",
            key="text",
            height=68 if view.text.count("\n") < 2 else "content",
            help=f"Up to {MAX_WORDS} words; several sentences go on separate lines. Example numbers, judgements, "
            "indices, traces and labelled brackets are shown but not given to the model. Ctrl+Enter parses.",
        )
        st.form_submit_button("Parse", type="primary", on_click=_submit, args=(view,))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Examples", width="content")
        current = next((name for name, text in examples.items() if text == view.text), None)
        st.pills(
            "Examples",
            list(examples),
            label_visibility="collapsed",
            **shell.bound("example", current, lambda name: set_text(view, examples.get(name, view.text))),
        )
        st.space("stretch")
        model_settings(view)
    if len(st.session_state.text) > MAX_TEXT:
        raise InputError(
            f"The box takes up to {MAX_TEXT:,} characters, and a sentence up to {MAX_WORDS} words. "
            "For a longer text, use the Treebank page."
        )


def _submit(view: View) -> None:
    if len(st.session_state.text) <= MAX_TEXT:
        set_text(view, st.session_state.text)


def model_box(label: str, **binding: Any) -> None:
    chosen = st.session_state[binding["key"]]
    st.selectbox(
        label,
        list(dict.fromkeys([*offered_models(), chosen])),
        accept_new_options=not is_restricted(),
        help="A masked language model on huggingface.co. It is downloaded the first time that it is used.",
        **binding,
    )


def allowed(model: str, otherwise: str) -> str:
    name = Settings(model=model.strip()).model
    if is_allowed_model(name):
        return name
    shell.remark(
        f"{excerpt(model, 80)} is not a model's name on huggingface.co. To offer a folder, list it in SSUD_MODELS."
    )
    return otherwise


def model_settings(view: View) -> None:
    def set_model(name: str) -> None:
        view.model, view.layer, view.head, view.heads = allowed(name, view.model), None, None, ()

    st.caption("Recipe", width="content", help=RECIPE_HELP)
    st.segmented_control(
        "Recipe",
        list(RECIPES),
        required=True,
        label_visibility="collapsed",
        **shell.bound("recipe", view.recipe, lambda name: setattr(view, "recipe", name)),
    )
    with st.popover("Model", help="Language, model, tagger and speed."):
        st.selectbox(
            "Language",
            list(LANGUAGES),
            format_func=LANGUAGES.__getitem__,
            help="It decides how text is split into words, and which model and tagger are used.",
            **shell.bound("lang", view.lang, view.set_language),
        )
        model_box("Model", **shell.bound("model", view.model, set_model))
        st.selectbox(
            "Tagger",
            list(TAGGERS),
            help="A substitute must have the word's part of speech.\n\n"
            + "\n".join(f"- **{n}**: {t}" for n, t in TAGGERS.items()),
            **shell.bound("tagger", view.tagger, lambda name: setattr(view, "tagger", name)),
        )
        st.toggle(
            "Fast approximation",
            help="Recomputes only the words that a substitute affects most. It takes about half the time, and less "
            "on long sentences. A few edges in a hundred change.",
            **shell.bound("fast", view.fast, lambda chosen: setattr(view, "fast", chosen)),
        )


def computation(*records: Provenance) -> None:
    """Say whether the substituted sentences behind some trees were computed exactly."""
    if any(record.fast for record in records):
        st.caption(":material/bolt: **Fast approximation.** A few edges in a hundred differ from the exact trees'.")
    elif any(record.recipe for record in records):
        st.caption("Computed exactly. **Model** offers a fast approximation.")


def supervision(method: str) -> None:
    """Say so wherever a method that learned from gold trees is in use."""
    if method in METHODS and METHODS[method].kind.directed:
        st.caption(f"**{method}**: {METHODS[method].supervision}")


def sentences(view: View) -> list[Sentence]:
    """All that were typed, as the user edited them."""
    with st.spinner("Starting up…"):  # the first call imports spaCy
        found = view.typed()
    if view.sentence > len(found):
        shell.remark(f"The link asks for sentence {view.sentence}, and there are {len(found)}. The first is shown.")
        view.sentence = 1
    for problem in view.unread():
        shell.remark(f"Passed over: {problem}")
    return [with_words(s, words) if (words := view.edits_of(n).words) else s for n, s in enumerate(found, 1)]


def parsable(sentence: Sentence) -> Sentence:
    check_length(sentence)
    if not sentence.content:
        raise InputError(ONLY_PUNCTUATION)
    return sentence


def current_sentence(view: View) -> Sentence:
    """The sentence box, and a way to step through its sentences."""
    sentence_box(view)
    found = sentences(view)

    go_to = view.go_to
    if len(found) > 1:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.button("Previous", on_click=go_to, args=(view.sentence - 1,), disabled=view.sentence == 1)
            names = [f"{n} of {len(found)}: {sentence.typed or sentence.text}" for n, sentence in enumerate(found, 1)]
            binding = shell.bound("which", names[view.sentence - 1], lambda name: go_to(names.index(name) + 1))
            st.selectbox("Which sentence", names, label_visibility="collapsed", **binding)
            st.button("Next", on_click=go_to, args=(view.sentence + 1,), disabled=view.sentence == len(found))
    others = [line for line in variants_of(view.text) if line not in view.text.splitlines()]
    if others and len(longer := "\n".join([view.text, *others])) <= MAX_TEXT:
        st.button("Add the other reading as a sentence", on_click=setattr, args=(view, "text", longer))
    return parsable(found[view.sentence - 1])


def request(view: View, sentence: Sentence, number: int | None = None, **changes: Any) -> Request:
    """With the edits of the sentence of that number, by default the current one. `changes` are to the settings."""
    return Request(view.settings(**changes), sentence, DEFAULT_K, view.edits_of(number or view.sentence).of_substitutes)


def held(explored: Exploration, edits: Edits) -> Exploration:
    """With the user's pins, and with all of their edits in its provenance."""
    explored = explored.edited(replace(edits, added=explored.edits.added, left_out=explored.edits.left_out))
    return explored.constrained(edits.constraints) if edits.constraints else explored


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
