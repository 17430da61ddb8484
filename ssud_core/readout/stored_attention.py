"""All that the model said about one sentence, as stored arrays."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ssud_core.base.arrays import Array
from ssud_core.base.heads import AttentionHead
from ssud_core.io.bundles import Bundle
from ssud_core.readout.procedure import Procedure, as_vectors
from ssud_core.sentence import Sentence
from ssud_core.syntax.slots import Slot


@dataclass(frozen=True, kw_only=True, eq=False)
class StoredAttention:
    """In array shapes, `words` are those of `span` and `layers` those that were computed."""

    sentence: Sentence
    procedure: Procedure
    k: int
    slots: tuple[Slot, ...]
    pieces: tuple[tuple[str, ...], ...]
    target: Array
    """[layers, heads, words, words]"""
    substituted: Array
    """One entry for each accepted substitute, in order: [substitutes, 2, layers, heads, words]."""

    @cached_property
    def span(self) -> list[int]:
        return self.procedure.span(self.sentence)

    @property
    def substitutes(self) -> list[list[tuple[int, str]]]:
        """For each word, its substitutes, each with the smallest k that uses it."""
        return [self._ranked(slot) for slot in self.slots]

    @cached_property
    def own(self) -> Array:
        """The target sentence's vectors: [words, 2, layers, heads, words]."""
        return as_vectors(self.target, self.procedure, range(len(self.span)))

    @cached_property
    def owners(self) -> NDArray[np.intp]:
        """For each substitute, the index in `span` of the word that it stands in for."""
        return np.repeat(np.arange(len(self.span)), [len(self.slots[position].accepted) for position in self.span])

    @cached_property
    def ranks(self) -> NDArray[np.intp]:
        """For each substitute, the smallest k that uses it. A user's own words count from k = 1."""
        ranks = [rank for slot in self.slots for rank, _ in self._ranked(slot)]
        return np.array(ranks, dtype=np.intp)

    def _ranked(self, slot: Slot) -> list[tuple[int, str]]:
        # With no tag check, k counts the model's guesses, whether or not they are words.
        counted = enumerate(slot.accepted if self.procedure.uses_tags else slot.candidates, 1)
        return [(1 if c.is_own else rank, c.word) for rank, c in counted if c.rejection is None]

    def sums(self, own: Array, substituted: Array, weights: Array) -> Array:
        """For each word, its own entry plus its substitutes', for several weightings of those.

        own: [words, ...]; substituted: [substitutes, ...]; weights: [weightings, substitutes].
        Gives [weightings, words, ...].
        """
        places = np.arange(len(self.owners)) - np.searchsorted(self.owners, self.owners)
        most = places.max(initial=0) + 1
        entries = np.zeros((len(own), most, *own.shape[1:]), own.dtype)
        shares = np.zeros((len(own), most, len(weights)), own.dtype)
        entries[self.owners, places], shares[self.owners, places] = substituted, weights.T
        added = shares.swapaxes(1, 2) @ entries.reshape(len(own), most, -1)
        sums: Array = own + added.swapaxes(0, 1).reshape(-1, *own.shape)
        return sums

    def in_tree(self, matrices: Array) -> Array:
        """[..., words, words] without any punctuation that the model read."""
        content = self.sentence.content
        return matrices[..., content, :][..., content] if self.procedure.keeps_punctuation else matrices

    def heads_of(self, layer: int | None) -> list[AttentionHead]:
        """Those of one layer, or of all."""
        layers, width = self.target.shape[:2]
        return [(n, head) for n in (range(1, layers + 1) if layer is None else [layer]) for head in range(1, width + 1)]

    def up_to(self, ks: Sequence[int]) -> Array:
        """The weighting that each k stands for: [ks, substitutes]."""
        return (self.ranks <= np.array(ks)[:, None]).astype(np.float32)

    def to_bundle(self) -> Bundle:
        facts = {"slots": [asdict(slot) for slot in self.slots], "pieces": self.pieces}
        return Bundle(facts, {"target": self.target, "substituted": self.substituted})

    @classmethod
    def from_bundle(cls, bundle: Bundle, sentence: Sentence, procedure: Procedure, k: int) -> "StoredAttention":
        return cls(
            sentence=sentence,
            procedure=procedure,
            k=k,
            slots=tuple(map(Slot.from_dict, bundle.facts["slots"])),
            pieces=tuple(map(tuple, bundle.facts["pieces"])),
            **bundle.arrays,
        )


OnPartialResult = Callable[[list[StoredAttention]], None]
"""Called during a search, each time that it is complete for a larger k. It may raise, to cancel."""
