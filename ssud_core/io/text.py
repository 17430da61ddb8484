"""From typed text to sentences of words."""

import difflib
import functools
import itertools
import re
import threading
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ssud_core.base.settings import MAX_LINE_CHARACTERS
from ssud_core.errors import InputError, SettingError, excerpt, first_line
from ssud_core.io.notation import Role, find_notation
from ssud_core.sentence import Sentence, Word

_STRAIGHT = str.maketrans("‘’‚‛ʼ“”„‟", "'''''\"\"\"\"")
_JOINERS = "\u200c\u200d"
_FULL_STOP = re.compile(r"[.?!。？！؟।]+")
_CLOSERS = frozenset("\"')]»」』")
# spaCy's time grows with the square of the length of an unbroken string.
_MAX_WORD_CHARACTERS = 500
_tokenizer_lock = threading.Lock()


@dataclass(frozen=True)
class _Token:
    start: int
    stop: int
    """Where it stands in the line, notation included."""
    form: str
    spaced: bool


def read_lines(
    lines: Iterable[tuple[int, str]], *, lang: str = "en", one_per_line: bool = False
) -> Iterator[Sentence | InputError]:
    """A line break always ends a sentence. A line that cannot be read is yielded as its error."""
    for number, line in lines:
        try:
            yield from _read_line(line, number, lang, one_per_line)
        except InputError as error:
            yield error


def read_text(text: str, *, lang: str = "en", one_per_line: bool = False) -> list[Sentence]:
    """The sentences of a short text: at least one, or an error."""
    sentences = [
        sentence for line in re.split(r"\r\n?|\n", text) for sentence in _read_line(line, None, lang, one_per_line)
    ]
    if not sentences:
        raise InputError("There is no sentence to parse: the text is empty.")
    return sentences


def variants_of(text: str) -> list[str]:
    """The further sentences that optional words and choices in a text stand for."""
    return [other for line in text.splitlines() for _, other in find_notation(_visible(line)).others]


def with_words(sentence: Sentence, edited: Sequence[tuple[str, str | None]]) -> Sentence:
    """A typed sentence with the words and tags that the user chose. Words that stay keep their notation."""
    edited = [(form, tag) for raw, tag in edited if (form := _visible(raw))]
    if not edited:
        raise InputError("There is no sentence to parse: every word was removed.")
    forms = [form for form, _ in edited]
    matcher = difflib.SequenceMatcher(None, sentence.forms, forms, autojunk=False)
    kept = {new + i: sentence.words[old + i] for old, new, size in matcher.get_matching_blocks() for i in range(size)}
    # If the words were only split or joined, the text still says where the spaces are.
    rest, is_respaced = sentence.text, "".join(sentence.forms) == "".join(forms)
    words = []
    for position, (form, tag) in enumerate(edited):
        word = replace(kept.get(position) or Word(form, read_as=form.translate(_STRAIGHT)), upos=tag)
        if is_respaced and rest.startswith(form):
            rest = rest.removeprefix(form)
            word = replace(word, misc="SpaceAfter=No" if rest[:1].strip() else "_")
            rest = rest.lstrip()
        elif position + 1 < len(forms) and forms[position + 1] in ".,;:?!":
            word = replace(word, misc="SpaceAfter=No")
        words.append(word)
    return Sentence(tuple(words), typed=sentence.typed, notes=sentence.notes)


def _visible(line: str) -> str:
    """Without invisible characters, with single spaces and composed accents."""
    kept = (
        char
        for char in line
        if char.isspace() or char in _JOINERS or unicodedata.category(char) not in ("Cc", "Cf", "Cs")
    )
    # Joiners matter inside Persian words and emoji, and nowhere else.
    chunks = (chunk.strip(_JOINERS) for chunk in "".join(kept).split())
    return unicodedata.normalize("NFC", " ".join(filter(None, chunks)))


@functools.cache
def _tokenizer(lang: str) -> Any:
    import spacy

    try:
        tokenizer: Any = spacy.blank(lang).tokenizer
    except ImportError as error:
        if "E048" not in str(error):  # the language is known, and its own package is missing
            raise SettingError(
                f"Splitting {lang} text into words needs another package: {first_line(error)}"
            ) from error
        tokenizer = spacy.blank("xx").tokenizer
    if lang == "en":  # spaCy takes these for "we'd" and "I'd"
        tokenizer.rules = {form: rule for form, rule in tokenizer.rules.items() if form.lower() not in ("wed", "id")}
    return tokenizer


