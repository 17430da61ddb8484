"""Running the product on a treebank, and writing tables into the docs."""

import argparse
import json
import re
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from tabulate import tabulate
from tqdm import tqdm

from ssud_core import Sentence, read_treebank
from ssud_core.base.progress import silent
from ssud_core.base.settings import Settings
from ssud_core.errors import InputError
from ssud_core.metrics.attachment import gold_tree
from ssud_core.readout.grid import Cell, Grid
from ssud_core.running.cache import Cache
from ssud_core.running.corpus import serial
from ssud_core.running.pipeline import Pipeline
from ssud_core.running.run import Plan, Run
from ssud_core.studies.evaluation import Evaluation
from ssud_core.studies.measuring import measure
from ssud_core.studies.observations import Observation
from ssud_core.studies.study import Study

ROOT = Path(__file__).parent.parent
SAMPLE = "en_pud-200-{}.conllu"
PUD_LANGUAGES = {"ar": "Arabic", "fr": "French", "de": "German", "ja": "Japanese", "tr": "Turkish"}


def publish(name: str, rows: Sequence[dict[str, Any]]) -> None:
    """Print a table, and put it between its two markers in the docs."""
    table = tabulate(rows, headers="keys", tablefmt="github", disable_numparse=True)
    print(f"\n{table}\n", flush=True)
    [page] = [path for path in (ROOT / "docs").rglob("*.md") if f"<!-- {name} -->" in path.read_text(encoding="utf-8")]
    before, _, after = re.split(rf"<!-- /?{name} -->", page.read_text(encoding="utf-8"))
    page.write_text(f"{before}<!-- {name} -->\n{table}\n<!-- /{name} -->{after}", encoding="utf-8")


def publish_in_app(rows: Sequence[dict[str, Any]]) -> None:
    """Add or replace rows of the Method page's table."""
    path = ROOT / "assets" / "scores.json"
    merged = {row["trees"]: row for row in [*json.loads(path.read_text()), *rows]}
    path.write_text(json.dumps(list(merged.values()), indent=1) + "\n")


def publish_accuracy(lang: str, scores: dict[str, float]) -> None:
    """UUAS by recipe or method, for what the app says of its trees and for the warnings about a language."""
    path = ROOT / "assets" / "languages.json"
    known = json.loads(path.read_text())
    known[lang] = known.get(lang, {}) | {name: round(score, 1) for name, score in scores.items()}
    path.write_text(json.dumps(known, indent=1) + "\n")


def pipeline(**settings: Any) -> Pipeline:
    return Pipeline(Settings(**settings), Cache())


def scored(running: Pipeline, sentences: Sequence[Sentence], cells: Sequence[Cell]) -> Iterator[Grid]:
    for outcome in tqdm(serial(running)(sentences, cells), total=len(sentences), disable=None, leave=False):
        if isinstance(outcome, InputError):
            raise outcome
        yield outcome


def english(folder: Path, name: str = "en_pud-{}-test.conllu", *, every: int = 1) -> list[list[Sentence]]:
    """The same sentences in UD and in SUD."""
    return [list(read_treebank(folder / "paper" / name.format(scheme)))[::every] for scheme in ("ud", "sud")]


def evaluated(
    running: Pipeline, golds: Sequence[Sequence[Sentence]], cells: Sequence[Cell], *, gold_root: bool = False
) -> list[dict[str, Any]]:
    """One pass over the first treebank's words, and a report against each treebank."""
    evaluations = [Evaluation(cells, gold_root=gold_root) for _ in golds]
    for scores, *sentences in zip(scored(running, golds[0], cells), *golds, strict=True):
        for evaluation, sentence in zip(evaluations, sentences, strict=True):
            evaluation.add(scores, gold_tree(sentence))
    return [evaluation.report() for evaluation in evaluations]


def observed(running: Pipeline, study: Study, ks: Sequence[int] | None = None) -> list[Observation]:
    run: Run[Observation] = Run(Plan((running.settings,), ks))
    for each in run.take_turns([running], silent):
        measure(run, study, each, serial(each))
    if run.problems:
        raise InputError(run.problems[0])
    return run.results


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def beside(ours: float, theirs: float | None = None) -> str:
    return f"{ours:.1f}" if theirs is None else f"{ours:.1f} ({theirs:.1f})"


def interval(gain: dict[str, float]) -> str:
    return "{difference:+.1f} ({low:+.1f} to {high:+.1f})".format(**gain)


def run_parts(description: str | None, parts: Sequence[Callable[[Path], None]]) -> None:
    by_name = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("treebanks", type=Path, help="laid out as docs/development.md says")
    parser.add_argument("--only", nargs="+", choices=by_name, default=list(by_name))
    arguments = parser.parse_args()
    for name in arguments.only:
        by_name[name](arguments.treebanks)
