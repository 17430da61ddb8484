"""`ssud surprisal`"""

import argparse
import itertools
import sys
from collections.abc import Callable, Iterable, Iterator

from ssud_core.cli.console import Console
from ssud_core.errors import InputError, SettingError
from ssud_core.io.csv_out import csv_lines, rounded
from ssud_core.io.sentences import with_unique_ids
from ssud_core.io.source import Source
from ssud_core.io.text import read_text
from ssud_core.running.corpus import Entry
from ssud_core.running.surprisal import SurprisalReader
from ssud_core.sentence import Sentence
from ssud_core.studies.reading_times import is_word_table, read_word_table
from ssud_core.syntax.surprisal import SurprisalOptions

_SENTENCES_A_CHUNK = 64
_Rows = Callable[[SurprisalReader], Iterator[tuple[object, ...]]]


def surprisal_options(arguments: argparse.Namespace) -> SurprisalOptions:
    return SurprisalOptions(start_token=arguments.start_token == "on", word_boundary=arguments.word_boundary == "on")


def run(arguments: argparse.Namespace) -> int:
    if arguments.precision not in (None, "auto", "fp32"):
        raise SettingError("Surprisal is always computed in fp32. Leave out --precision.")
    if arguments.text is None and arguments.file is None and sys.stdin.isatty():
        raise InputError('Give a file, or a sentence with --text "…".')
    with Console(arguments, several_models=True) as console:
        source = console.source(arguments.file or "-") if arguments.text is None else None
        is_table = source is not None and (arguments.word_column or arguments.text_column or is_word_table(source))
        if not is_table and (arguments.sheet or arguments.join == "spaces"):
            raise SettingError("--sheet and --join are for a table with a word on each row. Leave them out.")
        header, rows = _of_table(console, source) if source and is_table else _of_sentences(console, source)
        with console.output() as file:
            console.write(file, csv_lines(_table(console, header, rows)))
        return console.status


def _table(console: Console, header: list[str], rows: _Rows) -> Iterator[Iterable[object]]:
    """The header waits for the first row, so that a run that fails at once prints nothing."""
    is_first = True
    for pipeline in console.each_model():
        reader = SurprisalReader(pipeline, surprisal_options(console.arguments))
        settings = reader.settings(console.progress)
        console.run.warn_of_reader(reader.notes())
        for row in rows(reader):
            if is_first:
                names = [*header, *settings]
                yield [f"{name}_input" if name and name in names[n + 1 :] else name for n, name in enumerate(names)]
                is_first = False
            yield (*row, *settings.values())
        console.require_results()


def _of_sentences(console: Console, source: Source | None) -> tuple[list[str], _Rows]:
    arguments, typed = console.arguments, []
    if source is None:
        lang, options = console.pipeline.settings.lang, console.run.plan.text
        typed = read_text(arguments.text, lang=lang, one_per_line=arguments.one_per_line, options=options)
        console.expect(len(typed[: arguments.limit]))
    else:
        console.sentences(source)  # refuses a file of the wrong kind before a model is looked up
        console.expect_sentences(source)

    def rows(reader: SurprisalReader) -> Iterator[tuple[object, ...]]:
        entries: Iterator[Entry] = console.sentences(source) if source else with_unique_ids(typed[: arguments.limit])
        while chunk := list(itertools.islice(entries, _SENTENCES_A_CHUNK)):
            scored = iter(reader.sentences([s for s in chunk if isinstance(s, Sentence)], console.progress))
            for entry in chunk:
                if isinstance(entry, InputError):
                    console.run.step(entry)
                    continue
                found = next(scored)
                console.run.step(found.sentence)
                words = zip(found.words, found.bits, found.pieces, strict=True)
                for position, (word, bits, pieces) in enumerate(words, 1):
                    yield entry.id, position, word, rounded(bits, 4), pieces

    return ["sentence_id", "position", "word", "surprisal", "pieces"], rows


def _of_table(console: Console, source: Source) -> tuple[list[str], _Rows]:
    arguments = console.arguments
    table = read_word_table(
        source,
        word_column=arguments.word_column,
        text_columns=arguments.text_column,
        sheet=arguments.sheet,
        spaces=arguments.join == "spaces",
        limit=arguments.limit,
    )
    console.refuse_text_options(source)
    console.run.warn(table.notes)
    console.say(table.explanation)
    console.expect(len(table.passages))

    def rows(reader: SurprisalReader) -> Iterator[tuple[object, ...]]:
        scored = []
        for parts in reader.passages(table.passages, console.progress):
            scored.append(parts)
            console.run.warn(f"{note} The column context_pieces says how much." for note in reader.window_notes(parts))
            console.run.step(None)
        for row, (bits, pieces, context) in zip(table.rows, table.values(scored), strict=True):
            yield *row.written, rounded(bits, 4), pieces, context

    return [*table.header, "surprisal", "pieces", "context_pieces"], rows
