"""Linguists' notation in a typed line: what is shown, but not given to the model."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto

_NUMBER = re.compile(
    r"\s*(?:(?:\((?:\d{1,3}(?:\.\d+)?[a-z]?|[a-z]|[ivx]+)['′]*\)|\[\d{1,3}[a-z]?\]|(?:\d{1,3}[a-z]?|[a-z])['′]*[.)](?=\s))\s*)+"
    r"(?=\S)"
)
_MARK = r"(?:[*?%✓√✗]|#(?!\d))+"
_FIRST_JUDGEMENT = re.compile(rf"\s*(?:\({_MARK}\)|{_MARK})\s*(?=[\w\[({{\"'“‘])")
_LATER_JUDGEMENT = re.compile(r"(?<![^\s\[])(?:[*?]+(?=[^\W\d])|(?<=[.?!] )[#%](?=[A-Z]))")
_SUBSCRIPT = r"(?:_\{[^{}\s]{1,12}\}|_\*?(?:[i-n]|\d)(?:/[*?]*(?:[i-n]|\d))*(?!\w)|[ᵢⱼₖₗₘₙ₀-₉]+(?!\w))"
_INDEX = re.compile(rf"(?<=[\w\]]){_SUBSCRIPT}")
_SILENT = re.compile(rf"(?:^|\s|(?<=\[))(?:(?:_+|∅|Ø|t|PRO){_SUBSCRIPT}?|(?:e|pro|Op|_*){_SUBSCRIPT})(?![\w'’-])")
_LABEL = r"(?:(?:[A-Z][A-Za-z]{0,4}P|[a-z]P|SBAR|RC|[SNVCTDP])['′]?|[AIv]['′])"
_BRACKET = re.compile(rf"\[(?P<label>_?{_LABEL}(?:\s+|(?=\[)))?|\](?P<closing>_{_LABEL}(?!\w))?")
_OPTIONAL = re.compile(r"(?<!\S)([*?]*\([*?]*)([^\W\d_]+(?: [^\W\d_]+)?)(\))(?!\w)")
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
    others: list[tuple[int, str]] = field(default_factory=list)
    """Further lines that this one stands for, each with the place where it branches off."""

    def mark(self, span: tuple[int, int], role: Role) -> None:
        for place in range(*span):
            if self.roles[place] is Role.TEXT:
                self.roles[place] = role


def find_notation(line: str) -> Notation:
    notation = Notation([Role.TEXT] * len(line))
    start = number.end() if (number := _NUMBER.match(line)) else 0
    start = judgement.end() if (judgement := _FIRST_JUDGEMENT.match(line, start)) else start
    notation.mark((0, start), Role.BEFORE)
    _mark_brackets(line, notation)
    for pattern in (_SILENT, _INDEX):
        for found in pattern.finditer(line):
            notation.mark(found.span(), Role.AFTER)
    _mark_alternatives(line, notation)
    for found in _LATER_JUDGEMENT.finditer(line):
        notation.mark(found.span(), Role.BEFORE)
    return notation


def _mark_brackets(line: str, notation: Notation) -> None:
    """A pair with a label or an index at either end is notation; a bare one is punctuation."""
    opened = []
    for found in _BRACKET.finditer(line):
        if found[0].startswith("["):
            opened.append(found)
        elif opened:
            opening = opened.pop()
            if opening["label"] or found["closing"] or _INDEX.match(line, found.end()):
                notation.mark(opening.span(), Role.BEFORE)
                notation.mark(found.span(), Role.AFTER)


def _mark_alternatives(line: str, notation: Notation) -> None:
    """Optional words are read, and so is the first of several choices."""
    for pattern in (_OPTIONAL, *_CHOICES):
        for found in pattern.finditer(line):
            if notation.roles[found.start(2)] is not Role.TEXT or notation.roles[found.end() - 1] is not Role.TEXT:
                continue
            if pattern is _OPTIONAL and not found[2].islower():
                continue  # "(UN)" is an aside, not an option
            notation.mark(found.span(1), Role.BEFORE)
            notation.mark(found.span(3), Role.AFTER)
            choices = [""] if pattern is _OPTIONAL else re.split("[/,]", found[3].rstrip("}"))[1:]
            for choice in choices:
                other = f"{line[: found.start()]}{choice.strip()}{line[found.end() :]}"
                notation.others.append((found.start(2), re.sub(r" (?=[ .,;:?!])", "", other).strip()))
