"""Long runs that the server holds, so that they outlast a reload."""

import threading
import time
import uuid
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import streamlit as st

from ssud_core.base.progress import Progress
from ssud_core.base.wording import counted
from ssud_core.errors import InputError, SSUDError
from ssud_core.readout.grid import Cell, Grid
from ssud_core.running.jobs import Dropped, Job, Priority
from ssud_core.running.pipeline import Pipeline
from ssud_core.syntax.provenance import Provenance
from ssud_core.ui import paging, plain, shell, work
from ssud_core.ui.plans import Plan

T = TypeVar("T")

MAX_SENTENCES = 5_000
_PATIENCE = 30 * 60
"""Seconds that a run goes on with nobody looking."""
_KEPT_RUNS = 24
_KEPT_BYTES = 1_000_000_000
_REMARKS_SHOWN = 2
_FIRST_PAUSE, _LEAST_PAUSE = 10, 4


@dataclass(eq=False)
class Run(Generic[T]):
    """The worker adds to it while pages read it. The lists only grow; `lock` guards the rest."""

    title: str
    total: int
    """Sentences, counted once for each model."""
    plan: Plan
    input_notes: Sequence[str] = ()
    started: float = field(default_factory=time.monotonic)
    name: str = field(default_factory=lambda: uuid.uuid4().hex[:16])
    cells: list[Cell] = field(default_factory=list)
    """Like `provenance`, those of the model whose turn it is or last was."""
    results: list[T] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    notes: dict[str, list[int | None]] = field(default_factory=dict)
    """Each with the lines that it holds for."""
    lines: set[int | None] = field(default_factory=set)
    """Those of all the sentences so far."""
    provenance: Provenance = field(default_factory=Provenance)
    summary: Any = None
    has_own_tags: bool = False
    bytes: int = 0
    lock: threading.Lock = field(default_factory=threading.Lock)
    job: Job[None] | None = None

    @property
    def is_running(self) -> bool:
        return self.job is not None and not self.job.done.is_set() and self.job.is_wanted

    @property
    def done(self) -> int:
        return len(self.results) + len(self.problems)

    def take(self, outcomes: Iterable[Any], keep: Callable[[Any], Grid], progress: Progress) -> None:
        """Hand each outcome that is no error to `keep`, which says what it kept."""
        for outcome in outcomes:
            if isinstance(outcome, InputError):
                self.problems.append(str(outcome))
            else:
                with self.lock:
                    scores = keep(outcome)
                    self.provenance = scores.provenance
                    self.lines.add(scores.sentence.line)
                    for note in scores.sentence.notes:
                        self.notes.setdefault(note, []).append(scores.sentence.line)
                self.bytes += 2_000 * len(scores.sentence) + sum(
                    c.distribution.scores.nbytes for c in scores.cells.values()
                )
            if self.bytes > _KEPT_BYTES / 2:
                raise InputError(
                    "This run has outgrown the page's memory. Choose fewer layers, or use the command line."
                )
            progress("Parsing", 0)


@st.cache_resource(show_spinner=False)
def _runs() -> dict[str, Run[Any]]:
    return {}


def begin(page: str, subject: Hashable, attempt: Callable[[], None] | None) -> None:
    """Start a run, if asked. A refusal stays in view while its subject does, and leaves an earlier run as it is."""
    if attempt:
        try:
            attempt()
        except SSUDError as error:
            st.session_state[f"refused-{page}"] = subject, str(error)
        else:
            st.session_state.pop(f"refused-{page}", None)
            st.rerun()  # so that the address and the menu's links name the run
    refused, why = st.session_state.get(f"refused-{page}", (None, ""))
    if why and refused == subject:
        plain.error(why)


