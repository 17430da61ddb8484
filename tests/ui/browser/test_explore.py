import csv
import io
import json
import re
import sys

from playwright.sync_api import expect

from ssud_core import Parser
from ssud_core.base.resources import asset
from ssud_core.drawing.html import explorer_script
from ssud_core.io.bundles import read_bundle
from ssud_core.readout.diagram_data import tree_data
from ssud_core.ui.shell import MENU
from tests.compatibility import outputs
from tests.compatibility.cases import RELEASED
from tests.helpers import ROOT, assert_valid, compiled, exported_edges, svg_words, tree_of
from tests.ui.browser.driving import (
    address,
    button,
    download,
    expect_edges,
    idle,
    serving,
    settled,
    type_sentence,
    word_in,
)

KIDS = "The kids run in a park."
MARKUP = "The <img/src=x/onerror=alert(1)> owes $5 & **10%** </script> =a_b."


def slider(page, name):
    return page.get_by_role("slider", name=name)


def test_type_a_sentence_move_both_sliders_and_download(visit, analysis):
    page = visit()
    type_sentence(page, KIDS)
    settled(page, analysis.sentence.forms)
    expect_edges(page, 1, set(analysis.tree().edges))
    expect(page.locator(".inspector")).to_contain_text(analysis.substitutions[1].accepted[0].word)
    slider(page, "Substitutes per word").fill("3")
    slider(page, "Layer").press("Home")
    slider(page, "Layer").press("ArrowRight")
    page.get_by_label("Root").select_option("2 kids")
    conllu = download(page, "CoNLL-U").decode()  # at once: the button must wait for the server
    assert_valid(conllu)
    assert conllu == analysis.tree(k=3, layer=2, root=1).to_conllu()
    assert exported_edges(conllu) != set(analysis.tree().edges)
    expect_edges(page, 1, exported_edges(conllu))
    page.reload()
    settled(page)
    expect_edges(page, 1, exported_edges(conllu))


def test_dragging_redraws_with_no_word_to_the_server(visit, analysis):
    page = visit(text=KIDS)
    sent = []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    page.reload()
    settled(page)
    box = slider(page, "Layer").bounding_box()
    page.mouse.move(box["x"] + box["width"] * 0.8, box["y"] + box["height"] / 2)
    page.mouse.down()
    count = len(sent)
    for share, layer in ((1, 12), (0, 1)):
        page.mouse.move(box["x"] + box["width"] * share, box["y"] + box["height"] / 2, steps=4)
        target, ssud = (set(analysis.tree(k=k, layer=layer).edges) for k in (0, 10))
        expect_edges(page, 0, target)
        expect_edges(page, 1, ssud)
        expect(page.locator(".pair .differs")).to_have_count(len(target ^ ssud))
    assert len(sent) == count > 0
    page.mouse.up()
    expect(page).to_have_url(re.compile("layer=1$"))


def test_words_edges_and_substitutes_by_keyboard(visit, parser, analysis):
    page = visit(text=KIDS)
    settled(page)
    inspector = page.locator(".inspector")
    word_in(page, "pair", 0).press("ArrowRight")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    slot = analysis.substitutions[2]
    expect(inspector).to_contain_text(f"{slot.accepted[0].probability:.1%}")
    expect(inspector).to_contain_text(slot.rejected[0].rejection)
    inspector.get_by_role("checkbox").first.press("Space")
    page.get_by_label("Your own substitute").fill("somersault")
    page.keyboard.press("Enter")
    expect(inspector).to_contain_text("somersault")
    expected = parser.add_substitute(analysis, 2, "somersault").without(2, slot.accepted[0].word).tree()
    page.reload()
    settled(page)
    assert download(page, "CoNLL-U").decode() == expected.to_conllu()
    page.get_by_role("button", name="SSUD, k = 10: edge kids – run").press("Enter")
    expect(inspector.get_by_role("heading")).to_have_text("The edge “kids – run”")
    expect(inspector).to_contain_text(f"is {expected.scores[1, 2]:.3f}")
    expect(inspector).to_contain_text("would take its place. It wins by a margin of 0.")
    expect(page.locator(".matrix:visible")).to_have_count(0)
    inspector.get_by_text("Where it survives").click()
    inspector.get_by_role("button", name="Layer 4, k = 2:").click()
    expect(slider(page, "Layer")).to_have_value("4")


