import pickle
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from ssud_core import Sentence, Tree
from ssud_core.base.settings import Settings
from ssud_core.decoding.batch import batches
from ssud_core.decoding.distribution import TreeDistribution, TreeKind
from ssud_core.running.corpus import score_chunk
from ssud_core.running.pipeline import Pipeline
from ssud_core.syntax.constraints import Constraints
from tests.decoding.test_distribution import KINDS, TEMPERATURE, arcs_of, chances_of, random_scores

DIRECTED = TreeKind(directed=True, projective=True)


@pytest.fixture
def calls(monkeypatch):
    """How often a stack is decoded or summed over from now on."""
    counts = Counter()

    def count(name):
        original = getattr(TreeKind, name)

        def counted(kind, stack):
            counts[name] += 1
            return original(kind, stack)

        monkeypatch.setattr(TreeKind, name, counted)

    count("decode"), count("sums")
    return counts


@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_a_batch_gives_what_each_gives_alone_in_a_few_calls(kind, calls):
    asked = {}
    for seed, size in enumerate([1, 2, *np.random.default_rng(0).integers(1, 14, 30)]):
        among = [None, range(size - 1), range(0, size, 2)][seed % 3]
        asked[TreeDistribution(4 * random_scores(seed, size, kind).astype(np.float32), kind, 0.7)] = among
    expected = [(each.best(), each.marginals, each.probability(each.best(), asked[each])) for each in asked]
    fresh = {replace(each): among for each, among in asked.items()}
    calls.clear()
    found = batches(fresh)
    for (each, among), (heads, marginals, probability) in zip(fresh.items(), expected, strict=True):
        np.testing.assert_array_equal(found[each].best(each), heads)
        np.testing.assert_allclose(found[each].marginals(each), marginals, atol=1e-9)
        assert found[each].probability(each, heads, among) == pytest.approx(probability, rel=1e-6)
    assert calls == {"decode": 2, "sums": 4}


@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_padding_adds_no_tree_and_changes_none(kind):
    many = [TreeDistribution(random_scores(size, size, kind) - 3, kind, TEMPERATURE) for size in (1, 2, 3, 4, 5, 9)]
    batch = batches(dict.fromkeys(many))[many[0]]
    for each in many[:-1]:
        chances, heads = chances_of(each.scores, kind, Constraints()), batch.best(each)
        assert chances[arcs_of(heads, kind)] == max(chances.values())
        assert batch.probability(each, heads, None) == pytest.approx(max(chances.values()))
        for head, word in each.arcs(heads):
            arc = (head, word) if kind.directed else tuple(sorted((head, word)))
            assert batch.marginals(each)[word, head] == pytest.approx(sum(chances[t] for t in chances if arc in t))


@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_ties_fall_as_they_do_alone(kind):
    many = [TreeDistribution(random_scores(size, size, kind).round(), kind) for size in range(1, 15)]
    found = batches(dict.fromkeys(many))
    assert [found[each].best(each).tolist() for each in many] == [each.best().tolist() for each in many]


def test_other_trees_and_other_distributions_get_their_own_answers():
    free = TreeDistribution(random_scores(1, 5, DIRECTED), DIRECTED, 1.0)
    head, word = next((head, word) for head, word in free.arcs(free.best()) if head != word)
    barred, hotter = free.given(Constraints(forbidden=((head, word),))), replace(free, temperature=3.0)
    found = batches(dict.fromkeys([free, barred, hotter]))
    batch = found[free]
    assert barred not in found
    assert batch.best(barred)[word] != head == batch.best(free)[word]
    assert batch.marginals(barred)[word, head] == 0
    np.testing.assert_allclose(found[hotter].marginals(hotter), hotter.marginals)
    for heads, among in ((barred.best(), None), (free.best(), [word])):
        assert batch.probability(free, heads, among) == free.probability(heads, among)


def test_a_batch_solves_only_what_it_is_asked(calls):
    trees = TreeDistribution(random_scores(0, 5, DIRECTED), DIRECTED, 1.0)
    batches({trees: [0, 1]})[trees].best(trees)
    assert calls == {"decode": 1}


def chain_grids():
    sentences = [Sentence.from_words("Old owls hunt small mice".split()[:size]) for size in (5, 2, 4)]
    return score_chunk(Pipeline(Settings(method="chain"), None), sentences, [(None, None)])


def test_a_chunk_is_decoded_once_and_only_when_asked_even_in_another_process(calls):
    grids = pickle.loads(pickle.dumps(chain_grids()))
    assert not calls
    edges = [grid.tree((None, None)).edges for grid in grids]
    assert edges == [tuple((word, word + 1) for word in range(size - 1)) for size in (5, 2, 4)]
    assert calls == {"decode": 1}


def test_readings_decode_the_unconstrained_best_tree_once(calls):
    scores = chain_grids()[0].cells[None, None].constrained(Constraints(required=((0, 2),)))
    calls.clear()
    readings = scores.ranked(Tree, 4)
    assert [tree.score_lost for tree in readings] == [1, 1, 2, 2]
    assert calls == {"decode": 4 + 1}
