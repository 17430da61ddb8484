"""Stretches of a sentence, and the subtrees of a dependency tree among them."""

import itertools

from ssud_core.errors import InputError, SettingError
from ssud_core.sentence import Sentence
from ssud_core.syntax.plain_tree import PlainTree
from ssud_core.syntax.written import spelt_out

WordSpan = tuple[int, int]
"""The positions of a first and a last word, neither of which is punctuation."""


def span_size(sentence: Sentence, span: WordSpan) -> int:
    """In words, punctuation aside."""
    return sum(not word.is_punctuation for word in sentence.words[span[0] : span[1] + 1])


def spans_of_size(sentence: Sentence, size: int) -> list[WordSpan]:
    content = sentence.content
    return list(zip(content, content[size - 1 :], strict=False))


def all_spans(sentence: Sentence) -> list[WordSpan]:
    """Those of two words or more, by their first word and then their last."""
    return list(itertools.combinations(sentence.content, 2))


def checked_span(sentence: Sentence, first: int, last: int) -> WordSpan:
    """Without any punctuation at its ends."""
    if first > last:
        raise SettingError("A span's first word cannot come after its last.")
    if first < 0 or last >= len(sentence):
        raise InputError(f"The span must lie within the sentence's {len(sentence)} words and punctuation marks.")
    inside = [position for position in sentence.content if first <= position <= last]
    if not inside:
        raise InputError("That span is only punctuation. Choose one with a word in it.")
    return inside[0], inside[-1]


def typed_spans(sentence: Sentence) -> list[WordSpan]:
    """What stands in square brackets, outer pairs first. A pair around the whole sentence asks nothing."""
    content, spans = sentence.content, []
    for first, last in sentence.brackets:
        inside = [position for position in content if first <= position <= last]
        if 0 < len(inside) < len(content):
            spans.append((inside[0], inside[-1]))
    return list(dict.fromkeys(spans))


def span_text(sentence: Sentence, span: WordSpan) -> str:
    return spelt_out(sentence).only(range(span[0], span[1] + 1)).text.strip()


def span_label(sentence: Sentence, span: WordSpan) -> str:
    """Its positions tell it from the same words elsewhere."""
    return f"{span_text(sentence, span)} ({span[0] + 1}–{span[1] + 1})"


def crosses(one: WordSpan, other: WordSpan) -> bool:
    """Whether they overlap, and neither holds the other."""
    earlier, later = sorted([one, other])
    return earlier[0] < later[0] <= earlier[1] < later[1]


def words_under(tree: PlainTree) -> dict[int, list[int]]:
    """Each word with all that depends on it, in order and punctuation aside."""
    content = tree.sentence.content
    under: dict[int, list[int]] = {position: [] for position in content}
    for position in content:
        ancestor: int | None = position
        while ancestor is not None:
            if ancestor in under:
                under[ancestor].append(position)
            ancestor = tree.heads[ancestor]
    return under


def subtrees(tree: PlainTree) -> dict[WordSpan, int]:
    """Those that are an unbroken stretch of words, each with its top word."""
    return {
        (words[0], words[-1]): head
        for head, words in words_under(tree).items()
        if len(words) == span_size(tree.sentence, (words[0], words[-1]))
    }


def inner_subtrees(tree: PlainTree) -> dict[WordSpan, int]:
    """Those that make a bracket: of two words or more, and not the whole tree."""
    return {span: head for span, head in subtrees(tree).items() if span[0] < span[1] and head != tree.root}
