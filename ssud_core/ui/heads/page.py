"""The page: one of its two views at a time."""

from ssud_core.ui import subpages
from ssud_core.ui.heads import linking, reliance
from ssud_core.ui.view import View

_VIEWS = {
    "link": ("Which heads link two words?", linking.show),
    "depend": ("What does this word depend on?", reliance.show),
}


def show(view: View) -> None:
    subpages.show(view, "heads", _VIEWS)
