"""What is particular to a language."""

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
    "id": "Indonesian",
    "ga": "Irish",
    "it": "Italian",
    "ja": "Japanese",
    "ko": "Korean",
    "mt": "Maltese",
    "fa": "Persian",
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

IN_PLACE_OF_WH = {
    "en": {
        "how": "so",
        "what": "something",
        "what as DET": "this",
        "when": "then",
        "where": "there",
        "which": "something",
        "which as DET": "this",
        "who": "someone",
        "whom": "someone",
        "whose": "his",
        "why": "anyway",
    },
}
"""A wh-word that is put back at its trace would be read as opening a question there. These words are not."""

TAGGER_LANGUAGES = ("en", "de", "fr", "ja", "tr")
"""The languages that the multilingual tagger was fitted on."""

PROFORMS = {
    "en": (
        *("it", "they", "them", "he", "him", "she", "her", "one", "that", "this"),
        *("there", "then", "so", "do so", "does so", "did so"),
    ),
}
"""What stands in for a whole phrase. In another language the model's own fillers do."""
