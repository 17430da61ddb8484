"""The fast approximation: changing one piece changes few others much, so only those are recomputed.

Every other piece keeps the queries, keys and values that it has in a base sentence of the same length. The change
spreads as it goes up, so each layer recomputes a few more.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor, einsum

from ssud_core.base.settings import default_layer
from ssud_core.model.blocking import Blocking
from ssud_core.model.passes import PackedPass, Projection, still_wanted
from ssud_core.model.pieces import Encoding
from ssud_core.model.stack import Stack

_SHORT = 10
"""In pieces. Such a sentence has little time to save, so it is spared the two roughest steps.

It is masked exactly, which protects the choice of substitutes, and recomputes six pieces from the first layer, which
protects their attention. Neither follows from the other, and without either more edges differ from the exact tree's.
"""
_LARGEST_EXPONENT = 80
_TINY = 1e-30


def recomputed(pieces: int, height: float = 1) -> int:
    """How many of a sentence's pieces, at some share of the way up to the model's default layer."""
    return min(pieces, 6 if pieces <= _SHORT else math.ceil((6 + pieces / 14) * min(0.1 + height, 1)))


def place_to_mask(encoding: Encoding, position: int) -> int | None:
    """The one piece that masking a word changes; None if the word is to be masked exactly."""
    if len(encoding) <= _SHORT or encoding.owners.count(position) != 1:
        return None
    return encoding.owners.index(position)


@dataclass(eq=False)
class Base:
    """What an exact pass leaves of one sentence. Each list has an entry for each layer."""

    inputs: list[Tensor] = field(default_factory=list)
    """[pieces, width]"""
    vectors: dict[Projection, list[Tensor]] = field(default_factory=lambda: {"query": [], "key": [], "value": []})
    """[heads, pieces, head width]"""
    attention: list[Tensor] = field(default_factory=list)
    """[heads, pieces, pieces]"""
    log_totals: list[Tensor] = field(default_factory=list)
    """What the softmax took from each row's scores: [heads, pieces]."""
    nearest: Tensor = field(init=False)
    """For each piece, itself, and then the others by how much attention they share with it: [pieces, pieces]."""


class RecordingPass(PackedPass):
    """An exact pass that keeps a `Base` of each sentence."""

    def __init__(self, stack: Stack, encodings: Sequence[Encoding], device: torch.device, blocking: Blocking) -> None:
        super().__init__(stack, encodings, device, blocking)
        self._encodings, self._device, self._bases = encodings, device, [Base() for _ in encodings]
        self._in_order = [self._bases[row] for group in self.groups for row in group.rows.tolist()]
        self._log_totals: list[Tensor] = []

    def _by_head(self, projection: Projection) -> list[Tensor]:
        found = [part.contiguous() for part in super()._by_head(projection)]
        for base, vectors in zip(self._in_order, _each(found), strict=True):
            base.vectors[projection].append(vectors.float())
        return found

    def _weigh(self, scores: Tensor) -> Tensor:
        self._log_totals.append(scores.float().logsumexp(-1))
        return super()._weigh(scores)

    def attend(self) -> list[Tensor]:
        inputs, self._log_totals = self.states(), []
        attention = super().attend()
        for base, *mine in zip(self._in_order, *map(_each, (inputs, attention, self._log_totals)), strict=True):
            base.inputs.append(mine[0])
            base.attention.append(mine[1].float())
            base.log_totals.append(mine[2])
        return attention

    def bases(self, depth: int) -> list[Base]:
        """Good for `depth` layers. It ends the pass."""
        # The same layers always choose the pieces, so a layer's scores do not depend on how high the run goes.
        choosing = default_layer(len(self._stack.blocks))
        while self.layer < max(depth, choosing):
            self.attend()
        self._mix()  # the last layer's values
        for base, encoding in zip(self._bases, self._encodings, strict=True):
            paid = torch.stack([layer.sum(0) for layer in base.attention[:choosing]]).sum(0)
            shared = (paid.T + paid / 2).masked_fill_(torch.tensor(encoding.owners, device=self._device) < 0, -1)
            base.nearest = shared.fill_diagonal_(torch.inf).argsort(descending=True, stable=True)
        return self._bases


