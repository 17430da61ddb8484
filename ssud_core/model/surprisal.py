"""The surprisal of each piece of a text: exact for a causal model, a pseudo-log-likelihood for a masked one."""

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import replace
from typing import NamedTuple

import torch

from ssud_core.model.filling import at_first_masks
from ssud_core.model.language_model import LanguageModel
from ssud_core.model.openings import network_inputs, shared_rows
from ssud_core.model.pieces import Encoding, WrittenPiece, by_owner
from ssud_core.syntax.surprisal import NATS_A_BIT, Passage, ScoredPiece, SurprisalOptions, part_at

_LONGEST_WINDOW = 2_048
"""Attention takes memory with the square of the length."""
_TAKE_ANY_MASK = ("gpt2", "gpt_neox", "llama")
"""These go only by the mask and the positions that they are given. Others may have a window or a recurrent state."""
_SHARED_ROW = 128
"""Longer rows share little more, and attention costs the square of their length."""


class _Text(NamedTuple):
    passage: Passage
    pieces: Sequence[WrittenPiece]
    encoding: Encoding
    """The same pieces, with their words and the cuts."""

    @property
    def wanted(self) -> list[int]:
        """The places of the pieces that have to be scored."""
        ends, only = self.passage.ends, self.passage.only
        return [place for place, piece in enumerate(self.pieces) if only in (None, part_at(ends, piece.start))]


class _NextNats(NamedTuple):
    """After each piece of a text."""

    piece: list[float]
    word: list[float]
    """Of any piece that starts a word."""


def score_texts(
    model: LanguageModel, passages: Sequence[Passage], options: SurprisalOptions, progress: Callable[[float], None]
) -> list[list[ScoredPiece]]:
    texts = []
    for passage in passages:
        pieces = model.vocabulary.written(passage.text)
        encoding = replace(by_owner(pieces, passage.word_ends or passage.ends), cuts=passage.cuts)
        texts.append(_Text(passage, pieces, encoding))
    if model.is_causal:
        return _exact(model, texts, options, progress)
    return _pseudo(model, texts, progress)


def _room(model: LanguageModel) -> int:
    """For a text's own pieces."""
    return min(model.vocabulary.max_pieces, _LONGEST_WINDOW) - len(model.vocabulary.frame)


