"""Linguists' notation in a typed line: what is shown, but not given to the model."""

import re
from collections import Counter
from dataclasses import dataclass, field
from enum import Enum, auto

from ssud_core.io.typed.boundaries import ORDINAL_LANGUAGES
from ssud_core.io.typed.spacy_rules import spacy_rules
from ssud_core.syntax.scripts import HAN, KANA

_PLAIN_STARS = str.maketrans(dict.fromkeys("∗＊⁎✱", "*"))
_ROMAN = r"(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3})"
_ENCLOSED = rf"\((?:\d{{1,3}}(?:[.-]\d+)?\.?[a-z]?|[a-zA-H]|{_ROMAN}|{_ROMAN.upper()})['′’]*\)|\[\d{{1,3}}[a-z]?\]"
# A letter counts unless it starts "z. B." or "p. 5".
_LETTER = rf"[a-z]['′’]*(?:\)|\.(?! (?!{_ROMAN}\.|I\.)[^\W\d]\. )(?<!p\.))"
_UNENCLOSED = rf"(?:(?:\d{{1,3}}[a-z]?|{_ROMAN})['′’]*[.)](?<!i\.(?= e\. ))|{_LETTER})(?=\s|$|[*?#%]+\w)"
_NUMBER = re.compile(rf"\s*(?:(?:{_ENCLOSED}|{_UNENCLOSED})\s*)+")
_BARE_NUMBER = re.compile(r"(?:\d{1,3}(?:\.\d\d?)?[a-z]?|[A-H][.)]) (?=([A-Z][a-z]*\b(?!\.)|))")
_MONTH = r"(?:Jan|Jän|Feb|März|April|Mai|Ju[nl]i|August|Sept|Okt|Nov|Dez)(?:[a-z]*(?:ar|er))?\b"
_MARK = r"(?:[*?%✓√✗]|#(?!\d))+"
_FIRST_JUDGEMENT = re.compile(rf"\s*(?:\({_MARK}\)|{_MARK})\s*(?=[\w\[({{\"'“‘„«¿¡])")
_LATER_JUDGEMENT = re.compile(r"(?<![^\s\[])(?:[*?]+(?=[^\W\d]|\[)|(?<=[.?!] )[#%](?=[A-Z]))")
SUBSCRIPT = r"(?:_\{[^{}\s]{1,12}\}|_\*?(?:[i-n]|\d)(?:/[*?]*(?:[i-n]|\d))*(?!\w)|[ᵢⱼₖₗₘₙ₀-₉]+(?!\w))"
INDEX = re.compile(rf"(?<=[\w\]]){SUBSCRIPT}")
_SILENT = re.compile(
    rf"(?:^|\s|(?<=\[))(?:(?:_+|∅|Ø|t|PRO){SUBSCRIPT}?|(?:e|pro|Op|_*){SUBSCRIPT})(?![\w'’-])"
    rf"|(?<=[{HAN}{KANA}])t{SUBSCRIPT}"
    rf"|\s?\[(?:e|ec|pro|Op|)\s?\]{SUBSCRIPT}?(?!\w)"
)
_SILENT_IN_BRACKETS = re.compile(r"\s*(?:e|pro|Op)(?=\s*\])|\s*(?:e|pro|Op)(?= )")
_TRACE_OR_WORD = ("t", "PRO", "Ø")
_BEFORE_A_NOUN = re.compile(r"(?i)\b(?:an?|the|my|your|our|their|its|every|letter|time)$")
_AFTER_A_LETTER = re.compile(r"(?i) ?[=<>]| (?:tests?|values?|statistics?|scores?|distributions?|shirts?|cells?)\b")
_FORMULA = re.compile(r"(?<!\w)(?!(?:I|He|It|We|Me|My|Us)[₀-₉])(?:[A-Z][a-z]?[₀-₉]*){1,8}(?<=[₀-₉])$")
_CATEGORY = (
    "SBAR|SQ|RC|SC|Det|DET|Adj|ADJ|Adv|ADV|Aux|AUX|Comp|Conj|Neg|Infl|INFL|Prep|Pron|PRON|Num|Deg|Agr|Asp|Spec|Poss|Foc"
    "|Quant|Prt|Nom|Pred|Noun|NOUN|Verb|VERB|DT|NNS?|VB[DGNZ]?|JJ|RB|MD|[SNVCTDPQ]"
)
_LABEL = rf"(?:(?:[A-Z][A-Za-z]{{0,4}}P|[a-z]P|{_CATEGORY})(?:-[A-Z]{{3}})?\d?['′’°⁰]?|[AIv]['′’°⁰])"
BRACKET = re.compile(
    rf"\[(?P<label>(?:[_.]?{_LABEL}{SUBSCRIPT}?|[_.][AIv]|_\{{[^{{}}]{{1,12}}\}})(?:\s+|(?=\[)))?"
    rf"|\](?P<closing>_?{_LABEL}(?!\w))?"
)
_LABEL_OR_WORD = re.compile(r"(?:[AIv]|Art|Mod|Part|Top) (?=[^\s\[\]]+\s*\])")
_EDITORIAL = re.compile(r"\[(?:sic!?|[A-Z]{3,}|\W+|\d+)\]|\[\w\]\w")
_OPTIONAL = re.compile(r"(?<![^\s\[])([*?#%]*\([*?#%]*)([^\W\d_]+(?: [^\W\d_]+)?)(\))(?!\w)")
_CHOICES = (
    re.compile(r"(\{\s*[*?#%]*)([^{}/,]+?)(\s*[/,][^{}]+\})"),
    re.compile(r"(?<!\S)()([^\W\d_]+)((?:/[*?]+[^\W\d_]+)+)"),
    re.compile(r"(?<!\S)([*?]+)([^\W\d_]+)((?:/[*?]*[^\W\d_]+)+)"),
)


