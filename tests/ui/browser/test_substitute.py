"""The Substitute page, as a linguist and a teacher use it."""

import csv
import io
import re

import pytest
from playwright.sync_api import expect

from tests.helpers import pdf_text
from tests.ui.browser.driving import button, download, idle, settled, type_sentence, word_in

BOOK = "John gave the book to his sister."


def ready(page):
    expect(page.locator(".st-key-downloads")).to_be_visible()
    idle(page)


def ask(page, question):
    page.get_by_role("radiogroup", name="Question").get_by_text(question).click()


def word(page, number):
    return page.locator(f'.picker [data-id="word-{number - 1}"]')


def rows(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def fill(page, label, text):
    page.get_by_role("textbox", name=label).fill(text)
    page.get_by_role("textbox", name=label).press("Tab")


def test_a_dragged_span_reaches_the_screen_the_link_and_the_exports(visit, parser):
    page, found = visit("substitute", text=BOOK), parser.phrases(BOOK)
    page.set_viewport_size({"width": 1280, "height": 800})
    ready(page)
    word(page, 4).drag_to(word(page, 3))
    said = f"“the book” scores {found.spans[2, 3].score:.2f}, and ranks 2 of the 6 spans of 2 words."
    expect(page.get_by_text(said)).to_contain_text("In the best parse it is a subtree (obj).")
    for part in (".heatmap", ".st-key-replacements table"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    expect(page.get_by_text("no verdict on the grammar")).to_contain_text("is wrong")
    fill(page, "Your own replacement", "<b>a *map*</b> | 0")
    expect(page.locator(".st-key-replacements")).to_contain_text("John gave <b>a *map*</b> to his sister.")
    idle(page)
    page.reload()
    ready(page)
    expect(page.locator(".picker .chosen")).to_have_text(["the", "book"])
    assert rows(download(page, "Replacements CSV"))[-1]["new_sentence"] == "John gave to his sister."
    scores = [float(row["score"]) for row in rows(download(page, "Spans CSV"))]
    assert scores == pytest.approx([phrase.score for phrase in found.spans.values()], abs=1e-3)
    assert found.to_brackets() in download(page, "Brackets").decode().splitlines()
    assert download(page, "forest").count(rb"\begin{forest}") == 2
    assert download(page, "Chart PDF").startswith(b"%PDF")
    expect(page.locator(".heatmap .outlined")).to_have_count(len(found.brackets))

    page.get_by_role("button", name=re.compile("^book to →")).click()
    expect(page.get_by_text("“book to” scores")).to_contain_text("cuts across the subtree “the book”")
    word(page, 5).press("Enter")
    expect(page.get_by_text("“to” scores")).to_be_visible()
    word(page, 7).press("Shift+Enter")
    expect(page.get_by_text("“to his sister” scores")).to_be_visible()
    page.go_back()
    expect(page.locator(".picker .chosen")).to_have_text(["to"])
    type_sentence(page, "*Dogs [chase old] cats")
    expect(page.locator(".picker .chosen")).to_have_text(["[chase", "old]"])


def test_slots_and_frames(visit, parser):
    page = visit("substitute", text="The man I saw left.", **{"substitute.view": "slot"})
    expect(page.get_by_text("may be reading the sentence otherwise")).to_be_visible()
    button(page, "A gap before word 2").click()
    expect(page.get_by_text("The _ man I saw left.")).to_be_visible()
    expect(page.get_by_text("may be reading the sentence otherwise")).to_have_count(0)
    fill(page, "Your own words", "old")
    [old] = parser.fillers("The _ man I saw left.", own=["old"]).own
    expect(page.locator("tr", has_text="yours")).to_contain_text(f"{old.probability:.1%}")
    ready(page)
    assert rows(download(page, "Fillers CSV"))[0]["word"] == "old"

    ask(page, "Which words fit which frames?")
    page.get_by_role("button", name="Examples").click()
    page.get_by_role("menuitem", name="The dative alternation").click()
    page.get_by_role("button", name="She donated him the book.").click()
    idle(page)
    page.wait_for_url("**frames.cell**")
    page.reload()
    expect(page.locator(".told")).to_contain_text("She donated him the book.")
    fill(page, "Frames, one a line", "She _ it.\nShe _ _.")
    expect(page.get_by_role("alert")).to_contain_text("has 2 blanks")
    expect(page.locator(".heatmap")).to_have_count(0)


def test_the_key_has_the_tree_as_it_was_corrected_on_explore(visit, tmp_path):
    text = "Dogs bark.\nShe saw the man with the telescope."
    page = visit("substitute", text=text, k=0, **{"substitute.view": "class"})
    button(page, "Correct this tree in Explore").nth(1).click()
    settled(page)
    word_in(page, "pair", 6).click()
    page.get_by_label("Its head").select_option("0")
    expect(page.locator(".chip")).to_have_count(1)
    settled(page)
    page.get_by_role("link", name="Substitute", exact=True).click()
    ready(page)
    (tmp_path / "handout.pdf").write_bytes(download(page, "PDF"))
    key = " ".join(pdf_text(tmp_path / "handout.pdf").split()).split("answer key")[1]
    first, second = key.split("Sentence 2")
    assert "uncorrected" in first
    assert "She (1) as the head of telescope (7)" in second
