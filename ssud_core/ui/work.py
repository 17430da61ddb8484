"""Asking the worker thread for results, and waiting for them with a progress bar."""

import contextlib
import uuid
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar

import streamlit as st

from ssud_core.base.progress import Progress
from ssud_core.base.settings import Settings
from ssud_core.readout.exploration import Exploration
from ssud_core.running.exploring import explore, with_edits
from ssud_core.running.jobs import Busy, Dropped, Job, Priority
from ssud_core.running.serving import cache, pipeline, worker
from ssud_core.sentence import Sentence
from ssud_core.syntax.edits import Edits

__all__ = [
    "Pending",
    "Request",
    "cache",
    "is_ready",
    "literal",
    "pipeline",
    "prepare",
    "stop_if_superseded",
    "wait",
    "worker",
]

T = TypeVar("T")

_AHEAD = 3
"""How many of a paste's later sentences are worked on."""
_AHEAD_PATIENCE = 300


def _client() -> str:
    name: str = st.session_state.setdefault("client", uuid.uuid4().hex)
    return name


def stop_if_superseded() -> None:
    """Streamlit ends a script whose user has moved on only when it touches the session."""
    st.session_state.get("client")


def literal(stage: str) -> str:
    """A progress bar's text is Markdown, and a model's name may hold underscores."""
    return stage.replace("_", "\\_")


def is_ready(key: Hashable) -> bool:
    job = worker().find(key)
    return job is not None and job.done.is_set()


@dataclass(eq=False)
class Pending(Generic[T]):
    """A job that is queued as this is made. It takes the place of the user's last one in the same slot."""

    key: Hashable
    work: Callable[[Progress], T]
    priority: Priority = Priority.SENTENCE
    size: Callable[[T], int] = lambda _: 1_000_000
    slot: Hashable = None
    patience: float = 10

    def __post_init__(self) -> None:
        self.job = self._ask()

    def _ask(self) -> Job[T]:
        stop_if_superseded()
        slot = (_client(), self.priority, self.slot)
        return worker().ask(
            self.key, self.work, client=slot, priority=self.priority, size=self.size, patience=self.patience
        )

    def ends_within(self, seconds: float) -> bool:
        if not self.job.done.wait(seconds) or isinstance(self.job.outcome, Dropped):
            if not self.job.done.is_set() or isinstance(self.job.outcome, Dropped):
                self.job = self._ask()
            return False
        return True

    def watch(self, is_enough: Callable[[], bool] = lambda: False) -> None:
        """Show its progress until it ends, or has come far enough."""
        bar, shown = st.empty(), None
        while not self.ends_within(0.25) and not is_enough():
            if shown != (self.job.share, self.job.stage):  # a class that waits in the queue should not slow the model
                shown = (self.job.share, self.job.stage)
                bar.progress(min(1.0, self.job.share), f"{literal(self.job.stage)}…")
        if self.job.done.is_set():
            bar.empty()

    def wait(self) -> T:
        self.watch()
        return self.job.result()


def wait(
    key: Hashable,
    work: Callable[[Progress], T],
    *,
    priority: Priority = Priority.SENTENCE,
    size: Callable[[T], int] = lambda _: 1_000_000,
) -> T:
    return Pending(key, work, priority, size).wait()


@dataclass(frozen=True)
class Request:
    """An analysis, with the user's changes to its substitutes. Its job's `partial` is the analysis at a smaller k."""

    settings: Settings
    sentence: Sentence
    k: int
    edits: Edits = field(default_factory=Edits)

    @property
    def unedited(self) -> "Request":
        return replace(self, edits=Edits())

    def analyze(self, progress: Progress) -> Exploration:
        running, earlier, own = pipeline(self.settings), worker().find(self.unedited), worker().find(self)
        found = earlier.outcome if earlier else None
        if not isinstance(found, Exploration):
            found = explore(running, self.sentence, self.k, progress, own.offer if own and self.k else None)
        return with_edits(running, found, self.edits, progress)

    def ask(self) -> Pending[Exploration]:
        priority = Priority.REDRAW if is_ready(self.unedited) else Priority.SENTENCE
        return Pending(self, self.analyze, priority if self.k else Priority.FIRST_LOOK, _bytes)

    def wait(self) -> Exploration:
        return self.ask().wait()


def prepare(requests: Sequence[Request]) -> None:
    """Have the first few worked on whenever nobody is waiting for anything else."""
    for slot in range(_AHEAD):
        worker().release((_client(), Priority.AHEAD, slot))
    with contextlib.suppress(Busy):
        for slot, request in enumerate(requests[:_AHEAD]):
            Pending(request, request.analyze, Priority.AHEAD, _bytes, slot, _AHEAD_PATIENCE)


def _bytes(explored: Exploration) -> int:
    return 100_000 + 3 * explored.stored.target.nbytes + explored.stored.substituted.nbytes
