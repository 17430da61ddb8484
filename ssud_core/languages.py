"""What is particular to a language."""

from ssud_core.settings import Settings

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


def language_notes(settings: Settings) -> list[str]:
    """Warnings for a language on which some part has not been shown to work."""
    if settings.lang == "en":
        return []
    notes = [
        f"In {LANGUAGES.get(settings.lang, settings.lang)} these trees have not been shown to beat the chain baseline."
    ]
    if settings.tagger == "builtin" and settings.lang not in _TAGGED:
        notes.append("The built-in tagger was not fitted on this language, so check its tags.")
    return notes
