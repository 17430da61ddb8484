"""The short lists of words that a user gives to be tried in a sentence."""

import re
from collections.abc import Iterable

from ssud_core.errors import InputError, excerpt
from ssud_core.io.characters import visible

MAX_ENTRY_CHARACTERS = 40


def split_list(text: str) -> list[str]:
    """Between commas or on lines of their own, so that an entry may be several words."""
    return re.split("[,;\t\r\n，、；،]", text)


def checked_list(entries: Iterable[str], what: str, most: int, longest: int = MAX_ENTRY_CHARACTERS) -> tuple[str, ...]:
    """Each once, and without the empty ones. `what` is their name in the plural."""
    found: dict[str, None] = {}
    for entry in filter(None, map(visible, entries)):
        if len(entry) > longest:
            raise InputError(f"Each of the {what} may have up to {longest} characters, and {excerpt(entry)} has more.")
        found[entry] = None
        if len(found) > most:
            raise InputError(f"Give up to {most} {what} at a time.")
    return tuple(found)
