"""Adapting `weighted` to a user's trees, and finding out on held-out ones whether that helps."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ssud_core.base.progress import Progress
from ssud_core.base.settings import FEWEST_TREES_TO_ADAPT, Settings
from ssud_core.base.wording import counted
from ssud_core.decoding.pair_scores import PairScores
from ssud_core.errors import InputError, ModelError
from ssud_core.fitting.files import digest_of_words, digests_taught, marked_as_taught
from ssud_core.fitting.further import FurtherFit
from ssud_core.fitting.temperature import best_temperature
from ssud_core.io.fitted import Fitted, shipped_path, weights_for, write_fitted
from ssud_core.metrics.attachment import gold_tree, has_labels
from ssud_core.metrics.held_out import HeldOutScores, held_out_scores
from ssud_core.running.best_parser import scores_alone
from ssud_core.running.pipeline import Pipeline
from ssud_core.sentence import Sentence
from ssud_core.syntax.length import parsable
from ssud_core.syntax.plain_tree import PlainTree

_FOLDS = 5
_ENOUGH_WORDS, _MOST_TREES_A_FOLD = 300, 200
"""Folds are held out in turn until they have this many words, so that a few trees all get their turn."""
_COOLER_WITH_COPIES = 0.85
"""A run with copies overrates itself less than the trial did, which had none."""
_SENTENCES_AT_ONCE = 8


@dataclass(frozen=True)
class Adapted:
    fitted: Fitted
    """The new weights, or the old ones if those scored as well."""
    scores: HeldOutScores


def learnable(sentence: Sentence) -> Sentence:
    """Of one that has a whole tree."""
    if not has_labels(sentence):
        raise InputError("Some words of this tree have no label, so it is not learned from.")
    return parsable(sentence)


def adapt(settings: Settings, trees: Sequence[Sentence], credit: str, progress: Progress) -> Adapted:
    """The old weights are those that `settings` name. The new ones start from the shipped ones, if there are any.

    `trees` must be `learnable`. `credit` says what they are, as in "20 trees of X".
    """
    old_parser = Pipeline(replace(settings, method="weighted"), None)
    old, start = weights_for("weighted", settings), _start(settings)
    folds = _folds(trees, old)
    reader = old_parser.roles.reader
    further = FurtherFit(reader.load(progress), start.arrays, settings.lang, trees, progress)
    new = Fitted(
        "weighted",
        settings.reader.label,
        f"{start.source}; then adapted to {credit}",
        {},
        format=start.format,
        model_digest=reader.digest(progress),
    )
    golds, before, after = list[PlainTree](), list[PairScores](), list[PairScores]()
    for number, fold in enumerate(folds, 1):
        stage = _step(progress, "Trying it out on held-out trees", number, len(folds) + 1)
        held_out = [trees[place] for place in fold]
        golds += map(gold_tree, held_out)
        before += _from_words(old_parser, held_out, stage)
        after += _with_weights(settings, replace(new, arrays=further.without(fold, stage)), held_out, stage)
    scores = held_out_scores(golds, *([each.best(PlainTree) for each in found] for found in (before, after)))
    if not scores.is_better:
        return Adapted(old, scores)
    arrays = further.on_all(_step(progress, "Learning from all the trees", len(folds) + 1, len(folds) + 1))
    arrays = marked_as_taught(arrays, trees)
    calibrated_on = f"{counted(len(golds), 'held-out tree')} of those that it was adapted to"
    temperature = best_temperature(after, golds)
    if further.gets_copies:
        temperature = round(_COOLER_WITH_COPIES * temperature, 1)
    return Adapted(replace(new, arrays=arrays, temperature=temperature, calibrated_on=calibrated_on), scores)


def _start(settings: Settings) -> Fitted:
    has_shipped = shipped_path("weighted", settings.model) is not None
    start = weights_for("weighted", replace(settings, weights="") if has_shipped else settings)
    if start.format == 1:
        raise ModelError("Weights of the earlier format cannot be adapted. `ssud fit weighted` makes new ones.")
    return start


def _folds(trees: Sequence[Sentence], old: Fitted) -> list[list[int]]:
    """Only sentences that the old weights were not taught can show which weights are better. Copies stay together."""
    known = digests_taught(old.arrays)
    copies: dict[str, list[int]] = {}
    for place, tree in enumerate(trees):
        copies.setdefault(digest_of_words(tree), []).append(place)
    groups = [group for digest, group in copies.items() if digest not in known]
    unseen = [groups[number] for number in np.random.default_rng(0).permutation(len(groups))]
    if len(unseen) < FEWEST_TREES_TO_ADAPT:
        raise InputError(
            f"Learning needs at least {FEWEST_TREES_TO_ADAPT} different sentences that the present weights were not "
            f"taught, to test on, and has {len(unseen)}."
        )
    size = min(_MOST_TREES_A_FOLD, -(-len(copies) // _FOLDS))
    folds: list[list[int]] = []
    for first in range(0, len(unseen), size):
        if sum(len(trees[place].content) for fold in folds for place in fold) < _ENOUGH_WORDS:
            folds.append([place for group in unseen[first : first + size] for place in group])
    return folds


def _step(progress: Progress, name: str, number: int, steps: int) -> Progress:
    return lambda _, share: progress(name, (number - 1 + share) / steps)


def _from_words(parser: Pipeline, sentences: Sequence[Sentence], progress: Progress) -> list[PairScores]:
    found: list[PairScores] = []
    for first in range(0, len(sentences), _SENTENCES_AT_ONCE):
        progress("", 1)
        found += scores_alone(
            parser, [each.untagged for each in sentences[first : first + _SENTENCES_AT_ONCE]], progress
        )
    return found


def _with_weights(
    settings: Settings, fitted: Fitted, sentences: Sequence[Sentence], progress: Progress
) -> list[PairScores]:
    """Through a file, so that they are tried just as they would be used."""
    with tempfile.TemporaryDirectory(prefix="ssud-adapt-") as folder:
        path = Path(folder) / "weighted.npz"
        with path.open("wb") as file:
            write_fitted(file, fitted)
        parser = Pipeline(replace(settings, method="weighted", weights=str(path)), None)
        return _from_words(parser, sentences, progress)
