"""Real Dask clusters, on 127.0.0.1 alone."""

import logging
import socket
import subprocess
import sys

import distributed
import psutil
import pytest

from ssud_core.base.settings import Settings
from ssud_core.errors import InputError, SSUDError
from ssud_core.running import cluster
from ssud_core.running.pipeline import Pipeline
from ssud_core.studies.agreement import generated
from tests.helpers import EXAMPLE, without_scores

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def scheduler(private_cache):
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=2,
        host="127.0.0.1",
        protocol="tcp://",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
        silence_logs=logging.CRITICAL,
    ) as running:
        yield running.scheduler_address


def test_local_workers_give_the_serial_output_and_report_the_same_faults(ssud, tmp_path):
    lines = [item.link.sentence.text for item in generated(4)]
    lines.insert(3, "word " * 130)
    (tmp_path / "corpus.txt").write_text("\n".join(lines))
    command = ["parse", tmp_path / "corpus.txt", "--k", 1, "--no-cache"]
    serial, spread = ssud(*command), ssud(*command, "--workers", 2)
    assert serial.out.count("# sent_id") == 8
    assert without_scores(spread.out) == without_scores(serial.out)
    assert (spread.status, spread.err) == (1, serial.err)
    assert "Line 4" in spread.err


def test_a_scheduler_serves_evaluate_and_items(ssud, scheduler, tiny, tmp_path):
    (tmp_path / "items.csv").write_text("item,condition,sentence,word1,word2\n1,a,Owls hunt mice.,Owls,hunt\n")
    for command in (["evaluate", EXAMPLE, "--json"], ["items", tmp_path / "items.csv"]):
        command += ["--model", tiny, "--tagger", "none", "--k", "0,2", "--no-cache"]
        spread = ssud(*command, "--scheduler", scheduler)
        assert (spread.status, spread.out) == (0, ssud(*command).out)


def test_a_killed_worker_loses_nothing_and_only_loopback_is_listened_on(tiny):
    pipeline = Pipeline(Settings(model=tiny, tagger="none", device="cpu"), None)
    sentences, cells, taken = [item.link.sentence for item in generated(120)], pipeline.cells(), []

    def stream():
        for sentence in sentences:
            taken.append(sentence)
            yield sentence

    others = set(psutil.Process().children(recursive=True))
    with cluster.on_workers(pipeline, 2) as run:
        outcomes = run(stream(), cells)
        found = [next(outcomes) for _ in range(8)]
        assert len(found) < len(taken) < len(sentences)  # work is under way, and the input is read as needed
        started = set(psutil.Process().children(recursive=True)) - others
        workers = [process for process in started if process.net_connections()]
        sockets = [one for process in (psutil.Process(), *workers) for one in process.net_connections()]
        assert {one.laddr.ip for one in sockets if one.status == "LISTEN"} == {"127.0.0.1"}
        assert len(workers) == 2
        workers[0].kill()
        found += outcomes
    assert not any(isinstance(outcome, InputError) for outcome in found)
    expected = [scores.tree(cells[0]) for scores in pipeline.score(sentences, cells)]
    assert [(s.sentence.text, s.tree(cells[0]).edges) for s in found] == [(t.sentence.text, t.edges) for t in expected]


def test_local_workers_take_the_gpus_in_turn():
    orders = cluster._Orders(Settings(), False, "", gpus=2)
    assert [orders.settings_for(worker).device for worker in range(3)] == ["cuda:0", "cuda:1", "cuda:0"]


def test_a_worker_of_another_version_is_refused(scheduler, monkeypatch):
    monkeypatch.setattr("ssud_core.__version__", "0")
    pipeline = Pipeline(Settings(method="chain"), None)
    with cluster.on_scheduler(pipeline, scheduler, print) as run, pytest.raises(SSUDError, match=r"this computer 0\."):
        list(run([item.link.sentence for item in generated(1)], pipeline.cells()))


def test_an_unreachable_scheduler_gets_one_line_and_the_old_output_stays(ssud, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.5)
    (tmp_path / "old.conllu").write_text("old")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for address in (f"tcp://127.0.0.1:{closed.getsockname()[1]}", "nonsense://127.0.0.1"):
            ran = ssud("parse", "--text", "Owls hunt.", "--scheduler", address, "-o", tmp_path / "old.conllu")
            assert ran.complaint.startswith(f'ssud: Cannot reach a Dask scheduler at "{address}"')
    assert (tmp_path / "old.conllu").read_text() == "old"


def test_without_dask_the_message_says_how_to_get_it():
    code = "import sys; sys.modules['distributed'] = None; from ssud_core.cli import main; sys.exit(main())"
    command = [sys.executable, "-c", code, "parse", "--text", "Owls hunt.", "--method", "chain", "--workers", "2"]
    ran = subprocess.run(command, capture_output=True, text=True)
    assert (ran.returncode, ran.stderr.count("\n")) == (1, 1)
    assert 'pip install "dask[distributed]"' in ran.stderr
