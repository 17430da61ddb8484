from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ssud_core import Sentence, Tree
from ssud_core.decoding.distribution import TreeDistribution, TreeKind
from ssud_core.decoding.pair_scores import PairScores
from ssud_core.syntax.edits import Edits
from ssud_core.syntax.pins import held_pins
from ssud_core.syntax.provenance import Provenance
from tests.helpers import random_parser_scores, sentences_of

SENTENCE = Sentence.from_words(["a", "b", ",", "c", "d", "e"])
PAIRS = st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), max_size=9).map(tuple)


def held(**edits):
    return held_pins(Edits(**edits), SENTENCE, SENTENCE.content)


def undirected(sentence, matrix, projective=False):
    trees = TreeDistribution(matrix + matrix.T, TreeKind(projective=projective))
    return PairScores(sentence=sentence, span=sentence.content, distribution=trees, provenance=Provenance())


@pytest.mark.parametrize(
    ("edits", "kept", "why"),
    [
        ({"pinned": ((0, 1), (4, 5), (3, 1))}, ((4, 5), (3, 1)), "a word has one head, and there is c → b"),
        (
            {"pinned": ((0, 1), (4, 5), (1, 3), (3, 0))},
            ((4, 5), (1, 3), (3, 0)),
            "it would close a circle with c → a and b → c",
        ),
        ({"pinned": ((0, 1), (4, 5)), "root": 1}, ((4, 5),), "b is the root"),
    ],
)
def test_only_the_earlier_of_conflicting_pins_gives_way_and_its_label_with_it(edits, kept, why):
    found = held(**edits, labels=((5, "obj"),))
    assert (found.edits.pinned, found.edits.labels) == (kept, ((5, "obj"),))
    assert found.conflicts == [f"The pin a → b gave way: {why}."]


def test_the_ban_that_would_leave_no_tree_gives_way():
    found = held(forbidden=((0, 1), (0, 3), (4, 0), (0, 5)))
    assert found.edits.forbidden == ((0, 3), (4, 0), (0, 5))
    assert found.conflicts == ["Forbidding a – b gave way: no tree would be left."]


def test_right_to_left_and_repeated_words_are_named_so_that_arrows_can_be_read():
    sentence = Sentence.from_words(["ילד", "x", "x"])
    [conflict] = held_pins(Edits(pinned=((0, 1),), root=1), sentence, range(3)).conflicts
    assert conflict == "The pin \u200e\u2068ילד\u2069\u200e → x (2) gave way: x (2) is the root."


@given(PAIRS, PAIRS, st.none() | st.integers(0, 6), st.sampled_from(["directed", "undirected", "projective"]))
def test_every_kind_of_tree_meets_what_is_held_and_points_as_pinned(pinned, forbidden, root, kind):
    matrix = np.random.default_rng(0).normal(size=(5, 5))
    scores = (
        random_parser_scores(SENTENCE) if kind == "directed" else undirected(SENTENCE, matrix, kind == "projective")
    )
    edits = held_pins(Edits(pinned=pinned, forbidden=forbidden, root=root), SENTENCE, scores.span).edits
    tree = scores.held_to(edits).best(Tree)
    assert all(tree.heads[word] == head for head, word in edits.pinned)
    assert not any(tuple(sorted(pair)) in tree.edges for pair in edits.forbidden)
    assert edits.root in (None, tree.root)


def test_an_undirected_tree_is_exported_with_its_pin_as_it_was_pinned():
    sentence = Sentence.from_words("Flying planes can crash".split(), ["VERB", "NOUN", "AUX", "VERB"])
    chain = undirected(sentence, np.eye(4, k=1))
    assert chain.best(Tree).heads == (None, 0, 1, 2)
    conllu = chain.held_to(Edits(pinned=((1, 0),))).best(Tree).to_conllu()
    assert [word.head for word in sentences_of(conllu)[0].words] == ["2", "3", "4", "0"]
    assert "# ssud_direction = not induced; edges point as the pins require\n" in conllu


def test_a_chosen_label_stands_and_the_others_make_way():
    scores = random_parser_scores(Sentence.from_words(list("abc")))
    wants_subjects = np.zeros_like(scores.labels.arcs)
    wants_subjects[..., scores.labels.names.index("nsubj")] = 5
    scores = replace(scores, labels=replace(scores.labels, arcs=wants_subjects))
    for word, other in ((0, 2), (2, 0)):
        tree = scores.held_to(Edits().with_head(other, 1).with_label(word, 1, "nsubj:pass")).best(Tree)
        assert tree.relations[word] == "nsubj:pass"
        assert not tree.relations[other].startswith("nsubj")
        assert "labelled nsubj:pass" in tree.settings["constraints"]
