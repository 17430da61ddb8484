import contextlib
import itertools
import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import huggingface_hub
import numpy as np
import pytest
import safetensors.numpy

from ssud_core import Parser, SSUDError
from ssud_core.model.hub import complete, content_digest, describe, locate
from tests.model.causal_models import save_causal
from tests.model.stand_in_hub import StandInHub, commit_of

BERT = {"model_type": "bert", "num_hidden_layers": 2, "architectures": ["BertForMaskedLM"]}


def files_of(tensor="cls.predictions.bias", size=1, **config):
    weights = safetensors.numpy.save({tensor: np.zeros(size, np.uint8)})
    return {"config.json": json.dumps(BERT | config).encode(), "vocab.txt": b"a", "model.safetensors": weights}


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """Every request of the hub's client goes to the stand-in, and into an empty cache."""

    def take_over():
        constants = huggingface_hub.constants
        monkeypatch.setattr(constants, "ENDPOINT", server.url)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", server.url + "/{repo_id}/resolve/{revision}/{filename}"
        )
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(huggingface_hub.hf_api.api, "endpoint", server.url)
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
        return server

    server = StandInHub()
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")
    yield take_over
    server.shutdown()
    server.server_close()


def refusal(name="lab/model"):
    with pytest.raises(SSUDError) as raised:
        locate(name)
    [line] = str(raised.value).splitlines()
    return line


@pytest.mark.slow
def test_each_revision_is_its_own_model_and_is_fetched_once(hub, tmp_path):
    folders = {branch: save_causal(tmp_path / branch, seed=seed) for seed, branch in enumerate(["main", "step1"])}
    branches = {branch: {p.name: p.read_bytes() for p in Path(f).iterdir()} for branch, f in folders.items()}
    server = hub()
    server.models["lab/model"] = branches

    def analysed(name):
        return Parser(name, tagger="none").analyze("Owls hunt small mice.", k=0)

    early, late = analysed("lab/model@step1"), analysed("lab/model")
    assert early.tree().settings["model"] == "lab/model@step1"
    assert [each.tree().settings["revision"] for each in (late, early)] == list(map(commit_of, branches.values()))
    np.testing.assert_array_equal(early.scores(), analysed(folders["step1"]).scores())
    assert not np.allclose(early.scores(), late.scores())
    server.requests.clear()
    locate("lab/model@step1")
    assert server.requests == []
    assert 'no revision "step2"' in refusal("lab/model@step2")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"model_type": "t5", "is_encoder_decoder": True}, "encoder-decoder"),
        ({"model_type": "vit", "architectures": ["ViTModel"]}, "none of the type vit"),
        ({"model_type": "home-made"}, "none of the type home-made"),
        ({"model_type": "fnet"}, "attention"),
        ({"model_type": "longformer"}, "attention"),
        ({"model_type": "mamba", "architectures": ["MambaForCausalLM"]}, "attention"),
        ({"num_hidden_layers": None}, "no number of layers"),
        ({"position_embedding_type": "relative_key_query"}, "relative_key_query positions"),
        ({"position_embedding_type": "alibi"}, "alibi positions"),
        ({"architectures": ["BertForTokenClassification"]}, "it is a BertForTokenClassification"),
        ({"architectures": ["BertModel"], "tensor": "pooler.dense.bias"}, "no output head"),
    ],
)
def test_an_unreadable_model_is_refused_before_its_weights(hub, changes, cause):
    server = hub()
    server.models["lab/model"] = {"main": files_of(**changes)}
    assert cause in refusal()
    assert server.sent == ["config.json"]


def test_a_bare_model_that_has_an_output_head_is_fetched(hub):
    hub().models["lab/model"] = {"main": files_of(architectures=["BertModel"]) | {"pytorch_model.bin": b"old"}}
    assert {path.name for path in locate("lab/model").folder.iterdir()} == set(files_of())


def test_a_wrong_layer_or_method_and_an_untrained_model_cost_no_weights(hub, ssud):
    server = hub()
    server.models["lab/model"] = {"main": files_of(model_type="gpt2")}
    parse = ("parse", "--text", "Owls hunt.", "--model", "lab/model", "--tagger", "none", "--device", "cpu")
    assert "from 1 to 2" in ssud(*parse, "--layer", 3).complaint
    assert "needs a masked language model" in ssud(*parse, "--method", "cpmi").complaint
    complete(describe("lab/model"), weights=False)
    assert server.sent == ["config.json", "vocab.txt"]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((429, {}), "limiting your requests"),
        ((401, {"X-Error-Code": "GatedRepo"}), "is gated"),
        ((403, {"X-Error-Code": "GatedRepo"}), "is gated"),
        ((503, {}), "status 503"),
        (None, 'There is no model "lab/model"'),
    ],
)
def test_each_refusal_of_the_hub_is_named_after_one_request(hub, answer, cause):
    server = hub()
    server.refusal = answer
    assert cause in refusal()
    assert len(server.requests) == 1


