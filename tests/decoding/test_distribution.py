"""Best trees, rankings, marginals and constraints, against a list of all small trees."""

import functools
import itertools
import tracemalloc
from dataclasses import replace

import networkx
import numpy as np
import pytest

from ssud_core.base.settings import MAX_WORDS_AND_PUNCTUATION
from ssud_core.decoding import bracket_sums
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
def rooted_trees(size, kind):
    """An undirected tree may be rooted at any word, even one under an arc."""
    found = []
    for heads in itertools.product(range(-1, size), repeat=size):
        tops = range(size)
        for _ in heads:
            tops = [top if top < 0 else heads[top] for top in tops]
        if heads.count(-1) == 1 and max(tops) < 0:
            spans = [sorted((head, word)) for word, head in enumerate(heads) if head >= 0 or kind.directed]
            if not kind.projective or not any(a < c < b < d for a, b in spans for c, d in spans):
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
    trees = {arcs_of(h, kind) for h in rooted_trees(len(scores), kind) if obeys(h, kind, constraints)}
    return sorted(((arcs, sum(scores[d, h] for h, d in arcs)) for arcs in trees), key=lambda tree: -tree[1])


def random_constraints(seed, size):
    generator = np.random.default_rng(seed)

    def pairs(most):
        return tuple(tuple(generator.permutation(size)[:2].tolist()) for _ in range(generator.integers(most + 1)))

    brackets = sorted(tuple(sorted(pair)) for pair in pairs(2))
    nested = [(c, d) for c, d in brackets if not any(a < c <= b < d for a, b in brackets)]
    return Constraints(required=pairs(2), forbidden=pairs(2), brackets=tuple(nested))


def constraints_from_a_tree(seed, size):
    """Some of each sort, with a root half of the time. One tree that may cross obeys them all."""
    generator = np.random.default_rng(seed)
    trees = rooted_trees(size, KINDS[2])
    spans = [span for span in itertools.combinations(range(size), 2) if span != (0, size - 1)]
    fitting = []
    while not fitting:
        heads = trees[generator.integers(len(trees))]
        fitting = [span for span in spans if obeys(heads, KINDS[2], Constraints(brackets=(span,)))]

    def some(items, least, most):
        return tuple(items[n] for n in generator.permutation(len(items))[: generator.integers(least, most + 1)])

    arcs = [(head, word) for word, head in enumerate(heads) if head >= 0]
    others = [(a, b) for a, b in itertools.permutations(range(size), 2) if heads[a] != b and heads[b] != a]
    brackets = some(fitting, 1, 3)
    return Constraints(
        required=some(arcs, 0, 1),
        forbidden=some(others, 0, 2),
        brackets=tuple((c, d) for c, d in brackets if not any(a < c <= b < d for a, b in brackets)),
        annotated=some(arcs, 0, 2) + some([(None, heads.index(-1))], 0, 1),
    )


def chances_of(scores, kind, constraints):
    """An undirected tree's take filled-in heads only as edges."""
    if not kind.directed:
        edges = tuple(arc for arc in constraints.annotated if arc[0] is not None)
        constraints = replace(constraints, required=constraints.required + edges, annotated=())
    weights = {arcs: np.exp(score / TEMPERATURE) for arcs, score in every_tree(scores, kind, constraints)}
    total = sum(weights.values())
    return {arcs: weight / total for arcs, weight in weights.items()}


def check(scores, kind, constraints):
    expected = [arcs for arcs, _ in every_tree(scores, kind, constraints)]
    distribution = TreeDistribution(scores, kind, TEMPERATURE, constraints)
    assert distribution.is_empty == (not expected)
    if expected:
        ranked = list(itertools.islice(distribution.ranked(), 12))
        assert arcs_of(distribution.best(), kind) == expected[0]
        assert [arcs_of(heads, kind) for heads in ranked] == expected[:12]
        assert all(obeys(heads, kind, constraints) for heads in ranked)
        chances, marginals = chances_of(scores, kind, constraints), np.zeros(scores.shape)
        for arcs, chance in chances.items():
            for head, word in arcs:
                marginals[word, head] += chance
        np.testing.assert_allclose(distribution.marginals, marginals + marginals.T * (not kind.directed), atol=1e-6)
        found = [distribution.probability(heads) for heads in ranked]
        assert found == pytest.approx([chances[arcs] for arcs in expected[:12]], abs=1e-6)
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
@pytest.mark.parametrize("size", [3, 4, 5, 6])
def test_roots_filled_in_heads_edges_and_brackets_together(kind, size):
    met = [check(random_scores(seed, size, kind), kind, constraints_from_a_tree(seed, size)) for seed in range(16)]
    assert sum(met) > 8 if kind.projective else all(met)


