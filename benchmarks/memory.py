"""Peak memory of `ssud parse` at the sentence limit, and as a corpus grows tenfold. Linux only."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.results import publish
from ssud_core.base.settings import MAX_WORDS
from ssud_core.studies.agreement import generated

_STORY = (
    "When the old sailor finally reached the harbour after three weeks at sea, he told the waiting crowd that a "
    "violent "
    "storm had pushed his small boat far beyond the northern islands, where he survived on rainwater and raw "
    "fish until "
    "a passing merchant ship noticed the torn red flag which he had tied to the top of the mast, but the captain "
    "refused "
    "to change course without orders from the owners of the cargo, so several members of the crew secretly lowered a "
    "barrel of fresh bread into the dark water and shouted directions across the waves before the wind carried their "
    "voices away toward a distant coast that nobody in the village had ever seen on any printed map or chart"
)


def sentence_of(words: int) -> str:
    return " ".join(_STORY.split()[:words]).rstrip(",") + "."


def peak_mb(*arguments: object) -> float:
    with tempfile.TemporaryDirectory() as cache:
        command = [sys.executable, "-m", "ssud_core", "parse", *map(str, arguments)]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env={**os.environ, "SSUD_CACHE_DIR": cache})
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed")
    return usage.ru_maxrss * 1024 / 1e6


def main() -> None:
    peaks = {}
    with tempfile.TemporaryDirectory() as folder:
        corpus = Path(folder) / "corpus.txt"
        corpus.write_text("".join(f"{item.link.sentence.text}\n" for item in generated(5_000)))
        for count in (1_000, 10_000):
            name = f"{count:,} different sentences of 7 words, target-only, layer 2, no tagger"
            peaks[name] = peak_mb(corpus, "--k", 0, "--layer", 2, "--tagger", "none", "--limit", count)
    for path, options in (("exact", []), ("`--fast`", ["--fast", "--precision", "fp32"])):
        name = f"one sentence of {MAX_WORDS} words, k = 10, {path}, every layer and head, the interactive diagram"
        peaks[name] = peak_mb("--text", sentence_of(MAX_WORDS), "--format", "html", *options)
    publish("memory", [{"run": name, "peak, MB": f"{peak:,.0f}"} for name, peak in peaks.items()])


if __name__ == "__main__":
    main()
