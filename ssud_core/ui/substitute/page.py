"""The page: one of its four views at a time."""

from ssud_core.ui import subpages
from ssud_core.ui.substitute import frames, handout, phrase, slot
from ssud_core.ui.view import View

_VIEWS = {
    "phrase": ("Is this a phrase?", phrase.show),
    "slot": ("What goes in this slot?", slot.show),
    "frames": ("Which words fit which frames?", frames.show),
    "class": ("A handout for a class", handout.show),
}


def show(view: View) -> None:
    subpages.show(view, "substitute", _VIEWS)
