"""`ssud items`"""

import argparse
from collections.abc import Iterable

from ssud_core.cli.console import Console
from ssud_core.errors import InputError
from ssud_core.io.tables import to_csv
from ssud_core.readout.grid import Grid
from ssud_core.studies.item_tables import read_items
from ssud_core.studies.items import Record, measure


def run(arguments: argparse.Namespace) -> int:
    with Console(arguments) as console:
        items = read_items(console.source(arguments.file), console.pipeline.settings.lang)[: arguments.limit]
        console.expect(len(items))
        with console.output() as file:
            console.write(file, [to_csv(collect(console, measure(items, console.runner(), console.cells())))])
        return console.status


def collect(console: Console, outcomes: Iterable[tuple[Grid, list[Record]] | InputError]) -> list[Record]:
    records = []
    for outcome in outcomes:
        if isinstance(outcome, InputError):
            console.step(outcome)
        else:
            console.step(outcome[0].sentence)
            records += outcome[1]
    console.require_results()
    return records
