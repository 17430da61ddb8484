"""Opening a file of stimuli as a table: a spreadsheet, JSON records, or lines that start with true or false."""

import itertools
import json
from collections.abc import Sequence
from typing import Any

from ssud_core.base.settings import MAX_TABLE_ROWS
from ssud_core.errors import InputError, excerpt
from ssud_core.io.csv_in import text_rows
from ssud_core.io.json_in import is_json, json_records, tidy
from ssud_core.io.source import Source
from ssud_core.io.tables import Row, Table, find_table, has_all, has_any, looks_like_header, place_of, table_body
from ssud_core.io.text import has_records
from ssud_core.io.workbooks import is_workbook
from ssud_core.studies.column_contents import SENTENCE, holds_verdicts, word_count
from ssud_core.studies.stimulus_columns import CONDITION, ITEM, Columns, rows_of
from ssud_core.studies.study import PAIR


def open_stimuli(source: Source, named: Columns, sheet: str | None = None) -> Table:
    if is_json(source):
        return records_table(json_records(source))
    if table := labelled_lines(source):
        return table
    if not is_workbook(source) and has_records(line for _, line in source.lines()):
        raise InputError(
            f"{source.name} is a Linger or Toolbox file, which `ssud surprisal` and `ssud parse` read. For contrasts, "
            "save the items as a table with the columns item, condition and sentence."
        )
    # The surer signs come first, as a sheet of notes or a title may show a weaker one.
    signs = [has_all(names) for names in (named.named, ["sentence", *PAIR], ["item", "condition"]) if names]
    for is_header in (*signs, has_any([*ITEM, *CONDITION, *SENTENCE]), looks_like_header):
        if table := find_table(source, is_header, sheet=sheet):
            return table
    raise InputError(
        f"{place_of(source, sheet)} is not a table of stimuli. It needs a header, with columns such as item, "
        "condition and sentence."
    )


def records_table(records: Sequence[Any]) -> Table:
    """Each key is a column, and a record's line is its place in the file."""
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict):
            raise InputError(f"Record {number} should be an object, and is {excerpt(json.dumps(record))}.")
    keys = list(dict.fromkeys(key for record in records for key in record))
    if len(keys) * len(records) > 100 * MAX_TABLE_ROWS:
        raise InputError("It has too many records, or they have too many different keys. Split it.")
    names, rows = tuple(map(tidy, keys)), []
    for number, record in enumerate(records, 1):
        cells = tuple(_cell(record.get(key)) for key in keys)
        rows.append(Row(number, dict(zip(names, cells, strict=True)), cells))
    return Table(names, tuple(dict.fromkeys(filter(None, names))), tuple(rows))


def _cell(value: object) -> str:
    if value is None:
        return ""
    return tidy(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def labelled_lines(source: Source) -> Table | None:
    """As CLAMS has its pairs: no header, and on each line a verdict and a sentence."""
    if is_workbook(source):
        return None
    source.check()
    first = next((line for _, line in source.lines() if line.strip()), "")
    for delimiter in "\t;,":
        row = next(text_rows([first], delimiter))
        written = [] if isinstance(row, InputError) else row[1]
        cells = [cell.strip().lower() for cell in written]
        verdicts = [place for place, cell in enumerate(cells) if cell in ("true", "false", "0", "1")]
        label = min(verdicts, key=lambda place: cells[place].isdigit(), default=None)  # a digit may number the item
        sentence = max(range(len(cells)), key=lambda place: word_count(cells[place]), default=0)
        if label is not None and word_count(cells[sentence]) > 1:
            header = [{label: "label", sentence: "sentence"}.get(n, f"column {n + 1}") for n in range(len(cells))]
            lines = [line for _, line in itertools.islice(source.lines(), 2 * MAX_TABLE_ROWS + 1)]
            table = Table(
                tuple(header), tuple(header), table_body(text_rows(lines, delimiter), header, header, MAX_TABLE_ROWS)
            )
            if not holds_verdicts(rows_of(table), "label"):
                return None
            if delimiter == "," and len({cell.startswith(" ") for cell in written[1:]}) > 1:
                raise InputError("A comma cuts the first sentence in two. Put the sentences in quotes, or use tabs.")
            return table
    return None
