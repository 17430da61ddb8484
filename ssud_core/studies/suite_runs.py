"""Running a suite: each region's surprisal, each item's verdict, and the edge between two named regions."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ssud_core.base.progress import Progress, silent
from ssud_core.errors import InputError, excerpt
from ssud_core.io.text import TextOptions, read_text
from ssud_core.readout.grid import Cell
from ssud_core.running.corpus import Runner
from ssud_core.running.pipeline import Pipeline
from ssud_core.running.surprisal import SurprisalReader
from ssud_core.sentence import Sentence, Word
from ssud_core.studies.item_tables import Item, named_words
from ssud_core.studies.items import Record, measure, with_extras
from ssud_core.studies.same_input import Presented, input_warnings, tree_warnings
from ssud_core.studies.suites import Stimulus, Suite, SuiteItem
from ssud_core.syntax.surprisal import Passage, SurprisalOptions

FORMAT = 1
_ENDS = {"first": slice(1), "last": slice(-1, None)}


@dataclass(frozen=True, kw_only=True)
class SuiteOptions:
    surprisal: SurprisalOptions = field(default_factory=SurprisalOptions)
    spaces: bool = False
    """A space between all regions, even before closing punctuation."""
    pair: tuple[str, str] | None = None
    """In place of a table's word1 and word2."""


@dataclass(frozen=True)
class ItemResult:
    name: str
    met: bool | None
    records: list[Record]
    """One for each condition and region."""
    sentences: dict[str, Sentence | InputError | None]
    """For each condition: its sentence with the tree's warnings, or why it has no tree; None if none was asked for."""


class SuiteRun:
    """One suite on one model."""

    def __init__(self, suite: Suite, pipeline: Pipeline, options: SuiteOptions) -> None:
        self.suite, self._pipeline = suite, pipeline
        self._reader = SurprisalReader(pipeline, options.surprisal)
        self._stimuli = [(item, stimulus) for item in suite.items for stimulus in item.stimuli]
        self._passages = [
            Passage.joining([region.content for region in stimulus.regions], spaces=options.spaces)
            for _, stimulus in self._stimuli
        ]
        lang = pipeline.settings.lang
        self._pairs = [_pair(item, stimulus, options.pair or stimulus.pair, lang) for item, stimulus in self._stimuli]

    @property
    def has_pairs(self) -> bool:
        return any(self._pairs)

    def warnings(self, progress: Progress = silent) -> list[str]:
        pipeline, texts = self._pipeline, (passage.text for passage in self._passages)
        presented = [Presented(i.name, s.condition, t, t) for (i, s), t in zip(self._stimuli, texts, strict=True)]
        found = input_warnings(pipeline, presented, "surprisal", progress)
        found += tree_warnings(pipeline, filter(None, self._pairs), progress)
        return [f"{self.suite.name}: {note}" for note in found]

    def notes(self, progress: Progress = silent) -> list[str]:
        """About the model and the method, whatever the suite."""
        notes, method = self._reader.notes(progress), self._pipeline.method
        if self.has_pairs and not method.has_probabilities:
            notes.append(f"The method {method.name} gives an edge no probability. The method guided does.")
        return notes

    def results(self, run: Runner, cell: Cell, progress: Progress = silent) -> Iterator[ItemResult]:
        suite, settings = self.suite, self._reader.settings(progress)
        edges = measure([pair for pair in self._pairs if pair], run, [cell])
        each = zip(self._passages, self._reader.passages(self._passages, progress), self._pairs, strict=True)
        for item in suite.items:
            read = list(zip(item.stimuli, itertools.islice(each, len(item.stimuli)), strict=True))
            bits = {s.condition: [[piece.bits for piece in part] for part in parts] for s, (_, parts, _) in read}
            result = ItemResult(item.name, suite.is_met(item, bits), [], {})
            for stimulus, (passage, _, pair) in read:
                shared: Record = {
                    "met": None if result.met is None else int(result.met),
                    "sentence": passage.text,
                    "metric": suite.metric,
                    **settings,
                }
                if isinstance(outcome := next(edges) if pair else None, InputError):
                    place = f"{suite.name}: item {item.name}: condition {excerpt(stimulus.condition)}"
                    result.sentences[stimulus.condition] = InputError(f"{place} has no edge: {outcome}")
                elif outcome is None:
                    result.sentences[stimulus.condition] = None
                else:
                    result.sentences[stimulus.condition] = outcome[0].sentence
                    shared = shared | outcome[1][0] | shared
                result.records.extend(self._records(item, stimulus, bits[stimulus.condition], shared))
            yield result

    def _records(
        self, item: SuiteItem, stimulus: Stimulus, bits: Sequence[Sequence[float | None]], shared: Record
    ) -> Iterator[Record]:
        for region, pieces in zip(stimulus.regions, bits, strict=True):
            value = self.suite.value(pieces)
            record: Record = {
                "suite": self.suite.name,
                "item": item.name,
                "condition": stimulus.condition,
                "region_number": region.number,
                "region": region.name,
                "content": region.content,
                "surprisal": None if value is None else round(value, 4),
                "pieces": len(pieces),
            }
            yield with_extras(record | shared, stimulus.extras)


def check_pair(suite: Suite, pair: Sequence[str] | None, file: str) -> None:
    try:
        for name in pair or ():
            suite.items[0].stimuli[0].places(_split_end(name)[0])
    except InputError as error:
        raise InputError(f"{file}: item {suite.items[0].name}: {error}") from error


def _split_end(name: str) -> tuple[str, slice]:
    region, _, end = name.rpartition(":")
    return (region.strip(), _ENDS[end.strip()]) if end.strip() in _ENDS else (name, slice(None))


def _pair(item: SuiteItem, stimulus: Stimulus, names: tuple[str, str] | None, lang: str) -> Item | InputError | None:
    if names is None:
        return None
    try:
        regions = [_words(region.content, lang) for region in stimulus.regions]
        sentence = Sentence(tuple(itertools.chain(*regions)))
        starts = list(itertools.accumulate(map(len, regions), initial=0))
        first, second = (_named(name, stimulus, sentence, starts, lang) for name in names)
        if set(first) & set(second):
            raise InputError(f"{excerpt(names[0])} and {excerpt(names[1])} share a word.")
    except InputError as error:
        return error
    return Item(item.name, stimulus.condition, sentence, first[0], second[0], {}, (first, second))


def _words(content: str, lang: str) -> tuple[Word, ...]:
    """Notation is text here, as it is for surprisal."""
    options = TextOptions(notation=False)
    return read_text(content, lang=lang, one_per_line=True, options=options)[0].words if content else ()


def _named(name: str, stimulus: Stimulus, sentence: Sentence, starts: Sequence[int], lang: str) -> list[int]:
    """A region's words; failing that, a word as item tables name one."""
    region, end = _split_end(name)
    if not name:
        raise InputError("Of word1 and word2, one is empty.")
    if len(stimulus.regions) == 1 or not stimulus.find(region):
        return named_words(sentence, name, lang)
    [place] = stimulus.places(region)
    if words := [position for position in sentence.content if starts[place] <= position < starts[place + 1]]:
        return words[end]
    raise InputError(f"The region {excerpt(region)} is empty or only punctuation.")


def accuracy(results: Sequence[ItemResult]) -> float | None:
    """In per cent. None for a suite that predicts nothing."""
    verdicts = [result.met for result in results if result.met is not None]
    return 100 * sum(verdicts) / len(verdicts) if verdicts else None
