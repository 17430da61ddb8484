"""Best trees, rankings, marginals and constraints, against a list of all small trees."""

import functools
import itertools

import networkx
import numpy as np
import pytest

from ssud_core.decoding.decoders import arborescence, prim
from ssud_core.decoding.distribution import TreeDistribution, TreeKind
from ssud_core.syntax.constraints import Constraints

KINDS = [TreeKind(directed=d, projective=p) for d in (False, True) for p in (False, True)]
kinds = pytest.mark.parametrize("kind", KINDS, ids=str)
TEMPERATURE = 0.7


def random_scores(seed, size, kind):
    scores = np.random.default_rng(seed).normal(size=(size, size))
    return scores if kind.directed else (scores + scores.T) * (1 - np.eye(size))


@functools.cache
def rooted_trees(size, projective):
    found = []
    for heads in itertools.product(range(-1, size), repeat=size):
        arcs = [(head, word) for word, head in enumerate(heads)]
        if heads.count(-1) == 1 and all(h != w for h, w in arcs) and networkx.is_arborescence(networkx.DiGraph(arcs)):
            spans = [sorted(arc) for arc in arcs]
            if not projective or not any(a < c < b < d for a, b in spans for c, d in spans):
                found.append(heads)
    return found


def arcs_of(heads, kind):
    if kind.directed:
        return frozenset((word if head < 0 else head, word) for word, head in enumerate(heads))
    return frozenset(tuple(sorted((head, word))) for word, head in enumerate(heads) if head >= 0)


def edges_of(heads):
    return sorted(arcs_of(heads.tolist(), KINDS[0]))


def obeys(heads, kind, constraints):
    def has(head, word):
        return heads[word] == head or (not kind.directed and heads[head] == word)

    def is_subtree(first, last):
        inside = range(first, last + 1)
        tops = [word for word in inside if heads[word] not in inside]
        return len(tops) == 1 and all(h not in inside or h == tops[0] for w, h in enumerate(heads) if w not in inside)

    return (
        all(has(*pair) for pair in constraints.required)
        and not any(has(*pair) for pair in constraints.forbidden)
        and all(is_subtree(*span) for span in constraints.brackets)
        and all(heads[word] == (-1 if head is None else head) for head, word in constraints.annotated)
    )


def every_tree(scores, kind, constraints):
    """Each tree's arcs with its score, best first. An undirected tree obeys if it does from some root."""
    trees = {arcs_of(h, kind) for h in rooted_trees(len(scores), kind.projective) if obeys(h, kind, constraints)}
    return sorted(((arcs, sum(scores[d, h] for h, d in arcs)) for arcs in trees), key=lambda tree: -tree[1])


def random_constraints(seed, size):
    generator = np.random.default_rng(seed)

    def pairs(most):
        return tuple(tuple(generator.permutation(size)[:2].tolist()) for _ in range(generator.integers(most + 1)))

    brackets = sorted(tuple(sorted(pair)) for pair in pairs(2))
    nested = [(c, d) for c, d in brackets if not any(a < c <= b < d for a, b in brackets)]
    return Constraints(required=pairs(2), forbidden=pairs(2), brackets=tuple(nested))


def check(scores, kind, constraints):
    expected = every_tree(scores, kind, constraints)
    distribution = TreeDistribution(scores, kind, TEMPERATURE, constraints)
    assert distribution.is_empty == (not expected)
    if expected:
        ranked = list(itertools.islice(distribution.ranked(), 12))
        assert arcs_of(distribution.best(), kind) == expected[0][0]
        assert [arcs_of(heads, kind) for heads in ranked] == [arcs for arcs, _ in expected[:12]]
        chances = np.exp([score / TEMPERATURE for _, score in expected])
        chances /= chances.sum()
        marginals = np.zeros(scores.shape)
        for (arcs, _), chance in zip(expected, chances, strict=True):
            for head, word in arcs:
                marginals[word, head] += chance
        np.testing.assert_allclose(distribution.marginals, marginals + marginals.T * (not kind.directed), atol=1e-5)
        assert [distribution.probability(heads) for heads in ranked] == pytest.approx(chances[:12], abs=1e-5)
    return bool(expected)


@kinds
@pytest.mark.parametrize("size", [1, 2, 3, 4, 5])
def test_with_no_constraint(kind, size):
    for seed in range(3):
        assert check(random_scores(seed, size, kind), kind, Constraints())


@kinds
def test_required_and_forbidden_edges_and_brackets(kind):
    met = [check(random_scores(seed, 5, kind), kind, random_constraints(seed, 5)) for seed in range(40)]
    assert 15 < sum(met) < 40


