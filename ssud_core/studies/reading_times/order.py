"""Signs that the rows of a text are not its words, once each and in order."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from ssud_core.errors import InputError, excerpt
from ssud_core.io.tables import Row, name_key
from ssud_core.studies.reading_times.clashes import as_option
from ssud_core.studies.reading_times.layout import Layout
from ssud_core.studies.reading_times.texts import TableText, gaps, position_in

_SAMPLE = 5_000
_FEWEST_STEPS = 4
_RUN = 3
"""Words in a row. Running text seldom repeats as many, and two readings of a text share nearly all."""


def _numbers(text: TableText, column: str) -> list[int]:
    cells = (position_in(slot.rows[0].cells[column]) for slot in text)
    return [position[-1] for position in cells if position]


def _sample(texts: Sequence[TableText]) -> list[TableText]:
    sample, room = [], _SAMPLE
    for text in texts:
        sample.append(text[:room])
        if (room := room - len(text)) <= 0:
            break
    return sample


def restarting_counter(texts: Sequence[TableText], layout: Layout) -> str | None:
    """For texts in the file's order: a column that counts their words, whatever its name, and starts again."""
    sample = _sample(texts)
    if any(map(_is_doubled, sample)):
        return None  # what counts up here is the reader
    for column in layout.others(texts[0][0].rows[0]):
        if layout.has_long_texts and re.search("sent|line", column, re.IGNORECASE):
            continue  # it counts within a sentence or a line, and so must start again
        steps = [after - before for text in sample for before, after in itertools.pairwise(_numbers(text, column))]
        if steps.count(1) >= max(_FEWEST_STEPS, 0.6 * len(steps)):
            pairs = (pair for text in texts for pair in itertools.pairwise(_numbers(text, column)))
            if any(after <= 1 < before for before, after in pairs):
                return column
    return None


def check_in_order(texts: Sequence[TableText], layout: Layout) -> None:
    """For texts in the file's order: refuse them if a column numbers their words in another."""
    for column in layout.others(texts[0][0].rows[0]):
        if all(_numbers_the_words(text, column) for text in texts):
            numbers = [_numbers(text, column) for text in texts]
            is_ordered = all(before < after for own in numbers for before, after in itertools.pairwise(own))
            if not is_ordered and max(len(set(own)) for own in numbers) >= _FEWEST_STEPS:
                raise InputError(
                    f"{excerpt(column)} seems to number the words, and the rows are not in its order. Run it with "
                    f"--position-column {as_option([column])} (or, if they are in order, with --position-column none)"
                )


def _numbers_the_words(text: TableText, column: str) -> bool:
    """Each number from 0 or 1 up has one word."""
    words: dict[int, str] = {}
    for slot in text:
        cell = slot.rows[0].cells[column]
        if not re.fullmatch("[0-9]{1,9}", cell) or words.setdefault(int(cell), slot.word) != slot.word:
            return False
    return min(words) <= 1 and max(words) - min(words) < len(words)


def check_not_vocabulary(texts: Sequence[TableText], layout: Layout) -> None:
    """Refuse a word_id that only says which word it is: each word has its own, and they skip and jump about."""
    if name_key(layout.position[0]) != "wordid":
        return
    placed = {(slot.word, slot.position) for text in texts for slot in text}
    if len(placed) > len({word for word, _ in placed}) or not any(gaps(texts)):
        return
    if any(before.rows[0].line > after.rows[0].line for text in texts for before, after in itertools.pairwise(text)):
        raise InputError(
            f"{excerpt(layout.position[0])} seems to number the vocabulary, as a word has the same number wherever it "
            "stands. If the rows are in order, run it with --position-column none (or, if it is the position, with "
            f"--position-column {as_option(layout.position)})"
        )


def repeat_notes(texts: Sequence[TableText], layout: Layout) -> Iterator[str]:
    """Refuses a text that holds several readings or versions of itself. One that may be meant so gets a note."""
    longest = sorted(texts, key=len, reverse=True)
    columns = [column for column in layout.others(texts[0][0].rows[0]) if column != layout.sentence]
    sample = _sample(longest)
    if separating := [column for column in columns if _share_repeated(sample, column) >= 0.5]:
        column = min(separating, key=lambda name: len({slot.rows[0].cells[name] for text in sample for slot in text}))
        role, named = ("text", layout.text) if layout.position else ("reader", layout.reader)
        raise InputError(
            f"The words would be read several times over, as they come again for each {excerpt(column)}. If that is "
            f"who read them, or which version, run it with --{role}-column {as_option([*named, column])} (or, "
            "if the text does repeat itself, with --reader-column none)"
        )
    for text in filter(_repeats_itself, longest):
        cause = f"The text that starts on line {text[0].rows[0].line} repeats itself, which lowers its surprisal."
        has_measures = any(len({slot.rows[0].cells[column] for slot in text}) > 1 for column in columns)
        if has_measures and not layout.position:
            raise InputError(
                f"{cause} No column separates the readings. Add one for the position or the reader, or say that it "
                "is meant so (--reader-column none)."
            )
        yield f"{cause} If several people read it, add a column for the reader or the position."
        return


def _runs(words: Sequence[str]) -> list[tuple[str, ...]]:
    """The one that ends at each word."""
    return [tuple(words[max(0, stop - _RUN) : stop]) for stop in range(1, len(words) + 1)]


def _share_repeated(texts: Sequence[TableText], column: str) -> float:
    """Once the texts are split by a column: the share of the words whose run stands in another part of their text."""
    repeated = total = 0
    for text in texts:
        parts: dict[str, list[Row]] = defaultdict(list)
        for slot in text:
            parts[slot.rows[0].cells[column]].append(slot.rows[0])
        runs = [_runs([row.cells[text[0].column] for row in rows]) for rows in parts.values()]
        in_parts = Counter(run for own in runs for run in set(own))
        # A word alone in its part says nothing, as under a column of reading times.
        repeated += sum(in_parts[run] > 1 for own in runs if len(set(map(_last, own))) > 1 for run in own)
        total += len(text)
    return repeated / total


def _last(run: tuple[str, ...]) -> str:
    return run[-1]


def _repeats_itself(text: TableText) -> bool:
    """One reading after another, or word by word. In a whole novel, only about one run in seven comes again."""
    runs = _runs([slot.word for slot in text])[_RUN - 1 :]
    return _is_doubled(text) or (len(text) >= 2 * _RUN and 3 * len(set(runs)) <= 2 * len(runs))


def _is_doubled(text: TableText) -> bool:
    """Each word comes once for each reader."""
    doubled = sum(before.word == after.word for before, after in itertools.pairwise(text))
    return doubled > 1 and 5 * doubled >= 2 * len(text)
