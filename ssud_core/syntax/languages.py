"""What is particular to a language."""

import json

from ssud_core.base.resources import asset
from ssud_core.base.settings import Settings, usual_model
from ssud_core.syntax.word_order import USUAL_ORDERS

LANGUAGES = {
    "en": "English",
    "ar": "Arabic",
    "zh": "Chinese",
    "cs": "Czech",
    "nl": "Dutch",
    "fi": "Finnish",
    "fr": "French",
    "de": "German",
    "el": "Greek",
    "he": "Hebrew",
    "hi": "Hindi",
    "it": "Italian",
    "ja": "Japanese",
    "pl": "Polish",
    "pt": "Portuguese",
    "ru": "Russian",
    "es": "Spanish",
    "tr": "Turkish",
    "xx": "Another language",
}
"""Those that the pages offer. The command line and the API take any code."""

FIXED_WORDS = {
    "en": frozenset(
        "have has had 'd having being be is am are was 's ’s 'm 're will 'll must need needs should "
        "would want wants can might".split()
    ),
}
"""Words that are never substituted, whatever their tag. English has the paper's list; in other
languages the AUX tag alone keeps auxiliaries in place."""

_TAGGED = ("en", "de", "fr", "ja", "tr")
"""The languages that the multilingual tagger and `weighted` were fitted on."""
_CLEAR_GAIN = 10
SURE_RIGHT = "{}, right at 0.9 or more"
"""The name under which the benchmarks record how often a method's surest edges were right."""


def setup_name(settings: Settings) -> str:
    """The language, and the model if it is not the language's usual one."""
    return settings.lang if settings.model == usual_model(settings.lang) else f"{settings.lang}, {settings.model}"


def _measured(settings: Settings) -> dict[str, float]:
    """The benchmarks' UUAS on the language's PUD treebank, by recipe or method, if this is the set-up that they ran."""
    usual = Settings(lang=settings.lang)
    if any(getattr(settings, name) != getattr(usual, name) for name in ("weights", "untrained", "punctuation")):
        return {}
    scores: dict[str, float] = json.loads(asset("languages.json")).get(setup_name(settings), {})
    return scores


def accuracy_name(settings: Settings, k: int = 0) -> str:
    name = settings.recipe if settings.method == "attention" else settings.method
    return f"{name}, k = {k}" if k else name


def usual_accuracy(settings: Settings, k: int = 0) -> float | None:
    """How many edges in 100 such trees got right, direction aside; None if that was not measured."""
    return _measured(settings).get(accuracy_name(settings, k))


def _against_chain(settings: Settings) -> list[str]:
    where = "In this language" if settings.lang == "xx" else f"In {LANGUAGES.get(settings.lang, settings.lang)}"
    accuracy = usual_accuracy(settings)
    if accuracy is None:
        return [f"{where} these trees have not been measured, and may be no better than linking each word to the next."]
    gain = round(accuracy - _measured(settings)["chain"])
    name = f"the recipe {settings.recipe}" if settings.method == "attention" else f"the method {settings.method}"
    if gain <= 1:
        return [f"{where} {name} is no better than linking each word to the next. Try the method guided."]
    if gain < _CLEAR_GAIN:
        return [f"{where} {name} is only {gain} points better than linking each word to the next."]
    return []


def language_notes(settings: Settings) -> list[str]:
    """Warnings for a language on which some part has not been shown to work."""
    if settings.lang == "en":
        return []
    notes = _against_chain(settings)
    if (right := _measured(settings).get(SURE_RIGHT.format(accuracy_name(settings)), 100)) < 90:
        notes.append(
            f"Its probabilities are too high in this language: of edges at 0.9 or more, {right:.0f}% were right."
        )
    if settings.tagger == "builtin" and settings.lang not in _TAGGED:
        notes.append("The built-in tagger was not fitted on this language, so check its tags.")
    if settings.method == "weighted" and not settings.weights and settings.lang not in _TAGGED:
        notes.append("The weights were fitted on no tree of this language.")
    if settings.method == "guided" and not settings.weights and settings.lang not in USUAL_ORDERS:
        notes.append("The language's word order is guessed from each sentence. `ssud fit guided` learns it from text.")
    return notes
