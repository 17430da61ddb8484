"""How good each kind of tree was measured to be in each language, and the warnings that follow."""

import functools
import json
from typing import Any, TypedDict

from ssud_core.base.models import usual_model
from ssud_core.base.resources import asset
from ssud_core.base.settings import Settings
from ssud_core.syntax.languages import LANGUAGES, TAGGER_LANGUAGES

_CLEAR_GAIN = 10
PUD_TEXT = "news and Wikipedia"
"""The kind of text in the PUD treebanks, on which all but the parsers are measured."""
SURE_RIGHT = "{}, right at 0.9 or more"
"""The name under which the benchmarks record how often a method's surest edges were right."""


class OnText(TypedDict):
    """A parser's accuracy in per cent, punctuation aside."""

    text: str
    """The kind of text."""
    arcs: float
    """Words with the right head and label."""
    whole: float
    """Sentences in which all are."""


def setup_name(settings: Settings) -> str:
    """The language, and the model if it is not the language's usual one."""
    return settings.lang if settings.model == usual_model(settings.lang) else f"{settings.lang}, {settings.model}"


def _is_as_measured(settings: Settings) -> bool:
    return not settings.changed.keys() & {"weights", "punctuation", "heads"} and not settings.reader.changes


def _measured(settings: Settings) -> dict[str, float]:
    """The benchmarks' UUAS on the language's test set, by recipe or method, if this is the set-up that they ran."""
    by_setup: dict[str, dict[str, float]] = _benchmarks("languages.json")
    return by_setup.get(setup_name(settings), {}) if _is_as_measured(settings) else {}


@functools.cache
def _benchmarks(name: str) -> dict[str, Any]:
    return dict(json.loads(asset(name)))


def parser_accuracy(settings: Settings) -> list[OnText]:
    """Of a method with labelled trees, at k = 0. The first entry is for the language's main test set."""
    by_method = _benchmarks("parsers.json").get(setup_name(settings), {}) if _is_as_measured(settings) else {}
    return list(by_method.get(settings.method, []))


def phrase_accuracy(settings: Settings) -> float | None:
    """How many times in 100 a gold subtree outscored a crossing span, with the language's usual replacements."""
    if settings.reader.changes or settings.proposer:
        return None
    measured: dict[str, float] = _benchmarks("phrase-accuracy.json")
    return measured.get(setup_name(settings))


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


def language_notes(settings: Settings, *, uses_tagger: bool = True) -> list[str]:
    """Warnings for a language on which some part has not been shown to work."""
    if settings.lang == "en":
        return []
    notes = _against_chain(settings)
    if (right := _measured(settings).get(SURE_RIGHT.format(accuracy_name(settings)), 100)) < 90:
        notes.append(
            f"Its probabilities are too high in this language: of edges at 0.9 or more, {right:.0f}% were right."
        )
    if uses_tagger and settings.tagger == "builtin" and settings.lang not in TAGGER_LANGUAGES:
        notes.append("The built-in tagger was not fitted on this language, so check its tags.")
    return notes
