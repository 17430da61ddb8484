"""The page's browser components: a sentence to choose from, and a heatmap."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import streamlit as st

from ssud_core.drawing.heatmap import Heatmap
from ssud_core.readout.diagram_data import words_data
from ssud_core.sentence import Sentence
from ssud_core.ui import checks, diagrams


def _choosing(key: str, data: dict[str, Any], about: str, check: checks.Check, keep: Callable[[Any], None]) -> None:
    """The component's state outlives its data, so a choice comes back with what it was `about`."""

    def changed() -> None:
        _, subject, choice = checks.frozen(st.session_state[key]["choice"])
        if subject == about and check(choice):
            keep(choice)

    diagrams.mount(key, data | {"about": about}, on_choice_change=changed)


def picker(
    kind: str, sentence: Sentence, about: str, chosen: tuple[int, int], keep: Callable[[tuple[int, Any]], None]
) -> None:
    """For a "span", the choice is its first and last word. For a "slot", a position and whether it is a gap."""
    position = checks.number(0, len(sentence))
    check = checks.pair(position, position if kind == "span" else checks.flag)
    _choosing(f"{kind}-picker", words_data(sentence) | {"kind": kind, "chosen": chosen}, about, check, keep)


def heatmap(
    key: str,
    drawn: Heatmap,
    about: str,
    chosen: tuple[int, int] | None,
    keep: Callable[[tuple[int, int]], None],
    hint: str,
) -> None:
    """The choice is a row and a column. `hint` stands under the table until there is one."""
    check = checks.pair(checks.number(0, len(drawn.rows) - 1), checks.number(0, len(drawn.columns) - 1))
    _choosing(key, asdict(drawn) | {"kind": "heatmap", "chosen": chosen, "hint": hint}, about, check, keep)
