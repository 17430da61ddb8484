"""A corpus's trees, each beside its gold tree."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

from ssud_core.errors import InputError
from ssud_core.metrics.attachment import gold_tree
from ssud_core.readout.grid import Cell, Grid
from ssud_core.running.corpus import Entry, Runner
from ssud_core.sentence import Sentence
from ssud_core.syntax.plain_tree import PlainTree


def against_gold(
    entries: Iterable[Entry], runner: Runner, cells: Sequence[Cell], *, words_only: bool
) -> Iterator[tuple[Grid, PlainTree | InputError] | InputError]:
    """With `words_only` the method sees none of the input's tags. They still say what gold counts as punctuation."""
    given, parsed = itertools.tee(entries)
    outcomes = runner(
        (entry.untagged if words_only and isinstance(entry, Sentence) else entry for entry in parsed), cells
    )
    for outcome, entry in zip(outcomes, given, strict=True):
        if isinstance(outcome, InputError):
            yield outcome
        elif isinstance(entry, Sentence):
            # Punctuation is as the input tags it, and otherwise as the tagger did.
            tags = [own or guess for own, guess in zip(entry.tags, outcome.sentence.tags, strict=True)]
            try:
                gold: PlainTree | InputError = gold_tree(outcome.sentence.with_tags(tags))
            except InputError as error:
                gold = error
            yield outcome, gold
