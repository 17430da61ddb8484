"""The best parse, pins, growth, and downloads that match the fields."""

import json
import re
from base64 import b64encode
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from ssud_core import Parser
from ssud_core.io.fitted import SHIPPED, read_fitted, write_fitted
from tests.helpers import assert_valid, exported_edges, sentences_of
from tests.ui.browser.driving import (
    answered,
    button,
    choose,
    download,
    edges,
    expect_edges,
    settled,
    type_sentence,
    word_in,
)

KIDS = "The kids run in a park."
TELESCOPE = "She saw the man with the telescope."
TARGET, SSUD, BEST = range(3)


@pytest.fixture(scope="module")
def weighted(private_cache):
    return Parser(method="weighted")


def drawn(tree):
    return {pair for pair in tree.edges if set(pair) <= set(tree.sentence.content)}


def whole(page, selector):
    """Whether all of these are in the window, and not cut off by the box that they scroll in."""
    for each in page.locator(selector).all():
        expect(each).to_be_in_viewport(ratio=0.99)
    return page.locator(selector).count()


def test_three_trees_fit_a_laptop_and_a_phone_and_say_what_they_are(visit, weighted):
    page = visit(text=KIDS)
    page.set_viewport_size({"width": 1280, "height": 800})
    settled(page)
    assert whole(page, ".panel, .key") == 5
    tree = weighted.parse(KIDS)
    assert edges(page, BEST) == drawn(tree)
    assert sorted(label.rstrip("?") for label in page.locator(".best .label").all_text_contents()) == sorted(
        r for r in tree.relations if r not in ("root", "punct")
    )
    expect(page.locator(".best header")).to_contain_text("fitted on labelled trees")
    expect(page.locator(".best header")).to_contain_text(
        re.compile(r"On news and Wikipedia, .*\d+% of whole sentences")
    )
    expect(page.locator(".pair header").first).to_contain_text("On news and Wikipedia, 44 edges in 100")
    expect(page.locator(".pair header").last).to_contain_text("On news and Wikipedia, 46 edges in 100")
    expect(page.get_by_role("button", name="English · bert-base-uncased")).to_be_visible()
    page.get_by_role("slider", name="Layer").fill("3")
    expect(page.locator(".pair header").first).to_contain_text("not measured at this layer")
    page.set_viewport_size({"width": 375, "height": 1400})
    type_sentence(page, "The kids run in a park with balls.")
    settled(page, ["The", "kids", "run", "in", "a", "park", "with", "balls", "."])
    assert whole(page, ".panel svg") == 3


def test_other_readings_and_pins_reach_the_screen_the_link_and_the_export(visit, weighted, parser):
    page = visit(text=TELESCOPE, k=2)
    settled(page)
    first, second = weighted.parse(TELESCOPE).alternatives(2)
    button(page, "Next reading").click()
    expect_edges(page, BEST, drawn(second))
    shown = re.search(r"Reading 2: probability ([\d.]+)%", page.locator(".readings").inner_text())
    assert float(shown[1]) == pytest.approx(100 * second.probability, rel=0.1)
    page.get_by_role("radiogroup").get_by_text("Best parse").click()
    assert download(page, "CoNLL-U").decode() == second.to_conllu()

    word_in(page, "pair", 6).click()
    page.get_by_label("Its head").select_option("0")
    expect(page.locator(".chip")).to_have_count(1)
    page.get_by_role("button", name="Best parse: edge saw – man").press("Enter")
    button(page, "Forbid this edge").click()
    expect(page.locator(".chip")).to_have_count(2)
    settled(page)
    page.reload()
    settled(page)
    held = first.constrained(require=[(0, 6)], forbid=[(1, 3), (3, 1)])
    expect_edges(page, BEST, drawn(held))
    expect_edges(
        page, SSUD, set(parser.analyze(TELESCOPE).tree(k=2).constrained(require=[(0, 6)], forbid=[(1, 3)]).edges)
    )
    conllu = download(page, "CoNLL-U").decode()
    assert_valid(conllu)
    assert conllu == held.to_conllu()
    assert "She (1) as the head of telescope (7)" in conllu
    for chip in ("Remove pinned", "Remove forbidden"):
        page.get_by_role("button", name=chip).click()
        answered(page)
    expect_edges(page, BEST, drawn(first))


