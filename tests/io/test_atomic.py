import os
import subprocess
import sys
from pathlib import Path

import pytest

from ssud_core.errors import SSUDError
from ssud_core.io.atomic import saving


@pytest.fixture
def target(tmp_path):
    (tmp_path / "out.csv").write_text("earlier")
    return tmp_path / "out.csv"


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_a_killed_run_leaves_nothing_behind(target):
    script = (
        "import pathlib, sys\nfrom ssud_core.io.atomic import saving\n"
        "with saving(pathlib.Path(sys.argv[1])) as file:\n"
        "  file.write(b'half'); file.flush(); print(flush=True); input()"
    )
    with subprocess.Popen([sys.executable, "-c", script, target], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as run:
        assert run.stdout.readline()
        run.kill()
    assert contents(target.parent) == {"out.csv": "earlier"}


def test_the_next_run_removes_an_abandoned_copy_and_no_other_file(target):
    for name in ("out.csv.0123abcd.partial", "out.csv.mine.partial"):
        target.with_name(name).write_text("")
        os.utime(target.with_name(name), (0, 0))
    with saving(target) as file:
        file.write(b"new")
    assert contents(target.parent) == {"out.csv": "new", "out.csv.mine.partial": ""}


def test_a_read_only_file_is_refused_before_the_work(target):
    target.chmod(0o444)
    with pytest.raises(PermissionError, match="read-only"), saving(target):
        pytest.fail("the work began")
    assert contents(target.parent) == {"out.csv": "earlier"}


def test_a_result_survives_when_another_program_has_the_file_open(target, monkeypatch):
    rename = Path.replace

    def as_on_windows(self, other):
        if other == target:
            raise PermissionError(13, "Access is denied")
        return rename(self, other)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    target.with_name("out-2.csv").write_text("another")
    with pytest.raises(SSUDError, match=r"The result is in .*out-3\.csv"), saving(target) as file:
        file.write(b"new")
    assert contents(target.parent) == {"out.csv": "earlier", "out-2.csv": "another", "out-3.csv": "new"}
