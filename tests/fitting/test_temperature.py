"""Choosing the temperature of a method's probabilities."""

import numpy as np
import pytest

from ssud_core import Sentence
from ssud_core.decoding.distribution import TreeDistribution, TreeKind
from ssud_core.decoding.labelling import LabelScores
from ssud_core.decoding.pair_scores import PairScores
from ssud_core.fitting.temperature import best_temperature
from ssud_core.syntax.plain_tree import PlainTree
from ssud_core.syntax.provenance import Provenance


def scores_at(arcs, temperature):
    return PairScores(
        sentence=Sentence.from_words(["owls", "hunt", "mice"]),
        span=range(3),
        distribution=TreeDistribution(arcs, TreeKind(directed=True), temperature),
        labels=LabelScores(("dep",), np.zeros((3, 3, 1))),
        provenance=Provenance(method="weighted"),
    )


@pytest.mark.parametrize("truth", [0.8, 2.5])
def test_it_finds_the_one_at_which_the_gold_trees_were_drawn(truth):
    generator = np.random.default_rng(0)
    matrices, golds = generator.normal(scale=3, size=(500, 3, 3)), []
    for arcs in matrices:
        trees = scores_at(arcs, truth).ranked(PlainTree, 9)
        golds.append(trees[generator.choice(len(trees), p=[tree.probability for tree in trees])])
    assert best_temperature([scores_at(arcs, 1.5) for arcs in matrices], golds) == pytest.approx(truth, rel=0.2)
