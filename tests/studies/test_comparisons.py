"""`ssud evaluate` with several models, methods and controls."""

import json

import pytest

from ssud_core import Parser, read_treebank, score
from tests.helpers import EXAMPLE

pytestmark = pytest.mark.slow


def report(ssud, *options):
    return json.loads(ssud("evaluate", EXAMPLE, "--json", *options).out)


def test_each_method_takes_its_own_options_and_is_paired_with_the_others(ssud):
    methods = "--method", "attention", "--method", "guided", "--method", "weighted"
    found = report(ssud, *methods, "--k", 0, "--layer", 7, "--words-only")
    results = {result["method"]: result for result in found["results"]}
    assert [(name, each["k"], each["layer"]) for name, each in results.items()] == [
        ("published", 0, 7),
        ("guided", 0, None),
        ("weighted", None, None),
    ]
    assert len(found["comparisons"]) == 3
    for each in found["comparisons"]:
        first, second = results[each["first"]["method"]], results[each["second"]["method"]]
        for name in {"uuas", "uas", "las"} & first.keys() & second.keys():
            assert each[name]["difference"] == pytest.approx(first[name] - second[name])
            assert each[name]["low"] <= each[name]["difference"] <= each[name]["high"]
    assert ["las" in each for each in found["comparisons"]] == [False, False, True]


def test_an_option_that_no_method_takes_is_refused(ssud):
    assert "does not apply" in ssud("evaluate", EXAMPLE, "--method", "chain", "--method", "cpmi", "--k", 1).complaint


def test_a_control_is_paired_at_the_same_k(ssud, tiny):
    options = "--model", tiny, "--tagger", "none", "--k", "0,1", "--control", 3
    pairs = [(each["first"], each["second"]) for each in report(ssud, *options)["comparisons"]]
    assert [(first["model"], first["k"], second["model"], second["k"]) for first, second in pairs] == [
        (f"{tiny} (untrained, seed 3)", k, tiny, k) for k in (0, 1)
    ]
    text = ssud("evaluate", EXAMPLE, *options).out
    assert (text.count("chain baseline"), "the first less the second" in text) == (2, True)


def test_only_sentences_that_both_scored_are_paired(ssud, tiny):
    long = [sentence for sentence in read_treebank(EXAMPLE) if len(sentence) >= 9]
    whole, cut = (Parser(tiny, tagger="none", cut=cut) for cut in (None, "*:9"))
    each = report(ssud, "--model", tiny, "--tagger", "none", "--k", 0, "--cut", "*:9")["comparisons"][0]
    gain = score(cut.parse_many(long, k=0), long)["uuas"] - score(whole.parse_many(long, k=0), long)["uuas"]
    assert 0 < each["sentences"] == len(long) < 8
    assert each["uuas"]["difference"] == pytest.approx(gain)


def test_chosen_heads_give_the_trees_of_an_analysis(ssud, parser):
    gold, heads = list(read_treebank(EXAMPLE))[:3], [(4, 6), (8, 11)]
    found = report(ssud, "--heads", "8-11,4-6", "--k", "0,1", "--limit", 3)
    assert found["settings"]["heads"] == "4-6 8-11"
    trees = [parser.analyze(sentence, k=1).tree(heads=heads) for sentence in gold]
    assert [tree.edges for tree in Parser(heads="4-6,8-11").parse_many(gold, k=1)] == [tree.edges for tree in trees]
    assert (found["results"][1]["uuas"], found["results"][1]["layer"]) == (score(trees, gold)["uuas"], None)
    assert "take the place of a layer" in ssud("evaluate", EXAMPLE, "--heads", "8-11", "--layer", 3).complaint


def test_an_intervention_meets_only_its_whole_model_and_its_control(ssud, tiny):
    options = "--model", tiny, "--tagger", "none", "--k", 0, "--control", 1
    found = report(ssud, *options, "--cut", "3:1")["comparisons"]
    cut, control = " (cut 3:1)", " (control for cut 3:1)"
    pairs = [tuple(each[side]["model"].removeprefix(tiny) for side in ("first", "second")) for each in found]
    assert pairs == [(cut, ""), (control, ""), (" (untrained, seed 1)", ""), (cut, control)]
    ran = ssud("evaluate", EXAMPLE, *options, "--cut", "3:*")
    assert (ran.status, "control for" in ran.out, ran.err.count("too few other words")) == (0, False, 1)
    assert "fits no sentence" in ssud("evaluate", EXAMPLE, *options, "--cut", "99:1").err
