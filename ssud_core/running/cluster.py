"""A corpus spread over Dask workers. The client sends a few chunks ahead and gives the outcomes in order."""

import functools
import logging
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from multiprocessing import resource_tracker
from typing import Any

import ssud_core
from ssud_core.base.progress import Progress, silent
from ssud_core.base.settings import Settings
from ssud_core.errors import SettingError, SSUDError, excerpt, first_line
from ssud_core.readout.grid import Cell
from ssud_core.running.cache import Cache
from ssud_core.running.corpus import Entry, Outcome, Runner, chunk_pieces, chunks, score_chunk
from ssud_core.running.pipeline import Pipeline

try:
    import dask.config
    import dask.system
    import distributed
except ImportError as missing:
    raise SettingError(
        '--workers and --scheduler need Dask. Install it with: pip install "dask[distributed]"'
    ) from missing

_CONNECT_SECONDS = 5
_CHUNKS_A_WORKER = 3
_IGNORE_INTERRUPT = "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)"
"""For Windows, where a process cannot inherit a blocked signal."""
_one_at_a_time = threading.Lock()
"""Someone else's worker may have several threads, and a pipeline serves one."""


@dataclass(frozen=True)
class _Orders:
    """What a worker needs to build the client's pipeline."""

    settings: Settings
    uses_cache: bool
    version: str
    gpus: int = 0
    """How many the workers of a local cluster share out."""

    def settings_for(self, worker: Any) -> Settings:
        return replace(self.settings, device=f"cuda:{worker % self.gpus}") if self.gpus else self.settings


@functools.lru_cache(maxsize=4)
def _pipeline(settings: Settings, uses_cache: bool, _run: str) -> Pipeline:
    """One for each run, since a fitted file may have changed under its name since the last."""
    return Pipeline(settings, Cache() if uses_cache else None)


def _score(orders: _Orders, run: str, chunk: Sequence[Entry], cells: Sequence[Cell]) -> tuple[list[Outcome], int]:
    """Runs on a worker. Also gives the size of chunk that suits its device."""
    if orders.version != ssud_core.__version__:
        raise SettingError(f"A worker has SSUD Explorer {ssud_core.__version__}, and this computer {orders.version}.")
    with _one_at_a_time:
        pipeline = _pipeline(orders.settings_for(distributed.get_worker().name), orders.uses_cache, run)
        return score_chunk(pipeline, chunk, cells), chunk_pieces(pipeline)


@contextmanager
def on_workers(pipeline: Pipeline, count: int, progress: Progress = silent) -> Iterator[Runner]:
    """Local processes, which share out the cores or the GPUs and listen on 127.0.0.1 alone."""
    gpus = 0
    if "model" in pipeline.options:
        pipeline.roles.reader.download(progress)  # once, with progress
        if pipeline.settings.device in ("auto", "cuda"):
            import torch

            gpus = torch.cuda.device_count()
    threads = max(1, dask.system.CPU_COUNT // count)
    # Dask's own defaults are one thread, and a malloc setting that costs a page fault for every large tensor.
    environment = {"OMP_NUM_THREADS": threads, "MKL_NUM_THREADS": threads, "OPENBLAS_NUM_THREADS": 1}
    with ExitStack() as stack:
        stack.enter_context(dask.config.set({"distributed.nanny.pre-spawn-environ": environment}))
        with _interrupt_held():
            cluster = distributed.LocalCluster(
                n_workers=count,
                threads_per_worker=1,
                memory_limit=0,
                processes=True,
                host="127.0.0.1",
                protocol="tcp://",
                dashboard_address="127.0.0.1:0",
                worker_dashboard_address="127.0.0.1:0",
                silence_logs=logging.CRITICAL,
                preload=[_IGNORE_INTERRUPT],
            )
            stack.callback(_interrupt_held()(cluster.close))
            client = distributed.Client(cluster, set_as_default=False)
            stack.callback(_interrupt_held()(client.close))
        yield _runner(client, pipeline, gpus)


@contextmanager
def _interrupt_held() -> Iterator[None]:
    """Ctrl-C waits for the end of the block, since Dask cannot be stopped halfway through starting or closing.

    A terminal sends it to the workers too. Those that start in the block never get it: the client closes them.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    pressed = []
    with ExitStack() as stack:
        stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, lambda *_: pressed.append(True)))
        if hasattr(signal, "pthread_sigmask"):
            resource_tracker.ensure_running()  # started later, it would unblock the signal
            stack.callback(
                signal.pthread_sigmask, signal.SIG_SETMASK, signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            )
        yield
    if pressed:
        signal.raise_signal(signal.SIGINT)


@contextmanager
def on_scheduler(pipeline: Pipeline, address: str, say: Callable[[str], None]) -> Iterator[Runner]:
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # its faults become one line of ours
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except Exception as error:  # a malformed address fails in several ways
        raise SettingError(
            f"Cannot reach a Dask scheduler at {excerpt(address, 80)}. Give its address as tcp://HOST:PORT, "
            "and check that it is running."
        ) from error
    with client:
        if not client.nthreads():
            say("The scheduler has no workers yet. Waiting for one.")
        yield _runner(client, pipeline, 0)


def _runner(client: Any, pipeline: Pipeline, gpus: int) -> Runner:
    orders = _Orders(pipeline.settings, pipeline.cache is not None, ssud_core.__version__, gpus)

    def run(items: Iterable[Entry], cells: Sequence[Cell]) -> Iterator[Outcome]:
        sent: deque[Any] = deque()
        pieces = 1

        def receive() -> list[Outcome]:
            nonlocal pieces
            with _cluster_faults():
                outcomes, suited = sent.popleft().result()
            pieces = max(pieces, suited)
            return list(outcomes)

        for number, chunk in enumerate(chunks(pipeline, items, cells, lambda: pieces)):
            with _cluster_faults():
                # Wrapped, or Dask would search the sentences for tasks of its own.
                task = functools.partial(_score, orders, client.id, chunk, cells)
                sent.append(client.submit(task, pure=False, priority=-number))
                ahead = _CHUNKS_A_WORKER * max(1, len(client.nthreads()))
            while len(sent) >= ahead:
                yield from receive()
        while sent:
            yield from receive()

    return run


@contextmanager
def _cluster_faults() -> Iterator[None]:
    try:
        yield
    except SSUDError:
        raise
    except distributed.KilledWorker as error:
        raise SSUDError("The same sentences ended several workers in turn. They may need more memory.") from error
    except Exception as error:  # a lost scheduler, or a worker that lacks this package
        raise SSUDError(f"The cluster failed: {first_line(error)}") from error
