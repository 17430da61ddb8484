"""The paper's method, by any recipe."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from ssud_core.engine import Engine
from ssud_core.methods.base import BaseScorer, Scored
from ssud_core.recipes import RECIPES
from ssud_core.sentence import Sentence


class Scorer(BaseScorer):
    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self.recipe = RECIPES[engine.settings.recipe]
        if self.recipe.is_fitted:
            self.fitted = engine.weights(self.recipe.name)
            arrays = self.fitted.arrays
            self.recipe = replace(self.recipe, head_weights=arrays["weights"], bias=float(arrays["bias"]))
        self.decode = self.recipe.decode

    def record(self) -> dict[str, str | int]:
        return {"recipe": self.recipe.name, **super().record()}

    def identity(self) -> Any:
        return asdict(self.recipe.reading)

    def score(self, sentences: Sequence[Sentence], k: int, depth: int) -> list[Scored]:
        results = []
        layers: Sequence[int | None] = range(1, depth + 1)
        if self.recipe.is_fitted:
            layers, depth = [None], self.engine.files.layers
        for evidence in self.engine.evidence(sentences, self.recipe.reading, k, depth):
            weights = evidence.up_to(range(k + 1))
            scores = [evidence.scores(self.recipe, evidence.heads_of(layer), weights) for layer in layers]
            matrices = self.recipe.edge_weights(np.stack(scores, 1))
            results.append(Scored(evidence.sentence, matrices, substitutes=evidence.substitutes))
        return results
