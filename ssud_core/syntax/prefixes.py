"""A sentence read word by word: its prefixes, and what changes from one's tree to the next."""

import difflib
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from ssud_core.sentence import Sentence, Word
from ssud_core.syntax.plain_tree import Edge, PlainTree, edge
from ssud_core.syntax.surprisal import Surprisal
from ssud_core.syntax.written import SPACED_TEXT, spelt_out

NOT_A_SENTENCE = (
    "A prefix is not a sentence. Its tree must link the words so far even where their head is still to come, so "
    "arcs change at about every other word even in sentences that mislead no one."
)
AnyTree = TypeVar("AnyTree", bound=PlainTree)


def prefixes(sentence: Sentence) -> list[Sentence]:
    """One for each word, punctuation too. A file's tags and heads were given with the end in view, so they go."""
    bare = tuple(
        Word(word.form, misc=word.misc, read_as=word.read_as, before=word.before, after=word.after)
        for word in sentence.words
    )
    whole = spelt_out(sentence)
    return [
        Sentence(
            bare[:length],
            comments=(f"# {SPACED_TEXT} = {whole.only(range(length)).text}",),
            id=f"{sentence.id}-prefix{length}",
            ranges=tuple(token for token in sentence.ranges if token.last < length),
            line=sentence.line,
            notes=sentence.notes,
        )
        for length in range(1, len(sentence) + 1)
    ]


def arcs_of(tree: PlainTree) -> set[Edge]:
    """Between words that are not punctuation. In a directed tree the head comes first."""
    content = set(tree.sentence.content)
    pairs = [(left, right) for left, right in tree.edges if {left, right} <= content]
    return {pair[::-1] if tree.directed and tree.heads[pair[0]] == pair[1] else pair for pair in pairs}


@dataclass(frozen=True)
class PrefixStep(Generic[AnyTree]):
    """The tree when one more word has been read. Its arcs are as `arcs_of` gives them."""

    tree: AnyTree
    bits: tuple[float | None, ...]
    """The surprisal of each word so far. Empty for a method that has no model."""
    lost: tuple[Edge, ...]
    """The arcs of the tree before that this one lacks."""
    gained: tuple[Edge, ...]

    @property
    def word(self) -> str:
        return self.tree.sentence.forms[-1]

    @property
    def replacements(self) -> set[Edge]:
        """The new edges that stand in for lost ones. With no direction, any of the new ones may."""
        moved = {dependent for _, dependent in self.lost}
        return {edge(*arc) for arc in self.gained if moved and (arc[1] in moved or not self.tree.directed)}

    def named(self, arcs: tuple[Edge, ...], *, numbered: bool = False) -> str:
        """If `numbered`, a word that occurs more than once gets its position."""
        forms, sign = list(self.tree.sentence.forms), " → " if self.tree.directed else " – "
        if numbered:
            forms = [f"{form} ({n})" if forms.count(form) > 1 else form for n, form in enumerate(forms, 1)]
        return "; ".join(sign.join(forms[end] for end in arc) for arc in arcs)


@dataclass(frozen=True)
class Walk(Generic[AnyTree]):
    sentence: Sentence
    steps: tuple[PrefixStep[AnyTree], ...]
    measure: str | None
    """What the bits are."""

    @classmethod
    def of(cls, sentence: Sentence, trees: list[AnyTree], surprisal: Surprisal | None) -> "Walk[AnyTree]":
        arcs = [set(), *map(arcs_of, trees)]
        bits = surprisal.bits if surprisal else ()
        steps = (
            PrefixStep(tree, bits[:length], tuple(sorted(before - now)), tuple(sorted(now - before)))
            for length, (tree, before, now) in enumerate(zip(trees, arcs, arcs[1:], strict=False), 1)
        )
        noted = replace(sentence, notes=trees[-1].sentence.notes)
        return cls(noted, tuple(steps), surprisal.measure if surprisal else None)


def stops(first: Sentence, second: Sentence) -> list[tuple[int, int]]:
    """How many words of each to show, so that a pair's shared words arrive together. One may wait for the other."""
    found = []
    for _, start, stop, other_start, other_stop in difflib.SequenceMatcher(
        None, first.forms, second.forms, autojunk=False
    ).get_opcodes():
        for count in range(1, max(stop - start, other_stop - other_start) + 1):
            found.append((min(start + count, stop), min(other_start + count, other_stop)))
    return found
