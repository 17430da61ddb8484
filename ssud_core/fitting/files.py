"""What every kind's `fit` is given."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ssud_core.sentence import Sentence
from ssud_core.syntax.full_stop import with_full_stop
from ssud_core.syntax.written import WrittenWords

if TYPE_CHECKING:
    from ssud_core.model.language_model import LanguageModel

LanguageText = tuple[str | None, Sequence[Sentence]]
"""A file's language, if it is known, and its sentences."""


def all_sentences(files: Sequence[LanguageText]) -> list[Sentence]:
    return [sentence for _, file in files for sentence in file]


def check_readable(model: "LanguageModel", sentence: Sentence) -> None:
    """Refuse a sentence that the model cannot read whole."""
    model.vocabulary.encode(with_full_stop(WrittenWords.of(sentence)))
