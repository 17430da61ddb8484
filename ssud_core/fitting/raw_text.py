"""What the two fits to raw text share: which sentences they read, and which attention heads they start from."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from ssud_core.base.arrays import Array
from ssud_core.errors import InputError

T = TypeVar("T")

LENGTHS = range(8, 41)
"""Of the sentences that are read, punctuation aside."""
_MIN_SENTENCES, _MAX_SENTENCES = 20, 1_500
_SEED_LAYERS = (1 / 3, 2 / 3)
"""As shares of the model's depth: layers 4 to 8 of 12."""
_POSITIONAL = 0.4


def drawn(files: Sequence[Sequence[T]]) -> list[T]:
    """A seeded sample of sentences of those lengths, in which each file has an equal turn."""
    turns = [
        (turn, file[index])
        for file in files
        for turn, index in enumerate(np.random.default_rng(0).permutation(len(file)))
    ]
    if len(turns) < _MIN_SENTENCES:
        raise InputError(
            f"Self-training needs {_MIN_SENTENCES} sentences of {LENGTHS[0]} to {LENGTHS[-1]} words, and does best "
            f"with a thousand. This text has {len(turns)}."
        )
    return [item for _, item in sorted(turns, key=lambda pair: pair[0])[:_MAX_SENTENCES]]


def strongest_offsets(matrices: Array) -> NDArray[np.intp]:
    """From [layers, heads, words, words], how far each word's strongest target is: [layers, heads, words]."""
    offsets: NDArray[np.intp] = matrices.argmax(-1) - np.arange(matrices.shape[-1])
    return offsets


def seed_heads(offsets: Sequence[NDArray[np.intp]]) -> NDArray[np.bool_]:
    """[layers, heads]: those of the middle layers, less any that mostly looks a fixed distance away.

    Such a head says nothing about this sentence's syntax.
    """
    pooled = np.concatenate(offsets, -1)
    commonest = np.array([[np.unique_counts(head).counts.max() for head in layer] for layer in pooled])
    first, last = (round(len(pooled) * share) for share in _SEED_LAYERS)
    depth = np.arange(1, len(pooled) + 1)[:, None]
    chosen: NDArray[np.bool_] = (first <= depth) & (depth <= last) & (commonest < _POSITIONAL * pooled.shape[-1])
    return chosen
