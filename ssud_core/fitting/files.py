"""What every kind's `fit` is given."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ssud_core.io.fitted import Arrays
from ssud_core.sentence import Sentence
from ssud_core.syntax.full_stop import with_full_stop
from ssud_core.syntax.written import WrittenWords

if TYPE_CHECKING:
    from ssud_core.model.language_model import LanguageModel

LanguageText = tuple[str | None, Sequence[Sentence]]
"""A file's language, if it is known, and its sentences."""


TAUGHT = "taught"
"""In a `weighted` file, the digests of the trees that it was taught, which are no test of it."""


def tree_digest(sentence: Sentence) -> str:
    columns = [(word.form, word.upos, word.head, word.deprel) for word in sentence.words]
    return hashlib.sha256(repr(columns).encode()).hexdigest()[:16]


def taught(trees: Iterable[Sentence]) -> Arrays:
    return {TAUGHT: np.array(sorted(set(map(tree_digest, trees))))}


def all_sentences(files: Sequence[LanguageText]) -> list[Sentence]:
    return [sentence for _, file in files for sentence in file]


def check_readable(model: "LanguageModel", sentence: Sentence) -> None:
    """Refuse a sentence that the model cannot read whole."""
    model.vocabulary.encode(with_full_stop(WrittenWords.of(sentence)))
