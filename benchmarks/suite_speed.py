"""A suite's surprisal against minicons, on the same sentences and to the same values."""

import functools
from collections.abc import Callable
from pathlib import Path

import numpy as np
import transformers
from minicons import scorer

from benchmarks.results import observed, publish, run_parts, seconds_of
from ssud_core.base.models import CAUSAL_MODEL, DEFAULT_MODEL
from ssud_core.base.settings import Settings
from ssud_core.io.source import Source
from ssud_core.model.hub import locate
from ssud_core.running.pipeline import Pipeline
from ssud_core.running.surprisal import SurprisalReader
from ssud_core.studies.suite_files import read_suite
from ssud_core.syntax.surprisal import Passage

_BATCHES = {CAUSAL_MODEL: (16, 32, 96), DEFAULT_MODEL: (4,)}
"""Sentences that minicons is given at a time. The quickest counts."""
_ROUNDS = {CAUSAL_MODEL: 5, DEFAULT_MODEL: 3}


def _minicons(model: str) -> Callable[[list[str], int], list[float]]:
    """Gives the bits of every piece."""
    folder = str(locate(model).folder)
    if model == CAUSAL_MODEL:
        oracle, options, first = scorer.IncrementalLMScorer(folder, "cpu"), {"bos_token": True}, 1
    else:
        # minicons calls the tokenizer by a name that transformers 5 has dropped.
        transformers.BertTokenizer.batch_encode_plus = transformers.BertTokenizer.__call__
        oracle, options, first = scorer.MaskedLMScorer(folder, "cpu"), {"PLL_metric": "within_word_l2r"}, 0

    def bits(texts: list[str], batch: int) -> list[float]:
        batches = (texts[start : start + batch] for start in range(0, len(texts), batch))
        scored = (oracle.token_score(some, surprisal=True, base_two=True, **options) for some in batches)
        return [value for some in scored for text in some for _, value in text[first:]]

    return bits


def compare(folder: Path) -> None:
    suite, rows = read_suite(Source("npz_ambig.json", folder / "suites" / "npz_ambig.json")), []
    passages = [Passage.joining([region.content for region in stimulus.regions]) for stimulus in suite.stimuli]
    texts = [passage.text for passage in passages]
    for model, batches in _BATCHES.items():
        running, theirs = Pipeline(Settings(model=model, device="cpu"), None), _minicons(model)
        ours = [piece.bits for parts in SurprisalReader(running).passages(passages) for part in parts for piece in part]
        gap = np.abs(np.subtract(ours, theirs(texts, batches[0]))).max()
        works = [functools.partial(observed, running, suite), *(functools.partial(theirs, texts, n) for n in batches)]
        own, *others = np.min([list(map(seconds_of, works)) for _ in range(_ROUNDS[model])], 0)
        rows.append(
            {
                "model": model.partition("/")[2],
                "here, s": f"{own:.1f}",
                "minicons, s": f"{min(others):.1f}",
                "times as fast": f"{min(others) / own:.2f}",
                "largest difference, bits": f"{gap:.4f}",
            }
        )
    publish("suite-speed", rows)


if __name__ == "__main__":
    run_parts(__doc__, [compare])
