"""The one path from texts to surprisal that the app, the command line and the API share."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import astuple
from typing import Any

from ssud_core.base.progress import Progress, silent
from ssud_core.io.bundles import Bundle
from ssud_core.model.lazy import LazyModel
from ssud_core.running.cache import cache_key
from ssud_core.running.pipeline import Pipeline
from ssud_core.sentence import Sentence
from ssud_core.syntax.surprisal import (
    EXACT,
    PSEUDO,
    Passage,
    ScoredPiece,
    Surprisal,
    SurprisalOptions,
    by_part,
    word_bits,
)

_CHUNK_CHARACTERS = 8_000
"""Enough to fill batches, and little enough that a stopped run loses no more than seconds."""
_PRECISION = "fp32"
"""Whatever the trees are computed in: half precision moves a word by tenths of a bit."""


class SurprisalReader:
    """With a pipeline's reader and cache. It needs no tagger, proposer or method."""

    def __init__(self, pipeline: Pipeline, options: SurprisalOptions | None = None) -> None:
        self._cache, self._options = pipeline.cache, options or SurprisalOptions()
        self._model = LazyModel(pipeline.settings.reader, pipeline.settings.device, lambda _: _PRECISION)

    def is_exact(self, progress: Progress = silent) -> bool:
        return self._model.files(progress).is_causal

    def settings(self, progress: Progress = silent) -> dict[str, str | int]:
        """What results state. An option that does not apply is empty."""
        is_exact, options, model = self.is_exact(progress), self._options, self._model
        switches = {"start_token": options.start_token, "word_boundary": options.word_boundary}
        return {
            "measure": EXACT if is_exact else PSEUDO,
            "model": model.name,
            "revision": model.files().revision,
            **model.spec.changes,
            **{name: ("on" if is_on else "off") if is_exact else "" for name, is_on in switches.items()},
        }

    def notes(self, progress: Progress = silent) -> list[str]:
        if self.is_exact(progress):
            return []
        note = (
            f"{self._model.name} is a masked model, so it gives pseudo-surprisal, for which it also sees the "
            "later words. For surprisal from the earlier words alone, choose a causal model such as gpt2."
        )
        if self._options != SurprisalOptions():
            note += " The start token and word boundary options do not apply."
        return [note]

    def window_notes(self, parts: Sequence[Sequence[ScoredPiece]]) -> list[str]:
        """For one passage. The note is the same for all, so that a run gives it once."""
        if all(piece.context == place for place, piece in enumerate(itertools.chain(*parts))):
            return []
        part = "at least half a window before it" if self.is_exact() else "a window centred on it"
        return [f"In a text longer than the window of {self._model.name}, a word has only part of its context: {part}."]

    def sentences(self, sentences: Sequence[Sentence], progress: Progress = silent) -> list[Surprisal]:
        """Each sentence is read by itself."""
        settings, passages = self.settings(progress), list(map(Passage.of, sentences))
        return [
            Surprisal(
                sentence=sentence.with_notes(*self.window_notes(words)),
                bits=tuple(map(word_bits, words)),
                pieces=tuple(map(len, words)),
                settings=settings,
            )
            for sentence, words in zip(sentences, self.passages(passages, progress), strict=True)
        ]

    def passages(self, passages: Sequence[Passage], progress: Progress = silent) -> Iterator[list[list[ScoredPiece]]]:
        """For each passage in order, the pieces of each of its parts."""
        start = size = 0
        for stop, passage in enumerate(passages, 1):
            size += len(passage.text)
            if size >= _CHUNK_CHARACTERS or stop == len(passages):
                chunk, start, size = passages[start:stop], stop, 0
                scored = self._texts([passage.text for passage in chunk], progress)
                yield from (by_part(passage, scored[passage.text]) for passage in chunk)

    def _texts(self, texts: Sequence[str], progress: Progress) -> dict[str, list[ScoredPiece]]:
        cache, settings = self._cache, self.settings(progress)
        keys = {text: cache_key(kind="surprisal", text=text, settings=settings) for text in texts}
        rows: dict[str, Any] = {
            t: kept.facts["pieces"] for t, key in keys.items() if cache and (kept := cache.get(key))
        }
        if missing := [text for text in keys if text not in rows]:
            model = self._model.load(progress)
            from ssud_core.model.surprisal import score_texts

            scored = score_texts(model, missing, self._options, lambda share: progress("Computing surprisal", share))
            for text, pieces in zip(missing, scored, strict=True):
                rows[text] = list(map(astuple, pieces))
                if cache:
                    cache.put(keys[text], Bundle({"pieces": rows[text]}, {}))
        return {text: [ScoredPiece(*piece) for piece in pieces] for text, pieces in rows.items()}
