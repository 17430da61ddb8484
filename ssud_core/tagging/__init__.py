"""Taggers give each word a universal part of speech (UPOS)."""

from collections.abc import Sequence
from typing import Protocol

from ssud_core.sentence import Sentence, looks_like_punctuation

TAGGERS = {
    "builtin": "a small tagger that reads the language model's own hidden states",
    "stanza": "the paper's tagger; a separate download",
    "spacy": "spaCy's small pipeline; a separate download",
    "none": "no tag check: every word made of letters is substituted",
}


class Tagger(Protocol):
    def tag(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]: ...


def fill_tags(sentence: Sentence, guesses: Sequence[str]) -> Sentence:
    """A sentence's own tags stand. No guess may drop a word from the tree, or pull a comma into it."""
    tags = []
    for word, tag in zip(sentence.words, guesses, strict=True):
        if looks_like_punctuation(word.form):
            tag = tag if tag in ("PART", "SYM") else "PUNCT"
        elif tag == "PUNCT":
            tag = "X" if any(char.isalnum() for char in word.form) else "SYM"
        tags.append(word.upos or tag)
    return sentence.with_tags(tags)