def test_every_download(visit, analysis, tmp_path):
    page = visit(text=KIDS, k=5, layer=8, layout="mirrored")
    settled(page)
    page.get_by_role("textbox", name="Gloss row").fill("die Kinder laufen in einem Park")
    page.get_by_text("Settings as a caption").click()
    page.get_by_label("Layout").select_option("Side by side")
    settled(page)
    tree = analysis.tree(k=5, layer=8)
    assert download(page, "JSON").decode() == tree.to_json()
    svg = download(page, "SVG").decode()
    assert [word for word, _ in svg_words(svg)] == tree.sentence.forms * 2
    assert "Kinder" in svg
    assert download(page, "PNG").startswith(b"\x89PNG")
    assert download(page, "PDF").startswith(b"%PDF")
    assert "k = 5" in compiled(download(page, "LaTeX").decode(), tmp_path)
    rows = list(csv.DictReader(io.StringIO(download(page, "Substitutes CSV").decode("utf-8-sig"))))
    assert (
        tuple(row["substitute"] for row in rows if (row["word"], row["used"]) == ("kids", "1")) == tree.substitutes[1]
    )
    scores = list(csv.reader(io.StringIO(download(page, "Scores CSV").decode())))
    assert float(scores[1][2]) == round(float(analysis.scores(k=5, layer=8)[0, 1]), 6)
    (tmp_path / "tree.html").write_bytes(download(page, "Interactive HTML"))
    offline = visit(url=(tmp_path / "tree.html").as_uri())
    expect_edges(offline, 1, set(tree.edges))
    slider(offline, "Layer").fill("12")
    expect_edges(offline, 1, set(analysis.tree(k=5, layer=12).edges))


def test_markup_stays_text_on_every_page_and_the_sentence_follows(visit, parser, tmp_path):
    page = visit(text=MARKUP)
    shown = [word.shown for word in parser.parse(MARKUP, k=0).sentence.words]
    settled(page, shown)
    (tmp_path / "tree.html").write_bytes(download(page, "Interactive HTML"))
    assert "'=" in download(page, "Scores CSV").decode()
    offline = visit(url=(tmp_path / "tree.html").as_uri())
    expect(offline.locator(".panel").first.locator(".form")).to_have_text(shown)
    for name in ("Attention heads", "Compare", "Method"):
        page.get_by_role("link", name=name).click()
        expect(page.get_by_role("heading", name=MENU[name].answers)).to_be_visible()
        expect(page.locator(".best")).to_have_count(0)
        idle(page)
        expect(page.locator(".panel").first.locator(".form")).to_have_text(shown)
        assert page.locator('img[src="x"], .katex').count() == 0


def test_notation_several_sentences_and_right_to_left(visit):
    page = visit(text="(1) *Who_i left t_i?\nI think (that) he left.\nכלב ראה חתול")
    settled(page, ["(1) *Whoi", "left ti", "?"])
    expect(page.locator(".best .index")).to_have_text(["i", "i"])
    button(page, "Next").click()
    expect(page.get_by_text("stands for more than one sentence")).to_be_visible()
    button(page, "Next").click()
    expect(page.get_by_text("hardly knows these words")).to_be_visible()
    settled(page)
    first, last = (page.get_by_role("button", name=f"Word {number}:").first.bounding_box()["x"] for number in (1, 3))
    assert first > last
    button(page, "Add the other reading as a sentence").click()
    expect(page.get_by_role("textbox", name="Sentence")).to_have_value(re.compile(r"I think he left\.$"))


def test_words_and_tags_can_be_corrected(visit):
    page = visit(text="Dogs bark.")
    settled(page)
    page.get_by_text("What the model read").click()
    page.get_by_label("Spelling of word 1").fill("Big dogs")
    button(page, "Use these words and tags").click()
    settled(page, ["Big", "dogs", "bark", "."])
    page = visit(text="Dogs bark.", words=json.dumps([["Dogs", None], ["bark", "AUX"], [".", None]]))
    settled(page)
    expect(page.locator(".inspector")).to_contain_text("Tagged AUX")


def test_a_malformed_link_gets_defaults_and_a_note(visit, analysis):
    page = visit(text=KIDS, k="**many**", layer=99, model=str(ROOT), added="[[1]]")
    settled(page)
    expect(page.get_by_text("Part of this link")).to_contain_text('"k", "model", "added"')
    expect(page.get_by_text("from 1 to 12")).to_be_visible()
    expect_edges(page, 1, set(analysis.tree().edges))


def test_bad_input_gets_one_line_and_stays_in_the_box(visit):
    page = visit(text=KIDS)
    for text, message in (
        ("", "empty"),
        ("?!", "only punctuation"),
        ("a " * 121, "limit is 120"),
        ("word " * 700, "3,000"),
    ):
        type_sentence(page, text)
        expect(page.get_by_role("alert")).to_contain_text(message)
        expect(page.get_by_role("textbox", name="Sentence")).to_have_value(text)


