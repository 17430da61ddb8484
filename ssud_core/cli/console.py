"""What the subcommands share: input, output, progress and warnings."""

import argparse
import io
import itertools
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import fields, replace
from pathlib import Path
from typing import IO, Any

from tabulate import tabulate
from tqdm import tqdm

from ssud_core.base.settings import MAX_WORKERS, Settings, check_range
from ssud_core.cli.notes import Notes
from ssud_core.errors import AlreadyReported, InputError, SettingError, SSUDError
from ssud_core.io.atomic import saving
from ssud_core.io.sentences import read_source
from ssud_core.io.source import Source
from ssud_core.io.tables import csv_file
from ssud_core.io.text import TextOptions
from ssud_core.readout.grid import Cell
from ssud_core.running.cache import Cache
from ssud_core.running.corpus import Entry, Runner, serial
from ssud_core.running.pipeline import Pipeline
from ssud_core.sentence import Sentence

_BAR = "{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"


def settings_of(arguments: argparse.Namespace) -> list[Settings]:
    """Those of each model that was named, and then of any controls."""
    given = {field.name: value for field in fields(Settings) if (value := vars(arguments).get(field.name)) is not None}
    named = [Settings(**given, model=name) for name in arguments.models or [""]]
    seed = vars(arguments).get("control")
    return list(dict.fromkeys([*named, *(replace(each, untrained=seed) for each in named if seed is not None)]))


def table(rows: Sequence[dict[str, Any]]) -> str:
    return tabulate(rows, headers="keys", floatfmt=".1f") + "\n"


class Console(ExitStack):
    """One run of a subcommand. Standard output gets results only."""

    def __init__(self, arguments: argparse.Namespace, *, several_models: bool = False) -> None:
        super().__init__()
        settings = settings_of(arguments)
        if len(settings) > 1 and not several_models:
            raise SettingError(f"`ssud {arguments.command}` takes one --model. Run it once for each.")
        self.arguments = arguments
        self.problems = 0
        self._inputs: list[Path] = []
        self._total = 1
        self._done = 0
        self._bar = self.enter_context(
            tqdm(total=1, bar_format=_BAR, disable=None, leave=False, delay=0.5, miniters=0, smoothing=0)
        )
        self._notes = Notes(self.warn)
        self.callback(self._notes.finish)
        cache = None if getattr(arguments, "no_cache", True) else Cache()
        self.pipelines = [Pipeline(each, cache) for each in settings]
        self.pipeline = self.pipelines[0]
        """That of the model whose turn it is."""
        self._cluster = self.enter_context(ExitStack())

    @property
    def status(self) -> int:
        return 1 if self.problems else 0

    @property
    def text_options(self) -> TextOptions:
        given = vars(self.arguments)
        return TextOptions(spaces=given.get("spaces", False), notation=not given.get("no_notation"))

    def each_model(self) -> Iterator[Pipeline]:
        """Make each model's pipeline `pipeline` in turn. A wrong name or layer is refused before any has run."""
        for pipeline in self.pipelines:
            if "model" in pipeline.options:
                pipeline.roles.reader.files(self.progress)
            pipeline.cells(None, getattr(self.arguments, "layer", None), self.progress)
        for pipeline in self.pipelines:
            self.pipeline = pipeline
            yield pipeline
            self._cluster.close()

    def runner(self) -> Runner:
        workers, address = self.arguments.workers, self.arguments.scheduler
        if workers is None and address is None:
            return serial(self.pipeline, self.progress)
        check_range("--workers", workers or 1, 1, MAX_WORKERS)
        from ssud_core.running.cluster import on_scheduler, on_workers

        pipeline = self.pipeline
        return self._cluster.enter_context(
            on_workers(pipeline, workers, self.progress) if workers else on_scheduler(pipeline, address, self.say)
        )

    def cells(self) -> list[Cell]:
        """For the commands that take lists."""
        ks = self.arguments.k or self.pipeline.method.default_ks
        return self.pipeline.cells(ks, self.arguments.layer, self.progress)

    def source(self, name: str) -> Source:
        path = Path(name)
        if name != "-" and not (path.is_fifo() or path.is_char_device()):
            self._inputs.append(path)
            return Source(name, path)
        copy = Path(self.enter_context(tempfile.TemporaryDirectory())) / "input"  # a pipe can be read only once
        with copy.open("wb") as file:
            shutil.copyfileobj(sys.stdin.buffer if name == "-" else self.enter_context(path.open("rb")), file)
        return Source("standard input" if name == "-" else name, copy)

    def sentences(self, source: Source) -> Iterator[Entry]:
        source.check()
        one_per_line = getattr(self.arguments, "one_per_line", False)
        items = read_source(
            source, lang=self.pipeline.settings.lang, one_per_line=one_per_line, options=self.text_options
        )
        return itertools.islice(items, self.arguments.limit)

    def expect(self, total: int) -> None:
        """So many sentences for each model."""
        self._total, self._done = max(total * len(self.pipelines), 1), 0

    def expect_sentences(self, source: Source) -> None:
        """Counting costs a second reading of the file, which only a visible bar is worth."""
        if not self._bar.disable:
            self.expect(sum(1 for _ in self.sentences(source)))

    def progress(self, stage: str, share: float) -> None:
        self._bar.set_description_str(stage, refresh=False)
        whole = share if self._total == 1 or stage.startswith("Downloading") else self._done / self._total
        self._bar.update(whole - self._bar.n)

    def step(self, outcome: Sentence | InputError | None) -> None:
        """Count one sentence as done, and report what there is to say about it."""
        self._done += 1
        self._bar.set_postfix_str(f"{self._done:,} of {self._total:,} sentences", refresh=False)
        self.progress("Reading" if outcome is None else "Parsing", 1)
        if isinstance(outcome, InputError):
            self.problems += 1
            self.say(str(outcome))
        elif outcome is not None:
            self._notes.add(outcome)

    def require_results(self) -> None:
        """If every sentence failed, stop before an earlier output file is replaced by nothing."""
        if self.problems >= self._done:
            raise AlreadyReported

    def warn(self, *notes: str) -> None:
        for note in notes:
            self.say(f"Warning: {note}")

    def say(self, message: str) -> None:
        self._bar.clear()
        print(f"ssud: {message}", file=sys.stderr)

    @contextmanager
    def output(self, path: Path | None = None) -> Iterator[IO[bytes]]:
        """Open it before the work starts, so that a path that cannot be written fails at once."""
        path = path or self.arguments.output
        if path is None:
            yield sys.stdout.buffer
        else:
            if path.is_file() and any(given.exists() and path.samefile(given) for given in self._inputs):
                raise SSUDError(f"{path} is the input. Write to another file, so that nothing in it is lost.")
            try:
                with saving(path) as file:
                    if path.suffix.lower() == ".csv":
                        yield (rows := io.BytesIO())
                        file.write(csv_file(rows.getvalue()))
                    else:
                        yield file
            except OSError as error:
                raise SSUDError(f"Cannot write {path}: {error.strerror}.") from error

    def write(self, file: IO[bytes], parts: Iterable[str]) -> None:
        for part in parts:
            if file.isatty():
                self._bar.clear()
            file.write(part.encode())
            file.flush()
