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
    is_reader: bool = True

    def pools(self, slots: Sequence[tuple[Sentence, int]], size: int, progress: Progress) -> Iterator[list[Candidate]]:
        """The best pieces for each sentence and position, in rank order."""
        model = self.model.load(progress)
        vocabulary = model.vocabulary
        masked = [vocabulary.encode(sentence.readings, masked=[position]) for sentence, position in slots]

        def work(batch: slice) -> tuple[list[list[float]], list[list[int]]]:
            scores = model.predict(masked[batch])
            best = scores.topk(min(size, scores.shape[-1]))
            return best.values.exp().tolist(), best.indices.tolist()

        # To a reader that tells them apart, "paris" is no substitute for "London".
        lends_capitals = vocabulary.folds_case and not self.is_reader

        def candidate(piece: int, probability: float, sentence: Sentence, position: int) -> Candidate:
            word = vocabulary.spell(piece)
            if not vocabulary.is_whole_word(piece, first=position == 0):
                return Candidate(word, probability, "not a whole word made of letters")
            is_capital = lends_capitals and sentence.words[position].reading[:1].isupper()
            return Candidate(word.capitalize() if is_capital else word, probability)

        for batch, (probabilities, pieces) in model.in_batches(masked, work):
            for slot, chances, best in zip(slots[batch], probabilities, pieces, strict=True):
                yield [candidate(piece, chance, *slot) for piece, chance in zip(best, chances, strict=True)]
            progress("Asking the model for substitutes", 0.1 * batch.stop / len(masked))
