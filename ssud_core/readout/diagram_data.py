"""Every tree of an analysis, and why each edge is there, as data for the interactive diagram.

The browser gets all of it at once, so that the sliders need no server.
"""

import zlib
from collections.abc import Collection
from dataclasses import asdict
from typing import Any

import numpy as np

from ssud_core.analysis import Analysis
from ssud_core.base.arrays import Array
from ssud_core.decoding.decoders import edges_of, rivals
from ssud_core.drawing import diagram
from ssud_core.sentence import Sentence
from ssud_core.syntax.plain_tree import Edge, PlainTree

RESAMPLES = 40
FRAGILE_BELOW = 0.75


def _resampled(analysis: Analysis, used: Array) -> Array:
    """Weightings that redraw each word's substitutes with replacement: [resamples, substitutes]."""
    generator = np.random.default_rng(zlib.crc32(used.tobytes()))
    owners = analysis._evidence.owners
    weights = np.zeros((RESAMPLES, len(used)), dtype=np.float32)
    for word in np.unique(owners[used > 0]):
        mine = np.flatnonzero((owners == word) & (used > 0))
        weights[:, mine] = generator.multinomial(len(mine), np.full(len(mine), 1 / len(mine)), RESAMPLES)
    return weights


def _explain(analysis: Analysis, k: int, layer: int | None, weightings: Array) -> list[list[Any]]:
    """For each edge: its words, score, stability, and its rival's words and margin."""
    stored, recipe = analysis._evidence, analysis._recipe
    span = stored.span
    # The tree itself is computed just as an export's is, so that even a near tie falls the same way.
    weights = recipe.edge_weights(analysis.scores(k=k, layer=layer))
    edges = edges_of(recipe.decode(weights[None])[0])
    heads = (
        recipe.decode(recipe.edge_weights(stored.scores(recipe, analysis._heads(layer, None), weightings)))
        if k > 1
        else None
    )
    rows = []
    for (left, right), rival in zip(edges, rivals(weights, edges, recipe.decode), strict=True):
        stability = None if heads is None else float(np.mean((heads[:, left] == right) | (heads[:, right] == left)))
        row = [span[left], span[right], round(float(weights[left, right]), 4), stability]
        rows.append([*row, span[rival.edge[0]], span[rival.edge[1]], round(rival.margin, 4)] if rival else row)
    return rows


def fragile_edges(view: dict[str, Any], k: int, layer: int | None) -> set[Edge]:
    rows = view["trees"][k][view["layers"].index(layer)]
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


def analysis_view(
    analysis: Analysis, *, k: int | None = None, layer: int | None = None, root: int | None = None
) -> dict[str, Any]:
    """`trees[k][layer index]` for every k and layer. The arguments say where the sliders start."""
    view = _words(analysis.sentence)
    for position, (word, slot) in enumerate(zip(view["words"], analysis.substitutions, strict=True)):
        word["reason"] = slot.reason
        word["rejected"] = [[c.word, c.probability, c.rejection] for c in slot.rejected]
        word["accepted"] = [
            [c.word, c.probability, (position, c.word) not in analysis._left_out] for c in slot.accepted
        ]
    trees = []
    for each, used in enumerate(analysis._weights(range(analysis.k + 1))):
        weightings = _resampled(analysis, used)
        trees.append([_explain(analysis, each, one, weightings) for one in analysis._layers])
    return {
        **view,
        "layers": analysis._layers,
        "trees": trees,
        "maxK": analysis.k,
        "fragileBelow": FRAGILE_BELOW,
        "resamples": RESAMPLES,
        "caption": diagram.describe(analysis._settings),
        "state": {
            "k": analysis.k if k is None else k,
            "layer": layer or analysis._default_layer,
            "root": root,
            "leftOut": sorted(analysis._left_out),
        },
    }


def tree_view(tree: PlainTree, title: str = "", *, colour: int = 0, differing: Collection[Edge] = ()) -> dict[str, Any]:
    """One fixed tree, with no sliders."""
    side = diagram.side(tree, title, differing=differing)
    fixed = {**asdict(side), "colour": colour}
    return {**_words(tree.sentence), "fixed": fixed, "caption": diagram.describe(tree.settings)}
