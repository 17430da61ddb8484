"""`ssud items`"""

import argparse
from dataclasses import replace

from ssud_core.cli.console import Console
from ssud_core.cli.study import run_studies
from ssud_core.studies.item_tables import read_items
from ssud_core.studies.stimulus_columns import Columns
from ssud_core.studies.study import Study


def run(arguments: argparse.Namespace) -> int:
    return run_studies(arguments, _read)


def _read(console: Console) -> list[Study]:
    arguments, lang = console.arguments, console.pipeline.settings.lang
    named = Columns(
        item=arguments.item_column,
        condition=tuple(arguments.condition_column),
        sentences=(arguments.sentence_column,) if arguments.sentence_column else (),
        pair=tuple(arguments.word_columns),
    )
    source = console.source(arguments.file)
    study = read_items(source, lang, sheet=arguments.sheet, options=console.run.plan.text, named=named)
    console.run.warn(study.notes)
    return [replace(study, rows=study.rows[: arguments.limit])]
