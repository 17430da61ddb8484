"""What the page's views share: the settings, the list of pro-forms, and fields that the address keeps."""

import hashlib
from dataclasses import replace

import streamlit as st

from ssud_core.base.settings import OF_THE_MODEL, Settings
from ssud_core.io.typed.brackets import brackets_as_notation, unbracketed
from ssud_core.io.typed.chains import gaps_in
from ssud_core.io.word_lists import split_list
from ssud_core.running.phrases import MAX_PROFORMS, PhraseTester
from ssud_core.sentence import Sentence
from ssud_core.syntax.languages import PROFORMS
from ssud_core.ui import checks, controls, shell, work
from ssud_core.ui.control_names import TEXT_OPTIONS
from ssud_core.ui.explore import best
from ssud_core.ui.kept import Kept
from ssud_core.ui.offered import MAX_TEXT
from ssud_core.ui.view import View, encoded

APPLYING = (*OF_THE_MODEL, "proposer", "tagger", *TEXT_OPTIONS)
"""The settings that a view of a sentence offers."""
POSITION = checks.number(0, 999)
_PROFORMS = Kept("substitute.proforms", "", checks.text(MAX_TEXT))
_NO_PROFORMS = Kept("substitute.fillers", False, checks.flag)


def settings_of(view: View) -> Settings:
    return _whole(view).settings_for("attention", recipe=Settings.recipe, fast=False, punctuation=Settings.punctuation)


def parser_of(view: View) -> Settings | None:
    return best.parser_of(_whole(view))


def _whole(view: View) -> View:
    """Substitution changes the words that a cut would count, so this page uses the whole model."""
    return replace(view, settings=view.settings.whole)


def current_sentence(view: View) -> Sentence:
    """The sentence box, and the sentence in view as it was typed."""
    sentence = controls.current_sentence(view, chooser=False, applying=APPLYING)
    controls.check_language(view, sentence.text)
    return sentence


def best_parse(view: View, typed: Sentence, number: int) -> best.Best:
    """Of the sentence of that number, with its corrections from Explore. The parser does not read its brackets."""
    places = {old: new for new, old in enumerate(unbracketed(typed))}
    return best.first_reading(_whole(view), brackets_as_notation(typed), view.edits_of(number).moved(places))


def shape_of(sentence: Sentence) -> str:
    """A chosen span or slot stays through a minimal pair, and lapses with another length, bracket or gap."""
    shape = len(sentence), sentence.content, sentence.brackets, gaps_in(sentence)
    return hashlib.sha256(encoded(shape).encode()).hexdigest()[:8]


def hint(text: str) -> None:
    """Beside the words, where there is room."""
    st.container(key="hint", width="content").caption(text, width="content")


def proforms_of(view: View) -> tuple[str, ...] | None:
    """The user's list; None for the language's own."""
    if _NO_PROFORMS.get(view):
        return ()
    return tuple(filter(str.strip, split_list(_PROFORMS.get(view)))) or None


def proforms_menu(view: View) -> None:
    usual = ", ".join(PROFORMS.get(view.settings.lang, ()))

    def keep(typed: str) -> None:
        _PROFORMS.set(view, "" if typed.strip() == usual else typed)

    with st.popover("Pro-forms" if proforms_of(view) is None else "Pro-forms (your choice)", key="proforms"):
        st.text_input(
            "What may stand for a phrase",
            placeholder="This language has no list, so the model's fillers are used.",
            help=f"Up to {MAX_PROFORMS}, between commas. For each span, the likeliest few make its score.",
            disabled=_NO_PROFORMS.get(view),
            width=560,
            **shell.field(_PROFORMS.name, _PROFORMS.get(view) or usual, keep),
        )
        why = "Each span is replaced by the words that the model would put there, and is also left out."
        st.toggle("Use no list, but the model's own fillers", help=why, **_NO_PROFORMS.bound(view))


def tester(settings: Settings, proforms: tuple[str, ...] | None) -> PhraseTester:
    return PhraseTester(settings, work.cache(), proforms)
