import base64
import itertools
import re

import pytest

from ssud_core import Parser
from tests.model.causal_models import save_causal
from tests.ui.running import address, opened, press, said, table

pytestmark = pytest.mark.slow
PAIR = "If <b> ate pie fell.\nIf <b> ate, pie fell."


@pytest.fixture(scope="module")
def causal(tmp_path_factory):
    return save_causal(tmp_path_factory.mktemp("causal"))


@pytest.fixture
def query(causal, monkeypatch):
    monkeypatch.setenv("SSUD_MODELS", causal)
    return {"model": causal, "tagger": "none"}


def current_words(page):
    return [
        word for block in page.get("html") for word in re.findall("aria-current=.*?<bdi>(.*?)</bdi>", block.proto.body)
    ]


def test_each_step_is_the_librarys_tree_and_surprisal(query):
    text, parser = "Owls hunt small mice at night.", Parser(query["model"], tagger="none")
    page = opened("word_by_word", query | {"text": text, "words.step": 4})
    rows, trees, bits = table(page, "arcs given up"), parser.parse_prefixes(text, k=0), parser.surprisal(text).bits
    assert [row["bits"] for row in rows] == [f"{value:.1f}" for value in bits]
    lost = [len(set(before.edges) - set(now.edges)) for before, now in itertools.pairwise(trees)]
    assert [row["arcs given up"].count("–") for row in rows[1:]] == lost
    assert any(lost)
    [source] = [found for block in page.get("html") for found in re.findall('base64,(.*?)"', block.proto.body)]
    shown = re.findall(">([^<\n]+)</text>", base64.b64decode(source).decode())
    assert shown[:8] == ["Owls", "hunt", "small", "mice", *(f"{value:.1f}" for value in bits[:4])]
    assert "A prefix is not a sentence" in said(page)


def test_a_pair_steps_together_and_the_address_keeps_the_step(query):
    page = opened("word_by_word", query | {"text": PAIR.replace("ate,", "ate ,"), "spaces": True, "words.step": 2})
    assert current_words(page) == ["&lt;b&gt;"] * 2
    assert current_words(press(press(page, "Next word"), "Next word")) == ["ate", ","]
    assert current_words(opened("word_by_word", address(press(page, "Next word")))) == ["pie", "pie"]


@pytest.mark.parametrize(("text", "message"), [("owl " * 41, "up to 40 words"), ("Owls", "“Owls” displaces no arc")])
def test_the_longest_and_the_shortest_input(query, text, message):
    assert message in said(opened("word_by_word", query | {"text": text}))


def test_a_pair_that_differs_by_a_comma_is_warned_of_unless_the_model_reads_it(query):
    query |= {"text": PAIR, "words.method": "published"}
    assert "as the same input, since punctuation is removed first" in said(opened("word_by_word", query))
    assert "“The model reads punctuation”" in said(opened("word_by_word", query))
    assert "same input" not in said(opened("word_by_word", query | {"punctuation": "keep"}))


def test_a_new_sentence_opens_where_a_link_to_it_would(query):
    page, text = opened("word_by_word", query | {"text": "Cats purr loudly.", "words.step": 1}), "Owls hunt small mice."
    page.text_area[0].set_value(text)
    assert (
        current_words(press(page, "Parse")) == current_words(opened("word_by_word", query | {"text": text})) != ["Owls"]
    )


def test_a_word_that_occurs_twice_is_told_from_its_twin(query):
    rows = table(opened("word_by_word", query | {"text": "owls owls hunt"}), "new arcs")
    assert rows[1]["new arcs"] == "owls (1) – owls (2)"
