"""A tree distribution, tied to the words of a sentence."""

import bisect
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

from ssud_core.base.arrays import Array
from ssud_core.base.settings import check_range
from ssud_core.decoding.batch import Batch, batches
from ssud_core.decoding.decoders import Heads
from ssud_core.decoding.distribution import TreeDistribution
from ssud_core.decoding.labelling import LabelScores
from ssud_core.decoding.marks import marks_as_heads, with_clear_marks
from ssud_core.decoding.readings import likeliest, reading_score
from ssud_core.errors import InputError, excerpt
from ssud_core.sentence import Sentence, universal_label
from ssud_core.syntax.constraints import Constraints, Pair
from ssud_core.syntax.edits import Edits
from ssud_core.syntax.plain_tree import Edge, PlainTree, check_root, edge, usual_root
from ssud_core.syntax.provenance import Direction, Provenance

T = TypeVar("T", bound=PlainTree)
MAX_BEST = 100
_TRACE_GIVES_WAY = "An arc that a trace gave goes against the other constraints, so it was not kept."
MAY_CROSS = "Only trees with crossing edges meet the constraints, so edges were allowed to cross."


@dataclass(frozen=True, kw_only=True, eq=False)
class PairScores:
    sentence: Sentence
    span: Sequence[int]
    """The positions of the words that `distribution` is over."""
    distribution: TreeDistribution
    labels: LabelScores | None = None
    substitutes: tuple[tuple[str, ...], ...] = ()
    provenance: Provenance
    root: int | None = None
    """One that the user chose."""
    batch: Batch = field(default_factory=Batch)

    @staticmethod
    def batched(many: "Sequence[PairScores]") -> "list[PairScores]":
        """Copies that give the same results, and are quicker if most of them are asked."""
        found = batches({scores.distribution: scores._content for scores in many})
        return [replace(scores, batch=found.get(scores.distribution, scores.batch)) for scores in many]

    def best(self, make: type[T], root: int | None = None) -> T:
        """The single tree with the highest score."""
        scores = self.rooted(root)
        free_score = scores._free_score if scores.provenance.constraints else None
        return scores._tree(make, scores.batch.best(scores.distribution), None, free_score)

    def ranked(self, make: type[T], count: int, root: int | None = None) -> list[T]:
        """The likeliest readings in order, as many as there are. They differ in more than their punctuation."""
        check_range("The number of trees", count, 1, MAX_BEST)
        scores = self.rooted(root)
        found = likeliest(scores.distribution, scores._content, count)
        if self.labels and self.labels.obeys_ud and (content := scores._content):
            found = [heads for heads in found if marks_as_heads(heads, content) <= marks_as_heads(found[0], content)]
        if scores.distribution.constraints:
            free_score = scores._free_score
        else:
            free_score = reading_score(scores.distribution, found[0], scores._content)
        return [scores._tree(make, heads, rank, free_score) for rank, heads in enumerate(found, 1)]

    def rooted(self, root: int | None) -> "PairScores":
        """A root is a constraint on a directed tree. In an undirected one with no pins it only says which way exports
        point."""
        if root is None:
            return self
        check_root(self.sentence, self.span, root)
        rooted = replace(self, root=root)
        if self.labels is None and not self.provenance.edits.pinned:
            return rooted
        return rooted.constrained(Constraints(annotated=((None, root),)))

    def constrained(self, constraints: Constraints) -> "PairScores":
        """The same scores, held to these constraints as well. Edges may cross if they must, or after a trace."""
        wanted, sentence = self.provenance.constraints + constraints, self.sentence
        if wanted.traced and (kept := self._with_traces_that_fit(wanted)) != wanted:
            wanted, sentence = kept, sentence.with_notes(_TRACE_GIVES_WAY)
        distribution = _crossing(self._given(wanted)) if wanted.traced else self._given(wanted)
        if distribution.is_empty and distribution.kind.projective:
            distribution, sentence = _crossing(distribution), sentence.with_notes(MAY_CROSS)
        if distribution.is_empty:
            raise InputError(self._conflict(wanted))
        text = wanted.text(self.sentence.forms, self.labels is not None)
        provenance = replace(
            self.provenance, constraints=wanted, constraints_text=text or None, projective=distribution.kind.projective
        )
        return replace(self, sentence=sentence, distribution=distribution, provenance=provenance)

    def held_to(self, edits: Edits) -> "PairScores":
        """`edits` come from `held_pins`, so some tree meets them."""
        edited = replace(self, provenance=replace(self.provenance, edits=edits))
        return edited.constrained(edits.constraints(directed=self.labels is not None)).rooted(edits.root)

    def _with_traces_that_fit(self, constraints: Constraints) -> Constraints:
        """A trace's arcs are the parser's own guess, so whatever else the user gave comes first."""
        kept = replace(constraints, traced=())
        for arc in constraints.traced:
            if not _crossing(self._given(kept + Constraints(traced=(arc,)))).is_empty:
                kept += Constraints(traced=(arc,))
        return kept

    def _given(self, constraints: Constraints) -> TreeDistribution:
        def place(position: int) -> int:
            check_range("A word's position", position, 0, len(self.sentence) - 1)
            if position not in self.span:
                form = excerpt(self.sentence.forms[position])
                raise InputError(f"Word {position + 1}, {form}, is punctuation, which this method does not link.")
            return self.span.index(position)

        def arcs(pairs: Sequence[Pair]) -> tuple[Pair, ...]:
            if any(head == word for head, word in pairs):
                raise InputError("An edge joins two different words.")
            return tuple((place(head), place(word)) for head, word in pairs)

        for first, last in constraints.brackets:
            check_range("A bracket's first word", first, 0, len(self.sentence) - 1)
            check_range("Its last word", last, first, len(self.sentence) - 1)
            if any(other < first <= end < last for other, end in constraints.brackets):
                raise InputError("Two brackets overlap, and neither holds the other.")
        heads = (*constraints.annotated, *((head, word) for head, word, _ in constraints.traced))
        placed = Constraints(
            required=arcs(constraints.required),
            forbidden=arcs(constraints.forbidden),
            brackets=tuple(
                (bisect.bisect_left(self.span, first), bisect.bisect_right(self.span, last) - 1)
                for first, last in constraints.brackets
            ),
            annotated=tuple((h if h is None else place(h), place(d)) for h, d in heads if d in self.span),
        )
        return replace(self.distribution, constraints=placed)

    def _conflict(self, constraints: Constraints) -> str:
        """Names only those that the conflict needs."""
        needed = list(constraints.each())
        for one in needed.copy():
            rest = [other for other in needed if other != one]
            if _crossing(self._given(sum(rest, Constraints()))).is_empty:
                needed = rest
        named = sum(needed, Constraints()).text(self.sentence.forms, self.distribution.kind.directed)
        return f"No tree can meet {'these together' if len(needed) > 1 else 'this'}: {named}."

    @property
    def _content(self) -> list[int] | None:
        content = self.sentence.content
        return [self.span.index(position) for position in content] if len(content) < len(self.span) else None

    @cached_property
    def _marginals(self) -> Array:
        return self.batch.marginals(self.distribution)

    @cached_property
    def _free_score(self) -> float:
        """Of the likeliest reading under no constraint."""
        free = replace(self.distribution, constraints=Constraints())
        return reading_score(free, likeliest(free, self._content, 1)[0], self._content)

    def _tree(self, make: type[T], heads: Heads, rank: int | None, free_score: float | None) -> T:
        """It is compared with `free_score`, if there is one."""
        span, distribution, temperature = self.span, self.distribution, self.distribution.temperature
        if self.labels and self.labels.obeys_ud and (content := self._content):
            heads = with_clear_marks(distribution, heads, content)
        arcs = {edge(span[h], span[d]): (d, h) for h, d in distribution.arcs(heads) if h != d}
        scores = {pair: float(distribution.scores[arcs[pair]]) for pair in sorted(arcs)}
        chances = {pair: float(self._marginals[arcs[pair]]) for pair in scores} if temperature else {}
        annotated = {word: head for head, word in self.provenance.constraints.annotated}
        for word, head in annotated.items():  # punctuation, which the scores know nothing of
            if word not in span and head is not None and head in span:
                scores[edge(word, head)] = 0
                chances |= {edge(word, head): 1} if temperature else {}
        root, direction = self._root(heads, scores, annotated)
        lost = None if free_score is None else max(0.0, free_score - reading_score(distribution, heads, self._content))
        sentence, labels = self._labelled(heads, self.labels) if self.labels else (self.sentence, None)
        return make(
            sentence=sentence,
            edges=tuple(sorted(scores)),
            scores=scores,
            probabilities=chances,
            probability=self.batch.probability(distribution, heads, self._content) if temperature and span else None,
            rank=rank,
            score_lost=lost,
            times_less_likely=math.exp(min(700, lost / temperature)) if temperature and lost is not None else None,
            root=root,
            labels=labels,
            substitutes=self.substitutes,
            provenance=replace(self.provenance, direction=direction),
            origin=self,
        )

    def _root(self, heads: Heads, edges: dict[Edge, float], annotated: dict[int, int | None]) -> tuple[int, Direction]:
        """An undirected tree gets one too, which only exports need."""
        if self.labels is not None:
            return self.span[int(heads.argmin())], Direction.METHOD if self.root is None else Direction.METHOD_FROM_ROOT
        root, direction = usual_root(self.sentence, edges) if self.root is None else (self.root, Direction.CHOSEN_ROOT)
        wanted = {word: head for word, head in annotated.items() if word in self.span}

        def points_as_wanted(top: int) -> bool:
            pointed = PlainTree(sentence=self.sentence, edges=tuple(edges), root=top).heads
            return all(pointed[word] == head for word, head in wanted.items())

        if not wanted or points_as_wanted(root):
            return root, direction
        if self.provenance.edits.pinned:
            return usual_root(self.sentence, edges, list(filter(points_as_wanted, self.span)))[0], Direction.PINNED
        return self.span[int(heads.argmin())], Direction.ANNOTATED

    def _labelled(self, heads: Heads, scores: LabelScores) -> tuple[Sentence, tuple[str, ...]]:
        """The sentence with tags that suit the labels, and the labels."""
        words, labels = list(self.sentence.words), ["punct"] * len(self.sentence)
        kept = self.provenance.constraints.labels(self.sentence)
        given = {place: universal_label(kept[word]) for place, word in enumerate(self.span) if word in kept}
        chosen = scores.best(heads, [words[position] for position in self.span], given)
        for position, label, word in zip(self.span, *chosen, strict=True):
            labels[position], words[position] = label, word
        return replace(self.sentence, words=tuple(words)), tuple(labels)

    def pair(self, pair: Edge) -> tuple[float, float | None]:
        """A pair's score, and its margin if the tree is undirected."""
        (left, right), matrix = map(self.span.index, pair), self.distribution.scores
        margin = None if self.distribution.kind.directed else self.distribution.margin((left, right))
        return float(max(matrix[left, right], matrix[right, left])), margin

    def probability(self, pair: Pair, *, directed: bool = False) -> float | None:
        """That two words are linked; or, if `directed`, that the first is the head. None for a method with none."""
        if not self.distribution.temperature or (directed and not self.distribution.kind.directed):
            return None
        (head, word), chances = map(self.span.index, pair), self._marginals
        either = self.distribution.kind.directed and not directed
        return min(1.0, float(chances[word, head] + (chances[head, word] if either else 0)))

    def chance_of_head(self, word: int, head: int | None) -> float:
        """For a parser. A head of None is the root."""
        return self.probability((word if head is None else head, word), directed=True) or 0


def _crossing(trees: TreeDistribution) -> TreeDistribution:
    return replace(trees, kind=replace(trees.kind, projective=False))
