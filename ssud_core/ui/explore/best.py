"""The best parse that the chosen model can give: directed, labelled, and with probabilities."""

import functools
from dataclasses import dataclass, replace
from typing import Any

from ssud_core.base.progress import Progress
from ssud_core.base.settings import Settings
from ssud_core.decoding.pair_scores import PairScores
from ssud_core.errors import SSUDError
from ssud_core.io.fitted import shipped_path
from ssud_core.readout.diagram_data import reading_data
from ssud_core.running.jobs import Priority
from ssud_core.sentence import Sentence
from ssud_core.tree import Tree
from ssud_core.ui import controls, shell, work
from ssud_core.ui.explore.facts import facts
from ssud_core.ui.link import READINGS, View

_BEST_FIRST = ("weighted", "guided")


@dataclass(frozen=True)
class Best:
    tree: Tree | None
    data: dict[str, Any]


def ask(view: View, sentence: Sentence) -> work.Asked[PairScores] | None:
    for name in _BEST_FIRST:
        settings = view.settings(name, fast=False)
        if settings.weights or shipped_path(name, view.model):
            job = functools.partial(_scores, settings, sentence)
            return work.Asked(("best", settings, sentence), job, Priority.FIRST_LOOK, _bytes, lane="best")
    return None


def _scores(settings: Settings, sentence: Sentence, progress: Progress) -> PairScores:
    pipeline = work.pipeline(settings)
    [cell] = pipeline.cells([0] if "k" in pipeline.options else None, progress=progress)
    return pipeline.score([sentence], [cell], progress)[0].cells[cell]


def _bytes(scores: PairScores) -> int:
    return 20_000 + 100 * len(scores.span) ** 2


def chosen(view: View, asked: work.Asked[PairScores] | None) -> Best:
    """The reading that the view asks for, held to the user's pins."""
    if asked is None:
        why = (
            f"No directed parser comes with {view.model}. The command “ssud fit guided” makes one from plain text, "
            "which you can upload in the settings."
        )
        return Best(None, {"missing": why})
    edits = view.current_edits
    try:
        scores = asked.wait()
    except SSUDError as error:  # the pair does not depend on it
        return Best(None, {"missing": str(error)})
    corrected = replace(edits, added=(), left_out=())
    scores = replace(scores, provenance=replace(scores.provenance, edits=corrected))
    try:
        scores = scores.constrained(edits.constraints(directed=True)).rooted(edits.root)
    except SSUDError as error:
        shell.remark(controls.pins_ignored(error, "The best parse"))
    trees = scores.ranked(Tree, view.reading) if view.reading > 1 else [scores.best(Tree)]
    is_last, view.reading = len(trees) < view.reading or view.reading == READINGS, len(trees)
    said = facts(view.settings(scores.provenance.method), scores.provenance)
    return Best(trees[-1], reading_data(scores, trees[-1], trees[0]) | said | {"isLast": is_last})
