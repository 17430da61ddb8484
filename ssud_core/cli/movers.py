"""`ssud parse --explain`"""

from collections.abc import Iterator

from ssud_core.readout.exploration import Exploration
from ssud_core.readout.movers import changed_edges

HEADER = (
    "sentence_id",
    "word1",
    "word2",
    "position1",
    "position2",
    "change",
    "position",
    "word",
    "substitute",
    "share",
)


def mover_rows(explored: Exploration, layer: int | None) -> Iterator[list[object]]:
    """For each edge that substitution changed, a row for each substitute that had a part in it."""
    sentence, forms = explored.sentence, explored.sentence.forms
    target, ssud = explored.tree(k=0, layer=layer), explored.tree(layer=layer)
    for (left, right), change in changed_edges(target, ssud).items():
        for mover in explored.movers((left, right), None, layer):
            pair = [forms[left], forms[right], left + 1, right + 1, change]
            yield [sentence.id, *pair, mover.position + 1, forms[mover.position], mover.word, round(mover.share, 4)]
