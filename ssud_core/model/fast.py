"""The fast approximation: a substitution changes few positions much, so only those are recomputed.

Every other position keeps the queries, keys and values that it has in a base sentence of the same length.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from ssud_core.base.settings import default_layer
from ssud_core.model.passes import PackedPass, Projection
from ssud_core.model.pieces import Encoding
from ssud_core.model.stack import Stack

RECOMPUTED = 6
"""Pieces of each substituted sentence: the substitute, and those that attend to its position most."""


@dataclass(frozen=True)
class _Shelf:
    """The base sentences of one length."""

    vectors: dict[tuple[int, Projection], Tensor]
    """By layer and projection: [sentences, heads, pieces, head width]."""
    pull: Tensor
    """How much each piece attends to each other: [sentences, attended piece, attending piece]."""


class _RecordingPass(PackedPass):
    def __init__(self, stack: Stack, encodings: Sequence[Encoding], device: torch.device) -> None:
        super().__init__(stack, encodings, device)
        self.vectors: list[dict[tuple[int, Projection], Tensor]] = [{} for _ in self.groups]

    def _by_head(self, projection: Projection) -> list[Tensor]:
        found = [part.contiguous() for part in super()._by_head(projection)]
        for kept, part in zip(self.vectors, found, strict=True):
            kept[self.layer, projection] = part
        return found


class Bases:
    """What an exact pass over some sentences leaves for `FastPass`, up to layer `depth`."""

    def __init__(self, stack: Stack, encodings: Sequence[Encoding], device: torch.device, depth: int) -> None:
        self.stack, self.device = stack, device
        run = _RecordingPass(stack, encodings, device)
        pulls = [torch.zeros(*group.ids.shape, group.ids.shape[1], device=device) for group in run.groups]
        # The same layers always choose the pieces, so a layer's scores do not depend on how high the run goes.
        choosing = default_layer(len(stack.blocks))
        while run.layer < max(depth, choosing):
            for pull, weights in zip(pulls, run.attend(), strict=True):
                if run.layer <= choosing:
                    pull += weights.sum(1).mT
        if run.layer == depth:  # a tagger may read this layer's output, which needs its values
            run.states()
        self.shelves: dict[int, _Shelf] = {}
        self.places: dict[Encoding, int] = {}
        for group, vectors, pull in zip(run.groups, run.vectors, pulls, strict=True):
            members = [encoding for encoding in encodings if len(encoding) == group.ids.shape[1]]
            is_special = torch.tensor([encoding.owners for encoding in members], device=device) < 0
            pull.masked_fill_(is_special[:, None], -1).diagonal(0, 1, 2).fill_(torch.inf)
            self.shelves[group.ids.shape[1]] = _Shelf(vectors, pull)
            self.places |= {encoding: place for place, encoding in enumerate(members)}


class FastPass(PackedPass):
    """`changes` gives each sentence's base, and the word in which it differs from that by one piece."""

    def __init__(self, bases: Bases, encodings: Sequence[Encoding], changes: Sequence[tuple[Encoding, int]]) -> None:
        self._chosen: list[Tensor] = []
        """For each group, the pieces that are recomputed: [sentences, a few]."""
        super().__init__(bases.stack, encodings, bases.device)
        self._shelves = [bases.shelves[group.ids.shape[1]] for group in self.groups]
        found = [(bases.places[base], base.owners.index(word)) for base, word in changes]
        places, pieces = torch.tensor(found, device=bases.device).T
        self._places = [places[group.rows] for group in self.groups]
        embedded = self._split(self._packed)
        for group, shelf, mine in zip(self.groups, self._shelves, self._places, strict=True):
            pull = shelf.pull[mine, pieces[group.rows]]
            self._chosen.append(pull.topk(min(RECOMPUTED, pull.shape[1])).indices)
        pairs = zip(embedded, self._chosen, strict=True)
        self._packed = torch.cat(
            [states.take_along_dim(chosen[..., None], 1).flatten(0, 1) for states, chosen in pairs]
        )

    def _shapes(self) -> list[torch.Size]:
        return [chosen.shape for chosen in self._chosen] or super()._shapes()

    def _by_head(self, projection: Projection) -> list[Tensor]:
        merged = []
        for fresh, shelf, places, chosen in zip(
            super()._by_head(projection), self._shelves, self._places, self._chosen, strict=True
        ):
            vectors = shelf.vectors[self.layer, projection].index_select(0, places)
            merged.append(vectors.scatter_(2, chosen[:, None, :, None].expand_as(fresh), fresh))
        return merged

    def attend(self) -> list[Tensor]:
        attention = super().attend()
        self._unfinished = [
            weights.gather(2, chosen[:, None, :, None].expand(-1, weights.shape[1], -1, weights.shape[3]))
            for weights, chosen in zip(attention, self._chosen, strict=True)
        ]
        return attention

    def states(self) -> list[Tensor]:
        """Zero where a piece was not recomputed."""
        return [
            fresh.new_zeros(*group.ids.shape, fresh.shape[-1]).scatter_(1, chosen[..., None].expand_as(fresh), fresh)
            for fresh, group, chosen in zip(super().states(), self.groups, self._chosen, strict=True)
        ]

    def _keep(self, kept: list[Tensor]) -> None:
        super()._keep(kept)
        for stored in (self._chosen, self._places):
            stored[:] = [tensor[rows] for tensor, rows in zip(stored, kept, strict=True)]