class Role(Enum):
    TEXT = auto()
    BEFORE = auto()
    """Notation that belongs to the next word."""
    AFTER = auto()


@dataclass
class Notation:
    roles: list[Role]
    """One for each character of the line."""
    brackets: list[tuple[int, int]] = field(default_factory=list)
    """The places of each "[" and its "]", whether they are notation or punctuation."""
    variants: list[tuple[int, str]] = field(default_factory=list)
    """Further lines that this one stands for, each with the place where it branches off."""
    maybe_words: list[tuple[int, str]] = field(default_factory=list)
    """What was set aside although it may be a word, or part of one, each with its place."""

    def mark(self, span: tuple[int, int], role: Role) -> None:
        for place in range(*span):
            if self.roles[place] is Role.TEXT:
                self.roles[place] = role

    def has_any(self, start: int, stop: int) -> bool:
        return any(role is not Role.TEXT for role in self.roles[start:stop])


def number_of(line: str) -> str:
    """The example number that a line starts with, and the space after it."""
    return found[0] if (found := _NUMBER.match(line)) else ""


def opening_of(line: str) -> str:
    """The number and the judgement that a line starts with."""
    number = number_of(line)
    found = _FIRST_JUDGEMENT.match(line.translate(_PLAIN_STARS), len(number))
    return line[: found.end()] if found else number


def judgement_of(line: str) -> str:
    """The * or ? that a line starts with, after any number."""
    return opening_of(line).removeprefix(number_of(line)).strip()


def no_notation(line: str) -> Notation:
    return Notation([Role.TEXT] * len(line), [(left.start(), right.start()) for left, right in _pairs(line)])


def find_notation(typed: str, lang: str = "en") -> Notation:
    notation, line = no_notation(typed), typed.translate(_PLAIN_STARS)
    pairs = _pairs(line)
    _mark_labels(line, pairs, notation)
    _mark_silent(line, notation)
    _mark_indices(line, notation)
    start = _mark_opening(line, lang, notation)
    _mark_bare_brackets(line, [pair for pair in pairs if pair[0].start() >= start], notation)
    _mark_alternatives(line, notation)
    for found in _LATER_JUDGEMENT.finditer(line):
        notation.mark(found.span(), Role.BEFORE)
    return notation


def _mark_opening(line: str, lang: str, notation: Notation) -> int:
    """A "5." is an example's number, or the ordinal of "5. května". A bare "5" needs a "Who" or a star."""
    opening = opening_of(line)
    if ordinal := re.search(r"(?<!\S)\d+\. $", opening):
        rest = line[len(opening) :]
        if lang in ORDINAL_LANGUAGES and (rest[:1].islower() or re.match(_MONTH, rest)):
            opening = opening[: ordinal.start()]
        elif lang in ORDINAL_LANGUAGES or ordinal.start() or rest[:1].islower():
            notation.maybe_words.append((ordinal.start(), ordinal[0].strip()))
    elif not opening and (bare := _BARE_NUMBER.match(line)):
        judgement = _FIRST_JUDGEMENT.match(line, bare.end())
        if (judgement and "%" not in judgement[0]) or (
            lang == "en" and bare[1].lower() in spacy_rules(lang).stop_words
        ):
            opening = line[: (judgement or bare).end()]
            notation.maybe_words.append((0, bare[0].strip()))
    notation.mark((0, len(opening)), Role.BEFORE)
    return len(opening)


