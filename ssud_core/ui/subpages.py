"""A page that has several views, and shows one at a time."""

from collections.abc import Callable, Mapping

import streamlit as st

from ssud_core.ui import checks, shell
from ssud_core.ui.kept import Kept
from ssud_core.ui.view import View


def show(view: View, page: str, views: Mapping[str, tuple[str, Callable[[View], None]]]) -> None:
    """`views` have a title and a way to draw each, by the name that the address uses. The first is the default."""
    chosen = st.radio(
        "Question",
        list(views),
        format_func=lambda name: views[name][0],
        horizontal=True,
        label_visibility="collapsed",
        **Kept(f"{page}.view", next(iter(views)), checks.one_of(*views)).bound(view),
    )
    with shell.fresh(f"{page}-view", chosen):
        views[chosen][1](view)


def turn_to(view: View, page: str, name: str) -> None:
    view.kept[f"{page}.view"] = name
