"""Traces in a typed sentence, and the phrases that share their index."""

import re
import unicodedata
from dataclasses import dataclass, field

from ssud_core.io.typed.notation import SUBSCRIPT
from ssud_core.sentence import Sentence

_EMPTY = "(?:t|ec?|∅|Ø|_*?)"
_INDEXED = {
    "pronoun": r"\[?(?<!\w)(?:PRO|pro|Op)\s?\]?",
    "trace": rf"\[{_EMPTY}\s?\]?|(?<=\s){_EMPTY}|(?<=\|)t",
    "opening": r"\[[^\s\[\]|]+?",
    "closing": r"\]",
}
"""What an index can stand on, other than a word."""
_PARTS = re.compile(f"(?:{'|'.join(f'(?P<{name}>{part})' for name, part in _INDEXED.items())})?(?P<index>{SUBSCRIPT})")
_BARE_GAP = re.compile(r"(?<![^\s\[])(?:t|_+|∅|Ø)(?![^\s\]|])")


@dataclass
class Chain:
    gaps: list[int] = field(default_factory=list)
    """For each trace, how many words come before it."""
    fillers: list[tuple[int | None, int]] = field(default_factory=list)
    """The first and last word of each phrase with the index. Without brackets, only the last is known."""


def chains_in(sentence: Sentence) -> dict[str, Chain]:
    """By index, for those that have a trace. A sentence that was not typed whole, such as a prefix, has none."""
    if not sentence.typed:
        return {}
    chains: dict[str, Chain] = {}
    for position, word in enumerate(sentence.words):
        # The bar stands for the word, so that an index on it is told from one that stands alone.
        for found in _PARTS.finditer(f" {word.before}|{word.after}"):
            if found["pronoun"]:
                continue
            chain = chains.setdefault(_plain(found["index"]), Chain())
            if found["trace"] is not None:
                chain.gaps.append(position + (found.start() > 1 + len(word.before)))
            elif found["opening"]:
                chain.fillers += [span for span in sentence.brackets if span[0] == position][:1]
            elif found["closing"]:
                inner_first = [span for span in reversed(sentence.brackets) if span[1] == position]
                chain.fillers += inner_first[: word.after.count("]", 0, found.end() - len(word.before) - 2)][-1:]
            else:
                chain.fillers.append((None, position))
    return {index: chain for index, chain in chains.items() if chain.gaps}


def has_bare_gap(sentence: Sentence) -> bool:
    """One with no index, whose filler cannot be known."""
    return bool(_bare_gaps(sentence))


def gaps_in(sentence: Sentence) -> list[int]:
    """For each typed gap or trace, how many words come before it."""
    traces = {gap for chain in chains_in(sentence).values() for gap in chain.gaps}
    return sorted(traces | _bare_gaps(sentence))


def _bare_gaps(sentence: Sentence) -> set[int]:
    gaps = set()
    for position, word in enumerate(sentence.words if sentence.typed else ()):
        for found in _BARE_GAP.finditer(f"{word.before}|{word.after}"):
            gaps.add(position if found.start() < len(word.before) else position + 1)
    return gaps


def _plain(index: str) -> str:
    """One form for _i, _{i} and ᵢ."""
    return unicodedata.normalize("NFKC", index).strip("_{}")
