"""All that the model said about one sentence, as stored arrays."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ssud_core.io.arrays import Bundle
from ssud_core.recipes import Reading, Recipe, as_vectors
from ssud_core.sentence import Sentence
from ssud_core.slots import Slot
from ssud_core.tree import Array


@dataclass(frozen=True, kw_only=True, eq=False)
class Evidence:
    """In array shapes, `words` are those of `span` and `layers` those that were computed."""

    sentence: Sentence
    reading: Reading
    k: int
    slots: tuple[Slot, ...]
    pieces: tuple[tuple[str, ...], ...]
    target: Array
    """[layers, heads, words, words]"""
    substituted: Array
    """One entry for each accepted substitute, in order: [substitutes, 2, layers, heads, words]."""

    @cached_property
    def span(self) -> list[int]:
        return self.reading.span(self.sentence)

    @property
    def substitutes(self) -> list[list[str]]:
        return [[candidate.word for candidate in slot.accepted] for slot in self.slots]

    @cached_property
    def own(self) -> Array:
        """The target sentence's vectors: [words, 2, layers, heads, words]."""
        return as_vectors(self.target, self.reading, range(len(self.span)))

    @cached_property
    def owners(self) -> NDArray[np.intp]:
        """For each substitute, the index in `span` of the word that it stands in for."""
        return np.repeat(np.arange(len(self.span)), [len(self.slots[position].accepted) for position in self.span])

    @cached_property
    def ranks(self) -> NDArray[np.intp]:
        """For each substitute, the smallest k that uses it. A user's own words count from k = 1."""
        ranks = [
            1 if candidate.probability is None else rank
            for slot in self.slots
            for rank, candidate in enumerate(slot.accepted, 1)
        ]
        return np.array(ranks, dtype=np.intp)

    def sums(self, own: Array, substituted: Array, weights: Array) -> Array:
        """For each word, its own entry plus its substitutes', for several weightings of those.

        own: [words, ...]; substituted: [substitutes, ...]; weights: [weightings, substitutes].
        Gives [weightings, words, ...].
        """
        sums = np.repeat(own[None], len(weights), 0)
        for word in np.unique(self.owners):
            mine = self.owners == word
            sums[:, word] += np.tensordot(weights[:, mine].astype(own.dtype), substituted[mine], 1)
        return sums

    def scores(self, recipe: Recipe, heads: Sequence[tuple[int, int]], weights: Array) -> Array:
        """Row i holds word i's scores: [weightings, words, words]. `heads` count from 1."""
        layers, numbers = (np.array(heads) - 1).T
        own, substituted = (recipe.pool(vectors[:, :, layers, numbers]) for vectors in (self.own, self.substituted))
        sums = self.sums(own, substituted, weights)
        scores: Array = sums[:, :, 0] / np.maximum(sums[:, :, 1], 1e-30)
        return scores

    def heads_of(self, layer: int) -> list[tuple[int, int]]:
        return [(layer, head) for head in range(1, self.target.shape[1] + 1)]

    def up_to(self, ks: Sequence[int]) -> Array:
        """The weighting that each k stands for: [ks, substitutes]."""
        return (self.ranks <= np.array(ks)[:, None]).astype(np.float32)

    def to_bundle(self) -> Bundle:
        facts = {"slots": [asdict(slot) for slot in self.slots], "pieces": self.pieces}
        return Bundle(facts, {"target": self.target, "substituted": self.substituted})

    @classmethod
    def from_bundle(cls, bundle: Bundle, sentence: Sentence, reading: Reading, k: int) -> "Evidence":
        return cls(
            sentence=sentence,
            reading=reading,
            k=k,
            slots=tuple(map(Slot.from_dict, bundle.facts["slots"])),
            pieces=tuple(map(tuple, bundle.facts["pieces"])),
            **bundle.arrays,
        )
