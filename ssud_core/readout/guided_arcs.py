"""The vocabulary in which `guided` states its conventions and labels: what tags and order say of each possible arc."""

from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from ssud_core.errors import SettingError
from ssud_core.sentence import UPOS, Sentence
from ssud_core.syntax.word_order import NOMINALS, WordOrder, set_apart

Mask = NDArray[np.bool_]
NOUNS = "NOUN PROPN"
NOUN_LIKE = "NOUN PROPN NUM SYM X"
_IN_PHRASE = f"{NOUN_LIKE} DET ADJ ADV"
_IN_CLAUSE = " ".join(tag for tag in UPOS if tag != "VERB")


@cache
def _among(tags: str) -> Mask:
    """For each of `UPOS`. The tables ask this some 150 times for each sentence."""
    return np.array([tag in tags.split() for tag in UPOS])


class PossibleArcs:
    """Masks are [dependent, head] over the words that are not punctuation, or broadcast to that."""

    def __init__(self, sentence: Sentence, order: WordOrder) -> None:
        if None in sentence.tags:
            raise SettingError("The method guided needs each word's tag. Choose a tagger, or give tags in CoNLL-U.")
        self.order = order
        self._tags = np.array([UPOS.index(sentence.words[position].upos or "X") for position in sentence.content])
        self._apart = np.array(set_apart(sentence))
        places = np.arange(len(self._tags))
        self._left, self._right = np.minimum.outer(places, places), np.maximum.outer(places, places)
        self.root: Mask = places[:, None] == places
        self.head_first: Mask = places[:, None] > places
        self.head_last: Mask = places[:, None] < places
        self.adjacent: Mask = self._right - self._left == 1
        stretch = np.cumsum(self._apart)
        self.over_punctuation: Mask = stretch[:, None] != stretch

    def _is(self, tags: str) -> Mask:
        mask: Mask = _among(tags)[self._tags]
        return mask

    def dependent(self, tags: str) -> Mask:
        return self._is(tags)[:, None]

    def head(self, tags: str) -> Mask:
        """The root counts as its own head."""
        return self._is(tags)[None]

    def arc(self, dependents: str, heads: str) -> Mask:
        return self.dependent(dependents) & self.head(heads) & ~self.root

    def head_is_last(self, is_last: bool) -> Mask:
        return self.head_last if is_last else self.head_first

    def _between(self, words: Mask) -> Mask:
        counts = np.concatenate([[0], np.cumsum(words)])
        mask: Mask = counts[self._right] > counts[self._left + 1]
        return mask

    def over(self, tags: str) -> Mask:
        return self._between(self._is(tags))

    def over_only(self, tags: str) -> Mask:
        return ~self._between(~self._is(tags)) & ~self.over_punctuation & ~self.root

    def marked(self, marks: str, through: str = "", *, after: bool = False) -> Mask:
        """[words, 1]: whether one of `marks` stands before a word, or after it, with only `through` between."""
        mask: Mask = np.any(self.head(marks) & self.head_is_last(after) & self.over_only(through), 1, keepdims=True)
        return mask

    @cached_property
    def alike(self) -> Mask:
        mask: Mask = ((self._tags[:, None] == self._tags) & ~self.root) | self.arc(NOUNS, NOUNS)
        return mask

    @cached_property
    def coordinated(self) -> Mask:
        return self.alike & self.head_first & self.over("CCONJ")

    @cached_property
    def in_run(self) -> Mask:
        """Within an unbroken run of nouns and numbers."""
        return self.over_only(NOUN_LIKE)

    @cached_property
    def copular(self) -> Mask:
        return self.arc(NOMINALS, f"{NOMINALS} ADJ") & self.over("AUX") & ~self.over("VERB")

    @cached_property
    def predicate(self) -> Mask:
        """[words, 1]: a nominal or adjective beside a copula."""
        is_last = self.order.verb_last
        beside = self.marked("AUX", "PART" if is_last else f"{_IN_PHRASE} PART", after=is_last)
        return beside & self.dependent(f"{NOMINALS} ADJ")

    @cached_property
    def with_adposition(self) -> Mask:
        """[words, 1]"""
        is_post = self.order.postpositions
        return self.marked("ADP", NOUNS if is_post else _IN_PHRASE, after=is_post)

    @cached_property
    def with_subordinator(self) -> Mask:
        """[words, 1]"""
        return self.marked("SCONJ", _IN_CLAUSE, after=self.order.is_head_final)

    @cached_property
    def subordinate(self) -> Mask:
        """[words, 1]: a verb that a conjunction, particle or adposition introduces."""
        nonfinite = self.marked("PART ADP", "ADV AUX", after=self.order.is_head_final)
        return (self.with_subordinator | nonfinite) & self.dependent("VERB")

    @cached_property
    def before_pronoun(self) -> Mask:
        """[words, 1], punctuation aside."""
        return np.append(self._is("PRON")[1:], False)[:, None]

    @cached_property
    def conjunct(self) -> Mask:
        """[words, 1]: a coordinator opens its phrase or, for a verb, its clause."""
        clause = self.dependent("VERB") & self.marked("CCONJ", _IN_CLAUSE)
        return clause | self.marked("CCONJ", f"{_IN_PHRASE} ADP AUX PART PRON")
