"""The roles that the columns of a table of stimuli can have, and those that go by a usual name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ssud_core.io.tables import Row, Table, name_key
from ssud_core.studies.study import PAIR

ITEM = ("item", "item_id", "item_number", "item_no", "item_nr", "item_num")
CONDITION = ("condition", "condition_name")
_OF_WORDS = re.compile("word|target|token|pos|index|^[wt]$")


@dataclass(frozen=True, kw_only=True)
class Columns:
    """The model reads `regions`, or `sentences`, or `good` and `bad`. Any other column is passed through."""

    item: str | None = None
    condition: tuple[str, ...] = ()
    """Several are the factors of one."""
    regions: tuple[str, ...] = ()
    """Beside a column for each condition, they are the frame that the conditions share."""
    sentences: tuple[str, ...] = ()
    """Each holds whole sentences. Several are conditions."""
    good: str | None = None
    bad: str | None = None
    label: str | None = None
    """It says whether the row's sentence is the good one of its pair."""
    pair: tuple[str, ...] = ()
    """They name the two words whose edge is measured."""

    @property
    def read(self) -> tuple[str, ...]:
        return tuple(filter(None, (*self.regions, *self.sentences, self.good, self.bad)))

    @property
    def alternatives(self) -> tuple[str, ...]:
        """The columns that each hold one condition."""
        return tuple(filter(None, (self.good, self.bad))) or (self.sentences if len(self.sentences) > 1 else ())

    @property
    def named(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.item, *self.condition, self.label, *self.pair, *self.read)))

    @property
    def is_item_table(self) -> bool:
        """As against a suite."""
        return len(self.sentences) == 1 and bool(self.pair)

    def item_of(self, row: Row, number: int) -> str:
        """With no column for it, an item goes by its number."""
        return row.cells[self.item] if self.item else str(number)

    def condition_of(self, row: Row) -> str:
        return "/".join(row.cells[column] for column in self.condition)


NOTHING_NAMED = Columns()


def rows_of(table: Table) -> list[Row]:
    return [row for row in table.rows if isinstance(row, Row)]


def with_labels(table: Table, named: Columns) -> Columns:
    """The user's columns as the table spells them, with the item, the condition and the two words where it has them."""

    def one(name: str | None) -> str | None:
        return table.column(name) if name else None

    def several(names: Sequence[str]) -> tuple[str, ...]:
        return tuple(map(table.column, names))

    def usual(*names: str) -> list[str]:
        return [column for column in table.all_of(names) if column not in given.named]

    given = Columns(
        item=one(named.item),
        condition=several(named.condition),
        regions=several(named.regions),
        sentences=several(named.sentences),
        good=one(named.good),
        bad=one(named.bad),
        label=one(named.label),
        pair=several(named.pair),
    )
    are_regions = table.first_of(["word3"]) and not table.first_of(["sentence"]) and not given.read
    return replace(
        given,
        item=given.item or next(iter(usual(*ITEM)), None),
        condition=given.condition or tuple(usual(*CONDITION)[:1]),
        pair=given.pair if given.pair or are_regions else tuple(usual(*PAIR)),
    )


def pair_in(table: Table, columns: Columns) -> tuple[str, ...]:
    """Two columns such as target1 and target2, which hold words of the sentence or their positions."""
    rows, [sentence] = rows_of(table), columns.sentences

    def names_words(column: str) -> bool:
        cells = [(row.cells[column].lower(), row.cells[sentence].lower()) for row in rows]
        hits = sum(bool(cell) and (cell in whole or cell.isdigit()) for cell, whole in cells)
        return 2 * hits > len(cells)

    for first in table.columns:
        stem = name_key(first).removesuffix("1")
        second = table.first_of([f"{stem}2"])
        is_first_of_two = stem != name_key(first) and not table.first_of([f"{stem}3"])
        if second and is_first_of_two and _OF_WORDS.search(stem) and names_words(first) and names_words(second):
            return first, second
    return ()
