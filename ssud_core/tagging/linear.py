"""The built-in tagger: a linear layer over the language model's own hidden states.

The pass that gives a substituted sentence's attention therefore tags it too.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

from ssud_core.io.fitted import Fitted
from ssud_core.model.language_model import LanguageModel
from ssud_core.model.passes import Pass, word_states
from ssud_core.sentence import UPOS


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
        given = [self.model.vocabulary.encode(words) for words in sentences]
        encodings = sorted(dict.fromkeys(given), key=len)  # like lengths share their attention's products

        def work(batch: slice) -> list[list[int]]:
            run, membership = self.model.start(encodings[batch]), self.model.membership(encodings[batch])
            logits = self.bias
            while run.layer < self.depth:
                run.attend()
                logits = self.update(logits, run, membership)
            return logits.argmax(-1).tolist()

        best = [row for _, rows in self.model.in_batches(encodings, work) for row in rows]
        found = dict(zip(encodings, best, strict=True))
        return [[UPOS[tag] for tag in found[each][: len(words)]] for each, words in zip(given, sentences, strict=True)]
