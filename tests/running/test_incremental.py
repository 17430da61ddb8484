import csv
import json

import pytest

from ssud_core import Parser, Sentence
from ssud_core.drawing.figures import Style
from ssud_core.drawing.steps import steps_figure
from ssud_core.syntax.plain_tree import PlainTree, from_heads
from ssud_core.syntax.prefixes import Walk, prefixes, stops
from tests.helpers import INPUTS, assert_valid
from tests.model.causal_models import save_causal

WORDS = "Ann knew Bo left".split()


def walk_of(all_heads, *, directed=True):
    sentence, trees = Sentence.from_words(WORDS), []
    for prefix, heads in zip(prefixes(sentence), all_heads, strict=True):
        edges, root = from_heads(heads)
        trees.append(
            PlainTree(sentence=prefix, edges=edges, root=root, labels=("dep",) * len(heads) if directed else None)
        )
    return Walk.of(sentence, trees, None)


def test_an_object_that_becomes_a_subject_is_the_one_change():
    steps = walk_of([[None], [1, None], [1, None, 1], [1, None, 3, 1]]).steps
    assert [step.named(step.lost) for step in steps] == ["", "", "", "knew → Bo"]
    assert steps[3].named(steps[3].gained) == "knew → left; left → Bo"
    assert [step.replacements for step in steps] == [set(), set(), set(), {(2, 3)}]
    figure = steps_figure([steps], None, Style())
    *early, last = figure.panels
    assert "the last word displaced" in figure.notes[0]
    assert [panel.below for panel in early] == [None] * 3
    assert [(arc.left, arc.right, arc.arrow) for arc in last.below.arcs] == [(1, 2, 2)]


@pytest.mark.parametrize(("directed", "lost"), [(True, ((0, 1),)), (False, ())])
def test_a_turned_arc_is_a_change_only_if_the_method_gives_direction(directed, lost):
    assert walk_of([[None], [None, 0], [1, None, 1], [1, None, 1, 2]], directed=directed).steps[2].lost == lost


def test_a_pair_keeps_its_shared_words_in_step():
    first, second = (Sentence.from_words(text.split()) for text in ("If he ate pie fell", "If she ate , pie fell"))
    assert stops(first, second) == [(1, 1), (2, 2), (3, 3), (3, 4), (4, 5), (5, 6)]


def test_neither_tags_nor_substitutes_look_ahead(parser):
    """The whole sentences make "watch" a noun in one and a verb in the other, and one brings its own tags."""
    noun = Sentence.from_words(["The", "old", "watch", "broke"], ["DET", "ADJ", "NOUN", "VERB"])
    verb = Sentence.from_words(["The", "old", "watch", "us"], ["DET", "NOUN", "VERB", "PRON"])
    alone = Parser(cache=False).parse(["The", "old", "watch"], k=1)
    for sentence in (noun, verb):
        tree = parser.parse_prefixes(sentence, k=1)[2]
        assert (tree.sentence.tags, tree.substitutes) == (alone.sentence.tags, alone.substitutes)
        assert tree.scores == pytest.approx(alone.scores, abs=1e-5)


@pytest.mark.slow
def test_the_command_gives_each_prefix_its_tree_surprisal_and_changes(ssud, tmp_path):
    model, text = save_causal(tmp_path / "model"), '"Owls hunt small mice, he said.'
    command = ("parse", "--incremental", "--model", model, "--tagger", "none", "--k", 0)
    ran = ssud(*command, "--text", text, "--format", "json")
    assert "A prefix is not a sentence" in ran.err
    records, surprisal = json.loads(ran.out)["sentences"], Parser(model).surprisal(text)
    assert [record["words"] for record in records] == [surprisal.words[:n] for n in range(1, 10)]
    arcs = set()
    for length, record in enumerate(records, 1):
        assert record["surprisal"] == pytest.approx(surprisal.bits[:length], abs=1e-4)
        arcs = arcs - {*map(tuple, record["lost"])} | {*map(tuple, record["gained"])}
        assert sorted(map(list, arcs)) == record["edges"]
    assert any(record["lost"] for record in records)
    ssud(*command, "--text", text, "-o", tmp_path / "steps.csv")
    rows = csv.DictReader((tmp_path / "steps.csv").read_text(encoding="utf-8-sig").splitlines())
    assert [int(row["arcs_lost"]) for row in rows] == [len(record["lost"]) for record in records]
    assert f">{surprisal.bits[2]:.1f}<" in ssud(*command, "--text", text, "--format", "svg").out
    assert_valid(ssud(*command, INPUTS / "clean.conllu").out)


@pytest.mark.parametrize("more", [["--root", 1], ["--constrain"], ["--format", "html"], ["--best", 2]])
def test_what_needs_the_whole_sentence_is_refused(ssud, more):
    assert "--incremental" in ssud("parse", "--incremental", "--text", "Owls hunt.", *more).complaint
