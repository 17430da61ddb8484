"""What it costs to decode and to sum over the trees of a 60-word sentence, and of a corpus of 25-word ones."""

import itertools
import timeit

import numpy as np

from benchmarks.results import publish
from ssud_core.base.arrays import Array
from ssud_core.decoding.batch import batches
from ssud_core.decoding.distribution import TreeDistribution, TreeKind

_WORDS = 60
_CORPUS_WORDS = 25
_CONTENT = [word for word in range(_CORPUS_WORDS) if word not in (12, 24)]
_TASKS = {
    "best tree": lambda trees: trees.best(),
    "all marginals": lambda trees: trees.marginals,
    "five best": lambda trees: list(itertools.islice(trees.ranked(), 5)),
}


def _milliseconds(task: str, kind: TreeKind) -> float:
    scores = np.random.default_rng(0).normal(size=(_WORDS, _WORDS))
    scores = scores if kind.directed else (scores + scores.T) * (1 - np.eye(_WORDS))
    return 1000 * min(timeit.repeat(lambda: _TASKS[task](TreeDistribution(scores, kind, 1)), number=1, repeat=7))


def _parser_scores(seed: int) -> Array:
    """As a fitted parser gives them: most words' best heads form one tree, and the marks are leaves."""
    generator, words = np.random.default_rng(seed), np.arange(_CORPUS_WORDS)
    scores = 2 * generator.normal(size=(len(words), len(words))) - 2 * np.log1p(abs(words[:, None] - words))
    order = generator.permutation(_CONTENT)
    scores[words, words] -= np.where(words == order[0], -12, 4)
    for place, word in enumerate(order[1:], 1):
        scores[word, order[abs(order[:place] - word).argmin()]] += 8
    scores[:, np.delete(words, _CONTENT)] -= 50
    return scores - np.logaddexp.reduce(scores, 1, keepdims=True)


def _corpus_milliseconds(kind: TreeKind) -> float:
    """For each sentence's best tree, marginals and probability."""
    corpus = [_parser_scores(seed) for seed in range(64)]
    corpus = corpus if kind.directed else [(scores + scores.T) * (1 - np.eye(len(scores))) for scores in corpus]
    among = _CONTENT if kind.directed else None

    def solve() -> None:
        for trees, batch in batches({TreeDistribution(scores, kind, 1): among for scores in corpus}).items():
            batch.marginals(trees)
            batch.probability(trees, batch.best(trees), among)

    return 1000 * min(timeit.repeat(solve, number=1, repeat=7)) / len(corpus)


def main() -> None:
    rows = []
    for directed, projective in itertools.product((True, False), repeat=2):
        kind = TreeKind(directed=directed, projective=projective)
        taken = {task: _milliseconds(task, kind) for task in _TASKS}
        name = f"{'directed' if directed else 'undirected'}, {'projective' if projective else 'crossing allowed'}"
        ratio = {"marginals over best tree": f"{taken['all marginals'] / taken['best tree']:.1f}"}
        corpus = {"25 words in a corpus, ms": f"{_corpus_milliseconds(kind):.2f}"}
        rows.append({"trees": name, **{f"{task}, ms": f"{ms:.1f}" for task, ms in taken.items()}, **ratio, **corpus})
    publish("decoding", rows)


if __name__ == "__main__":
    main()
