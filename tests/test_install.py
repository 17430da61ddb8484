"""The set-up script, on described computers and against an index on 127.0.0.1."""

import functools
import http.server
import os
import shutil
import subprocess
import sys
import threading
import zipfile

import pytest

from scripts import install
from scripts.install import Computer
from tests.helpers import ROOT

LINUX = Computer("Linux", "x86_64", 6, (2, 36))
posix_only = pytest.mark.skipif(os.name != "posix", reason="the stand-ins for Python are shell scripts")


@pytest.mark.parametrize(
    ("computer", "settings", "build"),
    [
        (LINUX, "", "cpu"),
        (LINUX, "global.timeout='9'", "cpu"),
        (LINUX, "global.index-url='http://127.0.0.1/simple'", None),
        (LINUX, ":env:.find-links='wheels'", None),
        (Computer("Linux", "x86_64", 6, (2, 36), cuda=13), "", None),
        (Computer("Windows", "amd64", cuda=13), "", "cu130"),
        (Computer("Windows", "amd64", cuda=12), "", "cu126"),
        (Computer("Windows", "amd64"), "", None),
        (Computer("Darwin", "arm64", 24), "", None),
    ],
)
def test_each_computer_gets_its_build_of_torch(computer, settings, build):
    assert install.obstacle(computer) is None
    assert install.torch_index(computer, settings) == (build and install.TORCH_INDEX + build)
    assert install.torch_index(computer, settings, "http://127.0.0.1/mine") == "http://127.0.0.1/mine"
    assert install.torch_index(computer, settings, "") is None


def test_a_source_of_ones_own_is_respected_even_by_a_quiet_pip(monkeypatch, tmp_path):
    monkeypatch.setenv("PIP_QUIET", "2")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    assert install.torch_index(LINUX, install.pip_settings([sys.executable, "-m", "pip"])) is None


def test_a_computer_that_torch_has_left_behind_is_told_so():
    assert "Intel Macs" in install.obstacle(Computer("Darwin", "x86_64", 24))
    assert "glibc 2.28" in install.obstacle(Computer("Linux", "x86_64", 3, (2, 17)))
    assert "64-bit" in install.obstacle(Computer("Linux", "armv7l", 6, (2, 36)))


def test_macos_13_takes_the_ranges_and_not_the_pins():
    files = [ROOT / "requirements.txt"]
    assert "torch" in install.requirements(Computer("Darwin", "arm64", 22), files)
    assert any(pin.startswith("torch==") for pin in install.requirements(Computer("Darwin", "arm64", 23), files))


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Makes the only Pythons there are. The first is too new."""

    def make(name, version):
        script = f'#!/bin/sh\n[ "$1" = -c ] && echo {version} && exit\necho "$@" > "$0.ran"\nexit 1\n'
        (tmp_path / name).write_text(script)
        (tmp_path / name).chmod(0o755)
        return str(tmp_path / name)

    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(install, "ROOT", tmp_path)
    monkeypatch.setattr(sys, "executable", make("python3", "3.15"))
    return make


@posix_only
def test_a_python_that_is_too_new_gives_way_to_another_or_to_one_line(stand_in, tmp_path):
    assert "Python from 3.11 to 3.14 is needed" in install.install(LINUX, dev=False)
    stand_in("python3.12", "3.12")
    install.install(LINUX, dev=False)
    [ran] = tmp_path.glob("*.ran")
    assert (ran.name, ran.read_text().split()[:2]) == ("python3.12.ran", ["-m", "venv"])


def empty_wheel(folder, name, version):
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{name}-{version}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        info = f"{name}-{version}.dist-info"
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/RECORD", "")
    return path


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only there does the usual torch bring CUDA")
def test_torch_comes_from_its_own_index_or_else_from_the_usual_one_with_a_warning(tmp_path):
    project = tmp_path / "project"
    shutil.copytree(ROOT / "scripts", project / "scripts")
    (project / "requirements.txt").write_text("torch==1.0\n")
    (project / "pyproject.toml").write_text('[build-system]\nrequires=[]\nbuild-backend="built"\nbackend-path=["."]')
    built = empty_wheel(tmp_path, "project", "1")
    (project / "built.py").write_text(
        f"import shutil\ndef build_editable(to, *_, **__):\n shutil.copy({str(built)!r}, to)\n return {built.name!r}"
    )
    empty_wheel(tmp_path / "usual" / "torch", "torch", "1.0")
    empty_wheel(tmp_path / "cpu" / "torch", "torch", "1.0+cpu")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        pip = {"PIP_CONFIG_FILE": os.devnull, "PIP_INDEX_URL": f"{address}/usual", "PIP_NO_CACHE_DIR": "1"}
        for index, version in (("gone", "1.0"), ("cpu", "1.0+cpu")):
            environment = {**pip, "PATH": os.environ["PATH"], "SSUD_TORCH_INDEX": f"{address}/{index}"}
            command = [sys.executable, project / "scripts" / "install.py"]
            said = subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stderr
            [torch] = project.glob(".venv/lib/*/site-packages/torch-*")
            assert (torch.name, "3 GB" in said) == (f"torch-{version}.dist-info", index == "gone")
            shutil.rmtree(torch)
        server.shutdown()
