"""What it costs to decode and to sum over the trees of a 60-word sentence."""

import itertools
import timeit

import numpy as np

from benchmarks.results import publish
from ssud_core.decoding.distribution import TreeDistribution, TreeKind

_WORDS = 60
_TASKS = {
    "best tree": lambda trees: trees.best(),
    "all marginals": lambda trees: trees.marginals,
    "five best": lambda trees: list(itertools.islice(trees.ranked(), 5)),
}


def _milliseconds(task: str, kind: TreeKind) -> float:
    scores = np.random.default_rng(0).normal(size=(_WORDS, _WORDS))
    scores = scores if kind.directed else (scores + scores.T) * (1 - np.eye(_WORDS))
    return 1000 * min(timeit.repeat(lambda: _TASKS[task](TreeDistribution(scores, kind, 1)), number=1, repeat=7))


def main() -> None:
    rows = []
    for directed, projective in itertools.product((True, False), repeat=2):
        taken = {task: _milliseconds(task, TreeKind(directed=directed, projective=projective)) for task in _TASKS}
        name = f"{'directed' if directed else 'undirected'}, {'projective' if projective else 'crossing allowed'}"
        ratio = {"marginals over best tree": f"{taken['all marginals'] / taken['best tree']:.1f}"}
        rows.append({"trees": name, **{f"{task}, ms": f"{ms:.1f}" for task, ms in taken.items()}, **ratio})
    publish("decoding", rows)


if __name__ == "__main__":
    main()
