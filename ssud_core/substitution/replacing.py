"""Choosing words to stand for a span, and measuring what they do to the attention among the other words."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ssud_core.base.arrays import Array
from ssud_core.model.filling import likeliest_words, slot_distributions
from ssud_core.model.language_model import LanguageModel
from ssud_core.readout.recipes import ROWS
from ssud_core.sentence import Sentence
from ssud_core.substitution.reader import Reader
from ssud_core.syntax.rewriting import Rewriting, closed, fitted_to
from ssud_core.syntax.spans import WordSpan, span_text
from ssud_core.syntax.written import WrittenWords

_TINY = 1e-30


class Suggestions(NamedTuple):
    """The likeliest first."""

    proforms: list[str]
    fillers: list[str]


def suggestions(
    proposer: LanguageModel, sentence: Sentence, spans: Sequence[WordSpan], proforms: Sequence[str], fillers: int
) -> Iterator[Suggestions]:
    """From one mask in the place of each span. A pro-form of several pieces is as likely as its first."""
    vocabulary = proposer.vocabulary
    masked = [vocabulary.encode(Rewriting(sentence, span, "x").read, masked=[span[0]]) for span in spans]
    for span, distribution in zip(spans, slot_distributions(proposer, masked), strict=True):
        # A span's own words would change nothing, and so prove nothing.
        itself = span_text(sentence, span).casefold()
        chances = {
            form: distribution[vocabulary.word_ids(fitted_to(sentence, span[0], form), span[0] == 0)[0]]
            for form in proforms
            if form.casefold() != itself
        }
        words = (word for word, _ in likeliest_words(vocabulary, distribution, first=span[0] == 0))
        others = (word for word in words if word.isalpha() and word.casefold() != itself)
        yield Suggestions(sorted(chances, key=lambda form: -chances[form]), list(itertools.islice(others, fillers)))


def attention_changes(
    model: LanguageModel, layers: range, sentence: Sentence, rewritings: Sequence[Rewriting]
) -> Iterator[float]:
    """For each rewriting of the sentence, among the words outside its span and the closing mark."""
    texts = [closed(WrittenWords.of(sentence)), *(rewriting.read for rewriting in rewritings)]
    read = Reader(model, ROWS, layers[-1]).targets([model.vocabulary.encode(text) for text in texts])
    target = next(read).matrices[layers[0] - 1 :]
    for rewriting, new in zip(rewritings, read, strict=True):
        before = _among(target, rewriting.outside)
        after = _among(new.matrices[layers[0] - 1 :], [rewriting.kept.index(each) for each in rewriting.outside])
        yield relative_change(before, after)


def _among(matrices: Array, words: list[int]) -> Array:
    with_mark = [*words, -1]
    return matrices[..., with_mark, :][..., with_mark]


def relative_change(before: Array, after: Array) -> float:
    """The squared Hellinger distance of two [layers, heads, words, words], as a share of the most that it could be.

    Roots let a weak link count beside a strong one, and the share makes up for attention that went to the span.
    """
    within_layer = (1, 2, 3)
    distance = np.square(np.sqrt(before) - np.sqrt(after)).sum(within_layer)
    return float(np.mean(distance / np.maximum((before + after).sum(within_layer), _TINY)))
