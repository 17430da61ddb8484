"""Interlinear texts that FieldWorks Language Explorer (FLEx) and ELAN export as .flextext."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from xml.etree.ElementTree import Element
from xml.parsers import expat

from ssud_core.base.settings import MAX_LINE_CHARACTERS
from ssud_core.errors import InputError
from ssud_core.io.characters import visible
from ssud_core.io.glossed.records import NO_GLOSS, GlossedRecord, GlossedWord, is_english, one_word
from ssud_core.io.source import Source
from ssud_core.io.typed.glosses import BREAKS
from ssud_core.syntax.spacing import usual_gaps

_CHUNK_BYTES = 1 << 16
_DEEPEST = 50
_BREAK_BEFORE = {"suffix": "-", "enclitic": "="}
_BREAK_AFTER = {"prefix": "-", "proclitic": "="}


class _Phrases:
    """Builds one phrase at a time. ElementTree's own parser would know no lines, and would accept a DTD."""

    def __init__(self) -> None:
        self.ready: list[GlossedRecord] = []
        self._open = [Element("")]
        self._lines: list[int] = []
        self._text = Element("")
        self._texts = self._phrases = 0
        self.parser = expat.ParserCreate("utf-8")
        self.parser.buffer_text = True
        self.parser.StartDoctypeDeclHandler = self._refuse
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self._characters

    def _refuse(self, *_: object) -> None:
        message = "The XML has a DTD (<!DOCTYPE …>), which FLEx never writes. Remove it, or export the text again."
        raise InputError(message, self.parser.CurrentLineNumber)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if len(self._open) > _DEEPEST:
            raise InputError("The XML is nested more deeply than FLEx writes it.", self.parser.CurrentLineNumber)
        self._open.append(Element(tag, attributes))
        self._lines.append(self.parser.CurrentLineNumber)
        if tag == "interlinear-text":
            self._text, self._texts, self._phrases = self._open[-1], self._texts + 1, 0

    def _characters(self, text: str) -> None:
        for element in self._open[-2:]:  # an item's text may stand in <run> elements
            if element.tag == "item":
                element.text = ((element.text or "") + text)[: MAX_LINE_CHARACTERS + 1]

    def _end(self, _: str) -> None:
        element, line = self._open.pop(), self._lines.pop()
        if self._open[-1].tag != "phrases":  # some versions of FLEx call a phrase <word>
            self._open[-1].append(element)
            return
        self._phrases += 1
        title = _item(self._text, "title-abbreviation") or _item(self._text, "title") or f"text{self._texts}"
        if record := _record(element, line, f"{title}-{_item(element, 'segnum') or self._phrases}"):
            self.ready.append(replace(record, comments=[("title", _item(self._text, "title")), *record.comments]))


def read_flex(source: Source) -> Iterator[GlossedRecord | InputError]:
    """XML cannot be read beyond a fault, but the phrases before it are."""
    phrases = _Phrases()
    with source.open() as file:
        is_last = False
        while not is_last:
            chunk = file.read(_CHUNK_BYTES)
            is_last = not chunk
            try:
                phrases.parser.Parse(chunk, is_last)
            except expat.ExpatError as error:
                yield from phrases.ready
                cause = "the file is cut off" if is_last else expat.ErrorString(error.code)
                yield InputError(
                    f"The XML is broken ({cause}), so nothing after this is read. Export the text again.", error.lineno
                )
                return
            yield from phrases.ready
            phrases.ready.clear()


def _items(element: Element, kind: str) -> list[tuple[str, str]]:
    """The values that are not empty, each with its writing system."""
    items = (item for item in element.findall("item") if item.get("type") == kind)
    return [(item.get("lang", ""), text) for item in items if (text := visible(item.text or ""))]


def _item(element: Element, kind: str, system: str | None = None) -> str:
    """In that writing system or else in English, if there is a choice."""
    items = _items(element, kind)
    return min(items, key=lambda item: (item[0] != system, not is_english(item[0])), default=("", ""))[1]


def _record(phrase: Element, line: int, name: str) -> GlossedRecord | None:
    """None for an empty phrase. One that was never split into words has only its own text."""
    elements = phrase.findall("words/word")
    # The text's own writing system is the one that every word has. Its punctuation has no other.
    systems = Counter(system for it in elements for kind in ("txt", "punct") for system, _ in _items(it, kind))
    system = max(systems, key=systems.__getitem__, default=None) or next(iter(_items(phrase, "txt")), [""])[0]
    words = [word for element in elements for word in _words(element, system) if word.text]
    text = _item(phrase, "txt", system)
    if not words and not text:
        return None
    comments = [("speaker", phrase.get("speaker", ""))]
    comments += [("literal", value) for _, value in _items(phrase, "lit")]
    comments += [("note", value) for _, value in _items(phrase, "note")]
    return GlossedRecord(
        line=line,
        id=name,
        words=_spaced(words, text) if words else list(map(GlossedWord, text.split())),
        translations=_items(phrase, "gls"),
        comments=comments,
        is_split=bool(words),
    )


def _words(element: Element, system: str) -> list[GlossedWord]:
    """FLEx keeps all the marks between two words as one item, with any space among them."""
    if marks := _item(element, "punct"):
        return list(map(GlossedWord, marks.split()))
    return [_word(element, system)]


def _word(element: Element, system: str) -> GlossedWord:
    """The gloss goes morpheme by morpheme, unless only the whole word has a full one."""
    forms, glosses = [], []
    for morph in element.findall("morphemes/morph"):
        form, kind = _item(morph, "txt", system) or _item(morph, "cf", system), morph.get("type", "")
        before = form[0] if form.startswith(tuple(BREAKS)) else _BREAK_BEFORE.get(kind, "")
        after = form[-1] if form.endswith(tuple(BREAKS)) else _BREAK_AFTER.get(kind, "")
        forms.append(before + form.strip(BREAKS) + after)
        glosses.append(before + (_item(morph, "gls").strip(BREAKS) or NO_GLOSS) + after)
    gloss, whole = one_word(glosses), _item(element, "gls")
    if whole and (not gloss or NO_GLOSS in gloss):
        gloss = whole
    text = _item(element, "txt", system) or one_word(forms)
    # FLEx can make one word of a phrase, and CoNLL-U has no plain space inside a word.
    return GlossedWord(text.replace(" ", "\u00a0"), gloss, one_word(forms), whole)


def _spaced(words: list[GlossedWord], text: str) -> list[GlossedWord]:
    """As in the phrase's own text, which older exports lack."""
    forms, gaps, rest = [word.text for word in words], [], text
    for form in forms:
        if not rest.startswith(form.replace("\u00a0", " ")):
            gaps = [*map(bool, usual_gaps(forms)[1:]), True]
            break
        gaps.append(rest[len(form) :].startswith(" "))
        rest = rest[len(form) :].lstrip()
    return [replace(word, spaced=gap) for word, gap in zip(words, gaps, strict=True)]
