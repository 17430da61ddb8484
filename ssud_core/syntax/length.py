"""Which sentences can have a tree."""

from ssud_core.base.settings import MAX_WORDS, MAX_WORDS_AND_PUNCTUATION
from ssud_core.errors import InputError
from ssud_core.sentence import Sentence

ONLY_PUNCTUATION = "This sentence is only punctuation, so there is no tree to induce."


def check_length(sentence: Sentence) -> None:
    for count, what, limit in (
        (len(sentence.content), "words", MAX_WORDS),
        (len(sentence), "words and punctuation marks", MAX_WORDS_AND_PUNCTUATION),
    ):
        if count > limit:
            raise InputError(f"This sentence has {count:,} {what}, and the limit is {limit}. Shorten or split it.")


def parsable(sentence: Sentence) -> Sentence:
    check_length(sentence)
    if not sentence.content:
        raise InputError(ONLY_PUNCTUATION)
    return sentence
