"""The warnings of a run, each shown once however many sentences it holds for."""

from collections import Counter
from collections.abc import Callable

from ssud_core.sentence import Sentence

_ENOUGH = 20
"""A warning that holds for this many sentences from the start is shown then, and not after a long run."""


class Notes:
    """A line number would mislead for a warning about every sentence, so one that may be such waits."""

    def __init__(self, warn: Callable[[str], None]) -> None:
        self._warn = warn
        self._sentences = 0
        self._counts: Counter[str] = Counter()
        self._waiting: dict[str, int | None] = {}

    def add(self, sentence: Sentence) -> None:
        self._sentences += 1
        self._waiting |= {note: sentence.line for note in sentence.notes if note not in self._counts}
        self._counts.update(sentence.notes)
        for note, line in list(self._waiting.items()):
            is_general = self._counts[note] == self._sentences
            if not is_general or self._sentences >= _ENOUGH:
                self._warn(note if is_general or line is None else f"line {line}: {note}")
                del self._waiting[note]

    def finish(self) -> None:
        for note, count in self._counts.items():
            if note in self._waiting:
                self._warn(note)
            elif 1 < count < self._sentences:
                self._warn(f"for {count:,} sentences in all: {note}")
