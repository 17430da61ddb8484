"""What the model read: words, pieces and tags, with the words and tags open to correction."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from ssud_core.errors import InputError
from ssud_core.io.text import with_words
from ssud_core.readout.exploration import Exploration
from ssud_core.sentence import UPOS
from ssud_core.syntax.edits import Edits
from ssud_core.ui import controls, plain
from ssud_core.ui.link import View, checked_edits


def show(view: View, explored: Exploration) -> None:
    sentence = explored.sentence
    with st.expander("What the model read"):
        pieces = [" ".join(word) for word in explored.stored.pieces]
        plain.text(" | ".join(pieces))
        st.caption(
            "Punctuation helps to choose substitutes, and is removed before attention is read. Double-click a word or "
            "a tag to correct it: a space splits a word, and an emptied word is removed."
        )
        with st.form("reading", border=False):
            edited = st.data_editor(
                pd.DataFrame(
                    {"Word": sentence.forms, "Tag": sentence.tags, "Pieces": pieces}, index=range(1, len(sentence) + 1)
                ),
                column_config={"Tag": st.column_config.SelectboxColumn(options=UPOS)},
                disabled=["Pieces", "_index"],
                width=640,
                key=f"words-{hash(sentence)}",
            )
            if st.form_submit_button("Use these words and tags"):
                words = []
                for word, form, tag in zip(sentence.words, edited["Word"], edited["Tag"], strict=True):
                    # A word that was changed is tagged afresh, unless its tag was changed too.
                    keeps_tag = isinstance(tag, str) and (form == word.form or tag != word.upos)
                    parts = [form] if form == word.form else form.split() if isinstance(form, str) else []
                    words += [(part, tag if keeps_tag else None) for part in parts]
                _keep(view, words)
        if replace(view.current_edits, root=None) != Edits():
            st.button("Undo my changes to words, tags and substitutes", on_click=view.edit, args=(Edits(),))


def _keep(view: View, words: list[tuple[str, str | None]]) -> None:
    """An edit that left nothing to parse would also leave no table to undo it in."""
    try:
        edits = checked_edits({"words": words})
        controls.parsable(with_words(view.typed()[view.sentence - 1], edits.words))
    except (ValueError, InputError) as error:
        plain.error(
            error if words and isinstance(error, InputError) else "Keep at least one word, and keep each word short."
        )
        return
    view.edit(edits)
    view.pair = None
    st.rerun()
