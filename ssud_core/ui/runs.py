"""Long runs that the server holds, so that they outlast a reload, and the controls that start them."""

import threading
import time
import uuid
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import streamlit as st

from ssud_core.base.progress import Progress
from ssud_core.base.settings import DEFAULT_K, Settings
from ssud_core.errors import InputError, ModelError, SSUDError
from ssud_core.methods import METHODS, method_of
from ssud_core.model.hub import layer_count
from ssud_core.readout.grid import Cell, Grid
from ssud_core.running.jobs import Dropped, Job, Priority
from ssud_core.running.pipeline import Pipeline
from ssud_core.syntax.provenance import Provenance
from ssud_core.ui import controls, plain, work
from ssud_core.ui.link import View

T = TypeVar("T")

MAX_SENTENCES = 5_000
_PATIENCE = 30 * 60
"""Seconds that a run goes on with nobody looking."""
_KEPT_RUNS = 24
_KEPT_BYTES = 1_000_000_000
_PROBLEMS_SHOWN = 200


@dataclass(frozen=True)
class Plan:
    settings: Settings
    ks: Sequence[int] | None
    layers: Sequence[int] | None


@dataclass(eq=False)
class Run(Generic[T]):
    """The worker adds to it while pages read it. The lists only grow; `lock` guards the rest."""

    title: str
    total: int
    name: str = field(default_factory=lambda: uuid.uuid4().hex[:16])
    cells: list[Cell] = field(default_factory=list)
    results: list[T] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    notes: dict[str, None] = field(default_factory=dict)
    provenance: Provenance = field(default_factory=Provenance)
    summary: Any = None
    bytes: int = 0
    lock: threading.Lock = field(default_factory=threading.Lock)
    job: Job[None] | None = None

    @property
    def is_running(self) -> bool:
        return self.job is not None and not self.job.done.is_set() and self.job.is_wanted

    def take(self, outcomes: Iterable[Any], keep: Callable[[Any], Grid], progress: Progress) -> None:
        """Hand each outcome that is no error to `keep`, which says what it kept."""
        for outcome in outcomes:
            if isinstance(outcome, InputError):
                self.problems.append(str(outcome))
            else:
                with self.lock:
                    scores = keep(outcome)
                    self.provenance = scores.provenance
                    self.notes.update(dict.fromkeys(scores.sentence.notes))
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


def _layers(model: str) -> int:
    """A model that cannot be found has none, and running it will say why."""
    try:
        return layer_count(model)
    except ModelError:
        return 0


def plan_controls(view: View, key: str) -> Plan:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        method = st.selectbox(
            "Method", list(METHODS), key=f"{key}-method", help=controls.METHOD_HELP, width=150, persist_state="session"
        )
        options = method_of(method, view.recipe).options
        ks = layers = None
        if "k" in options:
            ks = st.multiselect(
                "Values of k",
                range(DEFAULT_K + 1),
                METHODS[method].default_ks,
                key=f"{key}-k-{method}",
                placeholder=str(METHODS[method].default_k),
                help=f"{controls.K_HELP} Only the largest costs time.",
                persist_state="session",
            )
        if "layer" in options:
            layers = st.multiselect(
                "Layers",
                range(1, _layers(view.model) + 1),
                key=f"{key}-layers",
                placeholder="the model's default",
                help=f"{controls.LAYER_HELP} All come from one pass.",
                persist_state="session",
            )
        if "model" in options:
            controls.model_settings(view)
    controls.supervision(method)
    return Plan(view.settings(method), sorted(ks) if ks else None, sorted(layers) if layers else None)


def start(run: Run[T], plan: Plan, do: Callable[[Pipeline, Progress], None], *, replaces: str) -> str:
    """Gives the run's name, for the address."""

    def job(progress: Progress) -> None:
        pipeline = work.pipeline(plan.settings)
        run.cells = pipeline.cells(plan.ks, plan.layers, progress)
        do(pipeline, progress)

    work.worker().release(replaces)
    run.job = work.worker().ask(run.name, job, client=run.name, priority=Priority.CORPUS, patience=_PATIENCE)
    held = _runs()
    held[run.name] = run
    for old in list(held.values())[:-1]:
        if not old.is_running and (len(held) > _KEPT_RUNS or sum(r.bytes for r in list(held.values())) > _KEPT_BYTES):
            held.pop(old.name, None)
    return run.name


def watch(name: str, show: Callable[[Run[Any]], None]) -> None:
    """Progress, then the results so far, drawn again whenever there are more."""
    run = _runs().get(name)
    if run is None or run.job is None:
        if name:
            plain.note("That run is no longer on the server. Start it again: finished sentences come from the cache.")
        return
    was_running, count = run.is_running, len(run.results) + len(run.problems)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        bar = st.empty()
        if was_running:
            _progress(bar, run)
            st.button("Cancel", on_click=work.worker().release, args=(name,), help="Stop, and keep the results so far.")
    with st.container():
        _status(run, was_running, count)
    if run.results:
        controls.computation(run.provenance)
        show(run)
    drawn = time.monotonic()
    while was_running:
        run.job.done.wait(0.25)
        _progress(bar, run)
        work.worker().renew(name, _PATIENCE)
        if not run.is_running or (len(run.results) + len(run.problems) > count and time.monotonic() > drawn + 3):
            st.rerun()


def _progress(bar: Any, run: Run[Any]) -> None:
    done = len(run.results) + len(run.problems)
    stage = work.literal(run.job.stage if run.job else "")
    bar.progress(min(1.0, done / max(1, run.total)), f"{done:,} of {run.total:,} sentences. {stage}…")


def _status(run: Run[Any], is_running: bool, count: int) -> None:
    outcome = run.job.outcome if run.job else None
    if not is_running and isinstance(outcome, Dropped):
        plain.note(f"Cancelled after {count:,} of {run.total:,} sentences. The results so far are kept.")
    elif not is_running and isinstance(outcome, SSUDError):
        plain.error(outcome)
    elif not is_running:
        plain.text(f"Finished {run.title}: {len(run.results):,} of {run.total:,} sentences.")
    with run.lock:
        notes = list(run.notes)
    for note in notes[:5]:
        plain.note(note)
    if run.problems:
        st.markdown(f"**{len(run.problems):,} left out**")
        plain.table([{"why": problem} for problem in run.problems[:_PROBLEMS_SHOWN]])
