"""What the pages call the things that the command line has flags for."""

import re

from ssud_core.base.settings import OPTIONS

SHEET, WORDS_ONLY = "Sheet", "Words only"
COLUMN_ROLES = {
    "item-column": "Item",
    "condition-column": "Condition",
    "regions": "Regions",
    "sentence-column": "Whole sentences",
    "good": "Good sentence",
    "bad": "Bad sentence",
    "label-column": "Good or bad",
    "word-columns": "The two words",
}
TEXT_OPTIONS = {
    "notation": ("Set notation aside", "Numbers, stars, indices, traces and brackets. Turned off, they are words."),
    "spaces": ("My spaces are the words", "Nothing else is split off, not even punctuation."),
    "lines": ("Each line is one sentence", "Whatever full stops it holds."),
}
_IN_SETTINGS = {name: option.control for name, option in OPTIONS.items() if option.control} | {
    "no-notation": TEXT_OPTIONS["notation"][0],
    "spaces": TEXT_OPTIONS["spaces"][0],
    "one-per-line": TEXT_OPTIONS["lines"][0],
}
_PLACES = (
    dict.fromkeys(OPTIONS, "on the command line only")
    | {name: f"“{control}”, in the settings" for name, control in _IN_SETTINGS.items()}
    | {name: f"under “{control}”" for name, control in COLUMN_ROLES.items()}
    | {"sheet": f"under “{SHEET}”", "words-only": f"tick “{WORDS_ONLY}”"}
)


def for_page(message: object) -> str:
    """Messages end a remedy with its flag in brackets, as in "(--lang ja)". A page names the control there."""
    return re.sub(rf"\(--({'|'.join(_PLACES)})( [^()]*)?\)", lambda flag: f"({_PLACES[flag[1]]})", str(message))
