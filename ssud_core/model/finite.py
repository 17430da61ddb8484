"""Noticing an overflow or a NaN, which sorting and decoding would turn into a tree like any other."""

import math

import torch
from torch import Tensor


class FiniteWatch:
    """Adds up what it is shown where that lies, so that a whole batch waits for the device only once."""

    def __init__(self) -> None:
        self._total: Tensor | float = 0.0

    def see(self, values: Tensor) -> Tensor:
        self._total = self._total + values.sum(dtype=torch.float32)
        return values

    def see_logits(self, logits: Tensor) -> Tensor:
        """Some models rule a piece out with minus infinity."""
        self.see(logits.amax(-1))
        return logits

    def reset(self) -> None:
        self._total = 0.0

    @property
    def is_finite(self) -> bool:
        return math.isfinite(self._total)
