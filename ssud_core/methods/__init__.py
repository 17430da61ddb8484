"""Methods: the named ways from a sentence to a tree. `--help`, refusals and the pages follow from this table.

Importing a method must not import torch, which a cached result never needs.
"""

from ssud_core.base.settings import check_choice
from ssud_core.methods import attention, chain, cmi, cpmi, ensembles, guided, reference, weighted
from ssud_core.methods.base import Fitter, Method

RECIPES = attention.RECIPES
METHODS = {
    method.name: method
    for method in (
        attention.METHOD,
        guided.METHOD,
        ensembles.METHOD,
        weighted.METHOD,
        cpmi.METHOD,
        cmi.METHOD,
        chain.METHOD,
        reference.STANZA,
        reference.SPACY,
    )
}


def variants() -> dict[str, Method]:
    """Every method by its name, with each recipe standing by itself, and the paper's other experiments last."""
    named = [pair for method in METHODS.values() for pair in (method.recipes or {method.name: method}).items()]
    return dict(sorted(named, key=lambda pair: pair[1].is_side_experiment))


def variant_name(method: str, recipe: str) -> str:
    return recipe if method in METHODS and METHODS[method].recipes else method


def fitters() -> dict[str, tuple[Fitter, str]]:
    """By kind: each, with the options that put its file to use."""
    found = {"tagger": (Fitter(kind="tagger"), "--tagger")}
    for name, method in variants().items():
        if method.fitter:
            found[method.fitter.kind] = method.fitter, f"--{'recipe' if name in RECIPES else 'method'} {name} --weights"
    return found


def method_of(name: str, recipe: str) -> Method:
    check_choice("method", name, METHODS)
    check_choice("recipe", recipe, RECIPES)
    return METHODS[name].recipes.get(recipe, METHODS[name])
