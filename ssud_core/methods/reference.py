"""Supervised parsers, whose trees stand in for gold ones on typed sentences."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ssud_core.decoding.decoders import arborescence
from ssud_core.methods.base import BaseScorer, Scored
from ssud_core.sentence import Sentence, universal_label
from ssud_core.substitution.roles import Engine
from ssud_core.tagging import fill_tags
from ssud_core.tagging.external import EXTERNAL

_NOT_UD = (
    "spaCy's English scheme is not UD: prepositions head their nouns, and labels that UD lacks are written dep:label."
)


class Scorer(BaseScorer):
    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self.parser = EXTERNAL[engine.settings.method](engine.settings.lang)
        self.decode = arborescence

    def record(self) -> dict[str, str | int]:
        return {"parser": self.parser.name}

    def identity(self) -> Any:
        return self.parser.identity

    def score(self, sentences: Sequence[Sentence], k: int, depth: int) -> list[Scored]:
        notes = [_NOT_UD] if (self.engine.settings.method, self.engine.settings.lang) == ("spacy", "en") else []
        results = []
        for sentence, (tags, parse) in zip(sentences, self.parser.parse([s.readings for s in sentences]), strict=True):
            matrix = np.zeros((len(sentence), len(sentence)), dtype=np.float32)
            for word, (head, _) in enumerate(parse):
                matrix[word, word if head is None else head] = 1
            labels = np.broadcast_to(np.array([[universal_label(label)] for _, label in parse]), matrix.shape)
            results.append(Scored(fill_tags(sentence, tags).with_notes(*notes), matrix[None, None], labels))
        return results
