from dataclasses import replace

import pytest

from ssud_core import Sentence, read_treebank
from ssud_core.io.text import read_text
from ssud_core.metrics.alignment import Comparison, align, is_same_text
from ssud_core.metrics.attachment import gold_tree
from ssud_core.sentence import Range
from tests.helpers import INPUTS, tree_of

GOLD = gold_tree(next(read_treebank(INPUTS / "bad-gold.conllu")))  # Owls-hunt, hunt-mice, small-mice


@pytest.mark.parametrize(
    ("one", "other", "columns"),
    [
        ("John loves Mary .", "Mary loves John .", "John/Mary loves/loves Mary/John ./."),
        ("the dog bit the old man", "the man bit the old dog", "the/the dog/man bit/bit the/the old/old man/dog"),
        ("Often John sleeps", "John often sleeps", "Often/- John/John -/often sleeps/sleeps"),
        ("Dogs bark .", "Dogs bark loudly", "Dogs/Dogs bark/bark ./- -/loudly"),
    ],
)
def test_words_line_up_by_the_fewest_changes(one, other, columns):
    sentences = [one.split(), other.split()]
    named = (("-" if p is None else s[p] for s, p in zip(sentences, c, strict=True)) for c in align(sentences))
    assert " ".join(map("/".join, named)) == columns


def test_swapped_arguments_have_the_same_tree():
    comparison = Comparison([tree_of("John loves Mary."), tree_of("Mary loves John.")])
    assert (comparison.shared(0, 1), comparison.differences()) == (2, [])


def test_the_same_text_may_be_split_otherwise():
    [typed] = read_text("I sent an e-mail.")
    assert is_same_text(typed, Sentence.from_words(["i", "sent", "an", "e-mail"]))
    assert not is_same_text(typed, Sentence.from_words(["I", "sent", "an", "e-book", "."]))
    expanded = replace(Sentence.from_words(["de", "le", "pain"]), ranges=(Range(0, 1, ("1-2", "du", *"_" * 8)),))
    assert is_same_text(expanded, Sentence.from_words(["du", "pain"]))


def test_beside_gold_an_arc_is_marked_only_if_it_is_wrong():
    right, chain, other = tree_of(GOLD.sentence, [(0, 1), (1, 3), (2, 3)]), tree_of(GOLD.sentence), tree_of("It is so.")
    comparison = Comparison([right, chain, other, GOLD])
    assert [comparison.differing(number) for number in range(4)] == [set(), {(1, 2)}, set(), {(1, 3)}]
    assert {n: m.text() for n, m in comparison.markings.items()} == {0: "3 of 3 gold edges", 1: "2 of 3 gold edges"}


def test_a_directed_arc_that_points_backwards_is_wrong():
    backwards = replace(tree_of(GOLD.sentence, GOLD.edges, labels=GOLD.labels), root=0)
    marking = Comparison([backwards, GOLD]).markings[0]
    assert (marking.wrong, marking.text()) == ({(0, 1)}, "3 of 3 gold edges, 1 of them backwards")
