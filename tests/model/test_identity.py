"""A fitted file serves the model that it was fitted on, and no other of the same name."""

import os
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

from ssud_core import Parser, SSUDError
from ssud_core.base.models import ModelShape
from ssud_core.io.fitted import SHIPPED, read_fitted, write_fitted
from ssud_core.model.hub import content_digest, describe
from tests import reference
from tests.compatibility.cases import RELEASED
from tests.compatibility.cases_d7a2436 import FOLDER, GOLD
from tests.helpers import EXAMPLE, ROOT
from tests.model.changing import change_config, change_weights

USES = {
    "tuned": ["--recipe", "tuned", "--weights"],
    "guided": ["--method", "guided", "--weights"],
    "ensembles": ["--method", "ensembles", "--weights"],
    "weighted": ["--method", "weighted", "--weights"],
    "tagger": ["--tagger"],
}


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(RELEASED / "tiny", tmp_path / "tiny")


def parse(ssud, kind, path, model, *more):
    options = [] if kind == "weighted" else ["--k", 0]
    options += [] if kind == "tagger" else ["--tagger", "none"]
    return ssud("parse", EXAMPLE, "--limit", 1, "--model", model, *options, *USES[kind], path, *more)


def without_one_head(weight):
    return weight.index_fill(0, torch.arange(8, 16), 0)


@pytest.mark.slow
@pytest.mark.parametrize("kind", USES)
def test_a_changed_model_is_refused_and_one_that_is_put_back_is_not(ssud, kind, folder, tmp_path, monkeypatch):
    monkeypatch.chdir(FOLDER)
    path, data = tmp_path / "mine.npz", "text.txt" if kind in ("tuned", "guided") else GOLD
    assert ssud("fit", kind, data, "--model", folder, "-o", path).status == 0
    change_weights(folder, "1.attention.self.value.weight", without_one_head)
    assert parse(ssud, kind, path, folder).complaint == (
        f"ssud: {folder} has changed since the {kind} file was fitted on it. "
        f"Put the earlier model back, or fit the file again with `ssud fit {kind}`."
    )
    shutil.rmtree(folder)
    shutil.copytree(RELEASED / "tiny", folder, copy_function=shutil.copy)
    (folder / "README.md").write_text("A model.")
    assert parse(ssud, kind, path, folder).status == 0
    assert parse(ssud, kind, path, folder, "--untrained", 0).status == 0


@pytest.mark.slow
def test_a_cached_result_is_checked_without_torch(ssud, folder, tmp_path):
    path = tmp_path / "mine.npz"
    assert ssud("fit", "ensembles", EXAMPLE, "--model", folder, "-o", path).status == 0
    command = ["parse", str(EXAMPLE), "--limit", "1", "--model", str(folder), "--k", "0", *USES["ensembles"], str(path)]
    first = ssud(*command).out
    code = f"import sys; from ssud_core.cli import main; main({command}); print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True) == f"{first}False\n"


@pytest.mark.slow
@pytest.mark.parametrize("kind", USES)
def test_a_released_file_is_refused_for_another_shape(ssud, kind, tiny, tmp_path, monkeypatch):
    """It has no digest. This model is as deep as the one that it was fitted on, but wider, and with more heads."""
    change_config(shutil.copytree(tiny, tmp_path / "released" / "tiny"), num_attention_heads=4)
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    assert "has changed since" in parse(ssud, kind, FOLDER / f"{kind}.npz", "../released/tiny").complaint


@pytest.mark.parametrize(
    "path", [*sorted(SHIPPED.glob("*.npz")), *sorted(FOLDER.glob("shipped/*.npz"))], ids=lambda path: path.stem
)
def test_each_shipped_file_suits_its_own_shape_alone(path):
    fitted = read_fitted(path, kind := path.stem.partition("-")[0])
    shapes = [(12, 12, 768), (2, 12, 768), (12, 16, 768), (12, 12, 1024)]
    expected = [True, False, kind == "tagger", kind not in ("tagger", "weighted")]
    assert [fitted.suits(ModelShape(*shape)) for shape in shapes] == expected


@pytest.mark.slow
def test_the_digest_follows_the_content_and_not_the_files(folder, tmp_path):
    def digest(path):
        return content_digest(describe(str(path)))

    network, _ = reference.stock(str(folder))
    for name, size in (("whole", "1GB"), ("shards", "5KB")):
        network.save_pretrained(tmp_path / name, max_shard_size=size)
    assert len(list((tmp_path / "shards").glob("*.safetensors"))) > 1
    assert digest(tmp_path / "whole") == digest(tmp_path / "shards")
    digests = [digest(folder)]
    os.utime(folder / "model.safetensors", (1, 1))
    assert digest(folder) == digests[0]
    digests.append(digest(change_weights(folder, "2.output.dense.bias", lambda bias: bias + 1e-3)))
    one_word = torch.tensor(41)
    digests.append(digest(change_weights(folder, "word_embeddings.weight", lambda w: w.index_fill(0, one_word, 1))))
    digests.append(digest(change_config(folder, num_attention_heads=4)))
    (folder / "model.safetensors").unlink()
    for _ in range(2):
        network.bert.encoder.layer[0].attention.self.key.weight.mul_(2)
        torch.save(network.state_dict(), folder / "pytorch_model.bin")
        digests.append(digest(folder))
    assert len(set(digests)) == 6


def test_weights_that_are_cut_short_are_named_when_a_file_is_checked(folder, tmp_path):
    fitted = replace(read_fitted(RELEASED / "tuned.npz", "tuned"), model=str(folder), model_digest="0")
    with (tmp_path / "mine.npz").open("wb") as file:
        write_fitted(file, fitted)
    os.truncate(folder / "model.safetensors", 100)
    with pytest.raises(SSUDError, match=r"model\.safetensors is missing or damaged"):
        Parser(folder, recipe="tuned", weights=tmp_path / "mine.npz").parse(["Owls", "hunt"])


def test_a_file_that_was_fitted_under_a_long_language_code_keeps_its_language(tmp_path):
    fitted = read_fitted(FOLDER / "guided.npz", "guided")
    with (tmp_path / "mine.npz").open("wb") as file:
        write_fitted(file, replace(fitted, arrays=fitted.arrays | {"languages": np.array(["deu", "grc"])}))
    assert read_fitted(tmp_path / "mine.npz", "guided").arrays["languages"].tolist() == ["de", "grc"]
