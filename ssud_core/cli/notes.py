"""A run's warnings and problems in a terminal, each shown once however many sentences it holds for."""

from collections.abc import Callable
from typing import Any

from ssud_core.io.language_guess import misread_note
from ssud_core.running.run import Run, Turn

_ENOUGH = 20
"""A warning that holds for this many sentences from the start is shown then, and not after a long run."""


class Notes:
    """A note that may yet turn out to hold for every sentence waits, since it would then have no line number."""

    def __init__(self, run: Run[Any], say: Callable[[str], None]) -> None:
        self._run, self._say = run, say
        self._problems = 0
        self._told: set[str] = set()
        self._waiting: dict[str, Turn] = {}

    def update(self) -> None:
        run, turn = self._run, self._run.turn
        if run.other_language:
            self._warn(f"{misread_note(run.other_language, turn.settings.lang)} Choose its language (--lang).")
        for warning in (*run.warnings, *turn.warnings):
            self._warn(warning)
        for problem in run.problems[self._problems :]:
            self._say(problem)
        self._problems = len(run.problems)
        for note in turn.latest_notes:
            if note not in self._told:
                self._waiting.setdefault(note, turn)
        for note, seen_in in list(self._waiting.items()):
            if not seen_in.is_general(note) or seen_in.sentences >= _ENOUGH:
                self._warn(note, None if seen_in.is_general(note) else seen_in.notes[note].first_line)
                del self._waiting[note]

    def finish(self) -> None:
        for note in self._waiting:
            self._warn(note)
        turns = self._run.turns
        counts = {
            note: seen.sentences for turn in turns for note, seen in turn.notes.items() if not turn.is_general(note)
        }
        for note, count in counts.items():
            if count > 1:
                self._say(f"Warning: for {count:,} sentences in all: {note}")

    def _warn(self, note: str, line: int | None = None) -> None:
        if note not in self._told:
            self._told.add(note)
            self._say(f"Warning: {note}" if line is None else f"Warning: line {line}: {note}")
