"""A small supervised read-out of the frozen model."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ssud_core.base.arrays import Array
from ssud_core.base.progress import Progress
from ssud_core.decoding.distribution import TreeKind
from ssud_core.decoding.labelling import LabelScores
from ssud_core.io.fitted import Arrays, place_of_language
from ssud_core.methods.base import MODEL_OPTIONS, Fitter, Method, Scored, Scorer
from ssud_core.sentence import UPOS, Sentence
from ssud_core.syntax.provenance import FittedWeights
from ssud_core.tagging import fill_tags

if TYPE_CHECKING:
    from ssud_core.model.read_out import Chances, Format1ReadOut, ReadOut

_BOTH = "attention and hidden states"
_MARK_AS_HEAD = -50
"""Only the user can make a punctuation mark a head."""
_NOT_THIS_TAG = -1e6
_READS_AHEAD = (
    "Of a causal model, weighted reads each word's hidden state together with later words', so some of the "
    "parsing is the read-out's own."
)
_STAND_INS = "Where a given tag was not the read-out's own guess, the model read typical words of that tag instead."
_FORMAT_1 = (
    "These weights are of an earlier format. Their arcs heed no tags and never cross, and their trees may not be "
    "valid UD. `ssud fit weighted` makes better ones."
)


class WeightedScorer(Scorer):
    spans_punctuation = True
    tags_itself = True

    @property
    def _arrays(self) -> Arrays:
        assert self.fitted
        return self.fitted.arrays

    @property
    def _is_format_1(self) -> bool:
        assert self.fitted
        return self.fitted.format == 1

    @property
    def _reads(self) -> str:
        if not self._is_format_1 and "pair_by_attention.weight" not in self._arrays:
            return "hidden states alone"
        if not self._is_format_1 and "word_by_states.weight" not in self._arrays:
            return "attention alone"
        return _BOTH

    @property
    def weights(self) -> FittedWeights | None:
        weights = super().weights
        return weights and replace(weights, reads=self._reads, heed_tags=not self._is_format_1)

    @property
    def kind(self) -> TreeKind:
        return replace(self.method.kind, projective=self._is_format_1)

    @property
    def uses_tagger(self) -> bool:
        return self._is_format_1 or self.roles.settings.tagger not in ("builtin", "none")

    def notes(self) -> list[str]:
        notes = super().notes()
        if self.roles.reader.files().is_causal:
            notes.append(_READS_AHEAD)
        if self._is_format_1:
            return [*notes, _FORMAT_1]
        if place_of_language(self._arrays, self.roles.settings.lang) is None:
            notes.append("The weights were fitted on no tree of this language, so their labels have no subtypes.")
        if self._reads != _BOTH:
            notes.append(f"These weights read the model's {self._reads}.")
        return notes

    @cached_property
    def _read_out(self) -> "ReadOut | Format1ReadOut":
        from ssud_core.model.read_out import Format1ReadOut, ReadOut

        return Format1ReadOut(self._arrays) if self._is_format_1 else ReadOut(self._arrays, self.roles.settings.lang)

    def score(self, sentences: Sequence[Sentence], k: int, depth: int, progress: Progress) -> list[Scored]:
        model = self.roles.reader.load(progress)
        if self.uses_tagger:
            sentences = self.roles.tagger.tagged(sentences, progress)
        return list(map(self._scored, sentences, self._read_out.read(model, sentences)))

    def _scored(self, sentence: Sentence, chances: "Chances") -> Scored:
        if chances.tags is None:
            as_released = LabelScores(self._read_out.labels, chances.labels, obeys_ud=False)
            return Scored(sentence, chances.arcs[None, None], as_released)
        tagged = fill_tags(sentence, [UPOS[tag] for tag in chances.tags.argmax(1)])
        if chances.disputed:
            tagged = tagged.with_notes(_STAND_INS)
        arcs = chances.arcs + np.float32(_MARK_AS_HEAD) * np.array([word.is_punctuation for word in tagged.words])
        labels = LabelScores(self._read_out.labels, chances.labels, _tag_scores(sentence, tagged, chances.tags))
        return Scored(tagged, arcs[None, None], labels)


def _tag_scores(sentence: Sentence, tagged: Sentence, chances: Array) -> Array:
    """A label may change a guessed tag, but not one that was given, and not what is punctuation."""
    scores = chances.copy()
    scores[:, UPOS.index("PUNCT")] = _NOT_THIS_TAG
    for row, word, given in zip(scores, tagged.words, sentence.tags, strict=True):
        if given or word.is_punctuation:
            row[:] = _NOT_THIS_TAG
            row[UPOS.index(word.tag)] = 0
    return scores


METHOD = Method(
    name="weighted",
    title="Fitted to a treebank",
    summary="Directed, labelled UD trees from a small network that reads the frozen model's attention and states.",
    supervision="The network was fitted on labelled trees, so it is supervised.",
    account="A small network scored and labelled the arcs from the frozen model's {reads}.",
    options=MODEL_OPTIONS | {"weights", "root"},
    kind=TreeKind(directed=True),
    fitter=Fitter(kind="weighted", needs_trees=True, options=frozenset(["reads", "adapt"]), format=2),
    temperature=1.5,
    scorer=WeightedScorer,
)
