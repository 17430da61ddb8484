"""How long Explore leaves a user with nothing to look at: alone, and in a class of twenty."""

import asyncio
import os
import statistics
import tempfile
import time

from playwright.async_api import Browser, Page, async_playwright

from benchmarks.results import publish
from ssud_core import Parser
from tests.ui.browser.driving import STILL, address, launch, serving

_LONG = [
    "The old sailor told the harbour master that a sudden storm had pushed their small boat far past the lighthouse "
    "during the long winter night.",
    "Several tired students quietly left the lecture before the final slide because the last bus to their village "
    "would leave the station at nine sharp.",
    "A young doctor who had worked in the mountains for years finally opened her own clinic beside the river with "
    "money from a generous neighbour.",
]
"""25 words each."""
_NOUNS = "owls cats dogs foxes hawks men women kids ants bears lions cooks kings pigs boys girls birds rats bees cows"
_PATIENCE = 300_000
# Seconds from the click on Parse until the best parse and the target-only tree are drawn, and until all is.
_TIMED = """async (text) => {
  const shadow = [...document.querySelectorAll("*")].map((node) => node.shadowRoot)
    .find((root) => root?.querySelector(".pair"));
  const shows = (part) => [...shadow.querySelector(`${part} svg`).querySelectorAll(".form")]
    .map((word) => word.textContent).join("") === text.replaceAll(" ", "");
  const start = performance.now();
  const seconds = () => (performance.now() - start) / 1000;
  const until = (holds) => new Promise((done) => new MutationObserver(() => holds() && done(seconds()))
    .observe(shadow, { subtree: true, childList: true, attributeFilter: ["data-settled"] }));
  const first = () => shows(".best") && shows(".pair");
  document.querySelector('[data-testid="stFormSubmitButton"] button').click();
  return Promise.all([until(first), until(() => first() && shadow.querySelector("[data-settled]"))]);
}"""

Waits = tuple[float, float]


async def _opened(browser: Browser, url: str) -> Page:
    page = await browser.new_page(viewport={"width": 1280, "height": 800}, reduced_motion="reduce")
    page.set_default_timeout(_PATIENCE)
    await page.add_init_script(STILL)
    await page.goto(address(url, text="Dogs bark."))
    await page.locator(".ssud[data-settled]").wait_for()
    return page


async def _fill(page: Page, text: str) -> None:
    box = page.get_by_role("textbox", name="Sentence", exact=True)
    await box.fill(text)
    await box.blur()


async def _measure(url: str) -> tuple[list[Waits], list[float], list[Waits]]:
    parser, alone, direct = Parser(cache=False), [], []
    parser.analyze("Dogs bark.")
    async with async_playwright() as playwright:
        browser = await launch(playwright)
        page = await _opened(browser, url)
        for text in _LONG:
            start = time.perf_counter()
            parser.analyze(text)
            direct.append(time.perf_counter() - start)
            await _fill(page, text)
            alone.append(await page.evaluate(_TIMED, text))
        texts = [f"The {noun} slept under the tree." for noun in _NOUNS.split()]
        pages = [page, *await asyncio.gather(*(_opened(browser, url) for _ in texts[1:]))]
        await asyncio.gather(*map(_fill, pages, texts))
        together = await asyncio.gather(*(each.evaluate(_TIMED, text) for each, text in zip(pages, texts, strict=True)))
    return alone, direct, list(together)


def main() -> None:
    with tempfile.TemporaryDirectory() as cache:
        os.environ |= {"SSUD_CACHE_DIR": cache}
        os.environ.setdefault("OMP_NUM_THREADS", "1")  # one core is the browsers'
        with serving() as (url, _):
            alone, direct, together = asyncio.run(_measure(url))
    (first, whole), (first_of_20, whole_of_20) = (
        map(statistics.median, zip(*each, strict=True)) for each in (alone, together)
    )
    run = statistics.median(direct)
    waits = {
        "alone: best parse and target-only": (first, run),
        "alone: the SSUD tree grown, with its margins": (whole, run),
        "alone, for scale: k = 10 in Python": (run, run),
        "twenty at once: best parse and target-only": (first_of_20, whole_of_20),
        "twenty at once, for scale: the SSUD tree grown": (whole_of_20, whole_of_20),
    }
    rows = [
        {"": name, "median, s": f"{wait:.2f}", "ratio": f"{wait / scale:.2f}"} for name, (wait, scale) in waits.items()
    ]
    publish("waiting", rows)


if __name__ == "__main__":
    main()
