import http.server
import json
import os
import socket
import subprocess
import sys
import threading

import pytest

from tests.helpers import EXAMPLE, INPUTS, SSUD, sentences_of


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--text", " "], "the text is empty"),
        (["--text", "?!"], "only punctuation"),
        (["--text", "word " * 121], "the limit is 120"),
        (["--text", "Hi", "--layer", 13], "from 1 to 12"),
        (["--text", "Hi", "--layer", 0], "from 1 to 12"),
        (["--text", "Hi", "--k", -1], "from 0 to 50"),
        (["--text", "Hi", "--k", "many"], "invalid int"),
        (["--text", "Hi", "--model", "no such model"], "There is no model"),
        (["--text", "Hi", "--model", INPUTS], "not a masked language model"),
        (["--text", "Hi", "--tagger", "brill"], "Choose from: builtin"),
        (["--text", "Hi", "--tagger", EXAMPLE], "not written by `ssud fit tagger`"),
        (["--text", "Hi", "--device", "cuda:99", "--no-cache"], "no cuda:99 device"),
        (["--text", "Hi", "--method", "chain", "--k", 3], "k does not apply"),
        (["--text", "Hi", "--method", "chain", "--recipe", "equation"], "recipe does not apply"),
        (["--text", "Hi", "--method", "chain", "--root", 2], "one of the sentence's 1 words"),
        (["--text", "Hi", "--greyscale"], "not to conllu"),
        (["--text", "Hi", "--format", "svg", "--width", 0], "from 1 to 100 cm"),
        (["--text", "Hi", "-o", "/no/such/folder/trees.conllu"], "Cannot write"),
        (["absent.txt"], "Cannot read absent.txt"),
        ([INPUTS / "items.csv"], "is a table"),
        ([EXAMPLE, "-o", EXAMPLE], "is the input"),
    ],
)
def test_a_mistake_gets_one_line_and_no_model_run(ssud, passes, arguments, message):
    assert message in ssud("parse", *arguments).complaint
    assert passes == []


def first_start(tmp_path, port, *more):
    environment = {**os.environ, "HF_HOME": str(tmp_path), "HF_ENDPOINT": f"http://127.0.0.1:{port}"}
    environment.pop("HF_HUB_CACHE", None)
    ran = subprocess.run([*SSUD, "parse", "--text", "Hi", *more], env=environment, capture_output=True, text=True)
    assert ran.returncode == 1
    [line] = ran.stderr.splitlines()
    return line


@pytest.mark.slow
def test_no_network_on_first_start(tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert "Connect to the internet" in first_start(tmp_path, deaf.getsockname()[1])


@pytest.mark.slow
def test_a_model_that_the_hub_lacks(tmp_path):
    class Hub(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(404)
            self.send_header("X-Error-Code", "RepoNotFound")
            self.end_headers()

    with http.server.HTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        line = first_start(tmp_path, hub.server_port, "--model", "nobody/nothing")
        hub.shutdown()
    assert 'There is no model "nobody/nothing"' in line


def imports_torch(*arguments):
    ran = subprocess.run(
        [sys.executable, "-X", "importtime", *SSUD[1:], *map(str, arguments)], capture_output=True, text=True
    )
    assert ran.returncode == 0
    return " torch\n" in ran.stderr


def test_help_and_cached_results_need_no_torch_and_a_downloaded_model_no_network(monkeypatch, analysis):
    assert not imports_torch("--help")
    command = ("parse", INPUTS / "no-comments.conllu", "--k", 0, "--layer", 2)
    with socket.create_server(("127.0.0.1", 0)) as hub:
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.getsockname()[1]}")
        assert imports_torch(*command)
        assert not imports_torch(*command)
        hub.setblocking(False)
        with pytest.raises(BlockingIOError):
            hub.accept()


def test_standard_input_and_utf8_out_whatever_the_console_is():
    environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
    content = (INPUTS / "clean.conllu").read_bytes()
    ran = subprocess.run([*SSUD, "parse", "--method", "chain"], input=content, env=environment, capture_output=True)
    assert [s.text for s in sentences_of(ran.stdout.decode())] == ["The cats don't sleep.", "A baker opened the café."]


def test_json_and_the_api_agree(ssud, analysis, tmp_path):
    assert ssud("parse", "--text", "The kids run in a park.", "-o", tmp_path / "tree.json").out == ""
    document = json.loads((tmp_path / "tree.json").read_text())
    assert document["format"] == 1
    assert document["sentences"][0]["edges"] == [list(pair) for pair in analysis.tree().edges]
    assert document["sentences"][0]["id"] == "ssud-6c9706b3fa"


def test_a_run_that_gives_nothing_leaves_the_earlier_output(ssud, tmp_path):
    (tmp_path / "out.conllu").write_text("earlier")
    assert ssud("parse", "--text", "word " * 121, "-o", tmp_path / "out.conllu").status == 1
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_a_busy_port_gets_one_line(ssud):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Cannot listen" in ssud("--port", taken.getsockname()[1]).complaint
