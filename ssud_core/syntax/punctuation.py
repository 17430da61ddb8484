"""How punctuation is spaced, and heads for the marks that a method leaves out. Neither kind of head crosses an edge."""

import re
import unicodedata
from collections.abc import Mapping

from ssud_core.sentence import Sentence

_CLOSING = re.compile(
    r"[;:!?…)\]}，。、；：！？）،؛؟।]|,(?!\d)|\.\."
    r"|[.”’»](?![^\W_])"  # these can also open a word: .5, ’90s, »Hallo«
)


def starts_with_closing_mark(text: str) -> bool:
    """Such a word or phrase is written with no space before it."""
    return bool(_CLOSING.match(text))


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