@kinds
def test_any_root_or_filled_in_head_with_any_bracket(kind):
    heads = [(None, word) for word in range(4)] + list(itertools.permutations(range(4), 2))
    for seed, (head, bracket) in enumerate(itertools.product(heads, itertools.combinations(range(4), 2))):
        check(random_scores(seed, 4, kind), kind, Constraints(annotated=(head,), brackets=(bracket,)))


@kinds
def test_annotated_heads_keep_their_direction_even_in_an_undirected_tree(kind):
    cases = [((0, 1), (4, 3)), ((None, 2), (3, 4)), ((2, 0), (2, 4)), ((1, 0), (0, 1)), ((0, 1), (2, 1))]
    met = [check(random_scores(seed, 5, kind), kind, Constraints(annotated=case)) for seed, case in enumerate(cases)]
    assert met == [True, True, True, False, False]


@kinds
def test_only_a_directed_projective_tree_cannot_have_its_root_under_an_arc(kind):
    constraints = Constraints(annotated=((None, 1), (1, 0), (0, 2)))
    assert check(random_scores(0, 4, kind), kind, constraints) != (kind.directed and kind.projective)


@kinds
@pytest.mark.parametrize("brackets", [((0, 1), (2, 3), (4, 5)), ((0, 4), (0, 1), (2, 4), (3, 4))], ids=str)
def test_brackets_side_by_side_and_nested(kind, brackets):
    assert check(random_scores(0, 6, kind), kind, Constraints(brackets=brackets))


@kinds
def test_two_long_brackets_take_little_memory(kind):
    distribution = TreeDistribution(random_scores(0, 83, kind), kind, 1.0, Constraints(brackets=((1, 40), (42, 81))))
    tracemalloc.start()
    marginals = distribution.marginals
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6
    assert marginals.sum() == pytest.approx(83 if kind.directed else 2 * 82)
    assert marginals[1:41, 1:41][~np.eye(40, dtype=bool)].sum() == pytest.approx(39 if kind.directed else 2 * 39)


@kinds
def test_with_too_many_combinations_of_gates_the_likeliest_stand_for_all(kind, monkeypatch):
    constraints = Constraints(brackets=((0, 2), (3, 5), (6, 8), (9, 11)))
    exact = TreeDistribution(4 * random_scores(0, 13, kind), kind, 1.0, constraints)
    total, marginals = exact.log_partition, exact.marginals
    monkeypatch.setattr(bracket_sums, "_MAX_WORK", 1)
    rough = replace(exact)
    assert total - 0.2 < rough.log_partition < total
    np.testing.assert_allclose(rough.marginals, marginals, atol=0.2)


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


@pytest.mark.parametrize("root_bonus", [-5, 0, 5])
def test_edmonds_finds_the_best_tree_however_many_words_want_the_root_and_with_ties(root_bonus):
    stack = np.stack([random_scores(seed, 5, KINDS[2]).round(seed % 2) + root_bonus * np.eye(5) for seed in range(60)])
    for scores, heads in zip(stack, arborescence(stack), strict=True):
        totals = dict(every_tree(scores, KINDS[2], Constraints()))
        assert totals[arcs_of(heads.tolist(), KINDS[2])] == pytest.approx(max(totals.values()))


def test_edmonds_contracts_the_longest_sentence_one_word_at_a_time():
    words = np.arange(MAX_WORDS_AND_PUNCTUATION)
    scores = -np.abs(words[:, None] - words) - np.diag(np.where(words == words[-1], 1e3, 1e4))
    assert arborescence(scores[None])[0].tolist() == [*words[1:], -1]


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
