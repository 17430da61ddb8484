"""Toolbox (Shoebox) texts, as Toolbox and ELAN write them: fields that each start with a marker such as \\tx."""

import itertools
import re
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from ssud_core.base.settings import MAX_LINE_CHARACTERS
from ssud_core.errors import InputError, excerpt
from ssud_core.io.characters import visible, without_colours
from ssud_core.io.glossed.records import (
    NO_GLOSS,
    TOO_LONG,
    GlossedRecord,
    GlossedWord,
    mirrors_its_gloss,
    presumed_language,
)
from ssud_core.io.glossed.tiers import aligned
from ssud_core.io.typed.boundaries import ends_sentence
from ssud_core.io.typed.glosses import BREAKS, UNPLACED, count_breaks
from ssud_core.sentence import Sentence, Word

# Each project names its own markers. Of each kind, the first here that the file has is read.
_TEXT = ("tx", "t", "txt", "text", "trs", "utt")
_MORPHEMES = ("mb", "m", "mr", "mo", "mph", "morph")
_GLOSSES = ("ge", "gl", "g", "gls", "gloss", "eg", "mg", "gn", "gr")
_TRANSLATIONS = ("ft", "f", "tf", "ftr", "free", "tr")
_IN_ENGLISH = ("fe", "fte", "te", "etr", "ft_en", "eng")
_IN_ANOTHER_LANGUAGE = ("fn", "ftn", "tn", "fr")
_ANY_TRANSLATION = (*_TRANSLATIONS, *_IN_ENGLISH, *_IN_ANOTHER_LANGUAGE)
_TIERS = (*_TEXT, *_MORPHEMES, *_GLOSSES, *_ANY_TRANSLATION)
_COMMENTS = {
    "nt": "note",
    "note": "note",
    "cmt": "note",
    "elanparticipant": "speaker",
    "elanbegin": "begin",
    "elanend": "end",
}
_OTHERS = ("_sh", "id", "ps", "p", "dt", "elanmediaurl", "elanmediamime")
_SIGNS = ("_sh", "ref", "id", "lx", "mb", "ge", *_TEXT)
_LATEX = ("ex", "ex.", "exg.", "ea", "pex", "gll", "glll", "gla")
_FIELD = re.compile(r"[\s\ufeff]*\\(\w[\w.-]*)(?:@\S*)?(?:\s|$)")  # ELAN puts the speaker after "@"


@dataclass(frozen=True)
class _Field:
    line: int | None
    marker: str
    """Empty for a line that belongs to no field."""
    value: str
    paragraph: int
    """How many blank lines stand above it."""


def is_toolbox(start: Sequence[str]) -> bool:
    """`start` has the first lines that are not blank. LaTeX has macros named \\t and \\ref too."""
    markers = [found[1].lower() for line in start if (found := _FIELD.match(line))]
    if markers and markers[0] in _LATEX:
        return False
    return any(marker in _SIGNS for marker in markers) and (len(markers) > 1 or bool(_FIELD.match(start[0])))


def read_toolbox(lines: Iterable[tuple[int | None, str]]) -> Iterator[GlossedRecord | InputError]:
    fields = _fields(lines)
    markers = [field.marker for field in fields]
    text, morphemes, glosses = (_first(kind, markers) for kind in (_TEXT, _MORPHEMES, _GLOSSES))
    heading = markers[: markers.index(text)] if text else markers
    if "lx" in heading:
        raise InputError("This is a Toolbox lexicon (\\lx), which has entries and no text. Choose a file of texts.")
    if text is None:
        raise InputError("This Toolbox file has no field with the text. Give that field the marker \\tx.")
    # A project may have a record marker of its own, which then opens the file and recurs.
    own = (it for it in heading if it not in (*_TIERS, *_COMMENTS, *_OTHERS, "") and markers.count(it) > 1)
    reference = "ref" if "ref" in markers else next(own, "ref")
    languages = _languages(fields)
    notes = _unread_notes(markers[len(heading) :], reference)
    for record in _records(fields, (reference, "id")):
        for field in record:
            if not field.marker:
                yield InputError(f"{excerpt(field.value)} has no Toolbox marker, such as \\tx, before it.", field.line)
        name = record[0].value.strip() if record[0].marker in (reference, "id") else ""
        parts = _sentences(record, text, languages, is_numbered=record[0].marker == reference)
        for number, part in enumerate(parts, 1):
            try:
                if found := _record(part, (text, morphemes, glosses), languages):
                    yield replace(
                        found, id=f"{name}.{number}" if name and parts[1:] else name, notes=[*notes, *found.notes]
                    )
            except InputError as error:
                yield error


