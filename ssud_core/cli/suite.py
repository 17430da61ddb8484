"""`ssud suite`"""

import argparse
import json
from collections.abc import Sequence
from dataclasses import replace

from ssud_core.base.settings import OPTIONS
from ssud_core.base.wording import counted, listed
from ssud_core.cli.console import Console
from ssud_core.cli.study import as_table, contrast_rows, run_studies
from ssud_core.cli.surprisal import surprisal_options
from ssud_core.errors import AlreadyReported, InputError, SettingError
from ssud_core.io.csv_out import Record
from ssud_core.io.source import Source
from ssud_core.studies.estimates import accuracy, verdicts
from ssud_core.studies.observations import Observation
from ssud_core.studies.stimulus_columns import Columns
from ssud_core.studies.study import Study
from ssud_core.studies.suite_files import at, read_suite
from ssud_core.studies.suite_options import SuiteOptions, with_options

FORMAT = 1
_OF_TABLES = ("regions", "sheet", "item-column", "condition-column", "sentence-column", "good", "bad", "label-column")
_OF_TREES = (
    "k",
    "layer",
    "precision",
    "workers",
    "scheduler",
    *(n for n, o in OPTIONS.items() if o.is_about == "trees"),
)


def run(arguments: argparse.Namespace) -> int:
    return run_studies(arguments, _read, _write)


def _read(console: Console) -> list[Study]:
    """The suites that can be read. Each needs a name of its own, for its rows."""
    arguments, suites = console.arguments, dict[str, Study]()
    for path in dict.fromkeys(arguments.files):
        try:
            suite = _suite(console, console.source(path))
        except InputError as error:
            console.run.report(error)
        else:
            name = f"{suite.name} ({path})" if suite.name in suites else suite.name
            suites[name] = replace(suite, name=name).first_items(arguments.limit)
    if not suites:
        raise AlreadyReported
    for option in _OF_TABLES:
        if vars(arguments)[option.replace("-", "_")] and not any(suite.is_from_table for suite in suites.values()):
            raise SettingError(f"--{option} is for tables, and a JSON suite has its own regions. Leave it out.")
    if not any(suite.has_links for suite in suites.values()):
        _check_no_trees(console)
    return list(suites.values())


def _suite(console: Console, source: Source) -> Study:
    arguments = console.arguments
    options = SuiteOptions(
        predictions=tuple(arguments.prediction),
        pair=tuple(arguments.pair) if arguments.pair else (None, None),
        surprisal=surprisal_options(arguments),
        spaces=arguments.join == "spaces",
    )
    named = Columns(
        item=arguments.item_column,
        condition=tuple(arguments.condition_column),
        regions=tuple(arguments.regions),
        sentences=tuple(arguments.sentence_column),
        good=arguments.good,
        bad=arguments.bad,
        label=arguments.label_column,
    )
    suite = read_suite(source, sheet=arguments.sheet, named=named)
    with at(source.name):
        suite = with_options(suite, options, console.pipeline.settings.lang)
    if suite.explanation:
        console.say(f"{source.name}: {suite.explanation}")
    console.run.warn(f"{source.name}: {note}" for note in suite.notes)
    return suite


def _check_no_trees(console: Console) -> None:
    """Substitution is refused, since its user would take the surprisal for an average. The rest change no number."""
    given, remedy = vars(console.arguments), "To measure an edge, name two regions with --pair."
    if any(given["k"] or ()):
        raise SettingError(f"--k does not apply: surprisal is not averaged over substitutes. {remedy}")
    if unused := [f"--{name}" for name in _OF_TREES if given[name]]:
        console.run.warn([f"No tree is made, so nothing here depends on {listed(unused)}. {remedy}"])


def _write(console: Console, observations: Sequence[Observation]) -> str:
    arguments, suites = console.arguments, []
    for (reader, suite), met in verdicts(observations).items():
        share = accuracy(met)["rate"]
        if share is not None:
            passed = sum(map(bool, met.values()))
            console.say(
                f"{suite.name}, {reader}: {passed:,} of {counted(len(met), 'item')} as predicted ({share:.1f}%)."
            )
        items = [{"item": _as_written(item), "met": verdict} for item, verdict in met.items()]
        suites.append({"name": suite.name, "model": reader, "accuracy": share, "items": items})
    if not arguments.json and not (arguments.output and arguments.output.suffix.lower() == ".json"):
        return as_table(console, observations)
    document: Record = {"format": FORMAT, "suites": suites}
    if arguments.contrasts:
        document["contrasts"] = contrast_rows(console, observations)
    return json.dumps(document, indent=1) + "\n"


def _as_written(item: str) -> int | str:
    """SyntaxGym numbers its items."""
    return int(item) if item.isascii() and item.isdecimal() and len(item) < 16 and item == str(int(item)) else item
