"""Starting the app and driving it. The browser benchmarks use this too."""

import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import expect

from tests.helpers import SSUD

PATIENCE = 90_000
expect.set_options(timeout=PATIENCE)
# Users' browsers have cores and GPUs of their own. Here, many pages that animate in software would starve the model.
STILL = """addEventListener("DOMContentLoaded", () => document.head.insertAdjacentHTML("beforeend",
  "<style>* { animation: none !important; transition: none !important }" +
  "[data-testid=stStatusWidget] { display: none }</style>"))"""


@contextmanager
def serving(command=(*SSUD, "app", "--no-browser", "--port"), port=0, **options):
    """Gives the address, and the server's process."""
    with socket.create_server(("127.0.0.1", port)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen([*command, str(port)], stdin=subprocess.DEVNULL, **options) as process:
        try:
            for _ in range(600):
                with socket.socket() as caller:
                    if caller.connect_ex(("127.0.0.1", port)) == 0 or process.poll() is not None:
                        break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}", process
        finally:
            process.kill()


def launch(playwright):
    """A Chromium on PATH, or Playwright's own; None if there is neither."""
    paths = [*map(shutil.which, ("chromium", "chromium-browser", "google-chrome")), playwright.chromium.executable_path]
    path = next((path for path in paths if path and Path(path).exists()), None)
    return path and playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])


def address(server, path="", **query):
    return f"{server}/{path}?{urlencode(query)}"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def type_sentence(page, text):
    page.get_by_role("textbox", name="Sentence", exact=True).fill(text)
    button(page, "Parse").click()


def settled(page, words=None):
    """Wait for both trees, and for the server to have caught up with the page."""
    if words:
        expect(page.locator(".panel").nth(0).locator(".form")).to_have_text(words)
    expect(page.locator("[data-busy]")).to_have_count(0)
    expect(page.locator(".ssud[data-settled]")).to_be_attached()
    expect(page.locator(".st-key-downloads")).to_be_visible()
    idle(page)


def answered(page):
    """Wait for the editor to show the tree that its last correction led to."""
    expect(page.locator(".best footer button").first).to_be_visible()
    expect(page.locator("[data-busy]")).to_have_count(0)


def word_in(page, card, position):
    return page.locator(f'.{card} [data-word="{position}"]').first


def drag(page, start, end):
    """From the middle of one part of the editor's drawing to that of another."""
    for part, action in ((start, page.mouse.down), (end, page.mouse.up)):
        box = part.bounding_box()
        page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=2)
        action()


def idle(page):
    expect(page.locator('[data-testid="stApp"][data-test-script-state="notRunning"]')).to_be_attached()


def edges(page, tree):
    """The diagram's script loads after the rest of a page, so a finished page may have no arcs yet."""
    drawn = page.locator(f'[data-tree="{tree}"]')
    expect(drawn).to_be_attached()
    found = drawn.locator("[data-edge]").evaluate_all("arcs => arcs.map(arc => arc.dataset.edge)")
    return {tuple(map(int, pair.split("-"))) for pair in found}


def expect_edges(page, tree, wanted):
    """For a diagram that may still show an earlier tree."""
    drawn = page.locator(f'[data-tree="{tree}"] [data-edge]')
    expect(drawn.and_(page.locator(",".join(f'[data-edge="{a}-{b}"]' for a, b in wanted)))).to_have_count(len(wanted))
    expect(drawn).to_have_count(len(wanted))


def download(page, name):
    with page.expect_download() as started:
        button(page, name).click()
    return Path(started.value.path()).read_bytes()


def choose(page, label, option, nth=0):
    page.get_by_role("combobox", name=label).nth(nth).click()
    page.keyboard.press("ControlOrMeta+A")
    page.keyboard.type(option)
    page.get_by_role("option", name=option).first.click()


def edit_cell(page, row, x, text):
    """Streamlit's tables are a canvas, with rows 35 pixels high. Its copy for screen readers says what it is doing."""
    canvas = page.get_by_test_id("data-grid-canvas")
    idle(page)
    expect(canvas.locator("td").first).to_be_attached()
    canvas.scroll_into_view_if_needed()
    box = canvas.bounding_box()
    page.mouse.click(box["x"] + x, box["y"] + 35 * row + 17)
    expect(canvas.locator('td[aria-selected="true"]')).to_be_attached()
    page.keyboard.press("Enter")
    page.locator("#portal textarea").fill(text)
    page.keyboard.press("Enter")
