"""The best set of spans of which no two cross."""

import functools
from collections.abc import Mapping, Sequence

from ssud_core.syntax.spans import WordSpan


def best_nesting(words: Sequence[int], gains: Mapping[WordSpan, float]) -> list[WordSpan]:
    """Those with the highest total, by the CKY algorithm. A span that gains nothing is left out.

    `words` are the positions at which a span may start and end. Of equal splits, the earliest wins.
    """

    @functools.cache
    def best(start: int, stop: int) -> tuple[float, tuple[WordSpan, ...]]:
        if stop - start < 2:
            return 0, ()
        halves = ((best(start, cut), best(cut, stop)) for cut in range(start + 1, stop))
        left, right = max(halves, key=lambda pair: pair[0][0] + pair[1][0])
        total, inner = left[0] + right[0], left[1] + right[1]
        span = words[start], words[stop - 1]
        if gains.get(span, 0) > 0:
            return total + gains[span], (span, *inner)
        return total, inner

    return list(best(0, len(words))[1])
