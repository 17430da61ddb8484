"""How well the shipped frames sort their verbs, and how long a grid takes against stock transformers."""

import json
from pathlib import Path

import numpy as np
import torch
import transformers

from benchmarks.results import publish, run_parts, seconds_of
from ssud_core import Parser
from ssud_core.base.models import CAUSAL_MODEL, DEFAULT_MODEL
from ssud_core.base.resources import asset
from ssud_core.metrics.intervals import with_interval
from ssud_core.model.hub import locate

_EXAMPLES = json.loads(asset("frame-examples.json"))
_RESAMPLES, _ROUNDS = 2_000, 5
_SEVERAL_PIECES = ["endeavoured", "somersaulted", "bequeathing", "solidified", "turned out"]


def _ordered(fitting: np.ndarray, others: np.ndarray) -> str:
    """Verbs are resampled within each class."""
    wins, generator = 100.0 * (fitting[:, None] > others), np.random.default_rng(0)
    rates = [
        wins[np.ix_(*(generator.integers(size, size=size) for size in wins.shape))].mean() for _ in range(_RESAMPLES)
    ]
    low, high = np.percentile(rates, [2.5, 97.5])
    return with_interval(wins.mean(), *((low, high) if low < high else (None, None)), ".0f")


def order(_: Path) -> None:
    parsers = {"BERT": Parser(), "GPT-2": Parser(CAUSAL_MODEL), "BERT, untrained": Parser(untrained=0)}
    rows = []
    for example in _EXAMPLES.values():
        frames, count = example["frames"], len(example["fitting"])
        fits = {
            name: each.frames(frames, example["fitting"] + example["others"]).fits for name, each in parsers.items()
        }
        for column, frame in enumerate(frames[1:], 1):
            rates = {name: _ordered(found[:count, column], found[count:, column]) for name, found in fits.items()}
            rows.append({"frame": f"`{frame}`", "base": f"`{frames[0]}`", **rates})
    publish("frames", rows)


def _timed(model: str, frames: list[str], words: list[str]) -> dict[str, str]:
    parser, folder = Parser(model, cache=False, device="cpu"), locate(model).folder
    auto = transformers.AutoModelForCausalLM if model == CAUSAL_MODEL else transformers.AutoModelForMaskedLM
    network, tokenizer = auto.from_pretrained(folder).eval(), transformers.AutoTokenizer.from_pretrained(folder)
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    texts = [text for row in parser.frames(frames, words).sentences for text in row]

    @torch.inference_mode()
    def stock() -> None:
        network(**tokenizer(texts, padding=True, return_tensors="pt"))

    rounds = [[seconds_of(lambda: parser.frames(frames, words)), seconds_of(stock)] for _ in range(_ROUNDS)]
    ours, theirs = np.min(rounds, 0)
    return {
        "model": model.partition("/")[2],
        "here, s": f"{ours:.2f}",
        "one stock pass, s": f"{theirs:.2f}",
        "times the pass": f"{ours / theirs:.2f}",
    }


def speed(_: Path) -> None:
    frames = [frame for example in _EXAMPLES.values() for frame in example["frames"][:2]]
    words = [*(word for example in _EXAMPLES.values() for word in example["fitting"][:5]), *_SEVERAL_PIECES]
    publish("frame-speed", [_timed(model, frames, words) for model in (DEFAULT_MODEL, CAUSAL_MODEL)])


if __name__ == "__main__":
    run_parts(__doc__, [order, speed])
