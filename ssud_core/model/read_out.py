"""A fitted `weighted` file at work: scores for the arcs, labels and tags of sentences."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ssud_core.base.arrays import Array
from ssud_core.io.fitted import Arrays, place_of_language
from ssud_core.model import format1_network, pair_network
from ssud_core.model.features import Features, read_features
from ssud_core.model.language_model import LanguageModel
from ssud_core.sentence import UPOS, Sentence
from ssud_core.syntax.full_stop import with_full_stop
from ssud_core.syntax.ud_rules import label_in
from ssud_core.syntax.written import WrittenWords

_PAIRS_AT_ONCE = 5_000
_TINY = 1e-30
_SENTENCES_REMEMBERED = 3


class Chances(NamedTuple):
    """One sentence's log probabilities."""

    arcs: Array
    """[dependent, head], with being the root on the diagonal."""
    labels: Array
    """[dependent, head, labels]"""
    tags: Array | None
    """[words, UPOS]"""
    disputed: tuple[int, ...] = ()
    """The words whose given tag the read-out would not have chosen, and which have stand-ins."""


class ReadOut:
    def __init__(self, arrays: Arrays, lang: str) -> None:
        self._network, languages = pair_network.load_network(arrays), arrays["languages"].tolist()
        self._language, subtypes = pair_network.language_number(lang, languages), []
        self._stand_ins: dict[str | None, list[str]] = {}
        self._recent: dict[WrittenWords, Features] = {}
        if (place := place_of_language(arrays, lang)) is not None:
            subtypes = arrays["labels"][arrays["labels_by_language"][place]].tolist()
            by_tag = zip(UPOS, arrays["stand_ins"][place].tolist(), strict=True)
            self._stand_ins = {tag: words for tag, words in by_tag if all(words)}
        # The chance of a subtype that the language lacks goes to its universal relation.
        in_language = [label_in(lang, label, subtypes) for label in arrays["labels"].tolist()]
        self.labels = tuple(sorted(set(in_language)))
        self._pooling = torch.tensor([[float(own == label) for label in self.labels] for own in in_language])

    def read(self, model: LanguageModel, sentences: Sequence[Sentence]) -> list[Chances]:
        """A model that takes a word for another class than the given one misreads its neighbours too. So it then reads
        typical words of the given class in that place, and the chances are averaged over those sentences."""
        texts = list(map(model.written, sentences))
        found = self._read(model, sentences, texts)
        copies = list(map(self._substituted, sentences, texts, (each.disputed for each in found)))
        originals = [sentence for sentence, own in zip(sentences, copies, strict=True) for _ in own]
        again = iter(self._read(model, originals, list(itertools.chain(*copies))))
        for index, own in enumerate(copies):
            if own:
                arcs, labels, tags, _ = zip(*itertools.islice(again, len(own)), strict=True)
                found[index] = Chances(np.mean(arcs, 0), np.mean(labels, 0), np.mean(tags, 0), found[index].disputed)
        return found

    def _substituted(self, sentence: Sentence, text: WrittenWords, places: Sequence[int]) -> list[WrittenWords]:
        copies = []
        for chosen in zip(*(self._stand_ins[sentence.words[place].upos] for place in places), strict=True):
            written = text
            for place, stand_in in zip(places, chosen, strict=True):
                written = written.with_word(place, stand_in)
            copies.append(written)
        return copies

    def _read(self, model: LanguageModel, sentences: Sequence[Sentence], texts: list[WrittenWords]) -> list[Chances]:
        readings = list(map(with_full_stop, texts))
        order = sorted(range(len(sentences)), key=lambda n: len(readings[n]))
        found: dict[int, Chances] = {}
        features = self._features(model, [readings[n] for n in order])
        for count in _batch_sizes([len(readings[n]) for n in order]):
            batch, read = order[len(found) : len(found) + count], list(itertools.islice(features, count))
            found |= zip(batch, self._chances([sentences[n] for n in batch], read), strict=True)
        return [found[n] for n in range(len(sentences))]

    def _features(self, model: LanguageModel, readings: Sequence[WrittenWords]) -> Iterator[Features]:
        """A sentence that comes alone may be in an editor, and come again with each tag that is corrected."""
        bands = pair_network.bands_of(model.layers)
        if len(readings) != 1:
            return read_features(model, readings, bands)
        features = self._recent.pop(readings[0], None) or next(read_features(model, readings, bands))
        self._recent = dict([*self._recent.items(), (readings[0], features)][-_SENTENCES_REMEMBERED:])
        return iter([features])

    @torch.inference_mode()
    def _chances(self, sentences: Sequence[Sentence], features: Sequence[Features]) -> Iterator[Chances]:
        read, sizes = _padded(features), torch.tensor([len(each.states) for each in features])
        no_tags = torch.full(read.states.shape[:2], pair_network.NOT_GIVEN)
        given, language = no_tags.clone(), torch.full((len(sentences),), self._language)
        for row, sentence in zip(given, sentences, strict=True):
            # No mark's tag is passed on, since an unseen full stop has none.
            tags = [None if tag == "PUNCT" else tag for tag in sentence.tags]
            row[: len(tags)] = torch.tensor([pair_network.tag_number(tag) for tag in tags])
        guess = self._network(*read, given, language, sizes)
        unaided = self._network(*read, no_tags, language, sizes) if given.any() else guess
        labels = (self._network.labels(guess).softmax(-1) @ self._pooling + _TINY).log_().half()
        tags_found: Tensor = self._network.tag(guess.words).log_softmax(-1)
        own_tags = self._network.tag(unaided.words).argmax(-1).tolist()
        for row, sentence in enumerate(sentences):
            size = len(sentence)
            parts = guess.arcs[row, :size, :size], labels[row, :size, :size], tags_found[row, :size]
            arcs, by_label, by_tag = (part.numpy().copy() for part in parts)
            yield Chances(arcs, by_label, by_tag, self._disputed(sentence, own_tags[row]))

    def _disputed(self, sentence: Sentence, own_tags: Sequence[int]) -> tuple[int, ...]:
        """Where every word has a tag, as in a treebank, only a noun taken for a verb or the reverse is worth it."""
        is_fully_tagged, places = all(sentence.words[word].upos for word in sentence.content), []
        for place, (given, own) in enumerate(zip(sentence.tags, own_tags, strict=False)):
            both = {given, UPOS[own]}
            matters = both == {"NOUN", "VERB"} if is_fully_tagged else both != {"NOUN", "PROPN"}
            if given in self._stand_ins and len(both) == 2 and matters:
                places.append(place)
        return tuple(places)


