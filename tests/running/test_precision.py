"""The choice that `--precision auto` makes, and the GPU check, as far as a CPU can run them."""

import subprocess
import sys
from types import SimpleNamespace

import pytest
import torch

from ssud_core import Parser
from ssud_core.base.settings import Settings
from ssud_core.errors import ModelError
from ssud_core.model import devices, language_model
from ssud_core.running import precision
from ssud_core.running.cache import Cache
from ssud_core.running.precision import automatic_precision, fidelity, trial_sentences
from tests.helpers import ROOT, tree_of
from tests.model.causal_models import save_causal
from tests.model.changing import change_weights


@pytest.fixture
def gpu(monkeypatch):
    """A device that is said to be a GPU, with these rates. The trial's model still runs on the CPU."""
    rates = {"fp32": 1.0, "fp16": 4.0}
    monkeypatch.setattr(precision, "_verdicts", {})
    monkeypatch.setattr(devices, "choose_device", lambda name: torch.device("cuda"))
    monkeypatch.setattr(devices, "product_rate", lambda device, name: rates[name])
    return rates


def changing(count):
    """Trees in which half precision moves one edge in each of the first `count` sentences."""

    def trees(name, sentences, k):
        chains = [tree_of(sentence) for sentence in sentences]
        moved = [tree_of(tree.sentence, [(0, 2), *tree.edges[1:]]) for tree in chains[:count]]
        return chains if name == "fp32" else moved + chains[count:]

    return trees


def test_fidelity_pools_edges():
    exact = [tree_of("a b c d"), tree_of("a b")]
    assert fidelity([tree_of("a b c d", [(0, 1), (1, 2), (1, 3)]), exact[1]], exact) == 0.75


@pytest.mark.parametrize(("rate", "extra", "chosen"), [(4, 0, "fp16"), (4, 1, "fp32"), (1.2, 0, "fp32")])
def test_half_precision_needs_both_a_gain_and_97_edges_in_100(gpu, rate, extra, chosen):
    gpu["fp16"] = rate
    allowed = int(0.03 * sum(len(sentence.content) - 1 for sentence in trial_sentences()))
    assert automatic_precision(Settings(), "revision", None, changing(allowed + extra)) == chosen


@pytest.mark.parametrize(
    ("fast", "rate", "moved", "seconds", "chosen", "trials"),
    [
        (True, 3, 0, 0.5, "bf16", 4),
        (True, 3, 0, 1.5, "fp32", 4),  # the product is faster, and the run is not
        (True, 3, 24, 0.5, "fp32", 2),
        (True, 0.1, 0, 0.5, "fp32", 0),
        (False, 3, 0, 0.5, "fp32", 0),
    ],
)
def test_a_cpu_takes_bfloat16_only_under_fast_and_by_timing(monkeypatch, fast, rate, moved, seconds, chosen, trials):
    clock = []
    monkeypatch.setattr(precision, "_verdicts", {})
    monkeypatch.setattr(precision, "time", SimpleNamespace(perf_counter=lambda: sum(clock)))
    monkeypatch.setattr(devices, "choose_device", lambda name: torch.device("cpu"))
    monkeypatch.setattr(devices, "product_rate", lambda device, name: {"fp32": 1, "bf16": rate}[name])

    def trees(name, sentences, k):
        clock.append(seconds if name == "bf16" else 1)
        return changing(moved)(name, sentences, k)

    for _ in range(2):
        assert automatic_precision(Settings(fast=fast), "revision", None, trees) == chosen
    assert len(clock) == trials


def test_a_cpus_real_trial_runs_the_fast_approximation_in_bfloat16(tiny, tiny_model, monkeypatch):
    monkeypatch.setattr(precision, "_verdicts", {})
    for name in ("MIN_GAIN", "MIN_RUN_GAIN", "MIN_FIDELITY"):
        monkeypatch.setattr(precision, name, 0)
    options = {"tagger": "none", "device": "cpu", "fast": True, "cache": False}
    assert Parser(tiny, **options).parse(trial_sentences()[0], k=1).settings["precision"] == "bf16"
    assert Parser(tiny_model("electra"), **options).parse("Owls hunt.", k=1).settings["precision"] == "fp32"


