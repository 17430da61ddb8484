"""Typed square brackets, where they mark spans to test."""

import bisect
from dataclasses import replace

from ssud_core.io.typed.corrections import misc_column
from ssud_core.io.typed.notation import BRACKET
from ssud_core.sentence import Sentence, Word


def unbracketed(sentence: Sentence) -> list[int]:
    """The positions of all words but typed square brackets."""
    marks = ("[", "]") if sentence.brackets else ()
    return [position for position, form in enumerate(sentence.forms) if form not in marks]


def brackets_as_notation(sentence: Sentence) -> Sentence:
    """A bare pair is punctuation in typed text. A model that read it would be told where the span is."""
    kept = unbracketed(sentence)
    if len(kept) == len(sentence):
        return sentence
    words: list[Word] = []
    opening = ""
    for position, word in enumerate(sentence.words):
        if position in kept:
            words.append(replace(word, before=opening + word.before))
            opening = ""
        elif word.form == "]" and words:
            last = words[-1]
            is_spaced = "SpaceAfter=No" not in word.misc or "SpaceAfter=No" not in last.misc
            words[-1] = replace(last, after=last.after + word.shown, misc=misc_column(last.gloss, is_spaced))
        else:
            opening += word.shown
    brackets = (
        (bisect.bisect_left(kept, first), bisect.bisect_right(kept, last) - 1) for first, last in sentence.brackets
    )
    return replace(sentence, words=tuple(words), brackets=tuple(brackets), typed=sentence.typed or sentence.text)


def without_bracket_notation(sentence: Sentence) -> Sentence:
    """For showing. Numbers, judgements, indices and traces stay."""
    words = (
        replace(word, before=BRACKET.sub("", word.before), after=BRACKET.sub("", word.after)) for word in sentence.words
    )
    return replace(sentence, words=tuple(words))
