"""The page: one of its three views at a time."""

from ssud_core.ui import subpages
from ssud_core.ui.treebank import finding, review, scoring
from ssud_core.ui.view import View


def show(view: View) -> None:
    views = {
        "score": ("Parse and score", scoring.show),
        "review": ("Review and correct", review.show),
        "find": ("Find and count", finding.show),
    }
    subpages.show(view, "treebank", views)
