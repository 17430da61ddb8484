"""A pipeline that keeps what the model said, so that fitting and several read-outs share one pass."""

import tempfile
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from ssud_core.base.models import DEFAULT_MODEL
from ssud_core.base.progress import Progress
from ssud_core.base.settings import Settings
from ssud_core.io.fitted import Arrays, Fitted, write_fitted
from ssud_core.readout.procedure import Procedure
from ssud_core.readout.stored_attention import StoredAttention
from ssud_core.running.cache import Cache
from ssud_core.running.pipeline import Pipeline
from ssud_core.sentence import Sentence

_KEPT_BYTES = 10_000_000_000
"""English PUD takes 2 GB at k = 3."""


def remembering(at_least: int = 0, **settings: Any) -> Pipeline:
    """A run for k = `at_least` also serves every smaller k."""
    running = Pipeline(Settings(**settings), None)
    store, run = Cache(Cache().folder / "stored", max_bytes=_KEPT_BYTES), running.roles.attention
    keying = Pipeline(Settings(**{**settings, "method": "attention", "recipe": "published", "weights": ""}), None)

    def attention(
        sentences: Sequence[Sentence], procedure: Procedure, k: int, depth: int | None, progress: Progress, *_: object
    ) -> list[StoredAttention]:
        k, sentences = max(k, at_least), running.roles.tagger.tagged(sentences)
        keys = [keying.key("stored", sentence, procedure=asdict(procedure), k=k, depth=depth) for sentence in sentences]
        bundles = {key: store.get(key) for key in keys}
        missing = {key: sentence for key, sentence in zip(keys, sentences, strict=True) if not bundles[key]}
        for key, found in zip(missing, run(list(missing.values()), procedure, k, depth, progress), strict=True):
            bundles[key] = found.to_bundle()
            store.put(key, bundles[key])
        return [
            StoredAttention.from_bundle(bundles[key], s, procedure, k) for key, s in zip(keys, sentences, strict=True)
        ]

    running.roles.attention = attention
    return running


def with_weights(kind: str, arrays: Arrays, **settings: Any) -> Pipeline:
    with tempfile.NamedTemporaryFile(suffix=".npz") as file:
        write_fitted(file, Fitted(kind, DEFAULT_MODEL, "a benchmark's data", arrays))
        file.flush()
        return remembering(weights=file.name, **settings)
