"""Typical words of each tag, which the model reads in place of a word that it takes for another class."""

import itertools
from collections import Counter
from collections.abc import Sequence

from ssud_core.fitting.exercises import Exercise
from ssud_core.sentence import UPOS, looks_like_punctuation

_EACH = 3
_PURITY = 0.95
_FEWEST_USES = 3


def stand_ins(exercises: Sequence[Exercise]) -> list[list[str]]:
    """For each of UPOS, the commonest words that hardly ever have another tag; empty strings if there are none."""
    # A first word's capital would be out of place elsewhere.
    real = (each for each in exercises if each.misleading is None)
    uses = Counter(pair for each in real for pair in zip(each.written.words[1:], each.tags[1:], strict=True))
    totals = Counter(word for word, _ in uses.elements())
    typical: dict[str | None, list[str]] = {}
    for (word, tag), count in uses.most_common():
        is_word = tag not in ("PUNCT", "SYM", "X") and not looks_like_punctuation(word)
        if is_word and count >= max(_FEWEST_USES, _PURITY * totals[word]):
            typical.setdefault(tag, []).append(word)
    return [list(itertools.islice(itertools.cycle(typical.get(tag, [""])), _EACH)) for tag in UPOS]
