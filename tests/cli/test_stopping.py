"""How a run ends, and what it says on the way."""

import codecs
import os
import signal
import subprocess
import time
from dataclasses import replace

import psutil
import pytest

from ssud_core import Sentence
from ssud_core.base.settings import Settings
from ssud_core.cli.notes import Notes
from ssud_core.running.run import Plan, Run
from tests.helpers import INPUTS, SSUD

CHAIN = ["parse", INPUTS / "clean.conllu", "--method", "chain"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell or signals")


def warnings_for(notes_by_line, finished=True):
    said = []
    run = Run(Plan((Settings(),)))
    notes = Notes(run, lambda line: said.append(line.removeprefix("Warning: ")))
    run.on_change = notes.update
    for line, found in enumerate(notes_by_line, 1):
        run.step(replace(Sentence.from_words(["Hi"]), line=line, notes=tuple(found)))
    if finished:
        notes.finish()
    return said


def test_a_warning_about_every_sentence_is_given_once_with_no_line():
    assert warnings_for(["A", "AB", "A"]) == ["line 2: B", "A"]
    assert warnings_for(["A"] * 50) == warnings_for(["A"] * 20, finished=False) == ["A"]
    assert warnings_for(["A", "A", ""]) == ["line 1: A", "for 2 sentences in all: A"]
    assert warnings_for(["A"] * 30 + [""]) == ["A", "for 30 sentences in all: A"]


def test_a_read_only_file_stays(ssud, tmp_path):
    path = tmp_path / "kept.conllu"
    path.write_text("earlier")
    path.chmod(0o444)
    assert ssud(*CHAIN, "-o", path).complaint == f"ssud: Cannot write {path}: The file is read-only."
    assert path.read_text() == "earlier"


def test_a_csv_file_tells_excel_that_it_is_utf8(ssud, tmp_path):
    (tmp_path / "in.csv").write_text("condition,sentence,word1,word2\na,Zoë left.,1,2", encoding="utf-8")
    command = ["items", tmp_path / "in.csv", "--method", "chain"]
    assert ssud(*command, "-o", tmp_path / "out.csv").status == 0
    assert (tmp_path / "out.csv").read_bytes() == codecs.BOM_UTF8 + ssud(*command).out.encode()


def test_the_cap_with_punctuation_is_named_as_such(ssud):
    text = "Dogs bark" + " ;" * 478
    assert ssud("parse", "--text", text, "--one-per-line", "--method", "chain").status == 0
    refused = ssud("parse", "--text", f"{text} ;", "--one-per-line", "--method", "chain")
    assert "481 words and punctuation marks, and the limit is 480" in refused.complaint


@posix_only
@pytest.mark.slow
@pytest.mark.parametrize(
    ("redirection", "status", "message"),
    [
        (">&-", 1, "ssud: Standard output is closed. Name a file for the result with -o.\n"),
        ("1</dev/null", 1, "ssud: Bad file descriptor.\n"),
        ("-o out.conllu <&- >&- 2>&-", 0, ""),
    ],
)
def test_closed_streams_give_no_traceback(tmp_path, redirection, status, message):
    command = ["sh", "-c", f'exec "$@" {redirection}', "sh", *SSUD, *CHAIN]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (ran.returncode, ran.stderr) == (status, message)
    assert [path.read_text().count("# sent_id") for path in tmp_path.iterdir()] == ([] if status else [2])


@posix_only
@pytest.mark.slow
@pytest.mark.parametrize("moment", ["starting", "working"])
def test_ctrl_c_with_workers_gives_one_line_and_leaves_no_process(tmp_path, moment):
    (tmp_path / "corpus.txt").write_text("Dogs bark.\n" * 50_000)
    command = [*SSUD, "parse", tmp_path / "corpus.txt", "--method", "chain", "--workers", "1"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a job in the background ignores it
    ) as run:
        while len(children := psutil.Process(run.pid).children()) < 2:  # Python's resource tracker, and the worker
            assert run.poll() is None
            time.sleep(0.02)
        if moment == "working":
            assert run.stdout.readline()
        os.killpg(run.pid, signal.SIGINT)  # as a terminal does
        assert (run.communicate(timeout=120)[1], run.returncode) == (b"ssud: Stopped.\n", 130)
    assert not max(children, key=lambda child: child.pid).is_running()
