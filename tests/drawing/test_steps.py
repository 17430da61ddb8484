"""The exports of a pair of sentences that start alike."""

import csv
import json

import pytest

from ssud_core.drawing.figures import Style, render
from ssud_core.drawing.steps import steps_figure
from ssud_core.io.steps_out import step_rows, steps_conllu, steps_json
from ssud_core.io.text import read_paste
from ssud_core.syntax.prefixes import Walk, prefixes
from tests.helpers import sentences_of, tree_of

PAIR = ["Owls hunt mice", "Owls hunt"]


@pytest.fixture
def walks():
    sentences, _ = read_paste("\n".join(PAIR))
    return [Walk.of(sentence, list(map(tree_of, prefixes(sentence))), None) for sentence in sentences]


def test_each_panel_names_its_sentence_if_there_are_several(walks):
    def titles(*shown):
        return [panel.above.title for panel in steps_figure(shown, None, Style()).panels]

    first, second = (walk.steps for walk in walks)
    assert titles(first, second) == ["Sentence (a)"] * 3 + ["Sentence (b)"] * 2
    assert titles([], second[:1]) == ["Sentence (b)"]
    assert titles(first) == [""] * 3
    for form in ("svg", "tikz"):
        assert render(steps_figure([first, second], None, Style()), form).count(b"Sentence (b)") == 2


def test_the_files_of_a_pasted_pair_tell_its_sentences_apart(walks):
    first, second = (walk.sentence.id for walk in walks)
    assert first != second
    rows = [(row["sentence_id"], row["sentence"]) for walk in walks for row in step_rows(walk)]
    assert rows == [(first, PAIR[0])] * 3 + [(second, PAIR[1])] * 2
    assert [record["prefix_of"] for record in json.loads(steps_json(walks))["sentences"]] == [first] * 3 + [second] * 2
    read = sentences_of("".join(text for walk in walks for text in steps_conllu(walk)))
    assert [sentence.id.split("-prefix")[0] for sentence in read] == [first] * 3 + [second] * 2


def test_the_command_tells_apart_even_a_sentence_given_twice(ssud, tmp_path):
    command = ("parse", "--incremental", "--method", "chain", "--text", "Owls hunt\nOwls hunt")
    ssud(*command, "-o", tmp_path / "steps.csv")
    rows = csv.DictReader((tmp_path / "steps.csv").read_text(encoding="utf-8-sig").splitlines())
    ids = [row["sentence_id"] for row in rows]
    assert ids == [ids[0]] * 2 + [f"{ids[0]}-2"] * 2
    assert [record["prefix_of"] for record in json.loads(ssud(*command, "--format", "json").out)["sentences"]] == ids
    assert [sentence.id.split("-prefix")[0] for sentence in sentences_of(ssud(*command).out)] == ids
