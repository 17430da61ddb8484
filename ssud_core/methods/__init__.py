"""Methods: the named ways from a sentence to a tree. `--help` and the pages follow from this table."""

from dataclasses import dataclass

from ssud_core.base.settings import DEFAULT_K


@dataclass(frozen=True, kw_only=True)
class Method:
    name: str
    summary: str
    supervision: str
    options: frozenset[str]
    """What applies to it. Any other option is refused."""
    module: str
    """Its `Scorer` class, which is imported only when it is used."""
    directed: bool = False
    default_k: int = DEFAULT_K


_MODEL = frozenset(["model", "device", "precision", "tagger"])

METHODS = {
    method.name: method
    for method in (
        Method(
            name="attention",
            summary="The paper's method: a spanning tree over attention, averaged over substitutions.",
            supervision="No trees. The tag check uses a tagger that was fitted on tagged text.",
            options=_MODEL | {"k", "layer", "recipe", "root", "fast"},
            module="attention",
        ),
        Method(
            name="ensembles",
            summary="The paper's experiment 3: directed, labelled trees from a few heads for each relation.",
            supervision="Its heads were chosen on gold trees.",
            options=_MODEL | {"k", "weights", "root"},
            module="ensembles",
            directed=True,
            default_k=3,
        ),
        Method(
            name="weighted",
            summary="Directed, labelled UD trees from a small network that reads the frozen model's attention.",
            supervision="Supervised: the network was fitted on gold trees.",
            options=_MODEL | {"weights", "root"},
            module="weighted",
            directed=True,
        ),
        Method(
            name="cpmi",
            summary="A baseline: how much masking one word changes the probability of another.",
            supervision="No trees.",
            options=_MODEL | {"root"},
            module="cpmi",
        ),
        Method(
            name="cmi",
            summary="A slow baseline: the conditional mutual information of two positions.",
            supervision="No trees.",
            options=_MODEL | {"root"},
            module="cmi",
        ),
        Method(
            name="chain",
            summary="The baseline: each word is linked to the next.",
            supervision="None.",
            options=frozenset(["root"]),
            module="chain",
        ),
        Method(
            name="stanza",
            summary="Stanza's parser, as a reference tree.",
            supervision="Fully supervised on UD treebanks.",
            options=frozenset(),
            module="reference",
            directed=True,
        ),
        Method(
            name="spacy",
            summary="spaCy's parser, as a reference tree. Its English scheme is not UD.",
            supervision="Fully supervised on a treebank.",
            options=frozenset(),
            module="reference",
            directed=True,
        ),
    )
}


def options_of(method: str, recipe: str) -> frozenset[str]:
    from ssud_core.readout.recipes import RECIPES  # `--help` reads this module, and should not wait for NumPy

    options = METHODS[method].options
    return options - {"layer"} | {"weights"} if "recipe" in options and RECIPES[recipe].is_fitted else options
