"""Every tree of an analysis, and why each edge is there, as data for the interactive diagram.

The browser gets all of it at once, so that the sliders need no server.
"""

import zlib
from collections.abc import Collection
from dataclasses import asdict
from typing import Any

import numpy as np

from ssud_core.base.arrays import Array
from ssud_core.decoding.decoders import edges_of
from ssud_core.drawing import diagram
from ssud_core.drawing.layout import place_arcs
from ssud_core.readout.exploration import Exploration
from ssud_core.sentence import Sentence
from ssud_core.syntax.plain_tree import Edge, PlainTree

RESAMPLES = 40
FRAGILE_BELOW = 0.75
_COLUMNS = ("left", "right", "score", "stability", "rival", "margin", "level", "feet")


def _resampled(explored: Exploration, used: Array) -> Array:
    """Weightings that redraw each word's substitutes with replacement: [resamples, substitutes]."""
    generator = np.random.default_rng(zlib.crc32(used.tobytes()))
    owners = explored.stored.owners
    weights = np.zeros((RESAMPLES, len(used)), dtype=np.float32)
    for word in np.unique(owners[used > 0]):
        mine = np.flatnonzero((owners == word) & (used > 0))
        weights[:, mine] = generator.multinomial(len(mine), np.full(len(mine), 1 / len(mine)), RESAMPLES)
    return weights


def _explain(explored: Exploration, k: int, layer: int | None, weightings: Array) -> list[list[Any]]:
    """A row of `_COLUMNS` for each edge."""
    # The tree itself is computed just as an export's is, so that even a near tie falls the same way.
    scores, readout = explored.pair_scores(k, layer), explored.readout
    span, distribution = scores.span, scores.distribution
    edges, heads = edges_of(distribution.best()), None
    if k > 1:
        resampled = readout.scores(explored.stored, explored.heads(layer, None), weightings)
        heads = readout.kind.decode(readout.pair_scores(explored.sentence, resampled))
    rows, places = [], place_arcs([(span[left], span[right]) for left, right in edges])
    for (left, right), rival in zip(edges, distribution.rivals(edges), strict=True):
        stability = None if heads is None else float(np.mean((heads[:, left] == right) | (heads[:, right] == left)))
        row: list[Any] = [span[left], span[right], round(float(distribution.scores[left, right]), 4), stability]
        row += [[span[end] for end in rival.edge], round(rival.margin, 4)] if rival else [None, None]
        rows.append([*row, *places[span[left], span[right]]])
    return rows


def fragile_edges(data: dict[str, Any], k: int, layer: int | None) -> set[Edge]:
    rows = data["trees"][k][data["layers"].index(layer)]
    return {
        (left, right) for left, right, _, stability, *_ in rows if stability is not None and stability < FRAGILE_BELOW
    }


def _words(sentence: Sentence) -> dict[str, Any]:
    return {
        "text": sentence.typed or sentence.text,
        "rightToLeft": sentence.right_to_left,
        "words": [
            {"form": word.form, "shown": word.shown, "tag": word.upos, "inTree": not word.is_punctuation}
            for word in sentence.words
        ],
    }


def explorer_data(
    explored: Exploration, *, k: int | None = None, layer: int | None = None, root: int | None = None
) -> dict[str, Any]:
    """`trees[k][layer index]` for every k and layer. The arguments say where the sliders start."""
    data = _words(explored.sentence)
    for position, (word, slot) in enumerate(zip(data["words"], explored.stored.slots, strict=True)):
        word["reason"] = slot.reason
        word["rejected"] = [[c.word, c.probability, c.rejection] for c in slot.rejected]
        word["accepted"] = [
            [c.word, c.probability, (position, c.word) not in explored.edits.left_out] for c in slot.accepted
        ]
    trees = []
    for each, used in enumerate(explored.weights(range(explored.stored.k + 1))):
        weightings = _resampled(explored, used)
        trees.append([_explain(explored, each, one, weightings) for one in explored.layers])
    return {
        **data,
        "layers": explored.layers,
        "columns": _COLUMNS,
        "trees": trees,
        "maxK": explored.stored.k,
        "fragileBelow": FRAGILE_BELOW,
        "resamples": RESAMPLES,
        "caption": explored.provenance.caption(),
        "state": {
            "k": explored.stored.k if k is None else k,
            "layer": layer or explored.default_layer,
            "root": root,
            "leftOut": explored.edits.left_out,
        },
    }


def tree_data(tree: PlainTree, title: str = "", *, colour: int = 0, differing: Collection[Edge] = ()) -> dict[str, Any]:
    """One fixed tree, with no sliders."""
    side = diagram.side(tree, title, differing=differing)
    fixed = {**asdict(side), "colour": colour}
    return {**_words(tree.sentence), "fixed": fixed, "caption": tree.provenance.caption()}
