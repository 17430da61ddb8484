"""A batch of sentences on its way up through the model, one layer at a time.

Sentences of one length form a group, so nothing is ever padded. A caller reads each layer's
attention and states, may drop sentences that it no longer wants, and stops when it has enough.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from ssud_core.model.pieces import Encoding

Module = Callable[[Tensor], Tensor]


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
        """The output head only where this piece stands, group after group: [places, vocabulary]."""

    @abstractmethod
    def _keep(self, kept: list[Tensor]) -> None: ...

    def keep(self, wanted: Tensor) -> None:
        """Go on with only the sentences of the batch that are true in `wanted`."""
        kept = [wanted[group.rows].nonzero()[:, 0] for group in self.groups]
        self._keep(kept)
        self.groups = [Group(g.rows[rows], g.ids[rows]) for g, rows in zip(self.groups, kept, strict=True)]


@dataclass(frozen=True)
class Block:
    """One layer of the BERT family, as the modules that transformers loaded."""

    query: Module
    key: Module
    value: Module
    output: Module
    first_norm: Module
    widen: Module
    narrow: Module
    second_norm: Module


@dataclass(frozen=True)
class Stack:
    embed: Module
    blocks: list[Block]
    head: Module
    attention_heads: int


def bert_stack(network: Any) -> Stack | None:
    """The network's parts, if it is of the BERT family, whose layers `PackedPass` can run."""
    config, base = network.config, network.base_model
    if config.model_type == "distilbert":
        blocks = [
            Block(
                layer.attention.q_lin, layer.attention.k_lin, layer.attention.v_lin, layer.attention.out_lin,
                layer.sa_layer_norm, torch.nn.Sequential(layer.ffn.lin1, layer.ffn.activation),
                layer.ffn.lin2, layer.output_layer_norm,
            )
            for layer in base.transformer.layer
        ]  # fmt: skip
        head = torch.nn.Sequential(
            network.vocab_transform, network.activation, network.vocab_layer_norm, network.vocab_projector
        )
    elif config.model_type in ("bert", "roberta", "xlm-roberta", "camembert") and not config.is_decoder:
        blocks = [
            Block(
                layer.attention.self.query, layer.attention.self.key, layer.attention.self.value,
                layer.attention.output.dense, layer.attention.output.LayerNorm,
                layer.intermediate, layer.output.dense, layer.output.LayerNorm,
            )
            for layer in base.encoder.layer
        ]  # fmt: skip
        head = network.cls if config.model_type == "bert" else network.lm_head
    else:
        return None
    return Stack(base.embeddings, blocks, head, config.num_attention_heads)


class PackedPass(Pass):
    """All pieces of all sentences in one matrix. A layer's second half runs only when needed."""

    def __init__(self, stack: Stack, encodings: Sequence[Encoding], device: torch.device) -> None:
        super().__init__(encodings, device)
        self._stack = stack
        self._packed = torch.cat([stack.embed(group.ids).flatten(0, 1) for group in self.groups])
        self._unfinished: list[Tensor] = []

    def _split(self, packed: Tensor) -> list[Tensor]:
        parts = packed.split([group.ids.numel() for group in self.groups])
        return [part.unflatten(0, group.ids.shape) for part, group in zip(parts, self.groups, strict=True)]

    def _by_head(self, project: Module) -> list[Tensor]:
        packed = project(self._packed).unflatten(1, (self._stack.attention_heads, -1))
        return [part.transpose(1, 2) for part in self._split(packed)]

    def _finish_layer(self) -> None:
        if not self._unfinished:
            return
        block = self._stack.blocks[self.layer - 1]
        pairs = zip(self._unfinished, self._by_head(block.value), strict=True)
        mixed = torch.cat([(weights @ values).transpose(1, 2).flatten(2).flatten(0, 1) for weights, values in pairs])
        self._unfinished = []
        packed = block.first_norm(block.output(mixed).add_(self._packed))
        self._packed = block.second_norm(block.narrow(block.widen(packed)).add_(packed))

    def attend(self) -> list[Tensor]:
        self._finish_layer()
        block = self._stack.blocks[self.layer]
        self.layer += 1
        self._unfinished = [
            (queries @ keys.mT).mul_(keys.shape[-1] ** -0.5).softmax(-1)
            for queries, keys in zip(self._by_head(block.query), self._by_head(block.key), strict=True)
        ]
        return self._unfinished

    def states(self) -> list[Tensor]:
        self._finish_layer()
        return self._split(self._packed)

    def logits(self, piece: int) -> Tensor:
        while self.layer < len(self._stack.blocks):
            self.attend()
        pairs = zip(self.states(), self.groups, strict=True)
        return self._stack.head(torch.cat([states[group.ids == piece] for states, group in pairs]))

    def _keep(self, kept: list[Tensor]) -> None:
        self._packed = torch.cat([states[rows].flatten(0, 1) for states, rows in zip(self.states(), kept, strict=True)])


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
