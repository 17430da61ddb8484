import csv
import io
import json
import re
import zipfile

import networkx
import numpy as np
from playwright.sync_api import expect

from tests.helpers import EXAMPLE, INPUTS, assert_valid, exported_edges, sentences_of, svg_words
from tests.ui.browser.driving import button, choose, download, edges, edit_cell, expect_edges, idle, settled

KIDS = "The kids run in a park."


def upload(page, path):
    page.locator('input[type="file"]').set_input_files(path)
    expect(button(page, f"Remove {path.name}")).to_be_enabled()
    idle(page)


def assert_in_sight(page, element):
    """On a laptop's screen, without scrolling."""
    page.set_viewport_size({"width": 1280, "height": 800})
    page.locator('[data-testid="stMain"]').evaluate("main => main.scrollTo(0, 0)")
    expect(element).to_be_in_viewport(ratio=0.99)


def target_only(page):
    page.get_by_role("button", name="Remove 10").click()
    page.keyboard.press("Escape")
    expect(button(page, "Remove 10")).to_have_count(0)
    idle(page)


def test_attention_heads(visit, analysis):
    page = visit("heads", text=KIDS)
    expect(page.locator(".heads canvas")).to_have_count(144)
    for answer in (page.locator(".heads"), page.locator(".grid").first):
        assert_in_sight(page, answer)
    button(page, "Layer 8, head 11").click()
    expect(page.get_by_role("heading", name="Layer 8, head 11")).to_be_visible()
    page.get_by_role("tab", name="Difference").click()
    expect(page.locator(".xtick:visible").nth(1)).to_have_text("kids (2)")
    idle(page)
    rows = list(csv.reader(io.StringIO(download(page, "Matrix CSV").decode())))
    change = analysis.scores(heads=[(8, 11)]) - analysis.scores(k=0, heads=[(8, 11)])
    assert abs(float(rows[2][1]) - change[1, 0]) < 1e-5
    with page.expect_download() as started:
        button(page, "Download plot").first.click()
    assert started.value.suggested_filename == "head-8-11-difference.svg"
    assert "kids (2)" in started.value.path().read_text()
    choose(page, "Second word", "run (3)")
    expect(page).to_have_url(re.compile("pair="))
    every = [(layer, head) for layer in range(1, 13) for head in range(1, 13)]
    best = sorted(every, key=lambda head: -max(analysis.scores(heads=[head])[[0, 2], [2, 0]]))[:5]
    expect(page.locator(".grid tr").nth(1).locator("td").first).to_have_text("{}-{}".format(*best[0]))
    idle(page)
    button(page, "Use the top five").click()
    expect(page).to_have_url(re.compile("heads="))
    idle(page)
    expect_edges(page, 1, analysis.tree(heads=best).edges)
    assert exported_edges(download(page, "CoNLL-U").decode()) == set(analysis.tree(heads=best).edges)


def test_a_garden_path_and_its_control_make_a_figure(visit, parser):
    page = visit("compare", text="Dogs bark.", parses='[[["k",0]],[["k",0],["text","Cats purr."]]]')
    expect(page.get_by_role("textbox", name="Its sentence").last).to_have_value("Cats purr.")
    idle(page)
    button(page, "Examples").click()
    page.get_by_role("menuitem", name="Garden path").click()
    expect(page.locator(".panel").last.locator(".form").nth(2)).to_have_text("that")
    expect(page.get_by_role("textbox", name="Its sentence").last).to_have_value(re.compile("that was raced"))
    expect(page.get_by_role("heading", name="Alignment")).to_be_visible()
    idle(page)
    texts = ["The horse raced past the barn fell.", "The horse that was raced past the barn fell."]
    trees = [parser.parse(text, k=0) for text in texts]
    assert_in_sight(page, page.locator(".stage"))
    for number, tree in enumerate(trees):
        expect_edges(page, number, tree.edges)
    assert [word for word, _ in svg_words(download(page, "SVG"))] == trees[0].sentence.forms + trees[1].sentence.forms
    assert "that (3)" in download(page, "Differences CSV").decode()


