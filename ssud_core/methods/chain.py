"""The baseline that links each word to the next."""

from collections.abc import Sequence

import numpy as np

from ssud_core.base.progress import Progress
from ssud_core.methods.base import Method, Scored, Scorer
from ssud_core.sentence import Sentence


class ChainScorer(Scorer):
    is_costly = False

    def score(self, sentences: Sequence[Sentence], k: int, depth: int, progress: Progress) -> list[Scored]:
        links = [np.eye(len(sentence.content), k=1) for sentence in sentences]
        return [Scored(sentence, (link + link.T)[None, None]) for sentence, link in zip(sentences, links, strict=True)]


METHOD = Method(
    name="chain",
    title="Each word to the next",
    summary="The baseline: each word is linked to the next.",
    supervision="Only the order of the words was used.",
    account="As a baseline, each word was linked to the next.",
    options=frozenset(["root"]),
    scorer=ChainScorer,
)
