"""Whether some text is plainly in another language than the chosen one."""

import functools
from typing import Any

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


def other_language(text: str, lang: str) -> str | None:
    """The key of LANGUAGES that fits it far better than `lang`, if one does."""
    chances = _chances(text)
    likeliest = max(chances, key=chances.__getitem__)
    if lang not in chances or chances[likeliest] < max(0.5, _TIMES_LIKELIER * chances[lang]):
        return None
    return likeliest if likeliest in LANGUAGES else ANOTHER


def language_name(code: str) -> str:
    return "another language" if code == ANOTHER else LANGUAGES.get(code, code)


def misread_note(other: str, lang: str) -> str:
    return f"This looks like {language_name(other)}, and is being read as {language_name(lang)}."
