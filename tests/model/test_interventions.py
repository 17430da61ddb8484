"""Cuts and silenced heads, against stock transformers."""

import json

import numpy as np
import pytest

from ssud_core import Parser, Sentence, SSUDError
from ssud_core.analysis import exploration_of
from ssud_core.base.models import CAUSAL_MODEL, DEFAULT_MODEL
from ssud_core.base.settings import Settings
from ssud_core.methods.statement import methods_sentence, surprisal_sentence
from ssud_core.readout.reliance import explanation, summary
from ssud_core.running.pipeline import Pipeline
from ssud_core.running.reliance import head_reliance, reliance
from ssud_core.syntax.reliance import WordInQuestion
from tests.model.causal_models import save_causal
from tests.model.stock_interventions import Stock

pytestmark = pytest.mark.slow
WORDS = "The zookeeper near the doctors snorkels often".split()
"""The second and the sixth are of several pieces."""
TEXT = "The pilot, near the doctors, is tired."
MASKED, CAUSAL = ["bert", "distilbert", "roberta", "electra"], ["gpt2", "gpt_neox", "llama"]


@pytest.fixture(scope="module", params=[*MASKED, *CAUSAL, DEFAULT_MODEL, CAUSAL_MODEL])
def model(request, tiny_model, tmp_path_factory):
    if request.param in CAUSAL:
        grouped = {"num_key_value_heads": 1} if request.param == "llama" else {}
        return save_causal(tmp_path_factory.mktemp("causal"), request.param, **grouped)
    if request.param == "roberta":
        return tiny_model("roberta", pad_token_id=0)
    return tiny_model(request.param) if request.param in MASKED else request.param


@pytest.fixture(scope="module")
def stock(model):
    return Stock(model)


@pytest.mark.parametrize(
    ("options", "theirs"),
    [
        ({"cut": "6:2"}, {"cut": (5, 1)}),
        ({"cut": "snorkels:zookeeper@1-2,3-1"}, {"cut": (5, 1), "cut_in": {(1, 2), (3, 1)}}),
        ({"silence": "1-2,2-1"}, {"silenced": [(1, 2), (2, 1)]}),
        ({"cut": "6:2", "silence": "2-2"}, {"cut": (5, 1), "silenced": [(2, 2)]}),
    ],
)
def test_surprisal_is_that_of_a_mask_or_a_hook(model, stock, options, theirs):
    whole, ours = Parser(model).surprisal(WORDS).bits, Parser(model, **options).surprisal(WORDS).bits
    assert ours == pytest.approx(stock.bits(WORDS, **theirs), abs=0.001)
    assert ours != pytest.approx(whole, abs=0.002)


def test_trees_are_read_from_the_attention_of_a_mask_and_a_hook(model, stock):
    parser = Parser(model, cut="6:2", silence="1-2", recipe="equation", tagger="none")
    ours = exploration_of(parser.analyze(WORDS, k=0)).stored.target
    ids, places = stock.encode(WORDS)
    pieces = np.stack([layer[0] for layer in stock.run(ids, places[5], places[1], silenced=[(1, 2)]).attentions])
    pieces[0, 1] = 0
    theirs = [[pieces[:, :, one][..., other].sum(-1).mean(-1) for other in places] for one in places]
    assert ours == pytest.approx(np.transpose(theirs, (2, 3, 0, 1)), abs=1e-4)
    assert not ours[:, :, 5, 1].any()


def test_an_architecture_of_its_own_kind_is_cut_too(tiny_model):
    stored = exploration_of(Parser(tiny_model("deberta-v2"), cut="6:2@2", tagger="none").analyze(WORDS, k=0)).stored
    assert [bool(layer[:, 5, 1].any()) for layer in stored.target] == [True, False, True]


def test_cutting_nothing_changes_nothing(tiny, tmp_path):
    causal = save_causal(tmp_path)
    for model, options in ((tiny, {"cut": " ; ", "silence": ""}), (tiny, {"cut": "near:3"}), (causal, {"cut": "2:6"})):
        whole, cut = Parser(model, tagger="none", cache=False), Parser(model, tagger="none", cache=False, **options)
        assert cut.surprisal(WORDS).bits == whole.surprisal(WORDS).bits
        assert (cut.analyze(WORDS, k=0).scores() == whole.analyze(WORDS, k=0).scores()).all()
    assert any("never attends to later words" in note for note in cut.surprisal(WORDS).sentence.notes)


