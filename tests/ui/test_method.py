import pytest

from ssud_core.methods import METHODS, RECIPES
from ssud_core.syntax.provenance import Provenance
from ssud_core.ui import method
from tests.ui.running import drawn, opened, said


def test_the_first_step_claims_only_what_was_done():
    assert "best 3 guesses with the same part of speech stand" in method.swapping(Provenance(k=3, tagger="builtin"))
    assert "best guess whatever the part of speech stands" in method.swapping(Provenance(k=1, tagger="none"))
    assert "nothing is swapped" in method.swapping(Provenance(k=0))


def test_every_recipe_and_method_has_its_row():
    rows = {row["name"]: row for row in method.method_rows("en")}
    assert rows.keys() == {*METHODS, *RECIPES} - {"attention"}
    assert {name for name, row in rows.items() if row["probabilities"] == "yes"} == {"tuned", "guided", "weighted"}
    assert rows["chain"]["edges right in 100"] == 42


@pytest.mark.slow
def test_edits_reach_the_titles_and_the_methods_sentence_of_each_page(tiny, monkeypatch):
    monkeypatch.setenv("SSUD_MODELS", tiny)
    words = [["Owls", None], ["hunt", "VERB"], ["mice", None]]
    link = {"text": "Owls hnut mice", "tagger": "none", "words": words, "added": [[0, "cats"]], "pinned": [[0, 2]]}
    pages = {script: opened(script, link) for script in ("method", "compare", "heads")}
    for script, page in pages.items():
        assert "corrected: hnut → hunt; hunt as VERB." in said(page)
        assert "+cats at word 1" in said(page)
        assert ("Owls (1) as the head of mice (3)" in said(page)) == (script != "heads")
    assert drawn(pages["compare"], "compared")[1][0].endswith("edited, pinned")
    assert "with the same part of speech" not in said(pages["method"])
