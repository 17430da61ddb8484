"""The most accurate directed parser that some settings allow."""

from collections.abc import Sequence
from dataclasses import replace

from ssud_core.base.progress import Progress
from ssud_core.base.settings import OF_THE_MODEL, Settings
from ssud_core.decoding.pair_scores import PairScores
from ssud_core.io.fitted import shipped_path
from ssud_core.methods import METHODS
from ssud_core.running.pipeline import Pipeline
from ssud_core.sentence import Sentence
from ssud_core.syntax.accuracy import parser_accuracy

PARSERS = tuple(name for name, method in METHODS.items() if method.is_parser)


def best_parser(parsers: Sequence[Settings]) -> Settings | None:
    """Of those that have weights, the one that measured best. If any is unmeasured, one fitted to trees comes first."""
    fitters = {each: fitter for each in parsers if (fitter := METHODS[each.method].fitter)}
    usable = [each for each, fitter in fitters.items() if each.weights or shipped_path(fitter.kind, each.model)]
    if all(map(parser_accuracy, usable)):
        return max(usable, key=lambda each: parser_accuracy(each)[0]["arcs"], default=None)
    return max(usable, key=lambda each: fitters[each].needs_trees)


def best_parser_for(settings: Settings) -> Settings | None:
    """Their own method, if it is a parser. Otherwise the best one that ships for their model."""
    if settings.method in PARSERS:
        return settings
    of_model = {name: getattr(settings, name) for name in OF_THE_MODEL}
    return best_parser([Settings(**of_model, method=name) for name in PARSERS])


def target_trees(pipeline: Pipeline) -> Pipeline:
    """What parses a sentence before and after a replacement: the best parser, or else the paper's method."""
    papers = replace(pipeline.settings, method=Settings.method, recipe=Settings.recipe, weights="")
    return Pipeline(best_parser_for(pipeline.settings) or papers, pipeline.cache)


def scores_alone(pipeline: Pipeline, sentences: Sequence[Sentence], progress: Progress) -> list[PairScores]:
    """Of each sentence by itself, with no substitutes."""
    cell = pipeline.cell(0 if "k" in pipeline.options else None, progress=progress)
    return [grid.cells[cell] for grid in pipeline.score(sentences, [cell], progress)]
