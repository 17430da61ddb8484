"""A small supervised read-out of the frozen model.

Which word heads which is decided from attention and distance alone. Hidden states help only with
the root and the labels.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from ssud_core.decoding.decoders import eisner
from ssud_core.methods.base import BaseScorer, Scored
from ssud_core.model.language_model import LanguageModel, word_states
from ssud_core.sentence import Sentence
from ssud_core.substitution.reader import merge_pieces
from ssud_core.substitution.roles import Engine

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


class Readout(nn.Module):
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
        attention, states = attention.float(), nn.functional.dropout(states.float(), 0.2, self.training)
        paid, received = self.pair(torch.cat([4 * attention, (attention + 1e-4).log() / 3 + 1.7], -1)).chunk(2, -1)
        places = torch.arange(attention.shape[1])
        offsets = (places - places[:, None]).clamp(-_FARTHEST, _FARTHEST) + _FARTHEST
        hidden = (paid + received.transpose(1, 2) + self.distance(offsets)).relu()
        arcs = self.arc(hidden)[..., 0].diagonal_scatter(self.root(states)[..., 0], 0, 1, 2)
        dependent, head = self.label_by_word(states).chunk(2, -1)
        return arcs, self.label_by_pair(hidden) + dependent[:, :, None] + head[:, None]


class Scorer(BaseScorer):
    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self.fitted = engine.weights("weighted")
        self.decode = eisner
        arrays = dict(self.fitted.arrays)
        self._labels = arrays.pop("labels")
        self._readout = Readout(arrays["pair.weight"].shape[1] // 2, arrays["root.weight"].shape[1], len(self._labels))
        self._readout.load_state_dict({name: torch.from_numpy(array) for name, array in arrays.items()})
        self._readout.eval().requires_grad_(False)

    def score(self, sentences: Sequence[Sentence], k: int, depth: int) -> list[Scored]:
        results = []
        for sentence, (attention, states) in zip(sentences, read_features(self.engine.model, sentences), strict=True):
            arcs, labels = self._readout(attention[None], states[None])
            matrices = arcs.log_softmax(-1).numpy().astype(np.float32)[None]
            results.append(Scored(sentence, matrices, self._labels[labels[0].argmax(-1).numpy()]))
        return results
