"""A model whose files do not go together, or whose numbers overflow, is refused in one line that says why."""

import re
import shutil

import pytest
import torch
import transformers
from streamlit.testing.v1 import AppTest

from ssud_core import Parser, SSUDError
from ssud_core.model.fast import Change
from ssud_core.model.hub import locate
from ssud_core.model.language_model import LanguageModel
from tests.helpers import ROOT
from tests.model.causal_models import save_causal
from tests.model.changing import change_config, change_weights
from tests.ui.running import checked, said

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def whole(tiny, tiny_model, tmp_path_factory):
    """One for the BERT family's own stack, and a masked and a causal one that transformers runs."""
    return {"bert": tiny, "electra": tiny_model("electra"), "gpt2": save_causal(tmp_path_factory.mktemp("gpt2"))}


@pytest.fixture
def copy_of(whole, tmp_path):
    return lambda kind: shutil.copytree(whole[kind], tmp_path / "model")


def with_index(content):
    def spoil(folder):
        (folder / "model.safetensors").rename(folder / "model-1.safetensors")
        (folder / "model.safetensors.index.json").write_text(content)

    return spoil


def with_tokens(*words, **special):
    def spoil(folder):
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        tokenizer.add_tokens(list(words))
        tokenizer.add_special_tokens(special)
        tokenizer.save_pretrained(folder)

    return spoil


def with_heads(count):
    return lambda folder: change_config(folder, num_attention_heads=count, n_head=count)


def as_a_dead_link(folder):
    (folder / "model.safetensors").unlink()
    (folder / "model.safetensors").symlink_to(folder / "gone")


FAULTS = {
    "cut index": (with_index('{"weight_map": {"a": "mod'), "index.json is missing or damaged. Save the model again"),
    "index of another kind": (with_index("[]"), "index.json is missing or damaged"),
    "lost shard": (with_index('{"weight_map": {"a": "model-2.safetensors"}}'), "or all of their shards"),
    "dead link": (as_a_dead_link, "has no weights"),
    "added word": (with_tokens("owls hunt"), "the model has embeddings for only"),
    "added frame": (with_tokens(bos_token="<go>", cls_token="<go>"), "the model has embeddings for only"),
    "five heads": (with_heads(5), "heads|has the shape"),
    "no heads": (with_heads(0), "Cannot load"),
    "wrong width": (lambda folder: change_config(folder, hidden_size=64, n_embd=64), "has the shape"),
    "more layers": (lambda folder: change_config(folder, num_hidden_layers=4, n_layer=4), r"it lacks '.*\.3\."),
    "odd classes": (lambda folder: change_config(folder, architectures=[1]), "not a list of names"),
}


def complaints(ssud, folder):
    given = ("--model", folder, "--text", "Owls hunt mice.", "--device", "cpu")
    surprisal = ssud("surprisal", *given)
    assert (surprisal.status, surprisal.out) == (1, "")
    # Of a masked model, a warning about pseudo-surprisal comes first.
    return [ssud("parse", *given, "--k", 0, "--tagger", "none").complaint, surprisal.err.splitlines()[-1]]


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("kind", ["bert", "electra", "gpt2"])
def test_each_fault_is_named_by_parse_and_by_surprisal(ssud, copy_of, kind, fault):
    (spoil, cause), folder = FAULTS[fault], copy_of(kind)
    spoil(folder)
    for complaint in complaints(ssud, folder):
        assert re.search(cause, complaint)


@pytest.mark.parametrize("weight", ["1.attention.self.key.weight", "2.output.dense.weight", "predictions.bias"])
def test_a_tensor_of_the_wrong_shape_is_named(ssud, copy_of, weight):
    for complaint in complaints(ssud, change_weights(copy_of("bert"), weight, lambda tensor: tensor[:16])):
        assert "has the shape [16" in complaint


def test_a_local_model_with_no_attention(ssud, tmp_path):
    for complaint in complaints(ssud, save_causal(tmp_path, "mamba")):
        assert "does not give, at every layer, the attention" in complaint


def test_the_app_names_the_fault_too(copy_of, monkeypatch):
    folder = copy_of("bert")
    with_heads(5)(folder)
    monkeypatch.setenv("SSUD_MODELS", str(folder))
    page = AppTest.from_file(ROOT / "app.py", default_timeout=120)
    page.query_params.update(text="Owls hunt mice.", tagger="none")
    assert "no number of attention heads that divides its width of 32" in said(checked(page.run()))


def test_a_special_token_with_no_embedding_does_no_harm(whole, copy_of):
    folder = copy_of("gpt2")
    with_tokens(transformers.AddedToken("<|spare|>", special=True), pad_token="<pad>")(folder)
    words = ["Owls", "<|spare|>", "hunt"]
    padded, plain = (Parser(each, cache=False).surprisal(words).pieces for each in (folder, whole["gpt2"]))
    assert padded == plain


@pytest.mark.parametrize(
    ("kind", "weight"),
    [
        ("bert", "2.attention.self.query.weight"),
        ("electra", "2.attention.self.query.weight"),
        ("gpt2", "2.attn.c_attn.weight"),
    ],
)
def test_attention_that_overflows_in_fp16_names_the_precision(copy_of, kind, weight):
    folder = change_weights(copy_of(kind), weight, lambda tensor: tensor * 2e4)

    def parse(precision):
        return Parser(folder, tagger="none", precision=precision, cache=False).parse("Owls hunt mice.", k=0, layer=3)

    with pytest.raises(SSUDError, match=r"not finite \(NaN or infinity\) in fp16\. Choose fp32 \(--precision\)"):
        parse("fp16")
    assert len(parse("fp32").edges) == 2


@pytest.mark.parametrize(
    ("kind", "table"),
    [("bert", "position_embeddings.weight"), ("electra", "position_embeddings.weight"), ("gpt2", "wpe.weight")],
)
def test_a_nan_that_only_a_later_sentence_meets_spoils_no_other(copy_of, kind, table):
    folder = change_weights(copy_of(kind), table, lambda rows: rows.index_fill(0, torch.tensor(9), torch.nan))
    parser = Parser(folder, tagger="none", device="cpu", cache=False)
    before = parser.parse("Owls hunt mice.", k=0).edges
    for run in (lambda text: parser.parse(text, k=0), parser.surprisal):
        with pytest.raises(SSUDError, match=r"not finite .* even in fp32"):
            run("The old owls in the barn hunt small mice at night.")
    assert parser.parse("Owls hunt mice.", k=0).edges == before


@pytest.mark.parametrize(("kind", "bias"), [("bert", "predictions.bias"), ("electra", "lm_head.bias")])
def test_a_nan_in_the_output_head_gives_no_substitutes(copy_of, kind, bias):
    folder = change_weights(copy_of(kind), bias, lambda row: row.index_fill(0, torch.tensor(2000), torch.nan))
    with pytest.raises(SSUDError, match="not finite"):
        Parser(folder, tagger="none", device="cpu", cache=False).parse("Owls hunt mice.", k=1)


def test_the_fast_approximation_notices_a_substitute_that_overflows(copy_of):
    folder = change_weights(
        copy_of("bert"), "word_embeddings.weight", lambda w: w.index_fill(0, torch.tensor(2000), 1e5)
    )
    model = LanguageModel.load(locate(folder), device="cpu", precision="fp16")
    encodings = [model.vocabulary.encode(["owls", "hunt", "mice"])]
    [base] = model.bases(encodings, 1)
    with pytest.raises(SSUDError, match="not finite"):
        list(model.in_batches(encodings, lambda _: model.start_fast([Change(base, 1, 2000)]).attend()))
