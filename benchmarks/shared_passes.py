"""Several methods on the same sentences for the price of one pass, which the tagger shares too."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any
from unittest import mock

from tqdm import tqdm

from ssud_core import Sentence
from ssud_core.decoding.pair_scores import PairScores
from ssud_core.model.language_model import LanguageModel
from ssud_core.running.pipeline import Pipeline

_CHUNK = 16


class _Recording:
    def __init__(self, run: Any) -> None:
        self.run, self.attention, self.states = run, [], []


class _Replay:
    """Serves what an earlier reader of the batch saw, and runs the model only beyond that."""

    def __init__(self, recording: _Recording) -> None:
        self._recording, self.groups, self.layer = recording, recording.run.groups, 0

    def attend(self) -> Any:
        self.layer += 1
        if len(self._recording.attention) < self.layer:
            if self.layer > 1:
                self._states(self.layer - 1)
            self._recording.attention.append([part.clone() for part in self._recording.run.attend()])
        return self._recording.attention[self.layer - 1]

    def states(self) -> Any:
        return self._states(self.layer)

    def _states(self, layer: int) -> Any:
        if len(self._recording.states) < layer:
            self._recording.states.append([part.clone() for part in self._recording.run.states()])
        return self._recording.states[layer - 1]


@contextmanager
def _sharing() -> Iterator[None]:
    start = LanguageModel.start
    recorded = functools.cache(lambda model, encodings: _Recording(start(model, encodings)))
    with mock.patch.object(LanguageModel, "start", lambda model, batch: _Replay(recorded(model, tuple(batch)))):
        yield


def words_alone(sentence: Sentence) -> Sentence:
    words = tuple(replace(word, upos=None, feats="_", head="_", deprel="_") for word in sentence.words)
    return replace(sentence, words=words)


def target_only(pipelines: Mapping[str, Pipeline], golds: Sequence[Sentence]) -> dict[str, list[PairScores]]:
    """Each pipeline's scores for the sentences' words, with no gold tag."""
    found: dict[str, list[PairScores]] = {name: [] for name in pipelines}
    for start in tqdm(range(0, len(golds), _CHUNK), disable=None, leave=False):
        chunk = [words_alone(sentence) for sentence in golds[start : start + _CHUNK]]
        with _sharing():
            for name, running in pipelines.items():
                [cell] = running.cells([0] if "k" in running.options else None)
                found[name] += [grid.cells[cell] for grid in running.score(chunk, [cell])]
    return found