def _mark_silent(line: str, notation: Notation) -> None:
    """A bare "t" or "PRO" is a word where its neighbours say so, and otherwise a trace."""
    is_technical = notation.has_any(0, len(line)) or bool(re.search(r"\w_[i-n{]|[ᵢⱼₖ]", line))
    for found in _SILENT.finditer(line):
        start, stop = found.span()
        if found[0].strip() in _TRACE_OR_WORD:
            if _BEFORE_A_NOUN.search(line[max(0, start - 10) : start]) or _AFTER_A_LETTER.match(line, stop):
                continue
            if not is_technical and line[start - 1 : start] != "[":
                notation.maybe_words.append((stop - 1, found[0].strip()))
        notation.mark((start, stop), Role.AFTER)


def _mark_indices(line: str, notation: Notation) -> None:
    """A digit that no other word shares may be part of a name. That of CO₂ is."""
    indices = {found: _FORMULA.search(line, max(0, found.start() - 30), found.end()) for found in INDEX.finditer(line)}
    uses = Counter(found[0] for found, formula in indices.items() if not formula)
    for found, formula in indices.items():
        if formula and not (formula[0].istitle() and uses[found[0]]):  # "Al₁ likes himself₁"
            continue
        if uses[found[0]] == 1 and found[0][-1].isdigit() and not notation.has_any(*found.span()):
            notation.maybe_words.append((found.start(), found[0]))
        notation.mark(found.span(), Role.AFTER)


_Pair = tuple[re.Match[str], re.Match[str]]


def _pairs(line: str) -> list[_Pair]:
    """Matched square brackets with their labels, inner pairs first."""
    opened, pairs = [], []
    for found in BRACKET.finditer(line):
        if found[0].startswith("["):
            opened.append(found)
        elif opened:
            pairs.append((opened.pop(), found))
    return pairs


def _mark_labels(line: str, pairs: list[_Pair], notation: Notation) -> None:
    """A pair with a label or an index at either end is notation."""
    has_labels = any(opening["label"] for opening, _ in pairs)
    for opening, closing in pairs:
        label = None if opening["label"] or not has_labels else _LABEL_OR_WORD.match(line, opening.end())
        if label:  # "[A old]" beside "[N man]", or else "[A man]"
            notation.maybe_words.append((label.start(), label[0].strip()))
        if label or opening["label"] or closing["closing"] or INDEX.match(line, closing.end()):
            notation.mark((opening.start(), (label or opening).end()), Role.BEFORE)
            notation.mark(closing.span(), Role.AFTER)
        if (silent := _SILENT_IN_BRACKETS.match(line, opening.end())) and not _EDITORIAL.match(line, opening.start()):
            notation.mark(silent.span(), Role.AFTER)


def _mark_bare_brackets(line: str, pairs: list[_Pair], notation: Notation) -> None:
    """A bare pair is punctuation, unless it holds notation or stands inside a pair that is notation."""
    inside_until = 0
    for opening, closing in sorted(pairs, key=lambda pair: pair[0].start()):
        is_inside = opening.start() < inside_until and not _EDITORIAL.match(line, opening.start())
        if is_inside or notation.has_any(opening.start(), closing.end()):
            notation.mark(opening.span(), Role.BEFORE)
            notation.mark(closing.span(), Role.AFTER)
            inside_until = max(inside_until, closing.start())


def _mark_alternatives(line: str, notation: Notation) -> None:
    """Optional words are read, and so is the first of several choices."""
    number = len(number_of(line))
    for pattern in (_OPTIONAL, *_CHOICES):
        for found in pattern.finditer(line):
            if notation.roles[found.start(2)] is not Role.TEXT or notation.roles[found.end() - 1] is not Role.TEXT:
                continue
            if pattern is _OPTIONAL and not found[2].islower() and found[1] == "(":
                continue  # "(UN)" is an aside, not an option
            notation.mark(found.span(1), Role.BEFORE)
            notation.mark(found.span(3), Role.AFTER)
            choices = [""] if pattern is _OPTIONAL else re.split("[/,]", found[3].rstrip("}"))[1:]
            # The star of "*(if)" judges the sentence that lacks the word; that of "(*that)", the one that has it.
            judgement = found[1].partition("(")[0] if pattern is _OPTIONAL else ""
            for choice in choices:
                rest = f"{line[number : found.start()]}{choice.strip()}{line[found.end() :]}".strip()
                judged = rest if rest.startswith(judgement) else judgement + rest
                notation.variants.append((found.start(2), line[:number] + re.sub(r" (?=[ .,;:?!])", "", judged)))