def _first(kind: tuple[str, ...], markers: Container[str]) -> str | None:
    return next((marker for marker in kind if marker in markers), None)


def _languages(fields: list[_Field]) -> dict[str, str]:
    """The markers that are read as translations, each with its language."""
    markers = {field.marker for field in fields if field.value.strip()}
    named = dict.fromkeys(_IN_ENGLISH, "en") | dict.fromkeys(_IN_ANOTHER_LANGUAGE, "")
    marker = _first(_TRANSLATIONS, markers)
    if marker is None or (marker == "tr" and markers & named.keys()):  # \tr also stands for a transcription
        return named
    if _first(_IN_ENGLISH, markers):
        return {marker: ""} | named
    return {marker: presumed_language(it.value for it in fields if it.marker == marker)} | named


def _unread_notes(markers: list[str], reference: str) -> list[str]:
    """A file that seems to lack glosses or translations may have them under names of its own."""
    known = (*_TIERS, *_COMMENTS, *_OTHERS, reference, "")
    unread = [f"\\{marker}" for marker in dict.fromkeys(markers) if marker not in known]
    if not unread or (set(markers) & set(_GLOSSES) and set(markers) & set(_ANY_TRANSLATION)):
        return []
    return [f"Not read: {', '.join(unread[:8])}. Glosses are read from \\ge, and translations from \\ft."]


def _fields(lines: Iterable[tuple[int | None, str]]) -> list[_Field]:
    """A line with no marker continues the field above it. After a blank line, only a note can go on."""
    found: list[tuple[int | None, str, list[str], int]] = []
    paragraph, follows_blank = 0, False
    for number, raw in lines:
        line = without_colours(raw)
        is_blank = not visible(line)
        if marker := _FIELD.match(line):
            found.append((number, marker[1].lower(), [line[marker.end() :]], paragraph))
        elif is_blank:
            paragraph += 1
        else:
            if not found or (follows_blank and found[-1][1] in _TIERS):
                found.append((number, "", [], paragraph))
            found[-1][2].append(line)
        follows_blank = is_blank
    return [_Field(number, marker, " ".join(parts), paragraph) for number, marker, parts, paragraph in found]


def _records(fields: list[_Field], openers: tuple[str, ...]) -> Iterator[list[_Field]]:
    starts = [at for at, field in enumerate(fields) if not at or field.marker in openers]
    return (fields[start:stop] for start, stop in itertools.pairwise([*starts, len(fields)]))


def _sentences(
    record: list[_Field], text: str, translations: Container[str], *, is_numbered: bool
) -> list[list[_Field]]:
    """A further text line is a wrapped line or a new sentence.

    In a numbered record it takes two signs to be new. In any other it is new, unless a sentence goes on within a
    paragraph that marks its ends.
    """
    texts = [field for field in record if field.marker == text]
    if not texts:
        return [record]
    leading = _leading(record, text, translations)
    lines: list[list[_Field]] = [[] for _ in texts]
    has_translation_before = [False] * (len(texts) + 1)
    passed = 0
    for field in record:
        passed += field.marker == text
        lines[passed if field.marker in leading else max(passed - 1, 0)].append(field)
        has_translation_before[passed] |= field.marker in translations
    marked = {it.paragraph for it in record if it.marker in translations}
    marked |= {it.paragraph for it in texts if ends_sentence(it.value)}
    parts = [lines[0]]
    for at, (previous, field) in enumerate(itertools.pairwise(texts), 1):
        signs = [has_translation_before[at], ends_sentence(previous.value)]
        may_wrap = previous.paragraph == field.paragraph and field.paragraph in marked
        if all(signs) if is_numbered else any(signs) or not may_wrap:
            parts.append([])
        parts[-1] += lines[at]
    return parts


def _leading(record: list[_Field], text: str, translations: Container[str]) -> set[str]:
    """The translations and comments that stand above their text: they open the record or a paragraph with a text."""
    leading: set[str] = set()
    paragraph: int | None = None  # that of the last text
    waiting: list[_Field] = []
    for field in record:
        if field.marker == text:
            opening = (it for it in waiting if paragraph is None or paragraph < it.paragraph == field.paragraph)
            leading.update(it.marker for it in opening)
            paragraph, waiting = field.paragraph, []
        elif field.marker in translations or field.marker in _COMMENTS:
            waiting.append(field)
    return leading - {field.marker for field in waiting}


