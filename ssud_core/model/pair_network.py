"""The small network of the method `weighted`, and what it reads of the frozen model.

Which word heads which is decided from attention and distance alone. Hidden states help only with
the root and the labels.
"""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor, nn

from ssud_core.io.fitted import Arrays
from ssud_core.model.language_model import LanguageModel, word_states
from ssud_core.model.merging import merge_pieces
from ssud_core.sentence import Sentence

_HIDDEN = 128
_FARTHEST = 10


def read_features(model: LanguageModel, sentences: Sequence[Sentence]) -> Iterator[tuple[Tensor, Tensor]]:
    """For each sentence, in half precision: attention [words, words, all heads] and states [words, width]."""
    encodings = [model.vocabulary.encode(sentence.readings) for sentence in sentences]
    layers = {max(1, round(model.layers * thirds / 3)) for thirds in (1, 2)}

    def work(batch: slice) -> list[tuple[Tensor, Tensor]]:
        run, membership = model.start(encodings[batch]), model.membership(encodings[batch])
        attention, states = [], []
        while run.layer < model.layers:
            pairs = zip(run.attend(), run.groups, strict=True)
            attention.append(
                [merge_pieces(weights, membership[group.rows], "clark").half() for weights, group in pairs]
            )
            if run.layer in layers:
                states.append(word_states(run, membership).half())
        order = torch.cat([group.rows for group in run.groups]).argsort()
        heads = torch.cat([torch.cat(layer) for layer in attention], 1)[order].permute(0, 2, 3, 1).cpu()
        words = torch.cat(states, -1).cpu()
        sizes = enumerate(map(len, sentences[batch]))
        return [(heads[row, :size, :size].contiguous(), words[row, :size].clone()) for row, size in sizes]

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

    @classmethod
    def load(cls, arrays: Arrays) -> "PairNetwork":
        network = cls(arrays["pair.weight"].shape[1] // 2, arrays["root.weight"].shape[1], len(arrays["labels"]))
        network.load_state_dict({name: torch.from_numpy(arrays[name]) for name in network.state_dict()})
        return network.eval().requires_grad_(False)

    def forward(self, attention: Tensor, states: Tensor) -> tuple[Tensor, Tensor]:
        """Arc scores with root scores on the diagonal, and each pair's label scores."""
        attention, states = attention.float(), nn.functional.dropout(states.float(), 0.2, self.training)
        paid, received = self.pair(torch.cat([4 * attention, (attention + 1e-4).log() / 3 + 1.7], -1)).chunk(2, -1)
        places = torch.arange(attention.shape[1])
        offsets = (places - places[:, None]).clamp(-_FARTHEST, _FARTHEST) + _FARTHEST
        hidden = (paid + received.transpose(1, 2) + self.distance(offsets)).relu()
        arcs = self.arc(hidden)[..., 0].diagonal_scatter(self.root(states)[..., 0], 0, 1, 2)
        dependent, head = self.label_by_word(states).chunk(2, -1)
        return arcs, self.label_by_pair(hidden) + dependent[:, :, None] + head[:, None]