def test_doubtful_arcs_are_marked_with_the_key_beside_them(visit, weighted):
    text = "The horse raced past the barn fell."
    page = visit(text=text, k=0)
    settled(page)
    tree = weighted.parse(text)
    doubtful = {f"{left}-{right}" for left, right in drawn(tree) if tree.probabilities[left, right] < 0.8}
    marked = page.locator(".best .stage .arc.doubtful")
    assert {arc.get_attribute("data-edge") for arc in marked.all()} == doubtful != set()
    assert all(label.endswith("?") for label in marked.locator(".label").all_text_contents())
    expect(page.locator(".best .key")).to_contain_text("head under 80% probable")


def test_a_corrected_tag_and_a_typed_trace_reach_the_best_parse(visit):
    page = visit(text="The old man the boats.", k=0)
    settled(page)
    page.get_by_text("What the model read").click()
    page.get_by_label("Tag of word 3").select_option("VERB")
    button(page, "Use these words and tags").click()
    expect_edges(page, BEST, {(0, 1), (1, 2), (2, 4), (3, 4)})
    expect(page.locator(".best header")).to_contain_text("From you: man as VERB")
    type_sentence(page, "Why_i did Mary say t_i that John left?")
    expect(page.locator(".best .below")).to_contain_text("by a trace: Why (1) as advmod of say (4)")
    expect(page.locator(".readings")).to_contain_text("given your trace")


def test_a_changed_edge_names_the_substitutes_that_moved_it(visit, parser):
    analysis, page = parser.analyze(TELESCOPE), visit(text=TELESCOPE)
    settled(page)
    left, right = min({*analysis.tree().edges} - {*analysis.tree(k=0).edges})
    page.locator(f'[data-tree="{SSUD}"] [data-edge="{left}-{right}"]').press("Enter")
    strongest = analysis.movers((left, right))[0]
    expect(page.locator(".movers table")).to_be_hidden()
    page.get_by_text("The substitutes that brought it in").click()
    expect(page.locator(".movers")).to_contain_text("add up to 100%")
    expect(page.locator(".movers table")).to_be_visible()
    expect(page.locator(".movers tr").first).to_have_text(
        f"{strongest.word} for {analysis.sentence.forms[strongest.position]}{strongest.share:.0%}"
    )


def test_the_chooser_gives_guided_trees_with_arrows_and_a_root_that_binds(visit):
    page = visit(text="Owls chase mice.")
    settled(page)
    page.get_by_label("Method", exact=True).select_option(label="Guided by UD's conventions (guided)")
    expect(page.locator(".pair .label")).to_have_count(4)
    page.get_by_label("Root").select_option("1 Owls")
    settled(page)
    tree = Parser(method="guided").analyze("Owls chase mice.").tree(root=0)
    expect_edges(page, SSUD, set(tree.edges))
    assert page.locator('.pair [data-dependent="0"]').count() == 0
    assert download(page, "CoNLL-U").decode() == tree.to_conllu()


def test_a_new_sentence_shows_two_trees_at_once_and_each_can_be_downloaded_once_it_is_done(visit):
    text = "Several tired students quietly left the long lecture before the final slide, because their old bus was due."
    page = visit(text=text)
    expect(page.locator(f'[data-tree="{BEST}"] [data-edge]')).to_have_count(17)
    at_first = page.locator(".ssud:has(.growing)").evaluate(
        """root => ({
          title: root.querySelectorAll(".pair h3")[1].textContent,
          arcs: root.querySelectorAll('[data-tree="0"] [data-edge]').length,
          waiting: [...root.querySelectorAll(".panel button")].map(button => button.ariaDisabled),
          downloads: document.querySelectorAll(".st-key-downloads").length,
        })"""
    )
    assert re.fullmatch(r"SSUD, k = \d", at_first.pop("title"))
    assert at_first == {"arcs": 17, "waiting": ["false", "true"], "downloads": 0}
    early = download(page, "CoNLL-U of the target-only tree")
    settled(page)
    assert download(page, "CoNLL-U of the target-only tree") == early
    page.get_by_role("slider", name="Layer").fill("7")
    settled(page)
    conllu = download(page, "CoNLL-U").decode()
    assert "# ssud_layer = 7\n# ssud_k = 10\n" in conllu
    assert edges(page, SSUD) == exported_edges(conllu)


