"""What the user does in the diagram, taken into the view."""

import difflib
from dataclasses import replace
from typing import Any

import streamlit as st

from ssud_core.errors import InputError
from ssud_core.io.characters import visible
from ssud_core.io.text import with_words
from ssud_core.syntax.length import parsable
from ssud_core.ui import checks, shell
from ssud_core.ui.link import checked_edits, update
from ssud_core.ui.offered import EXPLORABLE
from ssud_core.ui.view import View

_SETTINGS = ("k", "layout", "reading")
_EDITS = {"root": "root", "added": "added", "left_out": "leftOut", "pinned": "pinned", "forbidden": "forbidden"}


def state(view: View, layer: int | None) -> dict[str, Any]:
    """What the diagram's controls show. It sends the same back, changed."""
    edits = view.current_edits
    return {
        **{name: getattr(view, name) for name in _SETTINGS},
        **{theirs: getattr(edits, ours) for ours, theirs in _EDITS.items()},
        "layer": layer,
        "choice": view.choice,
    }


def keep(view: View, text: str, number: int, change: dict[str, Any]) -> None:
    """`change` has only what the user changed, about the sentence of that number in that text."""
    if text != view.text:
        return
    update(view, {name: change[name] for name in (*_SETTINGS, "layer") if change.get(name) is not None})
    if change.get("choice") in EXPLORABLE:
        view.choose(change["choice"])
    if "asked" in change:
        asked = checks.frozen(change["asked"])
        st.session_state.asked_edge = asked if checks.pair(*[checks.number(0, 999)] * 2)(asked) else None
    try:
        edited = {ours: change[theirs] for ours, theirs in _EDITS.items() if theirs in change}
        view.edit(checked_edits(edited, view.edits_of(number)), number)
    except ValueError:
        shell.remark("That change is more than a link can hold, so it was not made.")
    if change.get("corrected"):
        _correct(view, number, change["corrected"])
    if change.get("undo"):
        view.edit(replace(checked_edits({}), gloss=view.edits_of(number).gloss), number)


def _correct(view: View, number: int, rows: list[list[Any]]) -> None:
    """`rows` have a form for each word, and a tag if the user changed it. Other edits move with their words."""
    typed, earlier = view.typed()[number - 1], view.edits_of(number)
    before = earlier.words or [(form, None) for form in typed.forms]
    words: list[tuple[str, str | None]] = []
    for (old, old_tag), (form, tag) in zip(before, rows, strict=False):
        # A word that was changed is tagged afresh, unless its tag was changed too.
        words += [(old, tag or old_tag)] if form == old else [(part, tag) for part in visible(form).split()]
    try:
        corrected = checked_edits({"words": () if words == [(form, None) for form in typed.forms] else words}, earlier)
        parsable(with_words(typed, words))  # an edit that left nothing to parse could not be undone
    except (ValueError, InputError) as error:
        shell.remark(str(error) if isinstance(error, InputError) else "Keep each word under 500 characters.")
        return
    view.edit(corrected.moved(_places([form for form, _ in before], [form for form, _ in words])), number)
    view.reading, view.pair = 1, None


def _places(old: list[str], new: list[str]) -> dict[int, int]:
    """A word that was respelled keeps its edits; one that was split or removed does not."""
    steps = difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return {
        position: first + position - start
        for _, start, stop, first, end in steps
        if stop - start == end - first
        for position in range(start, stop)
    }
