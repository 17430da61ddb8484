"""What the supervised read-out is fitted on: a treebank's sentences, and altered copies of some."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ssud_core.metrics.attachment import gold_tree
from ssud_core.sentence import Sentence, universal_label
from ssud_core.syntax.full_stop import with_full_stop
from ssud_core.syntax.written import WrittenWords

_OPEN_CLASSES = ("NOUN", "VERB", "ADJ", "ADV")
_SHARE_MISLEADING, _LONGEST_MISLEADING = 0.25, 20
_SHARE_UNMARKED_QUESTIONS = 0.15
_SHARE_SUBSTITUTED = 0.4


@dataclass(frozen=True)
class Exercise:
    language: str
    written: WrittenWords
    tags: list[str | None]
    heads: list[int]
    """The root is its own head."""
    labels: list[str | None]
    """None for the root."""
    misleading: int | None = None
    """The position of a word that was put in for one of another class, whose tag and arcs it keeps."""


def exercises_of(language: str, sentences: Sequence[Sentence]) -> list[Exercise]:
    generator = np.random.default_rng(0)
    exercises = [exercise_of(language, sentence, generator) for sentence in sentences]
    return [*exercises, *_misleading(exercises, generator)]


def exercise_of(language: str, sentence: Sentence, generator: np.random.Generator) -> Exercise:
    """As the read-out will meet it: with a full stop that may be unseen, even after a question."""
    gold, written, tags = gold_tree(sentence), with_full_stop(WrittenWords.of(sentence)), sentence.tags
    heads = [word if head is None else head for word, head in enumerate(gold.heads)]
    labels = [None if word == gold.root else universal_label(label) for word, label in enumerate(gold.relations)]
    if len(written) > len(sentence):
        tags, heads, labels = [*tags, "PUNCT"], [*heads, gold.root], [*labels, "punct"]
    elif written.words[-1] == "?" and generator.random() < _SHARE_UNMARKED_QUESTIONS:
        written = written.with_word(len(written) - 1, ".")
    return Exercise(language, written, tags, heads, labels)


def _misleading(exercises: Sequence[Exercise], generator: np.random.Generator) -> Iterator[Exercise]:
    """Copies in which the model is led astray, as on a garden path. They teach the read-out to trust a given tag."""
    words = [pair for each in exercises for pair in zip(each.written.words, each.tags, strict=True)]
    others: dict[str | None, list[str]] = {
        tag: [word for word, its in words if its in _OPEN_CLASSES and its != tag] for tag in _OPEN_CLASSES
    }
    for exercise in exercises:
        places = [(place, others[tag]) for place, tag in enumerate(exercise.tags) if others.get(tag)]
        if places and len(exercise.tags) <= _LONGEST_MISLEADING and generator.random() < _SHARE_MISLEADING:
            place, choices = places[generator.integers(len(places))]
            written = exercise.written.with_word(place, choices[generator.integers(len(choices))])
            yield replace(exercise, written=written, misleading=place)


def substituted(exercises: Sequence[Exercise], generator: np.random.Generator) -> Iterator[Exercise]:
    """A copy of each with the same tree, in which some words give way to others of their tag and label."""
    alike: dict[tuple[str | None, str | None], list[str]] = {}
    for each in exercises:
        for word, tag, label in zip(each.written.words, each.tags, each.labels, strict=True):
            alike.setdefault((tag, label), []).append(word)
    for each in exercises:
        written = each.written
        for place, (tag, label) in enumerate(zip(each.tags, each.labels, strict=True)):
            if tag != "PUNCT" and generator.random() < _SHARE_SUBSTITUTED:
                written = written.with_word(place, alike[tag, label][generator.integers(len(alike[tag, label]))])
        yield replace(each, written=written)
