import numpy as np
import pytest
import torch
import transformers

from ssud_core import Parser, Sentence, SSUDError
from ssud_core.base.models import DEFAULT_MODEL
from ssud_core.model.devices import choose_device
from ssud_core.model.language_model import LanguageModel
from ssud_core.syntax.written import WrittenWords
from tests import reference

pytestmark = pytest.mark.slow

WORDS = ["Grumpy", "librarians", ",", "sadly", ",", "left", "."]
TAGS = ["ADJ", "NOUN", "PUNCT", "ADV", "PUNCT", "VERB", "PUNCT"]


@pytest.mark.parametrize("recipe", ["published", "equation"])
@pytest.mark.parametrize(
    "name",
    [
        DEFAULT_MODEL,
        "distilbert/distilbert-base-uncased",
        "FacebookAI/roberta-base",
        "xlm-roberta",
        "camembert",
        "electra",
    ],
)
def test_scores_and_candidates_equal_stock_transformers(name, recipe, tiny_model):
    name = name if "/" in name else tiny_model(name, pad_token_id=0)  # electra has no packed pass
    parser = Parser(name, recipe=recipe, tagger="none", cache=False)
    analysis = parser.analyze(Sentence.from_words(WORDS, TAGS), k=2)
    network, tokenizer = reference.stock(name)
    content = analysis.sentence.content
    substitutes = [[candidate.word for candidate in analysis.substitutions[i].accepted] for i in content]
    assert [len(words) for words in substitutes] == [2] * 4
    expected = reference.scores(network, tokenizer, [WORDS[i] for i in content], substitutes, 3, recipe)
    np.testing.assert_allclose(analysis.scores(layer=3), expected, atol=2e-5)
    candidates = analysis.substitutions[5].candidates
    words, chances = reference.best_pieces(network, tokenizer, WORDS, 5, len(candidates))
    assert [candidate.word for candidate in candidates] == words
    np.testing.assert_allclose([candidate.probability for candidate in candidates], chances, rtol=1e-3)


@pytest.mark.parametrize(("name", "layer"), [("distilbert-base-uncased", 5), ("roberta-base", 10)])
def test_other_models_borrow_the_tagger_and_say_so(name, layer):
    tree = Parser(name).parse("Dogs chase cats.", k=1)
    assert tree.sentence.tags == ["NOUN", "VERB", "NOUN", "PUNCT"]
    assert tree.settings["layer"] == layer
    assert tree.settings["tagger"] == f"builtin, on {DEFAULT_MODEL}"
    assert "No built-in tagger fits" in tree.sentence.notes[0]
    assert [len(words) for words in tree.substitutes] == [1, 1, 1, 0]


def test_typed_special_tokens_are_text_and_no_word_vanishes(parser):
    vocabulary = parser._pipeline.roles.reader.load().vocabulary
    assert vocabulary.pieces(WrittenWords.as_usual(["[MASK]", "a[SEP]", "\u200b", "\u0301"])) == [
        ["[", "mask", "]"], ["a", "[", "sep", "]"], ["[UNK]"], ["[UNK]"],
    ]  # fmt: skip


def test_batches_halve_when_memory_runs_out(tiny, monkeypatch):
    parser = Parser(tiny, tagger="none", cache=False)
    expected = parser.analyze("Owls hunt small mice at night.").scores()
    model, start, room = parser._pipeline.roles.reader.load(), LanguageModel.start, [40]

    def cramped(self, encodings):
        if sum(map(len, encodings)) > room[0]:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return start(self, encodings)

    monkeypatch.setattr(LanguageModel, "start", cramped)
    monkeypatch.setattr(model, "batch_pieces", 1024)
    np.testing.assert_allclose(parser.analyze("Owls hunt small mice at night.").scores(), expected, atol=1e-5)
    assert 20 <= model.batch_pieces <= 40
    room[0] = 3
    with pytest.raises(SSUDError, match="too little free memory"):
        parser.analyze("Owls hunt.")


@pytest.mark.parametrize("fast", [False, True])
def test_no_tensor_is_made_on_the_default_device(fast):
    """With "meta" as the default, a tensor that is not put on the model's device cannot be used."""
    uncached = Parser(cache=False, device="cpu", fast=fast)
    sentence = "She and I think that they saw wombats by it."
    expected = uncached.analyze(sentence, k=2).scores()
    with torch.device("meta"):
        np.testing.assert_array_equal(uncached.analyze(sentence, k=2).scores(), expected)


@pytest.mark.skipif(choose_device("auto").type == "cpu", reason="there is no GPU")
def test_the_gpu_agrees_with_the_cpu():
    gpu, cpu = (
        Parser(device=name, precision="fp32", cache=False).analyze("Owls hunt small mice.", k=3)
        for name in ("auto", "cpu")
    )
    np.testing.assert_allclose(gpu.scores(), cpu.scores(), atol=1e-4)


def test_a_model_with_no_output_head_is_refused(tiny, tmp_path):
    transformers.AutoModel.from_pretrained(tiny).save_pretrained(tmp_path)
    transformers.AutoTokenizer.from_pretrained(tiny).save_pretrained(tmp_path)
    with pytest.raises(SSUDError, match="not a masked language model"):
        Parser(tmp_path, tagger="none").analyze("Owls hunt.")


def test_a_model_with_no_attention_is_refused(tiny_model):
    with pytest.raises(SSUDError, match="attention"):
        Parser(tiny_model("fnet"), tagger="none").analyze("Owls hunt.")


def test_the_models_own_limit_is_refused_before_any_pass(parser, passes):
    with pytest.raises(SSUDError, match=r"word pieces, and the model reads at most 512"):
        parser.analyze(["qzxvkjqzxvkjqzxv"] * 100)
    assert passes == []
