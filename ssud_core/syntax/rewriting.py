"""A sentence with other words in the place of a span."""

from dataclasses import dataclass
from functools import cached_property

from ssud_core.sentence import Sentence
from ssud_core.syntax.full_stop import with_full_stop
from ssud_core.syntax.plain_tree import PlainTree
from ssud_core.syntax.spans import WordSpan
from ssud_core.syntax.written import WrittenWords, spelt_out

NOTHING = "∅"
"""The replacement that leaves a span out."""
_COMMAS = (",", "，", "、", "،")
_THE_SLOT = -1


@dataclass(frozen=True)
class Rewriting:
    sentence: Sentence
    span: WordSpan
    replacement: str

    @cached_property
    def kept(self) -> list[int]:
        """The old position of each new word. The whole replacement counts as one, in the place of the span's first."""
        first, last = self.span
        before, after = list(range(first)), list(range(last + 1, len(self.sentence)))
        if self.replacement != NOTHING:
            return [*before, first, *after]
        # A comma that only set the span off goes with it.
        words = self.sentence.words
        if before and words[before[-1]].form in _COMMAS and (not after or words[after[0]].is_punctuation):
            before.pop()
        if after and words[after[0]].form in _COMMAS and first == self.sentence.content[0]:
            after.pop(0)
        return before + after

    @property
    def outside(self) -> list[int]:
        """The old positions of the words that stay, punctuation aside."""
        first, last = self.span
        return [position for position in self.sentence.content if not first <= position <= last]

    @property
    def words(self) -> str:
        """The replacement as it stands in the sentence."""
        return fitted_to(self.sentence, self.span[0], self.replacement)

    @property
    def read(self) -> WrittenWords:
        """What a model is given. Its last word is a closing mark."""
        return closed(self._in(WrittenWords.of(self.sentence)))

    @property
    def text(self) -> str:
        return self._in(spelt_out(self.sentence)).text.strip()

    def _in(self, written: WrittenWords) -> WrittenWords:
        kept = written.only(self.kept)
        if self.replacement != NOTHING:
            return kept.with_word(self.span[0], self.words)
        if self.outside and self.span[0] == self.sentence.content[0]:
            opening = self.kept.index(self.outside[0])
            word = fitted_to(self.sentence, self.span[0], kept.words[opening])
            return kept if word == kept.words[opening] else kept.with_word(opening, word)
        return kept

    def as_sentence(self, forms: list[str]) -> tuple[Sentence, list[int]]:
        """With the replacement split into these words. The list has each word's old position, or the span's first."""
        words: list[tuple[str, str | None, int]] = []
        for position in self.kept:
            old = self.sentence.words[position]
            if position == self.span[0]:
                words += [(form, None, position) for form in forms]
            else:
                words.append((old.reading, old.upos, position))
        sentence = Sentence.from_words([form for form, _, _ in words], [tag for _, tag, _ in words])
        return sentence, [position for _, _, position in words]


def closed(written: WrittenWords) -> WrittenWords:
    return with_full_stop(written) if written.words else WrittenWords.as_usual(["."])


def fitted_to(sentence: Sentence, position: int, words: str) -> str:
    """With a capital, if they are to open a sentence that had one."""
    opening = sentence.content[0]
    if position <= opening and sentence.forms[opening][:1].isupper():
        return capitalised(words)
    return words


def capitalised(words: str) -> str:
    return words[:1].upper() + words[1:]


def outer_edges(tree: PlainTree, positions: list[int], span: WordSpan) -> set[tuple[int, ...]]:
    """The edges that are left when a span is taken as one word. `positions` are its words' old ones.

    A directed tree's edges keep their direction. Punctuation has none.
    """
    nodes = [_THE_SLOT if span[0] <= position <= span[1] else position for position in positions]
    content, edges = tree.sentence.content, set[tuple[int, ...]]()
    for word in content:
        head = tree.heads[word]
        if head is not None and head in content and nodes[head] != nodes[word]:
            pair = nodes[head], nodes[word]
            edges.add(pair if tree.directed else tuple(sorted(pair)))
    return edges
