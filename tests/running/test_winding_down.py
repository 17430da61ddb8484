"""What becomes of the worker's job when the app is stopped."""

import subprocess
import sys

import pytest

from tests.helpers import ROOT

PROGRAM = """
import atexit, threading
from ssud_core.base.progress import Downloading
from ssud_core.running.jobs import Worker

started, torn_down = threading.Event(), threading.Event()

def until_the_exit():
    started.set()
    threading.main_thread().join()

def importing(progress):
    atexit.register(torn_down.set)  # as torch does halfway through its import
    until_the_exit()
    print("torn down" if torn_down.wait(0.5) else "whole")
    while True:
        progress("working", 0)

def failing(progress):
    until_the_exit()
    print("refused")
    raise RuntimeError("can't register atexit after shutdown")

def downloading(progress):
    progress(Downloading("Downloading"), 0)
    until_the_exit()
    threading.Event().wait(8)
    print("waited for")

Worker().ask("job", {}, client="server", patience=3600)
started.wait()
"""


@pytest.mark.parametrize(("job", "said"), [("importing", "whole\n"), ("failing", "refused\n"), ("downloading", "")])
def test_exit_handlers_wait_for_the_step_in_hand_but_not_for_a_download(job, said):
    command = [sys.executable, "-c", PROGRAM.format(job)]
    ran = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert (ran.returncode, ran.stdout, ran.stderr) == (0, said, "")
