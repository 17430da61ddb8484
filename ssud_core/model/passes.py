"""A batch of sentences on its way up through the model, one layer at a time.

Sentences of one length form a group, so nothing is ever padded. A caller reads each layer's
attention and states, may drop sentences that it no longer wants, and stops when it has enough.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import torch
from torch import Tensor

from ssud_core.model.pieces import Encoding
from ssud_core.model.stack import Stack

Projection = Literal["query", "key", "value"]
_ALL = slice(None)
_CPU_ROWS = 512
"""A layer's widest step takes this many rows at a time: more spill from the cache and cost page faults."""


@dataclass(frozen=True)
class Group:
    rows: Tensor
    """Which sentences of the batch these are: [sentences]."""
    ids: Tensor
    """[sentences, pieces]"""


class Pass(ABC):
    """Every list holds one tensor for each of `groups`."""

    def __init__(self, encodings: Sequence[Encoding], device: torch.device) -> None:
        by_length: dict[int, list[int]] = {}
        for row, encoding in enumerate(encodings):
            by_length.setdefault(len(encoding), []).append(row)
        self.groups = [
            Group(torch.tensor(rows, device=device), torch.tensor([encodings[row].ids for row in rows], device=device))
            for rows in by_length.values()
        ]
        self.layer = 0
        """How many layers have been entered."""

    @abstractmethod
    def attend(self) -> list[Tensor]:
        """Enter the next layer and give its attention: [sentences, heads, pieces, pieces]."""

    @abstractmethod
    def states(self) -> list[Tensor]:
        """The output of the layer last entered: [sentences, pieces, width]."""

    @abstractmethod
    def logits(self, piece: int) -> Tensor:
        """The output head only where this piece stands, group after group: [places, vocabulary]. It ends the pass."""

    @abstractmethod
    def _keep(self, kept: list[Tensor]) -> None: ...

    def keep(self, wanted: Tensor) -> None:
        """Go on with only the sentences of the batch that are true in `wanted`."""
        # How many are left has to be known on the host. This asks once, and not once for each group.
        flags = wanted[torch.cat([group.rows for group in self.groups])].cpu().split([len(g.rows) for g in self.groups])
        kept = [flag.nonzero()[:, 0].to(wanted.device) for flag in flags]
        self._keep(kept)
        self.groups = [Group(g.rows[rows], g.ids[rows]) for g, rows in zip(self.groups, kept, strict=True)]


class PackedPass(Pass):
    """All pieces of all sentences in one matrix. A layer's second half runs only when needed."""

    def __init__(self, stack: Stack, encodings: Sequence[Encoding], device: torch.device) -> None:
        super().__init__(encodings, device)
        self._stack = stack
        self._packed = torch.cat([stack.embed(group.ids).flatten(0, 1) for group in self.groups])
        self._unfinished: list[Tensor] = []

    def _shapes(self) -> list[torch.Size]:
        """For each group, its sentences and how many rows of the matrix each has."""
        return [group.ids.shape for group in self.groups]

    def _split(self, packed: Tensor) -> list[Tensor]:
        shapes = self._shapes()
        parts = packed.split([shape.numel() for shape in shapes])
        return [part.unflatten(0, shape) for part, shape in zip(parts, shapes, strict=True)]

    def _by_head(self, projection: Projection) -> list[Tensor]:
        """The current layer's queries, keys or values: [sentences, heads, pieces, head width]."""
        project = getattr(self._stack.blocks[self.layer - 1], projection)
        packed = project(self._packed).unflatten(1, (self._stack.attention_heads, -1))
        return [part.transpose(1, 2) for part in self._split(packed)]

    def _finish_layer(self, rows: Tensor | slice = _ALL) -> None:
        if not self._unfinished:
            return
        block = self._stack.blocks[self.layer - 1]
        pairs = zip(self._unfinished, self._by_head("value"), strict=True)
        mixed = torch.cat([(weights @ values).transpose(1, 2).flatten(2).flatten(0, 1) for weights, values in pairs])
        self._unfinished = []
        self._packed = block.first_norm(block.output(mixed[rows]).add_(self._packed[rows]))
        for part in self._packed.split(_CPU_ROWS) if mixed.is_cpu else [self._packed]:
            part.add_(block.narrow(block.widen(part)))
        self._packed = block.second_norm(self._packed)

    def attend(self) -> list[Tensor]:
        self._finish_layer()
        self.layer += 1
        self._unfinished = [
            (queries @ keys.mT).mul_(keys.shape[-1] ** -0.5).softmax(-1)
            for queries, keys in zip(self._by_head("query"), self._by_head("key"), strict=True)
        ]
        return self._unfinished

    def states(self) -> list[Tensor]:
        self._finish_layer()
        return self._split(self._packed)

    def logits(self, piece: int) -> Tensor:
        while self.layer < len(self._stack.blocks):
            self.attend()
        self._finish_layer(torch.cat([group.ids.flatten() for group in self.groups]) == piece)
        return self._stack.head(self._packed)

    def _keep(self, kept: list[Tensor]) -> None:
        self._finish_layer()
        pairs = zip(self._split(self._packed), kept, strict=True)
        self._packed = torch.cat([states[rows].flatten(0, 1) for states, rows in pairs])


class StockPass(Pass):
    """Any other architecture: transformers runs all layers at once, and they are read in turn."""

    def __init__(self, network: Any, encodings: Sequence[Encoding], device: torch.device) -> None:
        super().__init__(encodings, device)
        self._network = network
        self._attention: list[list[Tensor]] = []
        self._states: list[list[Tensor]] = []

    def attend(self) -> list[Tensor]:
        if self.layer == 0:
            for group in self.groups:
                output = self._network.base_model(group.ids, output_attentions=True, output_hidden_states=True)
                self._attention.append(output.attentions)
                self._states.append(output.hidden_states)
        self.layer += 1
        return [layers[self.layer - 1] for layers in self._attention]

    def states(self) -> list[Tensor]:
        return [layers[self.layer] for layers in self._states]

    def logits(self, piece: int) -> Tensor:
        return torch.cat([self._network(group.ids).logits[group.ids == piece] for group in self.groups])

    def _keep(self, kept: list[Tensor]) -> None:
        for stored in (self._attention, self._states):
            stored[:] = [[layer[rows] for layer in layers] for layers, rows in zip(stored, kept, strict=True)]
