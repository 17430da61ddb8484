"""spaCy's tokenizer and word lists for a language. spaCy imports torch, so it is imported only when text is split."""

import functools
import threading
from collections.abc import Collection

_NOT_CONTRACTIONS = {"en": ("wed", "id")}  # spaCy takes these for "we'd" and "I'd"
_NOT_A_SMILEY = "):"
_loading = threading.Lock()


class SpacyRules:
    """For a language that spaCy lacks, the rules that all its languages start from."""

    def __init__(self, lang: str) -> None:
        from spacy import util
        from spacy.tokenizer import Tokenizer  # type: ignore[import-not-found]
        from spacy.vocab import Vocab

        try:
            defaults = util.get_lang_class(lang).Defaults
        except ImportError:
            defaults = util.get_lang_class("xx").Defaults
        exceptions = {
            form: pieces
            for form, pieces in defaults.tokenizer_exceptions.items()
            if form.lower() not in _NOT_CONTRACTIONS.get(lang, ()) and form != _NOT_A_SMILEY
        }
        self.exceptions: Collection[str] = exceptions.keys()
        """Strings that are split in a way of their own, or, like "Dr.", not at all."""
        self.stop_words: Collection[str] = defaults.stop_words
        # `spacy.blank` takes longer, and refuses Korean and Vietnamese unless their dictionaries are installed.
        self._tokenizer = Tokenizer(
            Vocab(),
            rules=exceptions,
            prefix_search=util.compile_prefix_regex(defaults.prefixes).search,
            suffix_search=util.compile_suffix_regex(defaults.suffixes).search,
            infix_finditer=util.compile_infix_regex(defaults.infixes).finditer,
            token_match=defaults.token_match,
            url_match=defaults.url_match,
        )
        self._lock = threading.Lock()

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where each token starts and stops."""
        with self._lock:  # every call may write to the tokenizer's cache and vocabulary
            return [(token.idx, token.idx + len(token)) for token in self._tokenizer(text)]

    def is_url(self, text: str) -> bool:
        return bool(self._tokenizer.url_match(text))


@functools.cache
def spacy_rules(lang: str) -> SpacyRules:
    with _loading:
        return SpacyRules(lang)


def short_code(lang: str) -> str:
    """The two-letter code for one of three letters, where spaCy knows it."""
    if len(lang) != 3:
        return lang
    with _loading:
        from spacy.util import find_matching_language

    return find_matching_language(lang) or lang
