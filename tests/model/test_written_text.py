"""A causal model's trees are of the very pieces that its surprisal is of."""

import io
import json
import re

import numpy as np
import pytest
import sentencepiece
import torch
import transformers

from ssud_core import Parser
from ssud_core.base.models import CAUSAL_MODEL
from ssud_core.io.fitted import read_fitted, shipped_path
from ssud_core.io.text import read_text
from ssud_core.model.hub import locate
from ssud_core.model.read_out import ReadOut
from ssud_core.studies.same_input import tree_warnings
from ssud_core.syntax.written import WrittenWords
from tests.helpers import ROOT
from tests.model.causal_models import save_causal

pytestmark = pytest.mark.slow
TEXTS = ["The dog, it's said, didn't bark.", 'I cannot say "no" (to a well-known 书) in 1990!', "Owls hunt ."]


@pytest.fixture(scope="module", params=["gpt2", "llama"])
def model(request, tmp_path_factory):
    """Llama's has a tokenizer that SentencePiece itself trained, with Llama's settings."""
    folder = tmp_path_factory.mktemp(request.param)
    save_causal(folder, request.param)
    if request.param == "llama":
        for path in folder.glob("token*"):
            path.unlink()
        prose = (ROOT / "docs" / "method.md").read_text(encoding="utf-8").splitlines() + ["I cannot say"] * 50
        settings = {"model_type": "bpe", "byte_fallback": True, "split_digits": True, "minloglevel": 2}
        file = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(prose), model_writer=file, vocab_size=800, **settings
        )
        (folder / "tokenizer.model").write_bytes(file.getvalue())
        (folder / "tokenizer_config.json").write_text(json.dumps({"tokenizer_class": "LlamaTokenizer"}))
    return str(folder)


def own_pieces(model, text):
    """By the tokenizer's makers."""
    if (path := locate(model).folder / "tokenizer.model").exists():
        processor = sentencepiece.SentencePieceProcessor(model_file=str(path))
        return [processor.bos_id(), *processor.encode(text)]
    return transformers.AutoTokenizer.from_pretrained(model).encode(f"<|endoftext|>{text}")


def parser_for(model, **options):
    return Parser(model, recipe="equation", tagger="none", punctuation="keep", **options)


@pytest.mark.parametrize("text", TEXTS)
def test_trees_and_surprisal_read_the_written_text(model, text):
    parser = parser_for(model)
    encoding = parser._pipeline.roles.reader.load().vocabulary.encode(WrittenWords.of(read_text(text)[0]))
    assert list(encoding.ids) == own_pieces(model, text)
    surprisal = parser.surprisal(text)
    assert [encoding.owners.count(word) for word in range(encoding.word_count)] == list(surprisal.pieces)


def test_two_words_in_one_piece_both_have_its_attention(model):
    analysis = parser_for(model).analyze("I cannot say", k=0)
    network = transformers.AutoModelForCausalLM.from_pretrained(model, attn_implementation="eager")
    ids = own_pieces(model, "I cannot say")
    assert len(ids) == 4
    with torch.no_grad():
        attention = network(torch.tensor([ids]), output_attentions=True).attentions[2][0].sum(0).numpy()
    expected = attention[np.ix_([1, 2, 2, 3], [1, 2, 2, 3])]
    np.testing.assert_allclose(analysis.scores(layer=3), expected / expected.sum(1, keepdims=True), atol=2e-5)


def test_the_cache_tells_two_spacings_apart(model):
    spaced, unspaced = (parser_for(model).analyze(text, k=0).scores(layer=3) for text in ("A , b c", "A, b c"))
    assert not np.allclose(spaced, unspaced, atol=1e-4)


def test_two_spacings_are_not_called_the_same_input(model):
    sentences = [("1", name, read_text(text)[0]) for name, text in {"x": "A , b", "y": "A, b", "z": "A, b"}.items()]
    [warning] = tree_warnings(parser_for(model)._pipeline, sentences)
    assert '"y" and "z"' in warning


def test_a_stand_in_for_a_given_tag_is_a_word_of_its_own():
    arrays = read_fitted(shipped_path("weighted", CAUSAL_MODEL), "weighted").arrays
    sentence = read_text("I cannot go.")[0].with_tags([None, "NOUN", None, None, None])
    texts = [written.text for written in ReadOut(arrays, "en")._substituted(sentence, WrittenWords.of(sentence), [1])]
    assert texts and all(re.fullmatch(r"I \w+ not go\.", text) for text in texts)
