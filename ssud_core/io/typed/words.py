"""Splitting one sentence into words."""

import functools
import importlib.util
import re
import threading
import unicodedata
from collections.abc import Callable, Iterable
from typing import Any

from ssud_core.errors import InputError, SettingError, excerpt
from ssud_core.io.characters import NO_BREAK
from ssud_core.io.typed.boundaries import keeps_full_stop
from ssud_core.io.typed.spacy_rules import SpacyRules, spacy_rules
from ssud_core.sentence import looks_like_punctuation
from ssud_core.syntax.scripts import HAN, KANA

Span = tuple[int, int]

CHINESE = ("zh", "cmn", "yue", "wuu", "nan", "hak", "lzh")
_DICTIONARY_PACKAGES = {"ko": "natto", "th": "pythainlp", "vi": "pyvi"}
# The time for a string with no space grows with the square of its length.
_MAX_WORD_CHARACTERS = 500
_LONGEST_MEAN_WORD = 4
_PENN_BRACKET = r"-[LR][RSC]B-|-[lr][rsc]b-"
_ALWAYS_APART = re.compile(rf"({_PENN_BRACKET}|[\[\]]|[۔؟،؛।॥։።。]|(?<=\w)[!?](?=[A-Z][a-z]+$))")
_SYLLABLE = re.compile(rf"{_PENN_BRACKET}|\d+(?:[.,:{NO_BREAK}]\d+)+|[^\W{HAN}{KANA}]+|…+|—+|\.+|\S")
_lock = threading.Lock()


def split_words(text: str, lang: str) -> list[Span]:
    """By the language's rules. Chinese and Japanese that the user has spaced keep those words."""
    if lang in (*CHINESE, "ja") and _is_spaced(text):
        return split_at_spaces(text, punctuation_apart=True)
    if lang in CHINESE:
        return [found.span() for found in _SYLLABLE.finditer(text)]
    if segmenter := _segmenter(lang):
        with _lock:
            return _spans(text, segmenter(text))
    rules = spacy_rules(lang)
    pieces = [piece for chunk in _chunks(text) for part in _parts(chunk, rules) for piece in _split(part, rules)]
    return _with_full_stops(text, _spans(text, pieces), lang)


def split_at_spaces(text: str, *, punctuation_apart: bool = False) -> list[Span]:
    """An apostrophe always stays on its word: in a transcription it is a letter."""
    chunks = _chunks(text)
    return _spans(
        text, (piece for chunk in chunks for piece in _punctuation_apart(chunk)) if punctuation_apart else chunks
    )


def _chunks(text: str) -> list[str]:
    chunks = list(filter(None, text.split(" ")))
    if len(longest := max(chunks, key=len, default="")) > _MAX_WORD_CHARACTERS:
        raise InputError(f"{excerpt(longest)} runs for over {_MAX_WORD_CHARACTERS} characters with no space.")
    return chunks


def _spans(text: str, pieces: Iterable[str]) -> list[Span]:
    spans, stop = [], 0
    for piece in filter(None, map(str.strip, pieces)):
        start = text.index(piece, stop)
        spans.append((start, stop := start + len(piece)))
    return spans


def _is_spaced(text: str) -> bool:
    """Spaces round numbers and Latin words are only typography, and so is one between clauses."""
    letters = f"[{HAN}{KANA}]"
    runs = re.findall(f"{letters}+", text)
    has_space = re.search(f"{letters} (?:{letters}|[。，、？！.,?!])", text)
    return bool(has_space) and sum(map(len, runs)) <= _LONGEST_MEAN_WORD * len(runs)


def _punctuation_apart(chunk: str) -> list[str]:
    if looks_like_punctuation(chunk):
        return [chunk]
    inside = [place for place, char in enumerate(chunk) if char in "'-" or not looks_like_punctuation(char)]
    start, stop = inside[0], inside[-1] + 1
    return [*chunk[:start], *re.split("([，、。；：？！])", chunk[start:stop]), *re.findall(r"\.+|.", chunk[stop:])]


@functools.cache
def _segmenter(lang: str) -> Callable[[str], list[str]] | None:
    """For the languages that take a dictionary to split."""
    if lang == "ja":
        return _japanese()
    if lang in _DICTIONARY_PACKAGES and importlib.util.find_spec(_DICTIONARY_PACKAGES[lang]):
        import spacy

        tokenizer: Any = spacy.blank(lang).tokenizer
        return lambda text: [token.text for token in tokenizer(text)]
    if lang == "th":
        raise _missing_package("Thai", "pip install pythainlp")
    return None


def _japanese() -> Callable[[str], list[str]]:
    try:
        import sudachipy

        tokenizer = sudachipy.Dictionary().tokenizer(mode="A")  # the short units, as in UD
    except ImportError as error:
        raise _missing_package("Japanese", 'pip install ".[ja]" in the project\'s folder') from error
    # Sudachi takes up to 48 kB at a time.
    return lambda text: [word.surface() for part in re.findall(".{1,4000}", text) for word in tokenizer.tokenize(part)]


def _missing_package(language: str, remedy: str) -> SettingError:
    return SettingError(
        f"Splitting {language} into words needs another package: {remedy}. Or put spaces between the words "
        "and use them as they are (--spaces)."
    )


def _parts(chunk: str, rules: SpacyRules) -> list[str]:
    return [chunk] if "://" in chunk and rules.is_url(chunk) else list(filter(None, _ALWAYS_APART.split(chunk)))


def _split(text: str, rules: SpacyRules) -> list[str]:
    if re.fullmatch(_PENN_BRACKET, text):
        return [text]
    # spaCy cuts at any space, so the one inside 26 000 passes for a digit.
    spans = rules.spans(re.sub(f"[{NO_BREAK}]", "0", text))
    return _with_whole_characters(text[start:stop] for start, stop in spans)


def _with_whole_characters(pieces: Iterable[str]) -> list[str]:
    """The rules can part a letter from its accent, and break up an emoji of several parts."""
    joined: list[str] = []
    for piece in pieces:
        is_mark = unicodedata.category(piece[0])[0] == "M" or piece[0] == "\u200d" or "🏻" <= piece[0] <= "🏿"
        if joined and (is_mark or joined[-1].endswith("\u200d")):
            joined[-1] += piece
        else:
            joined.append(piece)
    return joined


def _with_full_stops(text: str, spans: list[Span], lang: str) -> list[Span]:
    """The rules take the full stop off "Fig. 2", and leave it on "So do I." and the German "Es war 1911."."""
    last = max((stop for start, stop in spans if not looks_like_punctuation(text[start:stop])), default=0)
    words: list[Span] = []
    for start, stop in spans:
        follows_word = text[start:stop] == "." and stop < last and words and words[-1][1] == start
        if follows_word and keeps_full_stop(text[slice(*words[-1])], text[stop : stop + 30].lstrip(), lang):
            words[-1] = (words[-1][0], stop)
        elif (
            stop == last and re.fullmatch(r"(\w|[\d.,]*\d)\.", text[start:stop]) and not re.search("[.?!]", text[stop:])
        ):
            words += [(start, stop - 1), (stop - 1, stop)]
        else:
            words.append((start, stop))
    return words
