"""From attention between pieces to attention between words."""

import torch
from torch import Tensor

from ssud_core.readout.procedure import Procedure

_TINY = 1e-30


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
    columns = attention @ sums.mT
    if merge == "rescaled":
        columns = columns / columns.sum(-1, keepdim=True).clamp(min=_TINY)
    return means @ columns


def word_vectors(attention: Tensor, membership: Tensor, focus: Tensor, procedure: Procedure) -> Tensor:
    """One word's two vectors (see `procedure.as_vectors`) with no merged matrix made: [sentences, 2, heads, words].

    `focus` is that word's row of `membership`.
    """
    attention, pieces = attention.float(), attention.shape[-1]
    sums, focus = membership[..., :pieces], focus[:, None, :pieces]
    sizes = sums.sum(-1, keepdim=True)
    means, focus_mean = sums / sizes.clamp(min=1), focus / focus.sum(-1, keepdim=True)
    in_word = sums.sum(1, keepdim=True)

    def weigh(rows: Tensor, matrices: Tensor) -> Tensor:
        return (rows[:, :, None] @ matrices)[:, :, 0]

    if procedure.merge == "released":
        scale = 1 / weigh(in_word, attention).clamp(min=_TINY)
        weights = torch.stack([focus_mean * scale, means.sum(1, keepdim=True) * scale], 2)
        column, total = ((weights @ attention.mT).flatten(1, 2) @ sums.mT).unflatten(1, (-1, 2)).unbind(2)
        merged = sizes.mT > 1
        return torch.stack(
            [torch.where(merged, column / total.clamp(min=_TINY), column), total.masked_fill(merged, 1)], 1
        )
    scale = 1 / weigh(in_word, attention.mT).clamp(min=_TINY) if procedure.merge == "rescaled" else in_word
    row, column = weigh(focus_mean * scale, attention), weigh(focus, attention.mT) * scale
    return torch.stack([row @ sums.mT, column @ means.mT], 1)
