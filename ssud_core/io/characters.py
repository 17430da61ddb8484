"""Typed characters: those that are dropped, and those that the model reads in a plainer form."""

import re
import unicodedata

NO_BREAK = "\u00a0\u2007\u202f"

_STRAIGHT = str.maketrans("‘’‚‛ʼ“”„‟", "'''''\"\"\"\"")
_JOINERS = "\u200c\u200d"
_TERMINAL_CODE = re.compile(r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b[()][0-B]")
_SPACE = re.compile(rf"(\s{{2,}}|[^\S{NO_BREAK}])|([{NO_BREAK}])")


def straight(text: str) -> str:
    """With straight quotes, and of the same length."""
    return text.translate(_STRAIGHT)


def without_colours(line: str) -> str:
    return _TERMINAL_CODE.sub("", line)


def visible(line: str, *, keep_no_break: bool = False) -> str:
    """Without invisible characters, with single spaces and composed accents.

    A no-break space stays inside a number, as in 26 000, or else only if asked.
    """
    if line.isascii() and line.isprintable():  # as are nearly all of a large table's cells
        return " ".join(line.split())
    kept = "".join(
        char
        for char in without_colours(line)
        if char.isspace() or char in _JOINERS or unicodedata.category(char) not in ("Cc", "Cf", "Cs")
    )
    # Joiners matter inside Persian words and emoji, and nowhere else.
    kept = re.sub(r"\S+", lambda chunk: chunk[0].strip(_JOINERS), kept).strip()

    def space(found: re.Match[str]) -> str:
        in_number = re.match(r"\d\s\d{3}(?!\d)", kept[found.start() - 1 : found.end() + 4])
        return found[2] if found[2] and (keep_no_break or in_number) else " "

    return unicodedata.normalize("NFC", _SPACE.sub(space, kept))
