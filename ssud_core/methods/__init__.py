"""Methods: the named ways from a sentence to a tree. `--help`, refusals and the pages follow from this table.

Importing a method must not import torch, which a cached result never needs.
"""

from ssud_core.base.settings import check_choice
from ssud_core.methods import attention, chain, cmi, cpmi, ensembles, guided, reference, weighted
from ssud_core.methods.base import Method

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


def method_of(name: str, recipe: str) -> Method:
    check_choice("method", name, METHODS)
    check_choice("recipe", recipe, RECIPES)
    return METHODS[name].recipes.get(recipe, METHODS[name])
