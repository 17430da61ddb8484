"""A corpus at k = 0, from raw text to trees with probabilities, beside one stock forward pass over it."""

import math
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch

from benchmarks.plain_loop import stock_model
from benchmarks.results import english, publish, run_parts
from ssud_core import Parser

_SENTENCES = 300
_BATCH = 20
_ROUNDS = 3
_STOCK = "one stock pass"


@torch.inference_mode()
def stock_pass(network: Any, tokenizer: Any, texts: Sequence[str]) -> None:
    """The encoder alone, with transformers' default attention. It returns no attention and decodes nothing."""
    ordered = sorted(texts, key=lambda text: len(tokenizer.tokenize(text)))
    for start in range(0, len(ordered), _BATCH):
        network.base_model(**tokenizer(ordered[start : start + _BATCH], padding=True, return_tensors="pt"))


def _parsing(k: int | None, **options: Any) -> Callable[[Sequence[str]], object]:
    parser = Parser(device="cpu", cache=False, **options)
    return lambda texts: list(parser.parse_many(texts, k=k))


def corpus(folder: Path) -> None:
    texts = [sentence.text for sentence in english(folder)[0][:_SENTENCES]]
    network, tokenizer = stock_model(attention="sdpa")
    paths = {
        _STOCK: lambda some: stock_pass(network, tokenizer, some),
        "`weighted`": _parsing(None, method="weighted"),
        "`guided`": _parsing(0, method="guided"),
        "`published`": _parsing(0),
    }
    seconds = dict.fromkeys(paths, math.inf)
    for name, work in [*paths.items()] * _ROUNDS:
        work(texts[:3])  # to warm up
        start = time.perf_counter()
        work(texts)
        seconds[name] = min(seconds[name], time.perf_counter() - start)
    rows = [
        {"path": name, "seconds": f"{taken:.1f}", "times one stock pass": f"{taken / seconds[_STOCK]:.2f}"}
        for name, taken in seconds.items()
    ]
    publish("corpus", rows)


if __name__ == "__main__":
    run_parts(__doc__, [corpus])
