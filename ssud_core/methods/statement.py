"""The sentence for a paper's methods section."""

from ssud_core import __version__
from ssud_core.methods import METHODS
from ssud_core.syntax.provenance import Provenance


def methods_sentence(made: Provenance) -> str:
    method, tool = METHODS[made.method or ""], f"SSUD Explorer {__version__}"
    kind = "Directed" if method.kind.directed else "Undirected"
    model = f"{made.model} (revision {str(made.revision)[:12]}, {made.precision})"
    check = (
        "with no part-of-speech check"
        if made.tagger == "none"
        else f"checked for part of speech (tagger: {made.tagger})"
    )
    averaged = (
        f"averaged over up to {made.k} substitutes a word, {check}" if made.k else "for the target sentence alone"
    )
    if made.k and made.fast:
        averaged += ", with the fast approximation for the substituted sentences"
    edited = made.k and made.edits.substitutes_text()
    edits = f" Substitutes were edited: {edited}." if edited else ""
    if made.recipe is None:
        source = f", from {model}" * bool(made.model) + f", {averaged}" * (made.k is not None)
        return (
            f'{kind} dependency trees were made with the method "{method.name}" of {tool}{source}. '
            f"{method.summary} Supervision: {method.supervision}{edits}"
        )
    heads = f"layer {made.layer}" if made.layer else "all layers"
    return (
        f"{kind} dependency trees were induced with SSUD (Jian & Reddy, 2023) as implemented in {tool} "
        f'(recipe "{made.recipe}"), from the attention of {heads} of {model}, {averaged}.{edits}'
    )
