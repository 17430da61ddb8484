"""The page: one of its four views at a time."""

import streamlit as st

from ssud_core.ui import checks, shell
from ssud_core.ui.kept import Kept
from ssud_core.ui.substitute import frames, handout, phrase, slot
from ssud_core.ui.view import View

_VIEWS = {
    "phrase": ("Is this a phrase?", phrase.show),
    "slot": ("What goes in this slot?", slot.show),
    "frames": ("Which words fit which frames?", frames.show),
    "class": ("A handout for a class", handout.show),
}
_VIEW = Kept("substitute.view", "phrase", checks.one_of(*_VIEWS))


def show(view: View) -> None:
    chosen = st.radio(
        "Question",
        list(_VIEWS),
        format_func=lambda name: _VIEWS[name][0],
        horizontal=True,
        label_visibility="collapsed",
        **_VIEW.bound(view),
    )
    with shell.fresh("substitute", chosen):
        _VIEWS[chosen][1](view)
