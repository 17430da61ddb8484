"""The one loop of gradient descent."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import torch
from torch.optim.lr_scheduler import LinearLR, LRScheduler, OneCycleLR

from ssud_core.base.progress import Progress


def one_cycle(optimizer: torch.optim.Optimizer, steps: int) -> LRScheduler:
    return OneCycleLR(optimizer, optimizer.defaults["lr"], steps, pct_start=0.1)


def linear_decay(optimizer: torch.optim.Optimizer, steps: int) -> LRScheduler:
    return LinearLR(optimizer, 1, 0, steps)


@dataclass(frozen=True, kw_only=True)
class Regimen:
    stage: str
    min_epochs: int
    min_steps: int = 300
    """Little data gets more epochs, to come to about this many steps."""
    peak_rate: float = 3e-3
    schedule: Callable[[torch.optim.Optimizer, int], LRScheduler] = one_cycle

    def train(
        self,
        parameters: Iterable[torch.Tensor],
        losses: Callable[[], Iterator[torch.Tensor]],
        steps_an_epoch: int,
        progress: Progress,
    ) -> None:
        """With AdamW. `losses` yields one epoch's, working out each after the step that the one before it caused."""
        epochs = max(self.min_epochs, self.min_steps // steps_an_epoch)
        optimizer = torch.optim.AdamW(parameters, lr=self.peak_rate, weight_decay=0.05, fused=True)
        rate = self.schedule(optimizer, epochs * steps_an_epoch)
        for epoch in range(epochs):
            for step, loss in enumerate(losses()):
                progress(self.stage, (epoch + step / steps_an_epoch) / epochs)
                optimizer.zero_grad()
                torch.autograd.backward(loss)
                optimizer.step()
                rate.step()
