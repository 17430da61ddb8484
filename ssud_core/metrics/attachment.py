"""Scoring trees against a treebank's own, as counts that add."""

import itertools
from collections import Counter
from dataclasses import dataclass, field

from ssud_core.errors import InputError
from ssud_core.sentence import Sentence
from ssud_core.syntax.plain_tree import Edge, PlainTree, edge, from_heads
from ssud_core.syntax.provenance import Provenance
from ssud_core.syntax.ud_rules import relation_of

FAR = 10
"""Distances from this one up are pooled."""


class NoGoldTree(InputError):
    """The sentence has no heads at all, as opposed to faulty ones."""


def gold_tree(sentence: Sentence) -> PlainTree:
    """The tree in a sentence's own HEAD and DEPREL columns."""

    def fault(cause: str) -> InputError:
        return InputError(f"Sentence {sentence.id} is not scored: {cause}.", sentence.line)

    columns = [word.head for word in sentence.words]
    if set(columns) == {"_"}:
        raise NoGoldTree(f"Sentence {sentence.id} is not scored: it has no gold tree.", sentence.line)
    heads: list[int | None] = []
    for number, head in enumerate(columns, 1):
        if head == "_":
            raise fault(f"word {number} has no head")
        if not (head.isdecimal() and len(head) < 7 and int(head) <= len(sentence)):
            raise fault(f"the head of word {number} is not a word of the sentence")
        heads.append(int(head) - 1 if int(head) else None)
    roots = [position for position, head in enumerate(heads) if head is None]
    # Older treebanks attach punctuation to the root. UD attaches it to the root word, and so does this.
    words = [root for root in roots if not sentence.words[root].is_punctuation] or roots[:1]
    if len(words) > 1:
        raise fault(f"it has {len(words)} roots")
    for root_mark in set(roots) - set(words):
        heads[root_mark] = words[0]
    for start in range(len(heads)):
        position: int | None = start
        for _ in heads:
            position = None if position is None else heads[position]
        if position is not None:
            raise fault(f"its heads form a cycle through word {position + 1}")
    edges, root = from_heads(heads)
    labels = tuple("dep" if word.deprel == "_" else word.deprel for word in sentence.words)
    return PlainTree(sentence=sentence, edges=edges, root=root, labels=labels, provenance=Provenance(method="gold"))


def has_labels(sentence: Sentence) -> bool:
    """Whether its own tree has them all. `gold_tree` puts `dep` for one that is missing."""
    return all(word.deprel != "_" for word in sentence.words if word.head != "0")


def chain_tree(sentence: Sentence) -> PlainTree:
    """The baseline that links each word to the next, punctuation aside."""
    content = sentence.content
    return PlainTree(sentence=sentence, edges=tuple(itertools.pairwise(content)), root=min(content, default=0))


def content_edges(tree: PlainTree, sentence: Sentence | None = None) -> set[Edge]:
    """The edges that UUAS counts: those that touch no punctuation of `sentence`, or of the tree's own."""
    content = set((sentence or tree.sentence).content)
    return {pair for pair in tree.edges if content.issuperset(pair)}


def percent(part: float, whole: float) -> float | None:
    return 100 * part / whole if whole else None


@dataclass
class Tally:
    """Counts for any number of sentences. Distance is measured with punctuation removed."""

    gold: Counter[tuple[str, int]] = field(default_factory=Counter)
    """Gold edges by relation and distance."""
    found: Counter[tuple[str, int]] = field(default_factory=Counter)
    predicted: Counter[int] = field(default_factory=Counter)
    words: Counter[str] = field(default_factory=Counter)
    right: Counter[str] = field(default_factory=Counter)
    """For directed trees, by attachment score: the words that it counts, and those that are right."""

    def add(self, tree: PlainTree, gold: PlainTree) -> int:
        """Count one sentence. Gives the number of its gold edges that the tree has."""
        order = {position: index for index, position in enumerate(gold.sentence.content)}
        predicted = content_edges(tree, gold.sentence)
        self.predicted.update(min(FAR, order[right] - order[left]) for left, right in predicted)
        found, labels = 0, tree.relations
        for word, (head, relation) in enumerate(zip(gold.heads, gold.relations, strict=True)):
            if head is not None and word in order and head in order:
                kind = (relation, min(FAR, abs(order[word] - order[head])))
                hit = edge(word, head) in predicted
                self.gold[kind] += 1
                self.found[kind] += hit
                found += hit
            if tree.directed:
                is_right = tree.heads[word] == head
                # The official scorer ignores subtypes; the paper's experiment 3 does not.
                is_labelled = is_right and relation_of(labels[word]) == relation_of(relation)
                counted = {
                    "uas": is_right,
                    "las": is_labelled,
                    "las_with_subtypes": is_right and labels[word] == relation,
                }
                if word in order:
                    counted |= {"uas_without_punctuation": is_right, "las_without_punctuation": is_labelled}
                self.words.update(counted.keys())
                self.right.update({name: int(hit) for name, hit in counted.items()})
        return found

    def summary(self) -> dict[str, float | None]:
        """Scores in per cent; None where there is nothing to divide by."""
        scores = {"uuas": percent(self.found.total(), self.gold.total())}
        for name, distances in (("adjacent", range(1, 2)), ("non_adjacent", range(2, FAR + 1))):
            found, gold = (
                sum(n for (_, d), n in counts.items() if d in distances) for counts in (self.found, self.gold)
            )
            scores[f"{name}_recall"] = percent(found, gold)
            scores[f"{name}_precision"] = percent(found, sum(self.predicted[d] for d in distances))
        return scores | {name: percent(self.right[name], count) for name, count in self.words.items()}

    def recall_by(self, what: str) -> list[dict[str, object]]:
        """By "relation", commonest first, or by "distance"."""
        gold: Counter[str | int] = Counter()
        found: Counter[str | int] = Counter()
        for kind, count in sorted(self.gold.items()):
            name = kind[0] if what == "relation" else kind[1]
            gold[name] += count
            found[name] += self.found[kind]
        names = [name for name, _ in gold.most_common()] if what == "relation" else sorted(gold)
        return [{what: name, "edges": gold[name], "recall": percent(found[name], gold[name])} for name in names]
