"""Item tables: a sentence on each row, with the two words whose edge is measured."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ssud_core.errors import InputError, excerpt
from ssud_core.io.named_words import column_names, named_words, space_after
from ssud_core.io.source import Source
from ssud_core.io.tables import Row, Table, place_of
from ssud_core.io.text import USUAL, TextOptions, read_text
from ssud_core.sentence import Sentence
from ssud_core.studies.column_contents import SENTENCE
from ssud_core.studies.stimulus_columns import NOTHING_NAMED, Columns, pair_in, with_labels
from ssud_core.studies.stimulus_tables import open_stimuli
from ssud_core.studies.study import LINK, PAIR, POOLED, PROBABILITY, Link, Stimulus, Study

REQUIRED = ("sentence", *PAIR)
OPTIONAL = ("item", "condition")


def read_items(
    source: Source,
    lang: str = "en",
    *,
    sheet: str | None = None,
    options: TextOptions = USUAL,
    named: Columns = NOTHING_NAMED,
) -> Study:
    table = open_stimuli(source, named, sheet)
    columns = with_labels(table, named)
    columns = replace(columns, sentences=columns.sentences or tuple(table.all_of(SENTENCE)[:1]))
    if len(columns.sentences) != 1:
        raise InputError(
            f"{place_of(source, sheet)} is not an item table: it has no column named sentence. Name the one that holds "
            "the sentences (--sentence-column)."
        )
    columns = replace(columns, pair=columns.pair or pair_in(table, columns))
    if len(columns.pair) != 2:
        missing = ", ".join(name for name in PAIR if not table.first_of([name]))
        raise InputError(
            f"{place_of(source, sheet)} is not an item table: it has no column named {missing}. Name the two that hold "
            "the words (--word-columns)."
        )
    return items_of(table, columns, lang, options)


def items_of(table: Table, columns: Columns, lang: str, options: TextOptions = USUAL) -> Study:
    if len(columns.pair) != 2:
        raise InputError("An edge has two ends. Name a column for each (--word-columns).")
    if not table.rows:
        raise InputError(" ".join(["The table has a header but no items.", *table.notes]))
    items = to_items(
        [row if isinstance(row, InputError) else _renamed(row, columns) for row in table.rows], lang, options
    )
    return replace(items, notes=(*table.notes, *items.notes))


def _renamed(row: Row, columns: Columns) -> Row:
    """With the usual name for each column that has a role."""
    cells = dict(zip(REQUIRED, (row.cells[column] for column in (*columns.sentences, *columns.pair)), strict=True))
    if columns.item:
        cells["item"] = row.cells[columns.item]
    if columns.condition:
        cells["condition"] = columns.condition_of(row)
    for column, cell in row.cells.items():
        if column not in columns.named:
            cells[f"{column}_input" if column in (*REQUIRED, *OPTIONAL) else column] = cell
    return replace(row, cells=cells)


def to_items(rows: Sequence[Row | InputError], lang: str, options: TextOptions = USUAL) -> Study:
    read = [row for row in rows if isinstance(row, Row)]
    labels = {name for name in OPTIONAL if any(row.cells.get(name) for row in read)}
    items = [
        row if isinstance(row, InputError) else _item(row, n, labels, lang, options) for n, row in enumerate(rows, 1)
    ]
    spellings: dict[str, str] = {}
    for index, item in enumerate(items):
        if (
            isinstance(item, Stimulus)
            and isinstance(item.link, Link)
            and (first := spellings.setdefault(item.condition.lower(), item.condition)) != item.condition
        ):
            note = (
                f"The conditions {excerpt(first)} and {excerpt(item.condition)} differ only in case, and count as two."
            )
            items[index] = replace(item, link=replace(item.link, sentence=item.link.sentence.with_notes(note)))
    return Study(rows=tuple(items), measures=(LINK, PROBABILITY), notes=tuple(_missing_labels(read, labels)))


def _missing_labels(rows: Sequence[Row], labels: set[str]) -> Iterator[str]:
    if rows and "condition" not in labels:
        others = [excerpt(name) for name in rows[0].cells if name not in (*REQUIRED, *OPTIONAL)]
        hint = f" If {' or '.join(others[:5])} holds the conditions, say so (--condition-column)." if others else ""
        yield f'No column named condition is filled in, so every item counts under one condition, "{POOLED}".{hint}'
    if "item" in labels and (lines := [row.line for row in rows if not row.cells["item"]]):
        more = f" and {len(lines) - 1:,} more" if lines[1:] else ""
        yield f"The item cell is empty on line {lines[0]}{more}, so the results there have no item name."


def _item(row: Row, number: int, labels: set[str], lang: str, options: TextOptions) -> Stimulus | InputError:
    """`labels` are the optional columns that the table uses."""
    cells = row.cells
    try:
        for name in REQUIRED:
            if not cells[name]:
                raise InputError(f"The {name} cell is empty.")
        if "condition" in labels and not cells["condition"]:
            raise InputError("The condition cell is empty. Fill it in: saving as CSV undoes merged cells.")
        [sentence] = read_text(cells["sentence"], lang=lang, one_per_line=True, options=options)
        named = [(cells[name], named_words(sentence, cells[name], lang)) for name in ("word1", "word2")]
        (_, first), (_, second) = named
        if set(first) & set(second):
            raise InputError("word1 and word2 are the same word.")
    except InputError as error:
        return InputError(str(error), row.line)
    extras = {name: cell for name, cell in cells.items() if name not in (*REQUIRED, *OPTIONAL)}
    sentence = replace(sentence, line=row.line, names=tuple(column_names(extras).items()))
    return Stimulus(
        item=cells["item"] if "item" in labels else str(number),
        condition=cells["condition"] if "condition" in labels else POOLED,
        link=Link.between(sentence.with_notes(*_naming_notes(sentence, named)), first, second),
        extras=extras,
    )


def _naming_notes(sentence: Sentence, named: Sequence[tuple[str, list[int]]]) -> Iterator[str]:
    """Where a cell may not have named what its writer meant."""
    forms = sentence.forms
    typed, counts = "", []
    for word in sentence.words:
        counts.append(len(f"{typed}{word.before}.".split()))
        typed += word.shown + space_after(word)
    by_spaces = typed.split()
    doubts = []
    for cell, places in named:
        number = places[0] + 1
        if len(places) > 1:
            yield (
                f"{excerpt(cell)} is read as {len(places)} words. The one that the tree puts nearest to the item's "
                "other word carries the edge, and the results name it."
            )
        elif re.fullmatch(rf"0*{number}([.,]0+)?", cell) and counts[number - 1] != number <= len(by_spaces):
            doubts.append(f"{number} would be {excerpt(by_spaces[number - 1])}")
    if doubts:
        picked = " and ".join(excerpt(forms[places[0]]) for _, places in named)
        yield (
            f"The positions picked {picked}, since punctuation and the parts of a split word each count. Counted by "
            f"spaces, {' and '.join(doubts)}. Spell the word out, or write # before a position to confirm it."
        )
