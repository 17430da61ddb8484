"""Cuts and silenced heads at work on one batch's attention (Geva et al. 2023; Michel et al. 2019)."""

import contextlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from ssud_core.base.heads import AttentionHead
from ssud_core.base.models import ModelShape
from ssud_core.errors import ModelError
from ssud_core.model.pieces import Encoding
from ssud_core.syntax.cuts import WordCut

Softmax = Callable[[Tensor], Tensor]

_SOFTMAXES = (torch.softmax, torch.nn.functional.softmax, Tensor.softmax)


class Blocking:
    def __init__(
        self,
        encodings: Sequence[Encoding],
        silenced: Collection[AttentionHead],
        shape: ModelShape,
        device: torch.device,
        *,
        predicts: bool = False,
    ) -> None:
        """If a causal model `predicts` the words, the piece before one that is cut off is cut off too."""
        self._silenced, self._shape = silenced, shape
        self._barred: dict[tuple[AttentionHead, ...], Tensor] = {}
        """For each set of heads: [sentences, most pieces, most pieces]."""
        longest = max(map(len, encodings))
        for row, encoding in enumerate(encodings):
            for cut in encoding.cuts:
                if cut.heads not in self._barred:
                    self._barred[cut.heads] = torch.zeros(len(encodings), longest, longest, dtype=torch.bool)
                self._barred[cut.heads][row, : len(encoding), : len(encoding)] |= _pairs(encoding, cut, predicts)
        self._barred = {heads: pairs.to(device) for heads, pairs in self._barred.items()}

    def weights(self, scores: Tensor, softmax: Softmax, rows: Tensor | slice, layer: int) -> Tensor:
        """The attention of those sentences of the batch, from their scores: [sentences, heads, pieces, pieces]."""
        size = scores.shape[-1]
        for heads, pairs in self._barred.items():
            chosen = _in_layer(heads, layer, scores)
            if heads and chosen is None:
                continue
            barred = pairs[rows, None, :size, :size]
            scores = scores.masked_fill(barred if chosen is None else barred & chosen, -torch.inf)
        weights = softmax(scores)
        if (chosen := _in_layer(self._silenced, layer, scores)) is not None:
            weights = weights.masked_fill(chosen, 0)
        return weights

    @contextlib.contextmanager
    def within_network(self, rows: Tensor | slice, pieces: int) -> Iterator[None]:
        """For one forward pass of transformers' own. It has no hook there, but every layer takes one such softmax."""
        if not self._barred and not self._silenced:
            yield
            return
        square = (self._shape.heads, pieces, pieces)
        with _AtEachSoftmax(square, lambda scores, softmax, layer: self.weights(scores, softmax, rows, layer)) as mode:
            yield
        if mode.layer != self._shape.layers:
            raise ModelError("This model's attention is of an unusual kind, which cannot be cut or silenced.")


def _pairs(encoding: Encoding, cut: WordCut, predicts: bool) -> Tensor:
    """[attending piece, attended piece]. No piece is barred from its own word, so every row keeps some attention."""
    attending, attended = (torch.tensor(encoding.holds(words)) for words in (cut.attending, cut.attended))
    if predicts:
        attending = attending | torch.nn.functional.pad(attending[1:], (0, 1))
    owners = torch.tensor(encoding.owners)
    return attending[:, None] & attended & (owners[:, None] != owners)


def _in_layer(heads: Collection[AttentionHead], layer: int, scores: Tensor) -> Tensor | None:
    """[heads, 1, 1], or None if none of them is in this layer."""
    numbers = {head for own, head in heads if own == layer}
    if not numbers:
        return None
    return torch.tensor([head + 1 in numbers for head in range(scores.shape[1])], device=scores.device)[:, None, None]


class _AtEachSoftmax(TorchFunctionMode):
    """It holds only for the thread that enters it, so a whole model can share the weights."""

    def __init__(self, square: tuple[int | None, int, int], weigh: Callable[[Tensor, Softmax, int], Tensor]) -> None:
        super().__init__()
        self._square, self._weigh = square, weigh
        self.layer = 0

    def __torch_function__(
        self, func: Any, types: Any, args: Sequence[Any] = (), kwargs: Mapping[str, Any] | None = None
    ) -> Any:
        options = kwargs or {}
        if func not in _SOFTMAXES or args[0].shape[1:] != self._square:
            return func(*args, **options)
        self.layer += 1
        return self._weigh(args[0], lambda scores: func(scores, *args[1:], **options), self.layer)
