"""What the pages let a user choose, which is less than the command line takes."""

import re
from pathlib import Path

from ssud_core.base.models import split_revision
from ssud_core.base.settings import OPTIONS
from ssud_core.methods import RECIPES, variants
from ssud_core.running.serving import is_restricted, offered_models
from ssud_core.syntax.languages import LANGUAGES
from ssud_core.tagging import TAGGERS

EXPLORABLE = {name: method for name, method in variants().items() if method.is_explorable}
"""The methods that have a target-only and an SSUD tree."""
CHOICES: dict[str, tuple[str, ...]] = {name: option.choices for name, option in OPTIONS.items() if option.choices} | {
    "method": tuple(method.name for method in EXPLORABLE.values()),
    "recipe": tuple(RECIPES),
    "tagger": tuple(TAGGERS),
    "lang": tuple(LANGUAGES),
    "device": ("auto", "cpu", "cuda", "mps"),
}
GOLD = "gold"
MAX_TEXT = 3_000
"""Characters. It has to fit into an address."""
MAX_PARSES = 8
READINGS = 10
"""How many of the best parses Explore steps through."""


def is_allowed_model(name: object) -> bool:
    """A page may name a model on the hub, but never a folder of the server's that the host did not list."""
    if name in offered_models():
        return True
    part = r"\w[\w.-]{0,95}"
    if not isinstance(name, str) or not re.fullmatch(f"{part}(/{part})?(@{part})?", name, re.ASCII):
        return False
    return not is_restricted() and not any(Path(each).exists() for each in (name, split_revision(name)[0]))
