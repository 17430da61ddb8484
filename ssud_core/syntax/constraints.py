"""What a linguist knows about a tree, and holds it to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields

from ssud_core.errors import InputError, excerpt
from ssud_core.sentence import Sentence

Pair = tuple[int, int]
TracedArc = tuple[int | None, int, str]
"""A head, or None for the root; a dependent; and its label."""


@dataclass(frozen=True, kw_only=True)
class Constraints:
    """Positions count from 0. An edge is (head, dependent); an undirected tree ignores the order."""

    required: tuple[Pair, ...] = ()
    forbidden: tuple[Pair, ...] = ()
    brackets: tuple[Pair, ...] = ()
    """The first and last word of each stretch that must be a subtree."""
    annotated: tuple[tuple[int | None, int], ...] = ()
    """Heads that were filled in or pinned, None for the root. Even an undirected tree keeps their direction."""
    traced: tuple[TracedArc, ...] = ()
    """The arcs that typed traces gave their fillers."""
    labelled: tuple[tuple[int, str], ...] = ()
    """Words, each with the label that its arc must have."""

    def __bool__(self) -> bool:
        return self != Constraints()

    def __add__(self, other: "Constraints") -> "Constraints":
        joined = {f.name: (*getattr(self, f.name), *getattr(other, f.name)) for f in fields(self)}
        return Constraints(**{name: tuple(dict.fromkeys(items)) for name, items in joined.items()})

    def each(self) -> Iterator["Constraints"]:
        for name in (f.name for f in fields(self)):
            yield from (Constraints(**{name: (item,)}) for item in getattr(self, name))

    def labels(self, sentence: Sentence) -> dict[int, str]:
        """By position, those that were chosen, or come with a filled-in head or from a trace."""
        filled = {word: sentence.words[word].deprel for head, word in self.annotated if head is not None}
        traced = {word: label for head, word, label in self.traced if head is not None}
        return traced | {word: label for word, label in filled.items() if label != "_"} | dict(self.labelled)

    def text(self, forms: Sequence[str], directed: bool) -> str:
        def word(position: int) -> str:
            return f"{forms[position]} ({position + 1})"

        def arc(head: int, dependent: int, directed: bool = directed) -> str:
            return f"{word(head)} as the head of {word(dependent)}" if directed else f"{word(head)} – {word(dependent)}"

        def role(head: int | None, label: str) -> str:
            return "the root" if head is None else f"{label} of {word(head)}"

        traced = ", and ".join(f"{word(d)} as {role(h, label)}" for h, d, label in self.traced)
        return "; ".join(
            [
                *(f"{word(d)} as the root" if h is None else arc(h, d, True) for h, d in self.annotated),
                *([f"by a trace: {traced}"] if traced else []),
                *(f"required: {arc(*pair)}" for pair in self.required),
                *(f"{word(dependent)} labelled {label}" for dependent, label in self.labelled),
                *(f"forbidden: {arc(*pair)}" for pair in self.forbidden),
                *(f"[{' '.join(forms[first : last + 1])}] as a subtree" for first, last in self.brackets),
            ]
        )


def constraints_in(sentence: Sentence) -> Constraints:
    """Those that came with the input: its filled-in heads and its typed brackets."""
    numbers = {str(number): number - 1 if number else None for number in range(len(sentence) + 1)}
    annotated = []
    for position, word in enumerate(sentence.words):
        if word.head in numbers:
            annotated.append((numbers[word.head], position))
        elif word.head != "_":
            raise InputError(f"The head of word {position + 1}, {excerpt(word.head)}, is not a word of the sentence.")
    return Constraints(annotated=tuple(annotated), brackets=sentence.brackets)
