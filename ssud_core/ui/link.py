"""The address of a view, by which a link or a reload restores it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from typing import Any

from ssud_core.base.models import full_name
from ssud_core.base.settings import DEFAULT_K, OPTION_TYPES, OPTIONS, Settings
from ssud_core.errors import SettingError, SSUDError, excerpt
from ssud_core.methods import METHODS
from ssud_core.running.serving import offered_models
from ssud_core.sentence import UPOS
from ssud_core.syntax.edits import Edits
from ssud_core.ui import checks
from ssud_core.ui.offered import CHOICES, GOLD, MAX_PARSES, MAX_TEXT, READINGS, is_allowed_model
from ssud_core.ui.view import View, encoded

_MAX_EDITS = 200


def _option_check(name: str) -> checks.Check:
    if name in CHOICES:
        return checks.one_of(*CHOICES[name])
    if limits := OPTIONS[name].limits:
        return checks.optional(checks.number(*limits))
    if OPTION_TYPES[name] is bool:
        return checks.flag
    if OPTIONS[name].is_path:  # a page never names a file of the server's, so this is a model
        return lambda value: value == getattr(Settings, name) or is_allowed_model(value)
    return lambda value: checks.text(MAX_TEXT)(value) and _is_sound(name, value)


def _is_sound(name: str, value: Any) -> bool:
    try:
        Settings(**{name: value})
    except SettingError:
        return False
    return True


_OPTION_CHECKS = {name: _option_check(name) for name, option in OPTIONS.items() if option.in_link}
_POSITION, _FROM_ONE = checks.number(0, 999), checks.number(1, 999)
_SUBSTITUTES = checks.several(
    checks.pair(_POSITION, lambda word: checks.text(40)(word) and len(word.split()) == 1), _MAX_EDITS
)
_EDGES = checks.several(checks.pair(_POSITION, _POSITION), _MAX_EDITS)
_EDIT_CHECKS: dict[str, checks.Check] = {
    "words": checks.several(checks.pair(checks.text(500), checks.one_of(None, *UPOS)), 500),
    "added": _SUBSTITUTES,
    "left_out": _SUBSTITUTES,
    "root": checks.optional(_POSITION),
    "pinned": _EDGES,
    "labels": checks.several(checks.pair(_POSITION, checks.label), _MAX_EDITS),
    "forbidden": _EDGES,
    "gloss": checks.text(MAX_TEXT),
}
_PARSE_CHECKS: dict[str, checks.Check] = {
    "text": checks.text(MAX_TEXT),
    "method": lambda name: name in (*METHODS, GOLD),
    "k": checks.number(0, DEFAULT_K),
    "layer": _FROM_ONE,
    "model": is_allowed_model,
    "recipe": _OPTION_CHECKS["recipe"],
    "gold": checks.text(4 * MAX_TEXT),
}
_PARSE_SETTING = checks.pair(checks.one_of(*_PARSE_CHECKS), lambda _: True)
_CHECKS: dict[str, checks.Check] = {
    "text": _PARSE_CHECKS["text"],
    "k": _PARSE_CHECKS["k"],
    "layer": checks.optional(_FROM_ONE),
    "sentence": _FROM_ONE,
    "reading": checks.number(1, READINGS),
    "layout": checks.one_of("beside", "mirrored"),
    **dict.fromkeys(("spaces", "notation", "lines"), checks.flag),
    "head": checks.optional(checks.pair(_FROM_ONE, _FROM_ONE)),
    "heads": checks.several(checks.pair(_FROM_ONE, _FROM_ONE), 999),
    "pair": checks.optional(checks.pair(_POSITION, _POSITION)),
    "parses": checks.several(
        checks.several(lambda item: _PARSE_SETTING(item) and _PARSE_CHECKS[item[0]](item[1]), len(_PARSE_CHECKS)),
        MAX_PARSES,
    ),
    "fitted": checks.several(checks.text(16), 8),
    "treebank": checks.text(32),
    "items": checks.text(32),
}


_TEXTS = {name for name in _OPTION_CHECKS if OPTION_TYPES[name] is str} | {
    f.name for f in fields(View) if f.type is str
}
"""An address has these as they are, and all else as JSON."""


def update(view: View, values: Mapping[str, Any]) -> list[str]:
    """Take the values that are sound, and give the names of the others."""
    refused = []
    for name, raw in values.items():
        value = checks.frozen(raw)
        if name in _OPTION_CHECKS and _OPTION_CHECKS[name](value):
            view.change(**{name: value})
        elif name in _CHECKS and _CHECKS[name](value):
            setattr(view, name, value)
        else:
            refused.append(name)
    return refused


def _usual_view() -> View:
    return View(settings=Settings(model=offered_models()[0]))


def to_query(view: View) -> dict[str, str]:
    usual, names = _usual_view(), view.names() if view.edits else []
    changed: dict[str, Any] = {"text": view.text} | _changed(view.settings, usual.settings)
    if view.settings.lang != "en":
        changed["model"] = view.settings.model
    changed |= _changed(replace(view, settings=usual.settings, kept={}, edits={}), usual)
    if edits := {name: _changed(each, Edits()) for name, each in view.edits.items() if name in names}:
        changed["edits"] = edits
    return {name: value if isinstance(value, str) else encoded(value) for name, value in changed.items()} | view.kept


def _changed(value: Any, usual: Any) -> dict[str, Any]:
    return {name: each for name, each in vars(value).items() if each != getattr(usual, name)}


def decoded(raw: str, *, is_text: bool) -> Any:
    try:
        return raw if is_text else json.loads(raw)
    except (ValueError, RecursionError):
        return raw


def not_understood(names: Sequence[str]) -> str:
    return f"Part of this link was not understood, so defaults are used for: {', '.join(map(excerpt, names[:8]))}."


def from_query(query: Mapping[str, str]) -> tuple[View, str | None]:
    """The view that an address describes, and a note if part of it made no sense."""
    values = {name: decoded(raw, is_text=name in _TEXTS) for name, raw in query.items() if "." not in name}
    if "model" in values:
        values["model"] = full_name(values["model"]) or Settings().model
    view = replace(_usual_view(), kept={name: raw for name, raw in query.items() if "." in name})
    stored, single = values.pop("edits", {}), {name: values.pop(name) for name in query if name in _EDIT_CHECKS}
    refused = update(view, values)
    if "model" not in query:
        view.set_language(view.settings.lang)
    try:
        view.edits = {name: checked_edits(each) for name, each in stored.items()}
    except (ValueError, AttributeError):
        refused.append("edits")
    for name, value in single.items():  # an address may also give the current sentence's edits one by one
        try:
            change = {name: value - 1 if name == "root" and value is not None else value}
            view.edit(checked_edits(change, view.current_edits))
        except (ValueError, TypeError, SSUDError):
            refused.append(name)
    return view, not_understood(refused) if refused else None


def checked_edits(values: Mapping[str, Any], base: Edits | None = None) -> Edits:
    """`base` with these changed. Raises ValueError for what no page would have made."""
    frozen = {name: checks.frozen(value) for name, value in values.items()}
    if not all(name in _EDIT_CHECKS and _EDIT_CHECKS[name](value) for name, value in frozen.items()):
        raise ValueError(values)
    return replace(base or Edits(), **frozen)
