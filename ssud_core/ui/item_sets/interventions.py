"""A study's cut or silenced reader: its controls, and the table of what it changes."""

import zlib
from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from ssud_core.base.cuts import EVERY_WORD
from ssud_core.base.heads import HOW_TO_WRITE_HEADS
from ssud_core.base.settings import OPTIONS
from ssud_core.io.csv_out import Record
from ssud_core.studies import agreement
from ssud_core.studies.changes import MEANING, change_rows, cut_examples, is_nothing, readers_of
from ssud_core.studies.estimates import Estimate
from ssud_core.studies.observations import Observation
from ssud_core.studies.study import AS_PREDICTED, PREFERENCE
from ssud_core.ui import checks, plain, shell
from ssud_core.ui.kept import Kept
from ssud_core.ui.plans import Needs
from ssud_core.ui.view import View

_TEXT = checks.text(1_000)
_HEADS = Kept("items.cut_heads", "", _TEXT)
_SILENCE = Kept("items.silence", "", _TEXT)


def choose(view: View, needs: Needs, names: Sequence[str]) -> Needs:
    """`names` are what the items call their words or regions. The ends that were chosen lapse with them."""
    key = f"items.{zlib.crc32(repr(list(names)).encode()):x}"
    ends = [Kept(f"{key}.cut_{end}", "", _TEXT) for end in ("from", "to")]
    attending, attended, heads, silence = (kept.get(view).strip() for kept in (*ends, _HEADS, _SILENCE))
    # It opens for a link that has chosen something. After that only the user opens or closes it.
    is_open = st.session_state.setdefault("interventions-open", bool(attending or attended or silence))
    with st.expander("Does the model use it? Cut an edge, or silence heads", expanded=is_open):
        with st.container(horizontal=True):
            _end(view, ends[0], "This word or region", names)
            _end(view, ends[1], "cannot attend to", names)
        with st.container(horizontal=True):
            st.text_input("in these attention heads", placeholder="all", help=HOW_TO_WRITE_HEADS, **_HEADS.field(view))
            option = OPTIONS["silence"]
            st.text_input(option.control, placeholder="none", help=option.tip, **_SILENCE.field(view))
        st.caption(
            "Each model runs three times: as it is, with this change, and with a like one elsewhere as a control."
        )
        if bool(attending) != bool(attended):
            plain.note("A cut has two ends. Until both are chosen, nothing is cut.")
    cut = ""
    if attending and attended:
        cut = f"{attending}:{attended}@{heads}" if heads else f"{attending}:{attended}"
    return replace(needs, cut=cut, silence=silence)


def _end(view: View, kept: Kept[str], label: str, names: Sequence[str]) -> None:
    chosen = kept.get(view)
    st.selectbox(
        label,
        list(dict.fromkeys(filter(None, [*names, EVERY_WORD, chosen]))),
        None,
        lambda name: "all words" if name == EVERY_WORD else name,
        placeholder="none",
        accept_new_options=True,
        help="You can also type a word, a column's name, a position such as #3, or a range such as #1-#2.",
        **shell.bound(kept.name, chosen or None, lambda name: kept.set(view, name or "")),
    )


def results(changed: Sequence[Estimate], observations: Sequence[Observation], contrast: str | None) -> None:
    """With regions, only the chosen contrast is shown, or else there would be too many rows to read."""
    st.subheader("What the intervention changes", anchor=False)
    if rows := agreement.verb_change_rows(observations):
        plain.text(agreement.VERB_CHANGES)
        _tables(rows, "of")
    if contrast and observations[0].surprisal:
        shown = [each for each in changed if each.name == contrast or each.of.measure == AS_PREDICTED]
        plain.text(f"The change in the contrast {contrast}:")
        _tables(_rows(shown, observations), "measure")
    else:
        shown = [each for each in changed if each.kind == "mean" or each.name == contrast]
        _tables(_rows([each for each in shown if each.of.measure != PREFERENCE], observations), "measure", "of")
    if examples := cut_examples(observations):
        plain.text(f"What is cut in the first sentence. {'; '.join(examples)}.")
    st.caption(f"{MEANING} The Contrasts CSV has every change, and the Results CSV the words cut in every sentence.")


def _rows(shown: Sequence[Estimate], observations: Sequence[Observation]) -> list[Record]:
    """What did not change comes last."""
    return change_rows(sorted(shown, key=lambda each: is_nothing(each.mean)), readers_of(observations))


def _tables(rows: Sequence[Record], *naming: str) -> None:
    """One for each model, headed by its name, so that they fit the page. The `naming` columns become the first."""
    by_model: dict[object, list[Record]] = {}
    for row in rows:
        rest = {title: cell for title, cell in row.items() if title not in ("model", "measure", "of")}
        name = ": ".join(str(row[title]) for title in naming)
        by_model.setdefault(row["model"], []).append({str(row["model"]): name, **rest})
    for own in by_model.values():
        plain.table(own)
