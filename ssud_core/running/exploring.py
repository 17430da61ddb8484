"""One sentence's whole analysis, and a user's changes to its substitutes."""

from collections.abc import Callable
from dataclasses import replace

from ssud_core.base.progress import Progress, silent
from ssud_core.base.settings import MAX_K, check_range
from ssud_core.errors import SettingError
from ssud_core.methods.base import ReadoutScorer
from ssud_core.readout.exploration import Exploration
from ssud_core.readout.stored_attention import StoredAttention
from ssud_core.running.pipeline import Pipeline
from ssud_core.sentence import Sentence
from ssud_core.syntax.edits import Edits
from ssud_core.syntax.length import parsable


def explore(
    pipeline: Pipeline,
    sentence: Sentence,
    k: int,
    progress: Progress = silent,
    on_partial: Callable[[Exploration], None] | None = None,
) -> Exploration:
    """While the search runs, `on_partial` gets what a run with k = 0, and then with some larger k, would give."""
    if not isinstance(pipeline.scorer, ReadoutScorer):
        raise SettingError(f"The method {pipeline.method.name} gives no analysis. Use parse.")
    if pipeline.settings.heads:
        raise SettingError("An analysis holds every attention head. Give the heads to its tree, and not to the Parser.")
    check_range("k", k, 0, MAX_K)
    parsable(sentence)
    provenance, readout = pipeline.provenance_of(sentence, pipeline.provenance(progress)), pipeline.scorer.readout
    held, notes = pipeline.constraints(sentence, progress)

    def explored(found: list[StoredAttention]) -> Exploration:
        read = found[0].sentence
        stored = replace(found[0], sentence=pipeline.annotated(sentence, read.tags, [*read.notes, *notes]))
        whole = Exploration(stored, readout, provenance)
        return whole.constrained(held) if held else whole

    show = (lambda part: on_partial(explored(part))) if on_partial else None
    return explored(pipeline.attention([sentence], readout.procedure, k, None, progress, show))


def with_substitute(
    pipeline: Pipeline, explored: Exploration, position: int, word: str, progress: Progress = silent
) -> Exploration:
    theirs = replace(explored.provenance.of_any_sentence, edits=Edits(), constraints_text=None, own_tags=False)
    if theirs.record() != pipeline.provenance(progress).record():
        raise SettingError("This analysis was made with other settings than this parser's.")
    if explored.stored.k == 0:
        raise SettingError("An analysis made with k = 0 takes no substitutes.")
    from ssud_core.substitution.own import with_own

    roles = pipeline.roles
    return with_own(explored, position, word.strip(), roles.reader.load(progress), roles.proposer.load(progress))


def with_edits(pipeline: Pipeline, explored: Exploration, edits: Edits, progress: Progress = silent) -> Exploration:
    """Substitutes that do not fit, as from an old link, are passed over."""
    for position, word in edits.added:
        if position in explored.sentence.content:
            explored = with_substitute(pipeline, explored, position, word, progress)
    for pair in edits.left_out:
        explored = explored.without(*pair) if explored.has_substitute(*pair) else explored
    return explored
