"""Fitting the supervised read-out further, on a few trees of one language."""

import copy
import functools
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import torch

from ssud_core.base.progress import Progress
from ssud_core.fitting.exercises import Exercise, exercise_of, substituted
from ssud_core.fitting.lessons import GoldLesson, read_lessons, share_wrong, teach, that_fit_in_memory
from ssud_core.fitting.stand_ins import stand_ins
from ssud_core.fitting.training import Regimen
from ssud_core.io.fitted import Arrays, place_of_language
from ssud_core.model.language_model import LanguageModel
from ssud_core.model.pair_network import arrays_of, language_number, load_network
from ssud_core.sentence import Sentence
from ssud_core.syntax.ud_rules import relation_of

_USUAL = Regimen(stage="Learning from the trees", min_epochs=10, min_steps=0)
_LOWEST_RATE, _HIGHEST_RATE = 2e-4, 3.5e-3
"""The rate follows the share of arcs that are wrong: a new language needs much, and a known one is harmed by it."""
_UNKNOWN_LANGUAGE = 0.75
"""With more of its arcs wrong, the model hardly knows the language, and substituted copies of the trees help."""
_WITH_COPIES = replace(_USUAL, min_epochs=6, peak_rate=4e-3)
_COPIES, _MOST_COPIED = 2, 300
_NEW_LABEL_BIAS = -2
"""A new subtype starts as its relation, but rarer."""


class FurtherFit:
    """The model reads the trees once. Then the network can be taught on any part of them, each time from `start`."""

    def __init__(
        self, model: LanguageModel, start: Arrays, lang: str, trees: Sequence[Sentence], progress: Progress
    ) -> None:
        generator = np.random.default_rng(0)
        exercises = [exercise_of(lang, tree, generator) for tree in trees]
        numbers = {id(exercise): number for number, exercise in enumerate(exercises)}
        self._exercises = that_fit_in_memory(exercises, generator)
        self._numbers = [numbers[id(exercise)] for exercise in self._exercises]
        self._start = _with_labels(_for_one_language(start, lang), _labels_in(self._exercises))
        self._read = functools.partial(read_lessons, model, labels=self._start["labels"].tolist(), languages=[lang])
        self._lessons = self._read(self._exercises, progress=progress)
        self._network = load_network(self._start)

    def without(self, held_out: Collection[int], progress: Progress) -> Arrays:
        """Weights that were taught all but the trees of these numbers."""
        places = [place for place, number in enumerate(self._numbers) if number not in held_out]
        lessons = [self._lessons[place] for place in places]
        rate = max(_LOWEST_RATE, _HIGHEST_RATE * share_wrong(self._network, lessons))
        arrays = self._trained(lessons, replace(_USUAL, peak_rate=rate), progress)
        return arrays | self._vocabulary([self._exercises[place] for place in places])

    @functools.cached_property
    def gets_copies(self) -> bool:
        return len(self._lessons) <= _MOST_COPIED and share_wrong(self._network, self._lessons) > _UNKNOWN_LANGUAGE

    def on_all(self, progress: Progress) -> Arrays:
        """Only this run gets copies, since reading them takes as long as a trial."""
        if not self.gets_copies:
            return self.without((), progress)
        generator = np.random.default_rng(0)
        copies = that_fit_in_memory(list(substituted(self._exercises * _COPIES, generator)), generator)
        lessons = sorted([*self._lessons, *self._read(copies, progress=progress)], key=lambda each: len(each.heads))
        return self._trained(lessons, _WITH_COPIES, progress) | self._vocabulary(self._exercises)

    def _trained(self, lessons: Sequence[GoldLesson], regimen: Regimen, progress: Progress) -> Arrays:
        with torch.random.fork_rng(devices=[]):
            network = copy.deepcopy(self._network).train().requires_grad_(True)
            torch.manual_seed(0)
            teach(network, lessons, regimen, np.random.default_rng(0), progress)
        return self._start | arrays_of(network)

    def _vocabulary(self, exercises: Sequence[Exercise]) -> Arrays:
        """What the weights knew of the language, and what the trees add."""
        start = self._start
        return {
            "labels_by_language": start["labels_by_language"] | np.isin(start["labels"], list(_labels_in(exercises))),
            "stand_ins": np.where(start["stand_ins"] == "", np.array([stand_ins(exercises)]), start["stand_ins"]),
        }


def _labels_in(exercises: Sequence[Exercise]) -> set[str]:
    return {label for each in exercises for label in each.labels if label}


def _for_one_language(arrays: Arrays, lang: str) -> Arrays:
    """Weights that parse this language as `arrays` do. Teaching it would spoil the others, so they are dropped."""
    place, number = place_of_language(arrays, lang), language_number(lang, arrays["languages"].tolist())
    own = {"languages": np.array([lang]), "language.weight": arrays["language.weight"][[number]]}
    for name in ("labels_by_language", "stand_ins"):
        own[name] = np.zeros_like(arrays[name][:1]) if place is None else arrays[name][[place]]
    return arrays | own


def _with_labels(arrays: Arrays, labels: Collection[str]) -> Arrays:
    known = arrays["labels"].tolist()
    new = sorted(set(labels) - set(known))
    weight, bias = list(arrays["label.weight"]), list(arrays["label.bias"])
    for label in new:
        if relation_of(label) in known:
            weight.append(weight[known.index(relation_of(label))])
            bias.append(bias[known.index(relation_of(label))] + _NEW_LABEL_BIAS)
        else:
            weight.append(np.zeros_like(weight[0]))
            bias.append(min(bias))
    return arrays | {
        "labels": np.array([*known, *new]),
        "label.weight": np.array(weight),
        "label.bias": np.array(bias),
        "labels_by_language": np.pad(arrays["labels_by_language"], ((0, 0), (0, len(new)))),
    }
