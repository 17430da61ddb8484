"""`--precision auto`: half precision only where it is shown, on the very device, to be faster and faithful."""

import importlib.metadata
import os
import platform
from collections.abc import Callable, Sequence
from dataclasses import asdict

from ssud_core.base.resources import asset
from ssud_core.base.settings import Settings
from ssud_core.io.bundles import Bundle
from ssud_core.running.cache import Cache, cache_key
from ssud_core.sentence import Sentence
from ssud_core.syntax.plain_tree import PlainTree

MIN_GAIN = 1.5
MIN_FIDELITY = 0.97
Trees = Callable[[str, Sequence[Sentence]], Sequence[PlainTree]]
"""The trees of some sentences in some precision."""

_verdicts: dict[str, str] = {}


def trial_sentences() -> list[Sentence]:
    return [Sentence.from_words(line.split()) for line in asset("trial.txt").splitlines()]


def fidelity(trees: Sequence[PlainTree], exact: Sequence[PlainTree]) -> float:
    """The share of the exact trees' edges that the others have too."""
    same = sum(len(set(tree.edges) & set(other.edges)) for tree, other in zip(trees, exact, strict=True))
    return same / sum(len(tree.edges) for tree in exact)


def automatic_precision(settings: Settings, revision: str, cache: Cache | None, trees: Trees) -> str:
    """The verdict is kept, so that a later run can find its cached results without importing torch."""
    if settings.device == "cpu":
        return "fp32"
    computer = [platform.node(), os.environ.get("CUDA_VISIBLE_DEVICES"), importlib.metadata.version("torch")]
    key = cache_key(kind="precision", settings=asdict(settings), revision=revision, computer=computer)
    kept = cache.get(key) if cache else None
    if kept:
        return str(kept.facts["precision"])
    if key not in _verdicts:
        from ssud_core.model.devices import choose_device, product_rate

        device = choose_device(settings.device)
        # On a CPU the trial itself would take minutes.
        gains = device.type != "cpu" and product_rate(device, "fp16") >= MIN_GAIN * product_rate(device, "fp32")
        _verdicts[key] = "fp16" if gains and is_faithful("fp16", trees) else "fp32"
    if cache:
        cache.put(key, Bundle({"precision": _verdicts[key]}, {}))
    return _verdicts[key]


def is_faithful(precision: str, trees: Trees) -> bool:
    sentences = trial_sentences()
    return fidelity(trees(precision, sentences), trees("fp32", sentences)) >= MIN_FIDELITY