def _tokens(line: str, roles: list[Role], lang: str) -> list[_Token]:
    places = [place for place, role in enumerate(roles) if role is Role.TEXT]
    text = "".join(line[place] for place in places)
    if not text.strip():
        return []
    with _tokenizer_lock:
        found = _tokenizer(lang)(text.translate(_STRAIGHT))
    spans = []
    for token in found:
        start, stop = token.idx, token.idx + len(token)
        # "So do I." and "plan B." end in a full stop, which spaCy leaves on the letter.
        after_lower_case = token.i > 0 and found[token.i - 1].is_lower
        if re.fullmatch(r"\w\.", token.text) and (stop == len(text) or (token.text == "I." and after_lower_case)):
            spans += [(start, start + 1), (start + 1, stop)]
        elif not token.is_space:
            spans.append((start, stop))
    return [
        _Token(
            places[start],
            places[stop - 1] + 1,
            unicodedata.normalize("NFC", text[start:stop]),
            # Notation can have kept an accent apart from a letter, and CoNLL-U must stay composed.
            text[stop : stop + 1] in ("", " ") or not unicodedata.is_normalized("NFC", text[start : stop + 4]),
        )
        for start, stop in spans
    ]


def _sentence_stops(tokens: list[_Token]) -> Iterator[int]:
    start, ending = 0, False
    for index, token in enumerate(tokens):
        is_stop = bool(_FULL_STOP.fullmatch(token.form)) and not token.form.startswith("..")
        closes = token.form.translate(_STRAIGHT) in _CLOSERS and index > 0 and not tokens[index - 1].spaced
        if ending and not is_stop and not closes and (tokens[index - 1].spaced or not token.form.isascii()):
            # In 'She asked "Why?" and left.' the lower case says that the sentence goes on,
            # unless the writer starts sentences in lower case anyway.
            quoted = not _FULL_STOP.fullmatch(tokens[index - 1].form)
            goes_on = token.form[0].islower() and (quoted or not tokens[start].form[0].islower())
            if not goes_on and token.form not in ",;:":
                yield index
                start = index
        ending = is_stop or (ending and closes)
    yield len(tokens)


def _read_line(raw: str, number: int | None, lang: str, one_per_line: bool) -> list[Sentence]:
    if len(raw) > MAX_LINE_CHARACTERS:
        raise InputError(f"A line may have up to {MAX_LINE_CHARACTERS:,} characters. Break this one up.", number)
    line = _visible(raw)
    if not line:
        return []
    if len(longest := max(line.split(), key=len)) > _MAX_WORD_CHARACTERS:
        raise InputError(f"{excerpt(longest)} runs for over {_MAX_WORD_CHARACTERS} characters with no space.", number)
    notation = find_notation(line)
    tokens = _tokens(line, notation.roles, lang)
    if not tokens:
        raise InputError(f"{excerpt(line)} is only notation, with no word for the model to read.", number)
    # What stands between two words goes to the first, up to where notation for the second begins.
    cuts = [0]
    for token, following in itertools.pairwise(tokens):
        gap = range(token.stop, following.start)
        cuts.append(next((place for place in gap if notation.roles[place] is Role.BEFORE), following.start))
    cuts.append(len(line))
    sentences, first = [], 0
    for stop in [len(tokens)] if one_per_line else _sentence_stops(tokens):
        words = tuple(
            Word(
                token.form,
                misc="_" if token.spaced or index == stop - 1 else "SpaceAfter=No",
                read_as=token.form.translate(_STRAIGHT),
                before=line[cuts[index] : token.start].lstrip(),
                after=line[token.stop : cuts[index + 1]].rstrip(),
            )
            for index, token in enumerate(tokens[first:stop], first)
        )
        extent = range(cuts[first], cuts[stop])
        has_notation = any(notation.roles[place] is not Role.TEXT for place in extent)
        sentence = Sentence(
            words, typed=line[extent.start : extent.stop].strip() if has_notation else None, line=number
        )
        if others := [excerpt(other, 120) for place, other in notation.others if place in extent]:
            sentence = sentence.with_notes(
                f"This line stands for more than one sentence. The model read {excerpt(sentence.text, 120)}, "
                f"and not {' or '.join(others[:3])}."
            )
        sentences.append(sentence)
        first = stop
    return sentences
