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

from ssud_core.model.blocking import Blocking
from ssud_core.model.pieces import Encoding
from ssud_core.model.stack import Stack

Projection = Literal["query", "key", "value"]
Survivors = list[tuple[int, Tensor]]
"""The groups that go on, each with those of its sentences that do."""


@dataclass(frozen=True)
class Group:
    rows: Tensor
    """Which sentences of the batch these are: [sentences]."""
    ids: Tensor
    """[sentences, pieces]"""


def still_wanted(groups: Sequence[Tensor], wanted: Tensor) -> Survivors:
    """`groups` gives each group's rows of the batch. An empty group is dropped: some devices cannot run one."""
    # How many are left has to be known on the host. This asks once, and not once for each group.
    flags = wanted[torch.cat(list(groups))].cpu().split(list(map(len, groups)))
    return [(group, flag.nonzero()[:, 0].to(wanted.device)) for group, flag in enumerate(flags) if flag.any()]


def word_states(run: "Pass", membership: Tensor, states: Sequence[Tensor] | None = None) -> Tensor:
    """Each word as the mean of its pieces' `states`, or of the current layer's: [sentences, most words, width]."""
    means = membership / membership.sum(-1, keepdim=True).clamp(min=1)
    states = states or run.states()
    words = means.new_zeros(*means.shape[:2], states[0].shape[-1])
    for group, pieces in zip(run.groups, states, strict=True):
        words[group.rows] = means[group.rows, :, : pieces.shape[1]] @ pieces.float()
    return words


class Pass(ABC):
    """Every list holds one tensor for each of `groups`."""

    def __init__(self, encodings: Sequence[Encoding], device: torch.device, blocking: Blocking) -> None:
        by_length: dict[int, list[int]] = {}
        for row, encoding in enumerate(encodings):
            by_length.setdefault(len(encoding), []).append(row)
        self.groups = [
            Group(torch.tensor(rows, device=device), torch.tensor([encodings[row].ids for row in rows], device=device))
            for rows in by_length.values()
        ]
        self._blocking = blocking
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
    def _keep(self, kept: Survivors) -> None: ...

    def word_state(self, focus: Tensor, *, alone: bool) -> Tensor:
        """One word of each sentence, given by its pieces: [sentences, width]. `alone` if no other may be needed."""
        return word_states(self, focus[:, None])[:, 0]

    def keep(self, wanted: Tensor) -> None:
        """Go on with only the sentences of the batch that are true in `wanted`. With none, the pass is over."""
        if kept := still_wanted([group.rows for group in self.groups], wanted):
            self._keep(kept)
        self.groups = [Group(self.groups[n].rows[rows], self.groups[n].ids[rows]) for n, rows in kept]


