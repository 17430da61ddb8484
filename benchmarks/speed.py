"""The exact path and --fast beside the plain loop, on the CPU at k = 10, and what --fast changes. Linux only."""

import multiprocessing
import resource
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import torch
import transformers

from benchmarks.memory import sentence_of
from benchmarks.methods import TUNED_K
from benchmarks.plain_loop import plain_loop
from benchmarks.remembering import remembering
from benchmarks.results import SAMPLE, english, evaluated, pipeline, publish, run_parts, scored
from ssud_core import Sentence, Tree
from ssud_core.base.settings import DEFAULT_K, Settings
from ssud_core.io.text import read_text
from ssud_core.model.devices import product_rate
from ssud_core.running.pipeline import Pipeline
from ssud_core.running.precision import fidelity

_PLAIN = "plain loop"
_EVERY = 20
"""The plain loop would take 40 minutes for the whole sample."""


@dataclass(frozen=True)
class _Run:
    seconds: float
    operations: int
    peak_mb: float
    trees: list[Tree]


def _run(path: str, workloads: Sequence[Sequence[Sentence]]) -> list[_Run]:
    running = Pipeline(Settings(device="cpu", fast=path == "--fast"), None)
    network, [cell] = running.roles.reader.load().network, running.cells()
    tokenizer = transformers.AutoTokenizer.from_pretrained(running.roles.reader.files().folder)
    operations: list[int] = []
    for module in network.modules():
        if isinstance(module, torch.nn.Linear):
            module.register_forward_hook(lambda linear, _, out: operations.append(2 * linear.in_features * out.numel()))
    runs = []
    for sentences in [read_text("Dogs chase cats."), *workloads]:  # the first warms up
        sentences, trees = running.roles.tagger.tagged(sentences), []
        operations.clear()
        start = time.perf_counter()
        if path == _PLAIN:
            for sentence in sentences:
                plain_loop(network, tokenizer, sentence, DEFAULT_K)
        else:
            trees = [scores.tree(cell) for scores in scored(running, sentences, [cell])]
        seconds, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
        runs.append(_Run(seconds, sum(operations), peak, trees))
    return runs[1:]


def speed(folder: Path) -> None:
    corpus = english(folder, SAMPLE)[0][::_EVERY]
    workloads = {f"{words} words": read_text(sentence_of(words)) for words in (10, 25)}
    workloads |= {f"{len(corpus)} of the sample": corpus, "60 words": read_text(sentence_of(60))}
    runs, rates = {}, []
    for path in (_PLAIN, "exact", "--fast"):  # each in a process of its own, for the sake of its peak memory
        rates.append(product_rate(torch.device("cpu"), "fp32"))
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            runs[path] = dict(
                zip(workloads, process.submit(_run, path, list(workloads.values())).result(), strict=True)
            )
    rows = [
        {
            "input": name,
            "path": path,
            "seconds": f"{run.seconds:.1f}",
            "times the plain loop": f"{runs[_PLAIN][name].seconds / run.seconds:.2f}",
            f"share of {max(rates) / 1e9:.0f} GFLOP/s": f"{run.operations / run.seconds / max(rates):.0%}",
            "peak so far, MB": f"{run.peak_mb:,.0f}",
            "edges as exact": f"{fidelity(run.trees, runs['exact'][name].trees):.1%}" if path == "--fast" else "",
        }
        for name in workloads
        for path, run in ((path, found[name]) for path, found in runs.items())
    ]
    publish("speed", rows)


def fast(folder: Path) -> None:
    rows = []
    for recipe, make, most, name, golds in (
        ("published", pipeline, DEFAULT_K, "every fifth", english(folder, SAMPLE)),
        ("tuned", remembering, TUNED_K, "every eighth", english(folder, every=8)),
    ):
        exact = []
        for path, is_fast, k in (("exact", False, most), ("--fast", True, most), ("target-only", False, 0)):
            running = pipeline(recipe=recipe, fast=True) if is_fast else make(recipe=recipe)
            cells = running.cells([k, most])
            trees = [scores.tree(cells[0]) for scores in scored(running, golds[0], cells)]
            exact = exact or trees
            ud, sud = (f"{report['results'][0]['uuas']:.1f}" for report in evaluated(running, golds, cells))
            row = {
                "recipe": recipe,
                "sentences": name,
                "path": path,
                "k": k,
                "edges as exact": f"{fidelity(trees, exact):.1%}",
            }
            rows.append(row | {"UUAS, UD": ud, "UUAS, SUD": sud})
    publish("fast", rows)


if __name__ == "__main__":
    run_parts(__doc__, [speed, fast])
