"""The spaces that a writer would put between words or phrases that come without any."""

import itertools
import re
from collections.abc import Sequence

from ssud_core.syntax.scripts import UNSPACED

_CLOSING = re.compile(
    r"[;:!?…)\]}，。、；：！？）」』》〉】،؛؟۔।॥]|,(?!\d)|\.\."
    r"|[.”’»](?![^\W_])"  # these can also open a word: .5, ’90s, »Hallo«
)
_OPENING = re.compile(r"(?:[(\[{¿¡（「『《〈【]|(?<!\S)[$£])$")
_CLITIC = re.compile(r"%$|(?i:n['’]t)\b|['’](?i:s|m|d|re|ve|ll)(?![\w'’-])")
"""What English word splitting takes off the end of a word."""
_DUTCH_GENITIVE = re.compile(r"['’]s (?:\w*(?:avond|dag|nacht)|ochtend|morgen|winter|zomer|wereld|land)s\b")
_ELIDED = re.compile(r"(?i)(?<!\S)(?:[cdjlmnst]|\w*qu|un|(?:a|da|de|ne|su|que)ll|quest)['’]$")
"""French and Italian words that lean on the next."""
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
_QUOTE = re.compile("``|''|[\"'`“”‘’„‚«»‹›]")


def starts_with_closing_mark(text: str) -> bool:
    return bool(_CLOSING.match(text))


def usual_gaps(parts: Sequence[str]) -> list[str]:
    """What goes before each part: a space or nothing. An empty part gets none, and is passed over."""
    gaps = [""] * len(parts)
    filled = [place for place, part in enumerate(parts) if part]
    opening, closing = _lone_quotes(parts)
    letters = list(filter(str.isalpha, "".join(parts)))
    # One such character can be a whole word, so a third of the letters is most of the text.
    is_unspaced_script = 3 * len(UNSPACED.findall("".join(letters))) > len(letters)
    for before, place in itertools.pairwise(filled):
        left, right = parts[before], parts[place]
        if is_unspaced_script:
            is_spaced = _is_of_spaced_script(left[-1]) and _is_of_spaced_script(right[0])
        elif place in opening:
            is_spaced = before not in opening and not _OPENING.search(left)
        else:
            leans_right = before in opening or _OPENING.search(left) or _ELIDED.search(left)
            is_clitic = _CLITIC.match(right) and not _DUTCH_GENITIVE.match(" ".join(parts[place : place + 2]))
            is_spaced = not (leans_right or is_clitic or place in closing or starts_with_closing_mark(right))
        gaps[place] = " " if is_spaced else ""
    return gaps


def _is_of_spaced_script(character: str) -> bool:
    return character.isalnum() and not UNSPACED.match(character)


def _lone_quotes(parts: Sequence[str]) -> tuple[set[int], set[int]]:
    """The parts that are only an opening quotation mark, and those that are only a closing one."""
    opening, closing = set[int](), set[int]()
    unclosed: list[str] = []
    for place, part in enumerate(parts):
        for mark in _QUOTE.finditer(part):
            is_alone = mark[0] == part
            follows_word = bool(part[: mark.start()][-1:].strip())
            if follows_word and part[mark.end() :][:1].isalnum():
                continue  # an apostrophe
            if unclosed and mark[0] in _CLOSED_BY[unclosed[-1]]:
                unclosed.pop()
                side = closing
            elif mark[0] in _CLOSED_BY and not follows_word and _can_open(parts, place):
                unclosed.append(mark[0])
                side = opening
            else:
                side = closing
            if is_alone:
                side.add(place)
    return opening, closing


def _can_open(parts: Sequence[str], place: int) -> bool:
    """Not in "the dogs ' bowls" or "it 's", nor at the end of a quotation that began before the text."""
    part, soon = parts[place], parts[place + 1 : place + _SOON]
    if part == "'":
        return place == 0 or not parts[place - 1].endswith("s") or "'" in soon
    if part == "»":
        return "«" in "".join(soon)
    return not _CLITIC.match(part)