def _batch_sizes(lengths: Sequence[int]) -> Iterator[int]:
    """For sentences in order of length."""
    count = 0
    for length in lengths:
        if count and (count + 1) * length**2 > _PAIRS_AT_ONCE:
            yield count
            count = 0
        count += 1
    if count:
        yield count


def _padded(features: Sequence[Features]) -> Features:
    states = pad_sequence([each.states for each in features], batch_first=True)
    count, longest, _ = states.shape
    attention = states.new_zeros(count, longest, longest, features[0].attention.shape[-1])
    for out, (own, _) in zip(attention, features, strict=True):
        out[: len(own), : len(own)] = own
    return Features(attention, states)


class Format1ReadOut:
    """It adds no full stop, and knows nothing of tags or languages."""

    def __init__(self, arrays: Arrays) -> None:
        self._network = format1_network.load_network(arrays)
        self.labels = tuple(arrays["labels"].tolist())

    def read(self, model: LanguageModel, sentences: Sequence[Sentence]) -> list[Chances]:
        found, readings = [], list(map(model.written, sentences))
        for attention, states in read_features(model, readings, format1_network.bands_of(model.layers)):
            scores = self._network(attention[None], states[None])
            arcs, labels = (each[0].log_softmax(-1).numpy() for each in scores)
            found.append(Chances(arcs, labels.astype(np.float16), None))
        return found
