"""Probabilities, other readings, constraints and movers, as users reach them."""

import json
import math

import numpy as np
import pytest

from ssud_core import Parser, Sentence, SSUDError, Tree, read_treebank
from ssud_core.metrics.attachment import gold_tree
from ssud_core.metrics.calibration import Reliability
from ssud_core.syntax.plain_tree import PlainTree
from tests.helpers import EXAMPLE, INPUTS, assert_valid, rows_of, sentences_of

TELESCOPE = "I saw the man with the telescope."
DRAFT = INPUTS / "partly-annotated.conllu"
slow = pytest.mark.slow


@pytest.fixture(scope="module")
def tree():
    return Parser(method="weighted").parse(TELESCOPE)


@slow
def test_both_attachments_are_among_the_first_five_readings(tree):
    readings = tree.alternatives(5)
    assert (readings[0].heads, readings[0].probability) == (tree.heads, tree.probability)
    assert {1, 3} <= {reading.heads[6] for reading in readings}
    assert len({reading.heads[:7] for reading in readings}) == 5
    assert [reading.rank for reading in readings] == [1, 2, 3, 4, 5]
    assert 0.5 < sum(reading.probability for reading in readings) <= 1 + 1e-6
    for reading in readings:
        assert reading.probability <= min(reading.probabilities[pair] for pair in reading.edges if 7 not in pair) + 1e-6


@slow
def test_a_pinned_edge_gives_the_best_reading_that_has_it_and_says_what_it_cost(tree):
    head = 1 + 3 - tree.heads[6]
    held, reading = tree.constrained(require=[(head, 6)]), next(t for t in tree.alternatives(5) if t.heads[6] == head)
    assert held.heads == reading.heads == tree.constrained(forbid=[(tree.heads[6], 6)]).heads
    assert held.times_less_likely == pytest.approx(reading.times_less_likely)
    assert held.times_less_likely == pytest.approx(math.exp(held.score_lost / held.provenance.temperature))
    assert held.probabilities[head, 6] == pytest.approx(1)
    assert "as the head of telescope (7)\n" in held.to_conllu()
    assert "constraints" in held.to_svg()
    assert_valid(held.to_conllu())


@slow
def test_under_ensembles_unseating_the_verb_costs_only_what_the_edges_lose():
    free = Parser(method="ensembles").parse("The dog chased the cat.", k=0)
    held = free.constrained(require=[(0, 2)])
    assert free.root == 2 != held.root
    assert 0 < held.score_lost == pytest.approx(sum(free.scores.values()) - sum(held.scores.values()))


@slow
@pytest.mark.parametrize(
    ("constraints", "message"),
    [
        (
            {"require": [(1, 0), (3, 2), (1, 2)]},
            r"these together: required: man \(4\) as the head of the \(3\); required: saw",
        ),
        ({"require": [(1, 3)], "forbid": [(1, 3)]}, "required: saw.*; forbidden: saw"),
        ({"require": [(0, 2), (1, 3)], "brackets": [(2, 3)]}, "No tree can meet"),
        ({"brackets": [(0, 3), (2, 5)]}, "overlap"),
        ({"require": [(1, 1)]}, "two different words"),
        ({"require": [(1, 8)]}, "from 0 to 7"),
        ({"require": (1, 2)}, "list of pairs"),
    ],
)
def test_what_no_tree_can_meet_is_named(tree, constraints, message):
    with pytest.raises(SSUDError, match=message):
        tree.constrained(**constraints)


