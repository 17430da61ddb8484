"""Conditional mutual information (Zhang & Hashimoto 2021).

Departure: they run 2,000 Gibbs steps for each pair. Here the second word is summed over its few
most probable fillers, which estimates the same quantity in six passes.
"""

import itertools
from collections.abc import Sequence

import numpy as np

from ssud_core.base.arrays import Array
from ssud_core.base.progress import Progress
from ssud_core.methods.base import MODEL_OPTIONS, Method, Scored, Scorer
from ssud_core.sentence import Sentence

FILLERS = 5
_NEARER_THAN = 10


class CmiScorer(Scorer):
    passes_a_word = 40

    def score(self, sentences: Sequence[Sentence], k: int, depth: int, progress: Progress) -> list[Scored]:
        return [Scored(sentence, self._matrix(sentence, progress)[None, None]) for sentence in sentences]

    def _matrix(self, sentence: Sentence, progress: Progress) -> Array:
        import torch

        model, content = self.roles.reader.load(progress), sentence.content
        pairs = [(i, j) for i, j in itertools.combinations(content, 2) if j - i < _NEARER_THAN]
        written = model.written(sentence)
        masked = [model.vocabulary.encode(written, masked=pair) for pair in pairs]

        def work(batch: slice) -> list[float]:
            fillers = model.predict(masked[batch])[1::2].topk(FILLERS)
            chances = fillers.values.log_softmax(-1).T[..., None]  # [fillers, pairs, 1]
            filled = (
                [one.filled({j: piece}) for one, (_, j), piece in zip(masked[batch], pairs[batch], pieces, strict=True)]
                for pieces in fillers.indices.T.tolist()
            )
            given = torch.stack([model.predict(encodings) for encodings in filled])
            joint = chances + given
            return (joint.exp() * (given - joint.logsumexp(0))).sum((0, 2)).tolist()

        # Pairs that are too far apart rank below every other.
        matrix = np.full((len(sentence), len(sentence)), -1, dtype=np.float32)
        for batch, found in model.in_batches(masked, work):
            for (i, j), information in zip(pairs[batch], found, strict=True):
                matrix[i, j] = matrix[j, i] = information
            progress("Masking pairs of words", batch.stop / len(masked))
        return matrix[np.ix_(content, content)]


METHOD = Method(
    name="cmi",
    title="Conditional mutual information",
    is_side_experiment=True,
    summary="A slow baseline: the conditional mutual information of two positions.",
    supervision="No gold trees were used.",
    account=(
        "Each pair of positions was scored by its conditional mutual information (Zhang & Hashimoto, 2021), "
        f"estimated over the {FILLERS} likeliest fillers."
    ),
    options=MODEL_OPTIONS | {"root"},
    needs_masked_model=True,
    scorer=CmiScorer,
)
