"""Constraints as scores, so that the usual decoders and sums can obey them."""

import numpy as np

from ssud_core.base.arrays import Array
from ssud_core.syntax.constraints import Constraints
from ssud_core.syntax.plain_tree import edge

FIRM = 1e7
"""More than any tree's scores can make up."""


def firmness(constraints: Constraints, size: int, *, directed: bool) -> Array:
    """What each arc gains or loses, brackets aside: [dependent, head], with the root on the diagonal.

    A head is required by banning the word's other heads. An undirected edge may point either way, so it is rewarded
    instead. A ban stands whatever else is asked.
    """
    firm = np.zeros((size, size))
    heads = [(word if head is None else head, word) for head, word in constraints.annotated]
    if directed:
        heads += constraints.required
    else:
        for head, word in constraints.required:
            firm[word, head] = firm[head, word] = FIRM
    for head, word in heads:
        kept = firm[word, head]
        firm[word] = -FIRM
        firm[word, head] = kept
    for head, word in constraints.forbidden:
        firm[word, head] = -FIRM
        if not directed:
            firm[head, word] = -FIRM
    return firm


def full_reward(constraints: Constraints, *, directed: bool) -> float:
    """What `firmness` adds to a tree that obeys. Any other gets less."""
    return 0 if directed else FIRM * len({edge(*pair) for pair in constraints.required})


def bracket_spans(constraints: Constraints, size: int) -> list[range]:
    """Innermost first. A single word and the whole sentence are left out, being subtrees of any tree."""
    spans = dict.fromkeys(range(first, last + 1) for first, last in constraints.brackets)
    return sorted((span for span in spans if 1 < len(span) < size), key=len)
