"""The labels and tags of a tree, chosen together so that they make valid UD."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ssud_core.base.arrays import Array
from ssud_core.decoding.decoders import Heads
from ssud_core.sentence import UPOS, Word
from ssud_core.syntax import ud_rules

_LAST_RESORT = -100.0
"""For a label that the method gives no score."""
_BROKEN = -1e4
"""The cost of breaking a rule, which a user's own arcs and tags can force."""
_NOT_AS_GIVEN = -1e7
Numbers = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class LabelScores:
    names: tuple[str, ...]
    arcs: Array
    """[dependent, head, names]"""
    tags: Array | None = None
    """[words, UPOS], if tags are chosen with the labels. Otherwise each word keeps its own."""
    obeys_ud: bool = True
    """If not, each arc just takes its best label."""

    def best(self, heads: Heads, words: Sequence[Word], given: Mapping[int, str]) -> tuple[list[str], list[Word]]:
        """Every word's label, and the words with their tags. The `given` labels stand."""
        names = tuple(dict.fromkeys([*self.names, "dep", "punct", "root", *sorted(given.values())]))
        label_scores, tag_scores = self._label_scores(names, heads, given), self._tag_scores(words)
        labels, tags = label_scores.argmax(1), tag_scores.argmax(1)
        if self.obeys_ud and not _rules(names).allow(heads, labels, tags):
            labels, tags = _rules(names).best(heads, label_scores, tag_scores)
        tagged = list(words)
        for place, (word, tag) in enumerate(zip(words, tags.tolist(), strict=True)):
            if self.tags is not None and UPOS[tag] != word.upos and not ud_rules.outward_tag(word):
                tagged[place] = replace(word, upos=UPOS[tag])
        return [names[label] for label in labels], tagged

    def _label_scores(self, names: Sequence[str], heads: Heads, given: Mapping[int, str]) -> Array:
        scores = np.full((len(heads), len(names)), _LAST_RESORT)
        scores[:, names.index("dep")] += 1
        scores[:, : len(self.names)] = self.arcs[np.arange(len(heads)), heads]
        scores[:, names.index("root")] = _NOT_AS_GIVEN
        for word, label in {**given, int(heads.argmin()): "root"}.items():
            scores[word] = _NOT_AS_GIVEN
            scores[word, names.index(label)] = 0
        return scores

    def _tag_scores(self, words: Sequence[Word]) -> Array:
        scores = np.full((len(words), len(UPOS)), _NOT_AS_GIVEN)
        for place, word in enumerate(words):
            if outward := ud_rules.outward_tag(word):
                scores[place, UPOS.index(outward)] = 0
            elif self.tags is None:
                scores[place, UPOS.index(word.tag)] = 0
            else:
                scores[place] = self.tags[place]
        return scores


class _Rules:
    """`ud_rules` as tables over some labels. Words of one kind may have the same dependents."""

    def __init__(self, names: Sequence[str]) -> None:
        self.suits = np.array([[ud_rules.suits_tag(name, tag) for tag in UPOS] for name in names])
        governs = [[ud_rules.may_govern(name, tag, other) for other in names] for name in names for tag in UPOS]
        self.governs, kinds = np.unique(governs, axis=0, return_inverse=True)
        """[kinds, labels]"""
        self.kinds = kinds.reshape(self.suits.shape)
        """[labels, tags]"""
        self.follows = np.array([ud_rules.follows_its_head(name) for name in names])
        self.subjects = np.array([ud_rules.is_subject(name) for name in names])
        self.objects = np.array([ud_rules.is_object(name) for name in names])

    def allow(self, heads: Heads, labels: Numbers, tags: Numbers) -> bool:
        is_governed = self.governs[self.kinds[labels, tags][heads], labels] | (heads < 0)
        is_backwards = self.follows[labels] & (heads > np.arange(len(heads)))
        if not (self.suits[labels, tags] & is_governed & ~is_backwards).all():
            return False
        governors = (heads[self.subjects[labels]].tolist(), heads[self.objects[labels]].tolist())
        return all(len(set(each)) == len(each) for each in governors)

    def best(self, heads: Heads, label_scores: Array, tag_scores: Array) -> tuple[Numbers, Numbers]:
        """Exactly: from the leaves up, the best that each word's subtree can do under each label; then back down."""
        order = [int(heads.argmin())]
        for word in order:
            order += np.flatnonzero(heads == word).tolist()
        is_backwards = self.follows & (heads > np.arange(len(heads)))[:, None]
        subtrees, tag_for, below = label_scores + _BROKEN * is_backwards, {}, {}
        for word in reversed(order):
            totals = tag_scores[word] + _BROKEN * ~self.suits
            if word in heads:
                gains, below[word] = self._dependents(subtrees[heads == word])
                totals = totals + gains[self.kinds]
            subtrees[word] += totals.max(1)
            tag_for[word] = totals.argmax(1)
        labels, tags = subtrees.argmax(1), np.zeros_like(heads)
        for word in order:
            tags[word] = tag_for[word][labels[word]]
            if word in below:
                labels[heads == word] = below[word][self.kinds[labels[word], tags[word]]]
        return labels, tags

    def _dependents(self, subtrees: Array) -> tuple[Array, Numbers]:
        """For each kind of head, the best total and labels of its dependents, with one subject and object at most."""
        scores, count = subtrees + _BROKEN * ~self.governs[:, None], len(subtrees)
        roles = np.array([~self.subjects & ~self.objects, self.subjects, self.objects])
        by_role = np.where(roles[:, None, None], scores, -np.inf)  # [other or subject or object, kinds, words, labels]
        best, labels = by_role.max(-1), by_role.argmax(-1)
        as_subject, as_object = np.pad(best[1:] - best[0], ((0, 0), (0, 0), (0, 1)))  # the last place is for nobody
        pairs = as_subject[:, :, None] + as_object[:, None]
        pairs[:, range(count), range(count)] = -np.inf
        subject, object_ = np.divmod(pairs.reshape(len(pairs), -1).argmax(1)[:, None], count + 1)
        words = np.arange(count)
        chosen = np.select([words == subject, words == object_], [labels[1], labels[2]], labels[0])
        return best[0].sum(1) + pairs.max((1, 2)), chosen


_rules = functools.lru_cache(maxsize=32)(_Rules)
