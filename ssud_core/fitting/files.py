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


_TAUGHT = "taught"
"""In a `weighted` file, digests of the sentences that it was taught. Even with a new tree, they are no test of it."""


def digest_of_words(sentence: Sentence) -> str:
    return hashlib.sha256(repr(sentence.forms).encode()).hexdigest()[:16]


def digests_taught(arrays: Arrays) -> set[str]:
    return set(arrays[_TAUGHT].tolist()) if _TAUGHT in arrays else set()


def marked_as_taught(arrays: Arrays, sentences: Iterable[Sentence]) -> Arrays:
    return arrays | {_TAUGHT: np.array(sorted(digests_taught(arrays).union(map(digest_of_words, sentences))))}


def all_sentences(files: Sequence[LanguageText]) -> list[Sentence]:
    return [sentence for _, file in files for sentence in file]


def check_readable(model: "LanguageModel", sentence: Sentence) -> None:
    """Refuse a sentence that the model cannot read whole."""
    model.vocabulary.encode(with_full_stop(WrittenWords.of(sentence)))
