"""The small network of the method `weighted`, and what it reads of the frozen model.

For a masked model, which word heads which is decided from attention and distance alone, and hidden
states help only with the root and the labels. For a causal model they help with everything.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ssud_core.io.fitted import Arrays
from ssud_core.model.language_model import LanguageModel
from ssud_core.model.merging import merge_pieces
from ssud_core.model.passes import word_states
from ssud_core.sentence import Sentence

_HIDDEN = 128
_FARTHEST = 10
_NARROW, _WORD = 192, 256
_AHEAD = 2


class Features(NamedTuple):
    attention: Tensor
    """[words, words, all heads], in half precision."""
    states: Tensor
    """[words, width], in half precision."""
    projected: Tensor
    """The sum of the states times the projections that were asked for: [words, their width]."""


def read_features(
    model: LanguageModel, sentences: Sequence[Sentence], projections: Mapping[int, Tensor] | None = None
) -> Iterator[Features]:
    """`projections` are by layer. They let a linear tagger share the pass."""
    encodings = [model.vocabulary.encode(sentence.readings) for sentence in sentences]
    layers, projections = {max(1, round(model.layers * thirds / 3)) for thirds in (1, 2)}, projections or {}

    def work(batch: slice) -> list[Features]:
        run, membership = model.start(encodings[batch]), model.membership(encodings[batch])
        attention, states, projected = [], [], torch.zeros_like(membership[..., :1])
        while run.layer < model.layers:
            attention.append(run.attend())
            if run.layer in layers or run.layer in projections:
                words = word_states(run, membership)
                if run.layer in layers:
                    states.append(words.half())
                if run.layer in projections:
                    projected = projected + words @ projections[run.layer]
        words, projected, found = torch.cat(states, -1).cpu(), projected.cpu(), {}
        for group, *weights in zip(run.groups, *attention, strict=True):
            sizes = {row: len(sentences[batch.start + row]) for row in group.rows.tolist()}
            merged = merge_pieces(torch.cat(weights, 1), membership[group.rows, : max(sizes.values())], "clark")
            for (row, size), heads in zip(sizes.items(), merged.half().permute(0, 2, 3, 1).cpu(), strict=True):
                found[row] = Features(
                    heads[:size, :size].contiguous(), words[row, :size].clone(), projected[row, :size]
                )
        return [found[row] for row in range(len(found))]

    for _, found in model.in_batches(encodings, work):
        yield from found


class PairNetwork(nn.Module):
    """Takes sentences of one length. Pairs are [sentences, dependent, head, ...]."""

    def __init__(self, heads: int, width: int, labels: int) -> None:
        super().__init__()
        self.pair = nn.Linear(2 * heads, 2 * _HIDDEN)
        self.distance = nn.Embedding(2 * _FARTHEST + 1, _HIDDEN)
        self.arc = nn.Linear(_HIDDEN, 1)
        self.root = nn.Linear(width, 1)
        self.label_by_pair = nn.Linear(_HIDDEN, labels)
        self.label_by_word = nn.Linear(width, 2 * labels)
        nn.init.zeros_(self.distance.weight)

    def forward(self, attention: Tensor, states: Tensor) -> tuple[Tensor, Tensor]:
        """Arc scores with root scores on the diagonal, and each pair's label scores."""
        attention, words = attention.float(), self._words(states.float())
        paid, received = self.pair(torch.cat([4 * attention, (attention + 1e-4).log() / 3 + 1.7], -1)).chunk(2, -1)
        places = torch.arange(attention.shape[1])
        offsets = (places - places[:, None]).clamp(-_FARTHEST, _FARTHEST) + _FARTHEST
        hidden, arcs = self._pairs(paid + received.transpose(1, 2) + self.distance(offsets), words)
        dependent, head = self.label_by_word(words).chunk(2, -1)
        labels = self.label_by_pair(hidden) + dependent[:, :, None] + head[:, None]
        return arcs.diagonal_scatter(self.root(words)[..., 0], 0, 1, 2), labels

    def _words(self, states: Tensor) -> Tensor:
        return nn.functional.dropout(states, 0.2, self.training)

    def _pairs(self, sums: Tensor, words: Tensor) -> tuple[Tensor, Tensor]:
        """Each pair's hidden layer and arc score."""
        hidden = sums.relu()
        return hidden, self.arc(hidden)[..., 0]


class CausalPairNetwork(PairNetwork):
    """A causal model's state of a word knows nothing of what follows, so the next words' states are read with it."""

    centre: Tensor
    spread: Tensor

    def __init__(self, heads: int, width: int, labels: int) -> None:
        super().__init__(heads, _WORD, labels)
        self.narrow = nn.Linear(width, _NARROW)
        self.window = nn.Linear((1 + _AHEAD) * _NARROW, _WORD)
        self.roles = nn.Linear(_WORD, 3 * _HIDDEN)
        self.register_buffer("centre", torch.zeros(width))
        self.register_buffer("spread", torch.ones(width))

    def standardise(self, states: Tensor) -> None:
        """From [words, width]. A few of a causal model's dimensions dwarf the others."""
        self.centre, self.spread = states.float().mean(0), states.float().std(0, correction=0).clamp(min=1e-3)

    def _words(self, states: Tensor) -> Tensor:
        narrow = nn.functional.gelu(self.narrow(super()._words((states - self.centre) / self.spread)))
        windows = nn.functional.pad(narrow, (0, 0, 0, _AHEAD)).unfold(1, 1 + _AHEAD, 1).flatten(2)
        return super()._words(nn.functional.gelu(self.window(super()._words(windows))))

    def _pairs(self, sums: Tensor, words: Tensor) -> tuple[Tensor, Tensor]:
        dependent, head, both = self.roles(words).chunk(3, -1)
        hidden, arcs = super()._pairs(sums + dependent[:, :, None] + head[:, None], words)
        seeking, offering = both.chunk(2, -1)
        return hidden, arcs + seeking @ offering.mT / seeking.shape[-1] ** 0.5


def load_network(arrays: Arrays) -> PairNetwork:
    kind, reads_states = (CausalPairNetwork, "narrow") if "centre" in arrays else (PairNetwork, "root")
    network = kind(
        arrays["pair.weight"].shape[1] // 2, arrays[f"{reads_states}.weight"].shape[1], len(arrays["labels"])
    )
    network.load_state_dict({name: torch.from_numpy(arrays[name]) for name in network.state_dict()})
    return network.eval().requires_grad_(False)
