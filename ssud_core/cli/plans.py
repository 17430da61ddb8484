"""From the command line's options to a run's plan."""

import argparse
import itertools
from typing import Any

from ssud_core.base.settings import OPTIONS, Settings
from ssud_core.io.text import TextOptions
from ssud_core.methods import method_of
from ssud_core.running.run import Plan, with_controls

_JOINED_BY = {"cut": ";", "silence": ","}


def plan_of(arguments: argparse.Namespace) -> Plan:
    given = vars(arguments)
    readers = _readers(given)
    ks = given.get("k") if arguments.command != "fit" else None
    if given.get("adds_target_only") and not ks:
        ks = sorted({k for reader in readers for k in method_of(reader.method, reader.recipe).default_ks})
    text = TextOptions(spaces=given.get("spaces", False), notation=not given.get("no_notation"))
    settings = with_controls(readers, given.get("control")) if given.get("compares_readers") else tuple(readers)
    return Plan(settings, ks, given.get("layer"), text)


def _readers(given: dict[str, Any]) -> list[Settings]:
    """Each model with each method and recipe. An option is kept from a method that lacks it only if another has it."""
    options = {name: given[name] for name in OPTIONS if given.get(name) is not None}
    for name in _JOINED_BY.keys() & options.keys():
        options[name] = _JOINED_BY[name].join(options[name])
    methods = given.get("methods") or [options.get("method", Settings.method)]
    recipes = given.get("recipes") or [options.get("recipe", Settings.recipe)]
    taken = {name for variant in itertools.product(methods, recipes) for name in method_of(*variant).options}
    readers = []
    for model, method, recipe in itertools.product(given["models"] or [""], methods, recipes):
        for_others = taken - method_of(method, recipe).options
        chosen = options | {"model": model, "method": method, "recipe": recipe}
        readers.append(Settings(**{name: value for name, value in chosen.items() if name not in for_others}))
    return list(dict.fromkeys(readers))
