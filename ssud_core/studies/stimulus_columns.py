"""What each column of a table of stimuli is: as the user says, or else as its name and its cells show."""

import itertools
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ssud_core.base.wording import listed
from ssud_core.errors import InputError, excerpt
from ssud_core.io.tables import Row, Table, name_key
from ssud_core.studies import column_contents as contents

ITEM = ("item", "item_id", "item_number", "item_no", "item_nr", "item_num")
CONDITION = ("condition", "condition_name")
PAIR = ("word1", "word2")
_ALSO_ITEM = ("pair_id", "pair", "set", "id")
_SIDES = (
    ("sentence_good", "sentence_bad"),
    ("good_sentence", "bad_sentence"),
    ("good", "bad"),
    ("grammatical", "ungrammatical"),
    ("acceptable", "unacceptable"),
    ("correct", "incorrect"),
)
_LABEL = ("label", "grammatical", "grammaticality", "acceptable", "acceptability", "judgement", "judgment", "good")
_CONTEXT = re.compile("context|preamble|leadin|intro")
_ABOUT_THE_ITEM = re.compile(
    "(list|group|version|block|order|experiment|exp|study|task|method|type|itemtype|construction|factor|label|id"
    r"|(comp|comprehension)?question|q|(correct)?(answer|response)|correct|notes?|comments?|translation|gloss"
    r"|(log)?freq(uency)?|length|rating|cloze|plausibility)\d*"
)


@dataclass(frozen=True, kw_only=True)
class Columns:
    """The model reads either `regions`, or `sentences`, or `good` and `bad`. Any other column is passed through."""

    item: str | None = None
    condition: tuple[str, ...] = ()
    """Several are the factors of one."""
    regions: tuple[str, ...] = ()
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
    return replace(
        given,
        item=given.item or next(iter(usual(*ITEM)), None),
        condition=given.condition or tuple(usual(*CONDITION)[:1]),
        pair=given.pair or tuple(usual(*PAIR)),
    )


def settled(table: Table, named: Columns) -> Columns:
    """With all that the user has left open. Where that cannot be told, the error gives the options."""
    columns, rows = with_labels(table, named), rows_of(table)
    if not columns.read:
        columns = _with_text(table, columns)
    elif bool(columns.good) != bool(columns.bad):
        columns = _with_other_side(table, columns)
    free = [column for column in table.columns if column not in columns.named]
    if not columns.condition and not columns.label and len(columns.sentences) <= 1 and not columns.good:
        labels = [column for column in table.all_of(_LABEL) if column in free]
        columns = replace(columns, label=next((c for c in labels if contents.holds_verdicts(rows, c)), None))
    if not columns.item and not columns.label:
        columns = replace(columns, item=next((column for column in table.all_of(_ALSO_ITEM) if column in free), None))
    if len(columns.sentences) == 1 and not columns.pair and not named.read:
        columns = replace(columns, pair=pair_in(table, columns))
    return columns


def pair_in(table: Table, columns: Columns) -> tuple[str, ...]:
    """Two columns such as target1 and target2, which hold words of the sentence or their positions."""
    rows, [sentence] = rows_of(table), columns.sentences

    def names_words(column: str) -> bool:
        cells = [(row.cells[column].lower(), row.cells[sentence].lower()) for row in rows]
        is_position = re.search("word|target|pos", name_key(column))
        hits = sum(bool(cell) and (cell in whole or bool(is_position and cell.isdigit())) for cell, whole in cells)
        return 2 * hits > len(cells)

    for first in table.columns:
        stem = name_key(first).removesuffix("1")
        second = table.first_of([f"{stem}2"])
        is_first_of_two = stem != name_key(first) and not table.first_of([f"{stem}3"])
        if second and is_first_of_two and names_words(first) and names_words(second):
            return first, second
    return ()


def _with_text(table: Table, columns: Columns) -> Columns:
    rows, free = rows_of(table), [column for column in table.columns if column not in columns.named]
    if table.first_of(["content"]) and table.first_of(["region", "region_number"]):
        raise InputError("This table has a row for each region. Give it a row for each sentence instead.")
    if numbered := [column for column in free if re.match(r"(region|r)\d", name_key(column))]:
        return replace(columns, regions=tuple(numbered))
    if sides := _named_sides(table, free):
        return replace(columns, good=sides[0], bad=sides[1])
    worded = [column for column in free if _may_be_read(rows, column)]
    usual = [column for column in table.all_of(contents.SENTENCE) if column in worded]
    alike = _alike_sentences(rows, worded)
    if usual and (name_key(usual[0]) == "sentence" or not alike):
        return _with_sentence(rows, columns, usual[0], free)
    if alike:
        return replace(columns, sentences=tuple(alike))
    return _with_regions(rows, columns, _of_the_sentence(rows, worded), free)


def _named_sides(table: Table, free: Sequence[str]) -> list[str]:
    """The good and the bad column, or none."""
    rows = rows_of(table)
    for names in _SIDES:
        sides = [column for column in table.all_of(names) if column in free]
        if len(sides) == 2 and any(contents.holds_phrases(rows, column) for column in sides):
            return sides
        if len(sides) == 2 and not contents.holds_no_words(rows, sides[0]):
            raise InputError(
                f"{listed(map(excerpt, sides))} hold single words, and a minimal pair needs two whole sentences. Write "
                "them out, or name the columns to be read (--regions)."
            )
    return []


