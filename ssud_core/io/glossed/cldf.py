"""The example table of a CLDF data set, usually named examples.csv."""

import re
from collections.abc import Iterator, Sequence

from ssud_core.base.settings import MAX_WORDS_AND_PUNCTUATION
from ssud_core.errors import InputError
from ssud_core.io.characters import visible
from ssud_core.io.glossed.records import GlossedRecord, GlossedWord, mirrors_its_gloss, presumed_language
from ssud_core.io.source import Source
from ssud_core.io.tables import Row, name_key, read_table
from ssud_core.io.typed.glosses import UNPLACED, certain_glosses, gathered, hosts, spelling
from ssud_core.sentence import looks_like_punctuation
from ssud_core.syntax.scripts import UNSPACED

_TEXT = "Primary_Text"
_OTHERS = (
    "ID", "Analyzed_Word", "Gloss", "Translated_Text", "Language_ID", "Meta_Language_ID", "Comment",
    "Grammaticality_Judgement",
)  # fmt: skip
_MAX_ROWS = 1_000_000


def is_cldf(start: Sequence[str]) -> bool:
    """`start` has the first lines that are not blank."""
    rows = (re.split("[\t,;|]", line) for line in start)
    return any(
        name_key(_TEXT) in names and not names.isdisjoint(map(name_key, _OTHERS))
        for names in (set(map(name_key, cells)) for cells in rows)
    )


def read_cldf(source: Source) -> Iterator[GlossedRecord | InputError]:
    table = read_table(source, [_TEXT], _OTHERS, kind="a CLDF example table", max_rows=_MAX_ROWS)
    rows = [row for row in table.rows if isinstance(row, Row)]
    unlabelled = (row.cells.get("Translated_Text", "") for row in rows if not row.cells.get("Meta_Language_ID"))
    language, notes = presumed_language(unlabelled), list(table.notes)
    if len(languages := {row.cells.get("Language_ID") for row in rows} - {"", None}) > 1:
        notes.append(f"The examples are in {len(languages):,} languages, and one model reads them all as one (--lang).")
    keys = list(map(name_key, table.header))
    for row in table.rows:
        if isinstance(row, InputError):
            yield row
        else:
            written = dict(zip(keys, row.written, strict=True))  # `cells` have lost their tabs
            analysis, glosses = (_entries(written.get(name_key(name), "")) for name in ("Analyzed_Word", "Gloss"))
            yield _record(row, analysis, glosses, language, notes)


def _entries(cell: str) -> list[str]:
    """Tabs part them, and some data sets spell the tab as \\t or have only spaces."""
    entries = re.split(r"\t|\\t", cell)
    return [visible(entry) for entry in entries] if len(entries) > 1 else visible(cell).split()


def _record(row: Row, analysis: list[str], glosses: list[str], language: str, notes: list[str]) -> GlossedRecord:
    cells = dict.fromkeys(_OTHERS, "") | row.cells
    words, is_whole = _words(cells[_TEXT], analysis, glosses)
    if words and not words[0].text.startswith(judgement := cells["Grammaticality_Judgement"]) and "*" in judgement:
        words.insert(0, GlossedWord(judgement, spaced=False))
    comments = [("language", cells["Language_ID"]), ("translation_language", cells["Meta_Language_ID"])]
    comments.append(("note", cells["Comment"]))
    if not is_whole:
        comments += [("morphemes", " ".join(analysis)), ("gloss", " ".join(glosses))]
    # Beside an analysis that differs from it, the text is spelling.
    is_spelling = bool(cells[_TEXT]) and any(analysis) and cells[_TEXT].split() != " ".join(analysis).split()
    return GlossedRecord(
        line=row.line,
        id=cells["ID"],
        words=words,
        translations=[(cells["Meta_Language_ID"] or language, cells["Translated_Text"])],
        comments=comments,
        notes=notes if is_whole else [*notes, UNPLACED],
        is_segmented=not is_spelling and mirrors_its_gloss(words),
    )


def _words(text: str, analysis: list[str], glosses: list[str]) -> tuple[list[GlossedWord], bool]:
    """The words of the text itself, each with what the analysis says of it, and whether every gloss found its word."""
    chunks = text.split() or " ".join(analysis).split()
    is_unspaced = len(chunks) == 1 and bool(UNSPACED.search(text))
    if not any(analysis):
        analysis = [] if is_unspaced else chunks
    if max(len(chunks), len(analysis)) > MAX_WORDS_AND_PUNCTUATION:  # too long to parse, and slow to match
        return list(map(GlossedWord, chunks)), False
    if is_unspaced:
        chunks = _cut(text, analysis)
    own, is_whole = _glosses_of(analysis, glosses)
    places = hosts(analysis, chunks)
    if is_unspaced and len(chunks) == 1 < len(analysis):  # the analysis is in another script
        places = [None] * len(analysis)
    lost = [gloss for gloss, place in zip(own, places, strict=True) if place is None and spelling(gloss)]
    meanings, morphemes = (gathered(values, places, len(chunks), "=") for values in (own, analysis))
    words = [GlossedWord(chunk, meanings[at], morphemes[at], spaced=not is_unspaced) for at, chunk in enumerate(chunks)]
    return words, is_whole and not lost


def _glosses_of(analysis: list[str], glosses: list[str]) -> tuple[list[str], bool]:
    """One for each analysed word. Punctuation may have an entry or not."""
    if len(glosses) == len(analysis):
        return glosses, True
    given = [gloss for gloss in glosses if gloss]
    is_spoken = [not looks_like_punctuation(word) for word in analysis]
    if len(given) == sum(is_spoken):
        rest = iter(given)
        return [next(rest) if spoken else "" for spoken in is_spoken], True
    return certain_glosses(analysis, given), not given


def _cut(text: str, analysis: list[str]) -> list[str]:
    """A text with no spaces, in the words of its analysis if that has the same letters."""
    wanted = list(filter(None, map(spelling, analysis)))
    if "".join(wanted) != "".join(map(spelling, text)):
        return [text]
    chunks = [""]
    for char in text:
        if spelling(char) and spelling(chunks[-1]) == wanted[len(chunks) - 1]:
            chunks.append("")
        chunks[-1] += char
    return chunks
