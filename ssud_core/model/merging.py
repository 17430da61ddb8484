"""From attention between pieces to attention between words."""

from dataclasses import dataclass
from typing import Protocol

import torch
from torch import Tensor

from ssud_core.readout.procedure import Procedure

_TINY = 1e-30


class Attention(Protocol):
    """A layer's attention, known by what it does to a few vectors: [sentences, heads or 1, vectors, pieces]."""

    @property
    def pieces(self) -> int: ...

    def received(self, attending: Tensor) -> Tensor:
        """By each piece, from a weighted sum of the pieces."""

    def paid(self, attended: Tensor) -> Tensor:
        """By each piece, to a weighted sum of the pieces."""


@dataclass(frozen=True)
class WholeAttention:
    weights: Tensor
    """[sentences, heads, pieces, pieces]"""

    @property
    def pieces(self) -> int:
        return self.weights.shape[-1]

    def received(self, attending: Tensor) -> Tensor:
        return attending @ self.weights

    def paid(self, attended: Tensor) -> Tensor:
        return attended @ self.weights.mT


def merge_pieces(attention: Tensor, membership: Tensor, merge: str) -> Tensor:
    """[sentences, heads, pieces, pieces] to [sentences, heads, words, words].

    Special tokens belong to no word, so multiplying by `membership` drops them.
    """
    attention = attention.float()
    sums = membership[:, None, :, : attention.shape[-1]]
    sizes = sums.sum(-1, keepdim=True)
    means = sums / sizes.clamp(min=1)
    if merge == "released":
        rows = sums @ attention
        words = (rows / rows.sum(-2, keepdim=True).clamp(min=_TINY)) @ means.mT
        return torch.where(sizes > 1, words / words.sum(-1, keepdim=True).clamp(min=_TINY), words)
    columns: Tensor = (attention.flatten(1, 2) @ sums[:, 0].mT).unflatten(1, attention.shape[1:3])
    if merge == "rescaled":
        columns = columns / columns.sum(-1, keepdim=True).clamp(min=_TINY)
    return means @ columns


def word_vectors(attention: Attention, membership: Tensor, focus: Tensor, procedure: Procedure) -> Tensor:
    """One word's two vectors (see `procedure.as_vectors`) with no merged matrix made: [sentences, 2, heads, words].

    `focus` is that word's row of `membership`.
    """
    sums, focus = membership[..., : attention.pieces], focus[:, None, None, : attention.pieces]
    sizes = sums.sum(-1, keepdim=True)
    means, focus_mean = sums / sizes.clamp(min=1), focus / focus.sum(-1, keepdim=True)
    in_word = sums.sum(1)[:, None, None]
    if procedure.merge == "released":
        scale = 1 / attention.received(in_word).clamp(min=_TINY)
        weights = torch.cat([focus_mean * scale, means.sum(1)[:, None, None] * scale], 2)
        column, total = (attention.paid(weights).flatten(1, 2) @ sums.mT).unflatten(1, (-1, 2)).unbind(2)
        merged = sizes.mT > 1
        return torch.stack(
            [torch.where(merged, column / total.clamp(min=_TINY), column), total.masked_fill(merged, 1)], 1
        )
    scale = 1 / attention.paid(in_word).clamp(min=_TINY) if procedure.merge == "rescaled" else in_word.clamp(max=1)
    row, column = attention.received(focus_mean * scale), attention.paid(focus) * scale
    return torch.stack([row[:, :, 0] @ sums.mT, column[:, :, 0] @ means.mT], 1)
