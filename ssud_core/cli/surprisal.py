"""`ssud surprisal`"""

import argparse
import itertools
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from ssud_core.base.wording import listed
from ssud_core.cli.console import Console, require_fp32
from ssud_core.errors import InputError, SettingError, excerpt
from ssud_core.io.csv_out import csv_lines, rounded
from ssud_core.io.sentences import with_unique_ids
from ssud_core.io.source import Source
from ssud_core.io.tables import Table
from ssud_core.io.text import read_text
from ssud_core.running.corpus import Entry
from ssud_core.running.surprisal import SurprisalReader
from ssud_core.sentence import Sentence
from ssud_core.studies.reading_times.layout import NamedColumns
from ssud_core.studies.reading_times.table import word_table
from ssud_core.studies.surprisal_tables import is_table, open_table, sentence_columns, sentences_in
from ssud_core.syntax.surprisal import SurprisalOptions

_SENTENCES_A_CHUNK = 64
_OF_WORDS = ["sentence_id", "position", "word", "surprisal", "pieces"]
_Rows = Callable[[SurprisalReader], Iterator[tuple[object, ...]]]


def surprisal_options(arguments: argparse.Namespace) -> SurprisalOptions:
    return SurprisalOptions(start_token=arguments.start_token == "on", word_boundary=arguments.word_boundary == "on")


def run(arguments: argparse.Namespace) -> int:
    require_fp32(arguments)
    if arguments.text is None and arguments.file is None and sys.stdin.isatty():
        raise InputError('Give a file, or a sentence with --text "…".')
    with Console(arguments, several_models=True) as console:
        source = console.source(arguments.file or "-") if arguments.text is None else None
        header, rows = _of_input(console, source)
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


def _of_input(console: Console, source: Source | None) -> tuple[list[str], _Rows]:
    arguments = console.arguments
    named = NamedColumns(
        word=arguments.word_column,
        text=arguments.text_column,
        position=arguments.position_column,
        reader=arguments.reader_column,
    )
    is_by_word, wanted = named != NamedColumns(), arguments.sentence_column
    if is_by_word and wanted:
        raise SettingError("--sentence-column is for a table of whole sentences. Leave out the other column options.")
    if source and (is_by_word or wanted or is_table(source)):
        table = open_table(source, [named.word] if named.word else wanted, arguments.sheet)
        columns = list(map(table.column, wanted)) if named.word or wanted else sentence_columns(source, table)
        if not columns:
            return _of_words(console, source, table, named)
    elif arguments.sheet or wanted:
        raise SettingError("--sheet and --sentence-column are for a table. Leave them out.")
    else:
        table, columns = None, []
    if arguments.join == "spaces":
        raise SettingError("--join is for a table with a word on each row. Leave it out.")
    return _of_cells(console, table, columns) if table else _of_sentences(console, source)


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
        entries = console.sentences(source) if source else with_unique_ids(typed[: arguments.limit])
        return _word_rows(console, reader, (((), entry) for entry in entries))

    return _word_columns(console), rows


def _of_cells(console: Console, table: Table, columns: Sequence[str]) -> tuple[list[str], _Rows]:
    table = replace(table, rows=table.rows[: console.arguments.limit])
    console.run.warn(table.notes)
    console.say(f"Read as whole sentences: the cells of {listed(map(excerpt, columns))}, each by itself.")
    console.expect(len(table.rows) * len(columns))

    def rows(reader: SurprisalReader) -> Iterator[tuple[object, ...]]:
        return _word_rows(
            console, reader, sentences_in(table, columns, console.pipeline.settings.lang, console.run.plan.text)
        )

    return [*table.header, *_word_columns(console)], rows


def _word_rows(
    console: Console, reader: SurprisalReader, entries: Iterator[tuple[Sequence[str], Entry]]
) -> Iterator[tuple[object, ...]]:
    """Each entry comes with the cells that go in front of its rows."""
    while chunk := list(itertools.islice(entries, _SENTENCES_A_CHUNK)):
        chunk = [(cells, _cuttable(reader, entry)) for cells, entry in chunk]
        scored = iter(reader.sentences([entry for _, entry in chunk if isinstance(entry, Sentence)], console.progress))
        for cells, entry in chunk:
            if isinstance(entry, InputError):
                console.run.step(entry)
                continue
            found = next(scored)
            console.run.step(found.sentence)
            cut_words = reader.stated_cuts(entry).values()
            for position, (word, bits, pieces) in enumerate(zip(found.words, found.bits, found.pieces, strict=True), 1):
                yield *cells, entry.id, position, word, rounded(bits, 4), pieces, *cut_words


def _cuttable(reader: SurprisalReader, entry: Entry) -> Entry:
    if isinstance(entry, Sentence):
        try:
            reader.intervention.cuts(entry)
        except InputError as error:
            return InputError(str(error), entry.line)
    return entry


def _word_columns(console: Console) -> list[str]:
    return [*_OF_WORDS, "cut_words"] if console.pipeline.settings.cut else _OF_WORDS


def _of_words(console: Console, source: Source, given: Table, named: NamedColumns) -> tuple[list[str], _Rows]:
    if console.pipeline.settings.cut:
        raise SettingError("--cut counts within sentences, and a table with a word on each row has none. Leave it out.")
    table = word_table(source, given, named, spaces=console.arguments.join == "spaces", limit=console.arguments.limit)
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