def _windows(length: int, room: int) -> Iterator[tuple[int, int, int]]:
    """Where each starts, where the pieces that it scores start, and where it stops. They overlap by half."""
    done = 0
    while done < length:
        start = max(0, done - (room + 1) // 2)
        yield start, done, (done := min(length, start + room))


def _exact(
    model: LanguageModel,
    texts: Sequence[_Text],
    options: SurprisalOptions,
    progress: Callable[[float], None],
) -> list[list[ScoredPiece]]:
    vocabulary = model.vocabulary
    windows = [(n, *window) for n, text in enumerate(texts) for window in _windows(len(text.pieces), _room(model))]
    framed = [vocabulary.framed(texts[n].encoding.window(start, stop)) for n, start, _, stop in windows]
    if not options.start_token:
        framed = [encoding.window(1, len(encoding)) for encoding in framed]
    word_starts = vocabulary.word_starts if options.word_boundary else frozenset()
    read = _next_nats(model, framed, word_starts, progress)
    scored: list[list[ScoredPiece]] = [[] for _ in texts]
    for (number, start, first, stop), (next_piece, next_word) in zip(windows, read, strict=True):
        text = texts[number].pieces
        for place in range(first, stop):
            piece, before = text[place], place - start - (not options.start_token)
            nats = None if before < 0 else next_piece[before]
            if nats is not None and word_starts:
                if piece.id in word_starts:
                    nats -= next_word[before]
                if place + 1 == len(text) or text[place + 1].id in word_starts:
                    nats += next_word[before + 1]
            bits = None if nats is None else nats / NATS_A_BIT
            scored[number].append(ScoredPiece(piece.id, piece.start, bits, place - start))
    return scored


def _next_nats(
    model: LanguageModel,
    texts: Sequence[Encoding],
    word_starts: Set[int],
    progress: Callable[[float], None],
) -> list[_NextNats]:
    boundary = torch.tensor(sorted(word_starts), dtype=torch.long, device=model.device)
    # What follows a text's last piece matters only as the end of its word.
    fed = [text.ids if word_starts else text.ids[: max(1, len(text) - 1)] for text in texts]
    has_cuts = any(text.cuts for text in texts)  # then the same opening is not read alike
    can_share = model.network.config.model_type in _TAKE_ANY_MASK and not has_cuts
    room = min(_SHARED_ROW, model.vocabulary.max_pieces) if can_share else 0
    rows = sorted(shared_rows(fed, room), key=len, reverse=True)  # like lengths share a batch

    def read(batch: slice) -> dict[int, _NextNats]:
        found = {}
        inputs = network_inputs(rows[batch], model.device, model.dtype)
        blocking = model.blocking([texts[min(row.paths)] for row in rows[batch]], predicts=True)
        with blocking.within_network(slice(None), inputs["input_ids"].shape[1]):
            all_scores = model.network(**inputs).logits
        for row, scores in zip(rows[batch], all_scores, strict=True):
            logs = scores[: len(row)].float().log_softmax(-1)
            next_word = -logs[:, boundary].logsumexp(-1)
            for number, path in row.paths.items():
                following = list(texts[number].ids[1:])
                found[number] = _NextNats((-logs[path[: len(following)], following]).tolist(), next_word[path].tolist())
        return found

    by_text: dict[int, _NextNats] = {}
    for batch, found in model.in_batches([Encoding(tuple(row.ids), ()) for row in rows], read, lambda e: 2 * len(e)):
        by_text |= found
        progress(batch.stop / len(rows))
    return [by_text[number] for number in range(len(texts))]


def _pseudo(model: LanguageModel, texts: Sequence[_Text], progress: Callable[[float], None]) -> list[list[ScoredPiece]]:
    """PLL-word-l2r (Kauf & Ivanova 2023): a piece is masked along with the rest of its word."""
    vocabulary, room = model.vocabulary, _room(model)

    def window(number: int, place: int) -> range:
        length = len(texts[number].pieces)
        start = max(0, min(place - room // 2, length - room))
        return range(start, min(start + room, length))

    def masked(number: int, place: int) -> Encoding:
        pieces, seen = texts[number].pieces, window(number, place)
        ids = (
            vocabulary.mask if at >= place and pieces[at].word == pieces[place].word else pieces[at].id for at in seen
        )
        return vocabulary.framed(replace(texts[number].encoding.window(seen.start, seen.stop), ids=tuple(ids)))

    places = [(number, place) for number, text in enumerate(texts) for place in text.wanted]
    nats: dict[tuple[int, int], float] = {}
    for start in range(0, len(places), _LONGEST_WINDOW):  # each piece has its own copy of the text
        asking: dict[Encoding, list[tuple[int, int]]] = {}  # two words in one slot share a pass
        for at in places[start : start + _LONGEST_WINDOW]:
            asking.setdefault(masked(*at), []).append(at)
        wanted = [[texts[number].pieces[place].id for number, place in own] for own in asking.values()]
        encodings, askers = list(asking), list(asking.values())
        for batch, found in model.in_batches(encodings, functools.partial(_nats_at_masks, model, encodings, wanted)):
            nats |= zip(itertools.chain(*askers[batch]), found, strict=True)
            progress(len(nats) / len(places))

    def scored(number: int, place: int) -> ScoredPiece:
        piece, bits = texts[number].pieces[place], nats[number, place] / NATS_A_BIT if (number, place) in nats else None
        return ScoredPiece(piece.id, piece.start, bits, place - window(number, place).start)

    return [[scored(number, place) for place in range(len(text.pieces))] for number, text in enumerate(texts)]


def _nats_at_masks(
    model: LanguageModel, encodings: Sequence[Encoding], wanted: Sequence[Sequence[int]], batch: slice
) -> list[float]:
    """Of each piece that is `wanted` at the first mask of each sentence."""
    rows = [row for row, pieces in enumerate(wanted[batch]) for _ in pieces]
    nats: list[float] = (-at_first_masks(model, encodings[batch])[rows, list(itertools.chain(*wanted[batch]))]).tolist()
    return nats