def test_compare_settings_methods_and_a_pasted_gold_tree(visit, parser):
    text = "Owls hunt small mice."
    page = visit("compare", text=text)
    expect(page.locator(".panel")).to_have_count(2)
    idle(page)
    for count in (3, 4):
        button(page, "Add a parse").click()
        expect(page.locator(".panel")).to_have_count(count)
        idle(page)
    choose(page, "Method", "chain", 3)
    expect(page.get_by_role("heading", name="C: chain")).to_be_visible()
    choose(page, "Method", "gold", 4)
    expect(page.get_by_role("alert")).to_contain_text("Parse D: Paste one sentence")
    gold = page.get_by_role("textbox", name="Gold tree")
    gold.fill((INPUTS / "no-comments.conllu").read_text().split("\n\n")[0])
    gold.blur()
    expect(page.get_by_role("heading", name="D: gold")).to_be_visible()
    idle(page)
    page.reload()
    expect(page.get_by_role("heading", name="C: chain: 2 of 3 gold edges")).to_be_visible()
    expect(page.locator(".grid").first.locator("tr").nth(3).locator("td").last).to_have_text("2 of 3")
    expect_edges(page, 0, set(parser.parse(text, k=0).edges))
    idle(page)
    assert_valid(download(page, "CoNLL-U").decode())
    button(page, "Reset").click()
    expect(page.get_by_role("heading", name="C: published")).to_be_visible()
    expect(page.get_by_role("heading", name="D: gold")).to_be_visible()


def test_method(visit):
    page = visit("method", text=KIDS, k=3, layer=7)
    expect(page.get_by_text("were induced with")).to_contain_text(
        re.compile("layer 7 of google-bert.*up to 3 substitutes")
    )
    expect(page.get_by_role("cell", name="chain baseline")).to_be_visible()
    idle(page)
    said = page.get_by_role("region", name="the methods sentence")
    assert_in_sight(page, button(page, "Copy the methods sentence"))
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("link", name="Method", exact=True).focus()
    page.keyboard.press("Tab")
    expect(said).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Copied.")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == said.inner_text()
    assert b"Jian, Jasper" in download(page, "BibTeX")


def test_the_treebank_example_matches_the_command_line(visit, ssud):
    expected = json.loads(ssud("evaluate", EXAMPLE, "--json", "--k", "0,1").out)
    page = visit("treebank", **{"treebank.k": "[0,1]"})
    button(page, "Run on the example").click()
    expect(page.get_by_text("Finished the example: 8 of 8")).to_be_visible()
    idle(page)
    assert_in_sight(page, page.locator(".grid").first)
    tables = zipfile.ZipFile(io.BytesIO(download(page, "All tables")))
    assert json.loads(tables.read("report.json"))["results"] == expected["results"]
    assert_valid(download(page, "All trees, CoNLL-U").decode())
    assert len(json.loads(download(page, "All trees, JSON"))["sentences"]) == 8
    rows = list(csv.DictReader(io.StringIO(tables.read("sentences.csv").decode())))
    best = max(rows, key=lambda row: int(row["found: k = 1, layer 10"]) - int(row["found: target-only, layer 10"]))
    choose(page, "Sort by", "Largest gain")
    words = best["text"].replace(".", " .").split()
    expect(page.locator(".panel").first.locator(".form")).to_have_text(words)
    shown = edges(page, 1)
    button(page, "Open in Explore").click()
    settled(page, words)
    expect_edges(page, 1, shown)
    page.go_back()
    expect(page.get_by_role("combobox", name="Sort by")).to_have_value("Largest gain")
    expect(page.locator(".panel").first.locator(".form")).to_have_text(words)


def test_explore_gets_a_sentence_whole_and_is_told_of_another_method(visit, tmp_path):
    words = ["Go", "!", "He", "ran", "."]
    path = tmp_path / "one.conllu"
    path.write_text("".join(f"{n}\t{word}\t_\t_\t_\t_\t{min(n - 1, 1)}\t_\t_\t_\n" for n, word in enumerate(words, 1)))
    page = visit("treebank", **{"treebank.method": "chain"})
    upload(page, path)
    button(page, "Run on my corpus").click()
    expect(page.locator(".panel")).to_have_count(2)
    idle(page)
    button(page, "Open in Explore").click()
    settled(page, words)
    expect(page.get_by_text("The run used the method chain")).to_be_visible()


