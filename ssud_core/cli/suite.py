"""`ssud suite`"""

import argparse
import json
from collections.abc import Iterator
from dataclasses import replace

from ssud_core.base.wording import counted
from ssud_core.cli.console import Console
from ssud_core.cli.study_output import contrast_records, drawing, table_of
from ssud_core.cli.surprisal import surprisal_options
from ssud_core.errors import AlreadyReported, InputError, SettingError
from ssud_core.running.corpus import serial
from ssud_core.studies.contrasts import check_crossed
from ssud_core.studies.items import Record, with_factors
from ssud_core.studies.suite_files import read_suite
from ssud_core.studies.suite_runs import FORMAT, ItemResult, SuiteOptions, SuiteRun, accuracy, check_pair
from ssud_core.studies.suites import Suite


def run(arguments: argparse.Namespace) -> int:
    as_json = arguments.json or (arguments.output is not None and arguments.output.suffix.lower() == ".json")
    pair = tuple(arguments.pair) if arguments.pair else None
    options = SuiteOptions(surprisal=surprisal_options(arguments), spaces=arguments.join == "spaces", pair=pair)
    with Console(arguments, several_models=True) as console:
        if "model" not in console.pipeline.options:
            raise SettingError(f"Surprisal needs a language model, and the method {arguments.method} has none.")
        suites = list(_suites(console, options))
        if not suites:
            raise AlreadyReported
        conditions = [stimulus.condition for suite in suites for item in suite.items for stimulus in item.stimuli]
        check_crossed(arguments.interaction, conditions)
        console.expect(len(conditions))
        records: list[Record] = []
        summaries, said = [], set[str]()
        with drawing(console, records), console.output() as file:
            for pipeline in console.each_model():
                runs = [SuiteRun(suite, pipeline, options) for suite in suites]
                notes = [
                    note for each in runs for note in (*each.notes(console.progress), *each.warnings(console.progress))
                ]
                console.warn(*(note for note in dict.fromkeys(notes) if note not in said))
                said.update(notes)
                for suite, results in _results(console, runs):
                    records += with_factors([record for result in results for record in result.records])
                    summaries.append(_summary(console, suite, results))
            if as_json:
                contrasts = {"contrasts": contrast_records(console, records)} if arguments.contrasts else {}
                console.write(file, [json.dumps({"format": FORMAT, "suites": summaries, **contrasts}, indent=1), "\n"])
            else:
                console.write(file, [table_of(console, records)])
        return console.status


def _suites(console: Console, options: SuiteOptions) -> Iterator[Suite]:
    """Those that can be read. Each needs a name of its own, or their items would be pooled."""
    arguments, names = console.arguments, set()
    for path in dict.fromkeys(arguments.files):
        try:
            source = console.source(path)
            suite = read_suite(
                source, sheet=arguments.sheet, regions=arguments.regions, predictions=arguments.prediction
            )
            check_pair(suite, options.pair, source.name)
        except InputError as error:
            console.problems += 1
            console.say(str(error))
            continue
        if suite.reading:
            console.say(f"{source.name}: {suite.reading}")
        console.warn(*(f"{source.name}: {note}" for note in suite.notes))
        names.add(name := f"{suite.name} ({path})" if suite.name in names else suite.name)
        yield replace(suite, name=name, items=suite.items[: arguments.limit])


def _results(console: Console, runs: list[SuiteRun]) -> Iterator[tuple[Suite, list[ItemResult]]]:
    ks, layers = (None if value is None else [value] for value in (console.arguments.k, console.arguments.layer))
    [cell] = console.pipeline.cells(ks, layers, console.progress)
    runner = console.runner() if any(each.has_pairs for each in runs) else serial(console.pipeline)
    for each in runs:
        results = []
        for result in each.results(runner, cell, console.progress):
            results.append(result)
            for sentence in result.sentences.values():
                console.step(sentence)
        yield each.suite, results


def _summary(console: Console, suite: Suite, results: list[ItemResult]) -> Record:
    model, share = console.pipeline.settings.reader_name, accuracy(results)
    if share is not None:
        met = sum(bool(result.met) for result in results)
        console.say(f"{suite.name}, {model}: {met:,} of {counted(len(results), 'item')} as predicted ({share:.1f}%).")
    return {
        "name": suite.name,
        "model": model,
        "accuracy": share,
        "items": [{"item": _as_written(result.name), "met": result.met} for result in results],
    }


def _as_written(item: str) -> int | str:
    """SyntaxGym numbers its items."""
    return int(item) if item.isascii() and item.isdecimal() and len(item) < 16 and item == str(int(item)) else item
