"""Reading-time corpora: a table with a word on each row, given back with each word's surprisal in its text."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ssud_core.base.wording import counted, listed
from ssud_core.errors import InputError, excerpt
from ssud_core.io.source import Source
from ssud_core.io.tables import Row, Table, name_key, read_table
from ssud_core.io.workbooks import is_workbook
from ssud_core.syntax.surprisal import Passage, ScoredPiece, word_bits

MAX_ROWS = 1_000_000
# Each in order of preference.
_WORD = ("word", "token", "form", "ia_label")
_TEXT = tuple(
    f"{unit}{ending}"
    for unit in "text story article document doc passage paragraph item trial sentence sent".split()
    for ending in ("", "id", "nr", "no", "num", "number", "name")
)
_POSITION = ("zone", "position", "wordposition", "wordpos", "wordnumber", "wordnum", "wordnr", "wordindex", "wordid")
_PERSON = ("participant", "participantid", "subject", "subjectid", "subj", "subjnr", "workerid", "reader")


@dataclass(frozen=True)
class WordTable:
    header: tuple[str, ...]
    rows: tuple[Row, ...]
    passages: tuple[Passage, ...]
    places: tuple[tuple[int, int] | None, ...]
    """For each row, its passage and its part of that. None for a row with no word."""
    explanation: str
    """How the rows were put together into texts, for the user to check."""
    notes: tuple[str, ...]

    def window_notes(self, scored: Sequence[Sequence[Sequence[ScoredPiece]]], *, is_causal: bool) -> Iterator[str]:
        texts = (list(itertools.chain(*parts)) for parts in scored)
        if count := sum(any(piece.context < place for place, piece in enumerate(pieces)) for pieces in texts):
            rule = "at least half a window of the text before it" if is_causal else "a window centred on it"
            yield (
                f"In {counted(count, 'text')} longer than the model's window, a later word is given {rule}. "
                "The column context_pieces says how much."
            )

    def values(
        self, scored: Sequence[Sequence[Sequence[ScoredPiece]]]
    ) -> Iterator[tuple[float | None, int, int | None]]:
        """For each row: its bits, its pieces, and how many earlier pieces the model saw."""
        for place in self.places:
            pieces = scored[place[0]][place[1]] if place else ()
            yield word_bits(pieces) if place else None, len(pieces), pieces[0].context if pieces else None


def is_word_table(source: Source) -> bool:
    if source.suffix in (".csv", ".tsv") or is_workbook(source):
        return True
    source.check()
    first = next((line for _, line in source.lines() if line.strip()), "")
    cells = [cell.strip('" ').lower() for cell in re.split("[\t,;|]", first)]
    return not first.startswith("#") and bool(set(cells) & set(_WORD)) and not any(len(c.split()) > 3 for c in cells)


def read_word_table(
    source: Source,
    *,
    word_column: str | None = None,
    text_columns: Sequence[str] = (),
    sheet: str | None = None,
    spaces: bool = False,
    limit: int | None = None,
) -> WordTable:
    names = [word_column] if word_column else _WORD
    table = read_table(source, (), names, sheet=sheet, kind="a table of words with a header", max_rows=MAX_ROWS)
    if fault := next((row for row in table.rows if isinstance(row, InputError)), None):
        raise InputError(f"{source.name}: {fault} Without that row, the later words would have the wrong context.")
    rows = [row for row in table.rows[:limit] if isinstance(row, Row)]
    word = next(name for name in names if name in table.columns)
    filled = [row for row in rows if row.cells[word]]
    if not filled:
        raise InputError(f"{source.name} has a header but no words.")
    if missing := next((name for name in text_columns if not _first(table, [name_key(name)])), None):
        raise InputError(f"{source.name} has no column {excerpt(missing)}, only {', '.join(table.columns)}.")
    keys = [column for name in text_columns for column in _first(table, [name_key(name)])]
    keys = keys or [*_first(table, _TEXT), *_first(table, ["condition"])]
    for key, row in itertools.product(keys, filled):
        if not row.cells[key]:
            raise InputError(f"The {key} cell is empty, so this word belongs to no text. Fill it in.", row.line)
    position = _first(table, _POSITION)
    texts = _by_position(filled, word, keys, position[0]) if position else None
    notes = [*table.notes, *(_gaps(texts) if texts else ())]
    order = f"the order of {excerpt(position[0])}" if texts else "the file's order"
    if texts is None:
        keys += _first(table, _PERSON)
        texts = _by_order(filled, keys)
    which = f"the words with the same {listed(map(excerpt, keys))}" if keys else "all the words"
    hint = "" if text_columns else " To tell texts apart otherwise, use --text-column."
    passages = []
    places: dict[int, tuple[int, int]] = {}
    for number, text in enumerate(texts):
        parts = [text[at] for at in sorted(text)]
        passages.append(Passage.joining([same[0].cells[word] for same in parts], spaces=spaces))
        places |= {row.line: (number, part) for part, same in enumerate(parts) for row in same}
    reading = f"Read as {counted(len(texts), 'text')}: {which}, in {order}.{hint}"
    found = tuple(places.get(row.line) for row in rows)
    return WordTable(table.header, tuple(rows), tuple(passages), found, reading, tuple(notes))


def _first(table: Table, keys: Sequence[str]) -> list[str]:
    """The column of the first of these names that the table has, or none."""
    columns = {name_key(column): column for column in table.columns}
    return [columns[key] for key in keys if key in columns][:1]


def _by_position(rows: Sequence[Row], word: str, keys: Sequence[str], column: str) -> list[dict[int, list[Row]]] | None:
    """Each text's rows at each position, as when many people read it. None unless a position means one word."""
    texts: dict[tuple[str, ...], dict[int, list[Row]]] = defaultdict(dict)
    for row in rows:
        if not (number := re.fullmatch(r"([0-9]{1,9})([.,]0+)?", row.cells[column])):
            return None
        same = texts[tuple(row.cells[key] for key in keys)].setdefault(int(number[1]), [])
        same.append(row)
        if same[0].cells[word] != row.cells[word]:
            return None
    return list(texts.values())


def _by_order(rows: Sequence[Row], keys: Sequence[str]) -> list[dict[int, list[Row]]]:
    texts: dict[tuple[str, ...], dict[int, list[Row]]] = defaultdict(dict)
    for row in rows:
        texts[tuple(row.cells[key] for key in keys)][row.line] = [row]
    return list(texts.values())


def _gaps(texts: Sequence[dict[int, list[Row]]]) -> Iterator[str]:
    for text in texts:
        for before, after in itertools.pairwise(sorted(text)):
            if after > before + 1:
                yield (
                    f"line {text[after][0].line}: the positions jump from {before} to {after}. A word that has no row "
                    "is missing from the context, so add surprisal before filtering the table."
                )
                return
