"""What every page does first and last. A deep link runs its page alone, so each one calls `run`."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from ssud_core.base.resources import APP_FOLDER, asset
from ssud_core.errors import SSUDError
from ssud_core.ui import plain
from ssud_core.ui.link import View, from_query

PAGES = {
    "Explore": "app.py",
    "Attention heads": "pages/heads.py",
    "Compare": "pages/compare.py",
    "Treebank": "pages/treebank.py",
    "Item sets": "pages/items.py",
    "Method": "pages/method.py",
}


def run(title: str, show: Callable[[View], None]) -> None:
    st.set_page_config(
        page_title=f"{title} · SSUD Explorer", page_icon=str(APP_FOLDER / "assets" / "icon.svg"), layout="wide"
    )
    st.html(f"<style>{asset('app.css')}</style>")
    with st.container(key="navigation", horizontal=True, vertical_alignment="center"):
        st.html('<span class="brand">SSUD Explorer</span>', width="content")
        for name, script in PAGES.items():
            st.container(key="here" if name == title else None, width="content").page_link(script, label=name)
    if "view" not in st.session_state:
        st.session_state.view, note = from_query(st.query_params.to_dict())
        st.session_state.remarks = [note] if note else []
    if st.session_state.get("page") != title:  # each page's sentence box is another widget, which starts empty
        st.session_state.page, st.session_state.text_shown = title, None
    view: View = st.session_state.view
    remarks = st.container()
    publish(view)
    try:
        show(view)
    except SSUDError as error:
        plain.error(error)
    publish(view)
    with remarks:
        for message in st.session_state.remarks:
            plain.note(message)
    st.session_state.remarks = []


def remark(message: str) -> None:
    """Say something once, at the top of the page."""
    st.session_state.remarks.append(message)


def publish(view: View) -> None:
    if st.query_params.to_dict() != view.to_query():
        st.query_params.from_dict(view.to_query())


def bound(key: str, value: object, keep: Callable[[Any], None]) -> dict[str, Any]:
    """The arguments that make a widget show `value`, and hand each change to `keep`."""
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: keep(st.session_state[key])}
