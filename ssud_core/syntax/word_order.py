"""A language's word order, which says on which side `guided` looks for a head."""

import itertools
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from ssud_core.sentence import Sentence

NOMINALS = "NOUN PROPN PRON NUM SYM X"
FUNCTION_WORDS = "ADP AUX CCONJ DET PART SCONJ"
_JOINERS = frozenset("-‐‑・")
"""Punctuation that ties two words together, where the rest sets them apart."""
_EDGE = ""
_CLEARLY = 2
_GENITIVE_SHARE = 0.2


class WordOrder(NamedTuple):
    postpositions: bool
    verb_last: bool
    adjective_first: bool
    """Whether an adjective precedes its noun."""
    noun_last: bool
    """Whether the second of two nouns in a row is the head, as in "tea cup", and not the first, as in "pause café"."""

    @property
    def is_head_final(self) -> bool:
        return self.postpositions and self.verb_last


_TYPES = {
    WordOrder(False, False, False, False): "ar br ca cy es fr ga gl he id it ms mt pl pt ro sq sw th vi yo",
    WordOrder(False, False, True, False): "be bg bs cs de el hr is mk ru sk sl sr uk",
    WordOrder(False, False, True, True): "af da en lt lv nb nl nn no sv zh",
    WordOrder(False, True, False, False): "fa tg",
    WordOrder(True, False, True, True): "et fi hu",
    WordOrder(True, True, False, True): "eu my",
    WordOrder(True, True, True, True): "az ba bn gu hi hy ja ka kk kn ko ky ml mn mr ne pa ta te tr tt ur uz",
}
USUAL_ORDERS = {code: order for order, codes in _TYPES.items() for code in codes.split()}
"""For languages that the weights were not taught on. The list is model-written, from general typology."""


def set_apart(sentence: Sentence) -> list[bool]:
    """For each word of `content`, whether it is the first or has punctuation before it."""
    forms, content = sentence.forms, sentence.content
    return [True] + [not _JOINERS.issuperset(forms[a + 1 : b]) for a, b in itertools.pairwise(content)]


def inferred_order(sentences: Iterable[Sentence]) -> WordOrder:
    """From the tags of any amount of text. With no sign either way, the order is English's."""
    runs: Counter[tuple[str, ...]] = Counter()
    ends: Counter[str] = Counter()
    for sentence in sentences:
        tags: list[str] = []
        for position, is_apart in zip(sentence.content, set_apart(sentence), strict=False):
            if is_apart:
                tags.append(_EDGE)
            tags.append(sentence.words[position].upos or "X")
        runs.update(itertools.pairwise([*tags, _EDGE]))
        runs.update(zip(tags, tags[1:], tags[2:], strict=False))
        ends.update([tag for tag in tags if tag in ("VERB", *NOMINALS.split())][-1:])
    # Between two nouns an adposition could belong to either, so only its other neighbours count.
    before = runs[_EDGE, "ADP"] + runs["VERB", "ADP"] + runs["ADP", "DET"]
    after = runs["ADP", _EDGE] + runs["ADP", "VERB"]
    # German ends many sentences with a verb, and is not head-final. One such, with prepositions, proves nothing.
    verb_last = ends["VERB"] > _CLEARLY * (ends.total() - ends["VERB"]) + (before > after)
    adjective_first = runs["ADJ", "NOUN"] >= runs["NOUN", "ADJ"]
    # "Noun adjective noun" shows a modifying phrase after its head, as a Slavic genitive is.
    follows = runs["NOUN", "ADJ", "NOUN"] > _GENITIVE_SHARE * runs["NOUN", "NOUN"]
    postpositions = before <= _CLEARLY * after + 1 if verb_last else after > _CLEARLY * before
    is_head_final = verb_last and postpositions
    return WordOrder(postpositions, verb_last, adjective_first, is_head_final or (adjective_first and not follows))