def _alike_sentences(rows: Sequence[Row], worded: Sequence[str]) -> list[str]:
    """Two or more columns with versions of one sentence, or none. Some may lack capitals and full stops."""
    whole = [column for column in worded if contents.holds_sentences(rows, column)]
    long = [column for column in worded if contents.holds_phrases(rows, column, 3)]
    if not whole and (not long or any(contents.ends_sentences(rows, column) for column in worded)):
        return []
    first = (whole or long)[0]
    candidates = [
        c for c in worded if c in whole or (c in long and (c == first or not contents.is_within(rows, c, first)))
    ]
    if not contents.holds_questions(rows, first):  # one that is about the sentence has many of its words
        candidates = [column for column in candidates if not contents.holds_questions(rows, column)]
    alike = [column for column in candidates if contents.are_alike(rows, first, column)]
    unlike = [column for column in whole or long if column not in alike]
    is_all = all(contents.holds_questions(rows, column) for column in unlike)
    return alike if len(alike) > 1 and is_all else []


def _with_regions(rows: Sequence[Row], columns: Columns, worded: Sequence[str], free: Sequence[str]) -> Columns:
    whole = [c for c in worded if contents.holds_sentences(rows, c) and not _CONTEXT.match(name_key(c))]
    if len(whole) > 1:
        names = shlex.quote(",".join(whole))
        raise InputError(
            f"{listed(map(excerpt, whole))} each hold whole sentences. Say whether they are conditions "
            f"(--sentence-column {names}), or follow one another (--regions {names})."
        )
    if whole and all(contents.is_within(rows, column, whole[0]) for column in worded):
        return _with_sentence(rows, columns, whole[0], free)
    if not worded or not (columns.item or columns.condition):
        raise InputError(
            "No column was found for the model to read. Name the regions (--regions), or the whole sentences "
            "(--sentence-column)."
        )
    return replace(columns, regions=tuple(worded))


def _may_be_read(rows: Sequence[Row], column: str) -> bool:
    return not _ABOUT_THE_ITEM.fullmatch(name_key(column)) and not contents.holds_no_words(rows, column)


def _of_the_sentence(rows: Sequence[Row], worded: Sequence[str]) -> list[str]:
    """Less what stands before the sentence's capital, after its last full stop, or as a question about it."""
    start = next((place for place, column in enumerate(worded) if contents.opens_sentences(rows, column)), 0)
    if any(contents.holds_phrases(rows, column) for column in worded[:start]):
        start = 0  # the sentences are in lower case, and that capital is a name's
    for place, column in enumerate(worded[:start]):
        if not _is_factor(rows, column):
            start = min(start, place)
    ends = [place for place, column in enumerate(worded) if contents.ends_sentences(rows, column)]
    while len(ends) > 1 and contents.holds_questions(rows, worded[ends[-1]]):
        ends.pop()
    if ends and contents.are_ended_by(rows, worded[: ends[-1] + 1]):
        return list(worded[start : ends[-1] + 1])
    return list(worded[start:])


def _is_factor(rows: Sequence[Row], column: str) -> bool:
    """A few long words, as against the "the" or the nouns that open sentences in lower case."""
    levels = {row.cells[column] for row in rows}
    return len(levels) <= 4 and min(map(len, levels)) > 3


def _with_sentence(rows: Sequence[Row], columns: Columns, whole: str, free: Sequence[str]) -> Columns:
    """Columns that spell it out are its regions."""
    parts = [column for column in free if column != whole and contents.is_within(rows, column, whole)]
    spelt = (("".join(row.cells[column] for column in parts), row.cells[whole]) for row in rows)
    if parts and not columns.pair and all(name_key(joined) == name_key(given) for joined, given in spelt):
        return replace(columns, regions=tuple(parts))
    return replace(columns, sentences=(whole,))


def _with_other_side(table: Table, columns: Columns) -> Columns:
    rows, [given] = rows_of(table), [side for side in (columns.good, columns.bad) if side]
    free = (column for column in table.columns if column not in columns.named)
    others = [column for column in free if _may_be_read(rows, column) and contents.are_alike(rows, given, column)]
    if len(others) != 1:
        raise InputError("A minimal pair has two sentences. Name both the good one (--good) and the bad one (--bad).")
    return replace(columns, good=columns.good or others[0], bad=columns.bad or others[0])


def doubts(table: Table, named: Columns, columns: Columns) -> Iterator[str]:
    """About what was settled without the user."""
    if named.read:
        return
    rows, passed = rows_of(table), [column for column in table.columns if column not in columns.named]
    if passed:
        yield (
            f"Not read by the model, but passed through: {', '.join(map(excerpt, passed))}. You can choose the "
            "regions (--regions)."
        )
    if len(columns.sentences) == 2:
        first = shlex.quote(columns.sentences[0])
        yield f"The two columns are read as conditions. If they are minimal pairs, name the good side (--good {first})."
    # "ambiguous" in "ambiguous/comma" is a factor's level, but "that" in "that_gap" is a word of the sentence.
    for region, condition in itertools.product(columns.regions, columns.condition):
        if rows and all(row.cells[region] and row.cells[region] in row.cells[condition] for row in rows):
            yield f"The model reads the column {excerpt(region)} as a region. Leave out a factor (--regions)."
