"""What a masked model says of a slot: its likeliest words, and the probability of any other."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from torch import Tensor

from ssud_core.base.arrays import Array
from ssud_core.base.progress import Progress
from ssud_core.model.language_model import LanguageModel
from ssud_core.model.pieces import Encoding, Vocabulary, by_owner
from ssud_core.syntax.surprisal import Passage


class FilledSlot(NamedTuple):
    ids: tuple[int, ...]
    """A sentence's pieces, with the model's special tokens."""
    places: list[int]
    """Those of the word in the slot."""

    @classmethod
    def among(cls, vocabulary: Vocabulary, words: Sequence[str], position: int, word: str) -> "FilledSlot":
        """With `word` in the place of one of `words`."""
        encoding = vocabulary.encode([*words[:position], word, *words[position + 1 :]])
        return cls(encoding.ids, [place for place, owner in enumerate(encoding.owners) if owner == position])

    @classmethod
    def within(cls, vocabulary: Vocabulary, passage: Passage, part: int) -> "FilledSlot":
        encoding = vocabulary.framed(by_owner(vocabulary.written(passage.text), passage.ends))
        return cls(encoding.ids, [place for place, owner in enumerate(encoding.owners) if owner == part])


def at_first_masks(model: LanguageModel, encodings: Sequence[Encoding]) -> Tensor:
    """Log probabilities at the first mask of each sentence of a batch: [sentences, vocabulary]."""
    masks = [encoding.ids.count(model.vocabulary.mask) for encoding in encodings]
    return model.predict(encodings)[list(itertools.accumulate(masks[:-1], initial=0))]


def slot_distributions(model: LanguageModel, encodings: Sequence[Encoding]) -> Iterator[Array]:
    """The same for any number of sentences, one after another."""
    for _, rows in model.in_batches(encodings, lambda batch: at_first_masks(model, encodings[batch]).cpu().numpy()):
        yield from rows


def likeliest_words(vocabulary: Vocabulary, distribution: Array, *, first: bool) -> Iterator[tuple[str, float]]:
    """With their probabilities, in order. A piece that cannot stand as a word is passed over."""
    for piece in map(int, np.argsort(-distribution, kind="stable")):
        if vocabulary.stands_alone(piece, first=first):
            yield vocabulary.spell(piece), float(np.exp(distribution[piece]))


def word_log_probabilities(model: LanguageModel, slots: Sequence[FilledSlot], progress: Progress) -> list[float | None]:
    """In nats; None for a word that the vocabulary cannot spell.

    A word's pieces are all masked and then filled in from the left (Kauf & Ivanova 2023). Words of as many pieces in
    the same sentence share the first pass, so one pass serves all words of one piece.
    """
    vocabulary = model.vocabulary
    totals: list[float | None] = []
    asked: dict[tuple[int, ...], list[tuple[int, int]]] = {}
    for number, (ids, places) in enumerate(slots):
        if not places or any(ids[place] in vocabulary.special_ids for place in places):
            totals.append(None)
            continue
        totals.append(0.0)
        for done, place in enumerate(places):
            masked = tuple(vocabulary.mask if at in places[done:] else piece for at, piece in enumerate(ids))
            asked.setdefault(masked, []).append((number, ids[place]))
    distributions = slot_distributions(model, [Encoding(ids, ()) for ids in asked])
    for done, (wanted, distribution) in enumerate(zip(asked.values(), distributions, strict=True), 1):
        for number, piece in wanted:
            totals[number] = (totals[number] or 0) + float(distribution[piece])
        progress("Trying the words", done / len(asked))
    return totals


def word_probabilities(
    model: LanguageModel, words: Sequence[str], position: int, tried: Sequence[str], progress: Progress
) -> list[float | None]:
    """Of each word that is `tried` in the place of one of `words`."""
    slots = [FilledSlot.among(model.vocabulary, words, position, word) for word in tried]
    return [None if nats is None else float(np.exp(nats)) for nats in word_log_probabilities(model, slots, progress)]
