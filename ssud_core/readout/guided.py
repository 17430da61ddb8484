"""The read-out of the method `guided`: a seed and a student from attention, plus the conventions from tags."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from ssud_core.base.arrays import Array
from ssud_core.base.heads import AttentionHead
from ssud_core.decoding.distribution import TreeKind
from ssud_core.decoding.labelling import LabelScores
from ssud_core.io.fitted import Arrays
from ssud_core.readout.guided_arcs import PossibleArcs
from ssud_core.readout.guided_conventions import convention_scores
from ssud_core.readout.guided_labels import arc_labels
from ssud_core.readout.procedure import Procedure
from ssud_core.readout.recipes import ROWS, Readout
from ssud_core.readout.stored_attention import StoredAttention
from ssud_core.sentence import Sentence
from ssud_core.syntax.word_order import USUAL_ORDERS, WordOrder, inferred_order

PUNCTUATED_ROWS = replace(ROWS, keeps_punctuation=True)
DIRECTED_PROJECTIVE = TreeKind(directed=True, projective=True)
FARTHEST = 10
"""The student tells distances apart up to this one."""
_SEED_FLOOR = 0.003
_ROWS_AT_ONCE = 64


@dataclass(frozen=True, eq=False)
class WordRows:
    """Each row is one word in one sentence, target or substituted. `words` leave out punctuation."""

    vectors: Array
    """The attention that it pays and receives: [rows, 2, layers, heads, words]."""
    owners: NDArray[np.intp]
    """Which of the words it is."""

    @classmethod
    def of(cls, stored: StoredAttention) -> "WordRows":
        """The target sentence's rows, then the substitutes'."""
        content = stored.sentence.content
        owners = np.concatenate([np.arange(len(content)), np.searchsorted(content, stored.owners)])
        return cls(np.concatenate([stored.own[content], stored.substituted])[..., content], owners)

    def __getitem__(self, rows: slice) -> "WordRows":
        return WordRows(self.vectors[rows], self.owners[rows])

    @property
    def offsets(self) -> NDArray[np.intp]:
        """From each row's word to every word, clipped, and shifted to start at 0: [rows, words]."""
        signed: NDArray[np.intp] = np.arange(self.vectors.shape[-1]) - self.owners[:, None]
        return np.clip(signed + FARTHEST, 0, 2 * FARTHEST)

    def seed(self, heads: NDArray[np.bool_]) -> Array:
        """How strongly any of `heads` ties two words, in either direction; 0 for being the root: [rows, words]."""
        strength = np.square(self.vectors[:, :, heads], dtype=np.float32).sum((1, 2))
        return np.where(self.offsets == FARTHEST, np.float32(0), np.log(strength + _SEED_FLOOR))

    def features(self) -> Array:
        """What the student sees, scaled alike: [rows, 4 × layers × heads, words]."""
        attention = self.vectors.astype(np.float32).reshape(len(self.vectors), -1, self.vectors.shape[-1])
        return np.concatenate([4 * attention, np.log(attention + 1e-4) / 3 + 1.7], 1)


@dataclass(frozen=True, kw_only=True, eq=False)
class Guided(Readout):
    arrays: Arrays
    """From `fitting.guided`."""
    lang: str
    procedure: Procedure = PUNCTUATED_ROWS
    kind: TreeKind = DIRECTED_PROJECTIVE
    is_fitted = True
    _rows: "WeakKeyDictionary[StoredAttention, Array]" = field(default_factory=WeakKeyDictionary, init=False)
    """The sliders ask for many weightings of the same rows, and the student is most of the cost."""

    def scores(self, stored: StoredAttention, heads: Sequence[AttentionHead], weights: Array) -> Array:
        """Attention's part, from all heads, as the mean over each word's sentences: [weightings, dependent, head]."""
        if stored not in self._rows:
            self._rows[stored] = self._row_scores(WordRows.of(stored))
        rows, content = self._rows[stored], stored.sentence.content
        shares = weights[:, None] * (np.array(content)[:, None] == stored.owners)
        means: Array = (rows[: len(content)] + shares @ rows[len(content) :]) / (1 + shares.sum(-1, keepdims=True))
        return means

    def _row_scores(self, rows: WordRows) -> Array:
        hidden, distance, output = (self.arrays[name].astype(np.float32) for name in ("hidden", "distance", "output"))
        hidden = hidden.reshape(len(hidden), -1)
        parts = []
        for start in range(0, len(rows.owners), _ROWS_AT_ONCE):
            part = rows[start : start + _ROWS_AT_ONCE]
            student = np.maximum((hidden @ part.features()).swapaxes(1, 2) + distance[part.offsets], 0) @ output
            parts.append((student + part.seed(self.arrays["seed_heads"])) / 2)
        return np.concatenate(parts)

    def pair_scores(self, sentence: Sentence, scores: Array) -> Array:
        return scores + convention_scores(self.arcs(sentence))

    def labels(self, sentence: Sentence) -> LabelScores:
        return arc_labels(self.arcs(sentence), self.lang)

    def arcs(self, sentence: Sentence) -> PossibleArcs:
        return PossibleArcs(sentence, self.orders.get(self.lang) or inferred_order([sentence]))

    @property
    def orders(self) -> Mapping[str, WordOrder]:
        """What the text that taught it showed comes before what is usually said of a language."""
        taught = zip(self.arrays["languages"].tolist(), self.arrays["orders"].tolist(), strict=True)
        return USUAL_ORDERS | {code: WordOrder(*order) for code, order in taught}
