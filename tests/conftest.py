import os
import subprocess
import sys
import zipfile
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from ssud_core import Parser
from ssud_core.base.models import DEFAULT_MODEL
from ssud_core.cli import main
from ssud_core.model import lazy
from ssud_core.model.hub import locate
from ssud_core.running import precision
from tests.helpers import ROOT

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
_SLOW_FIXTURES = {"parser", "passes", "tiny_model", "wheel", "browser", "scheduler"}


def pytest_configure(config):
    """Test processes, which start after this, share out the cores."""
    if processes := config.getoption("numprocesses"):
        os.environ.setdefault("OMP_NUM_THREADS", str(max(1, os.cpu_count() // processes)))


def pytest_ignore_collect(collection_path, config):
    """Files that are slow throughout take seconds just to import."""
    if config.getoption("markexpr") == "not slow" and collection_path.suffix == ".py":
        is_slow = b"\npytestmark = pytest.mark.slow" in collection_path.read_bytes()
        return is_slow or collection_path.parent.name == "browser" or None
    return None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests share costly fixtures, and all browser tests share one server."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group("browser" if item.path.parent.name == "browser" else item.path.stem))
        if _SLOW_FIXTURES & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def no_model_in_a_quick_test(request, monkeypatch):
    if not request.node.get_closest_marker("slow"):
        monkeypatch.setattr(lazy, "_load", lambda *_: pytest.fail("a test that loads a model must be marked slow"))


@pytest.fixture(autouse=True)
def the_same_precision_on_every_computer(request, monkeypatch):
    """Otherwise `--fast` would choose bfloat16 on some."""
    if request.path.stem != "test_precision":
        monkeypatch.setattr(precision, "_tried", lambda *_: "fp32")


@pytest.fixture(autouse=True)
def the_same_main_module(monkeypatch):
    """Streamlit's AppTest leaves its page as `__main__`, which a process spawned later would run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["SSUD_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["SSUD_DATA_DIR"] = str(tmp_path_factory.mktemp("data"))


@pytest.fixture(scope="session")
def parser(private_cache):
    return Parser()


@pytest.fixture(scope="session")
def analysis(parser):
    return parser.analyze("The kids run in a park.")


@pytest.fixture(scope="session")
def treebanks():
    if "SSUD_TREEBANKS" not in os.environ:
        pytest.skip("set SSUD_TREEBANKS to the folder of treebanks; docs/development.md lists them")
    return Path(os.environ["SSUD_TREEBANKS"])


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def complaint(self):
        """The one line that a refused command prints."""
        assert self.status != 0
        assert self.out == ""
        [line] = self.err.splitlines()
        return line


@pytest.fixture
def ssud(capfd):
    """The command, run in this process so that the model loads only once."""

    def run(*arguments):
        capfd.readouterr()
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return Ran(status, *capfd.readouterr())

    return run


@pytest.fixture
def passes(monkeypatch):
    """The sentences of each batch that enters a model from now on."""
    from ssud_core.model.language_model import LanguageModel

    seen = []
    start = LanguageModel.start

    def counted(self, encodings):
        seen.append(encodings)
        return start(self, encodings)

    monkeypatch.setattr(LanguageModel, "start", counted)
    return seen


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """Makes a folder with a small random model of some architecture, for tests of machinery alone."""
    import torch
    import transformers

    def make(kind="bert", **changes):
        folder = tmp_path_factory.mktemp(kind)
        sizes = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2, "intermediate_size": 64}
        config = transformers.AutoConfig.for_model(kind, vocab_size=30522, initializer_range=0.3, **sizes, **changes)
        torch.manual_seed(0)
        transformers.AutoModelForMaskedLM.from_config(config).save_pretrained(folder)
        transformers.AutoTokenizer.from_pretrained(locate(DEFAULT_MODEL).folder).save_pretrained(folder)
        return str(folder)

    return make


@pytest.fixture(scope="session")
def tiny(tiny_model):
    return tiny_model()


@pytest.fixture(scope="session")
def wheel(tmp_path_factory, private_cache):
    """The options that make a subprocess use the built wheel, and not the checkout."""
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True)
    zipfile.ZipFile(next(folder.glob("*.whl"))).extractall(folder / "site")
    return {"cwd": folder, "env": {**os.environ, "PYTHONPATH": str(folder / "site")}}
