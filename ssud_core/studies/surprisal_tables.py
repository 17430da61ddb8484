"""The tables that `ssud surprisal` takes: with a word on each row, or with whole sentences."""

import itertools
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ssud_core.errors import InputError, excerpt
from ssud_core.io.sentences import is_glossed_corpus
from ssud_core.io.source import Source
from ssud_core.io.tables import Row, Table, find_table, has_all, has_any, looks_like_header, place_of
from ssud_core.io.text import TextOptions, read_text
from ssud_core.io.typed.boundaries import ends_sentence
from ssud_core.io.workbooks import is_workbook
from ssud_core.sentence import Sentence
from ssud_core.studies.column_contents import SENTENCE, holds_phrases
from ssud_core.studies.read_columns import whole_sentences
from ssud_core.studies.reading_times.layout import WORD
from ssud_core.studies.stimulus_tables import labelled_lines

MAX_ROWS = 1_000_000
_LINES_SEARCHED = 10


def is_table(source: Source) -> bool:
    """Under another ending it takes a header that names the words or the sentences, and a row like it below."""
    if is_glossed_corpus(source):
        return False
    if source.suffix in (".csv", ".tsv") or is_workbook(source):
        return True
    lines = list(itertools.islice((line for _, line in source.lines() if line.strip()), _LINES_SEARCHED))
    if not lines or lines[0].startswith("#"):
        return False
    if labelled_lines(source):
        return True
    if _could_be_header([lines[0]]) and has_any(WORD)([lines[0]]):
        return True
    for (line, below), delimiter in itertools.product(itertools.pairwise(lines), "\t,;|"):
        cells = line.split(delimiter)
        if len(cells) > 1 and delimiter in below and _could_be_header(cells):
            if line == lines[0] and has_any(WORD)(cells):
                return True
            if f"{delimiter} " not in line and has_any([*WORD, *SENTENCE])(cells):  # prose has a space after a comma
                return True
    return False


def _could_be_header(cells: Sequence[str]) -> bool:
    return all(len(cell.split()) <= 3 for cell in cells) and not ends_sentence(cells[-1])


def open_table(source: Source, named: Sequence[str], sheet: str | None) -> Table:
    """`named` are the columns that the user gave for the word or the sentences."""
    if table := labelled_lines(source):
        return table
    signs = [has_any(WORD), has_any(SENTENCE), looks_like_header]
    for is_header in [has_all(named), *signs] if named else signs:
        if table := find_table(source, is_header, sheet=sheet, max_rows=MAX_ROWS):
            return table
    raise InputError(f"{place_of(source, sheet)} has no header. Add one, with a column named word or sentence.")


def sentence_columns(source: Source, table: Table) -> list[str]:
    """Where the user has named no column. There are none in a table with a word on each row."""
    rows = [row for row in table.rows if isinstance(row, Row)]
    usual = [column for column in table.all_of(SENTENCE) if holds_phrases(rows, column)]
    whole = usual[:1] or whole_sentences(table)
    if word := table.first_of(WORD):
        if whole and _is_target_word(rows, word, whole[0]):
            raise InputError(
                f"{source.name} has a sentence on each row, so the words in {excerpt(word)} would have no context. "
                f"Run it with --sentence-column {shlex.quote(whole[0])} (or, for the words alone, with --word-column "
                f"{shlex.quote(word)})"
            )
        return []
    if not whole or _repeats_rows(rows, whole[0]):
        raise InputError(
            f"{source.name} has no column named word, only {table.listing}. Name the one with the words "
            "(--word-column NAME) or with whole sentences (--sentence-column NAME), or add a header. Sentences that "
            "are cut into regions are for `ssud suite`."
        )
    return whole


def _is_target_word(rows: Sequence[Row], word: str, sentence: str) -> bool:
    """Each sentence comes with one of its words, and not with all."""
    return len({(row.cells[sentence], row.cells[word]) for row in rows}) == len({row.cells[sentence] for row in rows})


def _repeats_rows(rows: Sequence[Row], sentence: str) -> bool:
    """Whether another column goes through each sentence's words, as in a table with a word on each row."""
    own = [row for row in rows if row.cells[sentence] == rows[0].cells[sentence]]
    words = set(re.findall(r"\w+", rows[0].cells[sentence]))
    for column in rows[0].cells:
        found = {word for row in own if " " not in row.cells[column] for word in re.findall(r"\w+", row.cells[column])}
        if len(words) > 1 and 2 * len(found & words) > len(words):
            return True
    return False


def sentences_in(
    table: Table, columns: Sequence[str], lang: str, options: TextOptions
) -> Iterator[tuple[Sequence[str], Sentence | InputError]]:
    """Each with its row's cells. A cell is one text, however many full stops it has."""
    for row in table.rows:
        if isinstance(row, InputError):
            yield (), row
            continue
        for column in columns:
            try:
                if not row.cells[column]:
                    raise InputError(f"The {column} cell is empty.")
                sentence, *others = read_text(row.cells[column], lang=lang, one_per_line=True, options=options)
                if others:
                    raise InputError(f"The {column} cell holds several examples. Give each a row of its own.")
            except InputError as error:
                yield (), InputError(str(error), row.line)
            else:
                name = f"line{row.line}-{column}" if columns[1:] else f"line{row.line}"
                yield row.written, replace(sentence, id=name, line=row.line)
