"""Two models or methods on the same treebank, paired by sentence."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from ssud_core.base.models import brief_names
from ssud_core.metrics.intervals import paired_bootstrap, with_interval
from ssud_core.readout.grid import Cell
from ssud_core.studies.evaluation import SCORES, Evaluation, cell_name
from ssud_core.syntax.provenance import Provenance

PAIRED = "Each difference is the first less the second, on the sentences that both scored, with a 95% interval."


def comparisons(evaluations: Sequence[Evaluation]) -> list[dict[str, Any]]:
    """Of every two that differ in one way. The later one comes first, but an intervention before its control."""
    found = []
    for earlier, later in itertools.combinations(evaluations, 2):
        shared = sorted(earlier.places.keys() & later.places.keys())
        if shared and _differ_in_one_way(earlier.provenance, later.provenance):
            one, other = earlier.provenance.settings.reader, later.provenance.settings.reader
            is_own_control = not one.matched and other == replace(one, matched=True)
            first, second = (earlier, later) if is_own_control else (later, earlier)
            found += [_compared(first, own, second, theirs, shared) for own, theirs in _like_cells(first, second)]
    return found


def _differ_in_one_way(one: Provenance, other: Provenance) -> bool:
    if one.model is None or other.model is None:
        return True
    first, second = one.settings.reader, other.settings.reader
    if one.method_name != other.method_name:
        return first == second
    is_same_intervention = (first.intervention, first.matched) == (second.intervention, second.matched)
    return first.whole == second.whole or is_same_intervention


def _like_cells(first: Evaluation, second: Evaluation) -> Iterator[tuple[Cell, Cell]]:
    """At the same k and the same layer, unless one of the two has no choice of it."""
    has_choice = [all(len({cell[axis] for cell in each.cells}) > 1 for each in (first, second)) for axis in (0, 1)]
    for one, other in itertools.product(first.cells, second.cells):
        if all(one[axis] == other[axis] for axis in (0, 1) if has_choice[axis]):
            yield one, other


def _compared(first: Evaluation, one: Cell, second: Evaluation, other: Cell, shared: Sequence[int]) -> dict[str, Any]:
    found: dict[str, Any] = {"first": _named(first, one), "second": _named(second, other), "sentences": len(shared)}
    for score in SCORES:
        if (one, score) in first.hits and (other, score) in second.hits:
            own, theirs = first.hits[one, score], second.hits[other, score]
            differences = [own[first.places[number]] - theirs[second.places[number]] for number in shared]
            totals = [first.totals[score][first.places[number]] for number in shared]
            [(low, high)] = paired_bootstrap([differences], totals)
            found[score] = {"difference": 100 * sum(differences) / max(1, sum(totals)), "low": low, "high": high}
    return found


def _named(evaluation: Evaluation, cell: Cell) -> dict[str, Any]:
    provenance = evaluation.provenance
    return {"model": provenance.reader_name, "method": provenance.method_name, "k": cell[0], "layer": cell[1]}


def comparison_rows(found: Sequence[dict[str, Any]]) -> list[dict[str, object]]:
    """Each side is named by what differs among them all."""
    sides = [each[side] for each in found for side in ("first", "second")]
    models = brief_names(side["model"] for side in sides if side["model"])
    has_several_methods = len({side["method"] for side in sides}) > 1

    def name(side: dict[str, Any]) -> str:
        parts = [
            models.get(side["model"]) if len(models) > 1 else None,
            side["method"] if has_several_methods else None,
        ]
        return ", ".join(filter(None, [*parts, cell_name(side["k"], side["layer"], "")]))

    rows = []
    for each in found:
        row: dict[str, object] = {"first": name(each["first"]), "second": name(each["second"])}
        row["sentences"] = each["sentences"]
        for score in filter(each.__contains__, SCORES):
            gain = each[score]
            row[score.upper()] = with_interval(gain["difference"], gain["low"], gain["high"], "+.1f")
        rows.append(row)
    return rows
