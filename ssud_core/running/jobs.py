"""One thread owns the models, and everyone's requests take turns on it."""

import logging
import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, Generic, TypeVar

from ssud_core.base.progress import Downloading, Progress
from ssud_core.errors import SSUDError

T = TypeVar("T")
_SECONDS_TO_STOP = 30
"""Enough to import torch from a cold disk."""
_log = logging.getLogger(__name__)


class Priority(IntEnum):
    """A job interrupts one of a later kind between two of its batches."""

    FIRST_LOOK = 0
    REDRAW = 1
    """Work on an analysis that is there already."""
    SENTENCE = 2
    CORPUS = 3
    AHEAD = 4
    """What a user may ask for next."""


class Busy(SSUDError):
    """The queue is full."""


class Dropped(SSUDError):
    """Nobody was waiting for the job any more."""


@dataclass(eq=False)
class Job(Generic[T]):
    key: Hashable
    work: Callable[[Progress], T]
    priority: Priority
    size: Callable[[T], int]
    waiters: dict[Hashable, float] = field(default_factory=dict)
    """Until when each client is taken to be waiting."""
    stage: str = "Waiting for the model"
    share: float = 0
    done: threading.Event = field(default_factory=threading.Event)
    started: bool = False
    outcome: T | SSUDError = field(default_factory=Dropped)
    bytes: int = 0
    partial: T | None = None
    """The last that its work offered, while it runs."""

    def offer(self, partial: T) -> None:
        self.partial = partial

    def result(self) -> T:
        if isinstance(self.outcome, SSUDError):
            raise self.outcome
        return self.outcome

    @property
    def is_wanted(self) -> bool:
        return any(until > time.monotonic() for until in list(self.waiters.values()))


class Worker:
    """Identical requests share a job, and recent results are kept up to a number of bytes."""

    def __init__(self, *, max_waiting: int = 40, max_bytes: int = 500_000_000) -> None:
        self._max_waiting, self._max_bytes = max_waiting, max_bytes
        self._jobs: dict[Hashable, Job[Any]] = {}
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._serve, name="ssud-worker", daemon=True)
        self._working = threading.Lock()
        self._is_stopping = False
        self._thread.start()
        threading.Thread(target=self._wind_down, name="ssud-wind-down", daemon=False).start()

    def _wind_down(self) -> None:
        """Python aborts if it exits while the worker is inside torch, so let the import or the batch in hand end.

        Python waits for this thread before it runs any exit handler. One of ours would come after torch's own, which
        removes its operators, even from under an import.
        """
        threading.main_thread().join()
        with self._changed:
            self._is_stopping = True
            is_downloading = any(
                isinstance(job.stage, Downloading) and not job.done.is_set() for job in self._jobs.values()
            )
        if not is_downloading:
            self._working.acquire(timeout=_SECONDS_TO_STOP)

    def ask(
        self,
        key: Hashable,
        work: Callable[[Progress], T],
        *,
        client: Hashable,
        priority: Priority = Priority.SENTENCE,
        patience: float = 10,
        size: Callable[[T], int] = lambda _: 1_000_000,
    ) -> Job[T]:
        """Find or start a job, and wait for it for `patience` seconds more. A client waits for one job only."""
        with self._changed:
            self.release(client)
            job = self._jobs.get(key)
            if job is None:
                rivals = (other for other in self._jobs.values() if other.priority == priority)
                waiting = sum(other.is_wanted and not other.done.is_set() for other in rivals)
                if waiting >= self._max_waiting:
                    raise Busy(f"The queue is full: {waiting} requests are waiting. Try again in a minute.")
                job = self._jobs[key] = Job(key, work, priority, size)
                self._changed.notify()
            if job.done.is_set():
                self._jobs[key] = self._jobs.pop(key)  # now the most recently used
            else:
                job.waiters[client] = time.monotonic() + patience
                job.priority = min(job.priority, priority)
            return job

    def find(self, key: Hashable) -> Job[Any] | None:
        with self._changed:
            return self._jobs.get(key)

    def renew(self, client: Hashable, patience: float) -> None:
        with self._changed:
            for job in self._jobs.values():
                if client in job.waiters:
                    job.waiters[client] = time.monotonic() + patience

    def release(self, client: Hashable) -> None:
        with self._changed:
            for job in self._jobs.values():
                job.waiters.pop(client, None)

    def _take(self, before: int) -> Job[Any] | None:
        with self._changed:
            waiting = [job for job in self._jobs.values() if not job.started and job.priority < before]
            job = min(waiting, key=lambda job: job.priority, default=None)
            if job:
                job.started = True
            return job

    def _serve(self) -> None:
        while True:
            with self._changed:
                job = self._changed.wait_for(lambda: self._take(len(Priority)))
            if job:
                with self._working:
                    self._run(job)

    def _run(self, job: Job[Any]) -> None:
        def progress(stage: str, share: float) -> None:
            job.stage, job.share = stage, share
            if threading.current_thread() is not self._thread or isinstance(stage, Downloading):
                return  # a download is worth finishing, whoever it was for
            while urgent := self._take(job.priority):
                self._run(urgent)
            with self._changed:
                if self._is_stopping or not job.is_wanted:
                    del self._jobs[job.key]  # at once, so that nobody joins a job that is ending
                    raise Dropped

        try:
            progress(job.stage, 0)
            job.outcome = job.work(progress)
            job.bytes = job.size(job.outcome)
        except SSUDError as error:
            job.outcome = error
        except Exception:
            if threading.main_thread().is_alive():  # once Python is exiting, an import may be refused a thread
                _log.exception("A job failed")
            job.outcome = SSUDError("Something unexpected went wrong. The terminal that runs the app has the details.")
        with self._changed:
            job.done.set()
            job.partial = None
            if self._jobs.get(job.key) is job:
                del self._jobs[job.key]
                if not isinstance(job.outcome, SSUDError):  # a failure may pass, so it is not kept
                    self._jobs[job.key] = job
                    self._forget_oldest()

    def _forget_oldest(self) -> None:
        finished = [job for job in self._jobs.values() if job.done.is_set()]
        total = sum(job.bytes for job in finished)
        for job in finished[:-1]:
            if total <= self._max_bytes:
                break
            total -= self._jobs.pop(job.key).bytes
