"""Why UD's validator would reject a tree, by its rules for all languages (level 3)."""

from collections.abc import Iterator
from typing import NamedTuple

from ssud_core.base.wording import isolated, listed
from ssud_core.sentence import universal_label
from ssud_core.syntax import ud_rules
from ssud_core.syntax.plain_tree import PlainTree, edge
from ssud_core.syntax.punctuation import spans_gap
from ssud_core.syntax.ud_rules import relation_of


class UDFault(NamedTuple):
    word: int
    why: str


def ud_faults(tree: PlainTree) -> list[UDFault]:
    """Of a directed tree, in the order of its words."""
    checks = _Checks(tree)
    return [UDFault(word, why) for word in range(len(tree.sentence)) for why in checks.of(word)]


class _Checks:
    """`ud_rules`, with the exceptions that rest on features or on other dependents."""

    def __init__(self, tree: PlainTree) -> None:
        self.words, self.labels = tree.sentence.words, tree.relations
        self.heads = dict(enumerate(tree.heads))

    def of(self, word: int) -> Iterator[str]:
        head, label = self.heads[word], self.labels[word]
        yield from self._too_many(word)
        if head is None:
            return
        if universal_label(label) != label:
            yield f"{self._name(word)} is {label}, which is not one of UD's relations."
            return
        if not self._suits_its_tag(word):
            yield f"{self._name(word)} is tagged {self.words[word].tag}, so it cannot be {label}."
        if ud_rules.follows_its_head(label) and word < head:
            yield f"{self._name(word)} is {label}, so it must come after its head, {self._name(head)}."
        if not self._is_governed(word, head):
            its = f"{self.labels[head]} and tagged {self.words[head].tag}"
            yield f"{self._name(head)} is {its}, so it cannot have {self._name(word)} as its {label}."
        if relation_of(label) == "punct" and self._crosses(word, head):
            yield f"The arc of the mark {self._name(word)} crosses another, which that of punctuation may not."

    def _name(self, word: int) -> str:
        return f"“{isolated(self.words[word].form)}”"

    def _dependents(self, word: int) -> list[int]:
        return [other for other, head in self.heads.items() if head == word]

    def _relations_under(self, word: int) -> set[str]:
        return {relation_of(self.labels[other]) for other in self._dependents(word)}

    def _has(self, word: int, feature: str) -> bool:
        return feature in f"{self.words[word].feats}|{self.words[word].misc}".split("|")

    def _too_many(self, word: int) -> Iterator[str]:
        dependents = self._dependents(word)
        subjects = [d for d in dependents if ud_rules.is_subject(self.labels[d]) and not self._has(d, "Subject=Outer")]
        objects = [d for d in dependents if ud_rules.is_object(self.labels[d])]
        for role, found in (("subject", subjects), ("object", objects)):
            if len(found) > 1:
                yield f"{self._name(word)} has more than one {role}: {listed(map(self._name, found))}."

    def _suits_its_tag(self, word: int) -> bool:
        relation, own = relation_of(self.labels[word]), self.words[word]
        if relation == "goeswith":
            return own.tag == "X"
        if relation == "advmod" and "goeswith" in self._relations_under(word):
            return True
        return ud_rules.suits_tag(relation, ud_rules.outward_tag(own) or own.tag)

    def _is_governed(self, word: int, head: int) -> bool:
        relation, above, tag = relation_of(self.labels[word]), relation_of(self.labels[head]), self.words[head].tag
        if relation == "goeswith" and above not in ("goeswith", "punct"):
            return True
        if relation == "advmod" and above != "punct" and self._has(word, "Polarity=Neg"):
            return True
        if relation == "punct" and self._spans_gap(head):
            return True
        if above == "det" and relation in ("acl", "appos", "nmod") and self._has(head, "Poss=Yes"):
            return True
        if relation == "obl" and self._relations_under(head) & {"cop", "csubj", "nsubj"}:
            tag = "VERB"  # a nominal that heads a clause
        if relation == "fixed":
            tag = ud_rules.outward_tag(self.words[head]) or tag
        return ud_rules.may_govern(above, tag, relation)

    def _spans_gap(self, word: int) -> bool:
        head = self.heads[word]
        return head is not None and spans_gap(self.heads, word, head)

    def _crosses(self, mark: int, head: int) -> bool:
        """An arc that passes over the mark but not over its head is at fault only if it is not one of those above."""
        above, step = set(), self.heads[mark]
        while step is not None:
            above.add(step)
            step = self.heads[step]
        for word, other in self.heads.items():
            if other is not None and other not in above:
                left, right = edge(word, other)
                if left < mark < right and not left <= head <= right:
                    return True
        return self._spans_gap(mark)
