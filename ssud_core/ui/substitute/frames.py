"""Which words fit which frames?"""

import hashlib
import json

import streamlit as st

from ssud_core.base.resources import asset
from ssud_core.base.settings import OF_THE_MODEL
from ssud_core.drawing.heatmap import Heatmap, lay_out_heatmap
from ssud_core.io.csv_out import to_csv
from ssud_core.io.frames_in import MAX_FRAMES
from ssud_core.io.word_lists import split_list
from ssud_core.methods.substitution_statement import frames_sentence
from ssud_core.readout.heatmaps import frame_chart
from ssud_core.readout.substitution_tables import frame_rows
from ssud_core.running.frames import MAX_FRAME_WORDS, checked_grid, frame_fits
from ssud_core.syntax.provenance import caption_of
from ssud_core.ui import checks, controls, diagrams, downloads, naming, settings_menu, shell, work
from ssud_core.ui.kept import Kept
from ssud_core.ui.offered import MAX_TEXT
from ssud_core.ui.substitute import shared
from ssud_core.ui.view import View

_EXAMPLES: dict[str, dict[str, list[str]]] = json.loads(asset("frame-examples.json"))
"""Model-written. In each, the `fitting` words take the later frames and the `others` do not."""


def _as_typed(example: dict[str, list[str]]) -> tuple[str, str]:
    """The words are in the order of the alphabet, so that any grouping is the model's."""
    return "\n".join(example["frames"]), ", ".join(sorted(example["fitting"] + example["others"]))


_FIRST_FRAMES, _FIRST_WORDS = _as_typed(next(iter(_EXAMPLES.values())))
_FRAMES = Kept("frames.frames", _FIRST_FRAMES, checks.text(MAX_TEXT))
_WORDS = Kept("frames.words", _FIRST_WORDS, checks.text(MAX_TEXT))
_CELL: Kept[tuple[str, str] | None] = Kept(
    "frames.cell", None, checks.optional(checks.pair(checks.text(MAX_TEXT), checks.text(MAX_TEXT)))
)


def show(view: View) -> None:
    controls.check_language(view, f"{_FRAMES.get(view)} {_WORDS.get(view)}")
    left, right = st.columns([1, 1.7], gap="medium")
    with left:
        _fields(view)
    settings = shared.settings_of(view)
    subject = settings, _FRAMES.get(view), _WORDS.get(view)
    with right:
        chart = shell.fresh("frames", subject)
    rest = shell.fresh("frame-exports", subject)
    with chart:
        grid = checked_grid(_FRAMES.get(view).splitlines(), split_list(_WORDS.get(view)), settings.lang)
        found = work.wait(("frames", *subject), lambda progress: frame_fits(work.pipeline(settings), *grid, progress))
        drawn = frame_chart(found)
        _heatmap(view, drawn, hashlib.sha256(repr(subject).encode()).hexdigest()[:8])
    with rest:
        st.subheader("Take it away", anchor=False)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            style = downloads.print_options(view, shows_numbers=True)
        with st.container(key="downloads", horizontal=True):
            downloads.button("Fits CSV", "frames.csv", lambda: to_csv(frame_rows(found)), "A row for each cell.")
            downloads.scene_buttons(lay_out_heatmap(drawn, style, caption_of(found.settings)), "Heatmap")
        naming.statement([frames_sentence(found.settings)])


def _fields(view: View) -> None:
    def take_example() -> None:
        frames, words = _as_typed(_EXAMPLES[st.session_state.frame_example])
        _FRAMES.set(view, frames)
        _WORDS.set(view, words)
        if view.settings.lang != "en":
            view.set_language("en")

    with st.container(horizontal=True):
        st.menu_button("Examples", list(_EXAMPLES), key="frame_example", on_click=take_example, help="Model-written.")
        settings_menu.model_settings(view, OF_THE_MODEL)
    why = (
        f"Up to {MAX_FRAMES}, each with one _. Choose a base that suits all the words: the others are compared with it."
    )
    st.text_area("Frames, one a line. The first is the base.", help=why, height=150, **_FRAMES.field(view))
    why = f"Up to {MAX_FRAME_WORDS}, inflected as the frames need them. An entry may be several words."
    st.text_area("Words, between commas", help=why, height=150, **_WORDS.field(view))
    st.button("Compare", type="primary", help="Leaving a field does the same.")
    st.caption("A fit is evidence about the model, and no verdict on the grammar. It was given no tree and no tag.")


def _heatmap(view: View, drawn: Heatmap, about: str) -> None:
    cell = _CELL.get(view)
    chosen = None
    if cell and cell[0] in drawn.rows and cell[1] in drawn.columns:
        chosen = drawn.rows.index(cell[0]), drawn.columns.index(cell[1])

    def keep(tile: tuple[int, int]) -> None:
        _CELL.set(view, (drawn.rows[tile[0]], drawn.columns[tile[1]]))

    diagrams.heatmap(
        "frame-chart", drawn, about, chosen, keep, "Like rows are together. Click a cell for its sentence."
    )
