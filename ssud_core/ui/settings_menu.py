"""Choosing the language, the model, the method, and how text is read."""

import functools
from collections.abc import Collection
from typing import Any

import streamlit as st

from ssud_core.base.models import full_name, usual_model
from ssud_core.base.settings import INTERVENTIONS, OPTION_TYPES, OPTIONS
from ssud_core.errors import InputError, SettingError, excerpt
from ssud_core.running.serving import is_restricted, offered_models
from ssud_core.syntax.languages import LANGUAGES
from ssud_core.tagging import TAGGERS
from ssud_core.ui import naming, plain, shell, uploads
from ssud_core.ui.control_names import TEXT_OPTIONS
from ssud_core.ui.offered import CHOICES, EXPLORABLE, MAX_TEXT, is_allowed_model
from ssud_core.ui.view import View

_BESIDE_THE_MENU = ("method", "recipe")
ALL = (*OPTIONS, *TEXT_OPTIONS)


def chooser(view: View) -> None:
    st.selectbox(
        "Method",
        list(EXPLORABLE),
        format_func=naming.option,
        label_visibility="collapsed",
        width=290,
        **shell.bound("chooser", view.choice, view.choose),
    )


def model_box(**binding: Any) -> None:
    chosen = st.session_state[binding["key"]]
    st.selectbox(
        OPTIONS["model"].control,
        list(dict.fromkeys([*offered_models(), chosen])),
        accept_new_options=not is_restricted(),
        help=OPTIONS["model"].tip,
        **binding,
    )


def allowed(model: str, otherwise: str) -> str:
    name = full_name(model.strip()) or usual_model("en")
    if is_allowed_model(name):
        return name
    shell.remark(
        f"{excerpt(model, 80)} is not a model's name on huggingface.co. To offer a folder, list it in SSUD_MODELS."
    )
    return otherwise


def model_settings(view: View, applying: Collection[str]) -> None:
    """A button that names the language and the model, and opens the settings and text options that apply."""
    settings, parts = view.settings, [LANGUAGES[view.settings.lang]]
    if "model" in applying:
        parts.append(plain.code(settings.model.rsplit("/", 1)[-1]))
        parts += [name for name in settings.reader.changes if name in applying]
    if unused := [name for name in ("cut", "silence") if getattr(settings, name) and name not in applying]:
        shell.remark(f"This page does not use the {' or the '.join(unused)} that you chose in the settings elsewhere.")
    takes_files = "tagger" in applying or "weights" in applying
    if takes_files and view.uploads():
        parts.append("own weights")
    with st.popover(" · ".join(parts), key="settings"):
        left, right = st.container(width=640).columns(2, gap="medium")
    for name in dict.fromkeys(["lang", *OPTIONS]):
        if (name == "lang" or name in applying) and OPTIONS[name].in_link and name not in _BESIDE_THE_MENU:
            with right if _switch_values(name) or name in INTERVENTIONS else left:
                _control(view, name)
    with right:
        for name, (title, why) in TEXT_OPTIONS.items():
            if name in applying:
                st.toggle(
                    title, help=why, **shell.bound(name, getattr(view, name), functools.partial(setattr, view, name))
                )
        if takes_files:
            _fitted_files(view)


def _switch_values(name: str) -> tuple[Any, ...]:
    """Off and on, for an option that has just two values."""
    values = (False, True) if OPTION_TYPES[name] is bool else OPTIONS[name].choices
    return values if len(values) == 2 else ()


def _control(view: View, name: str) -> None:
    option, value = OPTIONS[name], getattr(view.settings, name)
    label, why = option.control, option.tip
    if switch := _switch_values(name):
        st.toggle(
            label, help=why, **shell.bound(name, value == switch[1], lambda on: view.change(**{name: switch[on]}))
        )
        return
    if name == "model":
        model_box(**shell.bound(name, value, lambda model: view.set_model(allowed(model, value))))
        return
    if name == "lang":
        binding = shell.bound(name, value, view.set_language)
        st.selectbox(label, CHOICES[name], format_func=LANGUAGES.__getitem__, help=why, **binding)
        return
    if name in INTERVENTIONS:
        field = shell.field(name, value, functools.partial(_keep_intervention, view, name))
        st.text_input(label, placeholder="none", max_chars=MAX_TEXT // 4, help=why, **field)
        return
    binding = shell.bound(name, value, lambda new: view.change(**{name: new}))
    if name == "proposer":
        models = list(dict.fromkeys(["", *offered_models(), value]))
        usual = "the model itself, or BERT for a causal one"
        st.selectbox(label, models, format_func=lambda model: model or usual, help=why, **binding)
    elif option.limits:
        st.number_input(label, *option.limits, None, placeholder="off", help=why, **binding)
    else:
        if name == "tagger":
            why += "\n\n" + "\n".join(f"- **{tagger}**: {summary}" for tagger, summary in TAGGERS.items())
        st.selectbox(label, CHOICES[name], help=why, **binding)


def _keep_intervention(view: View, name: str, typed: str) -> None:
    try:
        view.change(**{name: typed})
    except SettingError as error:
        shell.remark(f"{error} The setting stays as it was.")


def _fitted_files(view: View) -> None:
    key = f"fitted-{st.session_state.get('uploaded', 0)}"
    st.file_uploader(
        OPTIONS["weights"].control,
        "npz",
        help=OPTIONS["weights"].tip,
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
        if method.fitter and method.fitter.kind == upload.kind:
            view.choose(name)
    shell.remark(f"{upload.name} is now used for {upload.kind}, with {upload.model}.")
