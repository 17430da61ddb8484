import pytest
from streamlit.testing.v1 import AppTest

from ssud_core.base.settings import DEFAULT_K, Settings
from ssud_core.io.text import read_text
from ssud_core.readout.diagram_data import explorer_data
from ssud_core.running.best_parser import best_parser
from ssud_core.running.serving import worker
from ssud_core.syntax import accuracy
from ssud_core.ui.work import Request
from tests.helpers import ROOT
from tests.ui.running import checked


def test_later_sentences_of_a_paste_are_prepared_and_the_grown_trees_are_those_of_one_run(tiny, monkeypatch):
    monkeypatch.setenv("SSUD_MODELS", tiny)
    page = AppTest.from_file(ROOT / "app.py", default_timeout=120)
    page.query_params.update(text="Old owls chase mice.\nCats purr.", tagger="none")
    checked(page.run())
    first, second = (
        worker().find(Request(Settings(model=tiny, tagger="none"), sentence, DEFAULT_K))
        for sentence in read_text("Old owls chase mice.\nCats purr.")
    )
    assert page.session_state["mounted-explorer"][0]["view"]["trees"] == explorer_data(first.result())["trees"]
    assert second.done.wait(60)
    assert second.result().stored.k == DEFAULT_K


@pytest.mark.parametrize(("guided", "best"), [(80, "guided"), (60, "weighted"), (None, "weighted")])
def test_the_best_parse_is_by_the_method_that_measured_best(monkeypatch, guided, best):
    measured = {"weighted": [{"arcs": 70}], "guided": [{"arcs": guided}] if guided else []}
    monkeypatch.setattr(accuracy, "_benchmarks", lambda _: {"ar": measured})
    assert best_parser([Settings(lang="ar", method=name) for name in ("guided", "weighted")]).method == best
