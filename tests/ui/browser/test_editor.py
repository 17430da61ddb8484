"""Correcting the best parse on Explore."""

import json

from playwright.sync_api import expect

from ssud_core import Parser
from tests.helpers import assert_valid, sentences_of
from tests.ui.browser.driving import answered, button, download, drag, settled, type_sentence, word_in

TELESCOPE = "She saw the man with the telescope."


def arcs(page, name="CoNLL-U of this tree"):
    answered(page)
    conllu = download(page, name).decode()
    assert_valid(conllu)
    return {word.form: (int(word.head), word.deprel, word.upos) for word in sentences_of(conllu)[0].words}


def test_by_mouse_the_rest_follows_a_dragged_arc_and_undo_takes_it_back(visit):
    page = visit(text=TELESCOPE, k=0)
    settled(page)
    assert arcs(page)["telescope"] == (4, "nmod", "NOUN")
    drag(page, page.locator('.best [data-dependent="6"] .label'), word_in(page, "best", 1))
    expect(page.locator('.best .pinned[data-edge="1-6"] .label')).to_have_text("obl")
    pinned = Parser(method="weighted").parse(TELESCOPE).constrained(require=[(1, 6)])
    assert download(page, "CoNLL-U of this tree").decode() == pinned.to_conllu()
    page.locator('.best [data-dependent="3"] .label').click()
    expect(page.get_by_role("listbox", name="Labels").get_by_role("option").first).to_contain_text("obj")
    page.get_by_role("option", name="iobj").click()
    expect(page.locator(".best .fixed .label")).to_have_text("iobj")
    button(page, "Undo").click()
    assert arcs(page)["man"] == (2, "obj", "NOUN")
    button(page, "Redo").click()
    settled(page)
    page.reload()
    type_sentence(page, f"(2) *{TELESCOPE}")
    expect(page.locator(".best .form").first).to_have_text("(2) *She")
    found = arcs(page)
    assert (found["man"][:2], found["telescope"][:2]) == ((2, "iobj"), (2, "obl"))


def test_a_correction_applies_to_the_reading_in_view(visit):
    page = visit(text=TELESCOPE, k=0)
    settled(page)
    button(page, "Next reading").click()
    assert arcs(page)["telescope"][0] == 2
    word_in(page, "best", 3).focus()
    page.keyboard.type("liobj\n")
    found = arcs(page)
    assert (found["man"][:2], found["telescope"][:2]) == ((2, "iobj"), (2, "obl"))


def test_by_keyboard_with_a_tag_a_root_and_a_tree_that_is_not_valid(visit):
    page = visit(text="The old man the boats.", k=0)
    settled(page)
    word_in(page, "best", 1).press("ArrowRight")
    page.keyboard.type("tverb\n")
    expect(page.locator(".best .fixed .tag")).to_have_text("VERB")
    assert arcs(page)["boats"] == (3, "obj", "NOUN")
    word_in(page, "best", 1).focus()
    page.keyboard.type("h3\nlobj:own\n")  # the label does not wait for the head's answer
    word_in(page, "best", 4).focus()
    page.keyboard.type("lobj\n")
    expect(page.locator(".faults")).to_contain_text("“man” has more than one object: “old” and “boats”.")
    page.keyboard.press("ControlOrMeta+z")
    expect(page.locator(".faults")).to_have_count(0)
    word_in(page, "best", 4).focus()
    page.keyboard.type("hroot\n")
    found = arcs(page)
    assert (found["boats"][:2], found["old"][:2]) == ((0, "root"), (3, "obj:own"))


def test_each_tree_downloads_with_the_pin_as_it_was_pinned(visit):
    page = visit(text="Flying planes can be dangerous.")
    settled(page)
    drag(page, word_in(page, "best", 0), word_in(page, "best", 1))
    settled(page)
    for name in ("CoNLL-U of this tree", "CoNLL-U of the target-only tree", "CoNLL-U of the SSUD tree", "CoNLL-U"):
        assert arcs(page, name)["Flying"][0] == 2


def test_only_the_conflicting_pin_gives_way_and_it_comes_back(visit):
    page = visit(text="The kids run in a park.", pinned=json.dumps([[0, 3], [2, 4], [1, 3]]))
    settled(page)
    expect(page.locator(".conflict")).to_have_text(
        "The pin The → in gave way: a word has one head, and there is kids → in."
    )
    expect(page.locator(".chip.gave-way")).to_have_text("pinned: The → in ×")
    expect(page.locator(".pinned")).to_have_count(6)
    page.get_by_role("button", name="Remove pinned: kids").click()
    expect(page.locator('.pinned[data-edge="0-3"]')).to_have_count(3)
    expect(page.locator(".conflict")).to_have_count(0)


def test_an_unsent_correction_outlasts_a_change_of_method_and_glosses_stand_under_every_tree(visit):
    page = visit(text="Dogs bark lodly.", k=0)
    settled(page)
    page.get_by_text("What the model read").click()
    page.get_by_label("Spelling of word 3").fill("loudly")
    page.get_by_label("Tag of word 1").select_option("PROPN")
    page.get_by_label("Method", exact=True).select_option(label="Guided by UD's conventions (guided)")
    expect(page.locator(".pair .label")).to_have_count(4)
    button(page, "Use these words and tags").click()
    settled(page, ["Dogs", "bark", "loudly", "."])
    assert arcs(page)["Dogs"][2] == "PROPN"
    page.get_by_role("textbox", name="Gloss row").fill("dog.PL <b>bark loud-ADV")
    page.keyboard.press("Enter")
    expect(page.locator(".gloss")).to_have_text(["dog.PL", "<b>bark", "loud-ADV", ""] * 3)


def test_in_a_pin_of_hebrew_words_the_arrow_leads_from_the_head(visit):
    page = visit(text="הילד אכל תפוח", lang="he", k=0, pinned=json.dumps([[1, 2]]))
    lefts = page.locator(".chip").evaluate(
        """chip => ["אכל", "→", "תפוח"].map(part => {
          const [range, at] = [new Range(), chip.firstChild.data.indexOf(part)];
          range.setStart(chip.firstChild, at);
          range.setEnd(chip.firstChild, at + part.length);
          return range.getBoundingClientRect().left;
        })"""
    )
    assert lefts == sorted(lefts)
