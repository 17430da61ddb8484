"""Whether a sentence is plainly in another language than the chosen one."""

import functools
from typing import Any

from ssud_core.sentence import Sentence
from ssud_core.syntax.languages import LANGUAGES

ANOTHER = "xx"
_TIMES_LIKELIER = 300
"""A short sentence is often mistaken by a small margin, and a false note is worse than none."""


@functools.cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


@functools.lru_cache(maxsize=256)
def _chances(text: str) -> dict[str, float]:
    return dict(_identifier().rank(text))


def other_language(sentence: Sentence, lang: str) -> str | None:
    """The key of LANGUAGES that fits it far better than `lang`, if one does."""
    chances = _chances(sentence.text)
    likeliest = max(chances, key=chances.__getitem__)
    if lang not in chances or chances[likeliest] < max(0.5, _TIMES_LIKELIER * chances[lang]):
        return None
    return likeliest if likeliest in LANGUAGES else ANOTHER
