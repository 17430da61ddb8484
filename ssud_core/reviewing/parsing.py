"""The parser of a corpus under review: it parses what is unchecked, and learns from what is checked."""

import functools
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict

from ssud_core.base.progress import Progress
from ssud_core.base.settings import FEWEST_TREES_TO_ADAPT, Settings
from ssud_core.base.wording import counted
from ssud_core.decoding.pair_scores import PairScores
from ssud_core.errors import InputError, SSUDError
from ssud_core.fitting.files import check_readable, digests_taught
from ssud_core.io.fitted import weights_for
from ssud_core.reviewing.draft import Draft
from ssud_core.reviewing.store import Overtaken, Store
from ssud_core.running.corpus import score_chunk
from ssud_core.running.pipeline import Pipeline
from ssud_core.sentence import Sentence
from ssud_core.syntax.length import parsable

METHOD = "weighted"
_WORDS_AT_ONCE = 120
"""A correction waits for the chunk in hand."""


def parser_of(store: Store) -> Pipeline:
    """It uses no cache, so that deleting a treebank leaves nothing of it."""
    weights, about = store.weights, store.about
    settings = Settings(model=about.model, lang=about.lang, method=METHOD, weights=str(weights or ""))
    return _parser(settings, weights.stat().st_mtime_ns if weights else 0)


@functools.lru_cache(maxsize=8)
def _parser(settings: Settings, time_of_weights: int) -> Pipeline:
    return Pipeline(settings, None)


def scores_of(parser: Pipeline, sentences: Sequence[Sentence], progress: Progress) -> list[PairScores | InputError]:
    cell, refused = parser.cell(), {}
    for place, sentence in enumerate(sentences):
        try:
            parsable(sentence)
        except InputError as error:
            refused[place] = error
    usable = [sentence for place, sentence in enumerate(sentences) if place not in refused]
    found = iter(score_chunk(parser, usable, [cell], progress))
    outcomes = [refused.get(place) or next(found) for place in range(len(sentences))]
    return [outcome if isinstance(outcome, InputError) else outcome.cells[cell] for outcome in outcomes]


def stale(store: Store) -> list[int]:
    """The unchecked sentences that have not been parsed, or not with the treebank's own weights."""
    digest = _own_digest(store)
    return [number for number, draft in enumerate(store.drafts) if _is_behind(draft, digest)]


def is_stale(store: Store, draft: Draft) -> bool:
    return _is_behind(draft, _own_digest(store))


def _own_digest(store: Store) -> str:
    weights = parser_of(store).scorer.weights if store.weights else None
    return weights.digest if weights else ""


def _is_behind(draft: Draft, digest: str) -> bool:
    if draft.is_checked or "unparsed" in draft.facts:
        return False
    return draft.sureness is None or not draft.facts.get("weights", "").startswith(digest)


def bring_up_to_date(store: Store, number: int, draft: Draft, scores: PairScores | InputError) -> None:
    """`scores` are the draft's. If it was changed meanwhile, it is left as the user has it."""
    if isinstance(scores, InputError):
        new = draft.unparsed(str(scores))
    else:
        new = draft.parsed(draft.fixed, scores, keeps_note=True)
    with suppress(Overtaken):
        store.change(number, draft, new)


def parse_stale(store: Store, progress: Progress) -> None:
    waiting = stale(store)[::-1]
    total = len(waiting)
    while waiting:
        progress(f"Parsing: {total - len(waiting):,} of {counted(total, 'sentence')}", 1 - len(waiting) / total)
        chunk: dict[int, Draft] = {}
        while waiting and sum(len(draft.sentence) for draft in chunk.values()) < _WORDS_AT_ONCE:
            number = waiting.pop()
            if is_stale(store, draft := store.current(number)):
                chunk[number] = draft
        found = scores_of(parser_of(store), [draft.for_the_parser(draft.fixed) for draft in chunk.values()], progress)
        for (number, draft), scores in zip(chunk.items(), found, strict=True):
            bring_up_to_date(store, number, draft, scores)
        if store.problem:
            raise SSUDError(f"Parsing has stopped, since its trees cannot be saved: {store.problem}.")


def can_learn(store: Store) -> bool:
    """Whether enough checked sentences are new to the weights to test them on."""
    taught, new = _taught_to(parser_of(store)), set()
    for draft in store.drafts:
        if draft.is_checked and draft.words_digest not in taught:
            new.add(draft.words_digest)
            if len(new) == FEWEST_TREES_TO_ADAPT:
                return True
    return False


@functools.lru_cache(maxsize=8)
def _taught_to(parser: Pipeline) -> set[str]:
    return digests_taught(weights_for(METHOD, parser.settings).arrays)


def learn(store: Store, progress: Progress) -> None:
    """From the checked trees. If the weights get better, what is unchecked becomes stale."""
    from ssud_core.fitting.adaptation import adapt, learnable

    store.refresh(every_file=True)
    parser, trees = parser_of(store), []
    reader = parser.roles.reader.load(progress)
    for draft in store.drafts:
        if draft.is_checked:
            with suppress(InputError):  # too long for the model
                check_readable(reader, draft.sentence)
                trees.append(learnable(draft.sentence))
    adapted = adapt(parser.settings, trees, f"{counted(len(trees), 'checked tree')} of {store.about.title}", progress)
    store.keep_learning(asdict(adapted.scores), adapted.fitted if adapted.scores.is_better else None)
