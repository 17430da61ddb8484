"""Which word a gloss belongs to."""

import bisect
import difflib
import itertools
import re
import unicodedata
from collections.abc import Iterable, Sequence

MORPHEME_BREAK = re.compile(r"[-‐‑=][Ø∅0](?![^\W_])|(?<![^\W_])[Ø∅][-‐‑=]|[-‐‑=~<>‹›]")
BREAKS = "-‐‑=~"
"""The signs that tie a morpheme to its neighbour."""
UNPLACED = "The gloss does not have one entry for each word, so only the entries whose word is certain are drawn."


def count_breaks(text: str) -> int:
    return len(MORPHEME_BREAK.findall(text))


def spelling(text: str) -> str:
    """The letters and digits alone, whatever the case and the morpheme breaks."""
    bare = unicodedata.normalize("NFD", MORPHEME_BREAK.sub("", text).casefold())
    return "".join(char for char in bare if unicodedata.category(char)[0] in "LMN")


def joined(parts: Iterable[str], between: str = " ") -> str:
    """Morphemes or their glosses as one string. `between` goes where neither part brings a break."""
    text = ""
    for part in filter(None, parts):
        if text and text[-1] not in BREAKS and part[0] not in BREAKS:
            text += between
        elif text and text[-1] == part[0]:
            text = text[:-1]
        text += part
    return text


def certain_glosses(words: Sequence[str], glosses: Sequence[str]) -> list[str]:
    """A gloss or "" for each word, where one of the two lines has lost some entries.

    A word has as many morpheme breaks as its gloss. A pair is certain if matching by that from the left and from
    the right both give it.
    """
    of_words, of_glosses = list(map(count_breaks, words)), list(map(count_breaks, glosses))
    placed = [""] * len(words)
    if not any(of_words):
        return placed
    fewer, more = (of_words, of_glosses) if len(words) < len(glosses) else (of_glosses, of_words)
    from_left, from_right = _earliest(fewer, more), _earliest(fewer[::-1], more[::-1])[::-1]
    for own, (left, right) in enumerate(zip(from_left, from_right, strict=True)):
        if left == len(more) - 1 - right:
            word, gloss = (own, left) if fewer is of_words else (left, own)
            placed[word] = glosses[gloss]
    return placed


def _earliest(fewer: list[int], more: list[int]) -> list[int]:
    """The first places at which `more` has each of `fewer` in turn. Empty if it lacks one."""
    places: list[int] = []
    for place, count in enumerate(more):
        if len(places) < len(fewer) and count == fewer[len(places)]:
            places.append(place)
    return places if len(places) == len(fewer) else []


def hosts(words: Sequence[str], others: Sequence[str]) -> list[int | None]:
    """For each word, its place in another split of the same sentence: where it starts, or None if that is unclear."""
    old, new = list(map(spelling, words)), list(map(spelling, others))
    if "".join(old) == "".join(new):
        stops = list(itertools.accumulate(map(len, new)))
        starts = itertools.accumulate(map(len, old), initial=0)
        return [bisect.bisect_right(stops, start) if word else None for word, start in zip(old, starts, strict=False)]
    # Punctuation, which has no spelling, is left out of the count.
    old_at, new_at = ([place for place, word in enumerate(split) if word] for split in (old, new))
    found: list[int | None] = [None] * len(words)
    matcher = difflib.SequenceMatcher(None, list(filter(None, old)), list(filter(None, new)), autojunk=False)
    for _, start, stop, first, end in matcher.get_opcodes():
        is_in_step = stop - start == end - first
        if is_in_step or end - first == 1 or (stop - start == 1 and end > first):
            for step in range(stop - start):
                found[old_at[start + step]] = new_at[first + step if is_in_step else first]
    return found


def gathered(values: Sequence[str], places: Sequence[int | None], size: int, between: str = " ") -> list[str]:
    """For each of `size` words, the values that `hosts` puts there."""
    groups: list[list[str]] = [[] for _ in range(size)]
    for value, place in zip(values, places, strict=True):
        if place is not None:
            groups[place].append(value)
    return [joined(group, between) for group in groups]
