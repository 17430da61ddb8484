"""A typed sentence after the user has corrected its words."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import replace

from ssud_core.errors import InputError
from ssud_core.io.characters import straight, visible
from ssud_core.io.typed.notation import INDEX, opening_of
from ssud_core.sentence import Sentence, Word


def with_words(sentence: Sentence, edited: Sequence[tuple[str, str | None]]) -> Sentence:
    """With the words and tags that the user chose. Notation, glosses and brackets stay in their places."""
    edited = [(form, tag) for raw, tag in edited if (form := visible(raw))]
    if not edited:
        raise InputError("There is no sentence to parse: every word was removed.")
    forms = [form for form, _ in edited]
    if forms == sentence.forms:
        return sentence.with_tags([tag for _, tag in edited])
    heirs = _heirs(sentence.forms, forms)
    words = [Word(form, tag, read_as=straight(form)) for form, tag in edited]
    glosses, spaced = [""] * len(forms), [following not in ".,;:?!" for following in forms[1:]] + [True]
    # The number and the judgement stay in front, even of a word that is put before the first.
    opening = opening_of(sentence.words[0].shown)[: len(sentence.words[0].before)]
    words[0] = replace(words[0], before=opening)
    olds = [replace(sentence.words[0], before=sentence.words[0].before.removeprefix(opening)), *sentence.words[1:]]
    for old, heir in zip(olds, heirs, strict=True):
        # A word that was removed takes its index along, and leaves the rest to its neighbours.
        after = old.after if heir else re.sub(f"^x(?:{INDEX.pattern})?", "", f"x{old.after}")
        first, last = min(heir.start, len(words) - 1), max(heir.stop - 1, 0)
        words[first] = replace(words[first], before=words[first].before + old.before)
        bearer = last if old.form == "".join(forms[first : last + 1]) else _most_alike(old.form, forms, heir, last)
        words[bearer] = replace(words[bearer], after=words[bearer].after + after)
        if heir:
            glosses[first] = " ".join(filter(None, [glosses[first], old.gloss]))
            spaced[last] = spaced[last] and ("SpaceAfter=No" not in old.misc or _is_new(last + 1, heirs))
    if "".join(sentence.forms) == "".join(forms):  # only split or joined, so the text still has the spaces
        rest = sentence.text
        for position, form in enumerate(forms):
            rest = rest.lstrip().removeprefix(form)
            spaced[position] = not rest[:1].strip()
    spaced[-1] = True
    words = [replace(word, misc=misc(gloss, space)) for word, gloss, space in zip(words, glosses, spaced, strict=True)]
    spans = ((heirs[first].start, heirs[last].stop - 1) for first, last in sentence.brackets)
    typed = "".join(word.shown + " " * space for word, space in zip(words, spaced, strict=True)).strip()
    return replace(
        sentence,
        words=tuple(words),
        id="",
        ranges=(),
        typed=sentence.typed and typed,
        brackets=tuple(dict.fromkeys((first, last) for first, last in spans if first <= last)),
    )


def misc(gloss: str, spaced: bool) -> str:
    """A typed word's MISC column."""
    items = [f"Gloss={gloss.replace('|', '/')}"] * bool(gloss) + ["SpaceAfter=No"] * (not spaced)
    return "|".join(items) or "_"


def _heirs(old: list[str], new: list[str]) -> list[range]:
    """For each old word, the new ones that take its place: none if it was removed."""
    heirs = []
    for _, start, stop, first, end in difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        for position in range(start, stop):  # in step, and the last takes any that are left
            heir = max(first, min(first + position - start, end - 1))
            heirs.append(range(heir, end if position == stop - 1 else min(heir + 1, end)))
    return heirs


def _most_alike(form: str, forms: list[str], among: range, default: int) -> int:
    return max(among, key=lambda at: difflib.SequenceMatcher(None, form, forms[at]).ratio(), default=default)


def _is_new(position: int, heirs: list[range]) -> bool:
    return not any(position in heir for heir in heirs)
