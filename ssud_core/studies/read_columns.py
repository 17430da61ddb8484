"""Which columns of a table of stimuli the model reads, where the user has not said. A doubtful table is refused."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import replace

from ssud_core.base.wording import listed
from ssud_core.errors import InputError, excerpt
from ssud_core.io.tables import Row, Table, name_key
from ssud_core.studies import column_contents as contents
from ssud_core.studies.stimulus_columns import Columns, rows_of

_SIDES = (
    ("sentence_good", "sentence_bad"),
    ("good_sentence", "bad_sentence"),
    ("good", "bad"),
    ("grammatical", "ungrammatical"),
    ("acceptable", "unacceptable"),
    ("correct", "incorrect"),
)
_NUMBERED = re.compile(r"(?:region|r)\d+")
_CONTEXT = re.compile("context|preamble|leadin|intro|prime")
_ABOUT_THE_ITEM = re.compile(
    "(list|group|version|block|order|experiment|exp|study|task|method|type|itemtype|construction|factor|label|id"
    r"|(comp|comprehension)?question|(correct)?(answer|response)|correct|notes?|comments?|remarks?|status"
    r"|translation|gloss"
    r"|(log)?freq(uency)?|length|rating|cloze|plausibility|ambiguity|animacy|gender|grammaticality|predictability)\d*"
)
_FEW_LEVELS = 4


def with_text(table: Table, columns: Columns) -> Columns:
    rows, free = rows_of(table), [column for column in table.columns if column not in columns.named]
    if table.first_of(["content"]) and table.first_of(["region", "region_number"]):
        raise InputError("This table has a row for each region. Give it a row for each sentence instead.")
    if numbered := _numbered_regions(rows, free):
        return replace(columns, regions=tuple(numbered))
    worded = [column for column in free if _may_be_read(rows, column)]
    usual = next((column for column in table.all_of(contents.SENTENCE) if column in worded), None)
    if usual and name_key(usual) == "sentence":
        return _with_sentence(rows, columns, usual, free)
    if sides := _named_sides(table, free, worded):
        return replace(columns, good=sides[0], bad=sides[1])
    if alike := _alike_sentences(rows, [column for column in worded if not _is_context(column)]):
        return replace(columns, sentences=tuple(alike))
    if usual and not _is_mid_sentence(rows, usual, worded):
        return _with_sentence(rows, columns, usual, free)
    return _with_regions(rows, columns, _to_the_end(rows, _from_the_start(rows, worded)), free)


def with_other_side(table: Table, columns: Columns) -> Columns:
    """Of a minimal pair, if just one column is like the side that the user named."""
    rows, [given] = rows_of(table), [side for side in (columns.good, columns.bad) if side]
    free = (column for column in table.columns if column not in columns.named)
    others = [column for column in free if _may_be_read(rows, column) and contents.are_alike(rows, given, column)]
    if len(others) != 1:
        return columns
    return replace(columns, good=columns.good or others[0], bad=columns.bad or others[0])


def whole_sentences(table: Table) -> list[str]:
    """The columns that are to be read each by itself: no context, and no question about the others."""
    rows = rows_of(table)
    worded = [column for column in table.columns if _may_be_read(rows, column) and not _is_context(column)]
    statements = [column for column in worded if not contents.holds_questions(rows, column)]
    if any(contents.holds_phrases(rows, column) or contents.ends_sentences(rows, column) for column in statements):
        worded = statements
    return [column for column in worded if contents.holds_sentences(rows, column)]


def _may_be_read(rows: Sequence[Row], column: str) -> bool:
    return not _ABOUT_THE_ITEM.fullmatch(name_key(column)) and not contents.holds_no_words(rows, column)


def _is_context(column: str) -> bool:
    return bool(_CONTEXT.match(name_key(column)))


def _numbered_regions(rows: Sequence[Row], free: Sequence[str]) -> list[str]:
    """R2 is one, and so is R2_verb. But R2_length beside R2, or with numbers in it, is about that region."""
    keys, regions = set(map(name_key, free)), []
    for column in free:
        number = _NUMBERED.match(name_key(column))
        if not number:
            continue
        is_about_it = number[0] in keys or contents.holds_no_words(rows, column)
        if number[0] == name_key(column) or not is_about_it:
            regions.append(column)
    return regions


def _named_sides(table: Table, free: Sequence[str], worded: Sequence[str]) -> list[str]:
    """The good and the bad column, or none."""
    rows = rows_of(table)
    for names in _SIDES:
        sides = [column for column in table.all_of(names) if column in free]
        if len(sides) < 2 or contents.holds_no_words(rows, sides[0]):
            continue
        has_opening = any(contents.opens_sentences(rows, column) for column in worded if column not in sides)
        is_whole = contents.opens_sentences(rows, sides[0]) or not has_opening
        if is_whole and any(contents.holds_phrases(rows, column) for column in sides):
            return sides
        raise InputError(
            f"{listed(map(excerpt, sides))} hold words or phrases, and a minimal pair needs two whole sentences. Name "
            f"the rest of the sentence (--regions) along with the good side (--good {shlex.quote(sides[0])}) and the "
            f"bad one (--bad {shlex.quote(sides[1])})."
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


def _is_mid_sentence(rows: Sequence[Row], column: str, worded: Sequence[str]) -> bool:
    """Whether other columns start or end the sentence that it is part of."""
    place = worded.index(column)
    later = [other for other in worded[place + 1 :] if not contents.opens_sentences(rows, other)]
    if not contents.ends_sentences(rows, column) and any(contents.ends_sentences(rows, other) for other in later):
        return True
    is_opened_earlier = any(contents.opens_sentences(rows, other) for other in worded[:place])
    return is_opened_earlier and not contents.opens_sentences(rows, column)


def _from_the_start(rows: Sequence[Row], worded: Sequence[str]) -> Sequence[str]:
    """Less the factors that stand before the sentence's capital: single words, of which each column has only a few."""
    start = next((place for place, column in enumerate(worded) if contents.opens_sentences(rows, column)), 0)
    before = worded[:start]
    for column in before:
        if contents.holds_phrases(rows, column) or len({row.cells[column] for row in rows}) > _FEW_LEVELS:
            return worded  # the sentences are in lower case, and that capital is a name's
    if before and contents.may_hold_names(rows, worded[start]):
        raise _unsure(before, worded, worded[start:])
    return worded[start:]


