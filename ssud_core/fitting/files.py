"""What every kind's `fit` is given."""

from collections.abc import Sequence

from ssud_core.sentence import Sentence

LanguageText = tuple[str | None, Sequence[Sentence]]
"""A file's language, if it is known, and its sentences."""


def all_sentences(files: Sequence[LanguageText]) -> list[Sentence]:
    return [sentence for _, file in files for sentence in file]
