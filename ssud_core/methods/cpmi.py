"""Contextualised pointwise mutual information (Hoover et al. 2021), absolute and made symmetric."""

import itertools
from collections.abc import Sequence

import numpy as np

from ssud_core.base.arrays import Array
from ssud_core.base.progress import Progress
from ssud_core.methods.base import MODEL_OPTIONS, Method, Scored, Scorer
from ssud_core.sentence import Sentence


class CpmiScorer(Scorer):
    passes_a_word = 10

    def score(self, sentences: Sequence[Sentence], k: int, depth: int, progress: Progress) -> list[Scored]:
        return [Scored(sentence, self._matrix(sentence, progress)[None, None]) for sentence in sentences]

    def _matrix(self, sentence: Sentence, progress: Progress) -> Array:
        """Masking two words gives both directions at once.

        Departure: a word's pieces are predicted together, where Hoover et al. go left to right.
        """
        model, content = self.roles.reader.load(progress), sentence.content
        whole = model.vocabulary.encode(model.written(sentence))
        pairs = list(itertools.combinations_with_replacement(content, 2))
        masked = [whole.filled(dict.fromkeys(pair, model.vocabulary.mask)) for pair in pairs]
        # [i, j] is log p(word i) with j masked as well; the diagonal, with i alone masked.
        logs = np.zeros((len(sentence), len(sentence)), dtype=np.float32)

        def work(batch: slice) -> list[tuple[int, int, float]]:
            asked = [
                (owner, sum(pair) - owner, piece)
                for pair in pairs[batch]
                for piece, owner in zip(whole.ids, whole.owners, strict=True)
                if owner in pair
            ]
            found = model.predict(masked[batch])[list(range(len(asked))), [piece for *_, piece in asked]].tolist()
            return [(word, other, log) for (word, other, _), log in zip(asked, found, strict=True)]

        for batch, found in model.in_batches(masked, work):
            for word, other, log in found:
                logs[word, other] += log
            progress("Masking pairs of words", batch.stop / len(masked))
        information: Array = np.abs(np.diagonal(logs)[:, None] - logs)[np.ix_(content, content)]
        return information + information.T


METHOD = Method(
    name="cpmi",
    title="Pointwise mutual information",
    is_side_experiment=True,
    summary="A baseline: how much masking one word changes the probability of another.",
    supervision="No gold trees were used.",
    account="Each pair of words was scored by its contextualised pointwise mutual information (Hoover et al., 2021).",
    options=MODEL_OPTIONS | {"root"},
    needs_masked_model=True,
    scorer=CpmiScorer,
)
