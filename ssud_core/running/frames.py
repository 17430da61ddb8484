"""The one path from words and frames to their fits that the app, the command line and the API share."""

from collections.abc import Iterable, Sequence

import numpy as np

from ssud_core.base.progress import Progress, silent
from ssud_core.errors import InputError
from ssud_core.io.characters import straight
from ssud_core.io.frames_in import read_frames
from ssud_core.io.word_lists import checked_list
from ssud_core.model.lazy import LazyModel
from ssud_core.running.pipeline import Pipeline
from ssud_core.running.substituting import cannot_spell, exact_roles, stated_model
from ssud_core.running.surprisal import SurprisalReader
from ssud_core.syntax.frames import IN_SLOT, OF_SENTENCE, Frame, FrameFits
from ssud_core.syntax.surprisal import NATS_A_BIT, Passage

MAX_FRAME_WORDS = 60


def checked_grid(lines: Iterable[str], words: Iterable[str], lang: str) -> tuple[list[Frame], tuple[str, ...]]:
    frames, listed = read_frames(lines, lang), checked_list(words, "words", MAX_FRAME_WORDS)
    if not listed:
        raise InputError("Give the words to try in the frames, between commas.")
    return frames, listed


def frame_fits(
    pipeline: Pipeline, frames: Sequence[Frame], words: Sequence[str], progress: Progress = silent
) -> FrameFits:
    reader = exact_roles(pipeline.settings).reader
    stated = stated_model(reader, pipeline.settings, progress)
    passages = [[frame.filled(straight(word)) for frame in frames] for word in words]
    if reader.files().is_causal:
        bits, measure = _of_sentences(pipeline, passages, progress), OF_SENTENCE
    else:
        bits, measure = _in_slots(reader, words, passages, progress), IN_SLOT
    return FrameFits(
        words=tuple(words),
        frames=tuple(frame.typed for frame in frames),
        sentences=tuple(tuple(passage.text for passage in row) for row in passages),
        log_probabilities=np.reshape(bits, (len(words), len(frames))),
        settings=stated | {"probability_of": measure, "base": frames[0].typed},
    )


def _of_sentences(pipeline: Pipeline, passages: Sequence[Sequence[Passage]], progress: Progress) -> list[float]:
    """A causal model meets the rest of the frame only after the word, so the word's own probability tells little."""
    read = SurprisalReader(pipeline).passages([passage for row in passages for passage in row], progress)
    return [-sum(piece.bits or 0 for part in parts for piece in part) for parts in read]


def _in_slots(
    reader: LazyModel, words: Sequence[str], passages: Sequence[Sequence[Passage]], progress: Progress
) -> list[float]:
    from ssud_core.model.filling import FilledSlot, word_log_probabilities

    model, bits = reader.load(progress), []
    slots = [FilledSlot.within(model.vocabulary, passage, 1) for row in passages for passage in row]
    for number, nats in enumerate(word_log_probabilities(model, slots, progress)):
        if nats is None:
            word = words[number // len(passages[0])]
            raise cannot_spell(reader.name, word)
        bits.append(nats / NATS_A_BIT)
    return bits
