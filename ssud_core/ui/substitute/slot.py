"""What goes in this slot? The model's fillers, by tag."""

import streamlit as st

from ssud_core.base.progress import Progress
from ssud_core.base.wording import isolated
from ssud_core.errors import InputError
from ssud_core.io.csv_out import to_csv
from ssud_core.io.typed.brackets import brackets_as_notation
from ssud_core.io.typed.chains import gaps_in
from ssud_core.io.word_lists import split_list
from ssud_core.methods.substitution_statement import fillers_sentence
from ssud_core.readout.substitution_tables import filler_rows
from ssud_core.running.fillers import MAX_OWN_FILLERS, checked_words, fill
from ssud_core.running.jobs import Priority
from ssud_core.sentence import Sentence
from ssud_core.syntax.fillers import Filler, Fillers
from ssud_core.ui import checks, downloads, naming, plain, shell, work
from ssud_core.ui.kept import Kept
from ssud_core.ui.offered import MAX_TEXT
from ssud_core.ui.substitute import shared
from ssud_core.ui.substitute.picker import picker
from ssud_core.ui.view import View

_SLOT: Kept[tuple[str, tuple[int, bool]] | None] = Kept(
    "substitute.slot", None, checks.optional(checks.pair(checks.text(8), checks.pair(shared.POSITION, checks.flag)))
)
_WORDS = Kept("substitute.words", "", checks.text(MAX_TEXT))


def show(view: View) -> None:
    sentence = brackets_as_notation(shared.current_sentence(view))
    settings, name = shared.settings_of(view), shared.shape_of(sentence)
    position, is_gap = _slot(view, sentence)
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(width="stretch"):
            picker("slot", sentence, name, (position, is_gap), lambda slot: _SLOT.set(view, (name, slot)))
        shared.hint("Click a word, or + for a gap, or type _.")
    left, right = st.columns([1.8, 1], gap="medium")
    subject = settings, sentence, position, is_gap
    with right:
        own = _own_words(view)
        own_place = shell.fresh("own-fillers", subject)
    with left:
        groups_place = shell.fresh("fillers", subject)
    rest = shell.fresh("slot-exports", subject)

    def job(progress: Progress) -> Fillers:
        return fill(settings, sentence, position, is_gap=is_gap, own=own, progress=progress)

    with st.container(key="waiting"):
        found = work.wait(("slot", *subject, own), job, priority=Priority.FIRST_LOOK, size=lambda _: 50_000)
    with groups_place:
        _groups(found)
    with own_place:
        plain.table([*(_row(each, "yours") for each in found.own), *(_row(each, "there now") for each in _old(found))])
    with rest:
        with st.container(key="downloads", horizontal=True):
            downloads.button("Fillers CSV", "fillers.csv", lambda: to_csv(filler_rows(found)), "A row for each word.")
        naming.statement([fillers_sentence(found.settings)])


def _slot(view: View, sentence: Sentence) -> tuple[int, bool]:
    """The one that was chosen, or else the first typed gap, or else the last word."""
    kept, gaps = _SLOT.get(view), gaps_in(sentence)
    if kept and kept[0] == shared.shape_of(sentence):
        return kept[1]
    return (gaps[0], True) if gaps else (sentence.content[-1], False)


def _own_words(view: View) -> tuple[str, ...]:
    why = f"Up to {MAX_OWN_FILLERS}. Each gets its probability in this slot, and its tag."
    st.text_input("Your own words", placeholder="between commas", help=why, **_WORDS.field(view))
    try:
        return checked_words(split_list(_WORDS.get(view)))
    except InputError as error:
        plain.error(error)
        return ()


def _chance(probability: float | None) -> str:
    if probability is None:
        return "not in the vocabulary"
    if probability >= 0.001:
        return f"{100 * probability:.1f}%"
    if probability >= 1e-9:
        return f"1 in {float(f'{1 / probability:.2g}'):,.0f}"
    return "under 1 in a billion"


def _old(found: Fillers) -> list[Filler]:
    return [found.original] if found.original else []


def _row(filler: Filler, whose: str) -> dict[str, object]:
    return {"word": filler.word, "probability": _chance(filler.probability), "tag": filler.tag, "": whose}


def _groups(found: Fillers) -> None:
    plain.text(found.text)
    for note in filter(None, [found.doubt, *found.sentence.notes]):
        plain.note(note)
    rows: list[dict[str, object]] = []
    for tag, share in found.shares.items():
        words = (f"{isolated(each.word)} ({_chance(each.probability)})" for each in found.likeliest if each.tag == tag)
        rows.append({"tag": tag or "untagged", "share": _chance(share), "words": ", ".join(words)})
    left_over = max(0, 1 - sum(found.shares.values()))
    rows.append({"tag": "the rest", "share": _chance(left_over), "words": "all less likely words, and parts of words"})
    with st.container(key="fillers"):
        plain.table(rows)
    tags = "" if found.settings["tagger"] == "none" else " The tags are a supervised tagger's, and not the model's own."
    st.caption(f"The {len(found.likeliest)} likeliest words of one piece, by the model's own probabilities.{tags}")
