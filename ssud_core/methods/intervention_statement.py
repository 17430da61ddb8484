"""The sentences of a methods section that say what was cut or silenced."""

import re
from collections.abc import Iterator, Mapping

from ssud_core.base.cuts import EVERY_WORD, Cut, read_cuts
from ssud_core.base.heads import NamedHeads, head_names, read_heads
from ssud_core.base.wording import listed
from ssud_core.io.named_words import split_end
from ssud_core.syntax.reliance import Reliance
from ssud_core.syntax.surprisal import EXACT

_PREDICTING = "The piece at which a word is predicted, the one before it, was cut along with it."


def reliance_sentence(found: Reliance) -> str:
    said = (
        f"The {found.measure} was measured with that word unable to attend to each of the other words in turn: those "
        "attention scores were set to minus infinity before the softmax, in all heads of all layers unless some are "
        "named."
    )
    return f"{said} {_PREDICTING}" if found.is_causal else said


def intervention_statements(stated: Mapping[str, str | int], *, has_regions: bool = False) -> Iterator[str]:
    """From the settings that some results state. In a suite that `has_regions`, a bare number is a region's."""
    if cuts := read_cuts(str(stated.get("cut", ""))):
        where = listed(_cut(cut, has_regions) for cut in cuts)
        if stated.get("matched"):
            yield (
                f"As a matched control for cutting attention {where}, it was cut in the same way towards as many other "
                "words, at the nearest distance that the sentence allowed."
            )
        else:
            yield f"Attention was cut {where}, by setting those scores to minus infinity before the softmax."
        if stated.get("measure") == EXACT:
            yield _PREDICTING
    if named := read_heads(str(stated.get("silence", ""))):
        if stated.get("matched"):
            drawn = _heads(read_heads(str(stated["silenced_heads"])))
            yield f"As a matched control for silencing {_heads(named)}, a random draw was silenced instead: {drawn}."
        else:
            yield f"The attention weights of {_heads(named)} were set to zero."


def _cut(cut: Cut, has_regions: bool) -> str:
    heads = _heads(cut.heads) if cut.heads else "all heads of all layers"
    return f"from {_end(cut.attending, has_regions)} to {_end(cut.attended, has_regions)} in {heads}"


def _end(name: str, has_regions: bool) -> str:
    name, end = split_end(name)
    if end:
        return f"the {end} word of {_end(name, has_regions)}"
    if name == EVERY_WORD:
        return "all other words"
    if not re.fullmatch(r"[#\d –-]+", name):
        return f"“{name}”"
    return f"region {name}" if has_regions and "#" not in name else f"position {name.replace('#', '')}"


def _heads(named: NamedHeads) -> str:
    layers = [layer for layer, head in named if head is None]
    heads = head_names((layer, head) for layer, head in named if head is not None)
    parts = []
    if layers:
        parts.append(f"all heads of {'layers' if len(layers) > 1 else 'layer'} {listed(layers)}")
    if heads:
        parts.append(f"attention {'heads' if len(heads) > 1 else 'head'} {listed(heads)} (layer-head)")
    return " and ".join(parts)
