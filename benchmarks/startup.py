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
from tests.helpers import EXAMPLE, SSUD
from tests.ui.browser.driving import launch, serving


def _seconds(command: list[str], times: int) -> float:
    taken = []
    for _ in range(times):
        start = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        taken.append(time.perf_counter() - start)
    return statistics.median(taken)


def main() -> None:
    parse = [*SSUD, "parse", str(EXAMPLE), "--limit", "1"]
    with tempfile.TemporaryDirectory() as cache, socket.create_server(("127.0.0.1", 0)) as silent:
        os.environ |= {"SSUD_CACHE_DIR": cache, "HF_ENDPOINT": f"http://127.0.0.1:{silent.getsockname()[1]}"}
        seconds = {
            "for scale: Python importing torch": _seconds([sys.executable, "-c", "import torch"], 3),
            "`ssud --help`": _seconds([*SSUD, "--help"], 9),
            "`ssud parse`, one short sentence in CoNLL-U": _seconds(parse, 1),
            "the same, from the cache": _seconds(parse, 3),
        }
        with serving() as (url, _), sync_playwright() as playwright:
            page, start = launch(playwright).new_page(), time.perf_counter()
            page.goto(url)
            for name, selector in (("its sentence box", "textarea"), ("both trees", '[data-tree="1"]')):
                page.locator(selector).first.wait_for(timeout=120_000)
                seconds[f"a new server's first page: {name}"] = time.perf_counter() - start
    scale = next(iter(seconds.values()))
    publish(
        "startup", [{"start": name, "seconds": f"{s:.2f}", "ratio": f"{s / scale:.2f}"} for name, s in seconds.items()]
    )


if __name__ == "__main__":
    main()
