"""The surprisal of each piece of a text: exact for a causal model, a pseudo-log-likelihood for a masked one."""

import functools
import math
from collections.abc import Callable, Iterator, Sequence, Set
from typing import NamedTuple

import torch

from ssud_core.model.filling import at_first_masks
from ssud_core.model.language_model import LanguageModel
from ssud_core.model.openings import network_inputs, shared_rows
from ssud_core.model.pieces import Encoding, WrittenPiece
from ssud_core.syntax.surprisal import ScoredPiece, SurprisalOptions

_LONGEST_WINDOW = 2_048
"""Attention takes memory with the square of the length."""
_NATS_A_BIT = math.log(2)
_TAKE_ANY_MASK = ("gpt2", "gpt_neox", "llama")
"""These go only by the mask and the positions that they are given. Others may have a window or a recurrent state."""
_SHARED_ROW = 128
"""Longer rows share little more, and attention costs the square of their length."""


class _NextNats(NamedTuple):
    """After each piece of a text."""

    piece: list[float]
    word: list[float]
    """Of any piece that starts a word."""


def score_texts(
    model: LanguageModel, texts: Sequence[str], options: SurprisalOptions, progress: Callable[[float], None]
) -> list[list[ScoredPiece]]:
    written = [model.vocabulary.written(text) for text in texts]
    if model.is_causal:
        return _exact(model, written, options, progress)
    return _pseudo(model, written, progress)


def _room(model: LanguageModel) -> int:
    """For a text's own pieces."""
    return min(model.vocabulary.max_pieces, _LONGEST_WINDOW) - len(model.vocabulary.framed([]))


def _windows(length: int, room: int) -> Iterator[tuple[int, int, int]]:
    """Where each starts, where the pieces that it scores start, and where it stops. They overlap by half."""
    done = 0
    while done < length:
        start = max(0, done - (room + 1) // 2)
        yield start, done, (done := min(length, start + room))


def _exact(
    model: LanguageModel,
    texts: Sequence[Sequence[WrittenPiece]],
    options: SurprisalOptions,
    progress: Callable[[float], None],
) -> list[list[ScoredPiece]]:
    vocabulary = model.vocabulary
    windows = [(n, *window) for n, text in enumerate(texts) for window in _windows(len(text), _room(model))]
    framed = [vocabulary.framed([piece.id for piece in texts[n][start:stop]]).ids for n, start, _, stop in windows]
    word_starts = vocabulary.word_starts if options.word_boundary else frozenset()
    read = _next_nats(model, framed if options.start_token else [ids[1:] for ids in framed], word_starts, progress)
    scored: list[list[ScoredPiece]] = [[] for _ in texts]
    for (number, start, first, stop), (next_piece, next_word) in zip(windows, read, strict=True):
        text = texts[number]
        for place in range(first, stop):
            piece, before = text[place], place - start - (not options.start_token)
            nats = None if before < 0 else next_piece[before]
            if nats is not None and word_starts:
                if piece.id in word_starts:
                    nats -= next_word[before]
                if place + 1 == len(text) or text[place + 1].id in word_starts:
                    nats += next_word[before + 1]
            bits = None if nats is None else nats / _NATS_A_BIT
            scored[number].append(ScoredPiece(piece.id, piece.start, bits, place - start))
    return scored


def _next_nats(
    model: LanguageModel,
    texts: Sequence[tuple[int, ...]],
    word_starts: Set[int],
    progress: Callable[[float], None],
) -> list[_NextNats]:
    boundary = torch.tensor(sorted(word_starts), dtype=torch.long, device=model.device)
    # What follows a text's last piece matters only as the end of its word.
    fed = [ids if word_starts else ids[: max(1, len(ids) - 1)] for ids in texts]
    can_share = model.network.config.model_type in _TAKE_ANY_MASK
    room = min(_SHARED_ROW, model.vocabulary.max_pieces) if can_share else 0
    rows = sorted(shared_rows(fed, room), key=len, reverse=True)  # like lengths share a batch

    def read(batch: slice) -> dict[int, _NextNats]:
        found = {}
        all_scores = model.network(**network_inputs(rows[batch], model.device, model.dtype)).logits
        for row, scores in zip(rows[batch], all_scores, strict=True):
            logs = scores[: len(row)].float().log_softmax(-1)
            next_word = -logs[:, boundary].logsumexp(-1)
            for number, path in row.paths.items():
                following = list(texts[number][1:])
                found[number] = _NextNats((-logs[path[: len(following)], following]).tolist(), next_word[path].tolist())
        return found

    by_text: dict[int, _NextNats] = {}
    for batch, found in model.in_batches([Encoding(tuple(row.ids), ()) for row in rows], read, lambda e: 2 * len(e)):
        by_text |= found
        progress(batch.stop / len(rows))
    return [by_text[number] for number in range(len(texts))]


def _pseudo(
    model: LanguageModel, texts: Sequence[Sequence[WrittenPiece]], progress: Callable[[float], None]
) -> list[list[ScoredPiece]]:
    """PLL-word-l2r (Kauf & Ivanova 2023): a piece is masked along with the rest of its word."""
    vocabulary, room = model.vocabulary, _room(model)

    def window(number: int, place: int) -> range:
        start = max(0, min(place - room // 2, len(texts[number]) - room))
        return range(start, min(start + room, len(texts[number])))

    def masked(number: int, place: int) -> Encoding:
        text = texts[number]
        is_hidden = ((at, at >= place and text[at].word == text[place].word) for at in window(number, place))
        return vocabulary.framed([vocabulary.mask if hidden else text[at].id for at, hidden in is_hidden])

    def read(encodings: Sequence[Encoding], wanted: Sequence[int], batch: slice) -> list[float]:
        logs = at_first_masks(model, encodings[batch])
        nats: list[float] = (-logs[list(range(len(logs))), list(wanted[batch])]).tolist()
        return nats

    places = [(number, place) for number, text in enumerate(texts) for place in range(len(text))]
    scored: list[list[ScoredPiece]] = [[] for _ in texts]
    for start in range(0, len(places), _LONGEST_WINDOW):  # each piece has its own copy of the text
        some = places[start : start + _LONGEST_WINDOW]
        encodings, wanted = [masked(*at) for at in some], [texts[number][place].id for number, place in some]
        for batch, results in model.in_batches(encodings, functools.partial(read, encodings, wanted)):
            for (number, place), nats in zip(some[batch], results, strict=True):
                piece, context = texts[number][place], place - window(number, place).start
                scored[number].append(ScoredPiece(piece.id, piece.start, nats / _NATS_A_BIT, context))
            progress((start + batch.stop) / len(places))
    return scored
