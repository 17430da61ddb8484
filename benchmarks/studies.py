"""Suites against published verdicts."""

import csv
from pathlib import Path

from benchmarks.results import observed, pipeline, publish, run_parts
from ssud_core.base.models import CAUSAL_MODEL
from ssud_core.io.source import Source
from ssud_core.studies.estimates import verdicts
from ssud_core.studies.suite_files import read_suite
from ssud_core.studies.suite_options import SuiteOptions, with_options
from ssud_core.syntax.surprisal import SurprisalOptions


def suites(folder: Path) -> None:
    published: dict[str, list[bool]] = {}
    with (folder / "suites" / "gpt2-verdicts.csv").open() as file:
        for row in sorted(csv.DictReader(file), key=lambda row: int(row["position"])):
            published.setdefault(row["suite"], []).append(row["met"] == "True")
    gpt2 = pipeline(model=CAUSAL_MODEL)
    options = SuiteOptions(surprisal=SurprisalOptions(start_token=False), spaces=True)
    pairs = []
    for name, theirs in published.items():
        suite = read_suite(Source(name, folder / "suites" / f"{name}.json"))
        [ours] = verdicts(observed(gpt2, with_options(suite, options, "en"))).values()
        pairs += zip(ours.values(), theirs, strict=True)
    same = sum(ours == theirs for ours, theirs in pairs)
    row = {
        "suites": len(published),
        "verdicts that match": f"{same} of {len(pairs)} ({100 * same / len(pairs):.1f}%)",
        "items passed (published)": "{} ({})".format(*map(sum, zip(*pairs, strict=True))),
    }
    publish("suites", [row])


if __name__ == "__main__":
    run_parts(__doc__, [suites])
