"""How long a correction takes to be on screen, on Explore and in saved treebanks of 50 and 5,000 sentences."""

import itertools
import os
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

from benchmarks.results import SAMPLE, publish, run_parts
from ssud_core import Sentence, read_treebank
from ssud_core.base.models import DEFAULT_MODEL
from ssud_core.base.progress import silent
from ssud_core.reviewing import parsing
from ssud_core.reviewing.draft import Draft, FileTrees
from ssud_core.reviewing.store import About, Store, create_store
from tests.ui.browser.driving import address, answered, idle, launch, serving, settled, word_in

_TIMED, _FEW, _MANY = 10, 50, 5_000
_CORRECTIONS = {"a head": "h1", "a label": "ldep", "a tag": "tintj"}
# From the key until the server's tree has been laid out and painted.
_TIMER = """editor => {
  window.timed = new Promise((done) => addEventListener("keydown", () => {
    const start = performance.now();
    const paint = () => requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
    new MutationObserver(() => editor.hasAttribute("data-busy") || paint()).observe(editor, { attributes: true });
  }, { once: true, capture: true }));
}"""


def _milliseconds(page: Page, key: str) -> float:
    page.wait_for_timeout(700)
    page.locator(".ssud:has(.best)").evaluate(_TIMER)
    page.keyboard.press(key)
    return page.evaluate("window.timed")


def _correct(page: Page, keys: str) -> float:
    word_in(page, "best", 3).focus()
    page.keyboard.type(keys)
    return _milliseconds(page, "Enter")


def _on_explore(page: Page, url: str, sentences: Sequence[Sentence]) -> dict[str, list[float]]:
    times = defaultdict(list)
    for sentence in sentences:
        page.goto(address(url, text=sentence.text))
        settled(page)
        for name, keys in _CORRECTIONS.items():
            times[name].append(_correct(page, keys))
            settled(page)
    return times


def _store(drafts: Sequence[Draft], size: int) -> str:
    """The same trees over and over, so that a step does the same work in a treebank of any size."""
    copies = []
    for number, draft in zip(range(size), itertools.cycle(drafts)):
        comments = (f"# sent_id = {size}-{number}", *(c for c in draft.sentence.comments if "sent_id" not in c))
        copies.append(Draft(replace(draft.sentence, comments=comments)))
    return create_store(About(title="a benchmark", model=DEFAULT_MODEL, lang="en", owner=""), copies)


def _in_review(page: Page, url: str, name: str) -> dict[str, list[float]]:
    times = defaultdict(list)
    page.goto(
        address(url, "treebank", **{"treebank.view": "review", "review.name": name, "review.order": "File order"})
    )
    answered(page)
    for _ in range(_TIMED):
        for step, keys in _CORRECTIONS.items():
            times[step].append(_correct(page, keys))
        times["accepting, to the next tree"].append(_milliseconds(page, "a"))
    page.get_by_text("Find and count").click()
    for form in ("the", "of", "in", "and", "to", "a", "was"):
        expect(page.locator(".panel").first).to_be_visible()
        idle(page)
        before = page.get_by_text("in checked trees").inner_text()
        page.get_by_role("textbox", name="Dependent's form").fill(form)
        start = time.perf_counter()
        page.keyboard.press("Enter")
        page.wait_for_function("text => !document.body.innerText.includes(text)", arg=before)
        times["a filter, to its count"].append(1_000 * (time.perf_counter() - start))
    return times


def editing(folder: Path) -> None:
    usable = (each for each in read_treebank(folder / "paper" / SAMPLE.format("ud")) if 15 <= len(each) <= 25)
    sentences = [each for each in usable if each.content[:4] == [0, 1, 2, 3] and len(each.content) == len(each) - 1]
    with tempfile.TemporaryDirectory() as data:
        os.environ["SSUD_DATA_DIR"] = data
        first = Store(_store([Draft.of(each, FileTrees.SET_ASIDE) for each in sentences], _FEW))
        parsing.parse_stale(first, silent)
        stores = {size: _store(first.drafts, size) for size in (_FEW, _MANY)}
        with serving() as (url, _), sync_playwright() as playwright:
            page = launch(playwright).new_page(viewport={"width": 1280, "height": 900})
            page.set_default_timeout(300_000)
            explore = _on_explore(page, url, sentences[:_TIMED])
            few, many = (_in_review(page, url, name) for name in stores.values())

    def shown(times: Sequence[float]) -> str:
        return f"{statistics.median(times):.0f} ({max(times):.0f})" if times else ""

    rows = [
        {
            "median (slowest), ms": step,
            "Explore": shown(explore[step]),
            f"{_FEW} sentences": shown(few[step]),
            f"{_MANY:,} sentences": shown(many[step]),
            f"{_MANY:,} over {_FEW}": f"{statistics.median(many[step]) / statistics.median(few[step]):.2f}",
        }
        for step in few
    ]
    publish("editing", rows)


if __name__ == "__main__":
    run_parts(__doc__, [editing])
