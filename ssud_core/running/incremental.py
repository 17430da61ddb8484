"""A tree for each prefix. Each is parsed as if nothing followed, so neither its tags nor its substitutes look ahead."""

from dataclasses import replace

from ssud_core.base.progress import Progress, silent
from ssud_core.errors import InputError, SettingError
from ssud_core.readout.grid import Cell
from ssud_core.running.corpus import Runner, serial
from ssud_core.running.pipeline import Pipeline
from ssud_core.running.surprisal import SurprisalReader
from ssud_core.sentence import Sentence
from ssud_core.syntax.length import check_length
from ssud_core.syntax.prefixes import Walk, prefixes
from ssud_core.tree import Tree


def prefix_trees(
    pipeline: Pipeline, sentence: Sentence, cell: Cell, progress: Progress = silent, runner: Runner | None = None
) -> list[Tree]:
    if pipeline.settings.cut:
        raise SettingError("A cut names words of the whole sentence, which its prefixes lack. Leave it out (--cut).")
    runner = runner or serial(pipeline, progress)
    check_length(sentence)
    trees = []
    for length, grid in enumerate(runner(prefixes(sentence), [cell]), 1):
        if isinstance(grid, InputError):
            raise grid
        tree = grid.tree(cell)
        trees.append(replace(tree, settings={**tree.settings, "prefix": f"{length} of {len(sentence)} words"}))
    return trees


def walk(
    pipeline: Pipeline, sentence: Sentence, cell: Cell, progress: Progress = silent, runner: Runner | None = None
) -> Walk[Tree]:
    trees = prefix_trees(pipeline, sentence, cell, progress, runner)
    if "model" not in pipeline.options:
        return Walk.of(sentence, trees, None)
    reader = SurprisalReader(pipeline)
    found = Walk.of(sentence, trees, reader.sentences([sentence], progress)[0])
    return replace(found, sentence=found.sentence.with_notes(*reader.notes()))
