"""Reviewing a corpus on Treebank, and finding arcs in it."""

import csv
import io
import re
from urllib.parse import urlsplit

from playwright.sync_api import expect

from ssud_core.reviewing.store import saved_stores
from tests.helpers import EXAMPLE, assert_valid, sentences_of
from tests.ui.browser.driving import answered, button, choose, download, drag, idle, serving, word_in

REVIEW = {"treebank.view": "review"}


def begin(page, path, trees=None):
    if trees:
        choose(page, "If the file has trees", trees)
    page.locator('.st-key-to-review input[type="file"]').set_input_files(path)
    expect(button(page, "Review my corpus")).to_be_enabled()
    idle(page)
    button(page, "Review my corpus").click()
    answered(page)
    idle(page)


def title(page):
    return page.locator(".best h3")


def accept(page):
    shown = title(page).inner_text()
    page.keyboard.press("a")
    expect(title(page)).not_to_have_text(shown)


def treebank(page):
    answered(page)
    return download(page, "Download the treebank").decode()


def test_work_outlasts_a_killed_server_and_travels_in_the_download(visit, wheel, tmp_path):
    with serving(**wheel) as (server, process):
        page = visit(url=f"{server}/treebank?treebank.view=review")
        begin(page, EXAMPLE)
        button(page, "Other treebanks").click()  # so that the editor is not where a new server puts it
        begin(page, EXAMPLE, "Parse from the words")
        first = title(page).inner_text()
        drag(page, word_in(page, "best", 0), word_in(page, "best", 2))
        answered(page)
        accept(page)
        page.keyboard.type("tintj\n")
        expect(page.locator(".best .fixed .tag")).to_have_text("INTJ")
        second, link = title(page).inner_text(), page.url.removeprefix(server)
        process.kill()
        page.keyboard.type("tsym\n")
        expect(page.get_by_text("The server has not yet answered your last change")).to_be_visible()
    with serving(port=urlsplit(server).port, **wheel):
        expect(page.get_by_text("The server has not yet answered")).to_have_count(0)
        expect(page.locator(".best .fixed .tag")).to_have_text("SYM")
        answered(page)
        page.goto("about:blank")
    page = visit(url=visit("treebank").url.split("/treebank")[0] + link)
    expect(page.locator(".best .fixed .tag")).to_have_text("SYM")
    expect(title(page)).to_have_text(second)
    expect(page.get_by_text("1 of 8 checked")).to_be_visible()
    saved = treebank(page)
    assert_valid(saved)
    assert saved.count("SSUDFixed=Tag") == saved.count("SSUDFixed=Head") == saved.count("ssud_checked = yes") == 1
    assert sentences_of(saved)[int(first.split()[1]) - 1].words[0].head == "3"

    (tmp_path / "saved.conllu").write_text(saved)
    other = visit("treebank", lang="de", **REVIEW)
    begin(other, tmp_path / "saved.conllu")
    assert treebank(other) == saved
    expect(other.get_by_text("What the trees were given")).to_contain_text("bert-base-uncased (English)")


def test_tabs_and_visitors_are_kept_apart_and_the_owner_can_delete(visit):
    page = visit("treebank", **REVIEW)
    begin(page, EXAMPLE, "Parse from the words")
    name = re.search(r"review\.name=(\w+)", page.url)[1]
    second = visit(url=page.url)
    answered(second)
    idle(second)
    drag(page, word_in(page, "best", 0), word_in(page, "best", 2))
    answered(page)
    second.keyboard.press("a")
    expect(second.locator(".conflict")).to_contain_text("was changed elsewhere")
    expect(second.locator(".chip")).to_have_count(1)
    expect(second.get_by_text("0 of 8 checked")).to_be_visible()

    button(second, "Other treebanks").click()
    expect(second.get_by_text("Begin a treebank")).to_be_visible()
    assert name not in page.get_by_role("link", name="Explore").get_attribute("href")
    button(page, "Other treebanks").click()
    expect(button(page, "Continue")).to_have_count(1)
    expect(button(second, "Continue")).to_have_count(0)
    button(page, "Continue").click()
    second.go_back()
    answered(second)
    page.get_by_role("button", name="Delete…").click()
    button(page, "Delete this treebank").click()
    expect(page.get_by_text("was deleted")).to_be_visible()
    assert name not in saved_stores()
    second.keyboard.press("a")
    for tab, message in ((second, "It may have been deleted"), (page, "was deleted")):
        expect(tab.get_by_text("Begin a treebank")).to_be_visible()
        idle(tab)
        expect(tab.get_by_text(message)).to_be_visible()