@kinds
def test_annotated_heads_keep_their_direction_even_in_an_undirected_tree(kind):
    for seed, annotated in enumerate([((0, 1), (4, 3)), ((None, 2), (3, 4)), ((1, 0), (0, 1)), ((2, 0), (2, 4))]):
        scores, constraints = random_scores(seed, 5, kind), Constraints(annotated=annotated)
        found = [
            arcs_of(heads, kind)
            for heads in itertools.islice(TreeDistribution(scores, kind, None, constraints).ranked(), 8)
        ]
        assert found == [arcs for arcs, _ in every_tree(scores, kind, constraints)[:8]]


@pytest.mark.parametrize("kind", KINDS[2:], ids=str)
def test_readings_of_some_words_pool_the_heads_of_the_others(kind):
    scores, among, pooled = random_scores(0, 4, kind), [0, 1, 3], {}
    for arcs, score in every_tree(scores, kind, Constraints()):
        reading = frozenset(arc for arc in arcs if arc[1] in among)
        pooled[reading] = pooled.get(reading, 0) + np.exp(score / TEMPERATURE)
    distribution = TreeDistribution(scores, kind, TEMPERATURE)
    found = [distribution.probability(heads, among) for heads in distribution.ranked(among)]
    assert found == pytest.approx(np.array(list(pooled.values())) / sum(pooled.values()), abs=1e-5)


@kinds
@pytest.mark.parametrize("constraints", [Constraints(), Constraints(required=((1, 2),))], ids=["free", "pinned"])
def test_margins_and_rivals(kind, constraints):
    scores = random_scores(1, 5, kind)
    trees, distribution = every_tree(scores, kind, constraints), TreeDistribution(scores, kind, None, constraints)
    edges = edges_of(distribution.best())
    rivals = dict(zip(edges, distribution.rivals(edges), strict=True))
    for pair in (itertools.permutations if kind.directed else itertools.combinations)(range(5), 2):
        having, lacking = (next((tree for tree in trees if (pair in tree[0]) == has), None) for has in (True, False))
        margin = having and lacking and pytest.approx(having[1] - lacking[1], abs=1e-6)
        assert distribution.margin(pair) == margin
        if pair in trees[0][0]:
            rival = rivals[tuple(sorted(pair))]
            assert (rival and rival.margin) == margin
            assert not rival or {rival.edge, rival.edge[::-1]} & (lacking[0] - trees[0][0])


@kinds
def test_marginals_hold_for_long_sentences_with_scores_far_apart(kind):
    distribution = TreeDistribution(300 * random_scores(0, 60, kind), kind, 1.0)
    assert distribution.marginals.sum() == pytest.approx(60 if kind.directed else 2 * 59, abs=1e-3)
    assert np.median([distribution.marginals[d, h] for h, d in distribution.arcs(distribution.best())]) > 0.999


def test_prim_and_edmonds_equal_networkx():
    for seed in range(8):
        weights, scores = random_scores(seed, 25, KINDS[0]), random_scores(seed, 25, KINDS[2])
        expected = networkx.maximum_spanning_tree(networkx.from_numpy_array(weights))
        assert edges_of(prim(weights[None])[0]) == sorted(tuple(sorted(pair)) for pair in expected.edges)
        graph = networkx.DiGraph()
        graph.add_weighted_edges_from((-1, d, s - 999) if d == h else (h, d, s) for (d, h), s in np.ndenumerate(scores))
        heads = {word: head for head, word in networkx.maximum_spanning_arborescence(graph).edges}
        assert arborescence(scores[None])[0].tolist() == [heads[word] for word in range(25)]


def test_ties_go_to_earlier_words():
    assert edges_of(prim(np.ones((1, 4, 4)))[0]) == [(0, 1), (0, 2), (0, 3)]


def test_a_root_that_only_steers_orders_the_trees_but_is_in_no_score():
    kind = TreeKind(directed=True, scores_root=False)
    distribution = TreeDistribution(np.array([[0.0, -3], [-2, -1e4]]), kind)
    assert [(heads.tolist(), distribution.score(heads)) for heads in distribution.ranked()] == [
        ([-1, 0], -2),
        ([1, -1], -3),
    ]
    assert distribution.margin((0, 1)) == distribution.rivals([(0, 1)])[0].margin == 1


@kinds
def test_a_rival_keeps_to_the_brackets(kind):
    constraints = Constraints(brackets=((1, 3),))
    for seed in range(5):
        scores = random_scores(seed, 5, kind)
        (best, top), *others = every_tree(scores, kind, constraints)
        arcs = [(head, word) for head, word in best if head != word]
        rivals = TreeDistribution(scores, kind, None, constraints).rivals([tuple(sorted(arc)) for arc in arcs])
        expected = [top - next(score for other, score in others if arc not in other) for arc in arcs]
        assert [rival.margin for rival in rivals] == pytest.approx(expected)
