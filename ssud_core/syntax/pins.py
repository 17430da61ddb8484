"""Which of a user's pins hold. Where two cannot both, the earlier gives way, and comes back if the later goes."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from ssud_core.base.wording import isolated, listed
from ssud_core.sentence import Sentence
from ssud_core.syntax.constraints import Pair
from ssud_core.syntax.edits import Edits


class HeldPins(NamedTuple):
    edits: Edits
    """Some tree meets all that is left in them."""
    conflicts: list[str]
    """For each pin that gave way, why."""


def word_name(forms: Sequence[str], word: int) -> str:
    """With its number, if the sentence has it twice."""
    is_repeated = sum(form.casefold() == forms[word].casefold() for form in forms) > 1
    return f"{isolated(forms[word])} ({word + 1})" if is_repeated else isolated(forms[word])


def arc_name(forms: Sequence[str], head: int, word: int, sign: str = "→") -> str:
    return f"{word_name(forms, head)} {sign} {word_name(forms, word)}"


def held_pins(edits: Edits, sentence: Sentence, span: Collection[int]) -> HeldPins:
    """`span` is the words that a kind of tree links. A pin that reaches outside it says nothing of such a tree."""
    forms, conflicts = sentence.forms, []
    root = edits.root if edits.root in span else None
    heads: dict[int, int] = {}
    for head, word in reversed(_within(edits.pinned, span)):
        if why := _against_pin(forms, heads, root, head, word):
            conflicts.append(f"The pin {arc_name(forms, head, word)} gave way: {why}.")
        else:
            heads[word] = head
    forbidden: list[Pair] = []
    for pair in reversed(_within(edits.forbidden, span)):
        if _leaves_a_tree(sentence, span, heads, root, [*forbidden, pair]):
            forbidden.append(pair)
        else:
            conflicts.append(f"Forbidding {arc_name(forms, *pair, '–')} gave way: no tree would be left.")
    held = replace(
        edits,
        root=root,
        pinned=tuple((head, word) for word, head in reversed(heads.items())),
        forbidden=tuple(reversed(forbidden)),
        labels=tuple((word, label) for word, label in edits.labels if word in heads),
    )
    return HeldPins(held, conflicts)


def _within(pairs: Sequence[Pair], span: Collection[int]) -> list[Pair]:
    return [(one, other) for one, other in dict.fromkeys(pairs) if one != other and one in span and other in span]


def _against_pin(forms: Sequence[str], heads: Mapping[int, int], root: int | None, head: int, word: int) -> str | None:
    if word == root:
        return f"{word_name(forms, word)} is the root"
    if word in heads:
        return f"a word has one head, and there is {arc_name(forms, heads[word], word)}"
    above = [head]
    while above[-1] in heads:
        above.append(heads[above[-1]])
    if above[-1] == word:
        return f"it would close a circle with {listed(arc_name(forms, heads[each], each) for each in above[:-1])}"
    return None


def _leaves_a_tree(
    sentence: Sentence, span: Collection[int], heads: Mapping[int, int], root: int | None, forbidden: Sequence[Pair]
) -> bool:
    """Whether all words can still be reached from one. Only a pin makes punctuation a head."""
    import networkx

    if any(heads.get(one) == other or heads.get(other) == one for one, other in forbidden):
        return False
    content = sentence.content
    arcs = networkx.DiGraph([(head, word) for word, head in heads.items()])
    arcs.add_nodes_from(span)
    arcs.add_edges_from((head, word) for word in span if word not in heads and word != root for head in content)
    arcs.remove_edges_from([*forbidden, *((word, head) for head, word in forbidden)])
    return sum(incoming == 0 for _, incoming in networkx.condensation(arcs).in_degree) == 1