class PackedPass(Pass):
    """All pieces of all sentences in one matrix. A layer's second half runs only when and where it is needed."""

    def __init__(self, stack: Stack, encodings: Sequence[Encoding], device: torch.device, blocking: Blocking) -> None:
        super().__init__(encodings, device, blocking)
        self._stack = stack
        # Until attention mixes them, equal pieces in equal places are equal, and substitutions share most.
        places = [torch.arange(group.ids.shape[1], device=device) for group in self.groups]
        codes = [(group.ids * stack.max_pieces + at).flatten() for group, at in zip(self.groups, places, strict=True)]
        distinct, self._copies = torch.cat(codes).unique(return_inverse=True)
        self._distinct = stack.embed(distinct // stack.max_pieces, distinct % stack.max_pieces)
        self._packed = self._distinct[self._copies]
        self._unmixed: list[Tensor] = []
        self._mixed: Tensor | None = None

    def _split(self, packed: Tensor) -> list[Tensor]:
        parts = packed.split([group.ids.numel() for group in self.groups])
        return [part.unflatten(0, group.ids.shape) for part, group in zip(parts, self.groups, strict=True)]

    def _by_head(self, projection: Projection) -> list[Tensor]:
        """The current layer's queries, keys or values: [sentences, heads, pieces, head width]."""
        project = getattr(self._stack.blocks[self.layer - 1], projection)
        packed = project(self._distinct)[self._copies] if self.layer == 1 else project(self._packed)
        return [part.transpose(1, 2) for part in self._split(packed.unflatten(1, (self._stack.attention_heads, -1)))]

    def _mix(self) -> Tensor | None:
        """What each piece gathers from the others, unless the layer is finished."""
        if self._unmixed:
            self._mixed = torch.empty_like(self._packed)
            for weights, values, out in zip(
                self._unmixed, self._by_head("value"), self._split(self._mixed), strict=True
            ):
                out.unflatten(2, (weights.shape[1], -1)).copy_((weights @ values).transpose(1, 2))
            self._unmixed = []
        return self._mixed

    def _output(self, rows: Tensor | slice) -> Tensor:
        if (mixed := self._mix()) is None:
            return self._packed[rows]
        return self._stack.blocks[self.layer - 1].finish(mixed[rows], self._packed[rows])

    def _weigh(self, scores: Tensor) -> Tensor:
        return self._stack.watch.see(scores.softmax(-1))

    def attend(self) -> list[Tensor]:
        self.states()
        self.layer += 1
        self._unmixed = []
        for group, queries, keys in zip(self.groups, self._by_head("query"), self._by_head("key"), strict=True):
            scores = (queries @ keys.contiguous().mT).mul_(keys.shape[-1] ** -0.5)
            self._unmixed.append(self._blocking.weights(scores, self._weigh, group.rows, self.layer))
        return self._unmixed

    def states(self) -> list[Tensor]:
        self._packed, self._mixed = self._output(slice(None)), None
        return self._split(self._packed)

    def word_state(self, focus: Tensor, *, alone: bool) -> Tensor:
        if not alone:
            return super().word_state(focus, alone=alone)
        means = focus / focus.sum(-1, keepdim=True)
        shares = torch.cat([means[group.rows, : group.ids.shape[1]].flatten() for group in self.groups])
        sentences = torch.cat([group.rows.repeat_interleave(group.ids.shape[1]) for group in self.groups])
        rows = shares.nonzero()[:, 0]
        pieces = self._output(rows).float() * shares[rows, None]
        return pieces.new_zeros(len(focus), pieces.shape[1]).index_add_(0, sentences[rows], pieces)

    def logits(self, piece: int) -> Tensor:
        while self.layer < len(self._stack.blocks):
            self.attend()
        return self._stack.head(self._output(torch.cat([group.ids.flatten() for group in self.groups]) == piece))

    def _keep(self, kept: Survivors) -> None:
        def select(packed: Tensor) -> Tensor:
            parts = self._split(packed)
            return torch.cat([parts[group][rows].flatten(0, 1) for group, rows in kept])

        mixed = self._mix()
        self._packed, self._mixed = select(self._packed), None if mixed is None else select(mixed)


class StockPass(Pass):
    """Any other architecture: transformers runs all layers at once, and they are read in turn."""

    def __init__(self, network: Any, encodings: Sequence[Encoding], device: torch.device, blocking: Blocking) -> None:
        super().__init__(encodings, device, blocking)
        self._network = network
        self._attention: list[list[Tensor]] = []
        self._states: list[list[Tensor]] = []

    def attend(self) -> list[Tensor]:
        if self.layer == 0:
            for group in self.groups:
                with self._blocking.within_network(group.rows, group.ids.shape[1]):
                    output = self._network.base_model(group.ids, output_attentions=True, output_hidden_states=True)
                self._attention.append(output.attentions)
                self._states.append(output.hidden_states)
        self.layer += 1
        return [layers[self.layer - 1] for layers in self._attention]

    def states(self) -> list[Tensor]:
        return [layers[self.layer] for layers in self._states]

    def logits(self, piece: int) -> Tensor:
        found = []
        for group in self.groups:
            with self._blocking.within_network(group.rows, group.ids.shape[1]):
                found.append(self._network(group.ids).logits[group.ids == piece])
        return torch.cat(found)

    def _keep(self, kept: Survivors) -> None:
        for stored in (self._attention, self._states):
            stored[:] = [[layer[rows] for layer in stored[group]] for group, rows in kept]
