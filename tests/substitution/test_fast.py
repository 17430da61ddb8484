import json

import numpy as np
import pytest

from ssud_core import Parser, Sentence
from ssud_core.model import fast
from ssud_core.running.precision import fidelity, trial_sentences
from ssud_core.substitution import search
from tests.helpers import assert_valid

pytestmark = pytest.mark.slow

TEXT = '"Grumpy librarians, as she and I know, left it early."'


def assert_same(one, other):
    assert [[(c.word, c.rejection) for c in slot.candidates] for slot in one.substitutions] == [
        [(c.word, c.rejection) for c in slot.candidates] for slot in other.substitutions
    ]
    np.testing.assert_allclose(one._exploration.stored.substituted, other._exploration.stored.substituted, atol=5e-5)


@pytest.mark.parametrize(
    "options", [{}, {"recipe": "tuned"}, {"model": "distilbert-base-uncased"}, {"model": "roberta-base"}], ids=str
)
def test_recomputing_every_position_is_the_exact_path(options, monkeypatch):
    exact, approximate = (Parser(cache=False, fast=flag, **options) for flag in (False, True))
    expected = exact.analyze(TEXT, k=2)
    assert any(len(pieces) > 1 for pieces in expected._exploration.stored.pieces)
    assert expected.tree().scores != approximate.analyze(TEXT, k=2).tree().scores
    monkeypatch.setattr(fast, "recomputed", lambda pieces, *_: pieces)
    assert_same(approximate.analyze(TEXT, k=2), expected)


def test_it_keeps_most_edges_and_more_than_target_only_does(parser):
    sentences = trial_sentences()[:3]
    exact = [parser.analyze(sentence, k=4) for sentence in sentences]
    trees = [analysis.tree() for analysis in exact]
    kept = fidelity(list(Parser(fast=True).parse_many(sentences, k=4)), trees)
    assert kept >= 0.94 > fidelity([analysis.tree(k=0) for analysis in exact], trees)


def test_scores_do_not_depend_on_the_highest_layer_or_on_how_many_bases_fit(tiny, monkeypatch):
    parser, sentence = (
        Parser(tiny, tagger="none", fast=True, cache=False),
        "Grumpy librarians chased the unruly wombats out of the old barn.",
    )
    whole = parser.analyze(sentence, k=3)
    assert parser.parse(sentence, k=3, layer=1).scores == pytest.approx(whole.tree(layer=1).scores, abs=1e-5)
    monkeypatch.setattr(search, "_BASE_PIECES", 1)
    assert_same(parser.analyze(sentence, k=3), whole)


@pytest.mark.parametrize("words", [["Owls"], ["42", "!"], ["Wombats", "!"]])
def test_the_shortest_sentences(tiny, words):
    exact, approximate = (Parser(tiny, tagger="none", fast=flag, cache=False) for flag in (False, True))
    assert_same(approximate.analyze(Sentence.from_words(words)), exact.analyze(Sentence.from_words(words)))


def test_trying_whole_pools_as_a_gpu_does_accepts_the_same_substitutes(monkeypatch, passes):
    parser = Parser(cache=False, device="cpu")
    expected, model = parser.analyze("Owls hunt at night.", k=3), parser._pipeline.roles.reader.load()
    assert any(c.rejection.startswith("tagged") for slot in expected.substitutions for c in slot.rejected)
    monkeypatch.setattr(model, "is_accelerated", True)
    passes.clear()
    assert_same(parser.analyze("Owls hunt at night.", k=3), expected)
    assert len(passes) == 4  # tags, the target, the masks, and all candidates together


def test_every_output_records_it_and_the_cache_keeps_it_apart(ssud, tmp_path):
    command = ["parse", "--text", "Owls hunt mice.", "--k", 1]
    conllu = ssud(*command, "--fast").out
    assert_valid(conllu)
    assert "# ssud_approximation = fast" in conllu
    assert "approximation" not in ssud(*command).out
    [sentence] = json.loads(ssud(*command, "--fast", "--format", "json").out)["sentences"]
    assert sentence["settings"]["approximation"] == "fast"
    for form in ("svg", "tikz", "html"):
        assert "fast approximation" in ssud(*command, "--fast", "--format", form).out
    (tmp_path / "items.csv").write_text("item,condition,sentence,word1,word2\n1,a,Owls hunt mice.,Owls,hunt\n")
    header, row = ssud("items", tmp_path / "items.csv", "--k", 1, "--fast").out.splitlines()
    assert dict(zip(header.split(","), row.split(","), strict=True))["approximation"] == "fast"
    assert "does not apply" in ssud("parse", "--text", "Owls hunt.", "--fast", "--method", "cpmi").complaint


def test_a_model_that_it_cannot_serve_is_run_exactly_and_says_so(tiny_model):
    name = tiny_model("electra")
    exact, asked = (Parser(name, tagger="none", fast=flag).parse("Owls hunt small mice.") for flag in (False, True))
    assert (asked.scores, asked.settings) == (exact.scores, exact.settings)
    assert asked.sentence.notes == (f"The fast approximation cannot serve {name}, so this tree is exact.",)
    assert exact.sentence.notes == ()
