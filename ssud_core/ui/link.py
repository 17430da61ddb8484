"""What the user is looking at. The address holds it, so a link or a reload restores it."""

import json
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

from ssud_core.base.settings import DEFAULT_K, DEFAULT_MODEL, SUGGESTED_MODELS, Settings
from ssud_core.errors import SSUDError, excerpt
from ssud_core.io.sentences import with_unique_ids
from ssud_core.io.text import read_text
from ssud_core.methods import METHODS, RECIPES, method_of
from ssud_core.sentence import UPOS, Sentence
from ssud_core.syntax.edits import Edits
from ssud_core.syntax.languages import LANGUAGES
from ssud_core.tagging import TAGGERS

MAX_TEXT = 3_000
"""Characters. It has to fit into an address."""
MAX_PARSES = 4
GOLD = "gold"
_MAX_EDITS = 200


def offered_models() -> list[str]:
    """SSUD_MODELS, a list between commas, is how a host restricts the models or offers a folder."""
    listed = [
        Settings(model=name.strip()).model for name in os.environ.get("SSUD_MODELS", "").split(",") if name.strip()
    ]
    return listed or list(SUGGESTED_MODELS)


def is_restricted() -> bool:
    return bool(os.environ.get("SSUD_MODELS", "").strip(", "))


def is_allowed_model(name: object) -> bool:
    """A page may name a model on the hub, but never a folder of the server's that the host did not list."""
    if name in offered_models():
        return True
    is_hub_name = isinstance(name, str) and re.fullmatch(r"\w[\w.-]{0,95}(/\w[\w.-]{0,95})?", name, re.ASCII)
    return bool(is_hub_name) and not is_restricted() and not Path(str(name)).exists()


def _number(lowest: int, highest: int) -> Callable[[Any], bool]:
    return lambda value: type(value) is int and lowest <= value <= highest


def _text(longest: int) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, str) and len(value) <= longest and not re.search("[\ud800-\udfff]", value)


def _one_of(*choices: object) -> Callable[[Any], bool]:
    return lambda value: value in choices


def _pair(first: Callable[[Any], bool], second: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, tuple) and len(value) == 2 and first(value[0]) and second(value[1])


def _several(check: Callable[[Any], bool], most: int) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, tuple) and len(value) <= most and all(map(check, value))


_POSITION, _FROM_ONE = _number(0, 999), _number(1, 999)
_SUBSTITUTES = _several(_pair(_POSITION, lambda word: _text(40)(word) and len(word.split()) == 1), _MAX_EDITS)
_EDIT_CHECKS: dict[str, Callable[[Any], bool]] = {
    "words": _several(_pair(_text(500), _one_of(None, *UPOS)), 500),
    "added": _SUBSTITUTES,
    "left_out": _SUBSTITUTES,
    "root": lambda value: value is None or _POSITION(value),
}
_PARSE_CHECKS: dict[str, Callable[[Any], bool]] = {
    "text": _text(MAX_TEXT),
    "method": lambda name: name in (*METHODS, GOLD),
    "k": _number(0, DEFAULT_K),
    "layer": _FROM_ONE,
    "model": is_allowed_model,
    "recipe": _one_of(*RECIPES),
    "gold": _text(4 * MAX_TEXT),
}
_CHECKS: dict[str, Callable[[Any], bool]] = {
    **_PARSE_CHECKS,
    "sentence": _FROM_ONE,
    "layout": _one_of("beside", "mirrored"),
    "tagger": _one_of(*TAGGERS),
    "lang": _one_of(*LANGUAGES),
    "fast": lambda value: type(value) is bool,
    "head": _pair(_FROM_ONE, _FROM_ONE),
    "heads": _several(_pair(_FROM_ONE, _FROM_ONE), 999),
    "pair": _pair(_POSITION, _POSITION),
    "parses": _several(
        _several(
            lambda item: _pair(_one_of(*_PARSE_CHECKS), lambda _: True)(item) and _PARSE_CHECKS[item[0]](item[1]), 7
        ),
        MAX_PARSES,
    ),
    "treebank": _text(32),
    "items": _text(32),
}