def start(run: Run[T], do: Callable[[Pipeline, Progress], None], *, replaces: str) -> str:
    """`do` is called for each model in turn. Gives the run's name, for the address."""

    def job(progress: Progress) -> None:
        pipelines = [work.pipeline(settings) for settings in run.plan.settings]
        grids = [pipeline.cells(run.plan.ks, run.plan.layers, progress) for pipeline in pipelines]  # refusals first
        for pipeline, run.cells in zip(pipelines, grids, strict=True):
            do(pipeline, progress)

    work.worker().release(replaces)
    run.job = work.worker().ask(run.name, job, client=run.name, priority=Priority.CORPUS, patience=_PATIENCE)
    held = _runs()
    held[run.name] = run
    for old in list(held.values())[:-1]:
        if not old.is_running and (len(held) > _KEPT_RUNS or sum(r.bytes for r in list(held.values())) > _KEPT_BYTES):
            held.pop(old.name, None)
    return run.name


def watch(name: str, plan: Plan, show: Callable[[Run[Any]], None]) -> None:
    """Progress, then the results so far, drawn again when there are more. It returns only once the run has ended."""
    run = _runs().get(name)
    if run is None or run.job is None:
        if name:
            plain.note("That run is no longer on the server. Start it again: finished sentences come from the cache.")
        return
    was_running, count, began = run.is_running, run.done, time.monotonic()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        bar = st.empty()
        if was_running:
            bar.progress(*_progress(run))
            st.button("Cancel", on_click=work.worker().release, args=(name,), help="Stop, and keep the results so far.")
        else:
            with bar.container():
                _ending(run, count)
    with st.container():
        if run.plan != plan:
            plain.note("The controls have changed since this run. Run again to use them.")
        _remarks(run)
    if has_results := bool(run.results):
        show(run)
    if was_running:
        shell.catch_up()
    drawn, shown = time.monotonic(), _progress(run)
    pause = _pause(run, drawn - began) if has_results else 0
    while was_running:
        run.job.done.wait(1)
        work.client()  # where Streamlit stops this script once the user has moved on
        work.worker().renew(name, _PATIENCE)
        if not run.is_running or (run.done > count and time.monotonic() > drawn + pause):
            st.rerun()
        if shown != (shown := _progress(run)):
            bar.progress(*shown)


def _pause(run: Run[Any], drawing: float) -> float:
    """Seconds until the results are drawn again. Drawing slows the model, and a browser that is loading its charts."""
    is_first, st.session_state.watched = st.session_state.get("watched") != run.name, run.name
    return max(_FIRST_PAUSE if is_first else _LEAST_PAUSE, 10 * drawing, min(30, (time.monotonic() - run.started) / 4))


def _total(run: Run[Any]) -> str:
    models = len(run.plan.settings)
    return counted(run.total, "sentence") + f", counted for each of {models} models" * (models > 1)


def _progress(run: Run[Any]) -> tuple[float, str]:
    stage = work.literal(run.job.stage if run.job else "")
    return min(1.0, run.done / max(1, run.total)), f"{run.done:,} of {_total(run)}. {stage}…"


def _ending(run: Run[Any], count: int) -> None:
    outcome, total = run.job.outcome if run.job else None, _total(run)
    if isinstance(outcome, Dropped):
        plain.note(f"Cancelled after {count:,} of {total}. The results so far are kept.")
    elif isinstance(outcome, SSUDError):
        plain.error(outcome)
    else:
        plain.text(f"Finished {run.title}: {len(run.results):,} of {total}.")


def _remarks(run: Run[Any]) -> None:
    """The first few are shown and the rest folded away, so that they do not push the results out of sight."""
    with run.lock:
        notes = [_placed(note, lines, run.lines) for note, lines in run.notes.items()]
    problems = list(dict.fromkeys(run.problems))
    remarks = [*(f"Left out. {problem}" for problem in problems), *notes]
    for remark in (*run.input_notes, *remarks[:_REMARKS_SHOWN]):
        plain.note(remark)
    if remarks[_REMARKS_SHOWN:]:
        with st.expander(f"All {len(remarks):,} remarks: {len(problems):,} left out, {counted(len(notes), 'note')}"):
            paging.table([{"remark": remark} for remark in remarks], f"remarks-{run.name}")


def _placed(note: str, lines: Sequence[int | None], every: set[int | None]) -> str:
    """A line's number would mislead for a note about every sentence."""
    if set(lines) >= every or lines[0] is None:
        return note
    more = len(set(lines)) - 1
    return f"Line {lines[0]}{f' and {more:,} more' * bool(more)}: {note}"
