"""`ssud evaluate`"""

import argparse
import functools
import json
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ssud_core.cli.console import Console, table
from ssud_core.errors import InputError, SettingError, excerpt
from ssud_core.io.csv_out import Record
from ssud_core.io.source import Source
from ssud_core.methods.statement import OWN_TAGS, method_behind, rests_on_own_tags
from ssud_core.model.intervention import LEFT_OUT_OF_CONTROL, NoMatchedControl
from ssud_core.sentence import Sentence
from ssud_core.studies import evaluation
from ssud_core.studies.against_gold import against_gold
from ssud_core.studies.comparisons import PAIRED, comparison_rows, comparisons
from ssud_core.syntax.provenance import Provenance

_Report = tuple[dict[str, Any], evaluation.Evaluation]
"""That of one model and method, and the counts behind it."""
_Rows = Callable[[dict[str, Any]], list[Record]]


def run(arguments: argparse.Namespace) -> int:
    with Console(arguments, several_models=True) as console:
        if arguments.root == "gold":
            directed = [pipeline for pipeline in console.pipelines if pipeline.method.kind.directed]
            for pipeline in directed or console.pipelines:
                pipeline.check_options("root")
            if not directed:
                raise SettingError("--root gold is for directed methods: a root changes no undirected score.")
        source = console.source(arguments.file)
        if not evaluation.has_heads(console.sentences(source)):
            for item in console.sentences(source):
                if isinstance(item, InputError):
                    console.run.step(item)
            raise InputError(evaluation.NO_GOLD_TREES)
        console.expect_sentences(source)
        if "model" in console.pipeline.options:
            console.run.check_language(each.text for each in console.sentences(source) if isinstance(each, Sentence))
        with console.output() as file:
            runs = list(filter(None, (_evaluate(console, source) for _ in console.each_model())))
            text = json.dumps(_joined(runs), indent=1) + "\n" if arguments.json else _text(runs, arguments.details)
            console.write(file, [text])
        return console.status


def _evaluate(console: Console, source: Source) -> _Report | None:
    """None for a matched control that no sentence has."""
    arguments, run, settings = console.arguments, console.run, console.pipeline.settings
    scored = evaluation.Evaluation(run.turn.cells, gold_root=arguments.root == "gold", best=arguments.best)
    entries, earlier = evaluation.with_gold_only(console.sentences(source)), run.done
    outcomes = against_gold(entries, console.runner(), run.turn.cells, words_only=arguments.words_only)
    for number, outcome in enumerate(outcomes):
        if isinstance(outcome, InputError) and settings.matched:  # the cut that it matches has reported any fault
            run.warn([LEFT_OUT_OF_CONTROL] if isinstance(outcome, NoMatchedControl) else [])
            run.step(None)
        elif isinstance(outcome, InputError):
            run.step(outcome)
        elif isinstance(outcome[1], InputError):
            run.step(outcome[1])
        else:
            scored.add(outcome[0], outcome[1], number)
            run.step(outcome[0])
    console.require_results()
    if settings.cut and not len(scored):
        if settings.matched:
            return None
        raise SettingError(f"The cut {excerpt(settings.cut)} fits no sentence (--cut).")
    return {**scored.report(), "skipped": run.done - earlier - len(scored)}, scored


def _joined(runs: list[_Report]) -> dict[str, Any]:
    """The first model's report, with every model's results and only the settings that they share."""
    first = runs[0][0]
    if len(runs) == 1:
        return first
    shared = {n: v for n, v in first["settings"].items() if all(run["settings"].get(n) == v for run, _ in runs)}
    results = [
        name | result for name, (report, _) in zip(_names(runs), runs, strict=True) for result in report["results"]
    ]
    models = [
        {name: value for name, value in report.items() if name not in ("format", "results")} for report, _ in runs
    ]
    paired = comparisons([scored for _, scored in runs])
    return {**first, "settings": shared, "results": results, "models": models, "comparisons": paired}


def _names(runs: list[_Report]) -> list[dict[str, str | None]]:
    """The columns that tell the runs apart."""
    if len(runs) == 1:
        return [{}]
    names = [{"model": each.provenance.reader_name, "method": each.provenance.method_name} for _, each in runs]
    has_several_methods = len({name["method"] for name in names}) > 1
    return [name if has_several_methods else {"model": name["model"]} for name in names]


def _caption(provenance: Provenance) -> str:
    """The input's tags get a line of their own."""
    return f"{replace(provenance, own_tags=False).caption()}\n"


def _stacked(runs: list[_Report], rows_of: _Rows) -> list[Record]:
    """The chain is of no model. It stands again, under a run's name, only if that scored other sentences."""
    rows, chains = list[Record](), list[object]()
    for name, (report, _) in zip(_names(runs), runs, strict=True):
        for row in rows_of(report):
            if row.get("trees") != evaluation.CHAIN:
                rows.append({**name, **row})
            elif report["chain"] not in chains:
                rows.append({**(name if chains else dict.fromkeys(name, "")), **row})
        chains.append(report["chain"])
    return rows


def _text(runs: list[_Report], details: bool) -> str:
    heading = "{sentences:,} sentences scored, {skipped:,} skipped; {edges:,} gold edges. All scores in per cent.\n"
    headings = dict.fromkeys(
        line for report, scored in runs for line in (heading.format(**report), _caption(scored.provenance))
    )
    given = {scored.provenance.method_name: method_behind(scored.provenance).supervision for _, scored in runs}
    if len(given) > 1:
        headings |= dict.fromkeys(f"What {method} was given: {said}\n" for method, said in given.items())
    if any(rests_on_own_tags(scored.provenance) for _, scored in runs):
        headings[f"{OWN_TAGS} For scores from words alone, add --words-only.\n"] = None
    kinds: list[_Rows] = [evaluation.summary_rows, evaluation.further_rows, evaluation.adjacency_rows]
    if details:
        kinds += [functools.partial(evaluation.recall_rows, what=what) for what in ("relation", "distance")]
        kinds.append(evaluation.reliability_rows)
    tables = [_stacked(runs, rows_of) for rows_of in kinds]
    parts = ["".join(headings), *map(table, filter(None, tables))]
    if paired := comparison_rows(comparisons([scored for _, scored in runs])):
        parts.insert(2, f"{PAIRED}\n{table(paired)}")
    return "\n".join(parts)
