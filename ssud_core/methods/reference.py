"""Supervised parsers, whose trees stand in for gold ones on typed sentences."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ssud_core.base.progress import Progress
from ssud_core.decoding.distribution import TreeKind
from ssud_core.decoding.labelling import LabelScores
from ssud_core.methods.base import Method, Scored, Scorer
from ssud_core.sentence import Sentence, universal_label
from ssud_core.substitution.roles import Roles
from ssud_core.tagging import fill_tags
from ssud_core.tagging.external import EXTERNAL

_NOT_UD = (
    "spaCy's English scheme is not UD: prepositions head their nouns, and labels that UD lacks are written dep:label."
)


class ReferenceScorer(Scorer):
    spans_punctuation = True

    def __init__(self, method: Method, roles: Roles) -> None:
        super().__init__(method, roles)
        self.parser = EXTERNAL[method.name](roles.settings)
        self.parser_name = self.parser.name

    def identity(self) -> Any:
        return self.parser.identity

    def score(self, sentences: Sequence[Sentence], k: int, depth: int, progress: Progress) -> list[Scored]:
        notes = [_NOT_UD] if (self.method.name, self.roles.settings.lang) == ("spacy", "en") else []
        results = []
        for sentence, (tags, parse) in zip(sentences, self.parser.parse([s.readings for s in sentences]), strict=True):
            matrix = np.zeros((len(sentence), len(sentence)), dtype=np.float32)
            for word, (head, _) in enumerate(parse):
                matrix[word, word if head is None else head] = 1
            names, chosen = np.unique([universal_label(label) for _, label in parse], return_inverse=True)
            scores = np.eye(len(names), dtype=np.float16)[chosen, None].repeat(len(sentence), 1)
            labels = LabelScores(tuple(names.tolist()), scores, obeys_ud=False)
            results.append(Scored(fill_tags(sentence, tags).with_notes(*notes), matrix[None, None], labels))
        return results


STANZA = Method(
    name="stanza",
    title="Stanza's parser",
    summary="Stanza's parser, as a reference tree.",
    supervision="The parser was trained on UD treebanks, so it is fully supervised.",
    options=frozenset(["device"]),
    kind=TreeKind(directed=True),
    scorer=ReferenceScorer,
)
SPACY = replace(
    STANZA,
    name="spacy",
    title="spaCy's parser",
    summary="spaCy's parser, as a reference tree. Its English scheme is not UD.",
    supervision="The parser was trained on a treebank, so it is fully supervised.",
    account="For English, spaCy's annotation scheme is not UD.",
    options=frozenset(),
)
