"""Asking the worker thread for results, and waiting for them with a progress bar."""

import functools
import uuid
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import TypeVar

import streamlit as st

from ssud_core.base.progress import Progress
from ssud_core.base.settings import Settings, configured_bytes
from ssud_core.readout.exploration import Exploration
from ssud_core.running.cache import Cache
from ssud_core.running.jobs import Dropped, Priority, Worker
from ssud_core.running.pipeline import Pipeline
from ssud_core.sentence import Sentence
from ssud_core.syntax.edits import Edits

T = TypeVar("T")


@st.cache_resource(show_spinner=False)
def worker() -> Worker:
    return Worker(max_bytes=configured_bytes("SSUD_RESULTS_MB", 500))


@functools.cache
def _cache() -> Cache:
    return Cache()


def pipeline(settings: Settings) -> Pipeline:
    """For use inside a job. Models are shared; a pipeline itself costs nothing."""
    return Pipeline(settings, _cache())


def client() -> str:
    name: str = st.session_state.setdefault("client", uuid.uuid4().hex)
    return name


def literal(stage: str) -> str:
    """A progress bar's text is Markdown, and a model's name may hold underscores."""
    return stage.replace("_", "\\_")


def is_ready(key: Hashable) -> bool:
    job = worker().find(key)
    return job is not None and job.done.is_set()


def wait(
    key: Hashable,
    work: Callable[[Progress], T],
    *,
    priority: Priority = Priority.SENTENCE,
    size: Callable[[T], int] = lambda _: 1_000_000,
) -> T:
    """`client` reads the session's state, which is where Streamlit stops this script once the user has moved on."""
    bar, shown = st.empty(), None
    job = worker().ask(key, work, client=client(), priority=priority, size=size)
    while not job.done.wait(0.25) or isinstance(job.outcome, Dropped):
        if shown != (job.share, job.stage):  # a class that waits in the queue should not slow the model
            shown = (job.share, job.stage)
            bar.progress(min(1.0, job.share), f"{literal(job.stage)}…")
        if not job.done.is_set() or isinstance(job.outcome, Dropped):
            job = worker().ask(key, work, client=client(), priority=priority, size=size)
    bar.empty()
    return job.result()


@dataclass(frozen=True)
class Request:
    """An analysis, with the user's changes to its substitutes."""

    settings: Settings
    sentence: Sentence
    k: int
    edits: Edits = field(default_factory=Edits)

    def analyze(self, progress: Progress) -> Exploration:
        running, earlier = pipeline(self.settings), worker().find(replace(self, edits=Edits()))
        found = earlier.outcome if earlier else None
        explored = found if isinstance(found, Exploration) else running.explore(self.sentence, self.k, progress)
        return running.with_edits(explored, self.edits, progress)

    def wait(self) -> Exploration:
        return wait(self, self.analyze, priority=Priority.SENTENCE if self.k else Priority.FIRST_LOOK, size=_bytes)


def _bytes(explored: Exploration) -> int:
    return 100_000 + 3 * explored.stored.target.nbytes + explored.stored.substituted.nbytes
