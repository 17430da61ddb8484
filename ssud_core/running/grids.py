"""A method's scores as the cache holds them, and the grid of trees that they give."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ssud_core.decoding.distribution import TreeDistribution
from ssud_core.decoding.labelling import LabelScores
from ssud_core.decoding.pair_scores import PairScores
from ssud_core.io.bundles import Bundle
from ssud_core.methods.base import Scored, Scorer
from ssud_core.readout.grid import Cell, Grid
from ssud_core.sentence import Sentence
from ssud_core.syntax.constraints import Constraints
from ssud_core.syntax.length import ONLY_PUNCTUATION
from ssud_core.syntax.provenance import Provenance


def packed(scored: Scored) -> Bundle:
    sentence = scored.sentence
    facts: dict[str, Any] = {"tags": sentence.tags, "notes": list(sentence.notes), "substitutes": scored.substitutes}
    arrays = {"matrices": scored.matrices}
    if labels := scored.labels:
        facts |= {"labels": labels.names, "obeys_ud": labels.obeys_ud}
        arrays |= {"label_scores": labels.arcs} | ({} if labels.tags is None else {"tag_scores": labels.tags})
    return Bundle(facts, arrays)


def _labels_in(bundle: Bundle, k: int) -> LabelScores | None:
    facts, arrays = bundle.facts, bundle.arrays
    if "labels" not in facts:
        return None
    arcs = arrays["label_scores"][k] if arrays["label_scores"].ndim == 4 else arrays["label_scores"]
    return LabelScores(tuple(facts["labels"]), arcs, arrays.get("tag_scores"), facts["obeys_ud"])


def grid_of(
    sentence: Sentence, bundle: Bundle, cells: Sequence[Cell], scorer: Scorer, provenance: Provenance, held: Constraints
) -> Grid:
    def at(k: int | None, layer: int | None) -> PairScores:
        matrix = bundle.arrays["matrices"][k or 0, (layer or 1) - 1].copy()
        scores = PairScores(
            sentence=sentence,
            span=range(len(sentence)) if scorer.spans_punctuation else sentence.content,
            distribution=TreeDistribution(matrix, scorer.kind, provenance.temperature),
            labels=_labels_in(bundle, k or 0),
            substitutes=tuple(
                tuple(word for rank, word in words if rank <= (k or 0)) for words in bundle.facts["substitutes"]
            ),
            provenance=replace(provenance, k=k, layer=layer),
        )
        return scores.constrained(held) if held else scores

    return Grid(sentence, provenance, {cell: at(*cell) for cell in cells})


def flat_grid(sentence: Sentence, cells: Sequence[Cell], scorer: Scorer, provenance: Provenance) -> Grid:
    """For a sentence that is only punctuation."""
    sentence = sentence.with_notes(f"{ONLY_PUNCTUATION} It gets a flat one.")

    def at(k: int | None, layer: int | None) -> PairScores:
        nothing = TreeDistribution(np.zeros((0, 0)), scorer.kind, provenance.temperature)
        return PairScores(
            sentence=sentence, span=(), distribution=nothing, provenance=replace(provenance, k=k, layer=layer)
        )

    return Grid(sentence, provenance, {cell: at(*cell) for cell in cells})
