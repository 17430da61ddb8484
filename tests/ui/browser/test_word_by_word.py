from playwright.sync_api import expect

from tests.ui.browser.driving import button, download, idle


def test_stepping_redraws_the_tree_and_the_figure_follows(visit):
    page = visit("word_by_word", text="The kids run in a park.", **{"words.step": 2})
    expect(page.locator(".strip [aria-current] bdi")).to_have_text("kids")
    idle(page)
    button(page, "Next word").click()
    drawing = page.get_by_role("img", name="“run” displaces no arc. New: run → kids.")
    expect(drawing).to_be_in_viewport(ratio=1)
    assert drawing.evaluate("image => image.decode().then(() => image.naturalWidth)") > 100
    idle(page)
    figure = download(page, "SVG").decode()
    assert ">run<" in figure
    assert ">park<" not in figure
