"""Fitting the supervised read-out from nothing."""

import itertools
from collections.abc import Sequence

import numpy as np
import torch

from ssud_core.base.progress import Progress
from ssud_core.fitting.exercises import Exercise, exercises_of
from ssud_core.fitting.files import LanguageText, all_sentences, marked_as_taught
from ssud_core.fitting.lessons import read_lessons, teach, that_fit_in_memory
from ssud_core.fitting.stand_ins import stand_ins
from ssud_core.fitting.training import Regimen
from ssud_core.io.fitted import Arrays
from ssud_core.model.pair_network import PairNetwork, arrays_of
from ssud_core.substitution.roles import Roles

_REGIMEN = Regimen(stage="Fitting the read-out", min_epochs=10, peak_rate=2e-3)


def fit(roles: Roles, files: Sequence[LanguageText], progress: Progress, reads: str = "both") -> Arrays:
    generator = np.random.default_rng(0)
    # Words with no tag get the tagger's, so that the read-out learns tags from any treebank.
    by_file = [exercises_of(lang or roles.settings.lang, roles.tagger.tagged(file, progress)) for lang, file in files]
    exercises = that_fit_in_memory(list(itertools.chain(*by_file)), generator)
    labels = sorted({label for each in exercises for label in each.labels if label})
    languages = sorted({each.language for each in exercises})
    lessons = read_lessons(roles.reader.load(progress), exercises, labels, languages, progress)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        heads = 0 if reads == "states" else lessons[0].attention.shape[-1]
        width = 0 if reads == "attention" else lessons[0].states.shape[-1]
        network = PairNetwork(heads, width, len(labels), languages)
        network.standardise(torch.cat([each.states for each in lessons[:: 1 + len(lessons) // 2000]]))
        teach(network, lessons, _REGIMEN, generator, progress)
    return marked_as_taught(arrays_of(network) | _vocabulary(exercises, labels, languages), all_sentences(files))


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
