"""Fitting the built-in tagger."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from ssud_core.base.progress import Progress
from ssud_core.errors import InputError
from ssud_core.fitting.files import LanguageText, all_sentences
from ssud_core.fitting.training import Regimen, linear_decay
from ssud_core.io.fitted import Arrays
from ssud_core.model.language_model import LanguageModel
from ssud_core.model.passes import word_states
from ssud_core.sentence import UPOS
from ssud_core.substitution.roles import Roles

_REGIMEN = Regimen(stage="Fitting the tagger", min_epochs=8, min_steps=400, peak_rate=2e-3, schedule=linear_decay)
_BATCH_WORDS = 256
_WITHOUT_PUNCTUATION = 0.4
"""The share of training sentences read without punctuation, as substituted sentences are."""


def fit(roles: Roles, files: Sequence[LanguageText], progress: Progress) -> Arrays:
    """Fit on the lower half of the layers, so that a rejected candidate can be dropped early."""
    sentences, model = all_sentences(files), roles.reader.load(progress)
    layers = sorted({max(1, round(model.layers * sixths / 6)) for sixths in (1, 2, 3)})
    generator = torch.Generator().manual_seed(0)
    examples = []
    for sentence, draw in zip(sentences, torch.rand(len(sentences), generator=generator), strict=True):
        words = [sentence.words[i] for i in sentence.content] if draw < _WITHOUT_PUNCTUATION else sentence.words
        if words and all(word.upos for word in words):
            examples.append(([word.reading for word in words], [UPOS.index(word.upos or "X") for word in words]))
    if not examples:
        raise InputError("No sentence has a universal tag in the UPOS column of every word.")
    examples.sort(key=lambda example: len(example[0]))
    features = _features(model, [words for words, _ in examples], layers, progress)
    labels = torch.tensor([tag for _, tags in examples for tag in tags])
    weights, bias = _train(features, labels, generator, progress)
    return {
        "layers": np.array(layers),
        "weights": weights.unflatten(0, (len(layers), -1)).half().numpy(),
        "bias": bias.numpy(),
    }


def _features(model: LanguageModel, sentences: list[list[str]], layers: list[int], progress: Progress) -> Tensor:
    """[all words, layers × width]"""
    encodings = [model.vocabulary.encode(words) for words in sentences]

    def work(batch: slice) -> Tensor:
        run, membership = model.start(encodings[batch]), model.membership(encodings[batch])
        states = []
        while run.layer < layers[-1]:
            run.attend()
            if run.layer in layers:
                states.append(word_states(run, membership)[membership.any(-1)])
        return torch.cat(states, -1).half().cpu()

    parts = []
    for batch, part in model.in_batches(encodings, work):
        parts.append(part)
        progress("Reading the treebank", batch.stop / len(encodings))
    return torch.cat(parts)


def _train(features: Tensor, labels: Tensor, generator: torch.Generator, progress: Progress) -> tuple[Tensor, Tensor]:
    weights = torch.zeros(features.shape[1], len(UPOS), requires_grad=True)
    bias = torch.zeros(len(UPOS), requires_grad=True)

    def losses() -> Iterator[Tensor]:
        for batch in torch.randperm(len(labels), generator=generator).split(_BATCH_WORDS):
            yield torch.nn.functional.cross_entropy(features[batch].float() @ weights + bias, labels[batch])

    _REGIMEN.train([weights, bias], losses, -(-len(labels) // _BATCH_WORDS), progress)
    return weights.detach(), bias.detach()
