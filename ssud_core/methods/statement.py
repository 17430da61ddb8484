"""The sentence for a paper's methods section: how some trees were made, and what they were given."""

from collections.abc import Iterator, Sequence

from ssud_core import __version__
from ssud_core.base.wording import counted, listed
from ssud_core.methods import METHODS
from ssud_core.readout.grid import Cell
from ssud_core.syntax.provenance import Direction, Provenance


def methods_sentence(made: Provenance, *, cells: Sequence[Cell] = (), has_own_tags: bool = False) -> str:
    """`cells` are a run's values of k and layers. `has_own_tags` is whether its input brought any."""
    if made.method == "gold":
        return "The gold tree was supplied by the user."
    method, tool = METHODS[made.method or ""], f"SSUD Explorer {__version__}"
    ks, layers = (sorted({n for n in ns if n is not None}) for ns in zip(*cells or [(made.k, made.layer)], strict=True))
    kind = "Directed" if method.kind.directed and not made.heads else "Undirected"
    control = "" if made.untrained is None else f", with random weights from seed {made.untrained}"
    model = f"{made.model} (revision {str(made.revision)[:12]}, {made.precision}{control})"
    if made.recipe or made.heads:
        named = f'recipe "{made.recipe}"' if made.recipe else f'attention read as for the method "{method.name}"'
        first = (
            f"{kind} dependency trees were induced with SSUD (Jian & Reddy, 2023) as implemented in {tool} "
            f"({named}), from {_attention(made, layers)} of {model}, {_averaged(made, ks)}. "
            "No gold tree was used to choose edges."
        )
    else:
        source = [f"from {model}"] * bool(made.model) + [f"using {made.parser}"] * bool(made.parser)
        how = ", ".join([tool, *source, *([_averaged(made, ks)] if ks else [])])
        first = (
            f'{kind} dependency trees were made with the method "{method.name}" of {how}. '
            f"{method.summary} Supervision: {method.supervision}"
        )
    return " ".join([first, *_given(made, any(ks), has_own_tags)])


def _attention(made: Provenance, layers: Sequence[int]) -> str:
    if made.heads:
        heads = listed(f"{layer}-{head}" for layer, head in made.heads)
        return f"{'the plain sum of attention heads' if made.heads[1:] else 'attention head'} {heads} (layer-head)"
    if not layers:
        return "the weighted attention of all layers"
    return f"the attention of {'each of layers' if layers[1:] else 'layer'} {listed(layers)}"


def _averaged(made: Provenance, ks: Sequence[int]) -> str:
    alone, counts = "for the target sentence alone", [k for k in ks if k]
    if not counts:
        return alone
    is_checked = made.tagger != "none" and METHODS[made.method or ""].checks_tags
    check = "checked for part of speech" if is_checked else "with no part-of-speech check"
    most = f"{listed(counts)} substitutes" if counts[1:] else counted(counts[0], "substitute")
    most += " a word" + f", proposed by {made.proposer}" * bool(made.proposer)
    fast = ", with the fast approximation for the substituted sentences" * made.fast
    return f"{f'{alone} and ' * (0 in ks)}averaged over up to {most}, {check}{fast}"


def _given(made: Provenance, is_substituted: bool, has_own_tags: bool) -> Iterator[str]:
    if made.causal and (made.recipe or made.heads):
        yield "The model is causal: attention is from the later word to the earlier, without the start token."
    if made.punctuation_kept:
        yield "The model read the punctuation."
    if made.weights:
        addition = "Weighing the heads is an addition to the paper's method, self-taught on raw text. "
        yield f"{addition * bool(made.recipe)}The weights were {made.weights}."
    if made.calibration:
        yield f"Edge probabilities are marginals over all trees, at temperature {made.calibration}."
    if made.tagger not in (None, "none"):
        yield f"Words were tagged by a supervised tagger ({made.tagger})."
    if corrections := made.edits.corrections_text():
        yield f"Words or tags were corrected: {corrections}."
    elif made.edits.words:
        yield "The sentence was given already split into words."
    elif made.tagger and has_own_tags:
        yield "Where the input had tags of its own, those were used."
    if is_substituted and (edited := made.edits.substitutes_text()):
        yield f"Substitutes were edited: {edited}."
    if made.constraints_text:
        yield f"The trees were held to these constraints: {made.constraints_text}."
    if made.gold_root:
        yield "The gold root was given."
    elif made.direction in (Direction.CHOSEN_ROOT, Direction.METHOD_FROM_ROOT):
        yield f"Direction was {made.direction.value}."
