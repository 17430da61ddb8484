"""A pipeline that keeps what the model said, so that fitting and several read-outs share one pass."""

import tempfile
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from ssud_core.cache import Cache
from ssud_core.evidence import Evidence
from ssud_core.io.fitted import Arrays, Fitted, write_fitted
from ssud_core.pipeline import Pipeline
from ssud_core.recipes import Reading
from ssud_core.sentence import Sentence
from ssud_core.settings import DEFAULT_MODEL, Settings

_KEPT_BYTES = 10_000_000_000
"""English PUD takes 2 GB at k = 3."""


def remembering(at_least: int = 0, **settings: Any) -> Pipeline:
    """A run for k = `at_least` also serves every smaller k."""
    running = Pipeline(Settings(**settings), None)
    store, run = Cache(Cache().folder / "evidence", max_bytes=_KEPT_BYTES), running.engine.evidence
    keying = Pipeline(Settings(**{**settings, "method": "attention", "recipe": "published", "weights": ""}), None)

    def evidence(sentences: Sequence[Sentence], reading: Reading, k: int, depth: int) -> list[Evidence]:
        k = max(k, at_least)
        keys = [keying.key("evidence", sentence, reading=asdict(reading), k=k, depth=depth) for sentence in sentences]
        bundles = {key: store.get(key) for key in keys}
        missing = {key: sentence for key, sentence in zip(keys, sentences, strict=True) if not bundles[key]}
        for key, found in zip(missing, run(list(missing.values()), reading, k, depth), strict=True):
            bundles[key] = found.to_bundle()
            store.put(key, bundles[key])
        return [Evidence.from_bundle(bundles[key], s, reading, k) for key, s in zip(keys, sentences, strict=True)]

    running.engine.evidence = evidence
    return running


def with_weights(kind: str, arrays: Arrays, **settings: Any) -> Pipeline:
    with tempfile.NamedTemporaryFile(suffix=".npz") as file:
        write_fitted(file, Fitted(kind, DEFAULT_MODEL, "a benchmark's data", arrays))
        file.flush()
        return remembering(weights=file.name, **settings)
