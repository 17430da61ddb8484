from dataclasses import replace

import numpy as np
import pytest

from ssud_core.decoding import distribution
from ssud_core.decoding.distribution import TreeDistribution, TreeKind, solve_together
from ssud_core.syntax.constraints import Constraints

KIND = TreeKind(directed=True, projective=True)


def test_solving_together_gives_what_each_gives_alone_and_leaves_nothing_to_do(monkeypatch):
    generator, asked = np.random.default_rng(0), []
    for size in [1, 2, *generator.integers(1, 14, 30)]:
        scores = generator.normal(-3, 4, (size, size)).astype(np.float32)
        among = [None, list(range(size - 1)), list(range(0, size, 2))][len(asked) % 3]
        asked.append((TreeDistribution(scores, KIND, generator.uniform(0.5, 2)), among))
    alone = [(replace(each), among) for each, among in asked]
    expected = [(each.best(), each.marginals, each.probability(each.best(), among)) for each, among in alone]
    solve_together(asked)
    for name in ("eisner", "projective_sums"):
        monkeypatch.delattr(distribution, name)
    for (each, among), (heads, marginals, probability) in zip(asked, expected, strict=True):
        np.testing.assert_array_equal(each.best(), heads)
        np.testing.assert_allclose(each.marginals, marginals, atol=1e-9)
        assert each.probability(heads, among) == pytest.approx(probability, rel=1e-6)


def test_constraints_hold_whether_they_come_before_or_after():
    free = TreeDistribution(np.random.default_rng(1).normal(size=(5, 5)), KIND, 1.0)
    head, word = next((head, word) for head, word in replace(free).arcs(replace(free).best()) if head != word)
    barred = Constraints(forbidden=((head, word),))
    before = free.given(barred)
    solve_together([(free, None), (before, None)])
    for each in (before, free.given(barred)):
        assert each.best()[word] != head == free.best()[word]
        assert each.marginals[word, head] == 0
