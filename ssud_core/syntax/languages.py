"""What is particular to a language."""

import json

from ssud_core.base.resources import asset
from ssud_core.base.settings import MULTILINGUAL_MODEL, Settings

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
"""The languages that the multilingual tagger was fitted on."""
_CLEAR_GAIN = 10


def _against_chain(settings: Settings) -> list[str]:
    """`benchmarks.methods` measures each recipe's gain over the chain, for the shipped multilingual set-up."""
    is_usual = (settings.model, settings.method, settings.weights) == (MULTILINGUAL_MODEL, "attention", "")
    gains = json.loads(asset("languages.json")).get(settings.lang, {}) if is_usual else {}
    gain, where = (
        gains.get(settings.recipe),
        "In this language" if settings.lang == "xx" else f"In {LANGUAGES.get(settings.lang, settings.lang)}",
    )
    if gain is None:
        return [f"{where} these trees have not been measured, and may be no better than linking each word to the next."]
    if gain < 1:
        return [f"{where} the recipe {settings.recipe} is no better than linking each word to the next. Try tuned."]
    if gain < _CLEAR_GAIN:
        return [
            f"{where} the recipe {settings.recipe} is only {gain} points better than linking each word to the next."
        ]
    return []


def language_notes(settings: Settings) -> list[str]:
    """Warnings for a language on which some part has not been shown to work."""
    if settings.lang == "en":
        return []
    notes = _against_chain(settings)
    if settings.tagger == "builtin" and settings.lang not in _TAGGED:
        notes.append("The built-in tagger was not fitted on this language, so check its tags.")
    return notes
