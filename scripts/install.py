"""Sets up .venv with a Python and a build of torch that suit this computer. `--dev` adds what the tests need.

Whatever Python the user has runs this, from 3.7 on, so it uses the standard library alone.
"""

from __future__ import annotations

import os
import platform
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PYTHONS = ("3.14", "3.13", "3.12", "3.11")
"""Those that every pinned package has a wheel for."""
TORCH_INDEX = "https://download.pytorch.org/whl/"
_PROBE = (
    "import sys, sysconfig; "
    "print('%d.%d' % sys.version_info[:2] if sys.maxsize > 2**32 and sys.implementation.name == 'cpython' "
    "and not sysconfig.get_config_var('Py_GIL_DISABLED') else '')"
)
_MACOS_14 = 23
"""As Darwin counts. An older build of Python misreports the version of macOS itself."""


@dataclass(frozen=True)
class Computer:
    system: str
    machine: str
    release: int = 0
    """The kernel's major version."""
    glibc: tuple[int, ...] = ()
    cuda: int = 0
    """The newest major version of CUDA that the NVIDIA driver runs; 0 with no GPU."""

    @property
    def takes_pins(self) -> bool:
        """The pinned torch needs macOS 14. Earlier releases within our range run on 13."""
        return self.system != "Darwin" or self.release >= _MACOS_14


def this_computer() -> Computer:
    def numbers(text: str) -> tuple[int, ...]:
        return tuple(map(int, re.findall(r"\d+", text)))

    cuda = re.search(r"CUDA[ A-Z]* Version *: *(\d+)", output_of(["nvidia-smi"]))
    release = (*numbers(platform.release()), 0)[0]
    glibc = numbers(output_of(["getconf", "GNU_LIBC_VERSION"]))
    return Computer(platform.system(), platform.machine().lower(), release, glibc, int(cuda[1]) if cuda else 0)


def output_of(command: Sequence[str]) -> str:
    """Empty if the program is missing or fails."""
    aloud = {**os.environ, "PIP_QUIET": "0"}  # a quiet pip does not even list its settings
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", env=aloud, check=True)
    except (OSError, subprocess.SubprocessError):
        return ""
    return done.stdout.strip()


def obstacle(computer: Computer) -> str | None:
    if computer.system == "Darwin" and computer.machine != "arm64":
        return (
            "PyTorch no longer runs on Intel Macs. Use a Mac with Apple silicon and an arm64 Python, Linux or Windows."
        )
    if computer.system == "Linux" and () < computer.glibc < (2, 28):
        return "PyTorch needs a Linux with glibc 2.28 or newer, such as Debian 10, Ubuntu 20.04 or RHEL 8."
    if computer.machine not in ("x86_64", "amd64", "arm64", "aarch64"):
        return f"PyTorch needs a 64-bit x86 or Arm processor, and this one is {computer.machine}."
    return None


def is_supported(python: Sequence[str]) -> bool:
    return output_of([*python, "-c", _PROBE]) in PYTHONS


def pythons() -> Iterator[list[str]]:
    yield [sys.executable]
    for version in PYTHONS:
        yield ["py", f"-{version}"] if shutil.which("py") else [f"python{version}"]


def pip_settings(pip: Sequence[str]) -> str:
    return output_of([*pip, "config", "list"])


def torch_index(computer: Computer, settings: str, chosen: str | None = None) -> str | None:
    """PyPI's torch brings CUDA on Linux, needed or not, and never on Windows. None leaves the source to pip."""
    if chosen is not None:
        return chosen or None
    if re.search(r"\.(index-url|no-index|find-links)=", settings):  # someone has said where packages come from
        return None
    if computer.system == "Linux" and not computer.cuda:
        return f"{TORCH_INDEX}cpu"
    if computer.system == "Windows" and computer.cuda >= 12:
        return f"{TORCH_INDEX}{'cu130' if computer.cuda >= 13 else 'cu126'}"
    return None


def usual_torch_note(computer: Computer) -> str | None:
    if computer.system == "Linux":
        hint = "" if computer.cuda else " With no GPU you do not need them: docs/install.md says how to avoid them."
        return f"torch comes from pip's usual source. PyPI's build brings about 3 GB of CUDA libraries.{hint}"
    if computer.system == "Windows" and computer.cuda:
        return "torch comes from pip's usual source. PyPI's build will not use your GPU: see docs/install.md."
    return None


def requirements(computer: Computer, files: Sequence[Path]) -> list[str]:
    lines = [line.strip() for file in files for line in file.read_text(encoding="utf-8").splitlines()]
    pins = [line.split(" #")[0] for line in lines if line and not line.startswith(("#", "-r"))]
    return pins if computer.takes_pins else [pin.split("==")[0] for pin in pins]


def fetch_torch(pip: Sequence[str], pin: str, index: str) -> bool:
    """An index that is out of reach costs one short try."""
    say(f"Fetching {pin} from {index}")
    command = [*pip, "install", "--no-deps", "--retries", "0", "--timeout", "15", "--index-url", index, pin]
    return subprocess.run(command, stderr=subprocess.DEVNULL).returncode == 0


def say(message: str) -> None:
    print(f"ssud: {message}", file=sys.stderr, flush=True)


def install(computer: Computer, dev: bool) -> str | None:
    """Gives what went wrong, if anything."""
    venv = ROOT / ".venv"
    python = str(venv / ("Scripts/python.exe" if computer.system == "Windows" else "bin/python"))
    pip = [python, "-m", "pip"]
    if not is_supported([python]):
        base = next(filter(is_supported, pythons()), None)
        if base is None:
            return (
                f"A 64-bit Python from {PYTHONS[-1]} to {PYTHONS[0]} is needed, and none was found. Install one; if it "
                "is not on PATH, run: make PYTHON=/path/to/python"
            )
        subprocess.run([*base, "-m", "venv", "--clear", str(venv)])
    if not output_of([*pip, "--version"]) and not output_of([python, "-m", "ensurepip"]):
        return "Python could not make .venv. On Debian and Ubuntu, install the package python3-venv."
    wanted = requirements(computer, [ROOT / "requirements.txt", *[ROOT / "requirements-dev.txt"] * dev])
    torch = next(pin for pin in wanted if pin.split("==")[0] == "torch")
    installed = output_of([python, "-c", "import importlib.metadata as m; print(m.version('torch'))"])
    if not installed or torch not in ("torch", f"torch=={installed.split('+')[0]}"):
        index = torch_index(computer, pip_settings(pip), os.environ.get("SSUD_TORCH_INDEX"))
        note = None if index and fetch_torch(pip, torch, index) else usual_torch_note(computer)
        if note:
            say(note)
    if not computer.takes_pins:
        say("The tested versions need macOS 14, so pip will choose the newest that run here.")
    if subprocess.run([*pip, "install", "--prefer-binary", *wanted, "-e", str(ROOT)]).returncode:
        return "pip could not install the packages. docs/install.md lists what is needed."
    return None


if __name__ == "__main__":
    found = this_computer()
    problem = obstacle(found) or install(found, "--dev" in sys.argv[1:])
    sys.exit(problem and f"ssud: {problem}")
