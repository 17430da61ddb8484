"""A sentence to choose a span or a slot from."""

from collections.abc import Callable
from typing import Any

from ssud_core.readout.diagram_data import words_data
from ssud_core.sentence import Sentence
from ssud_core.ui import checks, diagrams


def picker(
    kind: str, sentence: Sentence, about: str, chosen: tuple[int, int], keep: Callable[[tuple[int, Any]], None]
) -> None:
    """For a "span", the choice is its first and last word. For a "slot", a position and whether it is a gap."""
    position = checks.number(0, len(sentence))
    check = checks.pair(position, position if kind == "span" else checks.flag)
    diagrams.choosing(f"{kind}-picker", words_data(sentence) | {"kind": kind, "chosen": chosen}, about, check, keep)
