"""The baseline that links each word to the next."""

from collections.abc import Sequence

import numpy as np

from ssud_core.methods.base import BaseScorer, Scored
from ssud_core.sentence import Sentence


class Scorer(BaseScorer):
    is_costly = False

    def score(self, sentences: Sequence[Sentence], k: int, depth: int) -> list[Scored]:
        links = [np.eye(len(sentence.content), k=1) for sentence in sentences]
        return [Scored(sentence, (link + link.T)[None, None]) for sentence, link in zip(sentences, links, strict=True)]
