"""`ssud parse`"""

import argparse
import itertools
import sys
from collections.abc import Iterable, Iterator
from typing import Any

from ssud_core.base.settings import check_range
from ssud_core.cli import incremental
from ssud_core.cli.arguments import FORMATS
from ssud_core.cli.console import MAX_DRAWN, Console, check_drawn
from ssud_core.cli.movers import HEADER, mover_rows
from ssud_core.decoding.pair_scores import MAX_BEST, PairScores
from ssud_core.drawing.diagram import Figure
from ssud_core.drawing.figures import Style, contrast_figure, render, trees_figure
from ssud_core.drawing.html import to_html
from ssud_core.errors import InputError, SettingError
from ssud_core.io.csv_out import csv_lines
from ssud_core.io.json_out import to_json
from ssud_core.readout.diagram_data import explorer_data, tree_data
from ssud_core.readout.grid import Cell
from ssud_core.running.corpus import Entry
from ssud_core.running.exploring import explore
from ssud_core.sentence import Sentence
from ssud_core.tree import Tree

_FIGURES = ("svg", "png", "pdf", "tikz")


def run(arguments: argparse.Namespace) -> int:
    form = arguments.format or _format_by_ending(arguments)
    style = Style(
        width_cm=arguments.width, greyscale=arguments.greyscale, gloss=arguments.gloss, caption=arguments.caption
    )
    if form not in _FIGURES and (style != Style() or arguments.compare):
        raise SettingError(f"The figure options apply to {', '.join(_FIGURES)}, not to {form}.")
    Figure(panels=(), width_cm=style.width_cm)  # refuses a wrong width before the model runs
    if form in ("png", "pdf") and arguments.output is None and sys.stdout.isatty():
        raise SettingError(f"Name a file for the figure, as in -o tree.{form}.")
    if arguments.explain and form != "conllu":
        raise SettingError(f"--explain writes CSV, not {form}.")
    if (form == "html" or arguments.explain) and (arguments.workers or arguments.scheduler):
        raise SettingError("HTML and --explain are made in one process. Leave out --workers and --scheduler.")
    if (form == "html" or arguments.explain) and arguments.heads:
        raise SettingError("HTML and --explain are for whole layers. Leave out --heads.")
    if arguments.best and arguments.compare:
        raise SettingError("--compare draws one tree of each kind, so leave out --best.")
    if arguments.incremental:
        incremental.check_options(arguments, form)
    check_range("--best", arguments.best or 1, 1, MAX_BEST)
    with Console(arguments) as console:
        pipeline = console.pipeline
        if arguments.root is not None:
            pipeline.check_options("root")
        if arguments.compare:
            pipeline.check_options("k")
        if arguments.explain and (not pipeline.method.is_explorable or arguments.k == [0]):
            raise SettingError("--explain needs a method that has a target-only and an SSUD tree, and k above 0.")
        items = _input(console, form)
        [cell] = pipeline.cells(arguments.k, arguments.layer, console.progress)
        with console.output() as file:
            if arguments.incremental:
                walks = console.one_by_one(items, incremental.walker(console, cell))
                incremental.write(console, file, walks, form, style)
            elif arguments.explain:
                rows = console.one_by_one(items, lambda sentence: _movers(console, sentence, cell))
                console.write(file, csv_lines(itertools.chain([HEADER], rows)))
            elif form == "html":
                console.write(file, [to_html(list(console.one_by_one(items, lambda s: _diagrams(console, s, cell))))])
            elif form not in _FIGURES:
                trees = itertools.chain.from_iterable(_trees(console, items, [cell]))
                console.write(file, to_json(trees) if form == "json" else (tree.to_conllu() for tree in trees))
            elif arguments.compare:
                pairs = [(target, ssud) for target, ssud in _trees(console, items, [(0, cell[1]), cell])]
                file.write(render(contrast_figure(pairs, style), form))
            else:
                drawn = [tree for readings in _trees(console, items, [cell]) for tree in readings]
                file.write(render(trees_figure(drawn, style), form))
        return console.status


def _format_by_ending(arguments: argparse.Namespace) -> str:
    ending = arguments.output.suffix.lower().lstrip(".") if arguments.output else ""
    return "tikz" if ending == "tex" else ending if ending in FORMATS else "conllu"


def _input(console: Console, form: str) -> Iterable[Entry]:
    arguments = console.arguments
    items = console.given_sentences()
    if form not in ("conllu", "json"):
        items = list(itertools.islice(items, MAX_DRAWN + 1))
        trees = (len(item) if arguments.incremental and isinstance(item, Sentence) else 1 for item in items)
        check_drawn(sum(trees) * (arguments.best or 1))
    return items


def _trees(console: Console, items: Iterable[Entry], cells: list[Cell]) -> Iterator[list[Tree]]:
    for scores in console.runner()(items, cells):
        if isinstance(scores, InputError):
            console.run.step(scores)
            continue
        try:
            trees = [tree for cell in cells for tree in _readings(console, scores.cells[cell])]
        except (InputError, SettingError) as error:  # the root does not suit this one sentence
            console.run.step(InputError(str(error), scores.sentence.line))
        else:
            console.run.step(trees[-1].sentence)
            yield trees
    console.require_results()


def _readings(console: Console, scores: PairScores) -> list[Tree]:
    best, root = console.arguments.best, console.arguments.root
    return scores.ranked(Tree, best, root) if best else [scores.best(Tree, root)]


def _diagrams(console: Console, sentence: Sentence, cell: Cell) -> tuple[Sentence, list[dict[str, Any]]]:
    (k, layer), pipeline, root = cell, console.pipeline, console.arguments.root
    if k is None or not pipeline.method.is_explorable or not sentence.content or console.arguments.best:
        [grid] = pipeline.score([sentence], [cell], console.progress)
        trees = _readings(console, grid.cells[cell])
        return trees[0].sentence, [tree_data(tree) for tree in trees]
    explored = explore(pipeline, sentence, k, console.progress)
    return explored.tree(layer=layer, root=root).sentence, [explorer_data(explored, layer=layer, root=root)]


def _movers(console: Console, sentence: Sentence, cell: Cell) -> tuple[Sentence, list[list[object]]]:
    explored = explore(console.pipeline, sentence, cell[0] or 0, console.progress)
    return explored.sentence, list(mover_rows(explored, cell[1]))
