"""How long Explore leaves a user with nothing to look at: alone, and in a class of twenty."""

import argparse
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
_FIRST = "the best parse and the target-only tree"
_PATIENCE = 300_000
# Seconds from the click on Parse until the best parse and the target-only tree are drawn, and until all is.
# A new sentence gets new diagrams, so this looks for them afresh.
_TIMED = """async (text) => {
  const shadows = {};
  const within = (part, selector) => {
    if (!shadows[part]?.host.isConnected) {
      shadows[part] = [...document.querySelectorAll("*")].map((node) => node.shadowRoot)
        .find((root) => root?.querySelector(part));
    }
    return shadows[part]?.querySelector(selector);
  };
  const shows = (part) => [...(within(part, `${part} svg`)?.querySelectorAll(".form") ?? [])]
    .map((word) => word.textContent).join("") === text.replaceAll(" ", "");
  const start = performance.now();
  const until = async (holds) => {
    while (!holds()) await new Promise((wake) => setTimeout(wake, 25));
    return (performance.now() - start) / 1000;
  };
  const first = () => shows(".best") && shows(".pair");
  document.querySelector('[data-testid="stFormSubmitButton"] button').click();
  return Promise.all([until(first), until(() => first() && within(".pair", "[data-settled]"))]);
}"""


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


def _publish(name: str, waits: dict[str, list[float]]) -> None:
    """Each as a ratio to the last."""
    medians = {what: statistics.median(seconds) for what, seconds in waits.items()}
    *_, scale = medians.values()
    publish(name, [{"until": w, "median, s": f"{s:.2f}", "ratio": f"{s / scale:.2f}"} for w, s in medians.items()])


async def _alone(browser: Browser, url: str) -> None:
    page, parser = await _opened(browser, url), Parser(cache=False)
    parser.analyze("Dogs bark.")
    times = []
    for text in _LONG:
        await _fill(page, text)
        on_screen, start = await page.evaluate(_TIMED, text), time.perf_counter()
        parser.analyze(text)
        times.append([*on_screen, time.perf_counter() - start])
    names = (_FIRST, "the SSUD tree, grown and with its margins", "for scale: one run at k = 10 in Python")
    _publish("waiting-alone", {name: [each[place] for each in times] for place, name in enumerate(names)})


async def _together(browser: Browser, url: str) -> None:
    texts = [f"The {noun} slept under the tree." for noun in _NOUNS.split()]
    pages = await asyncio.gather(*(_opened(browser, url) for _ in texts))
    await asyncio.gather(*map(_fill, pages, texts))
    times = await asyncio.gather(*(page.evaluate(_TIMED, text) for page, text in zip(pages, texts, strict=True)))
    names = (_FIRST, "for scale: the SSUD tree, grown")
    _publish("waiting-together", {name: [each[place] for each in times] for place, name in enumerate(names)})


async def _run(part: str, url: str) -> None:
    async with async_playwright() as playwright:
        await (_alone if part == "alone" else _together)(await launch(playwright), url)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=("alone", "together"))
    part = parser.parse_args().part
    with tempfile.TemporaryDirectory() as cache:
        os.environ |= {"SSUD_CACHE_DIR": cache}
        os.environ.setdefault("OMP_NUM_THREADS", "1")  # one core is the browsers'
        with serving() as (url, _):
            asyncio.run(_run(part, url))


if __name__ == "__main__":
    main()
