"""The spaces that a writer would put between words or phrases that come without any."""

import itertools
import re
import unicodedata
from collections.abc import Sequence

from ssud_core.syntax.scripts import UNSPACED

_CLOSING = re.compile(
    r"[;:!?…)\]}，。、；：！？）」』》〉】،؛؟۔।॥]|,(?!\d)|\.\."
    r"|[.”’»](?![^\W_])"  # these can also open a word: .5, ’90s, »Hallo«
)
_OPENING = re.compile(r"[(\[{¿¡（「『《〈【]$")
_CURRENCY = re.compile(r"(?<!\S)[$£]$")
_CLITIC = re.compile(r"%$|(?i:n['’]t)\b|['’](?i:s|m|d|re|ve|ll)(?![\w'’-])")
"""What English word splitting takes off the end of a word."""
_DUTCH_GENITIVE = re.compile(r"['’]s (?:\w*(?:avond|dag|nacht)|ochtend|morgen|winter|zomer|wereld|land)s\b")
_ELIDED = re.compile(r"(?i)(?<!\S)(?:[cdjlmnst]|\w*qu|un|(?:a|da|de|ne|su|que)ll|quest)['’]$")
"""French and Italian words that lean on the next, if that starts with a vowel."""
_VOWELS = "aeiouyhœæ"
_CLOSED_BY = {
    '"': '"',
    "'": "'",
    "``": "''",
    "`": "'",
    "“": "”",
    "‘": "’",
    "„": "“”",
    "‚": "‘’",
    "«": "»",
    "»": "«",
    "‹": "›",
    "›": "‹",
}
"""Several quotation marks open in one language and close in another."""
_SOON = 30
_DEEPEST = 10
_QUOTE = re.compile("``|''|[\"'`“”‘’„‚«»‹›]")


def starts_with_closing_mark(text: str) -> bool:
    return bool(_CLOSING.match(text))


def usual_gaps(parts: Sequence[str]) -> list[str]:
    """What goes before each part: a space or nothing. An empty part gets none, and is passed over."""
    gaps = [""] * len(parts)
    filled = [place for place, part in enumerate(parts) if part]
    opening, closing, closed = _outer_quotes(parts)
    words = [word for part in parts for word in part.split() if any(map(str.isalpha, word))]
    is_unspaced_script = 2 * sum(bool(UNSPACED.search(word)) for word in words) > len(words)
    for before, place in itertools.pairwise(filled):
        left, right = parts[before], parts[place]
        if is_unspaced_script or (UNSPACED.match(left[-1]) and UNSPACED.match(right[0])):
            is_spaced = _is_of_spaced_script(left[-1]) and _is_of_spaced_script(right[0])
        elif place in opening and right in _CLOSED_BY:
            is_spaced = before not in opening and not _OPENING.search(left)
        else:
            leans_right = before in opening or (before not in closed and _leans_on(left, right))
            is_clitic = _CLITIC.match(right) and not _DUTCH_GENITIVE.match(" ".join(parts[place : place + 2]))
            is_spaced = not (leans_right or is_clitic or place in closing or starts_with_closing_mark(right))
        gaps[place] = " " if is_spaced else ""
    return gaps


def _leans_on(left: str, right: str) -> bool:
    if _CURRENCY.search(left):
        return right[0].isdigit()
    if _ELIDED.search(left):
        return unicodedata.normalize("NFD", right)[0].lower() in _VOWELS
    return bool(_OPENING.search(left))


def _is_of_spaced_script(character: str) -> bool:
    return character.isalnum() and not UNSPACED.match(character)


def _outer_quotes(parts: Sequence[str]) -> tuple[set[int], set[int], set[int]]:
    """The parts that end in an opening quotation mark, that start with a closing one, and that end a quotation."""
    opening, closing, closed = set[int](), set[int](), set[int]()
    unclosed: list[str] = []
    for place, part in enumerate(parts):
        for mark in _QUOTE.finditer(part):
            follows_word = bool(part[: mark.start()][-1:].strip())
            starts_word = part[mark.end() :][:1].isalnum()
            if follows_word and starts_word:
                continue  # an apostrophe
            # An inner mark may never be closed, as in 'em.
            awaiting = [depth for depth, own in enumerate(unclosed) if mark[0] in _CLOSED_BY[own] and not starts_word]
            if not awaiting and mark[0] in _CLOSED_BY and not follows_word and _can_open(parts, place):
                unclosed.append(mark[0])
                if mark.end() == len(part):
                    opening.add(place)
            elif mark.start() == 0 and not starts_word:
                closing.add(place)
            if awaiting:
                del unclosed[awaiting[-1] :]
                closed.add(place)
            del unclosed[:-_DEEPEST]
    return opening, closing, closed


def _can_open(parts: Sequence[str], place: int) -> bool:
    """Not in "the dogs ' bowls", "it 's" or "'90s", nor at the end of a quotation that began before the text."""
    part, soon = parts[place], parts[place + 1 : place + _SOON]
    if part == "'":
        is_closed = any(after == "'" and not word.endswith("s") for word, after in itertools.pairwise(soon))
        return place == 0 or not parts[place - 1].endswith("s") or is_closed
    if part == "»":
        return "«" in "".join(soon)
    return not _CLITIC.match(part) and not re.match(r"'\d", part)