def test_no_network_and_offline_mode_are_told_apart(hub, monkeypatch):
    server = hub()
    server.shutdown()
    server.server_close()
    assert "Cannot reach huggingface.co to download lab/model" in refusal()
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    assert "HF_HUB_OFFLINE is set" in refusal()


def test_a_cache_with_weights_and_no_tokenizer_is_completed(hub, monkeypatch):
    server = hub()
    server.models["lab/model"] = {"main": files_of()}
    for file in ("config.json", "model.safetensors"):
        huggingface_hub.hf_hub_download("lab/model", file)
    with monkeypatch.context() as offline:
        offline.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
        assert "the tokenizer of lab/model cannot be downloaded" in refusal()
    locate("lab/model")
    assert server.sent == ["config.json", "model.safetensors", "vocab.txt"]


def test_a_commit_changes_the_digest_only_if_it_changes_the_model(hub):
    branches = {"main": files_of(), "card": files_of() | {"README.md": b"A model."}, "retrained": files_of(size=2)}
    hub().models["lab/model"] = branches
    found = [locate(f"lab/model@{branch}") for branch in branches]
    assert len({files.revision for files in found}) == 3
    assert content_digest(found[0]) == content_digest(found[1]) != content_digest(found[2])


def test_progress_is_told_of_a_download_and_may_cancel_it(hub):
    hub().models["lab/model"] = {"main": files_of(size=12_000_000)}

    def cancel(stage, share):
        if stage.startswith("Downloading"):
            raise TimeoutError(stage)

    with pytest.raises(TimeoutError, match=r"Downloading lab/model \(12 MB"):
        locate("lab/model", cancel)


@pytest.mark.parametrize(
    ("written_and_received", "shares"),
    [
        ([(0, 25), (10, 50), (40, 60), (100, 70)], [0, 0.25, 0.5, 0.6, 1]),  # compressed on the way
        ([(0, 50), (20, 110), (100, 120)], [0, 0.5, 1]),  # some of it sent twice
    ],
)
def test_the_two_bars_of_xet_are_told_as_one_that_only_rises(hub, monkeypatch, written_and_received, shares):
    """The hub's client makes and feeds its own bars. Only the native library that moves the bytes is replaced."""
    server, files, told = hub(), files_of(size=12_000_000), []
    server.models["lab/model"], server.uses_xet = {"main": files}, True
    weights = files["model.safetensors"]

    @contextlib.contextmanager
    def group(progress_callback, **_):
        def download(_, path):
            for written, received in written_and_received:
                report = SimpleNamespace(
                    total_bytes=len(weights),
                    total_bytes_completed=len(weights) * written // 100,
                    total_transfer_bytes_completed=len(weights) * received // 100,
                    total_bytes_completion_rate=None,
                    total_transfer_bytes_completion_rate=None,
                )
                progress_callback(report, {})
            Path(path).write_bytes(weights)

        yield SimpleNamespace(start_download_file=download)

    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DISABLE_XET", False)
    monkeypatch.setattr(
        "huggingface_hub.utils._xet.get_xet_session", lambda: SimpleNamespace(new_file_download_group=group)
    )
    locate("lab/model", lambda stage, share: stage.startswith("Downloading") and told.append((stage, round(share, 2))))
    assert [step for step, _ in itertools.groupby(told)] == [("Downloading lab/model (12 MB, once)", s) for s in shares]


@pytest.mark.slow
def test_ctrl_c_does_not_wait_for_a_download(hub):
    """The stand-in would take over an hour to send these weights."""
    server = hub()
    server.models["lab/model"], server.is_slow = {"main": files_of(size=100_000)}, True
    command = [sys.executable, "-m", "ssud_core", "parse", "--text", "Hi", "--model", "lab/model", "--device", "cpu"]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as running:
        try:
            assert server.sending_weights.wait(120)
            running.send_signal(signal.SIGINT)
            assert running.communicate(timeout=120)[1] == "ssud: Stopped.\n"
        finally:
            running.kill()
    assert running.returncode == 130
