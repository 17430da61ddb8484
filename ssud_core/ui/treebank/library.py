"""The saved treebanks: which are this visitor's, beginning one, and opening one."""

import functools
import hashlib
import itertools
from dataclasses import replace
from pathlib import Path

import streamlit as st

from ssud_core.base.resources import asset
from ssud_core.base.settings import MAX_UPLOAD_MB, Settings
from ssud_core.base.wording import counted
from ssud_core.errors import InputError, ModelError, SSUDError, excerpt
from ssud_core.io.fitted import shipped_path
from ssud_core.io.language_guess import other_language
from ssud_core.reviewing.draft import Draft, FileTrees
from ssud_core.reviewing.intake import begun_with, drafts_of
from ssud_core.reviewing.parsing import METHOD
from ssud_core.reviewing.store import STORE_NAME, About, NoSuchStore, Store, create_store, saved_stores, stores_folder
from ssud_core.running.serving import is_restricted
from ssud_core.sentence import Sentence
from ssud_core.syntax.languages import LANGUAGES
from ssud_core.ui import checks, controls, diagrams, plain, runs, settings_menu, shell
from ssud_core.ui.control_names import TEXT_OPTIONS
from ssud_core.ui.kept import Kept
from ssud_core.ui.offered import is_allowed_model
from ssud_core.ui.treebank.uploading import CORPUS_KINDS, entries_of
from ssud_core.ui.view import View

NAME = Kept("review.name", "", lambda name: isinstance(name, str) and bool(STORE_NAME.fullmatch(name)))
NUMBER = Kept("review.sentence", 0, checks.number(0, runs.MAX_SENTENCES))
"""Counted from 1; 0 is the first in the chosen order."""
_STORES_IN_MEMORY = 12
_PROBLEMS_NAMED = 3
_LANGUAGE_SAMPLE = 30


@st.cache_resource(show_spinner=False)
def _in_memory() -> dict[str, Store]:
    return {}


def opened(view: View) -> Store | None:
    """The treebank that the address names. With none, this draws the way to one."""
    name, stores, problem = NAME.get(view), _in_memory(), None
    try:
        if name in stores:
            stores[name].refresh()
        elif name:
            with st.spinner("Opening the treebank…"):
                _keep_in_memory(Store(name))
    except SSUDError as error:
        if isinstance(error, NoSuchStore):
            stores.pop(name, None)
        problem = error
    if name in stores and not problem:
        return stores[name]
    with shell.fresh("library", None):
        if problem:
            plain.note(problem)
        _show(view)
    return None


def _keep_in_memory(store: Store) -> None:
    """One with changes that could not be saved stays."""
    stores = _in_memory()
    stores.setdefault(store.name, store)
    for old in list(stores.values())[:-_STORES_IN_MEMORY]:
        if not old.problem:
            stores.pop(old.name, None)


def turn_to(view: View, name: str) -> None:
    NAME.set(view, name)
    NUMBER.set(view, 0)


def forget(view: View) -> None:
    """After a deletion."""
    _in_memory().pop(NAME.get(view), None)
    turn_to(view, "")


def is_personal() -> bool:
    """Whether the app opened a browser on its own computer, and listens to no other. A proxy's server opens none."""
    is_local = st.get_option("server.address") in ("127.0.0.1", "localhost", "::1")
    return is_local and not st.get_option("server.headless") and not is_restricted()


def _show(view: View) -> None:
    key = diagrams.browser_key()
    owner = hashlib.sha256(key.encode()).hexdigest() if key else ""
    own = {name: about for name, about in saved_stores().items() if is_personal() or (owner and about.owner == owner)}
    if own:
        st.subheader("Carry on", anchor=False)
    for name, about in own.items():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Continue", key=f"open-{name}", on_click=turn_to, args=(view, name))
            language, begun = LANGUAGES.get(about.lang, about.lang), about.begun[:16].replace("T", " at ")
            plain.text(f"{about.title}: {counted(about.sentences, 'sentence')}, {language}, begun {begun}")
    st.subheader("Begin a treebank", anchor=False)
    _begin(view, owner)
    if is_personal():
        plain.text(f"Treebanks are saved on this computer, in {stores_folder()}.")
    else:
        st.caption(
            "Treebanks are saved on the server. Only this browser lists yours, and anyone with its link opens it."
        )


