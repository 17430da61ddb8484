"""Choosing each relation's attention heads on gold trees, as Limisiewicz et al. (2020) do."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ssud_core.base.arrays import Array
from ssud_core.base.progress import Progress
from ssud_core.fitting.files import LanguageText, all_sentences
from ssud_core.io.fitted import Arrays
from ssud_core.methods.ensembles import LABELS, OTHER, PROCEDURE, mean_attention
from ssud_core.metrics.attachment import gold_tree
from ssud_core.substitution.roles import Roles
from ssud_core.syntax.ud_rules import relation_of

MAX_SENTENCES = 1_000
_CANDIDATES, _MEMBERS = 25, 4
_REPORTED = ("acl", "advcl", "appos", "ccomp/xcomp", "csubj", "parataxis", "punct")
"""Relations that get heads and an accuracy, but are not used for trees."""
_JOINED = {"iobj": "obj", "ccomp": "ccomp/xcomp", "xcomp": "ccomp/xcomp"}
_CHUNK = 16


def fit(roles: Roles, files: Sequence[LanguageText], progress: Progress, k: int = 0) -> Arrays:
    sentences = all_sentences(files)
    drawn = [sentences[index] for index in np.random.default_rng(0).permutation(len(sentences))[:MAX_SENTENCES]]
    asked: dict[tuple[str, int], list[tuple[Array, int]]] = defaultdict(list)
    for start in range(0, len(drawn), _CHUNK):
        for stored in roles.attention(drawn[start : start + _CHUNK], PROCEDURE, k, None, progress):
            attention, gold = mean_attention(stored, k), gold_tree(stored.sentence)
            attention[:, range(len(gold.heads)), range(len(gold.heads))] = 0  # a word is not its own target
            for word, (head, label) in enumerate(zip(gold.heads, gold.relations, strict=True)):
                if head is not None:
                    asked[_relation(label), 0].append((attention[:, word], head))
                    asked[_relation(label), 1].append((attention[:, head], word))
        progress("Reading the treebank", start / len(drawn))
    relations = [name for name in (*LABELS, *_REPORTED) if (name, 0) in asked]
    shape = stored.target.shape[:2]
    members = np.zeros((len(relations), 2, shape[0] * shape[1]), dtype=bool)
    accuracy = np.zeros((len(relations), 2), dtype=np.float32)
    for index, direction in np.ndindex(accuracy.shape):
        rows, answers = zip(*asked[relations[index], direction], strict=True)
        padded = np.zeros((members.shape[-1], len(rows), max(row.shape[-1] for row in rows)), dtype=np.float32)
        for number, row in enumerate(rows):
            padded[:, number, : row.shape[-1]] = row
        chosen, accuracy[index, direction] = select(padded, np.array(answers))
        members[index, direction, chosen] = True
    return {"relations": np.array(relations), "members": members.reshape(-1, 2, *shape), "accuracy": accuracy}


def _relation(label: str) -> str:
    name = relation_of(label)
    name = _JOINED.get(name, name)
    return name if name in (*LABELS, *_REPORTED) else OTHER


def select(rows: Array, answers: NDArray[np.intp]) -> tuple[list[int], float]:
    """The heads whose mean most often points at the answer. rows: [heads, questions, words]."""

    def accuracy(heads: list[int]) -> float:
        return float(np.mean(rows[heads].sum(0).argmax(-1) == answers))

    first, *others = sorted(range(len(rows)), key=lambda head: -accuracy([head]))[:_CANDIDATES]
    chosen = [first]
    for head in others:
        swaps = [[*chosen[:place], head, *chosen[place + 1 :]] for place in range(len(chosen))]
        # The present set comes first, so only a strict improvement replaces it.
        chosen = max([chosen, *([[*chosen, head]] if len(chosen) < _MEMBERS else swaps)], key=accuracy)
    return chosen, accuracy(chosen)