def test_accepting_waits_for_a_correction_and_takes_nothing_unseen(visit, tmp_path):
    (tmp_path / "a.txt").write_text("The old man the boats.\n*Dogs barks.\n")
    page = visit("treebank", **REVIEW, **{"review.order": "File order"})
    begin(page, tmp_path / "a.txt")
    word_in(page, "best", 2).focus()
    page.keyboard.type("tverb\na")
    expect(page.get_by_text("Not accepted yet")).to_be_visible()
    word_in(page, "best", 3).focus()
    page.keyboard.type("tpron\nlde")
    answered(page)  # which draws the menu again, under the caret
    page.keyboard.type("p\n")
    expect(page.locator(".best .fixed .label")).to_have_text("dep")
    page.keyboard.type("ldet\na")
    expect(page.locator(".best .form").first).to_have_text("*Dogs")
    expect(page.get_by_text("1 of 2 checked")).to_be_visible()


def test_a_correction_that_comes_after_leaving_a_sentence_changes_no_other(visit):
    page = visit("treebank", **REVIEW, **{"review.order": "File order"})
    begin(page, EXAMPLE, "Parse from the words")
    before = treebank(page)
    at_once = "card => [['next'], ['tag', 0, 'SYM']].forEach((step) => card.getRootNode().editor.command(step))"
    page.locator(".best").evaluate(at_once)
    expect(title(page)).to_have_text("Sentence 2")
    expect(page.get_by_text("came after you had left sentence 1")).to_be_visible()
    assert treebank(page) == before


def test_learning_and_finding(visit):
    page = visit("treebank", **REVIEW)
    begin(page, EXAMPLE)
    expect(button(page, "Learn from the checked trees")).to_be_disabled()
    for _ in range(5):
        accept(page)
    button(page, "Learn from the checked trees").click()
    expect(page.get_by_text("On 5 held-out trees")).to_be_visible()
    gold = sentences_of(EXAMPLE.read_text())
    assert [[w.head for w in each.words] for each in sentences_of(treebank(page))] == [
        [w.head for w in each.words] for each in gold
    ]

    page.get_by_text("Find and count").click()
    page.get_by_role("textbox", name="Dependent's form").fill("THE")
    page.keyboard.press("Enter")
    wanted = [(each.id, word.head) for each in gold for word in each.words if word.form.lower() == "the"]
    expect(page.get_by_text(f"{len(wanted)} of 66 arcs")).to_be_visible()
    rows = list(csv.DictReader(io.StringIO(download(page, "Download the arcs").decode())))
    assert [(row["sentence_id"], row["head_position"]) for row in rows] == wanted
    assert {row["status"] for row in rows} == {"checked", "unchecked"}
    expect(page.locator(".stage").first.locator(".differs .label")).to_have_text(["det", "det"])
    page.get_by_text("Word order", exact=True).click()
    expect(page.locator(".grid tr").nth(1)).to_contain_text(re.compile(r"det\d+0 \(0 to \d+\)"))
    page.get_by_text("Lengths", exact=True).click()
    expect(page.locator(".js-plotly-plot")).to_have_count(2)
    page.get_by_text("Matching trees").click()
    page.get_by_role("button", name="Next page").click()
    expect(button(page, "Correct sentence 1")).to_have_count(0)
    idle(page)
    correct = page.get_by_role("button", name="Correct sentence").first
    name = correct.inner_text()
    correct.click()
    expect(title(page)).to_have_text(name.replace("Correct s", "S"))
    page.go_back()
    expect(correct).to_have_text(name)
