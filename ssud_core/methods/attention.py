"""The paper's method, by any recipe."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from ssud_core.methods.base import BaseScorer, Scored
from ssud_core.readout.recipes import RECIPES
from ssud_core.sentence import Sentence
from ssud_core.substitution.roles import Engine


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
        return asdict(self.recipe.procedure)

    def score(self, sentences: Sequence[Sentence], k: int, depth: int) -> list[Scored]:
        results = []
        layers: Sequence[int | None] = range(1, depth + 1)
        if self.recipe.is_fitted:
            layers, depth = [None], self.engine.files.layers
        for stored in self.engine.stored(sentences, self.recipe.procedure, k, depth):
            weights = stored.up_to(range(k + 1))
            scores = [stored.scores(self.recipe, stored.heads_of(layer), weights) for layer in layers]
            matrices = self.recipe.edge_weights(np.stack(scores, 1))
            results.append(Scored(stored.sentence, matrices, substitutes=stored.substitutes))
        return results
