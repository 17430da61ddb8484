"""The surprisal of each piece of a text: exact for a causal model, a pseudo-log-likelihood for a masked one."""

import functools
import itertools
import math
from collections.abc import Callable, Iterator, Sequence

import torch

from ssud_core.model.language_model import LanguageModel
from ssud_core.model.pieces import Encoding, WrittenPiece
from ssud_core.syntax.surprisal import ScoredPiece, SurprisalOptions

_LONGEST_WINDOW = 2_048
"""Attention takes memory with the square of the length."""
_NATS_A_BIT = math.log(2)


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
    windows.sort(key=lambda window: window[1] - window[3])  # like lengths share a batch
    framed = [vocabulary.framed([piece.id for piece in texts[n][start:stop]]) for n, start, _, stop in windows]
    encodings = framed if options.start_token else [Encoding(e.ids[1:], e.owners[1:]) for e in framed]
    word_starts = vocabulary.word_starts if options.word_boundary else frozenset()
    boundary = torch.tensor(sorted(word_starts), dtype=torch.long, device=model.device)

    def read(batch: slice) -> list[tuple[list[float], list[float]]]:
        """After each piece: the nats of the next piece, and of any piece that starts a word."""
        rows = [torch.tensor(encoding.ids, device=model.device) for encoding in encodings[batch]]
        # No piece sees those after it, so padding at the end needs no mask.
        scores = model.network(torch.nn.utils.rnn.pad_sequence(rows, batch_first=True)).logits
        found = []
        for ids, padded in zip(rows, scores, strict=True):
            logs = padded[: len(ids)].float().log_softmax(-1)
            next_piece, next_word = logs[:-1].gather(1, ids[1:, None])[:, 0], logs[:, boundary].logsumexp(-1)
            found.append(((-next_piece).tolist(), (-next_word).tolist()))
        return found

    scored: list[dict[int, ScoredPiece]] = [{} for _ in texts]
    for batch, results in model.in_batches(encodings, read, lambda encoding: 2 * len(encoding)):
        for (number, start, first, stop), (next_piece, next_word) in zip(windows[batch], results, strict=True):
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
                scored[number][place] = ScoredPiece(piece.id, piece.start, bits, place - start)
        progress(batch.stop / len(encodings))
    return [[pieces[place] for place in range(len(pieces))] for pieces in scored]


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
        masks = [encoding.ids.count(vocabulary.mask) for encoding in encodings[batch]]
        firsts = list(itertools.accumulate(masks[:-1], initial=0))
        nats: list[float] = (-model.predict(encodings[batch])[firsts, list(wanted[batch])]).tolist()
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