def _record(fields: list[_Field], tiers: tuple[str | None, ...], languages: dict[str, str]) -> GlossedRecord | None:
    """None for what is no sentence, such as a title or a silent stretch of a recording."""
    fields = [field for field in fields if field.value.strip()]
    texts = [field for field in fields if field.marker == tiers[0]]
    if not texts:
        if orphan := next((field for field in fields if field.marker in (*tiers, *languages)), None):
            raise InputError(f"This record has \\{orphan.marker} but no text (\\{tiers[0]}).", orphan.line)
        return None
    for field in fields:
        if len(field.value) + len(field.marker) + 2 > MAX_LINE_CHARACTERS:
            raise InputError(TOO_LONG, field.line)
        if field.marker == tiers[0] and any(name in _TIERS for name in re.findall(r"\s\\(\w+)\s", field.value)):
            raise InputError("Each Toolbox marker must start a line of its own.", field.line)
    words: list[GlossedWord] = []
    is_whole = True
    for bundle in _bundles(fields, tiers):
        found, fits = aligned(*bundle)
        words, is_whole = words + found, is_whole and fits

    def value(marker: str | None) -> str:
        return " ".join(field.value for field in fields if field.marker == marker)

    comments = [(_COMMENTS[field.marker], field.value) for field in fields if field.marker in _COMMENTS]
    return GlossedRecord(
        line=texts[0].line,
        id="",
        words=words,
        translations=[(language, value(marker)) for marker, language in languages.items()],
        comments=comments if is_whole else [*comments, ("gloss", value(tiers[2]))],
        notes=[] if is_whole else [UNPLACED],
        is_segmented=not value(tiers[1]) and mirrors_its_gloss(words),
    )


def _bundles(fields: list[_Field], tiers: tuple[str | None, ...]) -> list[list[str]]:
    """The text, morphemes and glosses of each wrapped line; of the whole record, if the lines do not take turns."""
    bundles: list[dict[str | None, str]] = []
    for field in fields:
        if field.marker == tiers[0]:
            bundles.append({})
        if field.marker in tiers:
            if not bundles or field.marker in bundles[-1]:
                return [[" ".join(it.value.strip() for it in fields if it.marker == tier) for tier in tiers]]
            bundles[-1][field.marker] = field.value
    return [[bundle.get(tier, "") for tier in tiers] for bundle in bundles]


def to_toolbox(sentence: Sentence) -> str:
    """A glossed sentence as text that reads back with its spelling, and with each gloss under its word."""
    columns: list[GlossedWord] = []
    for previous, word in zip([None, *sentence.words], sentence.words, strict=False):
        column = _column(word)
        is_attached = previous and "SpaceAfter=No" in previous.misc and (previous.is_punctuation or word.is_punctuation)
        if is_attached and not (column.gloss and columns[-1].gloss):
            last = columns.pop()
            column = GlossedWord(
                last.text + column.text, last.gloss or column.gloss, last.morphemes or column.morphemes
            )
        columns.append(column)
    tiers = {"tx": [it.text for it in columns]}
    if any(count_breaks(it.text + it.morphemes) for it in columns):  # or hyphens in the text might be taken for breaks
        tiers["mb"] = [it.morphemes or NO_GLOSS for it in columns]
    if any(it.gloss for it in columns):
        tiers["ge"] = [it.gloss or NO_GLOSS for it in columns]
    widths = [max(map(len, cells)) for cells in zip(*tiers.values(), strict=True)]
    lines = {marker: "  ".join(map(str.ljust, cells, widths)) for marker, cells in tiers.items()}
    is_english = f"# text_en = {sentence.translation}" in sentence.comments
    fields = {"ref": sentence.id, **lines, "fe" if is_english else "fn": sentence.translation}
    return "\n".join(f"\\{marker} {value.rstrip()}" for marker, value in fields.items() if value.strip())


def _column(word: Word) -> GlossedWord:
    form = "_".join(word.form.split())  # a space would part it from its gloss
    morphemes = next((item[5:] for item in word.misc.split("|") if item.startswith("MSeg=")), form.strip(BREAKS))
    return GlossedWord(form, word.gloss, "" if word.is_punctuation else "_".join(morphemes.split()))
