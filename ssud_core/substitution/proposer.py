"""Asking a masked model which words could stand in a slot."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ssud_core.base.progress import Progress
from ssud_core.model.lazy import LazyModel
from ssud_core.sentence import Sentence
from ssud_core.syntax.slots import Candidate


@dataclass(frozen=True)
class Proposer:
    model: LazyModel

    def pools(self, slots: Sequence[tuple[Sentence, int]], size: int, progress: Progress) -> Iterator[list[Candidate]]:
        """The best pieces for each sentence and position, in rank order."""
        model = self.model.load(progress)
        vocabulary = model.vocabulary
        masked = [vocabulary.encode(sentence.readings, masked=[position]) for sentence, position in slots]

        def work(batch: slice) -> tuple[list[list[float]], list[list[int]]]:
            scores = model.predict(masked[batch])
            best = scores.topk(min(size, scores.shape[-1]))
            return best.values.exp().tolist(), best.indices.tolist()

        def candidate(piece: int, probability: float, position: int) -> Candidate:
            is_word = vocabulary.is_whole_word(piece, first=position == 0)
            return Candidate(
                vocabulary.spell(piece), probability, None if is_word else "not a whole word made of letters"
            )

        for batch, (probabilities, pieces) in model.in_batches(masked, work):
            for (_, position), chances, best in zip(slots[batch], probabilities, pieces, strict=True):
                yield [candidate(*pair, position) for pair in zip(best, chances, strict=True)]
            progress("Asking the model for substitutes", 0.1 * batch.stop / len(masked))
