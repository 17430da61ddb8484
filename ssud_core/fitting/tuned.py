"""The model teaches itself which attention heads carry syntax, from nothing but words.

No tag and no tree is read. The constants were chosen on the development sets.
"""

import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from ssud_core.base.arrays import Array
from ssud_core.base.progress import Progress
from ssud_core.decoding.decoders import eisner
from ssud_core.fitting.files import LanguageText
from ssud_core.fitting.raw_text import LENGTHS, drawn, seed_heads, strongest_offsets
from ssud_core.io.fitted import Arrays
from ssud_core.readout.recipes import ROWS, pair_features
from ssud_core.sentence import Sentence, looks_like_punctuation
from ssud_core.substitution.reader import Reader
from ssud_core.substitution.roles import Roles

ROUNDS = 4
"""With more, the trees drift towards SUD's and then get worse."""
_SEED_SCALE = 10
_PENALTY = 1e-4


@dataclass(frozen=True)
class Nudge:
    """What it costs one of the commonest words to have a dependent, in log odds."""

    words: int
    cost: float


ENGLISH = Nudge(10, 2)
"""Chosen to suit both UD and SUD."""
OTHER_LANGUAGES = Nudge(40, 4)
"""One for them all, chosen on UD."""


@dataclass(frozen=True)
class Text:
    """Sentences in order of length. Arrays have a row for each pair of words in each."""

    ranks: list[list[int]]
    """For each word of each sentence, how many words of its file are commoner."""
    features: Array
    """[pairs, 2 features × heads]"""
    seed: Array
    shape: tuple[int, int]


def fit(roles: Roles, files: Sequence[LanguageText], progress: Progress) -> Arrays:
    text = read(roles, [sentences for _, sentences in files], progress)
    return self_train(text, progress, ENGLISH if roles.settings.lang == "en" else OTHER_LANGUAGES)


def read(roles: Roles, files: Sequence[Sequence[Sentence]], progress: Progress) -> Text:
    """Each file has its own commonest words and an equal turn, so that files may be in different languages."""
    usable = []
    for sentences in files:
        bare = [[word.reading for word in s.words if not looks_like_punctuation(word.form)] for s in sentences]
        counts = Counter(word.lower() for words in bare for word in words)
        ranks = {word: rank for rank, (word, _) in enumerate(counts.most_common())}
        usable.append([(words, [ranks[word.lower()] for word in words]) for words in bare if len(words) in LENGTHS])
    chosen = sorted(drawn(usable), key=lambda pair: len(pair[0]))
    model = roles.reader.load(progress)
    reader = Reader(model, ROWS, model.layers)
    features, squares, offsets = [], [], []
    for count, target in enumerate(reader.targets([model.vocabulary.encode(words) for words, _ in chosen]), 1):
        layers, width, size, _ = target.matrices.shape
        heads = target.matrices.reshape(-1, size, size)
        left, right = np.triu_indices(size, 1)
        paid, received = heads[:, left, right].T, heads[:, right, left].T
        features.append(np.concatenate(pair_features(paid, received), 1))
        squares.append(paid**2 + received**2)
        offsets.append(strongest_offsets(target.matrices))
        progress("Reading the text", count / len(chosen))
    seeding = seed_heads(offsets).ravel().astype(np.float32)
    seed = np.concatenate([square @ seeding for square in squares])
    return Text([ranked for _, ranked in chosen], np.concatenate(features), _SEED_SCALE * seed, (layers, width))


def self_train(text: Text, progress: Progress, nudge: Nudge, rounds: int = ROUNDS) -> Arrays:
    """Fit a logistic regression to the current trees, decode again with its scores, and repeat."""
    mean = text.features.mean(0)
    features = torch.from_numpy(text.features - mean)
    weights, bias = torch.zeros(len(mean), requires_grad=True), torch.tensor(-3.0, requires_grad=True)
    scores = text.seed
    for done in range(rounds):
        progress("Self-training", done / rounds)
        _regress(features, torch.from_numpy(best_edges(text, scores, nudge)).float(), weights, bias)
        scores = (features @ weights.detach()).numpy()
    found = weights.detach().numpy()
    return {"weights": found.reshape(2, *text.shape), "bias": np.array(bias.item() - found @ mean, dtype=np.float32)}


def best_edges(text: Text, scores: Array, nudge: Nudge) -> NDArray[np.bool_]:
    """Whether each pair is an edge of its sentence's best tree.

    The commonest words are mostly function words, and those are mostly leaves. Only the trees that
    teach get this nudge; the weights learn it, so parsing needs no word list.
    """
    found, start = [], 0
    for size, same in itertools.groupby(text.ranks, len):
        is_common = np.array(list(same)) < nudge.words
        left, right = np.triu_indices(size, 1)
        stop = start + len(is_common) * len(left)
        matrices = np.zeros((len(is_common), size, size))
        matrices[:, left, right] = matrices[:, right, left] = scores[start:stop].reshape(len(matrices), -1)
        heads = eisner(matrices - nudge.cost * is_common[:, None, :])
        found.append(((heads[:, left] == right) | (heads[:, right] == left)).ravel())
        start = stop
    return np.concatenate(found)


def _regress(features: torch.Tensor, edges: torch.Tensor, weights: torch.Tensor, bias: torch.Tensor) -> None:
    optimizer = torch.optim.LBFGS([weights, bias], max_iter=30, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        value = torch.nn.functional.binary_cross_entropy_with_logits(features @ weights + bias, edges)
        value = value + _PENALTY * weights.square().sum()
        value.backward()
        return value

    optimizer.step(loss)
