"""One run over many sentences: what it was given, how far it is, and what there is to say about it.

The terminal and the pages both show this record.
"""

import hashlib
import itertools
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar

from ssud_core.base.progress import Progress
from ssud_core.base.settings import Settings
from ssud_core.errors import InputError
from ssud_core.io.language_guess import other_language
from ssud_core.io.text import USUAL, TextOptions
from ssud_core.methods import method_of
from ssud_core.model.intervention import NoMatchedControl
from ssud_core.readout.grid import Cell, Grid
from ssud_core.running.pipeline import Pipeline
from ssud_core.sentence import Sentence
from ssud_core.syntax.provenance import Provenance

T = TypeVar("T")
_LANGUAGE_SAMPLE = 30


@dataclass(frozen=True)
class RunInput:
    name: str
    digest: str
    """It tells a corrected file from the earlier one of that name."""

    @classmethod
    def of(cls, name: str, content: bytes) -> "RunInput":
        return cls(name, hashlib.sha256(content).hexdigest())


@dataclass(frozen=True)
class Plan:
    """All of a run's options. The same input and an equal plan give the same results."""

    settings: tuple[Settings, ...]
    """For each reader."""
    ks: Sequence[int] | None = None
    layers: Sequence[int] | None = None
    text: TextOptions = USUAL
    options: Hashable = None
    """Those of its own kind of work."""


def with_controls(readers: Sequence[Settings], seed: int | None) -> tuple[Settings, ...]:
    """Each reader once, and then, given a seed, each of them whole with random weights.

    One that is cut or silenced stands between the whole one and its matched control.
    """
    found = []
    for reader in readers:
        found += [reader] if reader.reader.is_whole else [reader.whole, reader, replace(reader, matched=True)]
    if seed is not None:
        with_models = [each for each in readers if "model" in method_of(each.method, each.recipe).options]
        found += [replace(reader.whole, untrained=seed) for reader in with_models or readers]
    return tuple(dict.fromkeys(found))


@dataclass
class Occurrence:
    first_line: int | None
    sentences: int = 0


@dataclass(eq=False)
class Turn:
    """One reader's pass over the input."""

    settings: Settings
    cells: Sequence[Cell] = ()
    provenance: Provenance | None = None
    """What its trees share; None until it has one."""
    warnings: list[str] = field(default_factory=list)
    """About the reader and the method."""
    sentences: int = 0
    notes: dict[str, Occurrence] = field(default_factory=dict)
    latest_notes: Sequence[str] = ()

    def add(self, sentence: Sentence) -> None:
        self.sentences += 1
        self.latest_notes = sentence.notes
        for note in sentence.notes:
            self.notes.setdefault(note, Occurrence(sentence.line)).sentences += 1

    def is_general(self, note: str) -> bool:
        """A line's number would mislead for a note about every sentence."""
        return self.notes[note].sentences == self.sentences


class Run(Generic[T]):
    """One thread adds to it while others read it. Its lists only grow, and `lock` guards the rest."""

    def __init__(self, plan: Plan, given: RunInput | None = None, sentences: int = 0) -> None:
        self.plan = plan
        self.input = given
        """None in a terminal, where the command itself names it."""
        self.sentences = sentences
        """Of the input, which each reader goes through."""
        self.turns = [Turn(settings) for settings in plan.settings]
        self.turn = self.turns[0]
        self.results: list[T] = []
        """Left empty by work that writes them out as they come."""
        self.done = self.left_out = self.bytes = 0
        self.problems: list[str] = []
        self.warnings: list[str] = []
        """About the input as a whole."""
        self.other_language: str | None = None
        self.lock = threading.Lock()
        self.on_change: Callable[[], None] = lambda: None
        """It may raise, to stop the run."""

    @property
    def total(self) -> int:
        return self.sentences * len(self.turns)

    def take_turns(self, pipelines: Sequence[Pipeline], progress: Progress) -> Iterator[Pipeline]:
        """Each reader's pipeline, with `turn` set to go with it. A wrong name or layer is refused before any runs.

        Among several methods, k and the layer go to those that have them. A matched control that cannot be had is
        left out.
        """
        taken, ready = {name for pipeline in pipelines for name in pipeline.options}, []
        for turn, pipeline in zip(self.turns, pipelines, strict=True):
            try:
                if "model" in pipeline.options:
                    pipeline.roles.reader.intervention(progress)
            except NoMatchedControl as error:
                if all(each.settings.matched for each in pipelines):
                    raise
                self.warn([str(error)])
                continue
            for_others = taken - pipeline.options
            ks = None if "k" in for_others else self.plan.ks
            layers = None if "layer" in for_others else self.plan.layers
            turn.cells = pipeline.cells(ks, layers, progress)
            ready.append((turn, pipeline))
        self.turns = [turn for turn, _ in ready]
        for turn, pipeline in ready:
            self.turn = turn
            yield pipeline

    def check_language(self, sentences: Iterable[str]) -> None:
        if text := " ".join(itertools.islice(sentences, _LANGUAGE_SAMPLE)):
            self.other_language = other_language(text, self.turn.settings.lang)
            self.on_change()

    def warn(self, warnings: Iterable[str]) -> None:
        self.warnings += [warning for warning in warnings if warning not in self.warnings]
        self.on_change()

    def warn_of_reader(self, warnings: Iterable[str]) -> None:
        self.turn.warnings += warnings
        self.on_change()

    def report(self, problem: InputError) -> None:
        """Something that was asked for, and is not in the results."""
        self.problems.append(str(problem))
        self.on_change()

    def step(self, outcome: Grid | Sentence | InputError | None) -> None:
        """Count one sentence as done, and keep what there is to say about it."""
        with self.lock:
            self.done += 1
            if isinstance(outcome, InputError):
                self.left_out += 1
                self.problems.append(str(outcome))
            elif isinstance(outcome, Sentence):
                self.turn.add(outcome)
            elif outcome is not None:
                self.turn.add(outcome.sentence)
                if self.turn.provenance is None or outcome.provenance.own_tags:
                    self.turn.provenance = outcome.provenance.of_any_sentence
                scores = sum(cell.distribution.scores.nbytes for cell in outcome.cells.values())
                self.bytes += 2_000 * len(outcome.sentence) + scores
        self.on_change()
