"""The built-in tagger: a linear layer over the language model's own hidden states.

The pass that gives a substituted sentence's attention therefore tags it too.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from ssud_core.errors import InputError
from ssud_core.io.fitted import Fitted
from ssud_core.model.language_model import LanguageModel, word_states
from ssud_core.model.passes import Pass
from ssud_core.progress import Progress, silent
from ssud_core.sentence import UPOS, Sentence

_EPOCHS = 8
_BATCH_WORDS = 256
_MIN_STEPS = 400
_WITHOUT_PUNCTUATION = 0.4
"""The share of training sentences read without punctuation, as substituted sentences are."""


class LinearTagger:
    def __init__(self, fitted: Fitted, model: LanguageModel) -> None:
        self.model = model
        weights = torch.from_numpy(fitted.arrays["weights"]).float().to(model.device)
        self.weights: dict[int, Tensor] = dict(zip(fitted.arrays["layers"].tolist(), weights, strict=True))
        """By layer: [width, tags]."""
        self.bias = torch.from_numpy(fitted.arrays["bias"]).float().to(model.device)
        self.depth: int = max(self.weights)

    def update(self, logits: Tensor, run: Pass, membership: Tensor) -> Tensor:
        """Add the current layer's share to `logits`, which start as `bias`: [sentences, words, tags]."""
        if run.layer not in self.weights:
            return logits
        return logits + word_states(run, membership) @ self.weights[run.layer]

    def tag(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        encodings = [self.model.vocabulary.encode(words) for words in sentences]

        def work(batch: slice) -> list[list[int]]:
            run, membership = self.model.start(encodings[batch]), self.model.membership(encodings[batch])
            logits = self.bias
            while run.layer < self.depth:
                run.attend()
                logits = self.update(logits, run, membership)
            return logits.argmax(-1).tolist()

        best = [row for _, rows in self.model.in_batches(encodings, work) for row in rows]
        return [[UPOS[tag] for tag in row[: len(words)]] for row, words in zip(best, sentences, strict=True)]


def fit_tagger(
    model: LanguageModel, sentences: Sequence[Sentence], *, source: str, progress: Progress = silent
) -> Fitted:
    """Fit on the lower half of the layers, so that a rejected candidate can be dropped early."""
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
    arrays = {
        "layers": np.array(layers),
        "weights": weights.unflatten(0, (len(layers), -1)).half().numpy(),
        "bias": bias.numpy(),
    }
    return Fitted("tagger", model.name, source, arrays)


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
    steps_an_epoch = -(-len(labels) // _BATCH_WORDS)
    epochs = max(_EPOCHS, _MIN_STEPS // steps_an_epoch)
    optimizer = torch.optim.AdamW([weights, bias], lr=2e-3, weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, epochs * steps_an_epoch)
    for epoch in range(epochs):
        for batch in torch.randperm(len(labels), generator=generator).split(_BATCH_WORDS):
            optimizer.zero_grad()
            loss = torch.nn.functional.cross_entropy(features[batch].float() @ weights + bias, labels[batch])
            torch.autograd.backward(loss)
            optimizer.step()
            schedule.step()
        progress("Fitting the tagger", (epoch + 1) / epochs)
    return weights.detach(), bias.detach()