def test_eight_browsers_each_get_their_own_tree(visit, parser):
    texts = [f"{noun} chase mice." for noun in "Owls Cats Dogs Foxes Hawks Snakes Farmers Children".split()]
    pages = [visit(text=text, layer=layer) for layer, text in enumerate(texts, 3)]
    for layer, (page, text) in enumerate(zip(pages, texts, strict=True), 3):
        settled(page)
        assert download(page, "CoNLL-U").decode() == parser.analyze(text).tree(layer=layer).to_conllu()


def test_the_page_says_whether_it_shows_the_exact_or_the_fast_tree(visit):
    page = visit(text="Old owls chase small mice.")
    settled(page)
    expect(page.get_by_text("Computed exactly.")).to_be_visible()
    page.get_by_test_id("stPopoverButton").filter(visible=True).click()
    page.get_by_text("Fast approximation", exact=True).click()
    page.keyboard.press("Escape")
    expect(page.get_by_text("A few edges in a hundred differ")).to_be_visible()
    settled(page)
    assert (
        download(page, "CoNLL-U").decode() == Parser(fast=True).analyze("Old owls chase small mice.").tree().to_conllu()
    )
    assert "fast=true" in page.url
    page.get_by_role("link", name="Compare").click()
    expect(page).to_have_url(re.compile("/compare"))
    expect(page.get_by_role("textbox", name="Sentence", exact=True)).to_have_value("Old owls chase small mice.")
    expect(page.get_by_text("A few edges in a hundred differ")).to_be_visible()


def test_an_update_that_was_overtaken_is_not_drawn(visit):
    page = visit(url="about:blank")
    stamps = {"Cats purr": 1, "Owls hunt": 3, "Dogs bark": 2}
    updates = [{"trees": [tree_data(tree_of(text))], "stamp": stamp} for text, stamp in stamps.items()]
    deliver = """async ([script, updates]) => {
      const component = await import(URL.createObjectURL(new Blob([script], { type: "text/javascript" })));
      for (const data of updates) component.default({ data, parentElement: document.body });
    }"""
    page.evaluate(deliver, [explorer_script() + asset("component.js"), json.loads(json.dumps(updates))])
    expect(page.locator(".form")).to_have_text(["Owls", "hunt"])


def test_quick_changes_leave_no_backlog_on_a_fresh_streamlit_run(visit, tmp_path, monkeypatch):
    """Also: `streamlit run app.py` works, and a deep link is served without app.py ever having run."""
    monkeypatch.setenv("SSUD_CACHE_DIR", str(tmp_path))
    command = [sys.executable, "-m", "streamlit", "run", "app.py", "--server.headless", "true", "--server.port"]
    with serving(command, cwd=ROOT) as (url, _):
        page = visit(url=address(url, "heads", text="Dogs bark.", k=2, head="[8,11]"))
        expect(page.get_by_role("heading", name="Layer 8, head 11")).to_be_visible()
        page.get_by_role("link", name="Explore").click()
        settled(page, ["Dogs", "bark", "."])
        for number in range(4):
            type_sentence(page, f"The {number} " + "old dogs chased the young cats and " * 5 + "left.")
            expect(page.locator(".form").nth(1)).to_have_text(str(number))
        type_sentence(page, "Cats purr.")
        settled(page, ["Cats", "purr", "."])
        # The worker takes jobs in order, so any that had not been dropped would be in the cache by now.
        analyses = [read_bundle(path).arrays.get("substituted", ()) for path in tmp_path.glob("*.npz")]
        assert sorted(found.shape[-1] for found in analyses if len(found)) == [2, 2]
        page.goto("about:blank")


def test_a_link_of_the_first_release_shows_what_it_showed(visit, server, tmp_path):
    page = visit(url=f"{server}/?{(RELEASED / 'link.txt').read_text().strip()}")
    settled(page, ["Old", "owls", "hunt", "mice", "."])
    (tmp_path / "now.conllu").write_bytes(download(page, "CoNLL-U"))
    outputs.assert_kept(outputs.conllu(tmp_path / "now.conllu"), outputs.conllu(RELEASED / "link.conllu"))


def test_the_last_sentences_figure_is_gone_while_the_next_one_grows(visit):
    page = visit(text="Dogs bark.")
    settled(page, ["Dogs", "bark", "."])
    expect(page.locator(".preview")).to_have_count(1)
    type_sentence(page, "Several rather tired sailors quietly painted the old wooden boat beside the harbour wall.")
    expect(page.get_by_text("These appear when all the substitutes are in")).to_be_visible()
    assert page.locator(".preview, .st-key-downloads").count() == 0
