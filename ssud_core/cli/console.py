"""What the subcommands share: input, output, progress and warnings."""

import argparse
import io
import itertools
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any, TypeVar

from tabulate import tabulate
from tqdm import tqdm

from ssud_core.base.progress import Downloading
from ssud_core.base.settings import MAX_WORKERS, check_range
from ssud_core.cli.notes import Notes
from ssud_core.cli.plans import plan_of
from ssud_core.errors import AlreadyReported, InputError, SettingError, SSUDError
from ssud_core.io.atomic import saving
from ssud_core.io.csv_out import csv_file
from ssud_core.io.sentences import is_treebank, read_source, with_unique_ids
from ssud_core.io.source import Source
from ssud_core.io.text import USUAL, read_text
from ssud_core.running.cache import Cache
from ssud_core.running.corpus import Entry, Runner, serial
from ssud_core.running.pipeline import Pipeline
from ssud_core.running.run import Run
from ssud_core.sentence import Sentence
from ssud_core.syntax.length import ONLY_PUNCTUATION, check_length

T = TypeVar("T")
MAX_DRAWN = 50
_BAR = "{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"


def check_drawn(trees: int) -> None:
    if trees > MAX_DRAWN:
        raise InputError(f"A figure may hold up to {MAX_DRAWN} trees. Choose fewer, or use --limit.")


def require_fp32(arguments: argparse.Namespace) -> None:
    if arguments.precision not in (None, "auto", "fp32"):
        raise SettingError(f"`ssud {arguments.command}` always computes in fp32. Leave out --precision.")


def table(rows: Sequence[dict[str, Any]]) -> str:
    return tabulate(rows, headers="keys", floatfmt=".1f") + "\n"


class Console(ExitStack):
    """One run of a subcommand. Standard output gets results only."""

    def __init__(self, arguments: argparse.Namespace, *, several_models: bool = False) -> None:
        super().__init__()
        plan = plan_of(arguments)
        if len({each.model for each in plan.settings}) > 1 and not several_models:
            raise SettingError(f"`ssud {arguments.command}` takes one --model. Run it once for each.")
        self.arguments = arguments
        self.run: Run[Any] = Run(plan)
        self.run.on_change = self._show
        self._one_per_line: bool = getattr(arguments, "one_per_line", False)
        self._inputs: list[Path] = []
        self._bar = self.enter_context(
            tqdm(total=1, bar_format=_BAR, disable=None, leave=False, delay=0.5, miniters=0, smoothing=0)
        )
        self._notes = Notes(self.run, self.say)
        self.callback(self._notes.finish)
        cache = None if getattr(arguments, "no_cache", True) else Cache()
        self.pipelines = [Pipeline(each, cache) for each in plan.settings]
        self.pipeline = self.pipelines[0]
        """That of the model whose turn it is."""
        self._cluster = self.enter_context(ExitStack())

    @property
    def status(self) -> int:
        return 1 if self.run.problems else 0

    def each_model(self) -> Iterator[Pipeline]:
        """Make each model's pipeline `pipeline` in turn."""
        for pipeline in self.run.take_turns(self.pipelines, self.progress):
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
        if is_treebank(source):
            self.refuse_text_options(source)
        items = read_source(
            source, lang=self.pipeline.settings.lang, one_per_line=self._one_per_line, options=self.run.plan.text
        )
        return itertools.islice(items, self.arguments.limit)

    def given_sentences(self) -> Iterable[Entry]:
        """From --text, a file or standard input."""
        arguments = self.arguments
        if arguments.text is None:
            if arguments.file is None and sys.stdin.isatty():
                raise InputError('Give a file, or a sentence with --text "…".')
            source = self.source(arguments.file or "-")
            entries = self.sentences(source)
            self.expect_sentences(source)
            return entries
        lang, options = self.pipeline.settings.lang, self.run.plan.text
        sentences = read_text(arguments.text, lang=lang, one_per_line=self._one_per_line, options=options)
        if not any(sentence.content for sentence in sentences):
            raise InputError(ONLY_PUNCTUATION)
        if len(sentences) == 1:
            check_length(sentences[0])  # before a model is so much as downloaded
        self.expect(len(sentences[: arguments.limit]))
        return list(with_unique_ids(sentences[: arguments.limit]))

    def one_by_one(self, entries: Iterable[Entry], make: Callable[[Sentence], tuple[Sentence, list[T]]]) -> Iterator[T]:
        """For work on one sentence at a time. `make` also gives the sentence back, with its notes."""
        for entry in entries:
            if isinstance(entry, InputError):
                self.run.step(entry)
                continue
            try:
                sentence, results = make(entry)
            except (InputError, SettingError) as error:
                self.run.step(InputError(str(error), entry.line))
            else:
                self.run.step(sentence)
                yield from results
        self.require_results()

    def refuse_text_options(self, source: Source) -> None:
        """For an input that is not read as typed text."""
        if self._one_per_line or self.run.plan.text != USUAL:
            raise SettingError(
                f"{source.name} has its words already. Leave out --spaces, --no-notation and --one-per-line, "
                "which are for typed text."
            )

    def expect(self, total: int) -> None:
        """So many sentences for each model."""
        self.run.sentences = total

    def expect_sentences(self, source: Source) -> None:
        """Counting costs a second reading of the file, which only a visible bar is worth."""
        if not self._bar.disable:
            self.expect(sum(1 for _ in self.sentences(source)))

    def progress(self, stage: str, share: float) -> None:
        self._bar.set_description_str(stage, refresh=False)
        is_own_share = self.run.total <= 1 or isinstance(stage, Downloading)
        self._bar.update((share if is_own_share else self.run.done / self.run.total) - self._bar.n)

    def _show(self) -> None:
        self._notes.update()
        if self.run.total > 1:
            self._bar.set_postfix_str(f"{self.run.done:,} of {self.run.total:,} sentences", refresh=False)
            self._bar.update(self.run.done / self.run.total - self._bar.n)

    def require_results(self) -> None:
        """If every sentence failed, stop before an earlier output file is replaced by nothing."""
        if self.run.left_out >= self.run.done:
            raise AlreadyReported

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

    def figure_output(self) -> AbstractContextManager[IO[bytes] | None]:
        """The file of --figure, if one was named."""
        figure, results = self.arguments.figure, self.arguments.output
        if figure is None:
            return nullcontext()
        if results and results.resolve() == figure.resolve():
            raise SettingError("The figure needs another file than the results.")
        return self.output(figure)

    def write(self, file: IO[bytes], parts: Iterable[str]) -> None:
        for part in parts:
            if file.isatty():
                self._bar.clear()
            file.write(part.encode())
            file.flush()
