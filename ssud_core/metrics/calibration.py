"""Whether edges are right as often as their probabilities say."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ssud_core.base.arrays import Array
from ssud_core.metrics.attachment import content_edges, percent
from ssud_core.syntax.plain_tree import PlainTree

_BINS = 10


@dataclass
class Reliability:
    """Counts that add, over the edges that trees chose. Punctuation is left out, and direction counts where given."""

    sums: Array = field(default_factory=lambda: np.zeros((_BINS, 3)))
    """For each tenth of probability: edges, their summed probability, and how many are right."""

    def add(self, tree: PlainTree, gold: PlainTree) -> None:
        for left, right in content_edges(tree, gold.sentence) & tree.probabilities.keys():
            word, head = (left, right) if tree.heads[left] == right else (right, left)
            is_right = gold.heads[word] == head or (not tree.directed and gold.heads[head] == word)
            chance = tree.probabilities[left, right]
            self.sums[min(_BINS - 1, int(chance * _BINS))] += (1, chance, is_right)

    @property
    def error(self) -> float:
        """The mean gap between probability and accuracy, in per cent."""
        counts, expected, right = self.sums.T.tolist()
        return percent(sum(abs(a - b) for a, b in zip(expected, right, strict=True)), sum(counts)) or 0.0

    def report(self) -> dict[str, Any]:
        """In per cent; nothing for trees with no probabilities."""
        counts, expected, right = self.sums.T.tolist()
        if not sum(counts):
            return {}
        return {
            "calibration": {
                "error": self.error,
                "sure_edges": percent(counts[-1], sum(counts)),
                "sure_right": percent(right[-1], counts[-1]),
            },
            "reliability": [
                {
                    "from": 100 * n // _BINS,
                    "to": 100 * (n + 1) // _BINS,
                    "edges": int(count),
                    "probability": percent(expected[n], count),
                    "right": percent(right[n], count),
                }
                for n, count in enumerate(counts)
                if count
            ],
        }