@dataclass(kw_only=True)
class View:
    text: str = "The kids run in a park with the ball."
    sentence: int = 1
    """Counted from 1, since people read and type addresses."""
    k: int = DEFAULT_K
    layer: int | None = None
    layout: str = "beside"
    model: str = DEFAULT_MODEL
    recipe: str = Settings.recipe
    tagger: str = Settings.tagger
    lang: str = Settings.lang
    fast: bool = Settings.fast
    edits: dict[str, Edits] = field(default_factory=dict)
    """By the id of the sentence as typed, which stays the same when other lines change."""
    head: tuple[int, int] | None = None
    heads: tuple[tuple[int, int], ...] = ()
    pair: tuple[int, int] | None = None
    parses: tuple[tuple[tuple[str, Any], ...], ...] = ()
    """For each parse on the Compare page, the settings that the user changed."""
    treebank: str = ""
    items: str = ""
    """The names of runs that the server holds."""

    def settings(self, method: str = "attention", **changes: Any) -> Settings:
        """For a method, with only the options that apply to it."""
        chosen = {"model": self.model, "recipe": self.recipe, "tagger": self.tagger, "fast": self.fast, **changes}
        applying = method_of(method, chosen["recipe"]).options
        return Settings(
            method=method, lang=self.lang, **{name: value for name, value in chosen.items() if name in applying}
        )

    def set_language(self, lang: str) -> None:
        """The model follows the language, if the host offers it."""
        self.lang, usual = lang, Settings(lang=lang).model
        self.model = usual if is_allowed_model(usual) else self.model

    def typed(self) -> list[Sentence]:
        """The sentences of the text, before any edit."""
        return [item for item in with_unique_ids(read_text(self.text, lang=self.lang)) if isinstance(item, Sentence)]

    @property
    def _current(self) -> str:
        typed = self.typed()
        return typed[self.sentence - 1 if self.sentence <= len(typed) else 0].id

    @property
    def current_edits(self) -> Edits:
        return self.edits.get(self._current, Edits())

    def edit(self, edits: Edits) -> None:
        """Replace the current sentence's edits."""
        self.edits = {name: kept for name, kept in {**self.edits, self._current: edits}.items() if kept != Edits()}

    def update(self, values: Mapping[str, Any]) -> list[str]:
        """Take the values that are sound, and give the names of the others."""
        refused = []
        for name, raw in values.items():
            value = _frozen(raw)
            if (
                name in _CHECKS
                and name in asdict(self)
                and (_CHECKS[name](value) or (value is None and getattr(View, name) is None))
            ):
                setattr(self, name, value)
            else:
                refused.append(name)
        return refused

    def to_query(self) -> dict[str, str]:
        changed = {
            name: value
            for name, value in asdict(self).items()
            if name == "text" or (name == "model" and self.lang != "en") or value != getattr(View(), name)
        }
        return {
            name: value if isinstance(value, str) else json.dumps(value, separators=(",", ":"), ensure_ascii=False)
            for name, value in changed.items()
        }


def from_query(query: Mapping[str, str]) -> tuple[View, str | None]:
    """The view that an address describes, and a note if part of it made no sense."""
    texts = {each.name for each in fields(View) if each.type is str}
    values: dict[str, Any] = {}
    for name, raw in query.items():
        try:
            values[name] = raw if name in texts else json.loads(raw)
        except (ValueError, RecursionError):
            values[name] = raw
    if "model" in values:
        values["model"] = Settings(model=values["model"]).model
    view = View(model=offered_models()[0])
    stored, single = values.pop("edits", {}), {name: values.pop(name) for name in query if name in _EDIT_CHECKS}
    refused = view.update(values)
    if "model" not in query:
        view.set_language(view.lang)
    try:
        view.edits = {name: checked_edits(each) for name, each in stored.items()}
    except (ValueError, AttributeError):
        refused.append("edits")
    for name, value in single.items():  # an address may also give the current sentence's edits one by one
        try:
            change = {name: value - 1 if name == "root" and value is not None else value}
            view.edit(checked_edits({**asdict(view.current_edits), **change}))
        except (ValueError, TypeError, SSUDError):
            refused.append(name)
    note = f"Part of this link was not understood, so defaults are used for: {', '.join(map(excerpt, refused[:8]))}."
    return view, note if refused else None


def checked_edits(values: Mapping[str, Any]) -> Edits:
    """Raises ValueError for what no page would have made."""
    frozen = {name: _frozen(value) for name, value in values.items()}
    if not all(name in _EDIT_CHECKS and _EDIT_CHECKS[name](value) for name, value in frozen.items()):
        raise ValueError(values)
    return Edits(**frozen)


def _frozen(value: Any, depth: int = 4) -> Any:
    return tuple(_frozen(item, depth - 1) for item in value) if isinstance(value, list | tuple) and depth else value
