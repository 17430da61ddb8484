"""How long the command and the first page take to start, with the model downloaded and the hub out of reach."""

import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time

from playwright.sync_api import sync_playwright

from benchmarks.results import publish
from tests.helpers import SSUD
from tests.ui.browser.driving import launch, serving


def _seconds(command: list[str], times: int) -> float:
    taken = []
    for _ in range(times):
        start = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        taken.append(time.perf_counter() - start)
    return statistics.median(taken)


def main() -> None:
    parse = [*SSUD, "parse", "--text", "The kids run in a park.", "--k", "0"]
    with tempfile.TemporaryDirectory() as cache, socket.create_server(("127.0.0.1", 0)) as silent:
        os.environ |= {"SSUD_CACHE_DIR": cache, "HF_ENDPOINT": f"http://127.0.0.1:{silent.getsockname()[1]}"}
        _seconds(parse, 1)  # which fills the cache, and brings the model's files into memory
        seconds = {
            "for scale: Python importing torch": _seconds([sys.executable, "-c", "import torch"], 3),
            "`ssud --help`": _seconds([*SSUD, "--help"], 9),
            "`ssud parse --text … --k 0`": _seconds([*parse, "--no-cache"], 3),
            "the same, from the cache": _seconds(parse, 3),
        }
        with sync_playwright() as playwright:
            page, start = launch(playwright).new_page(), time.perf_counter()
            with serving() as (url, _):
                page.goto(url)
                for name, selector in (("its sentence box", "textarea"), ("its first tree", "[data-tree]")):
                    page.locator(selector).first.wait_for(timeout=120_000)
                    seconds[f"from `ssud app` to {name}"] = time.perf_counter() - start
    scale = next(iter(seconds.values()))
    publish(
        "startup", [{"start": name, "seconds": f"{s:.2f}", "ratio": f"{s / scale:.2f}"} for name, s in seconds.items()]
    )


if __name__ == "__main__":
    main()