@slow
@pytest.mark.parametrize("options", [["--k", 0], ["--recipe", "tuned", "--k", 0], ["--method", "weighted"]], ids=str)
def test_filled_in_heads_and_typed_brackets(ssud, options):
    kept = ssud("parse", DRAFT, "--constrain", *options)
    claws = sentences_of(kept.out)[0].words[4]
    assert (claws.head, claws.deprel, kept.err) == ("3", "nmod", "")
    assert_valid(kept.out)
    assert "have been replaced" in ssud("parse", DRAFT, *options).err
    whole = sentences_of(ssud("parse", EXAMPLE, "--constrain", *options).out)
    assert [gold_tree(s).heads for s in whole] == [gold_tree(s).heads for s in read_treebank(EXAMPLE)]
    for text in ("I saw [the man with the telescope]", "I [VP saw the man] with the telescope"):
        [found] = json.loads(ssud("parse", "--text", text, "--constrain", "--format", "json", *options).out)[
            "sentences"
        ]
        words = found["words"]
        inside = range(words.index("the"), words.index("telescope") + 1) if "[" in words else range(1, 4)
        leaving = [pair for pair in found["edges"] if (pair[0] in inside) != (pair[1] in inside)]
        assert len({word for pair in leaving for word in pair if word in inside}) == 1
        assert "as a subtree" in found["settings"]["constraints"]


@slow
def test_an_undirected_export_is_kept_even_with_its_root_under_an_arc(ssud, tmp_path):
    options, path = ("--recipe", "tuned", "--k", 0), tmp_path / "own.conllu"
    own = ssud("parse", "--text", "The old dog chased the cat", "--root", 2, *options).out
    [tree] = map(gold_tree, sentences_of(own))
    assert any(left < tree.root < right for left, right in tree.edges)
    path.write_text(own, encoding="utf-8")
    again = ssud("parse", path, "--constrain", *options)
    assert (gold_tree(sentences_of(again.out)[0]).heads, again.err) == (tree.heads, "")


@slow
def test_filled_in_heads_that_cross_are_kept_with_a_warning(ssud, tmp_path):
    path, heads = tmp_path / "crossing.conllu", {"Dogs": 3, "that": 4, "bark": 0, "bite": 1}
    rows = [f"{n}\t{form}\t_\t_\t_\t_\t{head}\t_\t_\t_\n" for n, (form, head) in enumerate(heads.items(), 1)]
    path.write_text("".join(rows) + "\n", encoding="utf-8")
    ran = ssud("parse", path, "--constrain", "--method", "guided", "--k", 0)
    assert [int(word.head) for word in sentences_of(ran.out)[0].words] == list(heads.values())
    assert "allowed to cross" in ran.err


def test_a_sentence_whose_heads_form_a_cycle_is_named_and_the_rest_go_on(ssud):
    ran = ssud("parse", INPUTS / "bad-gold.conllu", "--constrain", "--method", "chain")
    assert (len(sentences_of(ran.out)), ran.status, ran.err.count("No tree can meet these together")) == (2, 1, 2)


@slow
def test_the_command_line_gives_readings_in_order_with_their_probabilities(ssud, tree):
    command = ("parse", "--text", TELESCOPE, "--best", 3, "--method", "weighted")
    conllu = ssud(*command).out
    assert_valid(conllu)
    assert (conllu.count("SSUDProb="), conllu.count("# ssud_probability")) == (3 * 7, 3)
    found = json.loads(ssud(*command, "--format", "json").out)["sentences"]
    assert [tuple(one["heads"]) for one in found] == [reading.heads for reading in tree.alternatives(3)]
    assert found[0]["probabilities"] == pytest.approx([tree.probabilities[pair] for pair in tree.edges], abs=1e-3)
    assert "Reading 3, probability" in ssud(*command, "--format", "svg").out


def test_a_method_with_no_probabilities_is_ranked_by_score_and_short_sentences_run_out(ssud):
    ran = ssud("parse", "--text", "Old owls hunt.\nHi\n?!", "--best", 5, "--method", "chain", "--format", "json")
    found = json.loads(ran.out)["sentences"]
    assert [(one["rank"], one["score_lost"], one["probabilities"]) for one in found] == [
        (1, 0, None), (2, 1, None), (3, 1, None), (1, 0, None), (1, 0, None),
    ]  # fmt: skip
    with pytest.raises(SSUDError, match="not made by a parser"):
        Tree(sentence=Sentence.from_words(["Hi"]), edges=(), root=0).alternatives(2)


