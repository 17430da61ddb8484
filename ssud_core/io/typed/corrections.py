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
    new_positions = _new_positions(sentence.forms, forms)
    words = [Word(form, tag, read_as=straight(form)) for form, tag in edited]
    glosses, spaced = [""] * len(forms), [following not in ".,;:?!" for following in forms[1:]] + [True]
    # The number and the judgement stay in front, even of a word that is put before the first.
    opening = opening_of(sentence.words[0].shown)[: len(sentence.words[0].before)]
    words[0] = replace(words[0], before=opening)
    old_words = [replace(sentence.words[0], before=sentence.words[0].before.removeprefix(opening)), *sentence.words[1:]]
    for old, positions in zip(old_words, new_positions, strict=True):
        # A word that was removed takes its index along, and leaves the rest to its neighbours.
        after = old.after if positions else re.sub(f"^x(?:{INDEX.pattern})?", "", f"x{old.after}")
        first, last = min(positions.start, len(words) - 1), max(positions.stop - 1, 0)
        words[first] = replace(words[first], before=words[first].before + old.before)
        carrier = (
            last if old.form == "".join(forms[first : last + 1]) else _most_alike(old.form, forms, positions, last)
        )
        words[carrier] = replace(words[carrier], after=words[carrier].after + after)
        if positions:
            glosses[first] = " ".join(filter(None, [glosses[first], old.gloss]))
            spaced[last] = spaced[last] and ("SpaceAfter=No" not in old.misc or _is_new(last + 1, new_positions))
    if "".join(sentence.forms) == "".join(forms):  # only split or joined, so the text still has the spaces
        rest = sentence.text
        for position, form in enumerate(forms):
            rest = rest.lstrip().removeprefix(form)
            spaced[position] = not rest[:1].strip()
    spaced[-1] = True
    words = [
        replace(word, misc=misc_column(gloss, space)) for word, gloss, space in zip(words, glosses, spaced, strict=True)
    ]
    spans = ((new_positions[first].start, new_positions[last].stop - 1) for first, last in sentence.brackets)
    shown = (f"{word.shown} " if space else word.shown for word, space in zip(words, spaced, strict=True))
    typed = "".join(shown).strip()
    return replace(
        sentence,
        words=tuple(words),
        id="",
        ranges=(),
        typed=sentence.typed and typed,
        brackets=tuple(dict.fromkeys((first, last) for first, last in spans if first <= last)),
    )


def misc_column(gloss: str, spaced: bool, **others: str) -> str:
    items = [f"{name}={value.replace('|', '/')}" for name, value in {"Gloss": gloss, **others}.items() if value]
    if not spaced:
        items.append("SpaceAfter=No")
    return "|".join(items) or "_"


def _new_positions(old: list[str], new: list[str]) -> list[range]:
    """For each old word, the new ones that take its place: none if it was removed."""
    new_positions = []
    for _, start, stop, first, end in difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        for position in range(start, stop):  # in step, and the last takes any that are left
            place = max(first, min(first + position - start, end - 1))
            new_positions.append(range(place, end if position == stop - 1 else min(place + 1, end)))
    return new_positions


def _most_alike(form: str, forms: list[str], among: range, default: int) -> int:
    return max(among, key=lambda at: difflib.SequenceMatcher(None, form, forms[at]).ratio(), default=default)


def _is_new(position: int, new_positions: list[range]) -> bool:
    return not any(position in positions for positions in new_positions)