def _each(groups: Sequence[Tensor]) -> list[Tensor]:
    return [sentence for group in groups for sentence in group]


@dataclass(frozen=True)
class Change:
    """A base sentence with another piece in one place."""

    base: Base
    place: int
    piece: int


@dataclass
class _Family:
    """The sentences of a batch that share a base."""

    base: Base
    rows: Tensor
    """Which sentences of the batch these are: [sentences]."""
    chosen: Tensor
    """The places of the pieces that may be recomputed, the changed one first: [sentences, a few]."""
    states: Tensor
    """Of those that have been recomputed so far: [sentences, fewer, width]."""
    attention: "PatchedAttention" = field(init=False)


def _at(vectors: Tensor, places: Tensor) -> Tensor:
    """From [heads, pieces, width] and [sentences, a few] to [sentences, heads, a few, width]."""
    return vectors[:, places].transpose(0, 1)


def _along(places: Tensor, like: Tensor) -> Tensor:
    """An index into the last axis of a tensor of [sentences, heads, any, pieces]."""
    return places[:, None, None].expand(*like.shape[:3], -1)


class PatchedAttention:
    """The base's attention with a few new rows and columns. No whole matrix is ever built for a changed sentence."""

    def __init__(self, base: Base, layer: int, chosen: Tensor, queries: Tensor, keys: Tensor) -> None:
        """`chosen` pieces get new rows. The first of them have these new queries and keys, and get new columns."""
        self._base, self._layer, self.pieces = base, layer, len(base.nearest)
        self._chosen, self._changed, self._keys = chosen, chosen[:, : keys.shape[2]], keys
        joining = _at(base.vectors["query"][layer], chosen[:, keys.shape[2] :])
        queries = torch.cat([queries, joining], 2).mul_(keys.shape[-1] ** -0.5)
        scores = einsum("shrw,hpw->shrp", queries, base.vectors["key"][layer])
        self._rows = scores.scatter_(3, _along(self._changed, scores), queries @ keys.mT).softmax(-1)
        self._others: tuple[Tensor, Tensor, Tensor] | None = None

    def mixed(self, values: Tensor, count: int) -> Tensor:
        """What the first `count` chosen pieces gather, given the new values: [sentences, count, width]."""
        old, rows = self._base.vectors["value"][self._layer], self._rows[:, :, :count]
        news = rows.gather(3, _along(self._changed, rows)) @ (values - _at(old, self._changed))
        return news.add_(einsum("shrp,hpw->shrw", rows, old)).transpose(1, 2).flatten(2)

    def _other_rows(self) -> tuple[Tensor, Tensor, Tensor]:
        """Which columns are as in the base, the new ones on the base's scale, and what makes each row sum to 1."""
        if self._others is None:
            base, layer, keys = self._base, self._layer, self._keys
            ones = keys.new_ones(len(keys), self.pieces)
            unchanged = ones.scatter(1, self._changed, 0)
            scores = einsum("shrw,hpw->shrp", keys * keys.shape[-1] ** -0.5, base.vectors["query"][layer])
            columns = scores.sub_(base.log_totals[layer][:, None]).clamp_(max=_LARGEST_EXPONENT).exp_()
            totals = einsum("sj,hij->shi", unchanged, base.attention[layer]) + columns.sum(2)
            scale = ones.scatter(1, self._chosen, 0)[:, None] / totals.clamp_(min=_TINY)
            self._others = unchanged[:, None, None], columns, scale[:, :, None]
        return self._others

    def received(self, attending: Tensor) -> Tensor:
        unchanged, columns, scale = self._other_rows()
        scaled = attending * scale
        found = einsum("shvi,hij->shvj", scaled, self._base.attention[self._layer]) * unchanged
        found.scatter_(3, _along(self._changed, found), scaled @ columns.mT)
        return found.add_(attending.gather(3, _along(self._chosen, attending)) @ self._rows)

    def paid(self, attended: Tensor) -> Tensor:
        unchanged, columns, scale = self._other_rows()
        found = einsum("shvj,hij->shvi", attended * unchanged, self._base.attention[self._layer])
        found = (found + attended.gather(3, _along(self._changed, attended)) @ columns).mul_(scale)
        return found.scatter_(3, _along(self._chosen, found), attended @ self._rows.mT)


