"""Readings, chosen roots and trees that must cross, against a list of all small trees."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from ssud_core import Sentence, SSUDError, Tree
from ssud_core.decoding import readings
from ssud_core.decoding.distribution import TreeDistribution
from ssud_core.decoding.labelling import LabelScores
from ssud_core.decoding.pair_scores import MAY_CROSS, PairScores
from ssud_core.readout.diagram_data import held_data
from ssud_core.syntax.constraints import Constraints
from ssud_core.syntax.provenance import Provenance
from tests.decoding.test_distribution import KINDS, TEMPERATURE, arcs_of, every_tree, kinds, random_scores

directed_kinds = pytest.mark.parametrize("kind", KINDS[2:], ids=str)


def pair_scores(text, kind, seed=0, *, marks_are_leaves=False):
    sentence = Sentence.from_words(text.split())
    scores = random_scores(seed, len(sentence), kind)
    if marks_are_leaves:
        scores[:, [word.is_punctuation for word in sentence.words]] -= 50
    return PairScores(
        sentence=sentence,
        span=range(len(sentence)),
        distribution=TreeDistribution(scores, kind, TEMPERATURE),
        labels=LabelScores(("dep",), np.zeros((*scores.shape, 1)), obeys_ud=False) if kind.directed else None,
        provenance=Provenance(),
    )


def reading_of(arcs, sentence):
    return frozenset((head, word) for head, word in arcs if word in sentence.content)


def weights_of(scores, kind, constraints):
    weights = Counter()
    for arcs, score in every_tree(scores.distribution.scores, kind, constraints):
        weights[reading_of(arcs, scores.sentence)] += np.exp(score / TEMPERATURE)
    return weights


def check_readings(scores, kind, constraints):
    weights, free = (weights_of(scores, kind, each) for each in (constraints, Constraints()))
    found, expected = scores.constrained(constraints).ranked(Tree, 6), weights.most_common(6)
    heads = [[-1 if head is None else head for head in tree.heads] for tree in found]
    assert [reading_of(arcs_of(each, kind), scores.sentence) for each in heads] == [arcs for arcs, _ in expected]
    assert [tree.probability for tree in found] == pytest.approx([w / weights.total() for _, w in expected], rel=1e-5)
    ratios = [max(1, max(free.values()) / weight) for _, weight in expected]
    assert [tree.times_less_likely for tree in found] == pytest.approx(ratios, rel=1e-5)
    return found


@directed_kinds
@pytest.mark.parametrize("marks_are_leaves", [False, True])
@pytest.mark.parametrize(
    "constraints",
    [Constraints(), Constraints(annotated=((None, 2),), forbidden=((2, 1),), brackets=((0, 1),))],
    ids=["free", "held"],
)
def test_order_probability_and_ratio_agree(kind, marks_are_leaves, constraints):
    for seed, text in enumerate(["a , b", "a , b c", "a , b ; c", "a , b c .", "a , b c d ."]):
        check_readings(pair_scores(text, kind, seed, marks_are_leaves=marks_are_leaves), kind, constraints)


@directed_kinds
def test_a_reading_comes_once_though_either_of_two_marks_may_be_its_gate(kind):
    for seed in range(6):
        check_readings(pair_scores("a , ; b c", kind, seed), kind, Constraints(brackets=((1, 2),)))


def test_where_marks_are_leaves_no_reading_is_tried_in_vain(monkeypatch):
    scores, tried = pair_scores("a , b c ; d e f .", KINDS[2], marks_are_leaves=True), set()
    agreeing = TreeDistribution.agreeing

    def counted(trees, heads, among):
        tried.add(tuple(heads[among]))
        return agreeing(trees, heads, among)

    monkeypatch.setattr(TreeDistribution, "agreeing", counted)
    assert scores.ranked(Tree, 5)[0].heads == scores.best(Tree).heads
    assert len(tried) == 5


def test_readings_stay_in_order_when_the_search_is_cut_short(monkeypatch):
    monkeypatch.setattr(readings, "_SPARE_PAIRS", 0)
    found = pair_scores("a , b c ; d e f .", KINDS[3]).ranked(Tree, 8)
    chances = [tree.probability for tree in found]
    assert chances == sorted(chances, reverse=True)
    assert [tree.times_less_likely for tree in found] == pytest.approx([chances[0] / chance for chance in chances])


@directed_kinds
def test_a_chosen_root_is_stated_like_any_constraint(kind):
    scores = pair_scores("a b c d", kind)
    free = scores.best(Tree)
    root = (free.root + 1) % 4
    tree, weights = scores.best(Tree, root), weights_of(scores, kind, Constraints(annotated=((None, root),)))
    assert tree.probability == pytest.approx(max(weights.values()) / weights.total())
    best = max(weights_of(scores, kind, Constraints()).values())
    assert tree.times_less_likely == pytest.approx(best / max(weights.values()))
    assert f"# ssud_constraints = {'abcd'[root]} ({root + 1}) as the root\n" in tree.to_conllu()
    assert "times_less_likely" in tree.to_json()
    assert "given the constraints" in tree.alternatives(1)[0].to_svg()
    pinned = tree.constrained(forbid=[(0, 1)])
    held_to = [held_data(each.provenance.constraints)["heldTo"] for each in (free, tree, pinned)]
    assert held_to == [None, "your root", "your root and pins"]


@kinds
@pytest.mark.parametrize(
    "constraints",
    [Constraints(required=((0, 2), (1, 3))), Constraints(annotated=((0, 2), (1, 4), (None, 1)), brackets=((2, 3),))],
    ids=["pins", "heads"],
)
def test_edges_cross_if_they_must(kind, constraints):
    scores, crossing = pair_scores("a b c d e", kind), replace(kind, projective=False)
    found = scores.constrained(constraints).ranked(Tree, 2)
    expected = pair_scores("a b c d e", crossing).constrained(constraints).ranked(Tree, 2)
    assert [(t.edges, t.probabilities, t.standing) for t in found] == [
        (t.edges, t.probabilities, t.standing) for t in expected
    ]
    assert found[0].sentence.notes == (MAY_CROSS,) * kind.projective
    assert not scores.constrained(Constraints(required=((0, 2),))).best(Tree).sentence.notes


@kinds
def test_a_refusal_names_only_what_no_crossing_can_mend(kind):
    with pytest.raises(SSUDError, match=r"together: required: b [^;]*; forbidden: b [^;]*\)\.$"):
        pair_scores("a b c d", kind).constrained(Constraints(required=((0, 2), (1, 3)), forbidden=((1, 3),)))
