"""`ssud items`"""

import argparse
from collections.abc import Iterable

from ssud_core.cli.console import Console
from ssud_core.cli.study_output import drawing, table_of
from ssud_core.errors import InputError
from ssud_core.readout.grid import Grid
from ssud_core.studies.contrasts import check_crossed
from ssud_core.studies.item_tables import Item, read_items
from ssud_core.studies.items import Record, measure, with_factors
from ssud_core.studies.same_input import tree_warnings


def run(arguments: argparse.Namespace) -> int:
    with Console(arguments, several_models=True) as console:
        source, lang = console.source(arguments.file), console.pipeline.settings.lang
        table = read_items(source, lang, sheet=arguments.sheet, options=console.text_options)
        console.warn(*table.notes)
        items = table[: arguments.limit]
        check_crossed(arguments.interaction, (item.condition for item in items if isinstance(item, Item)))
        console.expect(len(items))
        records: list[Record] = []
        with drawing(console, records), console.output() as file:
            for pipeline in console.each_model():
                cells = console.cells()
                console.warn(*tree_warnings(pipeline, items, console.progress))
                records += collect(console, measure(items, console.runner(), cells))
            console.write(file, [table_of(console, with_factors(records))])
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
