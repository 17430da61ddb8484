"""Cuts as a linguist meets them: what a word depends on, the settings, and a study."""

import csv
import io

import pytest
from playwright.sync_api import expect

from ssud_core import Parser
from tests.ui.browser.driving import button, choose, download, idle, settled, type_sentence

TEXT = "The pilot near the doctors is very tired."


def rows(page, name):
    return list(csv.DictReader(io.StringIO(download(page, name).decode("utf-8-sig"))))


def test_what_a_word_depends_on(visit):
    def preference(cut=None):
        parser = Parser(cut=cut)
        return parser.surprisal(TEXT.replace(" is ", " are ")).bits[5] - parser.surprisal(TEXT).bits[5]

    page = visit("heads", k=0, text="Dogs bark.", **{"heads.view": "depend"})
    expect(page.locator(".reliance .arc.cut")).to_have_count(2)
    button(page, "An agreement example").click()
    change = preference("6:2") - preference()
    arc = page.locator('[data-tree="1"] [data-edge="1-5"] .label')
    expect(arc).to_have_text(f"−{-change:.2f}")
    expect(page.get_by_text("blocks only the direct route")).to_be_in_viewport()
    arc.click()
    expect(page.locator(".heatmap button")).to_have_count(12 * 13)
    page.reload()
    told = f"Cut in attention head 8-5 alone: −{preference() - preference('6:2@8-5'):.2f} bits."
    expect(page.get_by_role("button", name=told)).to_be_in_viewport()
    expect(page.get_by_role("button", name="Cut in all heads of layer 9 alone")).to_be_in_viewport(ratio=1)
    idle(page)
    found = rows(page, "Cuts CSV")
    assert (len(found), found[1]["cut_word"]) == (8 + 12 * 13, "pilot")
    assert float(found[1]["change"]) == pytest.approx(change, abs=1e-3)
    assert download(page, "PDF").startswith(b"%PDF")
    page.locator('.reliance [data-word="7"]').click()
    expect(page.get_by_text("Uncut, the pseudo-surprisal of “tired” is")).to_be_visible()
    expect(page.locator(".heatmap")).to_have_count(0)


def test_a_cut_in_the_settings_reaches_the_trees_and_no_page_that_cannot_take_it(visit):
    page = visit(text=TEXT, cut="is:pilot")
    settled(page)
    expect(page.get_by_text("Attention is cut from is (6) to pilot (2).").first).to_be_attached()
    assert b"# ssud_cut = is:pilot" in download(page, "CoNLL-U")
    page.get_by_role("link", name="Substitute").click()
    expect(page.locator(".picker")).to_be_visible()
    idle(page)
    expect(page.get_by_role("alert")).to_have_count(0)
    expect(page.get_by_text("This page does not use the cut")).to_be_visible()
    page.get_by_role("link", name="Word by word").click()
    expect(page.get_by_text("Every step")).to_be_visible()
    page.get_by_role("link", name="Explore").click()
    settled(page)
    type_sentence(page, "Dogs bark.")
    expect(page.get_by_role("alert")).to_contain_text("Cannot cut")
    page.get_by_role("button", name="Remove the cut").click()
    settled(page, ["Dogs", "bark", "."])


def test_a_study_runs_the_whole_model_the_cut_one_and_a_control(visit):
    page = visit("items", **{"items.source": "agreement", "items.count": 3, "items.k": "[0]"})
    page.get_by_text("Does the model use it?").click()
    choose(page, "This word or region", "verb")
    idle(page)
    choose(page, "cannot attend to", "subject")
    idle(page)
    button(page, "Run").click()
    expect(page.get_by_text("Finished the agreement example: 18 of 18")).to_be_visible()
    expect(page.get_by_text("change less control's").first).to_be_visible()
    expect(page.get_by_text("Attention was cut from “verb” to “subject”")).to_be_attached()
    idle(page)
    assert {"mean against whole", "mean against control"} <= {row["kind"] for row in rows(page, "Contrasts CSV")}
