"""Parsing and learning for a saved treebank. They go on while the user corrects, and parsing resumes by itself."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ssud_core.base.progress import Progress
from ssud_core.errors import SSUDError
from ssud_core.reviewing import parsing
from ssud_core.reviewing.store import Store
from ssud_core.running.jobs import Dropped, Job, Priority
from ssud_core.ui import plain, shell, work

_PATIENCE = 30 * 60
"""Seconds that it goes on with nobody looking."""


@dataclass(frozen=True)
class _Task:
    job: Job[None]
    learns: bool


@st.cache_resource(show_spinner=False)
def _tasks() -> dict[str, _Task]:
    return {}


def start(store: Store, *, learns: bool = False) -> None:
    """In place of any that is under way."""

    def task(progress: Progress) -> None:
        if learns:
            parsing.learn(store, progress)
        parsing.parse_stale(store, progress)

    job = work.worker().ask(uuid.uuid4(), task, client=store.name, priority=Priority.CORPUS, patience=_PATIENCE)
    _tasks()[store.name] = _Task(job, learns)


def stop(store: Store) -> None:
    work.worker().release(store.name)
    _tasks().pop(store.name, None)


def _running(store: Store) -> _Task | None:
    task = _tasks().get(store.name)
    return task if task and not task.job.done.is_set() else None


def is_learning(store: Store) -> bool:
    task = _running(store)
    return task is not None and task.learns


def keep_going(store: Store) -> None:
    """Parse what is waiting. A failure is shown instead, until the user has seen it."""
    task = _tasks().get(store.name)
    failure = task.job.outcome if task and task.job.done.is_set() else None
    if isinstance(failure, SSUDError) and not isinstance(failure, Dropped):
        with st.container(horizontal=True, vertical_alignment="center"):
            plain.error(failure)
            st.button("Carry on", on_click=stop, args=(store,), help="Any parsing that is left is tried again.")
    elif not _running(store) and parsing.stale(store):
        start(store)


def watch(store: Store, place: DeltaGenerator, is_enough: Callable[[], bool] = lambda: False) -> None:
    """Show its progress until it has come far enough. When it ends, the page is drawn again."""
    task, shown = _running(store), None
    if task is None:
        return
    shell.catch_up()
    while not task.job.done.wait(0.25):
        work.stop_if_superseded()
        work.worker().renew(store.name, _PATIENCE)
        if is_enough():
            return
        if shown != (shown := (round(task.job.share, 2), task.job.stage)):
            place.progress(min(1.0, task.job.share), f"{work.literal(task.job.stage)}…")
    st.rerun()
