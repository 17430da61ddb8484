"""The BERT family is loaded without transformers, and must come out as transformers would have it."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import safetensors.torch
import torch
import transformers

from ssud_core import SSUDError
from ssud_core.base.models import DEFAULT_MODEL, MULTILINGUAL_MODEL
from ssud_core.model.hub import locate
from ssud_core.model.language_model import LanguageModel
from ssud_core.model.pieces import Vocabulary
from ssud_core.model.tokenizer import FileTokenizer, read_tokenizer
from tests import reference
from tests.helpers import ROOT

pytestmark = pytest.mark.slow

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
    assert ours.pieces(WORDS) == theirs.pieces(WORDS)
    assert ours.written(" ".join(WORDS)) == theirs.written(" ".join(WORDS))
    pieces = [*range(1_200), *range(1_200, len(own), 37)]
    assert list(map(ours.spell, pieces)) == list(map(theirs.spell, pieces))


@pytest.mark.parametrize(
    "name", [DEFAULT_MODEL, MULTILINGUAL_MODEL, "distilbert/distilbert-base-uncased", "FacebookAI/roberta-base"]
)
def test_each_tokenizer(name):
    assert_same_tokenizer(locate(name).folder)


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
    model = LanguageModel.load(locate(str(folder)), device="cpu")
    masked = model.vocabulary.encode(["owls", "hunt", "mice"], masked=[1])
    expected = network.float()(torch.tensor([masked.ids])).logits[0, masked.owners.index(1)].log_softmax(-1)
    torch.testing.assert_close(model.predict([masked])[0], expected, atol=2e-4, rtol=0)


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
