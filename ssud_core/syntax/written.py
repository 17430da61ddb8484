"""Words with the spaces between them: the text that a causal model reads, for trees and for surprisal alike."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ssud_core.sentence import Sentence
from ssud_core.syntax.cuts import WordCut
from ssud_core.syntax.spacing import usual_gaps

SPACED_TEXT = "ssud_spaced_text"
"""The comment that gives a sentence's spaces where its `text`, which has to follow SpaceAfter, cannot."""


@dataclass(frozen=True)
class Contraction:
    """A token whose words do not spell it, as French "de le" is written "du"."""

    positions: range
    form: str


@dataclass(frozen=True)
class WrittenWords:
    words: tuple[str, ...]
    gaps: tuple[str, ...]
    """What stands before each word."""
    contractions: tuple[Contraction, ...] = ()
    cuts: tuple[WordCut, ...] = ()
    """Those of the model that is to read them."""

    @classmethod
    def as_usual(cls, words: Sequence[str]) -> "WrittenWords":
        """With the spaces that a writer would put."""
        return cls(tuple(words), tuple(usual_gaps(words)))

    @classmethod
    def of(cls, sentence: Sentence) -> "WrittenWords":
        """The words' readings, with the sentence's own spaces if it says what they are."""
        forms, gaps, contractions = sentence.forms, _own_gaps(sentence) or usual_gaps(sentence.readings), []
        for token in sentence.ranges:
            positions = range(token.first, token.last + 1)
            if "".join(forms[position] for position in positions) != token.columns[1]:
                contractions.append(Contraction(positions, token.columns[1]))
            gaps[token.first + 1 : token.last + 1] = [""] * (token.last - token.first)
        return cls(tuple(sentence.readings), tuple(gaps), tuple(contractions))

    def __len__(self) -> int:
        return len(self.words)

    @property
    def text(self) -> str:
        return "".join(self._parts())

    @property
    def ends(self) -> tuple[int, ...]:
        """Where each word stops in the text. A contraction counts as the first of its words."""
        return tuple(itertools.accumulate(map(len, self._parts())))

    def _parts(self) -> list[str]:
        spelt = list(self.words)
        for contraction in self.contractions:
            for position in contraction.positions:
                spelt[position] = contraction.form if position == contraction.positions[0] else ""
        return [gap + word for gap, word in zip(self.gaps, spelt, strict=True)]

    def only(self, positions: Sequence[int]) -> "WrittenWords":
        """Words that were not neighbours get the usual space between them."""
        kept = WrittenWords.as_usual([self.words[position] for position in positions])
        gaps = list(kept.gaps)
        for place in range(1, len(positions)):
            if positions[place - 1] == positions[place] - 1:
                gaps[place] = self.gaps[positions[place]]
        contractions = []
        for contraction in self.contractions:
            if set(contraction.positions) <= set(positions):
                first = positions.index(contraction.positions[0])
                contractions.append(Contraction(range(first, first + len(contraction.positions)), contraction.form))
        return WrittenWords(kept.words, tuple(gaps), tuple(contractions), tuple(c.among(positions) for c in self.cuts))

    def with_word(self, position: int, word: str) -> "WrittenWords":
        """A token that held the old word comes apart, so "cannot" with "never" is "can never"."""
        words, gaps = list(self.words), list(self.gaps)
        words[position] = word
        touched, contractions = {position, position + 1}, []
        for contraction in self.contractions:
            if position in contraction.positions:
                touched.update(contraction.positions[1:])
            else:
                contractions.append(contraction)
        for place in touched:
            if 0 < place < len(words) and not gaps[place] and (words[place - 1][-1:] + words[place][:1]).isalpha():
                gaps[place] = usual_gaps(words)[place]
        return WrittenWords(tuple(words), tuple(gaps), tuple(contractions), self.cuts)

    def followed_by(self, mark: str) -> "WrittenWords":
        return replace(self, words=(*self.words, mark), gaps=(*self.gaps, ""))


def spelt_out(sentence: Sentence) -> WrittenWords:
    """The same spaces, with the words as the user has them."""
    return replace(WrittenWords.of(sentence), words=tuple(sentence.forms))


def spaced_out(sentence: Sentence) -> Sentence:
    """Its words alone, with a space before each, even before a full stop."""
    spaces = f"# {SPACED_TEXT} = {' '.join(sentence.forms)}"
    return replace(Sentence.from_words(sentence.forms), comments=(spaces,))


def _own_gaps(sentence: Sentence) -> list[str] | None:
    """None if it says nothing of them, as CoNLL-X and a list of words do not."""
    is_typed = all(word.read_as is not None for word in sentence.words)
    columns = [*(word.misc for word in sentence.words), *(token.columns[9] for token in sentence.ranges)]
    if is_typed or any(re.search("Spaces?After=", misc) for misc in columns):
        return _gaps_in(sentence.text, sentence)
    for name in (SPACED_TEXT, "text"):
        for comment in sentence.comments:
            if found := re.match(rf"#\s*{name}\s*=\s*(.*)", comment):
                return _gaps_in(found[1], sentence)
    return None


def _gaps_in(text: str, sentence: Sentence) -> list[str] | None:
    """None if the words do not spell the text."""
    tokens, gaps, at = sentence.forms, [], 0
    for token in sentence.ranges:
        tokens[token.first : token.last + 1] = [token.columns[1], *[""] * (token.last - token.first)]
    for form in tokens:
        start = at
        while not text.startswith(form, at):
            if not text[at : at + 1].isspace():
                return None
            at += 1
        gaps.append(text[start:at][:1])
        at += len(form)
    return gaps
