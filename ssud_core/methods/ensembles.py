"""Experiment 3: directed trees from a few attention heads for each relation (Limisiewicz et al. 2020)."""

from collections.abc import Sequence

import numpy as np

from ssud_core.base.arrays import Array
from ssud_core.base.heads import heads_text
from ssud_core.base.progress import Progress
from ssud_core.decoding.distribution import TreeKind
from ssud_core.decoding.labelling import LabelScores
from ssud_core.io.fitted import Arrays
from ssud_core.methods.base import MODEL_OPTIONS, SUBSTITUTION_OPTIONS, Fitter, Method, Scored, Scorer
from ssud_core.readout.procedure import Procedure
from ssud_core.readout.stored_attention import StoredAttention
from ssud_core.sentence import Sentence
from ssud_core.substitution.roles import Roles
from ssud_core.syntax.plain_tree import usual_root

PROCEDURE = Procedure(keeps_original=False, merge="rescaled", vectors="rows", keeps_punctuation=True, uses_tags=False)
OTHER = "other"
LABELS = (*"amod advmod aux compound conj det nmod nummod obj nsubj cc case mark".split(), OTHER)
"""The relations that trees are built from."""
_OTHER_ROOT = -1e4
"""Lower than any tree's arcs can add up to."""
DIRECTIONS = ("dependent to head", "head to dependent")


def mean_attention(stored: StoredAttention, k: int) -> Array:
    """Row i is the mean over the target sentence and those substituted at i: [all heads, words, words]."""
    weights, size = stored.up_to([k]), len(stored.span)
    sums = stored.sums(stored.own[:, 0], stored.substituted[:, 0], weights)[0]
    counts = 1 + np.bincount(stored.owners, weights[0], size).astype(np.float32)
    means: Array = (sums.reshape(size, -1, size) / counts[:, None, None]).swapaxes(0, 1)
    return means


def ensemble_rows(arrays: Arrays) -> list[dict[str, object]]:
    """Each relation's heads, and how often they find its other word in the sentences they were chosen on."""
    rows: list[dict[str, object]] = []
    for relation, members, accuracy in zip(arrays["relations"], arrays["members"], arrays["accuracy"], strict=True):
        rows.append({"relation": str(relation)})
        for direction, heads, share in zip(DIRECTIONS, members, accuracy, strict=True):
            rows[-1][direction] = heads_text(np.argwhere(heads) + 1, " ")
            rows[-1][f"{direction}, %"] = round(100 * float(share), 1)
    return rows


class EnsemblesScorer(Scorer):
    spans_punctuation = True
    tags_itself = True

    def __init__(self, method: Method, roles: Roles) -> None:
        super().__init__(method, roles)
        assert self.fitted
        relations = self.fitted.arrays["relations"].tolist()
        used = [index for index, name in enumerate(relations) if name in LABELS]
        self._labels = tuple("dep" if relations[index] == OTHER else relations[index] for index in used)
        members = self.fitted.arrays["members"][used].reshape(len(used), 2, -1).astype(np.float32)
        self._means = members / members.sum(-1, keepdims=True)
        trust = np.maximum(self.fitted.arrays["accuracy"][used], 1e-3) ** 5
        self._trust = (trust / trust.sum(-1, keepdims=True))[..., None, None]

    def score(self, sentences: Sequence[Sentence], k: int, depth: int, progress: Progress) -> list[Scored]:
        results = []
        for stored in self.roles.attention(sentences, PROCEDURE, k, None, progress):
            attention = np.stack([np.tensordot(self._means, mean_attention(stored, each), 1) for each in range(k + 1)])
            logs = self._trust * np.log(attention.clip(0.001, 0.999))
            arcs = logs[:, :, 0] + logs[:, :, 1].swapaxes(-1, -2)  # [k, relation, dependent, head]
            matrices, words = arcs.max(1).astype(np.float32), np.arange(len(stored.span))
            # Left to itself the decoder picks poor roots, so it is given the first verb.
            matrices[:, words, words] = np.where(words == usual_root(stored.sentence)[0], 0, _OTHER_ROOT)
            is_best = np.eye(len(self._labels), dtype=np.float16)[arcs.argmax(1)]
            labels = LabelScores(self._labels, is_best, obeys_ud=False)
            results.append(Scored(stored.sentence, matrices[:, None], labels, stored.substitutes))
        return results


METHOD = Method(
    name="ensembles",
    title="Head ensembles",
    is_side_experiment=True,
    summary="The paper's experiment 3: directed, labelled trees from a few heads for each relation.",
    supervision="The attention heads were chosen on gold trees.",
    account=(
        "Each relation was read from a few attention heads (Limisiewicz et al., 2020; Jian & Reddy, 2023). "
        "Unless it was given, the root was set by rule, as the first verb or else the first auxiliary."
    ),
    options=MODEL_OPTIONS | SUBSTITUTION_OPTIONS | {"weights", "root"},
    kind=TreeKind(directed=True, scores_root=False),
    fitter=Fitter(kind="ensembles", needs_trees=True, options=frozenset(["k"]), table=ensemble_rows),
    checks_tags=PROCEDURE.uses_tags,
    default_k=3,
    scorer=EnsemblesScorer,
)