def test_a_cut_holds_without_the_start_token_and_in_a_later_window(tmp_path):
    parser = Parser(save_causal(tmp_path, max_position_embeddings=9), cut="14:12", cache=False)
    whole, words = Parser(str(tmp_path), cache=False), list("abcdefghijklmno")
    for start_token in (True, False):
        cut, uncut = (each.surprisal(words, start_token=start_token).bits[1:] for each in (parser, whole))
        assert np.flatnonzero(~np.isclose(cut, uncut, atol=1e-4)).tolist() == [12, 13]


@pytest.mark.parametrize("options", [{"cut": "*:pilot"}, {"silence": "1..6"}])
@pytest.mark.parametrize("reading", [{}, {"punctuation": "keep"}])
def test_the_tagger_and_the_proposer_are_untouched(options, reading):
    whole, changed = (Parser(**reading, **more).analyze(TEXT, k=2) for more in ({}, options))
    assert (changed.sentence.tags, changed.substitutions) == (whole.sentence.tags, whole.substitutions)
    assert not np.allclose(changed.scores(), whole.scores(), atol=0.01)


def test_every_substituted_sentence_is_cut_at_the_same_words():
    """With the commas gone, "is" and "pilot" are the sixth word and the second."""
    parser = Parser(cut="8:2", recipe="equation")
    analysis = parser.add_substitute(parser.analyze(TEXT, k=2), 1, "zookeeper")
    stored = exploration_of(analysis).stored
    received = stored.substituted[stored.owners == 1, 1]
    assert len(received) == 3
    assert not received[..., 5].any()
    assert received[..., 4].all()


@pytest.mark.parametrize("method", ["guided", "ensembles", "weighted", "cpmi", "cmi"])
def test_every_method_reads_the_changed_model(method):
    def scores(**options):
        k = 0 if method in ("guided", "ensembles") else None
        return dict(Parser(method=method, **options).parse("Old dogs bark", k=k).scores)

    assert scores(cut="*:2") != scores() != scores(silence="1..8")


def test_the_cache_tells_readers_and_names_apart(tiny, tmp_path):
    def results(cache, names=(), **options):
        parser = Parser(tiny, cache=cache, tagger="none", **options)
        sentence = Sentence(Sentence.from_words(WORDS).words, names=names)
        return parser.surprisal(sentence).bits, tuple(parser.parse(sentence, k=1).scores.items())

    asked = [{}, {"cut": "6:2"}, {"cut": "6:2@1"}, {"cut": "6:2", "matched": True}, {"silence": "1-1"}]
    asked += [{"silence": "1-1", "matched": True}, *({"cut": "6:x", "names": (("x", n),)} for n in "45")]
    fresh = [results(False, **options) for options in asked]
    assert len(set(fresh)) == len(asked)
    for _ in range(2):
        assert [results(str(tmp_path), **options) for options in asked] == fresh


def test_exports_and_methods_say_what_was_done(tiny, ssud):
    options = {"cut": "snorkels:2@2", "silence": "1-1", "tagger": "none"}
    tree, control = (Parser(tiny, **options, matched=matched).parse(WORDS, k=0) for matched in (False, True))
    assert "# ssud_cut = snorkels:2@2\n# ssud_silence = 1-1\n" in tree.to_conllu()
    assert (tree.settings["cut_words"], tree.settings["silenced_heads"]) == ("snorkels (6) to zookeeper (2)", "1-1")
    assert (control.settings["cut_words"], control.settings["silenced_heads"]) == ("snorkels (6) to near (3)", "1-2")
    for said in (
        methods_sentence(tree.provenance),
        surprisal_sentence(Parser(tiny, **options).surprisal(WORDS).settings),
    ):
        assert "cut from “snorkels” to position 2 in all heads of layer 2" in said
        assert "attention head 1-1 (layer-head) were set to zero" in said
    assert "silenced instead: attention head 1-2" in methods_sentence(control.provenance)
    ran = ssud(
        "parse", "--text", "Dogs bark", "--model", tiny, "--k", 0, "--cut", "2:1", "--cut", "1:2", "--format", "json"
    )
    assert json.loads(ran.out)["sentences"][0]["settings"]["cut"] == "2:1; 1:2"