def test_the_verdict_is_kept_for_its_model_alone(gpu, tmp_path):
    assert automatic_precision(Settings(), "one", Cache(tmp_path), changing(0)) == "fp16"
    precision._verdicts.clear()
    assert automatic_precision(Settings(), "one", Cache(tmp_path), changing(24)) == "fp16"
    assert automatic_precision(Settings(), "another", Cache(tmp_path), changing(24)) == "fp32"


@pytest.mark.skipif(devices.choose_device("auto").type != "cpu", reason="a real GPU makes its own choice")
def test_a_real_trial_is_run_and_its_choice_is_used_and_recorded(gpu, tiny, monkeypatch):
    monkeypatch.setattr(precision, "trial_sentences", lambda: trial_sentences()[:2])
    monkeypatch.setattr(language_model, "choose_device", lambda name: torch.device("cpu"))
    parser = Parser(tiny, tagger="none", cache=False)
    assert parser.parse("Owls hunt mice.").settings["precision"] == "fp16"
    assert parser._pipeline.roles.reader.load().dtype == torch.float16
    assert Parser(tiny, tagger="none", device="cpu").parse("Owls hunt mice.").settings["precision"] == "fp32"


@pytest.mark.slow
def test_a_model_that_overflows_in_the_trial_is_run_in_fp32(gpu, tmp_path, monkeypatch):
    monkeypatch.setattr(precision, "trial_sentences", lambda: trial_sentences()[:2])
    monkeypatch.setattr(language_model, "choose_device", lambda name: torch.device("cpu"))
    folder = change_weights(save_causal(tmp_path, "gpt_neox"), "1.attention.query_key_value.weight", lambda w: w * 1e3)
    trees = [
        Parser(folder, tagger="none", precision=name, cache=False).parse("Owls hunt small mice.", k=0)
        for name in ("auto", "fp32")
    ]
    assert trees[0].to_conllu() == trees[1].to_conllu()
    assert trees[0].settings["precision"] == "fp32"


@pytest.mark.parametrize("lacking", ["the product", "an operation"])
def test_a_device_that_lacks_half_precision_gets_fp32(gpu, monkeypatch, lacking):
    def unless_half(result, name):
        if name == "fp16":
            raise RuntimeError("not implemented for 'Half'")
        return result

    if lacking == "the product":
        monkeypatch.setattr(devices, "product_rate", lambda device, name: unless_half(1, name))
    chosen = automatic_precision(Settings(), "r", None, lambda name, *more: unless_half(changing(0)(name, *more), name))
    assert chosen == "fp32"


def test_a_fault_that_is_not_the_precisions_leaves_no_verdict(gpu, tmp_path):
    def offline(*_):
        raise ModelError("Cannot reach the hub")

    with pytest.raises(ModelError, match="Cannot reach"):
        automatic_precision(Settings(), "one", Cache(tmp_path), offline)
    assert automatic_precision(Settings(), "one", Cache(tmp_path), changing(0)) == "fp16"


def test_the_gpu_check_needs_only_torch_and_transformers(tiny):
    others = "spacy streamlit pandas plotly platformdirs tabulate typst uharfbuzz PIL stanza scipy psutil".split()
    code = f"import sys; sys.modules.update(dict.fromkeys({others})); import benchmarks.gpu as gpu; gpu.main()"
    command = [sys.executable, "-c", code, "--device", "cpu", "--model", tiny, "--sentences", "2"]
    lines = subprocess.check_output(command, cwd=ROOT, text=True).splitlines()
    assert lines[2].startswith("--precision fp32 (fp32): 100.0% of the CPU's edges in 2 sentences; 25 words")
    assert len(lines) == 5
