"""Many sentences: streamed, in order, and past any that fail."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from ssud_core.base.progress import Progress, silent
from ssud_core.decoding.pair_scores import PairScores
from ssud_core.errors import InputError
from ssud_core.readout.grid import Cell, Grid
from ssud_core.running.pipeline import Pipeline
from ssud_core.sentence import Sentence

Entry = Sentence | InputError
Outcome = Grid | InputError
Runner = Callable[[Iterable[Entry], Sequence[Cell]], Iterator[Outcome]]
"""Gives one outcome for each item, in order."""

_BATCHES_A_CHUNK = 16
"""Several batches at once keep the last, smallest rounds of substitution efficient."""
_MAX_CHUNK = 64
_PATIENCE = 0.5
"""Seconds. A source that took longer over a sentence may be a person, so the next is not waited for."""
_KEPT = 8
"""A target sentence counts as this many, since all its attention stays in memory until its chunk ends."""


def chunks(
    pipeline: Pipeline,
    items: Iterable[Entry],
    cells: Sequence[Cell],
    pieces: Callable[[], int],
    first: int = _MAX_CHUNK,
) -> Iterator[list[Entry]]:
    """Runs of sentences that together give the model about `pieces()` of work. From `first`, they may double."""
    passes = max(k or pipeline.scorer.passes_a_word for k, _ in cells)
    chunk: list[Entry] = []
    work, most, asked = 0, first, time.monotonic()
    try:
        for item in items:
            chunk.append(item)
            work += len(item) * (_KEPT + passes * len(item)) if isinstance(item, Sentence) else 0
            if work >= pieces() or len(chunk) >= most or time.monotonic() - asked > _PATIENCE:
                yield chunk
                chunk, work, most = [], 0, min(2 * most, _MAX_CHUNK)
            asked = time.monotonic()
    except Exception:
        if chunk:  # what was read before the source failed is not lost
            yield chunk
        raise
    if chunk:
        yield chunk


def score_chunk(
    pipeline: Pipeline, chunk: Sequence[Entry], cells: Sequence[Cell], progress: Progress = silent
) -> list[Outcome]:
    try:
        grids = pipeline.score([item for item in chunk if isinstance(item, Sentence)], cells, progress)
    except InputError as error:
        if len(chunk) > 1:  # find the sentence at fault
            return [outcome for item in chunk for outcome in score_chunk(pipeline, [item], cells, progress)]
        return [type(error)(str(error), chunk[0].line)]
    batched = iter(PairScores.batched([scores for grid in grids for scores in grid.cells.values()]))
    scored = (replace(grid, cells={cell: next(batched) for cell in grid.cells}) for grid in grids)
    return [next(scored) if isinstance(item, Sentence) else item for item in chunk]


def chunk_pieces(pipeline: Pipeline) -> int:
    """Until the model has run, the results may all be cached, and it need never load."""
    return _BATCHES_A_CHUNK * pipeline.roles.reader.load().batch_pieces if pipeline.roles.reader.has_loaded else 1


def streamed(
    pipeline: Pipeline, items: Iterable[Entry], cells: Sequence[Cell], progress: Progress = silent, first: int = 1
) -> Iterator[Outcome]:
    """With a `first` of 1, it never reads ahead by more sentences than it has already given."""
    for chunk in chunks(pipeline, items, cells, lambda: chunk_pieces(pipeline), first):
        yield from score_chunk(pipeline, chunk, cells, progress)


def serial(pipeline: Pipeline, progress: Progress = silent) -> Runner:
    return lambda items, cells: streamed(pipeline, items, cells, progress, _MAX_CHUNK)
