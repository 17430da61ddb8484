"""Directed trees against gold ones: our scores with intervals, and the UD project's own scorer and validator."""

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from ssud_core import Sentence
from ssud_core.base.arrays import Array
from ssud_core.io.conllu_out import to_conllu
from ssud_core.metrics.attachment import Tally, gold_tree
from ssud_core.metrics.calibration import Reliability
from ssud_core.metrics.intervals import paired_bootstrap, wilson, with_interval
from ssud_core.syntax.plain_tree import PlainTree

SCORES = ("UUAS", "UAS", "LAS")
Pairs = Sequence[tuple[PlainTree, Sentence]]


def counts_of(pairs: Iterable[tuple[PlainTree, Sentence]]) -> Array:
    """Without punctuation: [UUAS UAS LAS, right or all, sentences]."""
    rows = []
    for tree, gold in pairs:
        tally = Tally()
        tally.add(tree, gold_tree(gold))
        directed = [
            (tally.right[name], tally.words[name]) for name in (f"{s}_without_punctuation" for s in ("uas", "las"))
        ]
        rows.append([(tally.found.total(), tally.gold.total()), *directed])
    return np.moveaxis(np.array(rows, dtype=float), 0, -1)


def percents(counts: Array) -> Array:
    return 100 * counts[:, 0].sum(-1) / counts[:, 1].sum(-1)


def cells_of(counts: Array, less: Array | None = None, names: Sequence[str] = SCORES) -> dict[str, str]:
    """Each score with its interval; or its difference from another's."""
    cells = {}
    for name in names:
        index = SCORES.index(name)
        right, total = counts[index, 0] - (0 if less is None else less[index, 0]), counts[index, 1]
        [(low, high)] = paired_bootstrap([right], total)
        cells[name] = with_interval(100 * right.sum() / total.sum(), low, high, ".1f" if less is None else "+.1f")
    return cells


def wholly_right(counts: Array, name: str = "LAS") -> Array:
    """For each sentence."""
    right, total = counts[SCORES.index(name)]
    return right == total


def share(hits: Sequence[bool], form: str = ".0f") -> str:
    return with_interval(100 * np.mean(hits), *wilson(int(np.sum(hits)), len(hits)), form)


def reliability_of(pairs: Pairs) -> Reliability:
    counts = Reliability()
    for tree, gold in pairs:
        counts.add(tree, gold_tree(gold))
    return counts


def _ud_tool(name: str, options: Sequence[str], *files: Iterable[PlainTree]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.conllu") for number in range(len(files))]
        for path, trees in zip(paths, files, strict=True):
            path.write_text("".join(map(to_conllu, trees)), encoding="utf-8")
        done = subprocess.run([Path(sys.executable).with_name(name), *options, *paths], capture_output=True, text=True)
    return done.stdout + done.stderr


def official(pairs: Pairs) -> dict[str, float]:
    """By `udeval`, which counts punctuation."""
    report = _ud_tool("udeval", ["-v"], (gold_tree(gold) for _, gold in pairs), (tree for tree, _ in pairs))
    return {name: float(re.search(rf"^{name}\s*\|\s*([\d.]+)", report, re.M)[1]) for name in ("UPOS", "UAS", "LAS")}


def invalid(trees: Sequence[PlainTree], lang: str) -> int:
    """How many have an error of syntax by `udvalidate`. Other errors, such as a word with a space, are the input's."""
    report = _ud_tool("udvalidate", ["--lang", lang, "--level", "4", "--max-err", "0"], trees)
    if not re.search(r"\*\*\* (PASSED|FAILED)", report):
        raise RuntimeError(report)
    return len(set(re.findall(r"Sent (\S+?)[ \]].*\[L\d SYNTAX ", report)))
