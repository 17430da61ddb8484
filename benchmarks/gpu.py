"""Checks a GPU against the CPU, and times it. It needs only torch and transformers: run it from a clone.

Exits with 1 if the GPU's float32 trees differ from the CPU's, or if `auto` chose a precision that is not faithful.
"""

import argparse
import dataclasses
import itertools
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
import transformers

from ssud_core import Sentence, SSUDError, Tree, read_treebank
from ssud_core.base.models import DEFAULT_MODEL
from ssud_core.base.settings import DEFAULT_K, Settings
from ssud_core.errors import ModelError
from ssud_core.model.devices import choose_device, product_rate
from ssud_core.model.hub import locate
from ssud_core.running.corpus import serial
from ssud_core.running.exploring import explore
from ssud_core.running.pipeline import Pipeline
from ssud_core.running.precision import MIN_FIDELITY, fidelity, trial_sentences

_SAME = 0.995
_WORDS = 25


def _words() -> list[str]:
    return [sentence.forms[position] for sentence in trial_sentences() for position in sentence.content]


def _random_model(folder: str) -> str:
    """bert-base's architecture, with a vocabulary in which nearly every piece is a word."""
    config = transformers.BertConfig()
    made_up = map("".join, itertools.product("bcdfghjklmnpqrstvwxz", repeat=4))
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", ",", *sorted({word.lower() for word in _words()})]
    pieces += itertools.islice(made_up, config.vocab_size - len(pieces))
    transformers.BertTokenizer(vocab={piece: number for number, piece in enumerate(pieces)}).save_pretrained(folder)
    torch.manual_seed(0)
    transformers.BertForMaskedLM(config).save_pretrained(folder)
    return folder


def _corpus(treebank: Path | None, count: int) -> list[Sentence]:
    if treebank:
        return list(itertools.islice(read_treebank(treebank), count))
    generator, words = random.Random(0), _words()  # lengths like English PUD's
    return [Sentence.from_words([*generator.sample(words, generator.randint(6, 31)), "."]) for _ in range(count)]


def _trees(running: Pipeline, sentences: Sequence[Sentence]) -> list[Tree]:
    [cell] = running.cells()
    return [scores.tree(cell) for scores in serial(running)(sentences, [cell])]


def _seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)  # its results come back to the host, so the device has finished
    return time.perf_counter() - start


def check(settings: Settings, corpus: Sequence[Sentence], compared: int) -> bool:
    device, sample = choose_device(settings.device), corpus[:compared]
    name = torch.cuda.get_device_name(device) if device.type == "cuda" else device.type
    print(f"{name}, torch {torch.__version__}, {product_rate(device, 'fp32') / 1e12:.2f} TFLOP/s in float32")
    on_cpu = _trees(Pipeline(dataclasses.replace(settings, device="cpu"), None), sample)
    sentence, passed = Sentence.from_words([*_words()[:_WORDS], "."]), True
    for precision, fast, needed in (("fp32", False, _SAME), ("auto", False, MIN_FIDELITY), ("auto", True, 0)):
        running = Pipeline(dataclasses.replace(settings, precision=precision, fast=fast), None)
        share = fidelity(_trees(running, sample), on_cpu)
        passed &= share >= needed
        one = statistics.median(_seconds(explore, running, sentence, DEFAULT_K) for _ in range(5))
        print(
            f"--precision {precision} ({running.precision()}){' --fast' * fast}: "
            f"{share:.1%} of the CPU's edges in {len(sample)} sentences{' (TOO FEW)' * (share < needed)}; "
            f"{_WORDS} words with all layers in {1000 * one:,.0f} ms; "
            f"{len(corpus):,} sentences in {_seconds(_trees, running, corpus):.1f} s",
            flush=True,
        )
    return passed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebank", nargs="?", type=Path, help="such as English PUD (default: shuffled words)")
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--sentences", type=int, default=1_000, help="how many are timed")
    parser.add_argument("--compared", type=int, default=20, help="how many the CPU runs too")
    arguments = parser.parse_args()
    transformers.logging.disable_progress_bar()
    with tempfile.TemporaryDirectory() as folder:
        try:
            choose_device(arguments.device)
            try:
                model = locate(arguments.model).name
            except ModelError as error:
                print(f"{error}\nUsing bert-base's architecture with seeded RANDOM weights in its place.")
                model = _random_model(folder)
            tagger = "builtin" if model == DEFAULT_MODEL else "none"
            print(f"k = {DEFAULT_K}, tagger {tagger}, on {arguments.treebank or 'shuffled words'}")
            settings = Settings(model=model, tagger=tagger, device=arguments.device)
            passed = check(settings, _corpus(arguments.treebank, arguments.sentences), arguments.compared)
        except SSUDError as error:
            sys.exit(str(error))
    sys.exit(not passed)


if __name__ == "__main__":
    main()
