"""A method that is one class and one entry, which everything else must follow."""

import json

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from ssud_core import Parser
from ssud_core.methods import METHODS
from ssud_core.methods.base import Method, Scored, Scorer
from ssud_core.methods.statement import methods_sentence
from tests.helpers import ROOT


class StarScorer(Scorer):
    def score(self, sentences, k, depth, progress):
        lasts = [np.eye(len(sentence.content))[-1] for sentence in sentences]
        return [Scored(s, (last + last[:, None])[None, None]) for s, last in zip(sentences, lasts, strict=True)]


STAR = Method(
    name="star",
    title="All to the last",
    summary="Every word hangs off the last.",
    supervision="Wishful.",
    options=frozenset(["root"]),
    scorer=StarScorer,
)


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setitem(METHODS, "star", STAR)


def test_the_command_line_offers_runs_and_refuses(ssud):
    assert "star: Every word hangs off the last." in " ".join(ssud("parse", "--help").out.split())
    command = ("parse", "--text", "Old owls hunt mice.", "--method", "star")
    assert json.loads(ssud(*command, "--format", "json").out)["sentences"][0]["edges"] == [[0, 3], [1, 3], [2, 3]]
    assert "k does not apply to the method star" in ssud(*command, "--k", 1).complaint


def test_the_methods_sentence():
    said = methods_sentence(Parser(method="star").parse("Old owls hunt.").provenance)
    assert said.startswith('Undirected dependency trees were made with the method "star"')
    assert "Wishful." in said


def test_compare():
    page = AppTest.from_file(ROOT / "app.py", default_timeout=60).switch_page("pages/compare.py")
    page.query_params.update(text="Old owls hunt mice.", parses='[[["method","star"]],[["method","chain"]]]')
    page.run()
    assert not page.exception
    assert page.selectbox(key="method-0").value == "star"
    assert any("1 of 3" in table.proto.body for table in page.get("html"))
