"""`--precision auto`: half precision only where it is shown, on the very device, to be faster and faithful."""

import importlib.metadata
import os
import platform
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict

from ssud_core.base.resources import asset
from ssud_core.base.settings import Settings
from ssud_core.errors import ModelError
from ssud_core.io.bundles import Bundle
from ssud_core.running.cache import Cache, cache_key
from ssud_core.sentence import Sentence
from ssud_core.syntax.plain_tree import PlainTree

MIN_GAIN = 1.5
"""In a bare matrix product."""
MIN_RUN_GAIN = 1.2
MIN_FIDELITY = 0.97
_TIMED = 2
Trees = Callable[[str, Sequence[Sentence], int | None], Sequence[PlainTree]]
"""The trees of some sentences in some precision, at some k or the method's own."""

_verdicts: dict[str, str] = {}


def trial_sentences() -> list[Sentence]:
    return [Sentence.from_words(line.split()) for line in asset("trial.txt").splitlines()]


def fidelity(trees: Sequence[PlainTree], exact: Sequence[PlainTree]) -> float:
    """The share of the exact trees' edges that the others have too."""
    same = sum(len(set(tree.edges) & set(other.edges)) for tree, other in zip(trees, exact, strict=True))
    return same / sum(len(tree.edges) for tree in exact)


def automatic_precision(settings: Settings, revision: str, cache: Cache | None, trees: Trees) -> str:
    """The verdict is kept, so that a later run can find its cached results without importing torch."""
    if settings.device == "cpu" and not settings.fast:
        return "fp32"
    computer = [platform.node(), os.environ.get("CUDA_VISIBLE_DEVICES"), importlib.metadata.version("torch")]
    key = cache_key(kind="precision", settings=asdict(settings), revision=revision, computer=computer)
    kept = cache.get(key) if cache else None
    if kept:
        return str(kept.facts["precision"])
    if key not in _verdicts:
        _verdicts[key] = _tried(settings, trees)
    if cache:
        cache.put(key, Bundle({"precision": _verdicts[key]}, {}))
    return _verdicts[key]


def _tried(settings: Settings, trees: Trees) -> str:
    from ssud_core.model.devices import choose_device, product_rate

    device, sentences = choose_device(settings.device), trial_sentences()
    on_cpu = device.type == "cpu"
    half = "bf16" if on_cpu else "fp16"

    def seconds(precision: str) -> float:
        start = time.perf_counter()
        trees(precision, sentences[:_TIMED], None)
        return time.perf_counter() - start

    try:
        if (on_cpu and not settings.fast) or product_rate(device, half) < MIN_GAIN * product_rate(device, "fp32"):
            return "fp32"
    except RuntimeError:  # the device lacks this precision
        return "fp32"
    k = 0 if on_cpu else None  # there, substituting in every sentence would take a minute
    exact = trees("fp32", sentences, k)  # a fault in this, such as a failed download, is no verdict
    try:
        if fidelity(trees(half, sentences, k), exact) < MIN_FIDELITY:
            return "fp32"
        # Some CPUs multiply large matrices faster in bfloat16, and yet run the model slower.
        return half if not on_cpu or seconds("fp32") >= MIN_RUN_GAIN * seconds(half) else "fp32"
    except (ModelError, RuntimeError):  # the model overflows, or one of its operations lacks this precision
        return "fp32"
