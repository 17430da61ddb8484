"""Exercises as the supervised read-out's network takes them, and what it pays for its mistakes on them."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, nll_loss

from ssud_core.base.progress import Progress
from ssud_core.fitting.exercises import Exercise
from ssud_core.fitting.training import Regimen
from ssud_core.model.features import read_features
from ssud_core.model.language_model import LanguageModel
from ssud_core.model.pair_network import NOT_GIVEN, PairNetwork, bands_of, language_number, tag_number

T = TypeVar("T")

MAX_PAIRS = 8_000_000
"""Pairs of words whose attention is held in memory. With the words' states, about 4 GB on bert-base."""
_BATCH_WORDS = 300
_IGNORED = -100
_SHARES_OF_TAGS_GIVEN = torch.tensor([0, 0, 0, 0, 0, 0.1, 0.25, 1])
"""A sentence draws one of these each time that it is seen."""
_SHARE_WITHOUT_LANGUAGE = 0.15


class GoldLesson(NamedTuple):
    """One exercise, or several of one length."""

    attention: Tensor
    states: Tensor
    tags: Tensor
    is_misleading: Tensor
    language: Tensor
    heads: Tensor
    labels: Tensor


def that_fit_in_memory(exercises: Sequence[Exercise], generator: np.random.Generator) -> list[Exercise]:
    """Drawn at random, and then the shortest first."""
    shuffled = _shuffled(exercises, generator)
    fits = np.cumsum([len(each.written) ** 2 for each in shuffled]) <= MAX_PAIRS
    return sorted(itertools.compress(shuffled, fits), key=lambda each: len(each.written))


def read_lessons(
    model: LanguageModel,
    exercises: Sequence[Exercise],
    labels: Sequence[str],
    languages: Sequence[str],
    progress: Progress,
) -> list[GoldLesson]:
    lessons = []
    features = read_features(model, [each.written for each in exercises], bands_of(model.layers))
    for exercise, (attention, states) in zip(exercises, features, strict=True):
        lessons.append(GoldLesson(attention, states, *_answers(exercise, labels, languages)))
        progress("Reading the treebank", len(lessons) / len(exercises))
    return lessons


def teach(
    network: PairNetwork,
    lessons: Sequence[GoldLesson],
    regimen: Regimen,
    generator: np.random.Generator,
    progress: Progress,
) -> None:
    """`lessons` are in order of length."""

    def losses() -> Iterator[Tensor]:
        for batch in _shuffled(list(_batches(lessons, generator)), generator):
            yield _loss(network, _stacked(batch))

    regimen.train(network.parameters(), losses, len(list(_batches(lessons, generator))), progress)


@torch.no_grad()
def share_wrong(network: PairNetwork, lessons: Sequence[GoldLesson]) -> float:
    """Of words whose likeliest head or label is not theirs, with no tags given. `lessons` are in order of length."""
    wrong = 0
    for batch in map(_stacked, _batches(lessons, np.random.default_rng(0))):
        count, size = batch.heads.shape
        no_tags = torch.full_like(batch.tags, NOT_GIVEN)
        guess = network(batch.attention, batch.states, no_tags, batch.language, torch.full((count,), size))
        labels = network.labels(guess, batch.heads)[:, :, 0].argmax(-1)
        is_mislabelled = (labels != batch.labels) & (batch.labels != _IGNORED)
        wrong += int((is_mislabelled | (guess.arcs.argmax(-1) != batch.heads)).sum())
    return wrong / sum(len(lesson.heads) for lesson in lessons)


def _shuffled(items: Sequence[T], generator: np.random.Generator) -> list[T]:
    return [items[index] for index in generator.permutation(len(items))]


def _answers(exercise: Exercise, labels: Sequence[str], languages: Sequence[str]) -> Iterator[Tensor]:
    """The rest of a `GoldLesson`, after the features."""
    yield torch.tensor([tag_number(tag) for tag in exercise.tags])
    yield torch.tensor([place == exercise.misleading for place in range(len(exercise.tags))])
    yield torch.tensor(language_number(exercise.language, languages))
    yield torch.tensor(exercise.heads)
    yield torch.tensor([labels.index(label) if label else _IGNORED for label in exercise.labels])


def _batches(lessons: Sequence[GoldLesson], generator: np.random.Generator) -> Iterator[list[GoldLesson]]:
    for size, group in itertools.groupby(lessons, lambda each: len(each.heads)):
        same = _shuffled(list(group), generator)
        count = min(len(same), 1 + size * len(same) // _BATCH_WORDS)
        yield from (same[start::count] for start in range(count))


def _stacked(batch: Sequence[GoldLesson]) -> GoldLesson:
    return GoldLesson(*map(torch.stack, zip(*batch, strict=True)))


def _loss(network: PairNetwork, batch: GoldLesson) -> Tensor:
    """Each word takes a softmax over its possible heads, over the labels of its true arc, and over tags.

    Tags and the language are given only at times, so that the network uses them but does not need them.
    """
    count, size = batch.heads.shape
    sizes = torch.full((count,), size)
    shares = _SHARES_OF_TAGS_GIVEN[torch.randint(len(_SHARES_OF_TAGS_GIVEN), (count, 1))]
    is_given = batch.is_misleading | (torch.rand(batch.tags.shape) < shares)
    language = batch.language.where(torch.rand(count) > _SHARE_WITHOUT_LANGUAGE, NOT_GIVEN)
    guess = network(batch.attention, batch.states, batch.tags.where(is_given, NOT_GIVEN), language, sizes)
    tags = (batch.tags - 1).where(batch.tags != NOT_GIVEN, _IGNORED)
    total = (
        nll_loss(guess.arcs.flatten(0, 1), batch.heads.flatten(), reduction="sum")
        + nll_loss(guess.first_arcs.flatten(0, 1), batch.heads.flatten(), reduction="sum") / 2
        + cross_entropy(network.labels(guess, batch.heads).flatten(0, 2), batch.labels.flatten(), reduction="sum")
        + cross_entropy(network.tag(guess.words).flatten(0, 1), tags.flatten(), reduction="sum")
    )
    return total / _BATCH_WORDS
