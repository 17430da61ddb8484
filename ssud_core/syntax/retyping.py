"""Following a sentence, and its edits, through a change to the text."""

import difflib
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

from ssud_core.sentence import Sentence
from ssud_core.syntax.edits import Edits

_NEAR = 0.6
_LIKENESSES: tuple[Callable[[Sentence], Hashable], ...] = (
    lambda sentence: (sentence.typed, *sentence.forms),
    lambda sentence: tuple(sentence.forms),
    lambda sentence: tuple(sentence.forms[position].casefold() for position in sentence.content),
)
"""As typed; without its number, star or other notation; and without punctuation or capitals either."""


def successors_of(old: Sequence[Sentence], new: Sequence[Sentence]) -> dict[int, int]:
    """For each old sentence that the new text still has, its place there."""
    found: dict[int, int] = {}
    for forms in {tuple(sentence.forms) for sentence in old}:
        before, after = ([n for n, each in enumerate(text) if tuple(each.forms) == forms] for text in (old, new))
        # Copies of one sentence, each pinned to a reading of its own, keep their order when they are renumbered.
        if len(before) == len(after) and {old[n].typed for n in before} != {new[n].typed for n in after}:
            found |= zip(before, after, strict=True)
    for likeness in _LIKENESSES:
        free: dict[Hashable, list[int]] = {}
        for place in sorted(set(range(len(new))) - set(found.values())):
            free.setdefault(likeness(new[place]), []).append(place)
        for place, sentence in enumerate(old):
            if place not in found and free.get(likeness(sentence)):
                found[place] = free[likeness(sentence)].pop(0)
    return found


def carried_edits(edits: Edits, old: Sentence, new: Sentence) -> Edits | None:
    """To a successor. None if its punctuation differs, and words were split or removed."""
    if old.forms == new.forms:
        return edits
    places = dict(zip(old.content, new.content, strict=True))
    if not edits.words:
        return edits.moved(places)
    if len(edits.words) != len(old):
        return None
    words: list[tuple[str, str | None]] = [(form, None) for form in new.forms]
    for position, place in places.items():
        form, tag = edits.words[position]
        words[place] = (new.forms[place] if form == old.forms[position] else form, tag)
    return replace(edits.moved(places), words=tuple(words))


def is_near_copy(old: Sentence, new: Sentence) -> bool:
    return difflib.SequenceMatcher(None, old.forms, new.forms, autojunk=False).ratio() >= _NEAR


def places_among(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """Where each word now stands. One that was respelled has a place; one that was split or removed has none."""
    steps = difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return {
        position: first + position - start
        for _, start, stop, first, end in steps
        if stop - start == end - first
        for position in range(start, stop)
    }
