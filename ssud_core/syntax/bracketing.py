"""Nested spans over a sentence."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ssud_core.sentence import Sentence
from ssud_core.syntax.plain_tree import PlainTree
from ssud_core.syntax.spans import WordSpan, inner_subtrees

WHOLE, UNNAMED = "S", "XP"
"""The labels of a whole sentence, and of a phrase whose kind is not known."""


@dataclass(frozen=True)
class Bracketing:
    sentence: Sentence
    labels: Mapping[WordSpan, str]
    """No two of these spans cross. The whole sentence is not among them."""
    source: str
    """What it was made from, and what that was given."""

    @classmethod
    def of_tree(cls, tree: PlainTree, source: str) -> "Bracketing":
        """Its unbroken subtrees of two words or more, each labelled with its relation."""
        labels = {span: tree.relations[head] for span, head in inner_subtrees(tree).items()}
        return cls(tree.sentence, labels, source)

    def parts(self) -> Iterator[tuple[list[str], str, int]]:
        """For each word: the labels that open before it, its form, and how many brackets close after it."""
        outer_first = sorted(self.labels, key=lambda span: -span[1])
        for position, form in enumerate(self.sentence.forms):
            opening = [self.labels[span] for span in outer_first if span[0] == position]
            closing = sum(span[1] == position for span in self.labels)
            if position == 0:
                opening.insert(0, WHOLE)
            if position == len(self.sentence) - 1:
                closing += 1
            yield opening, form, closing

    @property
    def text(self) -> str:
        """As labelled brackets. A square bracket in a word or a label is written as in the Penn Treebank."""
        return " ".join(
            "".join(f"[{_inert(label)} " for label in opening) + _inert(form) + "]" * closing
            for opening, form, closing in self.parts()
        )


def _inert(text: str) -> str:
    return text.replace("[", "-LSB-").replace("]", "-RSB-")
