"""The usual plots of a study, for the page and the exported figure alike."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from ssud_core.drawing.plots import Plot, Point, lay_out_plots
from ssud_core.drawing.scene import Scene
from ssud_core.errors import InputError
from ssud_core.methods import method_of
from ssud_core.studies.contrasts import LINK, PROBABILITY, Estimate
from ssud_core.syntax.surprisal import PSEUDO

K = TypeVar("K", bound=Hashable)

INTERVALS = (
    "Means over items with 95% intervals: Wilson's for a share of links, otherwise a bootstrap of the items. "
    "Judge a difference by its paired contrast, and not by the overlap of two means."
)
_MOST_PLOTS, _MOST_POINTS = 60, 40
_OF_EDGES = {
    LINK: ("How often the two words are linked", "share of items"),
    PROBABILITY: ("The probability of the link", "mean probability"),
}
_STATED = ("method", "recipe", "tagger", "punctuation", "start_token", "word_boundary", "metric")


def _grouped(estimates: Iterable[Estimate], key: Callable[[Estimate], K]) -> dict[K, list[Estimate]]:
    groups = defaultdict(list)
    for estimate in estimates:
        groups[key(estimate)].append(estimate)
    return groups


def brief_names(models: Collection[str]) -> dict[str, str]:
    """Without their owners or folders, unless that would make two alike."""
    brief = {model: model.rstrip("/").rpartition("/")[2] for model in models}
    return brief if len(set(brief.values())) == len(brief) else {model: model for model in models}


def series_names(estimates: Sequence[Estimate], *, with_trees: bool = True) -> dict[Estimate, str]:
    """The model of each, as briefly as tells them apart, with the k and the layer of its trees."""
    brief = brief_names({estimate.of.model for estimate in estimates})
    return {
        e: brief[e.of.model]
        + f", k = {e.of.k}" * (with_trees and e.of.k is not None)
        + f", layer {e.of.layer}" * (with_trees and e.of.layer is not None)
        for e in estimates
    }


def main_contrast(estimates: Sequence[Estimate]) -> str | None:
    """The interaction if there is one, or else the first difference."""
    return next((e.name for kind in ("interaction", "difference") for e in estimates if e.kind == kind), None)


def plots(estimates: Sequence[Estimate], contrast: str | None = None, *, named: bool = True) -> list[Plot]:
    """For each suite: each model's surprisal by region; a contrast, with a line for each model; and the edge."""
    return [
        plot
        for suite, found in _grouped(estimates, lambda e: e.of.suite).items()
        for plot in _suite_plots(f"{suite}: " if suite and named else "", found, contrast or main_contrast(found))
    ]


def _suite_plots(prefix: str, estimates: Sequence[Estimate], contrast: str | None) -> Iterator[Plot]:
    names = series_names(estimates)
    surprisals = sorted((e for e in estimates if e.of.region), key=lambda e: e.of.region_number or 0)
    models = list(dict.fromkeys(names[e] for e in estimates if e.of.region))
    conditions = list(dict.fromkeys(e.name for e in estimates if e.kind == "mean"))

    def model(estimate: Estimate) -> str:
        return names[estimate] + ", pseudo-surprisal" * (estimate.of.measure == PSEUDO)

    def by_region(title: str, unit: str, lines: Iterable[tuple[str, list[Estimate]]]) -> Plot:
        regions = {e.of.region_number: e.of.region for e in surprisals}
        points = ((name, _points({e.of.region_number: e for e in line}, regions)) for name, line in lines)
        return Plot(prefix + title, unit, tuple(regions.values()), tuple(points))

    def by_condition(title: str, unit: str, means: Iterable[Estimate], *, is_share: bool) -> Plot:
        lines = (
            (name, _points({e.name: e for e in line}, conditions)) for name, line in _grouped(means, model).items()
        )
        return Plot(
            prefix + title, unit, tuple(name.replace("/", " / ") for name in conditions), tuple(lines), is_share
        )

    means = [e for e in surprisals if e.kind == "mean"]
    if len({e.of.region_number for e in means}) == 1:
        yield by_condition("Surprisal", "bits", means, is_share=False)
    elif means:
        for name in models:
            own = _grouped((e for e in means if names[e] == name), lambda e: e.name)
            measure = next(iter(own.values()))[0].of.measure
            yield by_region(f"{name}, by region", f"{measure}, bits", ((c, own[c]) for c in conditions if c in own))
        if effects := _grouped((e for e in surprisals if e.kind != "mean" and e.name == contrast), model):
            yield by_region(str(contrast), "paired contrast, bits", effects.items())
    for measure, (title, unit) in _OF_EDGES.items():
        if means := [e for e in estimates if e.kind == "mean" and e.of.measure == measure]:
            yield by_condition(title, unit, means, is_share=True)


def _points(found: Mapping[K, Estimate], xs: Iterable[K]) -> tuple[Point | None, ...]:
    return tuple(Point(found[x].value, found[x].low, found[x].high) if x in found else None for x in xs)


def scene(estimates: Sequence[Estimate], records: Sequence[Mapping[str, Any]], contrast: str | None = None) -> Scene:
    """The plots as one figure, whose caption says from the records what the results were given."""
    found = plots(estimates, contrast, named=len({estimate.of.suite for estimate in estimates}) > 1)
    if not found:
        raise InputError("No region has a surprisal, so there is nothing to draw.")
    if len(found) > _MOST_PLOTS or any(max(len(plot.xs), len(plot.lines)) > _MOST_POINTS for plot in found):
        raise InputError(
            f"A figure holds up to {_MOST_PLOTS} plots, each with up to {_MOST_POINTS} regions, conditions or lines."
        )
    stated = {name: dict.fromkeys(str(r[name]) for r in records if r.get(name)) for name in _STATED}
    settings = "; ".join(f"{name.replace('_', ' ')} {' or '.join(values)}" for name, values in stated.items() if values)
    counts = sorted({estimate.items for estimate in estimates if estimate.kind == "mean"})
    items = " to ".join(map(str, dict.fromkeys([counts[0], counts[-1]])))
    methods = dict.fromkeys((r["method"], r.get("recipe") or "published") for r in records if r.get("linked") in (0, 1))
    given = "".join(f" What the method was given: {method_of(*method).supervision}" for method in methods)
    return lay_out_plots(found, f"Items: {items}. {INTERVALS} Settings: {settings}.{given}")
