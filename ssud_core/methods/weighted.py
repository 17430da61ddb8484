"""A small supervised read-out of the frozen model."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ssud_core.base.progress import Progress
from ssud_core.decoding.distribution import TreeKind
from ssud_core.methods.base import MODEL_OPTIONS, Fitter, Method, Scored, Scorer
from ssud_core.sentence import Sentence
from ssud_core.syntax.languages import FITTED_LANGUAGES
from ssud_core.tagging import fill_tags

if TYPE_CHECKING:
    from ssud_core.model.pair_network import PairNetwork

_READS_AHEAD = (
    "Of a causal model, weighted reads each word's hidden state together with the next two words', so some of the "
    "parsing is the read-out's own."
)


class WeightedScorer(Scorer):
    spans_punctuation = True
    tags_itself = True
    _network: "PairNetwork | None" = None

    def notes(self) -> list[str]:
        notes, settings = super().notes(), self.roles.settings
        if self.roles.reader.files().is_causal:
            notes.append(_READS_AHEAD)
        if not settings.weights and settings.lang not in FITTED_LANGUAGES:
            notes.append("The weights were fitted on no tree of this language.")
        return notes

    def score(self, sentences: Sequence[Sentence], k: int, depth: int, progress: Progress) -> list[Scored]:
        from ssud_core.model.pair_network import load_network, read_features

        assert self.fitted
        network, names = self._network or load_network(self.fitted.arrays), self.fitted.arrays["labels"]
        self._network, model, tagger = network, self.roles.reader.load(progress), self.roles.shared_tagger(progress)
        sentences = sentences if tagger else self.roles.tagger.tagged(sentences, progress)
        order, results = sorted(range(len(sentences)), key=lambda n: len(sentences[n])), {}
        features = read_features(model, [sentences[n] for n in order], tagger.weights if tagger else None)
        for n, (attention, states, projected) in zip(order, features, strict=True):
            arcs, labels = network(attention[None], states[None])
            matrices = arcs.log_softmax(-1).numpy().astype(np.float32)[None]
            tagged = fill_tags(sentences[n], tagger.best(projected)) if tagger else sentences[n]
            results[n] = Scored(tagged, matrices, names[labels[0].argmax(-1).numpy()])
        return [results[n] for n in range(len(sentences))]


METHOD = Method(
    name="weighted",
    title="Fitted to a treebank",
    summary="Directed, labelled UD trees from a small network that reads the frozen model's attention and states.",
    supervision="The network was fitted on gold trees, so it is supervised.",
    account="A small network scored and labelled the arcs from the frozen model's attention and hidden states.",
    options=MODEL_OPTIONS | {"weights", "root"},
    kind=TreeKind(directed=True, projective=True),
    fitter=Fitter(kind="weighted", needs_trees=True),
    reads_tags=False,
    temperature=1.5,
    scorer=WeightedScorer,
)
