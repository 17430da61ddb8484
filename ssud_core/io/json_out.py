"""Writing trees as JSON. docs/formats.md describes the fields."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from ssud_core.syntax.plain_tree import PlainTree

FORMAT = 1


def to_record(tree: PlainTree) -> dict[str, Any]:
    sentence, has_probabilities = tree.sentence, tree.probability is not None
    return {
        "id": sentence.id,
        "text": sentence.text,
        "typed": sentence.typed,
        "words": sentence.forms,
        "tags": sentence.tags,
        "glosses": glosses if any(glosses := [word.gloss for word in sentence.words]) else None,
        "translation": sentence.translation or None,
        "directed": tree.directed,
        "edges": [list(pair) for pair in tree.edges],
        "scores": [round(tree.scores[pair], 4) for pair in tree.edges] if tree.scores else None,
        "probabilities": [round(tree.probabilities[pair], 4) for pair in tree.edges] if has_probabilities else None,
        **tree.standing,
        "root": tree.root,
        "heads": list(tree.heads),
        "relations": list(tree.relations),
        "substitutes": [list(words) for words in tree.substitutes] or None,
        "settings": dict(tree.settings),
        "notes": list(sentence.notes),
    }


def to_json(trees: Iterable[PlainTree]) -> Iterator[str]:
    """One document, a sentence a line, in parts so that a corpus never has to be in memory."""
    opening, separator = f'{{"format": {FORMAT}, "sentences": [\n', ""
    for tree in trees:
        yield opening + separator + json.dumps(to_record(tree), ensure_ascii=False)
        opening, separator = "", ",\n"
    yield opening + "\n]}\n"
