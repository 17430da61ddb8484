"""What the user does in the editor and in the diagram, taken into the view."""

from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from ssud_core.base.history import History
from ssud_core.errors import InputError
from ssud_core.io.characters import visible
from ssud_core.io.text import with_words
from ssud_core.syntax.edits import Edits
from ssud_core.syntax.length import parsable
from ssud_core.syntax.retyping import places_among
from ssud_core.ui import checks, editor, shell
from ssud_core.ui.link import checked_edits, update
from ssud_core.ui.offered import EXPLORABLE
from ssud_core.ui.view import View, sentence_name

BEST_FILE, TARGET_FILE, SSUD_FILE = "best-parse.conllu", "target-only.conllu", "ssud.conllu"
_FILES = {"target-only": TARGET_FILE, "SSUD": SSUD_FILE}
_SETTINGS = ("k", "layout")
_SUBSTITUTES = {"added": "added", "left_out": "leftOut"}


def state(view: View, layer: int | None, held: Edits) -> dict[str, Any]:
    """What the diagram's controls show. It sends the same back, changed. `held` has the pins that its trees obey."""
    edits = view.current_edits
    return {
        **{name: getattr(view, name) for name in _SETTINGS},
        **{theirs: getattr(edits, ours) for ours, theirs in _SUBSTITUTES.items()},
        **{name: getattr(held, name) for name in ("root", "pinned", "forbidden")},
        "layer": layer,
        "choice": view.choice,
    }


@dataclass
class Changes:
    """To the sentence that is in view as this is made."""

    view: View
    history: History[Edits] = field(init=False)

    def __post_init__(self) -> None:
        self._text, self._number, self._files = self.view.text, self.view.sentence, shell.files_asked_for()
        name = sentence_name(self.view.typed()[self._number - 1])
        self.history = st.session_state.setdefault("histories", {}).setdefault(name, History())

    def from_editor(self, sent: editor.Correction) -> None:
        if self._text != self.view.text:
            return
        match sent:
            case ("save",):
                self._files.add(BEST_FILE)
            case ("reading", reading):
                update(self.view, {"reading": reading})
            case ("undo" | "redo" as command,):
                source, other = self.history.stacks(command)
                if source:
                    other.append(self._edits)
                    self._set(replace(source.pop(), gloss=self._edits.gloss))
            case _:
                self.from_diagram({"correction": sent})

    def from_diagram(self, change: dict[str, Any]) -> None:
        """`change` has only what the user changed."""
        view = self.view
        if self._text != view.text:
            return
        update(view, {name: change[name] for name in (*_SETTINGS, "layer") if change.get(name) is not None})
        if change.get("choice") in EXPLORABLE:
            view.choose(change["choice"])
        if change.get("save") in _FILES:
            self._files.add(_FILES[change["save"]])
        try:
            edits = self._edited(change)
        except ValueError:
            shell.remark("That change is more than a link can hold, so it was not made.")
        except InputError as error:
            shell.remark(str(error))
        else:
            if edits != self._edits:
                self.history.record(self._edits)
                self._set(edits)
        if "asked" in change:
            asked = checks.frozen(change["asked"])
            st.session_state.asked_edge = asked if checks.pair(*[checks.number(0, 999)] * 2)(asked) else None

    @property
    def _edits(self) -> Edits:
        return self.view.edits_of(self._number)

    def _set(self, edits: Edits) -> None:
        if replace(edits, added=(), left_out=()) != replace(self._edits, added=(), left_out=()):
            self.view.reading = 1
        if edits.words != self._edits.words:
            self.view.pair = None
        self.view.edit(edits, self._number)

    def _edited(self, change: dict[str, Any]) -> Edits:
        edits = checked_edits({ours: change[its] for ours, its in _SUBSTITUTES.items() if its in change}, self._edits)
        if "root" in change:
            is_automatic = change["root"] is None
            edits = (
                replace(edits, root=None) if is_automatic else editor.corrected(edits, ("head", change["root"], None))
            )
        if "correction" in change:
            edits = editor.corrected(edits, checks.frozen(change["correction"]))
        if change.get("corrected"):
            edits = _with_corrected_words(edits, change["corrected"])
        if change.get("undo"):
            edits = Edits(gloss=edits.gloss)
        if edits.words:  # an edit that left nothing to parse could not be undone
            parsable(with_words(self.view.typed()[self._number - 1], edits.words))
        return checked_edits({name: getattr(edits, name) for name in ("pinned", "labels", "forbidden")}, edits)


def _with_corrected_words(edits: Edits, rows: list[list[Any]]) -> Edits:
    """`rows` have a form for each word, and a tag if the user changed it. Other edits move with their words."""
    untouched = [(form, None) for form in edits.typed]
    before = edits.words or untouched
    words: list[tuple[str, str | None]] = []
    for (old, old_tag), (form, tag) in zip(before, rows, strict=False):
        # A word that was changed is tagged afresh, unless its tag was changed too.
        words += [(old, tag or old_tag)] if form == old else [(part, tag) for part in visible(form).split()]
    if not words:
        raise InputError("There would be no sentence to parse: every word was removed.")
    try:
        corrected = checked_edits({"words": () if words == untouched else words}, edits)
    except ValueError as error:
        raise InputError("Keep each word under 500 characters.") from error
    return corrected.moved(places_among([form for form, _ in before], [form for form, _ in words]))