def _begin(view: View, owner: str) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.selectbox(
            "If the file has trees or tags",
            [choice.value for choice in FileTrees],
            help="What is kept counts as fixed, so no parse changes it. A treebank that you downloaded here carries "
            "on as it was, whatever you choose. Enhanced dependencies and empty nodes are not kept.",
            width=260,
        )
        settings_menu.model_settings(view, {"model", "weights", *TEXT_OPTIONS})
    file, file_trees = None, FileTrees(chosen)
    with st.container(horizontal=True, vertical_alignment="center"):
        why = f"Up to {MAX_UPLOAD_MB} MB and {runs.MAX_SENTENCES:,} sentences."
        upload = st.file_uploader(CORPUS_KINDS, help=why, max_upload_size=MAX_UPLOAD_MB, key="to-review")
        if st.button("Review my corpus", type="primary", disabled=upload is None) and upload:
            file = upload.name, upload.getvalue()
        if st.button("Review the example", help="Eight short sentences, parsed from their words: a demonstration."):
            file, file_trees = ("the example", asset("example.conllu").encode()), FileTrees.SET_ASIDE
    if upload:
        _check_language(view, upload.name, upload.getvalue())
    attempt = functools.partial(_create, view, owner, *file, file_trees) if file else None
    runs.begin("review", (upload and upload.file_id, view.settings), attempt)


def _check_language(view: View, name: str, content: bytes) -> None:
    """Before the treebank is begun, since its language cannot be changed afterwards."""
    lang = view.settings.lang
    try:
        sample = entries_of(name, content, lang, view.lines, view.text_options, _LANGUAGE_SAMPLE)
    except SSUDError:  # beginning says why
        return
    if begun_with(sample) is None:
        text = " ".join(entry.text for entry in sample if isinstance(entry, Sentence))
        controls.language_note(view, other_language(text, lang), lang)


def _create(view: View, owner: str, name: str, content: bytes, file_trees: FileTrees) -> None:
    with st.spinner("Reading and saving the corpus…"):
        entries = entries_of(name, content, view.settings.lang, view.lines, view.text_options, runs.MAX_SENTENCES + 1)
        runs.check_size(len(entries))
        settings = _settings(view, begun_with(entries))
        found = list(drafts_of(entries, file_trees, settings.model, settings.lang))
        drafts = [each for each in found if isinstance(each, Draft)]
        problems = [str(each) for each in found if isinstance(each, InputError)]
        if not drafts:
            raise InputError(f"No sentence of {name} can be kept. {problems[0]}")
        about = About(title=name, model=settings.model, lang=settings.lang, owner=owner)
        turn_to(view, create_store(about, drafts, Path(settings.weights) if settings.weights else None))
    if problems:
        named = " ".join(problems[:_PROBLEMS_NAMED])
        shell.remark(
            f"{counted(len(problems), 'sentence')} could not be read, and will not be in the treebank. {named}"
        )
    notes = dict.fromkeys(note for entry in entries if isinstance(entry, Sentence) for note in entry.notes)
    for note in itertools.islice(notes, _PROBLEMS_NAMED):
        shell.remark(note)


def _settings(view: View, earlier: tuple[str, str] | None) -> Settings:
    """A treebank that is carried on keeps its model and its language."""
    if earlier:
        model, lang = earlier
        if not is_allowed_model(model):
            raise ModelError(f"This treebank was begun with {excerpt(model, 80)}, which is not offered here.")
        view = replace(view, settings=replace(view.settings, model=model, lang=lang))
    settings = view.settings_for(METHOD).whole
    if not settings.weights and not shipped_path(METHOD, settings.model):
        raise ModelError(
            f"No parser that can learn comes with {settings.model}. Choose BERT, multilingual BERT or GPT-2 (--model), "
            "or give a file from “ssud fit weighted” (--weights)."
        )
    return settings
