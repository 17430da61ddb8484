"""`ssud evaluate`"""

import argparse
import json
from typing import Any

from ssud_core.cli.console import Console, table
from ssud_core.errors import InputError, SettingError
from ssud_core.studies import evaluation
from ssud_core.syntax.provenance import Provenance


def run(arguments: argparse.Namespace) -> int:
    with Console(arguments) as console:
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
        cells = console.cells()
        scored = evaluation.Evaluation(cells, gold_root=arguments.root == "gold", best=arguments.best)
        with console.output() as file:
            for scores in console.runner()(evaluation.with_gold_only(console.sentences(source)), cells):
                if isinstance(scores, InputError):
                    console.step(scores)
                else:
                    console.step(scores.sentence)
                    scored.add(scores)
            console.require_results()
            report = {**scored.report(), "skipped": console.problems}
            console.write(
                file,
                [
                    json.dumps(report, indent=1) + "\n"
                    if arguments.json
                    else _text(report, scored.provenance, arguments.details)
                ],
            )
        return console.status


def _text(report: dict[str, Any], made: Provenance, details: bool) -> str:
    heading = (
        "{sentences:,} sentences scored, {skipped:,} skipped; {edges:,} gold edges. All scores in per cent.".format(
            **report
        )
    )
    tables = [evaluation.summary_rows(report), evaluation.further_rows(report), evaluation.adjacency_rows(report)]
    if details:
        tables += [evaluation.recall_rows(report, what) for what in ("relation", "distance")]
        tables.append(evaluation.reliability_rows(report))
    return "\n".join([f"{heading}\n{made.caption()}\n", *map(table, filter(None, tables))])