class FastPass:
    """Changed sentences on their way up, used as a `Pass` is."""

    def __init__(self, stack: Stack, changes: Sequence[Change], device: torch.device) -> None:
        self._stack, self._size, self._is_finished = stack, len(changes), True
        self.layer = 0
        members: dict[Base, list[int]] = {}
        for row, change in enumerate(changes):
            members.setdefault(change.base, []).append(row)
        places, pieces = torch.tensor([(change.place, change.piece) for change in changes], device=device).T
        embedded = stack.embed(pieces, places)[:, None]
        self.groups = []
        for base, listed in members.items():
            rows = torch.tensor(listed, device=device)
            chosen = base.nearest[places[rows], : recomputed(len(base.nearest))]
            self.groups.append(_Family(base, rows, chosen, embedded[rows]))

    def _by_head(self, projection: Projection) -> list[Tensor]:
        project = getattr(self._stack.blocks[self.layer - 1], projection)
        states = [group.states for group in self.groups]
        parts = _unpacked(self._stack.watch.see(project(_packed(states)).float()), states)
        return [part.unflatten(2, (self._stack.attention_heads, -1)).transpose(1, 2) for part in parts]

    def _count(self, group: _Family) -> int:
        return recomputed(len(group.base.nearest), self.layer / default_layer(len(self._stack.blocks)))

    def _finish_layer(self, *, alone: bool = False) -> None:
        """`alone` is for the changed piece only, and ends the pass."""
        if self._is_finished:
            return
        mixed, inputs = [], []
        for group, values in zip(self.groups, self._by_head("value"), strict=True):
            count = 1 if alone else self._count(group)
            joining = group.base.inputs[self.layer - 1][group.chosen[:, group.states.shape[1] : count]]
            inputs.append(torch.cat([group.states[:, :count], joining], 1))
            mixed.append(group.attention.mixed(values, count).to(joining.dtype))
        outputs = self._stack.blocks[self.layer - 1].finish(_packed(mixed), _packed(inputs))
        for group, states in zip(self.groups, _unpacked(outputs, inputs), strict=True):
            group.states = states
        self._is_finished = True

    def attend(self) -> list[PatchedAttention]:
        self._finish_layer()
        self.layer, self._is_finished = self.layer + 1, False
        for group, queries, keys in zip(self.groups, self._by_head("query"), self._by_head("key"), strict=True):
            chosen = group.chosen[:, : self._count(group)]
            group.attention = PatchedAttention(group.base, self.layer - 1, chosen, queries, keys)
        return [group.attention for group in self.groups]

    def word_state(self, focus: Tensor, *, alone: bool) -> Tensor:
        """The changed word, which is one piece."""
        self._finish_layer()
        return self._changed().float()

    def _changed(self) -> Tensor:
        states = torch.cat([group.states[:, 0] for group in self.groups])
        changed = states.new_zeros(self._size, states.shape[1])
        changed[torch.cat([group.rows for group in self.groups])] = states  # older torch has no index_copy_ on MPS
        return changed

    def logits(self) -> Tensor:
        """The output head at each changed piece, in the batch's order. It ends the pass."""
        while self.layer < len(self._stack.blocks):
            self.attend()
        self._finish_layer(alone=True)
        return self._stack.head(self._changed())

    def keep(self, wanted: Tensor) -> None:
        self._finish_layer()
        kept = [(self.groups[n], rows) for n, rows in still_wanted([group.rows for group in self.groups], wanted)]
        self.groups = [_Family(g.base, g.rows[rows], g.chosen[rows], g.states[rows]) for g, rows in kept]


def _packed(parts: Sequence[Tensor]) -> Tensor:
    return torch.cat([part.flatten(0, 1) for part in parts])


def _unpacked(packed: Tensor, like: Sequence[Tensor]) -> list[Tensor]:
    parts = packed.split([part.shape[:2].numel() for part in like])
    return [part.unflatten(0, other.shape[:2]) for part, other in zip(parts, like, strict=True)]
