"""Which entries of Toolbox's morpheme and gloss lines stand under which word."""

import bisect
import re
import unicodedata
from collections.abc import Callable

from ssud_core.io.glossed.records import GlossedWord, is_infix, one_word
from ssud_core.io.typed.glosses import BREAKS, certain_glosses, joined
from ssud_core.sentence import looks_like_punctuation

_ENTRY = re.compile(r"\S+")
# Toolbox pads by bytes or by characters, and the file's accents may have been decomposed when it did.
_WIDTHS: tuple[Callable[[str], int], ...] = (
    len,
    lambda text: len(text.encode()),
    lambda text: len(unicodedata.normalize("NFD", text)),
    lambda text: len(unicodedata.normalize("NFD", text).encode()),
    lambda text: sum(unicodedata.category(char) != "Mn" for char in text),
)

_Groups = list[list[str]]
"""A line's entries, in a list for each word of the text."""


def aligned(text: str, morphemes: str, glosses: str) -> tuple[list[GlossedWord], bool]:
    """The words of one bundle of lines, and whether every gloss found its word."""
    words, entries = text.split(), glosses.split()
    parts = _by_column(text, morphemes) or _by_breaks(words, morphemes.split()) or [[] for _ in words]
    columns, counted = _by_column(text, glosses), _in_step(parts, entries) or _by_breaks(words, entries)
    meanings = columns or counted
    if columns and counted and columns != counted and _stops_short(words, columns):  # either could be chance
        meanings = None
    segmented = list(map(one_word, parts))
    if meanings:
        found = list(map(_gloss, parts, meanings))
    else:
        shapes = [cut or word for cut, word in zip(segmented, words, strict=True)]
        found = certain_glosses(shapes, list(map(joined, _tied(entries))))
    return list(map(GlossedWord, words, found, segmented)), bool(meanings) or not entries


def _by_column(text: str, line: str) -> _Groups | None:
    """Only columns tell which word lacks an entry, and that "go out" is one gloss. Lines with no padding have none."""
    if "  " not in text.strip() and "  " not in line.rstrip():
        return None
    fits = [groups for width in _WIDTHS if (groups := _columns(text, line, width))]
    return min(fits, key=lambda groups: groups.count([]), default=None)


def _stops_short(words: list[str], groups: _Groups) -> bool:
    """Whether the last word has no entry."""
    spoken = [group for word, group in zip(words, groups, strict=True) if not looks_like_punctuation(word)]
    return bool(spoken) and not spoken[-1]


def _columns(text: str, line: str, width: Callable[[str], int]) -> _Groups | None:
    """None unless each word's entries start just under it, and end before the next word."""
    words = text.split()
    starts = [start for start, _ in _places(text, width)]
    groups: _Groups = [[] for _ in words]
    for start, entry in _places(line, width):
        at = bisect.bisect_right(starts, start) - 1
        if at < 0 or bisect.bisect_right(starts, start + width(entry)) - 1 != at:
            return None
        is_suffix = entry[0] == "-" and words[at][0] != "-" and not is_infix(entry)
        if not groups[at] and (start == starts[at]) == is_suffix:  # a suffix comes first only if its stem has no entry
            return None
        groups[at].append(entry)
    # Any short line fits under one long word. Only an aligned entry after them shows that several belong together.
    last = next(filter(None, reversed(groups)), [])
    if _stops_short(words, groups) and len(_tied(last)) > 1:
        return None
    return groups


def _places(line: str, width: Callable[[str], int]) -> list[tuple[int, str]]:
    places, column, previous = [], 0, 0
    for entry in _ENTRY.finditer(line):
        column += width(line[previous : entry.start()])
        places.append((column, entry[0]))
        previous = entry.start()
    return places


def _tied(entries: list[str], breaks: str = BREAKS) -> _Groups:
    """Entries that a break on either side ties together."""
    groups: _Groups = []
    for entry in entries:
        if groups and (entry[0] in breaks or groups[-1][-1][-1] in breaks):
            groups[-1].append(entry)
        else:
            groups.append([entry])
    return groups


def _by_breaks(words: list[str], entries: list[str]) -> _Groups | None:
    """Punctuation that stands alone may have an entry or not, and a clitic may be written as a word."""
    spoken = [at for at, word in enumerate(words) if not looks_like_punctuation(word)]
    for groups in (_tied(entries), _tied(entries, BREAKS.replace("=", ""))):
        for places in (spoken, range(len(words))):
            if groups and len(groups) == len(places):
                by_place = dict(zip(places, groups, strict=True))
                return [by_place.get(at, []) for at in range(len(words))]
    return None


def _in_step(parts: _Groups, entries: list[str]) -> _Groups | None:
    """A gloss for each morpheme, where the glosses have no breaks to go by."""
    if not entries or len(entries) != sum(map(len, parts)) or len(_tied(entries)) < len(entries):
        return None
    rest = iter(entries)
    return [[next(rest) for _ in group] for group in parts]


def _gloss(morphemes: list[str], glosses: list[str]) -> str:
    """A gloss takes the breaks of its morpheme."""
    if len(morphemes) != len(glosses):
        return one_word(glosses, " ")
    return one_word(map(_with_breaks_of, morphemes, glosses))


def _with_breaks_of(morpheme: str, gloss: str) -> str:
    if morpheme[0] in BREAKS and gloss[0] not in BREAKS:
        gloss = morpheme[0] + gloss
    if morpheme[-1] in BREAKS and gloss[-1] not in BREAKS:
        gloss += morpheme[-1]
    return gloss
