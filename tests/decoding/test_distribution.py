import functools
import itertools

import networkx
import numpy as np
import pytest

from ssud_core.decoding.decoders import arborescence, edges_of, eisner, prim
from ssud_core.decoding.distribution import TreeDistribution, TreeKind


def symmetric(seed, size):
    weights = np.random.default_rng(seed).normal(size=(size, size))
    weights = weights + weights.T
    np.fill_diagonal(weights, 0)
    return weights


@functools.cache
def every_tree(size, projective=False):
    """Every rooted tree, as heads."""
    found = []
    for heads in itertools.product(range(-1, size), repeat=size):
        arcs = [(head, word) for word, head in enumerate(heads)]
        if heads.count(-1) == 1 and networkx.is_arborescence(networkx.DiGraph(arcs)) and all(h != w for h, w in arcs):
            spans = [sorted(arc) for arc in arcs]
            if not projective or not any(a < c < b < d for a, b in spans for c, d in spans):
                found.append(heads)
    return found


def total(scores, heads):
    return sum(scores[word, word if head < 0 else head] for word, head in enumerate(heads))


@pytest.mark.parametrize("size", [1, 2, 3, 4, 5])
def test_decoders_find_the_best_of_every_small_tree(size):
    for seed in range(10):
        weights, scores = symmetric(seed, size), np.random.default_rng(seed).normal(size=(size, size))
        assert total(weights, prim(weights[None])[0]) == pytest.approx(max(total(weights, t) for t in every_tree(size)))
        assert tuple(eisner(scores[None])[0]) == max(every_tree(size, True), key=lambda t: total(scores, t))
        rooted = [tree for tree in every_tree(size) if tree[scores.diagonal().argmax()] == -1]
        assert tuple(arborescence(scores[None])[0]) == max(rooted, key=lambda t: total(scores, t))


def test_prim_equals_networkx():
    stack = np.stack([symmetric(seed, 30) for seed in range(20)])
    for weights, heads in zip(stack, prim(stack), strict=True):
        expected = networkx.maximum_spanning_tree(networkx.from_numpy_array(weights))
        assert edges_of(heads) == sorted(tuple(sorted(pair)) for pair in expected.edges)


def test_ties_go_to_earlier_words():
    assert edges_of(prim(np.ones((1, 4, 4)))[0]) == [(0, 1), (0, 2), (0, 3)]


@pytest.mark.parametrize("decode", [prim, eisner])
@pytest.mark.parametrize("seed", range(4))
def test_margins_and_rivals_by_enumeration(decode, seed):
    weights = symmetric(seed, 5)
    trees = [(total(weights, heads), edges_of(np.array(heads))) for heads in every_tree(5, decode is eisner)]
    distribution = TreeDistribution(weights, TreeKind(projective=decode is eisner))
    edges = edges_of(distribution.best())
    found = dict(zip(edges, distribution.rivals(edges), strict=True))
    for pair in itertools.combinations(range(5), 2):
        having, lacking = (max(tree for tree in trees if (pair in tree[1]) == has) for has in (True, False))
        assert distribution.margin(pair) == pytest.approx(having[0] - lacking[0])
        if pair in found:
            assert found[pair].margin == pytest.approx(having[0] - lacking[0])
            assert found[pair].edge in set(lacking[1]) - set(edges)
