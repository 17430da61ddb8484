import numpy as np
import pytest
from scipy import stats

from ssud_core import read_treebank
from ssud_core.metrics.alignment import Comparison
from ssud_core.metrics.attachment import Tally, gold_tree
from ssud_core.metrics.intervals import mean_interval, paired_bootstrap, wilson, with_interval
from tests.helpers import INPUTS, tree_of


def test_counts_by_relation_distance_and_adjacency():
    gold = gold_tree(next(read_treebank(INPUTS / "bad-gold.conllu")))  # Owls-hunt, hunt-mice, small-mice
    tally = Tally()
    assert tally.add(tree_of(gold.sentence, [(0, 1), (0, 2), (1, 3)]), gold) == 2
    assert tally.summary() == pytest.approx(
        {
            "uuas": 200 / 3,
            "adjacent_recall": 50,
            "adjacent_precision": 100,
            "non_adjacent_recall": 100,
            "non_adjacent_precision": 50,
        }
    )
    assert {row["relation"]: row["recall"] for row in tally.recall_by("relation")} == {
        "nsubj": 100,
        "obj": 100,
        "amod": 0,
    }
    assert [tuple(row.values()) for row in tally.recall_by("distance")] == [(1, 2, 50), (2, 1, 100)]


def test_intervals_agree_with_scipy():
    for hits, count in ((0, 5), (7, 20), (30, 30)):
        expected = stats.binomtest(hits, count).proportion_ci(method="wilson")
        assert wilson(hits, count) == pytest.approx([100 * bound for bound in expected], abs=1e-4)
    generator = np.random.default_rng(1)
    gains, totals = generator.integers(-2, 4, 300), generator.integers(5, 30, 300)
    expected = stats.bootstrap(
        (gains, totals), lambda a, b: 100 * a.sum() / b.sum(), paired=True, method="percentile", rng=1
    )
    assert paired_bootstrap([gains], totals)[0] == pytest.approx(tuple(expected.confidence_interval), abs=0.1)


def test_a_minimal_pair_of_unequal_length_is_aligned():
    comparison = Comparison([tree_of("The horse raced past."), tree_of("The pony that was raced past.")])
    assert comparison.columns == [[0, 0], [1, 1], [None, 2], [None, 3], [2, 4], [3, 5], [4, 6]]
    assert (comparison.shared(0, 1), comparison.differing(0)) == (2, {(1, 2)})
    assert comparison.differences()[0] == ("horse/pony (2)", "that (3)", [False, True])


def test_the_interval_of_a_mean_is_scipys_and_needs_values_that_vary():
    values = np.random.default_rng(1).exponential(size=40)
    expected = stats.bootstrap([values], np.mean, method="percentile", rng=0).confidence_interval
    assert mean_interval(values) == pytest.approx(tuple(expected), abs=0.02)
    assert mean_interval([3.0]) == mean_interval([1, 1, 1]) == (None, None)
    assert with_interval(3, *mean_interval([3.0]), "+.1f") == "+3.0 (no interval)"
    assert with_interval(1, -0.25, 2, ".2f") == "1.00 (-0.25 to 2.00)"
