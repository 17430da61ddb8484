"""A class on one server: 20 browsers send 200 different sentences, and each checks and downloads its own."""

import asyncio
import itertools
import os
import statistics
import tempfile
import time
from pathlib import Path

import psutil
from playwright.async_api import Browser, async_playwright, expect

from benchmarks.results import publish
from tests.ui.browser.driving import STILL, address, launch, serving

_RESULTS_MB = 25
"""A twentieth of the default, so that short sentences fill it within the run."""
_NOUNS = "Owls Cats Dogs Foxes Hawks Men Women Kids Ants Bears Lions Cooks Kings Pigs Boys Girls Birds Rats Bees Cows"
_VERBS = "chase see hear like find watch follow fear catch feed"
_PATIENCE = 600_000


async def _student(browser: Browser, url: str, noun: str, finished: list[tuple[float, float]], pid: int) -> None:
    page = await browser.new_page(viewport={"width": 1000, "height": 700}, reduced_motion="reduce")
    page.set_default_timeout(_PATIENCE)
    await page.add_init_script(STILL)
    for number, verb in enumerate(_VERBS.split()):
        text, start = f"{noun} {verb} mice.", time.perf_counter()
        if number:
            await page.get_by_role("textbox", name="Sentence", exact=True).fill(text)
            await page.get_by_role("button", name="Parse", exact=True).click()
        else:
            await page.goto(address(url, text=text, tagger="none"))
        await expect(page.locator(".panel").nth(1).locator(".form")).to_have_text([*text[:-1].split(), "."])
        await page.locator(".ssud[data-settled]").wait_for()
        waited = time.perf_counter() - start
        async with page.expect_download() as download:
            await page.get_by_role("button", name="CoNLL-U", exact=True).click()
        conllu = Path(await (await download.value).path()).read_text()
        faults = await page.locator('[data-testid="stException"], .notice').all_inner_texts()
        if faults or f"# text = {text}\n" not in conllu or "# ssud_k = 10\n" not in conllu:
            raise SystemExit(f"Wrong result for {text!r}: {faults or conllu}")
        finished.append((waited, psutil.Process(pid).memory_info().rss / 1e6))


async def _class(url: str, pid: int) -> list[tuple[float, float]]:
    finished: list[tuple[float, float]] = []
    expect.set_options(timeout=_PATIENCE)
    async with async_playwright() as playwright:
        browser = await launch(playwright)
        await asyncio.gather(*(_student(browser, url, noun, finished, pid) for noun in _NOUNS.split()))
    return finished


def main() -> None:
    with tempfile.TemporaryDirectory() as cache:
        os.environ |= {"SSUD_CACHE_DIR": cache, "SSUD_RESULTS_MB": str(_RESULTS_MB)}
        with serving(env={"OMP_NUM_THREADS": "1", **os.environ}) as (url, server):  # one core is the browsers'
            finished = asyncio.run(_class(url, server.pid))
    rows = []
    for start, stop in itertools.pairwise(range(0, len(finished) + 1, 40)):
        waits, memory = zip(*finished[start:stop], strict=True)
        row = {"right answers": f"{start + 1} to {stop}", "median wait, s": f"{statistics.median(waits):.0f}"}
        rows.append(row | {"server's memory, MB": f"{max(memory):,.0f}"})
    publish("hosting", rows)


if __name__ == "__main__":
    main()
