"""`ssud parse`"""

import argparse
import itertools
import sys
from collections.abc import Iterable, Iterator
from typing import Any

from ssud_core.cli.arguments import FORMATS
from ssud_core.cli.console import Console
from ssud_core.drawing.diagram import Figure
from ssud_core.drawing.figures import Style, contrast_figure, render, trees_figure
from ssud_core.drawing.html import to_html
from ssud_core.errors import InputError, SettingError
from ssud_core.io.json_out import to_json
from ssud_core.io.sentences import with_unique_ids
from ssud_core.io.text import read_text
from ssud_core.readout.diagram_data import explorer_data, tree_data
from ssud_core.readout.grid import Cell
from ssud_core.running.corpus import Entry
from ssud_core.running.pipeline import ONLY_PUNCTUATION, check_length
from ssud_core.tree import Tree

_FIGURES = ("svg", "png", "pdf", "tikz")
_MAX_DRAWN = 50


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
    if form == "html" and (arguments.workers or arguments.scheduler):
        raise SettingError("An HTML file is made in one process. Leave out --workers and --scheduler.")
    with Console(arguments) as console:
        pipeline = console.pipeline
        pipeline.check_options(*["root"] * (arguments.root is not None), *["k"] * arguments.compare)
        items = _input(console, form)
        ks, layers = (None if value is None else [value] for value in (arguments.k, arguments.layer))
        [cell] = pipeline.cells(ks, layers, console.progress)
        with console.output() as file:
            if form == "html":
                console.write(file, [to_html(list(_views(console, items, cell)))])
            elif form not in _FIGURES:
                trees = (tree for (tree,) in _trees(console, items, [cell]))
                console.write(file, to_json(trees) if form == "json" else (tree.to_conllu() for tree in trees))
            elif arguments.compare:
                pairs = [(target, ssud) for target, ssud in _trees(console, items, [(0, cell[1]), cell])]
                file.write(render(contrast_figure(pairs, style), form))
            else:
                file.write(render(trees_figure([tree for (tree,) in _trees(console, items, [cell])], style), form))
        return console.status


def _format_by_ending(arguments: argparse.Namespace) -> str:
    ending = arguments.output.suffix.lower().lstrip(".") if arguments.output else ""
    return "tikz" if ending == "tex" else ending if ending in FORMATS else "conllu"


def _input(console: Console, form: str) -> Iterable[Entry]:
    arguments = console.arguments
    items: Iterable[Entry]
    if arguments.text is not None:
        sentences = read_text(
            arguments.text,
            lang=console.pipeline.settings.lang,
            one_per_line=arguments.one_per_line,
            options=console.text_options,
        )
        if not any(sentence.content for sentence in sentences):
            raise InputError(ONLY_PUNCTUATION)
        if len(sentences) == 1:
            check_length(sentences[0])  # before a model is so much as downloaded
        items = list(with_unique_ids(sentences[: arguments.limit]))
        console.expect(len(items))
    elif arguments.file is None and sys.stdin.isatty():
        raise InputError('Give a file, or a sentence with --text "…".')
    else:
        source = console.source(arguments.file or "-")
        items = console.sentences(source)
        console.expect_sentences(source)
    if form not in ("conllu", "json"):
        items = list(itertools.islice(items, _MAX_DRAWN + 1))
        if len(items) > _MAX_DRAWN:
            raise InputError(f"A figure may hold up to {_MAX_DRAWN} sentences. Choose fewer, or use --limit.")
    return items


def _trees(console: Console, items: Iterable[Entry], cells: list[Cell]) -> Iterator[list[Tree]]:
    for scores in console.runner()(items, cells):
        if isinstance(scores, InputError):
            console.step(scores)
            continue
        try:
            trees = [scores.tree(cell, console.arguments.root) for cell in cells]
        except SettingError as error:  # the root does not suit this one sentence
            console.step(InputError(str(error), scores.sentence.line))
        else:
            console.step(scores.sentence)
            yield trees
    console.require_results()


def _views(console: Console, items: Iterable[Entry], cell: Cell) -> Iterator[dict[str, Any]]:
    k, layer = cell
    for item in items:
        if isinstance(item, InputError):
            console.step(item)
            continue
        try:
            if k is None or not console.pipeline.method.is_explorable or not item.content:
                tree = console.pipeline.score([item], [cell], console.progress)[0].tree(cell, console.arguments.root)
                view = tree_data(tree)
            else:
                explored = console.pipeline.explore(item, k, console.progress)
                tree = explored.tree(layer=layer, root=console.arguments.root)
                view = explorer_data(explored, layer=layer, root=console.arguments.root)
        except (InputError, SettingError) as error:
            console.step(InputError(str(error), item.line))
        else:
            console.step(tree.sentence)
            yield view
    console.require_results()
