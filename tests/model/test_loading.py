"""The BERT family is loaded without transformers, and must come out as transformers would have it."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import torch
import transformers

from ssud_core import Parser, SSUDError
from ssud_core.base.models import DEFAULT_MODEL, MULTILINGUAL_MODEL
from ssud_core.model.hub import complete, describe, locate
from ssud_core.model.language_model import LanguageModel
from ssud_core.model.pieces import Vocabulary
from ssud_core.model.tokenizer import FileTokenizer, read_tokenizer
from ssud_core.syntax.written import WrittenWords
from tests import reference
from tests.helpers import ROOT

pytestmark = pytest.mark.slow

XLM_R = "FacebookAI/xlm-roberta-base"
WORDS = [
    *"Café naïve İstanbul STRASSE don't U.S. 3.14 東京都 हिन्दी مرحبا 🙂 [MASK] <mask> a[SEP] </s> ## \u200b".split(" "),
    "x" * 150,
    "New\xa0York",
]


def assert_same_tokenizer(folder):
    own = read_tokenizer(folder, json.loads((folder / "config.json").read_bytes()))
    stock = transformers.AutoTokenizer.from_pretrained(folder)
    assert (sorted(own.all_special_ids), len(own)) == (sorted(stock.all_special_ids), len(stock))
    ours, theirs = Vocabulary(own, 512), Vocabulary(stock, 512)
    assert ours.encode(WORDS, masked=[1]) == theirs.encode(WORDS, masked=[1])
    assert ours.pieces(WrittenWords.as_usual(WORDS)) == theirs.pieces(WrittenWords.as_usual(WORDS))
    assert ours.written(" ".join(WORDS)) == theirs.written(" ".join(WORDS))
    pieces = [*range(1_200), *range(1_200, len(own), 37)]
    assert list(map(ours.spell, pieces)) == list(map(theirs.spell, pieces))


@pytest.mark.parametrize(
    "name", [DEFAULT_MODEL, MULTILINGUAL_MODEL, "distilbert/distilbert-base-uncased", "FacebookAI/roberta-base", XLM_R]
)
def test_each_tokenizer(name):
    assert_same_tokenizer(complete(describe(name), weights=False).folder)


def test_xlm_r_with_its_own_tokenizer_and_configuration_scores_as_in_transformers(tmp_path):
    """Its network is small and random here, since the real one is over a gigabyte."""
    real = complete(describe(XLM_R), weights=False).folder
    sizes = {"hidden_size": 16, "num_hidden_layers": 3, "num_attention_heads": 2, "intermediate_size": 32}
    config = transformers.AutoConfig.from_pretrained(real, initializer_range=0.3, **sizes)
    torch.manual_seed(0)
    transformers.AutoModelForMaskedLM.from_config(config).save_pretrained(tmp_path)
    shutil.copy(real / "tokenizer.json", tmp_path)
    network, tokenizer = reference.stock(str(tmp_path))
    words = ["Mürrische", "Bibliothekare", "verließen", "東京都"]
    parser = Parser(tmp_path, tagger="none", cache=False)
    expected = reference.scores(network, tokenizer, words, [[]] * 4, 3, "published")
    np.testing.assert_allclose(parser.analyze(words, k=0).scores(layer=3), expected, atol=2e-5)
    model = parser._pipeline.roles.reader.load()
    assert model.vocabulary.max_pieces == 512
    assert_same_prediction(model, network)


def assert_same_prediction(model, network):
    masked = model.vocabulary.encode(["owls", "hunt", "mice"], masked=[1])
    expected = network(torch.tensor([masked.ids])).logits[0, masked.owners.index(1)].log_softmax(-1)
    torch.testing.assert_close(model.predict([masked])[0], expected, atol=2e-4, rtol=0)


def copied(source, folder, file, **changes):
    shutil.copytree(source, folder, dirs_exist_ok=True)
    (folder / file).write_text(json.dumps(json.loads((folder / file).read_text()) | changes))
    return folder


def test_a_tokenizers_settings_overrule_its_file(tiny, tmp_path):
    assert_same_tokenizer(copied(tiny, tmp_path, "tokenizer_config.json", do_lower_case=False))


def test_a_vocabulary_in_the_older_format_is_left_to_transformers(tiny, tmp_path):
    shutil.copytree(tiny, tmp_path, dirs_exist_ok=True)
    (tmp_path / "tokenizer.json").unlink()
    shutil.copy(locate(DEFAULT_MODEL).folder / "vocab.txt", tmp_path)
    old, new = (LanguageModel.load(locate(str(folder)), device="cpu") for folder in (tmp_path, tiny))
    assert [isinstance(model.tokenizer, FileTokenizer) for model in (old, new)] == [False, True]
    assert old.vocabulary.encode(WORDS) == new.vocabulary.encode(WORDS)


@pytest.mark.parametrize(
    ("kind", "changes", "form"),
    [
        ("bert", {"tie_word_embeddings": False, "hidden_act": "relu"}, "shards"),
        ("roberta", {"hidden_act": "gelu_new", "layer_norm_eps": 0.1}, "bin"),
        ("distilbert", {"activation": "relu", "sinusoidal_pos_embds": True}, "half"),
    ],
)
def test_weights_in_each_form_predict_as_in_transformers(tiny_model, kind, changes, form):
    folder = Path(tiny_model(kind, **changes))
    network, _ = reference.stock(str(folder))
    for name, weight in network.named_parameters():
        weight.add_(torch.randn_like(weight) * 0.1 * name.endswith("bias")).copy_(weight.half())
    (folder / "model.safetensors").unlink()
    if form == "bin":
        torch.save(network.state_dict(), folder / "pytorch_model.bin")
    else:
        (network.half() if form == "half" else network).save_pretrained(folder, max_shard_size="1MB")
    assert_same_prediction(LanguageModel.load(locate(str(folder)), device="cpu"), network.float())


@pytest.mark.parametrize("holds", ["its own decoder", "its own decoder and bias", "the decoder alone"])
@pytest.mark.parametrize(
    ("kind", "decoder"),
    [("bert", "cls.predictions.decoder"), ("xlm-roberta", "lm_head.decoder"), ("distilbert", "vocab_projector")],
)
def test_a_decoder_that_is_said_to_be_tied_is_used_as_in_transformers(tiny_model, kind, decoder, holds):
    path = Path(tiny_model(kind, pad_token_id=0)) / "model.safetensors"
    weights = safetensors.torch.load(path.read_bytes())
    [words] = [name for name in weights if "word_embeddings" in name]
    [bias] = [name for name, weight in weights.items() if weight.shape == (30522,)]
    weights[f"{decoder}.weight"], weights[bias] = torch.randn_like(weights[words]), torch.randn(30522)
    if holds == "its own decoder and bias":
        weights[f"{decoder}.bias"] = torch.randn(30522)
    if holds == "the decoder alone":
        del weights[words]
        weights[f"{decoder}.bias"] = weights.pop(bias)
    path.write_bytes(safetensors.torch.save(weights, {"format": "pt"}))
    network, _ = reference.stock(str(path.parent))
    assert_same_prediction(LanguageModel.load(locate(str(path.parent)), device="cpu"), network)


def test_damaged_weights_are_refused_in_one_line(tiny, tmp_path):
    path = shutil.copytree(tiny, tmp_path / "model") / "model.safetensors"
    weights = safetensors.torch.load(path.read_bytes())
    del weights["bert.encoder.layer.1.output.dense.bias"]
    for content, complaint in ((safetensors.torch.save(weights), "lacks 'encoder.layer.1"), (b"cut", "Cannot load")):
        path.write_bytes(content)
        with pytest.raises(SSUDError, match=complaint):
            LanguageModel.load(locate(str(path.parent)), device="cpu")


def test_a_treebank_imports_no_transformers_and_from_the_cache_no_torch(tmp_path, monkeypatch):
    monkeypatch.setenv("SSUD_CACHE_DIR", str(tmp_path))
    code = (
        "import sys; from ssud_core.cli import main; main(['parse', 'tests/inputs/clean.conllu', '--k', '0']); "
        "print(sorted({'torch', 'transformers', 'spacy', 'scipy', 'sympy'} & set(sys.modules)))"
    )
    first, second = (subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True) for _ in range(2))
    assert first.endswith("\n\n['torch']\n")
    assert second == first.replace("['torch']", "[]")
