"""What the method `weighted` reads of the frozen model."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from ssud_core.model.language_model import LanguageModel
from ssud_core.model.merging import merge_pieces
from ssud_core.model.passes import word_states
from ssud_core.syntax.written import WrittenWords

Bands = Sequence[Sequence[int]]
"""Runs of layers, in order and apart. A word's state in a band is the mean over its layers."""


class Features(NamedTuple):
    attention: Tensor
    """[words, words, all heads], in half precision."""
    states: Tensor
    """[words, bands × width], in half precision."""


def read_features(model: LanguageModel, sentences: Sequence[WrittenWords], bands: Bands) -> Iterator[Features]:
    """It is quickest if sentences of like length come together."""
    encodings = [model.vocabulary.encode(words) for words in sentences]

    def work(batch: slice) -> list[Features]:
        run, membership = model.start(encodings[batch]), model.membership(encodings[batch])
        attention, means, sums = [], [], list[Tensor]()
        while run.layer < model.layers:
            attention.append(run.attend())
            for band in (band for band in bands if run.layer in band):
                if run.layer == band[0]:
                    sums = [part.to(torch.float32, copy=True) for part in run.states()]
                else:
                    sums = [total.add_(part) for total, part in zip(sums, run.states(), strict=True)]
                if run.layer == band[-1]:
                    means.append(word_states(run, membership, sums) / len(band))
        states, found = torch.cat(means, -1).half().cpu(), {}
        for group, *weights in zip(run.groups, *attention, strict=True):
            sizes = {row: len(sentences[batch.start + row]) for row in group.rows.tolist()}
            merged = merge_pieces(torch.cat(weights, 1), membership[group.rows, : max(sizes.values())], "clark")
            for (row, size), heads in zip(sizes.items(), merged.half().permute(0, 2, 3, 1).cpu(), strict=True):
                found[row] = Features(heads[:size, :size].contiguous(), states[row, :size].clone())
        return [found[row] for row in range(len(found))]

    for _, found in model.in_batches(encodings, work):
        yield from found
