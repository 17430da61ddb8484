"""Where the sentences of a line begin.

sentencex knows each script's full stops and each language's abbreviations, and is asked about one word at
a time. Given whole lines it never splits inside a quotation, nor before a number or a German "Die".
"""

import functools
import re

import sentencex

from ssud_core.io.characters import straight
from ssud_core.io.typed.spacy_rules import spacy_rules
from ssud_core.syntax.scripts import UNSPACED

ORDINAL_LANGUAGES = frozenset("bs cs da de dsb et eu fi fo hr hsb hu is lb lv nb nn no pl sk sl sr tr".split())
"""Those that write "3." for "third"."""

_ABBREVIATIONS = frozenset(
    "approx appx ca cf ch chap chaps eq eqn eqs esp exx fig figs fn ibid incl pp resp sect sects viz vol vols".split()
)
_ALSO_PLAIN_WORDS = ("fig", "figs", "chap", "chaps", "sect", "sects")
_BEFORE_NUMBERS = _ABBREVIATIONS | frozenset(
    "abb al anm app art bd bsp def est ex exp kap ll max min no nos nr op p par para pt ref refs sec tab tbl "
    "рис табл".split()
)
_NEVER_LAST = frozenset("bzw ca cf dr e.g i.e mr mrs prof vgl vs z.b".split())
_NOUNS_AMONG_STOP_WORDS = ("Tag", "Mal", "Uhr")
_TRAILING_OFF = re.compile(r"(?<=\S)\S+ (?!I\b)[^\Wa-z\d]")
_MARKS = re.compile(r"""(?:[^\w\s"'`()\[\]{}«»‹›「」『』（）《》,*#-]|(?<=[.?!]) (?=[.?!]+(?: |$)))+""")
_CLOSERS = re.compile(
    r"""(?:[)\]}」』）》]|["'»«›‹]+(?![\w(])|(?<=[。？！])["']| (?:[»)\]]|''|-R[RSC]B-)(?= |$)|[.?!])*"""
)


def ends_sentence(text: str) -> bool:
    """Whether it ends in a full stop, question mark or exclamation mark, in any script."""
    bare = text.rstrip().rstrip("\"'’”»」")
    # sentencex lacks the stops of Khmer and Tibetan, and Greek's question mark is a semicolon.
    if re.search("[។།༎]$|[ά-ώ];$", bare[-2:]):
        return True
    return bool(_MARKS.fullmatch(bare[-1:])) and _can_end_sentence(f"word{bare[-1]}", "en")


def keeps_full_stop(word: str, after: str, lang: str) -> bool:
    """Whether the full stop between these is part of the word. In many languages UD sets it apart."""
    return _is_listed_abbreviation(word, after, lang) or (
        lang == "en" and word.isalpha() and _is_shortened(word, after, lang)
    )


def _is_listed_abbreviation(word: str, after: str, lang: str) -> bool:
    """As in "Fig. A" and "no. 2", but not "a fig. It"."""
    if word.lower() in _BEFORE_NUMBERS and re.match(r"[(\[]?(\d|[IVX]{2,}\b|[A-Z]\.?\d)", after):
        return True
    return word.lower() in _NEVER_LAST or (
        lang == "en" and word.lower() in _ABBREVIATIONS and word not in _ALSO_PLAIN_WORDS
    )


def sentence_starts(text: str, lang: str) -> list[int]:
    """The place of each sentence's first character. The first is 0."""
    plain, starts = straight(text), [0]
    for marks in _MARKS.finditer(plain):
        if marks.start() <= starts[-1] or not _can_end_sentence(f"word{marks[0][-1]}", lang):
            continue
        if marks[0].endswith("..") and not _TRAILING_OFF.match(plain, marks.start()):
            continue
        end = closers.end() if (closers := _CLOSERS.match(plain, marks.end())) else marks.end()
        if text[end - 1] == "“" and text[end : end + 1].strip():  # it opens the next sentence
            end -= 1
        if re.match('" ', plain[end + 1 : end + 3]) and plain.count('"', starts[-1], end) % 2:
            end += 2
        start = end + 1 if plain.startswith(" ", end) else end
        before, between = plain[starts[-1] : marks.end()], plain[marks.end() : start]
        if _is_boundary(before, between, plain[start : start + 200], lang):
            starts.append(start)
    return starts


@functools.lru_cache(maxsize=10_000)
def _can_end_sentence(word: str, lang: str) -> bool:
    """`word` has its mark on it."""
    return len(sentencex.segment(lang, f"Some {word} Xyz")) > 1


def _is_boundary(before: str, between: str, after: str, lang: str) -> bool:
    """`before` ends in the mark, and `between` holds the closing quotes and the space."""
    first, following = (re.search(r"[^\W_]+", part) for part in (before, after))
    if not first or not following or after[0] in ",;:":
        return False
    if not between.endswith(" ") and before[-1].isascii() and not UNSPACED.match(following[0]):
        return bool(re.search(r"[a-z]{2}[?!]$", before[-3:])) and following[0].istitle()
    is_quoted = bool(between.strip())
    word = found[1] if (found := re.search(r"(\w[\w.]*)\.$", before[-30:])) else ""
    # In 'She asked "Why?" and left.' the lower case says that the sentence goes on, unless the writer
    # starts sentences in lower case anyway, or a long word stands before the full stop.
    if following[0][0].islower() and before[-1].isascii():
        is_plain_end = len(word) > 4 and word.islower() and following[0] in spacy_rules(lang).stop_words
        if is_quoted or not (first[0][0].islower() or is_plain_end or before[-1] in "?;"):
            return False
    if is_quoted:
        return not after.startswith(("と", "って"))  # the Japanese quotative
    return not word or not _is_shortened(word, after, lang)


def _is_shortened(word: str, after: str, lang: str) -> bool:
    """Whether the full stop after this word only marks an ordinal, an initial or an abbreviation."""
    if _is_listed_abbreviation(word, after, lang):
        return True
    rules = spacy_rules(lang)
    following = found[0] if (found := re.match(r"[^\W\d]+(?![\w.])", after)) else ""
    is_opener = following.istitle() and following.lower() in rules.stop_words  # the likes of "The" and "She"
    if lang in ORDINAL_LANGUAGES and re.fullmatch(r"\d{1,2}(\.\d{1,2})?|[IVX]+", word):
        return not is_opener or len(following) > 3 or following in _NOUNS_AMONG_STOP_WORDS
    if word[-1].isdigit() or is_opener:
        return False
    if len(word) <= 4 and re.match(r"\d+[a-z]?(\.?$|\))", after):  # a number alone is no sentence
        return True
    if len(word) == 1 and word.isupper():
        return (word, lang) != ("I", "en") or bool(re.match(r"[A-Z]\.", after))
    if f"{word}." in rules.exceptions:
        return len(word) > 1 or lang != "en" or word == "v"
    # sentencex lists "me", "ill" and the German "mich", for Maine, Illinois and Michigan.
    is_common = word in rules.stop_words or (lang == "en" and word.isalpha() and word.islower())
    return not (is_common and not after[0].islower()) and not _can_end_sentence(f"{word}.", lang)