def test_a_download_matches_fields_that_were_never_entered_and_a_gloss_stays_with_its_sentence(visit):
    page = visit(text="Dogs bark.\nCats purr.")
    settled(page)
    gloss = page.get_by_role("textbox", name="Gloss row")
    for typed in ("Hunde bellen", "chiens aboient"):
        gloss.fill(typed)
        assert typed.split()[0] in download(page, "SVG").decode()
    page.get_by_role("textbox", name="Width in cm").fill("7,7")
    svg = download(page, "SVG")
    assert b'width="7.700cm"' in svg
    expect(page.locator(".preview img")).to_have_attribute(
        "src", f"data:image/svg+xml;base64,{b64encode(svg).decode()}"
    )
    page.get_by_role("textbox", name="Width in cm").fill("")
    assert b"7.700cm" not in download(page, "SVG")
    button(page, "Next").click()
    settled(page, ["Cats", "purr", "."])
    expect(gloss).to_have_value("")
    assert "chiens" not in download(page, "SVG").decode()
    button(page, "Previous").click()
    expect(gloss).to_have_value("chiens aboient")
    page.goto(f"{page.url}&figure.width=9")
    page.get_by_role("textbox", name="Width in cm").fill("")
    assert b"9.000cm" not in download(page, "SVG")


def test_a_correction_changes_only_what_was_changed_and_is_recorded(visit):
    page = visit(text="[TP ]\nb. *Wich_i man left t_i?", added=json.dumps([[1, "baker"]]), root=3)
    settled(page)
    expect(page.get_by_text("Passed over:")).to_contain_text("only notation")
    page.get_by_text("What the model read").click()
    page.get_by_label("Spelling of word 1").fill("Which old")
    page.get_by_label("Tag of word 3").select_option("AUX")
    button(page, "Use these words and tags").click()
    settled(page, ["b. *Whichi", "old", "man", "left ti", "?"])
    button(page, "Use these words and tags").click()
    conllu = download(page, "CoNLL-U").decode()
    assert "# ssud_corrected = Wich → Which old; left as AUX\n" in conllu
    assert "# ssud_edited_substitutes = +baker at word 3\n" in conllu
    assert [word.head == "0" for word in sentences_of(conllu)[0].words] == [False, False, False, True, False]


def test_another_language_is_noticed_and_an_example_sets_its_own(visit):
    page = visit(text="Der Hund hat die Katze gejagt.")
    button(page, "Read it as German").click()
    expect(page.get_by_role("button", name="German · bert-base-multilingual-cased")).to_be_visible()
    expect(page.locator(".best .tag").first).to_have_text("DET")
    button(page, "Examples").click()
    page.get_by_role("menuitem", name="Attachment").click()
    expect(page.get_by_role("button", name="English · bert-base-uncased")).to_be_visible()
    expect(page.get_by_role("textbox", name="Sentence", exact=True)).to_have_value(TELESCOPE)


def test_an_uploaded_fitted_file_is_used_and_outlasts_a_reload(visit, tmp_path):
    fitted = read_fitted(SHIPPED / "tuned-bert-base-uncased.npz", "tuned")
    own = replace(fitted, source="my own text", arrays={**fitted.arrays, "weights": -fitted.arrays["weights"]})
    with (tmp_path / "mine.npz").open("wb") as file:
        write_fitted(file, own)
    page = visit(text="Owls chase mice.")
    page.get_by_role("button", name="English ·").click()
    page.locator('input[type="file"]').set_input_files(tmp_path / "mine.npz")
    expect(page).to_have_url(re.compile("fitted="))
    page.reload()
    settled(page)
    expect(page.locator(".pair header").first).to_contain_text("Accuracy not measured.")
    tree = Parser(recipe="tuned", weights=tmp_path / "mine.npz").analyze("Owls chase mice.").tree()
    assert download(page, "CoNLL-U").decode() == tree.to_conllu()


def test_a_model_with_no_directed_parser_says_so_and_a_failing_method_can_be_left(visit):
    page = visit(text="Dogs bark.", model="distilbert-base-uncased", method="guided", tagger="none")
    expect(page.get_by_role("alert")).to_contain_text("No weights for guided")
    choose(page, "Method", "other experiments: equation")
    settled(page)
    expect(page.locator(".best")).to_contain_text("No directed parser comes with distilbert")
    expect(page.locator(".pair")).to_contain_text("No gold trees and no tagger.")
