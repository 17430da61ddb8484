"""The best parse that the chosen model can give: directed, labelled, and with probabilities."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ssud_core.base.progress import Progress
from ssud_core.base.settings import Settings
from ssud_core.base.wording import isolated
from ssud_core.decoding.pair_scores import PairScores
from ssud_core.errors import ModelError, SSUDError
from ssud_core.readout.editor_data import editor_data
from ssud_core.running.best_parser import PARSERS, best_parser, scores_alone
from ssud_core.running.jobs import Priority
from ssud_core.running.pipeline import Pipeline
from ssud_core.sentence import Sentence
from ssud_core.syntax.constraints import Constraints
from ssud_core.syntax.edits import Edits
from ssud_core.syntax.pins import held_pins
from ssud_core.tree import Tree
from ssud_core.ui import work
from ssud_core.ui.control_names import for_page
from ssud_core.ui.explore.facts import facts
from ssud_core.ui.offered import READINGS
from ssud_core.ui.view import View


@dataclass(frozen=True)
class Best:
    tree: Tree | None
    data: dict[str, Any]


def ask(view: View, sentence: Sentence) -> work.Pending[PairScores] | None:
    settings = parser_of(view)
    if settings is None:
        return None
    job = functools.partial(_scores, settings, sentence)
    return work.Pending(("best", settings, sentence), job, Priority.FIRST_LOOK, _bytes, slot="best")


def parser_of(view: View) -> Settings | None:
    return best_parser([view.settings_for(name, fast=False) for name in PARSERS])


def _scores(settings: Settings, sentence: Sentence, progress: Progress) -> PairScores:
    return scores_alone(_parser(settings), [sentence], progress)[0]


@functools.lru_cache(maxsize=4)
def _parser(settings: Settings) -> Pipeline:
    """Kept, since reading its weights again would delay a corrected tag."""
    return work.pipeline(settings)


def _bytes(scores: PairScores) -> int:
    return 20_000 + 200 * len(scores.span) ** 2


def _free(view: View, asked: work.Pending[PairScores] | None) -> PairScores:
    if asked is None:
        raise ModelError(
            f"No directed parser comes with {view.settings.model}. The command “ssud fit guided” makes one from "
            "plain text, which you can upload in the settings."
        )
    return asked.wait()


def _held(free: PairScores, edits: Edits) -> PairScores:
    return free.held_to(held_pins(replace(edits, added=(), left_out=()), free.sentence, free.span).edits)


def first_reading(view: View, sentence: Sentence, edits: Edits) -> Best:
    """For another page, which needs no diagram of it."""
    try:
        return Best(_held(_free(view, ask(view, sentence)), edits).best(Tree), {})
    except SSUDError as error:
        return Best(None, {"missing": for_page(error)})


def chosen(view: View, asked: work.Pending[PairScores] | None, noted: Sequence[str] = ()) -> Best:
    """The reading that the view asks for, held to the user's pins. What is `noted` on the page is not said again."""
    try:
        free = _free(view, asked)
    except SSUDError as error:  # the pair does not depend on it
        return Best(None, {"missing": for_page(error)})
    scores = _held(free, view.current_edits)
    trees, best = scores.ranked(Tree, view.reading), scores.best(Tree)
    if trees[-1].heads == best.heads and len(trees) == 1:  # its exports need no rank
        trees = [best]
    is_last, view.reading = len(trees) < view.reading or view.reading == READINGS, len(trees)
    notes = [note for note in trees[-1].sentence.notes if note not in noted]
    if traced := scores.provenance.constraints.traced:
        arcs = Constraints(traced=traced).text(list(map(isolated, scores.sentence.forms)), directed=True)
        notes.append(f"Held {arcs}. The parser chose that with the filler put back, and may be wrong.")
    if scores.sentence.typed and any(first < last for first, last in scores.sentence.brackets):
        notes.append("The brackets do not bind this tree. To change it, drag a word to another head.")
    tree = trees[-1]
    standing = {"reading": view.reading, "probability": tree.probability, "timesLessLikely": tree.times_less_likely}
    data = editor_data(tree, free, scores, shows_marks=False, first=trees[0]) | facts(scores.provenance)
    return Best(tree, data | standing | {"notes": notes, "isLast": is_last})