@pytest.mark.parametrize(
    ("options", "call", "cause"),
    [
        ({"cut": "9:2"}, "parse", "There is no word 9"),
        ({"cut": "the:2"}, "surprisal", "occurs twice"),
        ({"silence": "4-1"}, "parse", "no attention head 4-1"),
        ({"cut": "6:2@0"}, "surprisal", "no layer 0"),
        ({"silence": "2", "matched": True}, "parse", "more than half"),
        ({"matched": True}, "parse", "needs a cut"),
        ({"silence": "1", "fast": True}, "parse", "fast approximation"),
        ({"cut": "6:2"}, "parse_prefixes", "prefixes lack"),
        ({"silence": "1"}, "phrases", "whole model"),
    ],
)
def test_refusals(tiny, options, call, cause):
    with pytest.raises(SSUDError, match=cause):
        getattr(Parser(tiny, tagger="none", **options), call)(WORDS)


def test_a_sentence_that_lacks_the_word_is_left_out(tiny, ssud):
    for command in (["surprisal"], ["parse", "--k", 0]):
        ran = ssud(*command, "--text", "Dogs bark.\nThe old dogs bark loudly.", "--model", tiny, "--cut", "5:2")
        assert (ran.status, "Dogs" in ran.out, "loudly (5) to old (2)" in ran.out) == (1, False, True)
        assert "There is no word 5" in ran.err


def test_what_a_word_depends_on_is_each_cut_in_turn(model, stock):
    pipeline, sentence = Pipeline(Settings(model=model), None), Sentence.from_words(WORDS)

    def preference(**cut):
        return stock.bits([*WORDS[:5], "swim", "often"], **cut)[5] - stock.bits(WORDS, **cut)[5]

    found = reliance(pipeline, WordInQuestion(sentence=sentence, position=5, rival="swim"))
    assert list(found.changes) == ([0, 1, 2, 3] if stock.is_causal else [0, 1, 2, 3, 4, 6])
    assert found.baseline == pytest.approx(preference(), abs=0.001)
    assert found.changes[1] == pytest.approx(preference(cut=(5, 1)) - found.baseline, abs=0.001)
    if stock.heads > 2:  # a real model's heads take seconds more, by the same path
        return
    by_head = head_reliance(pipeline, found, 1)
    assert by_head.heads[2, 0] == pytest.approx(preference(cut=(5, 1), cut_in={(3, 1)}) - found.baseline, abs=0.001)
    assert by_head.layers[1] == pytest.approx(
        preference(cut=(5, 1), cut_in={(2, 1), (2, 2)}) - found.baseline, abs=0.001
    )


def test_a_trace_is_followed_without_the_cut_and_says_so():
    text = "What_i did you see t_i?"
    uncut, cut = (
        Parser(method="guided", constrain=True, silence="1..9", cut=each).parse(text, k=0) for each in ("", "2:1")
    )
    assert cut.provenance.constraints.traced == uncut.provenance.constraints.traced != ()
    assert any("followed without the cut" in note for note in cut.sentence.notes)
    assert "followed without the cut" in methods_sentence(cut.provenance)


def test_a_cut_in_the_settings_is_not_called_uncut(tiny, tmp_path):
    question = WordInQuestion(sentence=Sentence.from_words(WORDS), position=5)
    found = reliance(Pipeline(Settings(model=tiny, cut="6:2"), None), question)
    assert summary(found).startswith("With the settings' cut 6:2, the pseudo-surprisal of “snorkels” is")
    assert (1 in found.changes, "Already cut: snorkels (6) to zookeeper (2)." in explanation(found)) == (False, True)
    causal = reliance(Pipeline(Settings(model=save_causal(tmp_path)), None), question)
    assert "when “doctors” (5), at which “snorkels” (6) is predicted, cannot attend to" in summary(causal)
