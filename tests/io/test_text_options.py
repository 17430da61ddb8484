"""The text reader through the command line and the API."""

import json

import pytest

from ssud_core import Parser, read_treebank, score
from tests.helpers import INPUTS, assert_valid, sentences_of

TYPED = "*We can't go."


@pytest.mark.parametrize(
    ("flags", "options", "words"),
    [
        ([], {}, "We ca n't go ."),
        (["--spaces"], {"spaces": True}, "We can't go."),
        (["--no-notation"], {"notation": False}, "* We ca n't go ."),
    ],
)
def test_each_door_takes_the_options(ssud, tmp_path, flags, options, words):
    path = tmp_path / "typed.txt"
    path.write_text(TYPED)
    for given in ([path], ["--text", TYPED]):
        assert sentences_of(ssud("parse", *given, "--method", "chain", *flags).out)[0].forms == words.split()
    assert Parser(method="chain", **options).parse(TYPED).sentence.forms == words.split()
    assert next(read_treebank(path, **options)).forms == words.split()


def test_an_interlinear_example_reaches_the_file_and_the_figure(ssud):
    def parse(*more):
        return ssud("parse", INPUTS / "interlinear.txt", "--lang", "de", "--method", "chain", *more).out

    assert_valid(parse())
    [sentence] = sentences_of(parse())
    assert (sentence.words[1].gloss, sentence.translation) == ("child-PL", "The children laughed.")
    assert all(text in parse("--format", "svg") for text in ("(7) Die", "laugh-PST-3PL", "‘The children laughed.’"))


def test_punctuation_on_the_root_is_scored(ssud, tmp_path):
    path = INPUTS / "punctuation-root.conllu"
    assert json.loads(ssud("evaluate", path, "--method", "chain", "--json").out)["edges"] == 3
    assert score(Parser(method="chain").parse_many(read_treebank(path)))["uuas"] == 100


def test_withheld_words_get_no_score(ssud):
    ran = ssud("evaluate", INPUTS / "withheld-words.conllu", "--method", "chain")
    assert (ran.out, ran.status) == ("", 1)
    assert "The words are missing" in ran.err


def test_parse_many_repeats_no_id():
    trees = list(Parser(method="chain").parse_many(["Dogs bark.", "Dogs bark. Dogs bark.", ["26\u00a0000", "left"]]))
    assert len({tree.sentence.id for tree in trees}) == 4
    assert_valid("".join(tree.to_conllu() for tree in trees))
