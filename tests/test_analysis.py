import networkx
import numpy as np
import pytest

import ssud_core
from ssud_core import Parser, Sentence, SSUDError
from tests.helpers import EXAMPLE, assert_valid


def test_the_public_names():
    assert dir(ssud_core) == ["Analysis", "Parser", "SSUDError", "Sentence", "Tree", "read_treebank", "score"]
    assert all(getattr(ssud_core, name) for name in dir(ssud_core))


def test_the_papers_example(analysis):
    tree = analysis.tree()
    assert tree.edges == ((0, 1), (1, 2), (2, 3), (3, 5), (4, 5))
    assert tree.heads == (1, 2, None, 2, 5, 3, 5)
    assert networkx.is_tree(tree.to_networkx().subgraph(range(6)))
    assert_valid(tree.to_conllu())


def test_any_k_layer_or_heads_needs_no_model_call(passes):
    analysis = Parser(cache=False).analyze("Owls hunt small mice at night.", k=3)
    assert passes
    passes.clear()
    trees = {analysis.tree(k=k, layer=layer).edges for k in range(4) for layer in range(1, 13)}
    assert len(trees) > 1
    assert analysis.tree(layer=7, heads=range(1, 13)).edges == analysis.tree(layer=7).edges
    assert analysis.tree(heads=[(8, 11), (2, 1)]).settings["heads"] == "2-1 8-11"
    assert passes == []


@pytest.mark.parametrize(("k", "layer"), [(0, 10), (3, 4)])
def test_a_smaller_run_gives_the_same_tree(parser, analysis, k, layer):
    direct, sliced = parser.parse("The kids run in a park.", k=k, layer=layer), analysis.tree(k=k, layer=layer)
    assert (direct.edges, direct.substitutes, direct.settings) == (sliced.edges, sliced.substitutes, sliced.settings)
    assert direct.scores == pytest.approx(sliced.scores, abs=1e-5)


def test_the_tag_check_reads_the_right_word_after_punctuation(parser):
    analysis = parser.analyze("Yes, well, the dog barked.", k=5)
    tagger, tags = parser._pipeline.roles.tagger.load(), analysis.sentence.tags
    assert tags[4:7] == ["DET", "NOUN", "VERB"]
    assert analysis.substitutions[4].rejected
    for index, position in enumerate(analysis.sentence.content):
        for candidate in analysis.substitutions[position].candidates:
            if candidate.word.isalpha():
                words = ["Yes", "well", "the", "dog", "barked"]
                words[index] = candidate.word
                assert (tagger.tag([words])[0][index] == tags[position]) == (candidate.rejection is None)


def test_words_that_stay_say_why(parser):
    slots = parser.analyze("She wants tea.", k=1).substitutions
    assert [bool(slot.accepted) for slot in slots] == [False, False, True, False]
    assert "PRON" in slots[0].reason
    assert "modals" in slots[1].reason


def test_only_published_keeps_the_original_word_and_never_runs_it_twice(passes):
    sentence = Sentence.from_words(["the", "dog", "barked"], ["DET", "NOUN", "VERB"])
    assert "the" in Parser(cache=False).parse(sentence, k=3).substitutes[0]
    ids = [encoding.ids for batch in passes for encoding in batch]
    assert ids.count(ids[0]) == 1
    assert "the" not in Parser(recipe="equation").parse(sentence, k=3).substitutes[0]


def test_unticking_every_substitute_gives_target_only(analysis):
    edited = analysis
    for position, slot in enumerate(analysis.substitutions):
        for candidate in slot.accepted:
            edited = edited.without(position, candidate.word)
    np.testing.assert_array_equal(edited.scores(), analysis.scores(k=0))
    assert not np.allclose(analysis.scores(), analysis.scores(k=0))


def test_an_own_substitute_counts_like_the_models(parser):
    one, two = (parser.analyze("The kids run in a park.", k=k) for k in (1, 2))
    added = parser.add_substitute(one, 1, two.substitutions[1].accepted[1].word)
    np.testing.assert_allclose(added.scores()[1], two.scores()[1], atol=1e-5)
    np.testing.assert_array_equal(added.scores()[2], one.scores()[2])
    assert "at word 2" in added.tree().settings["edited_substitutes"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 11}, "made with k = 10"),
        ({"k": -1}, "from 0 to 10"),
        ({"layer": 0}, "from 1 to 12"),
        ({"layer": 13}, "from 1 to 12"),
        ({"heads": [13]}, "from 1 to 12"),
        ({"heads": []}, "at least one"),
        ({"root": 6}, "cannot be punctuation"),
        ({"root": 7}, "one of the sentence's 7 words"),
    ],
)
def test_out_of_range_raises(analysis, options, message):
    with pytest.raises(SSUDError, match=message):
        analysis.tree(**options)


def test_words_and_tags_are_checked(parser):
    for attempt in (
        lambda: Sentence.from_words(["Dogs"], ["NNS"]),
        lambda: parser.parse(["Dogs", ""]),
        lambda: parser.parse([]),
    ):
        with pytest.raises(SSUDError, match="word"):
            attempt()


def test_a_chosen_root_turns_heads_but_keeps_edges(analysis):
    tree = analysis.tree(root=5)
    assert tree.edges == analysis.tree().edges
    assert tree.heads[:6] == (1, 2, 3, 5, 5, None)


def test_curly_and_straight_quotes_give_the_same_tree(parser):
    curly, straight = (parser.parse(text, k=1) for text in ("She didn’t say “no”.", 'She didn\'t say "no".'))
    assert curly.scores == straight.scores
    assert curly.sentence.text == "She didn’t say “no”."


def test_parse_many_is_lazy_and_in_order(parser):
    texts = iter(["Dogs bark.", "It rained. We left.", "Never read."])
    trees = parser.parse_many(texts, k=0)
    assert [next(trees).sentence.text for _ in range(3)] == ["Dogs bark.", "It rained.", "We left."]
    assert next(texts) == "Never read."


def test_reading_and_scoring_a_treebank():
    scores = ssud_core.score(Parser(method="chain").parse_many(ssud_core.read_treebank(EXAMPLE)))
    assert scores["uuas"] == scores["chain_uuas"] == 100 * 27 / 50
