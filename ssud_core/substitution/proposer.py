"""Asking a masked model which words could stand in a slot."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from torch import Tensor

from ssud_core.base.progress import Progress
from ssud_core.model.fast import Change, place_to_mask, recomputed
from ssud_core.model.language_model import LanguageModel
from ssud_core.model.lazy import LazyModel
from ssud_core.model.pieces import Encoding
from ssud_core.sentence import Sentence
from ssud_core.syntax.slots import Candidate


@dataclass(frozen=True)
class Proposer:
    model: LazyModel
    is_reader: bool = True
    fast: bool = False

    def pools(self, slots: Sequence[tuple[Sentence, int]], size: int, progress: Progress) -> list[list[Candidate]]:
        """The best pieces for each sentence and position, in rank order."""
        model = self.model.load(progress)
        vocabulary = model.vocabulary
        masked = [vocabulary.encode(sentence.readings, masked=[position]) for sentence, position in slots]

        changes = _as_changes(model, slots) if self.fast and model.stack else {}
        pools: dict[int, list[Candidate]] = {}

        # To a reader that tells them apart, "paris" is no substitute for "London".
        lends_capitals = vocabulary.folds_case and not self.is_reader

        def candidate(piece: int, probability: float, sentence: Sentence, position: int) -> Candidate:
            word = vocabulary.spell(piece)
            if not vocabulary.is_whole_word(piece, first=position == 0):
                return Candidate(word, probability, "not a whole word made of letters")
            is_capital = lends_capitals and sentence.words[position].reading[:1].isupper()
            return Candidate(word.capitalize() if is_capital else word, probability)

        def ask(numbers: list[int], predict: Callable[[list[int]], Tensor], cost: Callable[[Encoding], int]) -> None:
            def work(batch: slice) -> tuple[list[list[float]], list[list[int]]]:
                scores = predict(numbers[batch])
                best = scores.topk(min(size, scores.shape[-1]))
                return best.values.exp().tolist(), best.indices.tolist()

            for batch, (probabilities, pieces) in model.in_batches([masked[n] for n in numbers], work, cost):
                for n, chances, best in zip(numbers[batch], probabilities, pieces, strict=True):
                    pools[n] = [candidate(*pair, *slots[n]) for pair in zip(best, chances, strict=True)]
                progress("Asking the model for substitutes", 0.1 * len(pools) / len(slots))

        def approximately(numbers: list[int]) -> Tensor:
            return model.start_fast([changes[n] for n in numbers]).logits().float().log_softmax(-1)

        ask(list(changes), approximately, lambda encoding: recomputed(len(encoding)))
        ask([n for n in range(len(slots)) if n not in changes], lambda ns: model.predict([masked[n] for n in ns]), len)
        return [pools[n] for n in range(len(slots))]


def _as_changes(model: LanguageModel, slots: Sequence[tuple[Sentence, int]]) -> dict[int, Change]:
    """Masking a word of one piece changes one piece of its sentence."""
    wholes = [model.vocabulary.encode(sentence.readings) for sentence, _ in slots]
    places = {
        number: place
        for number, (whole, (_, position)) in enumerate(zip(wholes, slots, strict=True))
        if (place := place_to_mask(whole, position)) is not None
    }
    needed = list(dict.fromkeys(wholes[number] for number in places))
    bases = dict(zip(needed, model.bases(needed, model.layers), strict=True))
    return {number: Change(bases[wholes[number]], place, model.vocabulary.mask) for number, place in places.items()}
