"""GPT-2 as the reader on English PUD, from words alone, and the trees of prefixes. A rerun resumes from the cache."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks.results import (
    SAMPLE,
    beside,
    english,
    pipeline,
    publish,
    publish_in_app,
    run_parts,
    scored,
)
from benchmarks.shared_passes import words_alone
from ssud_core import Sentence
from ssud_core.base.models import CAUSAL_MODEL, DEFAULT_MODEL
from ssud_core.metrics.attachment import Tally, chain_tree, gold_tree
from ssud_core.metrics.intervals import paired_bootstrap, with_interval
from ssud_core.running.incremental import prefix_trees
from ssud_core.syntax.plain_tree import PlainTree
from ssud_core.syntax.prefixes import Walk

_PREFIX_WORDS = 16
"""The longest sentence whose prefixes are parsed, punctuation included."""


def _share(counts: Sequence[tuple[int, int]], form: str = ".1f") -> str:
    right, total = np.array(counts).T
    [(low, high)] = paired_bootstrap([right], total)
    return with_interval(100 * right.sum() / total.sum(), low, high, form)


def _tally(tree: PlainTree, gold: Sentence) -> Tally:
    tally = Tally()
    tally.add(tree, gold_tree(gold))
    return tally


def _row(trees: Sequence[PlainTree], golds: Sequence[Sentence]) -> dict[str, str]:
    tallies = list(map(_tally, trees, golds))
    return {"sentences": f"{len(golds):,}", "UUAS": _share([(t.found.total(), t.gold.total()) for t in tallies])}


def _uuas(trees: Sequence[PlainTree], golds: Sequence[Sentence]) -> float:
    tallies = list(map(_tally, trees, golds))
    return 100 * sum(t.found.total() for t in tallies) / sum(t.gold.total() for t in tallies)


def recipes(folder: Path) -> None:
    """Every layer is tried on the test sentences themselves, which can only flatter the recipes."""
    ud, sud = (sorted(scheme, key=len) for scheme in english(folder, SAMPLE))  # equal lengths share a pass
    rows = [{"trees": "`chain`", **_row([chain_tree(gold) for gold in ud], ud), "over the chain": ""}]
    for recipe in ("published", "equation"):
        running = pipeline(model=CAUSAL_MODEL, recipe=recipe, tagger="none")
        cells, [usual] = running.cells([0], range(1, 13)), running.cells([0])
        grids = list(scored(running, list(map(words_alone, ud)), cells))
        trees = {cell: [grid.tree(cell) for grid in grids] for cell in cells}
        best = max(cells, key=lambda cell: _uuas(trees[cell], ud))
        for cell, why in {usual: "the default", best: "the best"}.items():
            pairs = [
                (_tally(tree, gold), _tally(chain_tree(gold), gold)) for tree, gold in zip(trees[cell], ud, strict=True)
            ]
            gain = _share(
                [(ours.found.total() - chain.found.total(), ours.gold.total()) for ours, chain in pairs], "+.1f"
            )
            rows.append(
                {"trees": f"`{recipe}`, layer {cell[1]} ({why})", **_row(trees[cell], ud), "over the chain": gain}
            )
        if recipe == "published":
            scores = {"UD": beside(_uuas(trees[usual], ud)), "SUD": beside(_uuas(trees[usual], sud))}
            publish_in_app([{"trees": "GPT-2, target-only, layer 10 (200 sentences)", **scores}])
    publish("causal-recipes", rows)


def _within(tree: PlainTree, gold: Sentence, length: int) -> tuple[int, int]:
    """Of the gold edges that lie wholly in the first words: those that the tree has, and all."""
    wanted = {pair for pair in gold_tree(gold).edges if pair[1] < length and set(pair) <= set(gold.content)}
    return len(wanted & set(tree.edges)), len(wanted)


def prefixes(folder: Path) -> None:
    golds = [gold for gold in english(folder, SAMPLE)[0] if len(gold) <= _PREFIX_WORDS]
    rows = []
    for name, settings in {
        "`chain`": {"method": "chain"},
        "GPT-2, `guided`": {"model": CAUSAL_MODEL, "method": "guided"},
        "GPT-2, `weighted`": {"model": CAUSAL_MODEL, "method": "weighted"},
        "BERT, `guided`": {"model": DEFAULT_MODEL, "method": "guided"},
    }.items():
        running = pipeline(**settings)
        [cell] = running.cells([0] if "k" in running.options else None)
        early, late, changed = [], [], []
        for gold in golds:
            trees = prefix_trees(running, gold, cell)
            lengths = [position + 1 for position in gold.content[1:-1]]
            early.append(np.sum([_within(trees[n - 1], gold, n) for n in lengths], 0))
            late.append(np.sum([_within(trees[-1], gold, n) for n in lengths], 0))
            steps = Walk.of(gold, trees, None).steps[2:]
            changed.append((sum(bool(step.lost) for step in steps), len(steps)))
        rows.append(
            {
                "trees": name,
                "sentences": len(golds),
                "prefix's tree": _share(early),
                "finished tree": _share(late),
                "words that displace an arc": _share(changed),
            }
        )
    publish("prefixes", rows)


if __name__ == "__main__":
    run_parts(__doc__, [recipes, prefixes])
