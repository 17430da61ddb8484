"""`ssud items`"""

import argparse
from dataclasses import replace

from ssud_core.cli.console import Console
from ssud_core.cli.study import run_studies
from ssud_core.studies.item_tables import read_items
from ssud_core.studies.study import Study


def run(arguments: argparse.Namespace) -> int:
    return run_studies(arguments, _read)


def _read(console: Console) -> list[Study]:
    arguments, lang = console.arguments, console.pipeline.settings.lang
    study = read_items(console.source(arguments.file), lang, sheet=arguments.sheet, options=console.run.plan.text)
    console.run.warn(study.notes)
    return [replace(study, rows=study.rows[: arguments.limit])]
