"""`ssud evaluate`"""

import argparse
import functools
import json
from collections.abc import Callable
from typing import Any

from ssud_core.cli.console import Console, table
from ssud_core.errors import InputError, SettingError
from ssud_core.io.source import Source
from ssud_core.studies import evaluation
from ssud_core.syntax.provenance import Provenance

_Run = tuple[dict[str, Any], Provenance]
"""One model's report, and how its trees were made."""


def run(arguments: argparse.Namespace) -> int:
    with Console(arguments, several_models=True) as console:
        if arguments.root == "gold":
            console.pipeline.check_options("root")
            if not console.pipeline.method.kind.directed:
                raise SettingError("--root gold is for directed methods: a root changes no undirected score.")
        source = console.source(arguments.file)
        if not evaluation.has_heads(console.sentences(source)):
            for item in console.sentences(source):
                if isinstance(item, InputError):
                    console.step(item)
            raise InputError(evaluation.NO_GOLD_TREES)
        console.expect_sentences(source)
        with console.output() as file:
            runs = [_evaluate(console, source) for _ in console.each_model()]
            text = json.dumps(_joined(runs), indent=1) + "\n" if arguments.json else _text(runs, arguments.details)
            console.write(file, [text])
        return console.status


def _evaluate(console: Console, source: Source) -> _Run:
    arguments, cells, earlier = console.arguments, console.cells(), console.problems
    scored = evaluation.Evaluation(cells, gold_root=arguments.root == "gold", best=arguments.best)
    for scores in console.runner()(evaluation.with_gold_only(console.sentences(source)), cells):
        if isinstance(scores, InputError):
            console.step(scores)
        else:
            console.step(scores.sentence)
            scored.add(scores)
    console.require_results()
    return {**scored.report(), "skipped": console.problems - earlier}, scored.provenance


def _joined(runs: list[_Run]) -> dict[str, Any]:
    """The first model's report, with every model's results and only the settings that they share."""
    first = runs[0][0]
    if len(runs) == 1:
        return first
    shared = {n: v for n, v in first["settings"].items() if all(run["settings"].get(n) == v for run, _ in runs)}
    results = [{"model": made.reader_name, **result} for report, made in runs for result in report["results"]]
    models = [
        {name: value for name, value in report.items() if name not in ("format", "results")} for report, _ in runs
    ]
    return {**first, "settings": shared, "results": results, "models": models}


def _text(runs: list[_Run], details: bool) -> str:
    heading = "{sentences:,} sentences scored, {skipped:,} skipped; {edges:,} gold edges. All scores in per cent.\n"
    headings = dict.fromkeys(
        line for report, made in runs for line in (heading.format(**report), f"{made.caption()}\n")
    )
    kinds: list[Callable[[dict[str, Any]], list[dict[str, object]]]]
    kinds = [evaluation.summary_rows, evaluation.further_rows, evaluation.adjacency_rows]
    if details:
        kinds += [functools.partial(evaluation.recall_rows, what=what) for what in ("relation", "distance")]
        kinds.append(evaluation.reliability_rows)
    tables = [
        [{"model": made.reader_name, **row} if len(runs) > 1 else row for report, made in runs for row in rows(report)]
        for rows in kinds
    ]
    return "\n".join(["".join(headings), *map(table, filter(None, tables))])
