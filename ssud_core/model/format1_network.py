"""The networks in `weighted` files of format 1. They can be read, and are no longer fitted.

For a masked model, which word heads which is decided from attention and distance alone, and hidden
states help only with the root and the labels. For a causal model they help with everything.
"""

import torch
from torch import Tensor, nn

from ssud_core.io.fitted import Arrays
from ssud_core.model.features import Bands

_HIDDEN = 128
_FARTHEST = 10
_NARROW, _WORD = 192, 256
_AHEAD = 2


def bands_of(layers: int) -> Bands:
    return [[layer] for layer in sorted({max(1, round(layers * thirds / 3)) for thirds in (1, 2)})]


class Format1Network(nn.Module):
    """Takes sentences of one length. Pairs are [sentences, dependent, head, ...]."""

    def __init__(self, heads: int, width: int, labels: int) -> None:
        super().__init__()
        self.pair = nn.Linear(2 * heads, 2 * _HIDDEN)
        self.distance = nn.Embedding(2 * _FARTHEST + 1, _HIDDEN)
        self.arc = nn.Linear(_HIDDEN, 1)
        self.root = nn.Linear(width, 1)
        self.label_by_pair = nn.Linear(_HIDDEN, labels)
        self.label_by_word = nn.Linear(width, 2 * labels)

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
        return states

    def _pairs(self, sums: Tensor, words: Tensor) -> tuple[Tensor, Tensor]:
        """Each pair's hidden layer and arc score."""
        hidden = sums.relu()
        return hidden, self.arc(hidden)[..., 0]


class _CausalNetwork(Format1Network):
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

    def _words(self, states: Tensor) -> Tensor:
        narrow = nn.functional.gelu(self.narrow((states - self.centre) / self.spread))
        windows = nn.functional.pad(narrow, (0, 0, 0, _AHEAD)).unfold(1, 1 + _AHEAD, 1).flatten(2)
        return nn.functional.gelu(self.window(windows))

    def _pairs(self, sums: Tensor, words: Tensor) -> tuple[Tensor, Tensor]:
        dependent, head, both = self.roles(words).chunk(3, -1)
        hidden, arcs = super()._pairs(sums + dependent[:, :, None] + head[:, None], words)
        seeking, offering = both.chunk(2, -1)
        return hidden, arcs + seeking @ offering.mT / seeking.shape[-1] ** 0.5


def load_network(arrays: Arrays) -> Format1Network:
    kind, reads_states = (_CausalNetwork, "narrow") if "centre" in arrays else (Format1Network, "root")
    network = kind(
        arrays["pair.weight"].shape[1] // 2, arrays[f"{reads_states}.weight"].shape[1], len(arrays["labels"])
    )
    network.load_state_dict({name: torch.from_numpy(arrays[name]) for name in network.state_dict()})
    return network.eval().requires_grad_(False)
