"""How long the Explore page takes to follow its sliders at 60 words, beside a round trip to the server."""

import statistics
import time

from playwright.sync_api import sync_playwright

from benchmarks.results import publish
from tests.ui.browser.driving import address, launch, serving, settled

# A hard case: the model links repeated words, so many arcs are long and cross.
_CLAUSE = "the old sailor said that a storm had pushed their boat past the harbour"
_SENTENCE = " and ".join([_CLAUSE] * 4) + " left."
# Each step is timed from the input event until the browser has laid out and painted the frame.
_DRAG = """async (slider) => {
  const times = [];
  for (let value = Number(slider.max) - 1; value >= Number(slider.min); value--) {
    await new Promise((done) => setTimeout(done, 100));
    const start = performance.now();
    slider.value = value;
    slider.dispatchEvent(new Event("input"));
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    times.push(performance.now() - start);
  }
  return times;
}"""


def main() -> None:
    with serving() as (url, _), sync_playwright() as playwright:
        page = launch(playwright).new_page(viewport={"width": 1280, "height": 900})
        page.goto(address(url, text=_SENTENCE))
        page.locator(".ssud[data-settled]").wait_for(timeout=900_000)
        settled(page)
        page.wait_for_timeout(2_000)
        layer, k = (page.get_by_role("slider", name=name) for name in ("Layer", "Substitutes"))
        steps = {"a step of the layer slider": layer.evaluate(_DRAG), "a step of the k slider": k.evaluate(_DRAG)}
        trips = steps["for scale: a round trip to the server"] = []
        for value in range(2, 9):
            start = time.perf_counter()
            layer.fill(str(value))
            page.locator(".ssud[data-settled]").wait_for()
            trips.append(1_000 * (time.perf_counter() - start))
    rows = [
        {
            "at 60 words": name,
            "median, ms": f"{statistics.median(times):.0f}",
            "slowest, ms": f"{max(times):.0f}",
            "share of a round trip": f"{statistics.median(times) / statistics.median(trips):.2f}",
        }
        for name, times in steps.items()
    ]
    publish("slider", rows)


if __name__ == "__main__":
    main()
