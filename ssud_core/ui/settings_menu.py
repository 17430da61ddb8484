"""Choosing the language, the model, the method, and how text is read."""

import functools
from typing import Any

import streamlit as st

from ssud_core.base.settings import Settings
from ssud_core.errors import InputError, excerpt
from ssud_core.running.serving import is_restricted, offered_models
from ssud_core.syntax.languages import LANGUAGES
from ssud_core.tagging import TAGGERS
from ssud_core.ui import plain, shell, uploads
from ssud_core.ui.link import DEVICES, EXPLORABLE, MAX_SEED, View, is_allowed_model

_TEXT_OPTIONS = {
    "notation": ("Set notation aside", "Numbers, stars, indices, traces and brackets. Turned off, they are words."),
    "spaces": ("My spaces are the words", "Nothing else is split off, not even punctuation."),
    "lines": ("Each line is one sentence", "Whatever full stops it holds."),
}


def method_name(name: str) -> str:
    return f"{EXPLORABLE[name].title} ({name})"


def chooser(view: View) -> None:
    st.selectbox(
        "Method",
        list(EXPLORABLE),
        format_func=method_name,
        label_visibility="collapsed",
        width=290,
        **shell.bound("chooser", view.choice, view.choose),
    )


def model_box(label: str, **binding: Any) -> None:
    chosen = st.session_state[binding["key"]]
    st.selectbox(
        label,
        list(dict.fromkeys([*offered_models(), chosen])),
        accept_new_options=not is_restricted(),
        help="A masked or causal model on huggingface.co, as NAME or NAME@REVISION. It is downloaded on first use.",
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
    """A button that names the language and the model, and opens all the settings."""

    def bound(name: str) -> dict[str, Any]:
        return shell.bound(name, getattr(view, name), functools.partial(setattr, view, name))

    label = f"{LANGUAGES[view.lang]} · `{view.model.rsplit('/', 1)[-1].replace('`', '')}`"
    label += " · untrained" * (view.untrained is not None) + " · own weights" * bool(view.uploads())
    with st.popover(label, key="settings"):
        left, right = st.container(width=640).columns(2, gap="medium")
    with left:
        st.selectbox(
            "Language",
            list(LANGUAGES),
            format_func=LANGUAGES.__getitem__,
            help="It decides how text is split into words, and which model and tagger are used.",
            **shell.bound("lang", view.lang, view.set_language),
        )
        model_box("Model", **shell.bound("model", view.model, lambda name: view.set_model(allowed(name, view.model))))
        st.selectbox(
            "Tagger",
            list(TAGGERS),
            help="A substitute must have the word's part of speech.\n\n"
            + "\n".join(f"- **{n}**: {t}" for n, t in TAGGERS.items()),
            **bound("tagger"),
        )
        st.selectbox(
            "Device", DEVICES, help="Where the model runs. auto takes a GPU if there is one.", **bound("device")
        )
        st.selectbox(
            "Substitutes come from",
            list(dict.fromkeys(["", *offered_models(), view.proposer])),
            format_func=lambda name: name or "the model itself, or BERT for a causal one",
            help="It must be a masked model.",
            **bound("proposer"),
        )
        st.number_input(
            "Untrained control: seed",
            0,
            MAX_SEED,
            None,
            placeholder="off",
            help="Gives the model random weights, to show what a tree owes to training.",
            **bound("untrained"),
        )
    with right:
        st.toggle(
            "The model reads punctuation",
            help="The paper's recipes remove it, so a comma changes nothing. It never enters the tree.",
            **shell.bound(
                "punctuation",
                view.punctuation == "keep",
                lambda keeps: setattr(view, "punctuation", "keep" if keeps else Settings.punctuation),
            ),
        )
        st.toggle(
            "Fast approximation",
            help="Recomputes only the words that a substitute affects most. A few edges in a hundred change.",
            **bound("fast"),
        )
        for name, (title, why) in _TEXT_OPTIONS.items():
            st.toggle(title, help=why, **bound(name))
        _fitted_files(view)


def _fitted_files(view: View) -> None:
    key = f"fitted-{st.session_state.get('uploaded', 0)}"
    st.file_uploader(
        "Your own fitted file",
        "npz",
        help="From `ssud fit`. It takes the place of the shipped weights of its kind, for its model.",
        key=key,
        on_change=_take,
        args=(view, key),
    )
    if not all(map(uploads.find, view.fitted)):
        shell.remark("The fitted file that this link names is no longer on the server. Upload it again to use it.")
        view.fitted = tuple(filter(uploads.find, view.fitted))
    for upload in filter(None, map(uploads.find, view.fitted)):
        plain.text(f"{upload.name}: {upload.kind}, for {upload.model}")
    if view.fitted:
        st.button("Use the shipped weights", on_click=setattr, args=(view, "fitted", ()))


def _take(view: View, key: str) -> None:
    st.session_state.uploaded = st.session_state.get("uploaded", 0) + 1  # an empty field for the next file
    try:
        upload = uploads.keep(st.session_state[key].name, st.session_state[key].getvalue())
    except InputError as error:
        shell.remark(str(error))
        return
    if not is_allowed_model(upload.model):
        shell.remark(f"That file was fitted on {excerpt(upload.model, 80)}, which this server does not offer.")
        return
    view.set_model(upload.model)
    view.fitted = (*(other.digest for other in view.uploads() if other.kind != upload.kind), upload.digest)
    for name, method in EXPLORABLE.items():
        if method.fitted == upload.kind:
            view.choose(name)
    shell.remark(f"{upload.name} is now used for {upload.kind}, with {upload.model}.")
