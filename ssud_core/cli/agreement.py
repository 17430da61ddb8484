"""`ssud agreement`"""

import argparse
import json
from pathlib import Path

from ssud_core.base.settings import check_range
from ssud_core.cli.console import Console, table
from ssud_core.cli.items import collect
from ssud_core.errors import InputError
from ssud_core.io.tables import to_csv
from ssud_core.studies import agreement
from ssud_core.studies.item_tables import Item

_GENERATED, _MAX_GENERATED = 100, 5_000


def run(arguments: argparse.Namespace) -> int:
    ending = arguments.output.suffix.lower().lstrip(".") if arguments.output else ""
    form = arguments.format or (ending if ending in ("csv", "json") else "table")
    with Console(arguments) as console:
        items = _items(console)
        console.expect(len(items))
        with console.output() as file:
            records = collect(
                console, agreement.measure_agreement(items, console.pipeline, console.runner(), console.cells())
            )
            results = agreement.report(records)
            if form == "json":
                document = {
                    "format": agreement.FORMAT,
                    "settings": console.pipeline.provenance().record(),
                    "results": results,
                }
                console.write(file, [json.dumps(document, indent=1), "\n"])
            elif form == "csv":
                console.write(file, [to_csv(records)])
            else:
                heading = f"Per cent, with 95% intervals.\n{console.pipeline.provenance().caption()}\n\n"
                console.write(file, [heading, table(agreement.report_rows(results)), f"\n{agreement.WHY_BY_NUMBER}\n"])
        return console.status


def _items(console: Console) -> list[Item | InputError]:
    """Each file is a condition, and --limit counts within each."""
    arguments = console.arguments
    if not arguments.files:
        check_range("--limit", arguments.limit or _GENERATED, 1, _MAX_GENERATED, " for generated sentences")
        return list(agreement.generated(arguments.limit or _GENERATED))
    items: list[Item | InputError] = []
    stems = [Path(name).name.split(".")[0] for name in arguments.files]
    for name, stem in zip(arguments.files, stems, strict=True):
        condition = stem if stems.count(stem) == 1 else name
        found = list(agreement.from_sentences(console.sentences(console.source(name)), condition))
        if not any(isinstance(item, Item) for item in found):
            raise InputError(
                f"{name} is not an agreement file: no sentence has det_subj and n_subj pointing at its verb."
            )
        items += found
    return items
