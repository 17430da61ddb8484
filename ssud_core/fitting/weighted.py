"""Fitting the supervised read-out."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, nll_loss

from ssud_core.base.progress import Progress
from ssud_core.fitting.exercises import Exercise, exercises_of
from ssud_core.fitting.files import LanguageText
from ssud_core.fitting.stand_ins import stand_ins
from ssud_core.fitting.training import Regimen
from ssud_core.io.fitted import Arrays
from ssud_core.model.features import read_features
from ssud_core.model.pair_network import NOT_GIVEN, PairNetwork, bands_of, language_number, tag_number
from ssud_core.substitution.roles import Roles

T = TypeVar("T")

MAX_PAIRS = 8_000_000
"""Pairs of words whose attention is held in memory. With the words' states, about 4 GB on bert-base."""
_REGIMEN = Regimen(stage="Fitting the read-out", min_epochs=10, peak_rate=2e-3)
_BATCH_WORDS = 300
_IGNORED = -100
_SHARES_OF_TAGS_GIVEN = torch.tensor([0, 0, 0, 0, 0, 0.1, 0.25, 1])
"""A sentence draws one of these each time that it is seen."""
_SHARE_WITHOUT_LANGUAGE = 0.15


class _Tensors(NamedTuple):
    """Of one exercise, or of several of one length."""

    attention: Tensor
    states: Tensor
    tags: Tensor
    is_misleading: Tensor
    language: Tensor
    heads: Tensor
    labels: Tensor


def fit(roles: Roles, files: Sequence[LanguageText], progress: Progress, reads: str = "both") -> Arrays:
    generator = np.random.default_rng(0)
    # Words with no tag get the tagger's, so that the read-out learns tags from any treebank.
    by_file = [exercises_of(lang or roles.settings.lang, roles.tagger.tagged(file, progress)) for lang, file in files]
    exercises = _drawn(list(itertools.chain(*by_file)), generator)
    labels = sorted({label for each in exercises for label in each.labels if label})
    languages = sorted({each.language for each in exercises})
    model, read = roles.reader.load(progress), []
    features = read_features(model, [each.written for each in exercises], bands_of(model.layers))
    for exercise, (attention, states) in zip(exercises, features, strict=True):
        read.append(_Tensors(attention, states, *_answers(exercise, labels, languages)))
        progress("Reading the treebank", len(read) / len(exercises))
    batches = list(_batches(read, generator))
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        heads = 0 if reads == "states" else read[0].attention.shape[-1]
        width = 0 if reads == "attention" else read[0].states.shape[-1]
        network = PairNetwork(heads, width, len(labels), languages)
        network.standardise(torch.cat([each.states for each in read[:: 1 + len(read) // 2000]]))

        def losses() -> Iterator[Tensor]:
            for batch in _shuffled(list(_batches(read, generator)), generator):
                yield _loss(network, _Tensors(*map(torch.stack, zip(*batch, strict=True))))

        _REGIMEN.train(network.parameters(), losses, len(batches), progress)
    weights = {name: value.half().numpy() for name, value in network.state_dict().items()}
    return weights | _vocabulary(exercises, labels, languages)


def _vocabulary(exercises: Sequence[Exercise], labels: Sequence[str], languages: Sequence[str]) -> Arrays:
    by_language = [[each for each in exercises if each.language == code] for code in languages]
    return {
        "labels": np.array(labels),
        "languages": np.array(languages),
        "labels_by_language": np.array(
            [np.isin(labels, [label for each in own for label in each.labels if label]) for own in by_language]
        ),
        "stand_ins": np.array([stand_ins(own) for own in by_language]),
    }


def _shuffled(items: Sequence[T], generator: np.random.Generator) -> list[T]:
    return [items[index] for index in generator.permutation(len(items))]


def _drawn(exercises: Sequence[Exercise], generator: np.random.Generator) -> list[Exercise]:
    """As many as memory allows, the shortest first."""
    shuffled = _shuffled(exercises, generator)
    fits = np.cumsum([len(each.written) ** 2 for each in shuffled]) <= MAX_PAIRS
    return sorted(itertools.compress(shuffled, fits), key=lambda each: len(each.written))


def _answers(exercise: Exercise, labels: Sequence[str], languages: Sequence[str]) -> Iterator[Tensor]:
    """The rest of `_Tensors`, after the features."""
    yield torch.tensor([tag_number(tag) for tag in exercise.tags])
    yield torch.tensor([place == exercise.misleading for place in range(len(exercise.tags))])
    yield torch.tensor(language_number(exercise.language, languages))
    yield torch.tensor(exercise.heads)
    yield torch.tensor([labels.index(label) if label else _IGNORED for label in exercise.labels])


def _batches(read: Sequence[_Tensors], generator: np.random.Generator) -> Iterator[list[_Tensors]]:
    """`read` is in order of length."""
    for size, group in itertools.groupby(read, lambda each: len(each.heads)):
        same = _shuffled(list(group), generator)
        count = min(len(same), 1 + size * len(same) // _BATCH_WORDS)
        yield from (same[start::count] for start in range(count))


def _loss(network: PairNetwork, batch: _Tensors) -> Tensor:
    """Each word takes a softmax over its possible heads, over the labels of its true arc, and over tags.

    Tags and the language are given only at times, so that the network uses them but does not need them.
    """
    count, size = batch.heads.shape
    sizes = torch.full((count,), size)
    shares = _SHARES_OF_TAGS_GIVEN[torch.randint(len(_SHARES_OF_TAGS_GIVEN), (count, 1))]
    is_given = batch.is_misleading | (torch.rand(batch.tags.shape) < shares)
    language = batch.language.where(torch.rand(count) > _SHARE_WITHOUT_LANGUAGE, NOT_GIVEN)
    guess = network(batch.attention, batch.states, batch.tags.where(is_given, NOT_GIVEN), language, sizes)
    total = (
        nll_loss(guess.arcs.flatten(0, 1), batch.heads.flatten(), reduction="sum")
        + nll_loss(guess.first_arcs.flatten(0, 1), batch.heads.flatten(), reduction="sum") / 2
        + cross_entropy(network.labels(guess, batch.heads).flatten(0, 2), batch.labels.flatten(), reduction="sum")
        + cross_entropy(network.tag(guess.words).flatten(0, 1), batch.tags.flatten() - 1, reduction="sum")
    )
    return total / _BATCH_WORDS
