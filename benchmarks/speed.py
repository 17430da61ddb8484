"""The exact path and --fast beside the plain loop, on the CPU at k = 10, and what --fast changes. Linux only."""

import multiprocessing
import resource
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from benchmarks.memory import sentence_of
from benchmarks.plain_loop import plain_loop, stock_model
from benchmarks.results import SAMPLE, english, publish, run_parts, scored
from ssud_core import Sentence, Tree, score
from ssud_core.base.settings import DEFAULT_K, Settings
from ssud_core.io.text import read_text
from ssud_core.running.pipeline import Pipeline
from ssud_core.running.precision import fidelity

_PLAIN = "plain loop"
_TIMED, _COMPARED = 25, 8
"""Every so many of the sample. For all of it the plain loop would take 40 minutes, and the exact path 20."""


@dataclass(frozen=True)
class _Run:
    seconds: float
    peak_mb: float
    trees: list[Tree]


def _pipeline(*, fast: bool) -> Pipeline:
    return Pipeline(Settings(device="cpu", precision="fp32", fast=fast), None)


def _run(path: str, workloads: Sequence[Sequence[Sentence]]) -> list[_Run]:
    running = _pipeline(fast=path == "--fast")
    stock, [cell], runs = stock_model() if path == _PLAIN else None, running.cells(), []
    for sentences in [read_text("Dogs chase cats."), *workloads]:  # the first warms up
        sentences, trees = running.roles.tagger.tagged(sentences), []
        start = time.perf_counter()
        if stock:
            for sentence in sentences:
                plain_loop(*stock, sentence, DEFAULT_K)
        else:
            trees = [scores.tree(cell) for scores in scored(running, sentences, [cell])]
        seconds, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
        runs.append(_Run(seconds, peak, trees))
    return runs[1:]


def _kept(trees: Sequence[Tree], exact: Sequence[Tree]) -> str:
    edges = sum(len(tree.edges) for tree in exact)
    return f"{fidelity(trees, exact):.1%} of {edges}"


def speed(folder: Path) -> None:
    corpus = english(folder, SAMPLE)[0][::_TIMED]
    workloads = {f"{words} words": read_text(sentence_of(words)) for words in (10, 25)}
    workloads |= {f"{len(corpus)} of the sample": corpus, "60 words": read_text(sentence_of(60))}
    runs = {}
    for path in (_PLAIN, "exact", "--fast"):  # each in a process of its own, for the sake of its peak memory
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
            "peak so far, MB": f"{run.peak_mb:,.0f}" * (path != _PLAIN),
            "edges as exact": _kept(run.trees, runs["exact"][name].trees) if path == "--fast" else "",
        }
        for name in workloads
        for path, run in ((path, found[name]) for path, found in runs.items())
    ]
    publish("speed", rows)


def fast(folder: Path) -> None:
    ud, sud = english(folder, SAMPLE, every=_COMPARED)
    exact, approximate = (_pipeline(fast=flag) for flag in (False, True))
    whole, alone = exact.cells([DEFAULT_K, 0])
    grids = list(scored(exact, ud, [whole, alone]))
    paths = {
        "exact": [grid.tree(whole) for grid in grids],
        "--fast": [grid.tree(whole) for grid in scored(approximate, ud, [whole])],
        "target-only": [grid.tree(alone) for grid in grids],
    }
    rows = [
        {
            "path": path,
            "edges as exact": _kept(trees, paths["exact"]),
            "UUAS, UD": f"{score(trees, ud)['uuas']:.1f}",
            "UUAS, SUD": f"{score(trees, sud)['uuas']:.1f}",
        }
        for path, trees in paths.items()
    ]
    publish("fast", rows)


if __name__ == "__main__":
    run_parts(__doc__, [speed, fast])
