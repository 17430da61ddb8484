"""The address holds the state: Back, new tabs and reloads."""

import re

from playwright.sync_api import expect

from tests.ui.browser.driving import idle, settled, type_sentence

DOGS, CATS = ["Dogs", "bark", "."], ["Cats", "purr", "."]


def test_back_and_forward_return_to_each_sentence(visit):
    page = visit(text="Dogs bark.", k=3)
    settled(page, DOGS)
    page.get_by_role("textbox", name="Sentence", exact=True).fill("Cats purr.")
    page.keyboard.press("Enter")
    settled(page, CATS)
    page.get_by_role("link", name="Attention heads").click()
    expect(page.locator(".matrix.heads")).to_be_visible()
    idle(page)
    page.go_back()
    settled(page, CATS)
    page.go_back()
    settled(page, DOGS)
    expect(page.get_by_role("textbox", name="Sentence", exact=True)).to_have_value("Dogs bark.")
    page.go_forward()
    settled(page, CATS)


def test_a_menu_link_takes_the_sentence_to_a_new_tab(visit):
    page = visit(text="Dogs bark.")
    settled(page, DOGS)
    type_sentence(page, "Cats purr.")
    link = page.get_by_role("link", name="Compare")
    expect(link).to_have_attribute("href", re.compile("purr"))
    other = visit(url=link.evaluate("link => link.href"))
    expect(other.locator(".panel").first.locator(".form")).to_have_text(CATS)


def test_the_dark_theme_outlasts_a_reload_on_another_page(visit):
    page = visit(text="Dogs bark.")
    settled(page, DOGS)
    page.get_by_test_id("stMainMenuButton").click()
    page.get_by_role("menuitemradio", name="Dark").click()
    page.keyboard.press("Escape")
    page.get_by_role("link", name="Compare").click()
    expect(page).to_have_url(re.compile("/compare"))
    page.reload()
    expect(page.locator(".panel").first).to_be_visible()
    expect(page.get_by_test_id("stApp")).to_have_css("color-scheme", "dark")
