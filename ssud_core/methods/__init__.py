"""Methods: the named ways from a sentence to a tree. `--help` and the pages follow from this table."""

from dataclasses import dataclass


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


_MODEL = frozenset(["model", "device", "precision", "tagger"])

METHODS = {
    method.name: method
    for method in (
        Method(
            name="attention",
            summary="The paper's method: a spanning tree over attention, averaged over substitutions.",
            supervision="No trees. The tag check uses a tagger that was fitted on tagged text.",
            options=_MODEL | {"k", "layer", "recipe", "root"},
            module="attention",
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
    return METHODS[method].options
