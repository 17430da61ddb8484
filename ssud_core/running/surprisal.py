"""The one path from texts to surprisal that the app, the command line and the API share."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import asdict, astuple, replace
from typing import Any

from ssud_core.base.progress import Progress, silent
from ssud_core.io.bundles import Bundle
from ssud_core.model.intervention import Intervention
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
_BOUNDARY_IS_CUT = (
    "With the word-boundary correction, a cut also moves the word before the one that is cut off, since the same piece "
    "predicts where that ends."
)
_PRECISION = "fp32"
"""Whatever the trees are computed in: half precision moves a word by tenths of a bit."""


class SurprisalReader:
    """With a pipeline's reader and cache. It needs no tagger, proposer or method."""

    def __init__(self, pipeline: Pipeline, options: SurprisalOptions | None = None) -> None:
        self._cache, self._options = pipeline.cache, options or SurprisalOptions()
        self._model = LazyModel(pipeline.settings.reader, pipeline.settings.device, lambda _: _PRECISION)

    @property
    def intervention(self) -> Intervention:
        return self._model.intervention()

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
            **({"silenced_heads": silenced} if (silenced := self.intervention.silenced_heads) else {}),
            **{name: ("on" if is_on else "off") if is_exact else "" for name, is_on in switches.items()},
        }

    def notes(self, progress: Progress = silent) -> list[str]:
        if self.is_exact(progress):
            is_shared = self._options.word_boundary and self._model.spec.cut
            return [*self.intervention.notes(), *([_BOUNDARY_IS_CUT] if is_shared else [])]
        note = (
            f"{self._model.name} is a masked model, so it gives pseudo-surprisal, for which it also sees the "
            "later words. For surprisal from the earlier words alone, choose a causal model such as gpt2."
        )
        if self._options != SurprisalOptions():
            note += " The start token and word boundary options do not apply."
        return [note, *self.intervention.notes()]

    def window_notes(self, parts: Sequence[Sequence[ScoredPiece]]) -> list[str]:
        """For one passage. The note is the same for all, so that a run gives it once."""
        if all(piece.context == place for place, piece in enumerate(itertools.chain(*parts))):
            return []
        part = "at least half a window before it" if self.is_exact() else "a window centred on it"
        return [f"In a text longer than the window of {self._model.name}, a word has only part of its context: {part}."]

    def can_spell(self, word: str, progress: Progress = silent) -> bool:
        return self._model.load(progress).vocabulary.can_spell(word)

    def cut_notes(self, sentence: Sentence) -> list[str]:
        return list(self.intervention.sentence_notes(sentence, range(len(sentence)), predicts=True))

    def stated_cuts(self, sentence: Sentence) -> dict[str, str | int]:
        """What one sentence's results state beside the settings."""
        words = self.intervention.cut_words(sentence)
        return {"cut_words": words} if words else {}

    def sentences(self, sentences: Sequence[Sentence], progress: Progress = silent) -> list[Surprisal]:
        """Each sentence is read by itself."""
        settings = self.settings(progress)
        passages = [replace(Passage.of(sentence), cuts=self.intervention.cuts(sentence)) for sentence in sentences]
        return [
            Surprisal(
                sentence=sentence.with_notes(*self.window_notes(words), *self.cut_notes(sentence)),
                bits=tuple(map(word_bits, words)),
                pieces=tuple(map(len, words)),
                settings=settings | self.stated_cuts(sentence),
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
                yield from map(by_part, chunk, self._scored(chunk, progress))

    def _scored(self, passages: Sequence[Passage], progress: Progress) -> list[list[ScoredPiece]]:
        cache, settings = self._cache, self.settings(progress)
        keys = [cache_key(kind="surprisal", settings=settings, **_as_read(passage)) for passage in passages]
        distinct = dict(zip(keys, passages, strict=True))
        rows: dict[str, Any] = {key: kept.facts["pieces"] for key in distinct if cache and (kept := cache.get(key))}
        if missing := {key: passage for key, passage in distinct.items() if key not in rows}:
            model = self._model.load(progress)
            from ssud_core.model.surprisal import score_texts

            asked = list(missing.values())
            scored = score_texts(model, asked, self._options, lambda share: progress("Computing surprisal", share))
            for key, pieces in zip(missing, scored, strict=True):
                rows[key] = list(map(astuple, pieces))
                if cache:
                    cache.put(key, Bundle({"pieces": rows[key]}, {}))
        return [[ScoredPiece(*piece) for piece in rows[key]] for key in keys]


def _as_read(passage: Passage) -> dict[str, Any]:
    """All that its pieces' scores depend on. As a rule they are the same however the text is divided."""
    return asdict(passage) if passage.cuts or passage.only is not None else {"text": passage.text}
