import pytest
from playwright.sync_api import sync_playwright

from tests.helpers import missing
from tests.ui.browser.driving import PATIENCE, STILL, address, launch, serving


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright) or missing("Chromium (put it on PATH, or run `playwright install chromium`)")


@pytest.fixture(scope="package")
def server(browser, wheel):
    """The app as users get it: from the wheel, away from the checkout."""
    with serving(**wheel) as (url, _):
        yield url


@pytest.fixture
def visit(browser, server):
    """Opens a page in a browser of its own. No page may throw, run a user's markup, or call outside."""
    pages, faults = [], []

    def open_page(path="", *, url=None, **query):
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        page.set_default_timeout(PATIENCE)
        page.add_init_script(STILL)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog.message) or dialog.dismiss())
        local = ("http://127.0.0.1:", "file:", "data:", "blob:")
        page.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
        page.goto(url or address(server, path, **query))
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        faults += page.locator('[data-testid="stException"]').all_inner_texts()
        page.close()
    assert faults == []
