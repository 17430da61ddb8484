"""`ssud parse --incremental`"""

import argparse
import itertools
from collections.abc import Callable, Iterable
from typing import IO

from ssud_core.cli.console import Console
from ssud_core.drawing.figures import Style, render
from ssud_core.drawing.steps import steps_figure
from ssud_core.errors import SettingError
from ssud_core.io.csv_out import to_csv
from ssud_core.io.steps_out import step_rows, steps_conllu, steps_json
from ssud_core.readout.grid import Cell
from ssud_core.running.incremental import walk
from ssud_core.sentence import Sentence
from ssud_core.syntax.prefixes import NOT_A_SENTENCE, Walk
from ssud_core.tree import Tree


def check_options(arguments: argparse.Namespace, form: str) -> None:
    given = {
        "--root": arguments.root is not None,
        "--constrain": arguments.constrain,
        "--cut": bool(arguments.cut),
        "--compare": arguments.compare,
        "--gloss": arguments.gloss is not None,
        "HTML": form == "html",
    }
    for name in itertools.compress(given, given.values()):
        raise SettingError(f"{name} is for whole sentences, so it does not go with --incremental.")


def walker(console: Console, cell: Cell) -> Callable[[Sentence], tuple[Sentence, list[Walk[Tree]]]]:
    runner = console.runner()

    def one(sentence: Sentence) -> tuple[Sentence, list[Walk[Tree]]]:
        found = walk(console.pipeline, sentence, cell, console.progress, runner)
        return found.sentence.with_notes(NOT_A_SENTENCE), [found]

    return one


def write(console: Console, file: IO[bytes], walks: Iterable[Walk[Tree]], form: str, style: Style) -> None:
    path = console.arguments.output
    if console.arguments.format is None and path and path.suffix.lower() == ".csv":
        console.write(file, [to_csv([row for each in walks for row in step_rows(each)])])
    elif form == "conllu":
        console.write(file, (text for each in walks for text in steps_conllu(each)))
    elif form == "json":
        console.write(file, [steps_json(walks)])
    else:
        drawn = list(walks)
        file.write(render(steps_figure([each.steps for each in drawn], drawn[0].measure, style), form))
