"""Heads for the punctuation that a method leaves out. Neither rule makes an edge cross another."""

import unicodedata
from collections.abc import Mapping

from ssud_core.sentence import Sentence


def word_before(sentence: Sentence, heads: Mapping[int, int | None], mark: int) -> int:
    return max((word for word in heads if word < mark), default=min(heads))


def phrase_beside(sentence: Sentence, heads: Mapping[int, int | None], mark: int) -> int:
    """As UD has it: the head of the phrase that the mark sets off, and at either end of the sentence the root."""
    before, after = [word for word in heads if word < mark], [word for word in heads if word > mark]
    if not before or not after:
        return next(word for word, head in heads.items() if head is None)

    def ancestry(word: int | None) -> list[int]:
        return [] if word is None else [word, *ancestry(heads[word])]

    left, right = ancestry(max(before)), ancestry(min(after))
    ending, starting = [word for word in left if word not in right], [word for word in right if word not in left]
    closes = unicodedata.category(sentence.words[mark].form[0]) in ("Pe", "Pf")
    opens = unicodedata.category(sentence.words[mark].form[0]) in ("Ps", "Pi")
    follows_its_head = bool(starting) and (heads[starting[-1]] or 0) < mark
    return (starting or right[:1])[-1] if opens or (follows_its_head and not closes) else (ending or left[:1])[-1]
