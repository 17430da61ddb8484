"""Heads for the marks that a method leaves out."""

import unicodedata
from collections.abc import Callable, Mapping

from ssud_core.sentence import Sentence


def spans_gap(heads: Mapping[int, int | None], word: int, head: int) -> bool:
    """Whether an arc passes over a word that does not descend from its head, which makes it a crossing arc."""
    for between in range(min(word, head) + 1, max(word, head)):
        above: int | None = between if between in heads else head
        while above is not None and above != head:
            above = heads[above]
        if above is None:
            return True
    return False


def would_cross(heads: Mapping[int, int | None], mark: int, head: int) -> bool:
    """Whether an arc to a mark would span a gap, or make one in an arc that passes over the mark. UD forbids both."""
    between = range(min(mark, head) + 1, max(mark, head))
    for word, other in heads.items():
        if other is not None and (word < mark) != (other < mark) and (word in between or other in between):
            return True
    return spans_gap(heads, mark, head)


def with_marks(
    sentence: Sentence, heads: Mapping[int, int | None], rule: Callable[[Sentence, Mapping[int, int | None], int], int]
) -> dict[int, int | None]:
    """A head for each mark that `heads` lack: the rule's, or if that arc would cross, the nearest that does not."""
    placed = dict(heads)
    for mark in sorted(set(range(len(sentence))) - set(heads)):
        head = rule(sentence, heads, mark)
        if would_cross(placed, mark, head):
            nearest_first = sorted(heads, key=lambda word: abs(word - mark))
            head = next((word for word in nearest_first if not would_cross(placed, mark, word)), head)
        placed[mark] = head
    return placed


def word_before(sentence: Sentence, heads: Mapping[int, int | None], mark: int) -> int:
    return max((word for word in heads if word < mark), default=min(heads))


def phrase_beside(sentence: Sentence, heads: Mapping[int, int | None], mark: int) -> int:
    """As UD has it: the head of the phrase that the mark sets off, and at either end of the sentence the root."""
    before, after = [word for word in heads if word < mark], [word for word in heads if word > mark]
    if not before or not after:
        return next(word for word, head in heads.items() if head is None)

    def ancestry(word: int | None) -> list[int]:
        return [] if word is None else [word, *ancestry(heads[word])]

    left, right = ancestry(max(before)), ancestry(min(after))
    ending, starting = [word for word in left if word not in right], [word for word in right if word not in left]
    closes = unicodedata.category(sentence.words[mark].form[0]) in ("Pe", "Pf")
    opens = unicodedata.category(sentence.words[mark].form[0]) in ("Ps", "Pi")
    follows_its_head = bool(starting) and (heads[starting[-1]] or 0) < mark
    return (starting or right[:1])[-1] if opens or (follows_its_head and not closes) else (ending or left[:1])[-1]
