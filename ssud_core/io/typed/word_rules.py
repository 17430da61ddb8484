"""spaCy's tables for splitting a language into words, read without importing spaCy.

`import spacy` imports torch, which takes seconds, and hiding torch from it would break spaCy's taggers
later on. Its tables are plain Python, though. So they are loaded from the installed package under a
name of our own, which leaves the real `spacy` untouched. A test compares them with `spacy.blank`'s.
"""

import ast
import functools
import importlib
import importlib.util
import re
import sys
import threading
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

_ALIAS = "_ssud_spacy_tables"
_STRESS_MARKED = ("bg", "ru", "uk")
_lock = threading.Lock()


@dataclass(frozen=True)
class WordRules:
    prefix: re.Pattern[str]
    suffix: re.Pattern[str]
    infix: re.Pattern[str]
    is_whole: Callable[[str], object]
    is_address: Callable[[str], object]
    exceptions: Mapping[str, tuple[str, ...]]
    """Strings that are split in a way of their own, or, like "Dr.", not at all."""
    stop_words: Collection[str]


@functools.cache
def _folder() -> Path:
    spec = importlib.util.find_spec("spacy")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("No module named 'spacy'", name="spacy")
    return Path(spec.origin).parent


@functools.cache
def short_code(lang: str) -> str:
    """The two-letter code for one of three letters, where spaCy knows it."""
    if len(lang) == 3:
        for node in ast.parse((_folder() / "util.py").read_bytes()).body:
            if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "LANG_ALIASES":
                return next((code for code, longer in ast.literal_eval(node.value).items() if lang in longer), lang)
    return lang


def _stand_in(name: str, **contents: object) -> None:
    module = ModuleType(name)
    vars(module).update(contents)
    sys.modules.setdefault(name, module)


def _merged(*tables: dict[str, Any]) -> dict[str, Any]:
    return {form: rule for table in tables for form, rule in table.items()}


def _table(lang: str, name: str) -> dict[str, Any]:
    """A module's contents: those that all languages share, overlaid with the language's own."""
    folder = _folder() / "lang"
    with _lock:
        _stand_in(_ALIAS, __path__=[])
        _stand_in(f"{_ALIAS}.symbols", ORTH="ORTH", NORM="NORM")
        _stand_in(f"{_ALIAS}.util", update_exc=_merged)
        _stand_in(f"{_ALIAS}.lang", __path__=[str(folder)])
        _stand_in(f"{_ALIAS}.lang.{lang}", __path__=[str(folder / lang)])
        modules = {f"{_ALIAS}.lang.{name}": folder, f"{_ALIAS}.lang.{lang}.{name}": folder / lang}
        found = [module for module, place in modules.items() if (place / f"{name}.py").is_file()]
        return _merged(*(vars(importlib.import_module(module)) for module in found))


@functools.cache
def word_rules(lang: str) -> WordRules:
    """For a language that spaCy lacks, those that all its languages start from."""
    marks, special = _table(lang, "punctuation"), _table(lang, "tokenizer_exceptions")
    kind = "COMBINING_DIACRITICS_TOKENIZER" if lang in _STRESS_MARKED else "TOKENIZER"

    def any_of(name: str, shape: str) -> re.Pattern[str]:
        return re.compile("|".join(shape.format(piece) for piece in marks[name] if piece.strip()))

    # Haitian's table takes its keys from the real spaCy, so a piece's text is found by its place.
    exceptions = {
        form: tuple(piece.get("ORTH") or next(iter(piece.values())) for piece in pieces)
        for form, pieces in (special["BASE_EXCEPTIONS"] | special.get("TOKENIZER_EXCEPTIONS", {})).items()
    }
    return WordRules(
        any_of("TOKENIZER_PREFIXES", "^{}"),
        any_of(f"{kind}_SUFFIXES", "{}$"),
        any_of(f"{kind}_INFIXES", "{}"),
        special.get("TOKEN_MATCH") or (lambda _: None),
        special["URL_MATCH"],
        exceptions,
        _table(lang, "stop_words").get("STOP_WORDS", ()),
    )
