"""A directed tree as the editor shows it: what was fixed, what else each word could be, and what is wrong."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ssud_core.base.arrays import Array
from ssud_core.decoding.pair_scores import PairScores
from ssud_core.drawing.diagram import DOUBTFUL_BELOW
from ssud_core.readout.diagram_data import held_data, tree_data
from ssud_core.sentence import RELATIONS, UPOS, Sentence
from ssud_core.syntax.edits import Edits
from ssud_core.syntax.pins import arc_name, held_pins, word_name
from ssud_core.syntax.plain_tree import PlainTree, edge, without_mark_edges
from ssud_core.syntax.ud_faults import ud_faults

_OFFERED = 6
_LEAST_CHANCE = 0.001


def pins_data(sentence: Sentence, edits: Edits) -> dict[str, Any]:
    """All that the user fixed, each with the correction that removes it."""
    forms, (held, conflicts) = sentence.forms, held_pins(edits, sentence, range(len(sentence)))
    labels, pins = dict(held.labels), []

    def add(name: str, removal: list[Any], *, holds: bool = True) -> None:
        pins.append({"name": name, "removal": removal, "holds": holds})

    if held.root is not None:
        add(f"root: {word_name(forms, held.root)}", ["free head", held.root])
    for head, word in edits.pinned:
        if max(head, word) < len(forms):
            holds = (head, word) in held.pinned
            label = f", {labels[word]}" if holds and word in labels else ""
            add(f"pinned: {arc_name(forms, head, word)}{label}", ["free edge", head, word], holds=holds)
    for pair in edits.forbidden:
        if max(pair) < len(forms):
            add(f"forbidden: {arc_name(forms, *pair, '–')}", ["free edge", *pair], holds=pair in held.forbidden)
    for word, (_, tag) in enumerate(edits.words):
        if tag:
            add(f"tag: {word_name(forms, word)} as {tag}", ["free tag", word])
    return {"pins": pins, "conflicts": conflicts}


def editor_data(
    tree: PlainTree, free: PairScores, held: PairScores, *, shows_marks: bool, first: PlainTree | None = None
) -> dict[str, Any]:
    """`held` is `free` with the user's edits. The tree is marked where it differs from the `first` reading."""
    sentence, edits = tree.sentence, held.provenance.edits
    linked = list(range(len(sentence))) if shows_marks else sentence.content
    pinned, labelled = {edits.root, *(word for _, word in edits.pinned)}, dict(edits.labels)
    before = (first or tree).heads
    moved = [edge(word, head) for word, head in enumerate(tree.heads) if head is not None and head != before[word]]
    data = tree_data(tree if shows_marks else without_mark_edges(tree), colour=2, differing=moved)
    for position in linked:
        head, has_own_tag = tree.heads[position], bool(edits.words and edits.words[position][1])
        data["words"][position] |= {
            "inTree": True,
            "head": head,
            "label": tree.relations[position],
            "isFixed": {"head": position in pinned, "label": position in labelled, "tag": has_own_tag},
            # Under its own pin, a word would have one possible head.
            "heads": _heads(free if position in pinned else held, position, linked),
            "labels": _labels(free, position, head),
            "tags": [] if has_own_tag else _tags(free, position),
        }
    side = data.pop("fixed")
    side["isRootDoubtful"] = bool(tree.probabilities) and held.chance_of_head(tree.root, None) < DOUBTFUL_BELOW
    known = {*RELATIONS, *(free.labels.names if free.labels else ()), *tree.relations} - {"root"}
    return data | {
        "side": side,
        "allLabels": sorted(known if shows_marks else known - {"punct"}),
        "allTags": [tag for tag in UPOS if shows_marks or tag != "PUNCT"],
        "faults": ud_faults(tree),
        **held_data(held.provenance.constraints),
    }


def _heads(scores: PairScores, word: int, linked: Sequence[int]) -> list[tuple[int | None, float]]:
    """None is the root."""
    heads = [None if head == word else head for head in linked if {word, head} <= set(scores.span)]
    chances = [(head, round(scores.chance_of_head(word, head), 4)) for head in heads]
    return sorted((each for each in chances if each[1] >= _LEAST_CHANCE), key=lambda each: -each[1])[:_OFFERED]


def _labels(scores: PairScores, word: int, head: int | None) -> list[tuple[str, float | None]]:
    """Only a read-out that also makes the tags has probabilities for labels. Any other just ranks them."""
    labels, span = scores.labels, scores.span
    if labels is None or head is None or word not in span or head not in span:
        return []
    ranked = _likeliest(labels.names, labels.arcs[span.index(word), span.index(head)])
    return [(name, None if labels.tags is None else chance) for name, chance in ranked if name != "root"]


def _tags(scores: PairScores, word: int) -> list[tuple[str, float]]:
    labels = scores.labels
    if labels is None or labels.tags is None or scores.sentence.words[word].is_punctuation:
        return []
    return _likeliest(UPOS, labels.tags[scores.span.index(word)])


def _likeliest(names: Sequence[str], log_chances: Array) -> list[tuple[str, float]]:
    chances = np.exp(np.minimum(log_chances.astype(np.float64), 0))
    best = np.argsort(-log_chances, kind="stable")[:_OFFERED]
    return [(names[place], round(float(chances[place]), 4)) for place in best]
