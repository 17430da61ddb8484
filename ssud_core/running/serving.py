"""What all users of one server share: the worker, the cache and the list of models."""

import functools
import os
import sys
import threading

from ssud_core.base.models import SUGGESTED_MODELS, full_name
from ssud_core.base.progress import Progress
from ssud_core.base.settings import Settings, configured_bytes
from ssud_core.io.language_guess import other_language
from ssud_core.io.text import read_text
from ssud_core.running.cache import Cache
from ssud_core.running.exploring import explore
from ssud_core.running.jobs import Priority, Worker
from ssud_core.running.pipeline import Pipeline

_starting = threading.Lock()


def offered_models() -> list[str]:
    """SSUD_MODELS, a list between commas, is how a host restricts the models or offers a folder."""
    listed = [full_name(name.strip()) for name in os.environ.get("SSUD_MODELS", "").split(",") if name.strip()]
    return listed or list(SUGGESTED_MODELS)


def is_restricted() -> bool:
    return bool(os.environ.get("SSUD_MODELS", "").strip(", "))


def worker() -> Worker:
    with _starting:  # functools.cache lets two threads make one each
        return _worker()


@functools.cache
def _worker() -> Worker:
    return Worker(max_bytes=configured_bytes("SSUD_RESULTS_MB", 500))


def warm_up() -> None:
    """Have the worker load all that the first page needs."""
    # After each of torch's operations the worker waits for the interpreter's lock, by default 5 ms if a page has it.
    sys.setswitchinterval(0.0005)
    worker().ask("warm-up", _warm_up, client="server", priority=Priority.FIRST_LOOK, patience=3_600)


def _warm_up(progress: Progress) -> None:
    [sentence] = read_text("Dogs bark.")
    explore(Pipeline(Settings(model=offered_models()[0]), None), sentence, 0, progress)
    other_language(sentence.text, "en")


@functools.cache
def cache() -> Cache:
    return Cache()


def pipeline(settings: Settings) -> Pipeline:
    """For use inside a job. Models are shared; a pipeline itself costs nothing."""
    return Pipeline(settings, cache(), follows_traces=True)
