"""Long runs that the server holds, so that they outlast a reload."""

import time
import uuid
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from ssud_core.base.progress import Progress
from ssud_core.base.wording import counted
from ssud_core.errors import InputError, SSUDError
from ssud_core.running.jobs import Dropped, Job, Priority
from ssud_core.running.pipeline import Pipeline
from ssud_core.running.run import Plan, Run, RunInput
from ssud_core.ui import controls, paging, plain, shell, work
from ssud_core.ui.control_names import for_page
from ssud_core.ui.view import View

MAX_SENTENCES = 5_000
_PATIENCE = 30 * 60
"""Seconds that a run goes on with nobody looking."""
_KEPT_RUNS = 24
_KEPT_BYTES = 1_000_000_000
_REMARKS_SHOWN = 2
_FIRST_PAUSE, _LEAST_PAUSE = 10, 4


@dataclass(frozen=True)
class HeldRun:
    name: str
    """What the address calls it."""
    run: Run[Any]
    job: Job[None]
    started: float = field(default_factory=time.monotonic)

    @property
    def is_running(self) -> bool:
        """After Cancel it is so until the batch in hand ends, as that may add to the results."""
        return not self.job.done.is_set() and (self.job.is_wanted or self.job.started)


@st.cache_resource(show_spinner=False)
def _held() -> dict[str, HeldRun]:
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


def check_size(sentences: int) -> None:
    if sentences > MAX_SENTENCES:
        raise InputError(f"This page takes up to {MAX_SENTENCES:,} sentences. The command line takes more.")


def start(run: Run[Any], take_turn: Callable[[Pipeline, Progress], None], *, replaces: str) -> str:
    """`take_turn` is called for each reader. Gives the run's name, for the address."""
    check_size(run.sentences)

    def job(progress: Progress) -> None:
        def carry_on() -> None:
            if run.bytes > _KEPT_BYTES / 2:
                raise InputError(
                    "This run has outgrown the page's memory. Choose fewer layers, or use the command line."
                )
            progress("Parsing", 0)

        run.on_change = carry_on
        for pipeline in run.take_turns([work.pipeline(settings) for settings in run.plan.settings], progress):
            take_turn(pipeline, progress)

    name, held = uuid.uuid4().hex[:16], _held()
    work.worker().release(replaces)
    held[name] = HeldRun(
        name, run, work.worker().ask(name, job, client=name, priority=Priority.CORPUS, patience=_PATIENCE)
    )
    for old in list(held.values())[:-1]:
        is_crowded = len(held) > _KEPT_RUNS or sum(each.run.bytes for each in list(held.values())) > _KEPT_BYTES
        if is_crowded and not old.is_running:
            held.pop(old.name, None)
    return name


def watch(
    view: View, name: str, chosen: RunInput | None, plan: Plan | None, show: Callable[[Run[Any], str], None]
) -> None:
    """Progress, then the results so far, drawn again when there are more. It returns only once the run has ended.

    `chosen` and `plan` are what the controls would run now, as far as they say. `show` is also given any warning
    that the run is out of date, to repeat beside the downloads.
    """
    held = _held().get(name)
    if held is None:
        if name:
            plain.note("That run is no longer on the server. Start it again: finished sentences come from the cache.")
        return
    run, was_running, began = held.run, held.is_running, time.monotonic()
    count = run.done
    with st.container(horizontal=True, vertical_alignment="bottom"):
        bar = st.empty()
        if was_running:
            bar.progress(*_progress(held))
            st.button("Cancel", on_click=work.worker().release, args=(name,), help="Stop, and keep the results so far.")
        else:
            with bar.container():
                _ending(held)
    warning = out_of_date(run, chosen, plan)
    with shell.fresh("remarks", (name, chosen, plan)):
        if warning:
            plain.note(warning)
        controls.language_note(view, run.other_language, run.plan.settings[0].lang)
        _remarks(run, name)
    if has_results := count > run.left_out:
        show(run, warning or "")
    if was_running:
        shell.catch_up()
    drawn, shown = time.monotonic(), _progress(held)
    pause = _pause(held, drawn - began) if has_results else 0
    while was_running:
        held.job.done.wait(1)
        work.stop_if_superseded()
        work.worker().renew(name, _PATIENCE)
        if not held.is_running or (run.done > count and time.monotonic() > drawn + pause):
            st.rerun()
        if shown != (shown := _progress(held)):
            bar.progress(*shown)


