"""Every tree of an analysis, and why each edge is there, as data for the interactive diagram.

The browser gets all of it at once, so that the sliders need no server.
"""

import zlib
from collections.abc import Collection, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from ssud_core.base.arrays import Array
from ssud_core.base.progress import Progress, silent
from ssud_core.base.wording import listed
from ssud_core.decoding.distribution import Rival
from ssud_core.drawing import diagram
from ssud_core.readout.exploration import Exploration
from ssud_core.sentence import Sentence
from ssud_core.syntax.constraints import Constraints
from ssud_core.syntax.plain_tree import Edge, PlainTree

RESAMPLES = 40
FRAGILE_BELOW = 0.75
_COLUMNS = ("left", "right", "score", "stability", "rival", "margin", "level", "feet")
_FURTHER_COLUMNS = ("probability", "opacity", "arrow", "label", "room")
"""A method with probabilities has the first two, and a directed one has all."""


def _resampled(explored: Exploration, used: Array) -> Array:
    """Weightings that redraw each word's substitutes with replacement: [resamples, substitutes]."""
    generator = np.random.default_rng(zlib.crc32(used.tobytes()))
    owners = explored.stored.owners
    weights = np.zeros((RESAMPLES, len(used)), dtype=np.float32)
    for word in np.unique(owners[used > 0]):
        mine = np.flatnonzero((owners == word) & (used > 0))
        weights[:, mine] = generator.multinomial(len(mine), np.full(len(mine), 1 / len(mine)), RESAMPLES)
    return weights


def _explain(
    explored: Exploration, k: int, layer: int | None, root: int | None, weightings: Array | None
) -> list[list[Any]]:
    """A row of `_COLUMNS` for each edge. With no `weightings`, it has no rival and no stability."""
    # The tree itself is computed just as an export's is, so that even a near tie falls the same way.
    scores, readout = explored.pair_scores(k, layer).rooted(root), explored.readout
    span, distribution, tree = scores.span, scores.distribution, scores.best(PlainTree)
    arcs = [arc for arc in diagram.side(tree).arcs if arc.left in span and arc.right in span]
    arcs.sort(key=lambda arc: (arc.left, arc.right))
    edges = [(span.index(arc.left), span.index(arc.right)) for arc in arcs]
    rivals: Sequence[Rival | None] = [None] * len(edges)
    heads = None
    if weightings is not None:
        rivals = distribution.rivals(edges)
    if weightings is not None and k > 1:
        resampled = readout.scores(explored.stored, explored.heads(layer, None), weightings)
        heads = readout.kind.decode(readout.pair_scores(explored.sentence, resampled))
    rows = []
    for arc, (left, right), rival in zip(arcs, edges, rivals, strict=True):
        stability = None if heads is None else float(np.mean((heads[:, left] == right) | (heads[:, right] == left)))
        row: list[Any] = [arc.left, arc.right, round(tree.scores[arc.left, arc.right], 4), stability]
        row += [[span[end] for end in rival.edge], round(rival.margin, 4)] if rival else [None, None]
        row += [arc.level, arc.feet]
        if tree.directed or tree.probabilities:
            row += [arc.probability and round(arc.probability, 4), arc.opacity]
        if tree.directed:
            row += [arc.arrow, arc.label, round(arc.room, 1)]
        rows.append(row)
    return rows


def fragile_edges(data: dict[str, Any], k: int, layer: int | None) -> set[Edge]:
    rows = data["trees"][k][data["layers"].index(layer)]
    return {
        (left, right) for left, right, _, stability, *_ in rows if stability is not None and stability < FRAGILE_BELOW
    }


def words_data(sentence: Sentence) -> dict[str, Any]:
    glosses = [word.gloss for word in sentence.words]
    return {
        "glosses": glosses if any(glosses) else None,
        "translation": sentence.translation,
        "text": sentence.typed or sentence.text,
        "rightToLeft": sentence.right_to_left,
        "words": [
            {
                "form": word.form,
                "shown": [[part.text, part.lowered] for part in diagram.stretches(word)],
                "tag": word.upos,
                "inTree": not word.is_punctuation,
            }
            for word in sentence.words
        ],
    }


def held_data(constraints: Constraints) -> dict[str, Any]:
    """What the probabilities are conditional on."""
    roots = tuple(arc for arc in constraints.annotated if arc[0] is None)
    has_pins = constraints != Constraints(annotated=roots, traced=constraints.traced)
    kinds = [
        name for name, is_given in (("trace", constraints.traced), ("root", roots), ("pins", has_pins)) if is_given
    ]
    return {"isHeld": bool(constraints), "heldTo": f"your {listed(kinds)}" if kinds else None}


def explorer_data(
    explored: Exploration,
    *,
    k: int | None = None,
    layer: int | None = None,
    root: int | None = None,
    brief: bool = False,
    known: Sequence[Any] = (),
    progress: Progress = silent,
) -> dict[str, Any]:
    """`trees[k][layer index]` for every k and layer. `k` and `layer` say where the sliders start.

    Rivals and stability are most of the cost. They are left out if `brief`, and for trees that are held to something.
    `known` are the `trees` of the same sentence at a smaller k.
    """
    constraints = explored.provenance.constraints
    if root is not None and explored.readout.kind.directed:
        constraints += Constraints(annotated=((None, root),))
    brief = brief or bool(constraints)
    data = words_data(explored.sentence)
    for position, (word, slot) in enumerate(zip(data["words"], explored.stored.slots, strict=True)):
        word["pieces"] = " ".join(explored.stored.pieces[position])
        word["reason"] = slot.reason
        word["rejected"] = [[c.word, c.probability, c.rejection] for c in slot.rejected]
        word["accepted"] = [
            [c.word, c.probability, (position, c.word) not in explored.edits.left_out, c.is_own] for c in slot.accepted
        ]
    trees = list(known[: explored.stored.k + 1])
    for each in range(len(trees), explored.stored.k + 1):
        progress("Weighing the edges", each / (explored.stored.k + 1))
        weightings = None if brief else _resampled(explored, explored.weights([each])[0])
        trees.append([_explain(explored, each, one, root, weightings) for one in explored.layers])
    return {
        **data,
        "layers": explored.layers,
        "usualLayer": explored.default_layer,
        "columns": _COLUMNS + _FURTHER_COLUMNS,
        "isBrief": brief,
        "isDirected": explored.readout.kind.directed,
        **held_data(constraints),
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


def _is_doubtful(probability: float | None) -> bool:
    return probability is not None and probability < diagram.DOUBTFUL_BELOW


def tree_data(tree: PlainTree, title: str = "", *, colour: int = 0, differing: Collection[Edge] = ()) -> dict[str, Any]:
    """One fixed tree, with no sliders."""
    side = diagram.side(tree, title, differing=differing)
    arcs = [
        {**asdict(arc), "opacity": arc.opacity, "doubtful": tree.directed and _is_doubtful(arc.probability)}
        for arc in side.arcs
    ]
    fixed = {**asdict(side), "arcs": arcs, "colour": colour, "doubtfulBelow": diagram.DOUBTFUL_BELOW}
    return {**words_data(tree.sentence), "fixed": fixed, "caption": tree.provenance.caption()}