def _to_the_end(rows: Sequence[Row], worded: Sequence[str]) -> Sequence[str]:
    """Less a question about the sentence, and the remarks that stand after its full stop."""
    own = [column for column in worded if not _is_context(column)]
    for column in reversed(own[1:]):
        if contents.holds_questions(rows, column):
            worded, own = worded[: worded.index(column)], own[: own.index(column)]
        elif contents.ends_sentences(rows, column):
            break
    stop = max((worded.index(column) + 1 for column in own if contents.ends_sentences(rows, column)), default=0)
    kept, after = worded[:stop], worded[stop:]
    if not contents.are_ended_by(rows, kept):
        return worded
    if after and contents.opens_sentences(rows, after[0]):
        raise _unsure(after, worded, kept)
    return kept


def _unsure(doubtful: Sequence[str], with_them: Sequence[str], without: Sequence[str]) -> InputError:
    return InputError(
        f"Is the model to read {listed(map(excerpt, doubtful))}? Name the regions, either so "
        f"(--regions {shlex.quote(','.join(with_them))}) or so (--regions {shlex.quote(','.join(without))})."
    )


def _with_regions(rows: Sequence[Row], columns: Columns, worded: Sequence[str], free: Sequence[str]) -> Columns:
    whole = [column for column in worded if contents.holds_sentences(rows, column) and not _is_context(column)]
    if len(whole) == 1 and all(contents.is_within(rows, column, whole[0]) for column in worded):
        return _with_sentence(rows, columns, whole[0], free)
    if not worded or not (columns.item or columns.condition or whole[1:]):
        raise InputError(
            "No column was found for the model to read. Name the regions (--regions), or the whole sentences "
            "(--sentence-column)."
        )
    doubtful = whole if len(whole) > 1 else _possible_conditions(rows, columns, worded)
    endings = [column for column in doubtful if contents.ends_sentences(rows, column) and column not in whole]
    if len(doubtful) > len(endings) > 1:
        frame = [column for column in worded if column not in endings]
        raise InputError(
            f"{listed(map(excerpt, endings))} each end a sentence. If they are conditions, name them "
            f"(--sentence-column {shlex.quote(','.join(endings))}) along with what they share "
            f"(--regions {shlex.quote(','.join(frame))})."
        )
    if len(doubtful) > 1:
        raise InputError(
            f"Say whether {listed(map(excerpt, doubtful))} are conditions (--sentence-column "
            f"{shlex.quote(','.join(doubtful))}), or follow one another (--regions {shlex.quote(','.join(worded))}). "
            "If conditions share some of the columns, name those as regions too."
        )
    return replace(columns, regions=tuple(worded))


def _possible_conditions(rows: Sequence[Row], columns: Columns, worded: Sequence[str]) -> Sequence[str]:
    """Where each item has one row, its conditions may well be in the columns."""
    if len({columns.item_of(row, number) for number, row in enumerate(rows)}) < len(rows):
        return []
    if not columns.condition:
        return worded
    opening = (column for column in worded if contents.opens_sentences(rows, column) and not _is_context(column))
    return [column for column in opening if contents.holds_phrases(rows, column, 3)]


def _with_sentence(rows: Sequence[Row], columns: Columns, whole: str, free: Sequence[str]) -> Columns:
    """Columns that spell it out are its regions."""
    parts = [column for column in free if column != whole and contents.is_within(rows, column, whole)]
    spelt = (("".join(row.cells[column] for column in parts), row.cells[whole]) for row in rows)
    if parts and not columns.pair and all(name_key(joined) == name_key(given) for joined, given in spelt):
        return replace(columns, regions=tuple(parts))
    return replace(columns, sentences=(whole,))