@slow
def test_evaluation_reports_calibration_and_the_best_of_several(ssud):
    [result] = json.loads(ssud("evaluate", EXAMPLE, "--recipe", "tuned", "--k", 0, "--best", 5, "--json").out)[
        "results"
    ]
    assert sum(row["edges"] for row in result["reliability"]) == 50
    assert sum(row["edges"] * row["right"] for row in result["reliability"]) / 50 == pytest.approx(result["uuas"])
    assert result["oracle"]["uuas"] > result["uuas"]
    assert "calibration error" in ssud("evaluate", EXAMPLE, "--method", "weighted").out


def test_calibration_error_by_hand():
    sentence, reliability = Sentence.from_words(["a", "b", "c", "d"]), Reliability()
    gold = PlainTree(sentence=sentence, edges=((0, 1), (1, 2), (1, 3)), root=1, labels=("dep",) * 4)
    chances = {(0, 1): 0.95, (1, 2): 0.91, (2, 3): 0.3}
    # From the first word, the edge (0, 1) points the wrong way.
    reliability.add(
        PlainTree(sentence=sentence, edges=(*chances,), root=0, labels=gold.labels, probabilities=chances), gold
    )
    assert reliability.report()["calibration"] == pytest.approx(
        {"error": 100 * (0.86 + 0.3) / 3, "sure_edges": 200 / 3, "sure_right": 50}
    )


def test_punctuation_that_a_directed_method_leaves_out_goes_where_ud_puts_it():
    sentence = Sentence.from_words("If it rains , we read ( old books ) , and they sleep .".split())
    heads = {0: 2, 1: 2, 2: 5, 4: 5, 7: 8, 8: 5, 11: 13, 12: 13, 13: 5}
    edges = tuple(sorted(tuple(sorted(pair)) for pair in heads.items()))
    found = PlainTree(sentence=sentence, edges=edges, root=5, labels=("dep",) * 15).heads
    assert [found[mark] for mark in (3, 6, 9, 10, 14)] == [2, 8, 8, 13, 5]


def test_movers_share_out_a_change_and_the_first_ones_undo_it(parser, ssud):
    text = "The keys to the cabinet are on the table."
    analysis = parser.analyze(text, k=3)
    layer, pair = next(
        (layer, pair)
        for layer in range(10, 0, -1)
        for pair in sorted(set(analysis.tree(layer=layer).edges) - set(analysis.tree(k=0, layer=layer).edges))
    )
    movers = analysis.movers(pair, layer=layer)
    assert sum(mover.share for mover in movers) == pytest.approx(1)
    assert [mover.share for mover in movers] == sorted((mover.share for mover in movers), reverse=True)

    def margin(left_out):
        edited = analysis
        for mover in left_out:
            edited = edited.without(mover.position, mover.word)
        return edited._exploration.pair_scores(None, layer).pair(pair)[1]

    assert margin([mover for mover in movers if mover.share > 0]) < 0 < margin([])
    assert margin(movers[:1]) < margin(movers[-1:])
    rows = rows_of(ssud("parse", "--text", text, "--k", 3, "--layer", layer, "--explain"))
    mine = [row for row in rows if (int(row["position1"]) - 1, int(row["position2"]) - 1) == pair]
    assert [(row["change"], row["substitute"]) for row in mine] == [("gained", mover.word) for mover in movers]
    with pytest.raises(SSUDError, match="agree about"):
        analysis.movers(pair, k=0, layer=layer)


@slow
def test_chosen_heads_are_added_up_even_under_a_fitted_recipe():
    tuned, plain = (
        Parser(recipe=name).analyze("The keys to the cabinet are here.", k=0) for name in ("tuned", "equation")
    )
    np.testing.assert_allclose(tuned.scores(heads=[(3, 6)]), plain.scores(heads=[(3, 6)]), atol=1e-5)
    assert tuned.tree(heads=[(3, 6)]).edges == plain.tree(heads=[(3, 6)]).edges
    assert (len(tuned.tree().probabilities), tuned.tree(heads=[(3, 6)]).probabilities) == (6, {})


def test_an_own_substitute_that_was_listed_beyond_k_now_counts(parser, analysis):
    first, *_, last = (candidate.word for candidate in analysis.substitutions[2].accepted)
    assert parser.add_substitute(analysis, 2, last).tree(k=1).substitutes[2] == (first, last)
