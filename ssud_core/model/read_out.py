"""A fitted `weighted` file at work: scores for the arcs, labels and tags of sentences."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ssud_core.base.arrays import Array
from ssud_core.io.fitted import Arrays
from ssud_core.model import format1_network, pair_network
from ssud_core.model.features import Features, read_features
from ssud_core.model.language_model import LanguageModel
from ssud_core.sentence import Sentence
from ssud_core.syntax.full_stop import with_full_stop
from ssud_core.syntax.ud_rules import label_in

_PAIRS_AT_ONCE = 10_000
_TINY = 1e-30


class Chances(NamedTuple):
    """One sentence's log probabilities."""

    arcs: Array
    """[dependent, head], with being the root on the diagonal."""
    labels: Array
    """[dependent, head, labels]"""
    tags: Array | None
    """[words, UPOS]"""


class ReadOut:
    def __init__(self, arrays: Arrays, lang: str) -> None:
        self._network = pair_network.load_network(arrays)
        languages, subtypes = arrays["languages"].tolist(), []
        self._language = pair_network.NOT_GIVEN
        if lang in languages:
            self._language = languages.index(lang) + 1
            subtypes = arrays["labels"][arrays["labels_by_language"][languages.index(lang)]].tolist()
        # The chance of a subtype that the language lacks goes to its universal relation.
        in_language = [label_in(lang, label, subtypes) for label in arrays["labels"].tolist()]
        self.labels = tuple(sorted(set(in_language)))
        self._pooling = torch.tensor([[float(own == label) for label in self.labels] for own in in_language])

    def read(self, model: LanguageModel, sentences: Sequence[Sentence]) -> list[Chances]:
        readings = [with_full_stop(sentence.readings) for sentence in sentences]
        order = sorted(range(len(sentences)), key=lambda n: len(readings[n]))
        found: dict[int, Chances] = {}
        features = read_features(model, [readings[n] for n in order], pair_network.bands_of(model.layers))
        for size, alike in itertools.groupby(order, lambda n: len(readings[n])):
            while batch := list(itertools.islice(alike, max(1, _PAIRS_AT_ONCE // size**2))):
                read = Features(*map(torch.stack, zip(*itertools.islice(features, len(batch)), strict=True)))
                found |= zip(batch, self._chances([sentences[n] for n in batch], read), strict=True)
        return [found[n] for n in range(len(sentences))]

    @torch.inference_mode()
    def _chances(self, sentences: Sequence[Sentence], read: Features) -> Iterator[Chances]:
        given = torch.full(read.states.shape[:2], pair_network.NOT_GIVEN)
        for row, sentence in zip(given, sentences, strict=True):
            # No mark's tag is passed on, since an unseen full stop has none.
            tags = [None if tag == "PUNCT" else tag for tag in sentence.tags]
            row[: len(tags)] = torch.tensor([pair_network.tag_number(tag) for tag in tags])
        guess = self._network(*read, given, torch.full((len(sentences),), self._language))
        labels = (self._network.labels(guess).softmax(-1) @ self._pooling + _TINY).log_().half()
        tags_found: Tensor = self._network.tag(guess.words).log_softmax(-1)
        for row, size in enumerate(map(len, sentences)):
            parts = guess.arcs[row, :size, :size], labels[row, :size, :size], tags_found[row, :size]
            yield Chances(*(part.numpy().copy() for part in parts))


class Format1ReadOut:
    """It reads the words as they are written, and knows nothing of tags or languages."""

    def __init__(self, arrays: Arrays) -> None:
        self._network = format1_network.load_network(arrays)
        self.labels = tuple(arrays["labels"].tolist())

    def read(self, model: LanguageModel, sentences: Sequence[Sentence]) -> list[Chances]:
        found, readings = [], [sentence.readings for sentence in sentences]
        for attention, states in read_features(model, readings, format1_network.bands_of(model.layers)):
            scores = self._network(attention[None], states[None])
            arcs, labels = (each[0].log_softmax(-1).numpy() for each in scores)
            found.append(Chances(arcs, labels.astype(np.float16), None))
        return found
