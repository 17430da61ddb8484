"""What every page does first and last. A deep link runs its page alone, so each one calls `run`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import get_script_run_ctx

from ssud_core.base.resources import APP_FOLDER, asset
from ssud_core.errors import SSUDError
from ssud_core.ui import plain
from ssud_core.ui.link import from_query, to_query
from ssud_core.ui.view import View


@dataclass(frozen=True)
class Page:
    script: str
    answers: str
    """The line that it opens with."""
    private: str = ""
    """The start of kept names that only its own address holds, so that a link to another page gives none away."""


MENU = {
    "Explore": Page(
        "app.py",
        "What tree does a language model give your sentence, how sure is it, and what does substitution change?",
    ),
    "Substitute": Page(
        "pages/substitute.py", "Is this a phrase, what goes in this slot, and which words fit which frames?"
    ),
    "Word by word": Page(
        "pages/word_by_word.py", "Where is the model surprised, and where does its tree have to change?"
    ),
    "Attention heads": Page(
        "pages/heads.py", "Which attention heads carry this relation, and does the model use them?"
    ),
    "Compare": Page(
        "pages/compare.py", "How do parses differ, across settings, models, a gold tree or a minimal pair?"
    ),
    "Treebank": Page(
        "pages/treebank.py",
        "How good are the trees on your corpus? Correct them, search them and keep them.",
        "review.",
    ),
    "Item sets": Page("pages/items.py", "Across your conditions and models, how do the link and the surprisal differ?"),
    "Method": Page("pages/method.py", "What are you looking at, how far can you trust it, and what do you cite?"),
}


def run(title: str, show: Callable[[View], None]) -> None:
    st.set_page_config(
        page_title=f"{title} · SSUD Explorer", page_icon=str(APP_FOLDER / "assets" / "icon.svg"), layout="wide"
    )
    st.html(f"<style>{asset('app.css')}</style>")
    view = _view()
    menu = st.container(key="navigation", horizontal=True, vertical_alignment="center")
    with menu:
        st.html(
            f'<span class="brand">SSUD Explorer</span><script>{asset("app.js")}</script>',
            width="content",
            unsafe_allow_javascript=True,
        )
        query = to_query(view)
        links = {
            name: _link(st.container(key="here" if name == title else None, width="content"), name, view)
            for name in MENU
        }
    _publish(view, title)
    st.html(f'<h1 class="answers">{MENU[title].answers}</h1>')
    if st.session_state.get("page") != title:
        st.session_state.page, st.session_state.files_to_save = title, {}
    notes, said = st.container(), set()

    def show_all() -> None:
        _publish(view, title)
        if to_query(view) != query:
            for name, link in links.items():
                _link(link, name, view)
        with notes:
            for message in st.session_state.remarks:
                if message not in said:
                    said.add(message)
                    plain.note(message)

    st.session_state.catch_up = show_all
    try:
        show(view)
    except SSUDError as error:
        plain.error(error)
    show_all()
    st.session_state.remarks = []
    files_asked_for().clear()


def _link(place: DeltaGenerator, title: str, view: View) -> DeltaGenerator:
    """A link that is opened in a new tab has nothing but its address to go by."""
    return place.page_link(MENU[title].script, label=title, query_params=_query_for(title, view))


def _query_for(title: str, view: View) -> dict[str, str]:
    others = tuple(page.private for name, page in MENU.items() if page.private and name != title)
    return to_query(replace(view, kept={name: raw for name, raw in view.kept.items() if not name.startswith(others)}))


def catch_up() -> None:
    """For a page that is about to wait: bring the address, the menu and the remarks up to date."""
    st.session_state.catch_up()


def files_asked_for() -> set[str]:
    """By clicks on download buttons. It outlasts a run that is cut short, and no other."""
    asked: set[str] = st.session_state.setdefault("files_asked_for", set())
    return asked


def fresh(name: str, subject: object) -> DeltaGenerator:
    """A container for the results of `subject`, which is emptied as soon as that changes.

    Streamlit leaves what an earlier run drew in view, faded, until this run ends, and a page that waits for the model
    does not end. So the container moves between two places, and a placeholder wipes the one that it has left.
    """
    last, side = st.session_state.get(f"fresh-{name}", (subject, 0))
    if subject != last:
        side = 1 - side
    st.session_state[f"fresh-{name}"] = subject, side
    if side == 1:
        st.empty()
    container: DeltaGenerator = st.container()
    if side == 0:
        st.empty()
    return container


def _view() -> View:
    """The address is read on arrival, and after Back or Forward. At other times it may lag behind the session."""
    context, earlier = get_script_run_ctx(), st.session_state.get("view")
    if earlier is None or (context and context.is_history_navigation):
        view, note = from_query(st.query_params.to_dict())
        if earlier:
            view.keep_other_edits(earlier)
            vars(earlier).update(vars(view))  # the widgets' callbacks hold the earlier one
        st.session_state.view, st.session_state.remarks = earlier or view, [note] if note else []
    current: View = st.session_state.view
    return current


def open_page(title: str, view: View) -> None:
    st.switch_page(MENU[title].script, query_params=_query_for(title, view))


def remark(message: str) -> None:
    """Say something once, at the top of the page."""
    st.session_state.remarks.append(message)


def _publish(view: View, title: str) -> None:
    """Each new address is a step for Back, so one that only spells the same view differently is left alone."""
    query, wanted = st.query_params.to_dict(), _query_for(title, view)
    if query != wanted:
        found, note = from_query(query)
        if note or to_query(found) != wanted:
            st.query_params.from_dict(wanted)


def bound(key: str, value: object, keep: Callable[[Any], None]) -> dict[str, Any]:
    """The arguments that make a widget show `value`, and hand each change to `keep`."""
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: keep(st.session_state[key])}


def field(name: str, value: str, keep: Callable[[str], None]) -> dict[str, Any]:
    """As `bound`, for a field of text: a rerun does not overwrite what is being typed."""
    key = field_key(name, value)

    def changed() -> None:
        field_holds(name, st.session_state[key])
        keep(st.session_state[key])

    return {"key": key, "value": value, "on_change": changed}


def field_key(name: str, value: str) -> str:
    """When its value has changed some other way, as by Back, the field becomes a new widget."""
    fields = st.session_state.setdefault("fields", {})
    version, held = fields.get(name, (0, value))
    fields[name] = (version + (held != value), value)
    return f"field-{name}-{fields[name][0]}"


def field_holds(name: str, value: str) -> None:
    st.session_state.fields[name] = (st.session_state.fields[name][0], value)