def input_name(run: Run[Any]) -> str:
    return run.input.name if run.input else "the input"


def account(run: Run[Any]) -> str:
    """For a download, which is read with no page beside it."""
    digest = f" (SHA-256 {run.input.digest})" if run.input else ""
    said = f"Results from {input_name(run)}{digest}, for {run.done - run.left_out:,} of {_total(run)}."
    return said if run.done == run.total else f"{said} The run had not finished."


def out_of_date(run: Run[Any], chosen: RunInput | None, plan: Plan | None) -> str | None:
    name = input_name(run)
    if chosen and chosen.name != name:
        return f"Out of date: these results are from {name}, and not from {chosen.name}."
    if chosen and chosen != run.input:
        return f"Out of date: these results are from an earlier version of {name}. Run again to use this one."
    if plan and plan != run.plan:
        return f"Out of date: these results are from {name}. The controls have changed since this run."
    return None


def _pause(held: HeldRun, drawing: float) -> float:
    """Seconds until the results are drawn again. Drawing slows the model, and a browser that is loading its charts."""
    is_first, st.session_state.watched = st.session_state.get("watched") != held.name, held.name
    return max(_FIRST_PAUSE if is_first else _LEAST_PAUSE, 10 * drawing, min(30, (time.monotonic() - held.started) / 4))


def _total(run: Run[Any]) -> str:
    total = counted(run.total, "sentence")
    return f"{total} ({run.sentences:,} for each of {len(run.turns)} models)" if len(run.turns) > 1 else total


def _progress(held: HeldRun) -> tuple[float, str]:
    run = held.run
    stage = work.literal(held.job.stage) if held.job.is_wanted else "Stopping"
    said = f"{plain.code(input_name(run))}: {run.done:,} of {_total(run)}. {stage}…"
    return min(1.0, run.done / max(1, run.total)), said


def _ending(held: HeldRun) -> None:
    run, outcome = held.run, held.job.outcome
    name, total = input_name(run), _total(run)
    if isinstance(outcome, Dropped):
        plain.note(f"Cancelled after {run.done:,} of {total}. The results so far are kept, and are those of {name}.")
    elif isinstance(outcome, SSUDError):
        plain.error(f"{outcome} The run on {name} stopped after {run.done:,} of {total}.")
    else:
        plain.text(f"Finished {name}: {run.done - run.left_out:,} of {total}.")


def _remarks(run: Run[Any], name: str) -> None:
    """The first few are shown and the rest folded away, so that they do not push the results out of sight."""
    notes: dict[str, None] = {}
    with run.lock:
        for turn in run.turns:
            for note, seen in turn.notes.items():
                if not turn.is_general(note):
                    more = f" and {seen.sentences - 1:,} more" if seen.sentences > 1 else ""
                    notes[note if seen.first_line is None else f"Line {seen.first_line}{more}: {note}"] = None
    problems = list(dict.fromkeys(run.problems))
    remarks = [*(f"Left out. {problem}" for problem in problems), *notes]
    for remark in (*run.warnings, *remarks[:_REMARKS_SHOWN]):
        plain.note(remark)
    if remarks[_REMARKS_SHOWN:]:
        with st.expander(f"All {len(remarks):,} remarks: {len(problems):,} left out, {counted(len(notes), 'note')}"):
            paging.table([{"remark": for_page(remark)} for remark in remarks], f"remarks-{name}")


def general_notes(run: Run[Any]) -> None:
    """Those that hold for all of a reader's sentences. A page puts them under its answer."""
    with run.lock:
        notes = [note for turn in run.turns for note in (*turn.warnings, *filter(turn.is_general, turn.notes))]
    for note in dict.fromkeys(notes):
        plain.note(note)