def test_on_a_phone_a_charts_button_covers_no_label(visit):
    page = visit("heads", text=KIDS)
    page.set_viewport_size({"width": 390, "height": 800})
    chart = page.locator(".js-plotly-plot").first
    expect(chart.locator(".xtick text")).to_have_count(6)
    covered = """chart => {
      const bar = chart.querySelector(".modebar").getBoundingClientRect();
      return chart.offsetWidth > 390 ? ["too wide"] : [...chart.querySelectorAll("text")].filter(text => {
        const box = text.getBoundingClientRect();
        return box.left < bar.right && bar.left < box.right && box.top < bar.bottom && bar.top < box.bottom;
      }).map(text => text.textContent);
    }"""
    page.wait_for_function("() => document.querySelector('.js-plotly-plot .main-svg').clientWidth < 390")
    assert chart.evaluate(covered) == []


def test_a_run_shows_partial_results_survives_a_reload_and_can_be_cancelled(visit, tmp_path):
    path = tmp_path / "long.conllu"
    path.write_text(
        "".join(
            EXAMPLE.read_text().replace("\tthe\t", f"\tthe{n}\t").replace("\t.\t", f"\t{'!' * n}\t")
            for n in range(1, 60)
        )
    )
    page = visit("treebank")
    upload(page, path)
    button(page, "Run on my corpus").click()
    expect(page.get_by_role("heading", name="Scores")).to_be_visible()
    page.reload()
    expect(page.get_by_text(re.compile(r"\d of 472 sentences"))).to_be_visible()
    expect(page.locator(".xtick text").first).to_be_visible()
    expect(page.locator('[data-testid="stSkeleton"]')).to_have_count(0)
    page.locator('input[type="file"]').set_input_files(INPUTS / "not-utf8.txt")
    button(page, "Run on my corpus").click()
    expect(page.get_by_text("Save the file as UTF-8")).to_be_visible()
    button(page, "Cancel").click()
    expect(page.get_by_text("Cancelled after")).to_be_visible()
    idle(page)
    assert 0 < len(sentences_of(download(page, "All trees, CoNLL-U").decode())) < 472


def test_item_sets_from_a_file(visit, ssud):
    expected = ssud("items", INPUTS / "items.csv").out
    page = visit("items")
    page.get_by_text("A file", exact=True).click()
    upload(page, INPUTS / "items-excel.csv")
    button(page, "Run").click()
    expect(page.get_by_text("Finished items-excel.csv: 3 of 4")).to_be_visible()
    expect(page.get_by_text('Left out. Line 8: "authors" occurs twice')).to_be_visible()
    expect(page.locator(".errorbar")).to_have_count(4)
    idle(page)
    assert download(page, "Results CSV").decode() == expected
    assert download(page, "Rates CSV").startswith(b"condition,k,layer,items,rate,low,high\nshort,0,10,2,")


def test_item_sets_typed_in_the_page_and_the_agreement_example(visit):
    page = visit("items")
    edit_cell(page, 1, 160, "<b>*odd*</b>")
    expect(page).to_have_url(re.compile("odd"))
    page.reload()
    expect(button(page, "Save this table")).to_be_visible()
    idle(page)
    assert b"<b>*odd*</b>" in download(page, "Save this table")
    target_only(page)
    button(page, "Run").click()
    expect(page.get_by_text("Finished the table: 6 of 6")).to_be_visible()
    expect(page.locator(".xtick").first).to_have_text("<b>*odd*</b>")
    page.get_by_text("The agreement example").click()
    expect(page.get_by_text("Sentences of each kind")).to_be_visible()
    idle(page)
    button(page, "Run").click()
    expect(page.get_by_text("Finished the agreement example: 20 of 20")).to_be_visible()
    expect(page.get_by_role("heading", name="Does the edge go with the right verb form?")).to_be_visible()


def test_under_tuned_a_heads_tree_is_that_of_its_heatmap(visit):
    page = visit("heads", text="The keys to the cabinet are here.", recipe="tuned", head="[3,6]")
    expect(page.get_by_role("heading", name="The weights of the recipe tuned")).to_be_visible()
    expect(page.get_by_role("cell", name="nsubj")).to_be_visible()
    idle(page)
    _, *rows = csv.reader(io.StringIO(download(page, "Matrix CSV").decode()))
    shown = np.array([row[1:] for row in rows], dtype=float)
    strongest = networkx.maximum_spanning_tree(networkx.from_numpy_array(np.maximum(shown, shown.T)))
    assert edges(page, 1) == {tuple(sorted(pair)) for pair in strongest.edges}
