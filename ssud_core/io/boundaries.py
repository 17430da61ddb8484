"""Where the sentences of a line begin.

sentencex knows each script's full stops and each language's abbreviations. Its proposals are checked here
against what it misses: ordinals, the abbreviations of scholarly prose, and a sentence that goes on.
"""

import re

import sentencex

from ssud_core.io.characters import UNSPACED, straight
from ssud_core.io.word_rules import word_rules

ORDINAL_LANGUAGES = frozenset("bs cs da de dsb et eu fi fo hr hsb hu is lb lv nb nn no pl sk sl sr tr".split())
"""Those that write "3." for "third"."""

_ABBREVIATIONS = frozenset(
    "approx appx ca cf ch chap chaps eq eqn eqs esp exx fig figs fn ibid incl pp resp sect sects viz vol vols".split()
)
_WORDS_TOO = ("fig", "figs", "chap", "chaps", "sect", "sects")
_BEFORE_NUMBERS = _ABBREVIATIONS | frozenset(
    "abb anm app art bd bsp def est ex exp kap ll max min no nos nr op p par para pt ref refs sec tab tbl".split()
)
# sentencex never splits inside these, and so misses every boundary of a long quotation.
_ENCLOSING = str.maketrans(dict.fromkeys('"()[]{}«»‹›「」『』（）《》', " "))
_ENDING = re.compile(
    r"""(?:[)\]}」』）》]|["'»«›‹]+(?![\w(])|(?<=[。？！])["']| [»)\]](?= |$)| (?:''|-R[RSC]B-)|[.?!])*"""
)


def is_abbreviation(word: str, lang: str) -> bool:
    """Whether a full stop after this word belongs to it. "Fig." has one, and "a fig." does not."""
    return lang == "en" and word.lower() in _ABBREVIATIONS and word not in _WORDS_TOO


def sentence_starts(text: str, lang: str) -> list[int]:
    """The place of each sentence's first character. The first is 0."""
    plain = straight(text)
    bare = re.sub(r"(?<!\w)'|'(?!\w)", " ", plain.translate(_ENCLOSING))
    starts = [0]
    for found in sentencex.get_sentence_boundaries(lang, bare)[:-1]:
        stop = found["start_index"] + len(found["text"].rstrip())
        ending = _ENDING.match(plain, stop)
        end = ending.end() if ending else stop
        if end < len(text) and text[end - 1] == "“" and text[end] != " ":  # it opens the next sentence
            end -= 1
        start = end + plain.startswith(" ", end)
        if stop > starts[-1] and _is_boundary(plain[starts[-1] : stop], plain[stop:start], plain[start:], lang):
            starts.append(start)
    return starts


def _is_boundary(before: str, between: str, after: str, lang: str) -> bool:
    first, following = (re.search(r"[^\W_]", part) for part in (before, after))
    if not first or not following or after[0] in ",;:":
        return False
    if not between.endswith(" ") and before[-1].isascii() and not UNSPACED.match(following[0]):
        return False
    # In 'She asked "Why?" and left.' the lower case says that the sentence goes on,
    # unless the writer starts sentences in lower case anyway.
    if following[0].islower() and (between.strip() or not first[0].islower()) and before[-1].isascii():
        return False
    if between.strip() and re.match("[とっ]", after):  # the Japanese quotative
        return False
    word = re.search(r"[\w.]*$", before[-30:].removesuffix("."))
    if between.strip() or not before.endswith(".") or not word:
        return True
    return not _is_shortened(word[0], after, lang)


def _is_shortened(word: str, after: str, lang: str) -> bool:
    if word.lower() in _BEFORE_NUMBERS and re.match(r"[(\[]?(\d|[IVX]{2,}\b|[A-Z]\.?\d)", after):
        return True
    if lang in ORDINAL_LANGUAGES and re.fullmatch(r"\d{1,2}(\.\d{1,2})?|[IVX]+", word):
        return True
    return is_abbreviation(word, lang) or (len(word) > 1 and f"{word}." in word_rules(lang).exceptions)
