"""Asking the worker thread for results, and waiting for them with a progress bar."""

import functools
import uuid
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import TypeVar

import streamlit as st

from ssud_core.analysis import Analysis
from ssud_core.base.progress import Progress
from ssud_core.base.settings import Settings, configured_bytes
from ssud_core.running.cache import Cache
from ssud_core.running.jobs import Dropped, Priority, Worker
from ssud_core.running.pipeline import Pipeline
from ssud_core.sentence import Sentence

T = TypeVar("T")


@st.cache_resource(show_spinner=False)
def worker() -> Worker:
    return Worker(max_bytes=configured_bytes("SSUD_RESULTS_MB", 500))


@functools.cache
def _cache() -> Cache:
    return Cache()


def pipeline(settings: Settings, progress: Progress) -> Pipeline:
    """For use inside a job. Models are shared; a pipeline itself costs nothing."""
    made = Pipeline(settings, _cache())
    made.engine.progress = progress
    return made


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
    added: tuple[tuple[int, str], ...] = ()
    left_out: tuple[tuple[int, str], ...] = ()

    def analyze(self, progress: Progress) -> Analysis:
        """Edits that do not fit, as from an old link, are passed over."""
        running = pipeline(self.settings, progress)
        earlier = worker().find(replace(self, added=(), left_out=())) if self.added or self.left_out else None
        has_earlier = earlier is not None and isinstance(earlier.outcome, Analysis)
        analysis: Analysis = earlier.result() if earlier and has_earlier else running.analyze(self.sentence, self.k)
        for position, word in self.added:
            if position in analysis.sentence.content:
                analysis = running.with_substitute(analysis, position, word)
        for position, word in self.left_out:
            if position < len(analysis.sentence) and any(
                c.word == word for c in analysis.substitutions[position].accepted
            ):
                analysis = analysis.without(position, word)
        return analysis

    def wait(self) -> Analysis:
        return wait(self, self.analyze, priority=Priority.SENTENCE if self.k else Priority.FIRST_LOOK, size=_bytes)


def _bytes(analysis: Analysis) -> int:
    return 100_000 + 3 * analysis._evidence.target.nbytes + analysis._evidence.substituted.nbytes
