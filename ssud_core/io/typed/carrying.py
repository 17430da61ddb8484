"""Carrying an example's glosses over to other words: those of an edited sentence, or of another split."""

import difflib
from collections.abc import Sequence
from dataclasses import replace

from ssud_core.base.wording import listed
from ssud_core.errors import excerpt
from ssud_core.io.typed.corrections import misc_column
from ssud_core.io.typed.glosses import gathered, hosts, spelling
from ssud_core.sentence import Sentence


def with_glosses_after_edit(edited: Sentence, original: Sentence) -> Sentence:
    """A word that is still there keeps its gloss, even if it has moved. Other words have another translation."""
    old, new = ([spelling(form) for form in sentence.forms] for sentence in (original, edited))
    known: dict[str, set[str]] = {}
    for form, word in zip(old, original.words, strict=True):
        known.setdefault(form, set()).add(word.gloss)
    glosses = [min(known[form]) if len(known.get(form, ())) == 1 else "" for form in new]
    for start, first, size in difflib.SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks():
        glosses[first : first + size] = [word.gloss for word in original.words[start : start + size]]
    glossed = _with_glosses(edited, glosses)
    bare = [excerpt(edited.forms[at]) for at in edited.content if not glosses[at] and known.get(new[at]) != {""}]
    if bare and any(word.gloss for word in original.words):
        glossed = glossed.with_notes(f"The example has no gloss for {listed(bare)}. You can type a gloss row below.")
    if "".join(old) == "".join(new):
        return replace(glossed, comments=original.comments)
    if original.translation:
        return glossed.with_notes(f"The translation is left out for {excerpt(edited.text, 80)}, which has other words.")
    return glossed


def with_glosses_after_split(other: Sentence, original: Sentence) -> Sentence:
    """`other` is the same text in other words. A gloss goes to the word in which its own word starts."""
    if not original.interlinear:
        return other
    forms = other.forms
    if "".join(map(spelling, forms)) != "".join(map(spelling, original.forms)):
        for token in other.ranges:  # the letters of "zum" are not those of "zu dem"
            forms[token.first : token.last + 1] = [token.columns[1], *[""] * (token.last - token.first)]
    given, places = [word.gloss for word in original.words], hosts(original.forms, forms)
    glossed = replace(_with_glosses(other, gathered(given, places, len(other))), comments=original.comments)
    if lost := [excerpt(gloss) for gloss, place in zip(given, places, strict=True) if gloss and place is None]:
        glossed = glossed.with_notes(f"No word there matches the gloss {listed(lost)}, so it is left out.")
    if any(given) and any(at not in places for at in other.content):
        glossed = glossed.with_notes("Where a word is split, its whole gloss stands under the first part.")
    return glossed


def _with_glosses(sentence: Sentence, glosses: Sequence[str]) -> Sentence:
    words = (
        replace(word, misc=misc_column(gloss, "SpaceAfter=No" not in word.misc))
        for word, gloss in zip(sentence.words, glosses, strict=True)
    )
    return replace(sentence, words=tuple(words), interlinear=True)
