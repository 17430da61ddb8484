"""The usual plots of a study, for the page and the exported figure alike."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

from ssud_core.base.models import ModelSpec, brief_names
from ssud_core.base.wording import from_to, listed
from ssud_core.drawing.figures import Style
from ssud_core.drawing.plots import Plot, Point, lay_out_plots
from ssud_core.drawing.scene import Scene
from ssud_core.errors import InputError
from ssud_core.methods.intervention_statement import intervention_statements
from ssud_core.methods.statement import supervision
from ssud_core.studies.changes import WHOLE, readers_of
from ssud_core.studies.estimates import Estimate, Variable
from ssud_core.studies.evaluation import cell_name
from ssud_core.studies.observations import Observation, by_study
from ssud_core.studies.study import AS_PREDICTED, PROBABILITY, PSEUDO_SURPRISAL, RIGHT_VERB, Link, Measure

K = TypeVar("K", bound=Hashable)

INTERVALS = "Means over items with 95% intervals: Wilson's for a share of links, otherwise a bootstrap of the items."
_MOST_PLOTS, _MOST_POINTS = 60, 40
_STATED = (
    "method",
    "recipe",
    "tagger",
    "tags",
    "punctuation",
    "approximation",
    "start_token",
    "word_boundary",
    "metric",
)


def _grouped(estimates: Iterable[Estimate], key: Callable[[Estimate], K]) -> dict[K, list[Estimate]]:
    groups = defaultdict(list)
    for estimate in estimates:
        groups[key(estimate)].append(estimate)
    return groups


def main_contrast(estimates: Sequence[Estimate]) -> str | None:
    """The interaction if there is one, or else the first difference."""
    return next((e.name for kind in ("interaction", "difference") for e in estimates if e.kind == kind), None)


def link_name(observations: Sequence[Observation]) -> str:
    """The two ends of the edge that was measured, with the words of its first stimulus."""
    names = {each.stimulus.link.names for each in observations if isinstance(each.stimulus.link, Link)}
    first, second = names.pop() if len(names) == 1 else Link.names
    found = next(link for observation in observations for link in observation.links)
    return f"{first} and {second}, as in “{found.sentence.forms[found.first]}” – “{found.sentence.forms[found.second]}”"


def plots(
    estimates: Sequence[Estimate],
    observations: Sequence[Observation],
    contrast: str | None = None,
    changes: Sequence[Estimate] = (),
) -> list[Plot]:
    """For each study: any `changes` from the whole reader; each reader's surprisal by region; a contrast, with a line
    for each reader; and the edge."""
    studies, own = _grouped(estimates, lambda e: e.of.study), by_study(observations)
    found: list[Plot] = []
    for study, each in studies.items():
        prefix = f"{study.name}: " if len(studies) > 1 else ""
        from_whole = [e for e in changes if e.of.study is study and e.against == WHOLE]
        found += _change_plots(prefix, from_whole, readers_of(own[study]), contrast or main_contrast(each))
        found += _surprisal_plots(prefix, [e for e in each if e.of.region], contrast or main_contrast(each))
        found += _link_plots(prefix, [e for e in each if not e.of.region and e.kind == "mean"], own[study])
    return found


def _points(found: Mapping[K, Estimate], xs: Iterable[K]) -> tuple[Point | None, ...]:
    means = (found[x].mean if x in found else None for x in xs)
    return tuple(Point(mean.value, mean.low, mean.high) if mean else None for mean in means)


def _by_condition(title: str, unit: str, means: Sequence[Estimate], name: Callable[[Variable], str]) -> Plot:
    conditions = list(dict.fromkeys(estimate.name for estimate in means))
    lines = _grouped(means, lambda estimate: name(estimate.of)).items()
    return Plot(
        title,
        unit,
        tuple(conditions),
        tuple((line, _points({e.name: e for e in own}, conditions)) for line, own in lines),
        is_share=not means[0].of.region,
        is_joined=False,
    )


def _change_plots(
    prefix: str, changes: Sequence[Estimate], readers: Mapping[str, ModelSpec], contrast: str | None
) -> Iterator[Plot]:
    """For each model and measure, with a line for the intervention and one for its control."""
    wholes = brief_names(spec.whole.label for spec in readers.values())

    def line(estimate: Estimate) -> str:
        spec = readers[estimate.of.reader]
        done = "matched control" if spec.matched else spec.intervention
        return ", ".join(filter(None, [done, cell_name(*estimate.of.cell, "")]))

    drawn = [e for e in changes if e.of.measure not in (AS_PREDICTED, RIGHT_VERB)]
    for (whole, measure), own in _grouped(drawn, lambda e: (readers[e.of.reader].whole.label, e.of.measure)).items():
        regions = {e.of.region_number: e.of.region for e in own}
        title, unit = f"{prefix}Change from the whole {wholes[whole]}, {measure.name}", f"change in {_unit(measure)}"
        if len(regions) > 1:
            name, numbers = contrast or own[0].name, sorted(regions, key=lambda number: number or 0)
            lines = _grouped((e for e in own if e.name == name), line).items()
            points = ((label, _points({e.of.region_number: e for e in each}, numbers)) for label, each in lines)
            yield Plot(f"{title}: {name}", unit, tuple(regions[n] for n in numbers), tuple(points))
        else:
            names = list(dict.fromkeys(e.name for e in own if e.kind == "mean" or e.name == contrast))
            points = ((label, _points({e.name: e for e in each}, names)) for label, each in _grouped(own, line).items())
            yield Plot(title, unit, tuple(names), tuple(points), is_joined=False)


def _unit(measure: Measure) -> str:
    if measure.is_rate:
        return "share of items"
    return "mean probability" if measure == PROBABILITY else "bits"


def _surprisal_plots(prefix: str, estimates: Sequence[Estimate], contrast: str | None) -> Iterator[Plot]:
    readers, means = brief_names(e.of.reader for e in estimates), [e for e in estimates if e.kind == "mean"]
    regions = dict(sorted((e.of.region_number, e.of.region) for e in estimates))

    def reader(of: Variable) -> str:
        return f"{readers[of.reader]}, {of.measure.title}" if of.measure == PSEUDO_SURPRISAL else readers[of.reader]

    def by_region(title: str, unit: str, lines: Mapping[str, list[Estimate]]) -> Plot:
        points = ((name, _points({e.of.region_number: e for e in line}, regions)) for name, line in lines.items())
        return Plot(prefix + title, unit, tuple(regions.values()), tuple(points))

    if len(regions) == 1:
        yield _by_condition(f"{prefix}Surprisal", "bits", means, reader)
        return
    conditions = list(dict.fromkeys(estimate.name for estimate in means))
    for name, own in _grouped(means, lambda e: readers[e.of.reader]).items():
        by_condition = _grouped(own, lambda estimate: estimate.name)
        lines = {condition: by_condition.get(condition, []) for condition in conditions}
        yield by_region(f"{name}, by region", f"{own[0].of.measure.name}, bits", lines)
    if effects := _grouped((e for e in estimates if e.kind != "mean" and e.name == contrast), lambda e: reader(e.of)):
        yield by_region(str(contrast), "paired contrast, bits", effects)


def _link_plots(prefix: str, means: Sequence[Estimate], observations: Sequence[Observation]) -> Iterator[Plot]:
    readers = brief_names(estimate.of.reader for estimate in means)
    rates = [estimate for estimate in means if estimate.of.measure.is_rate]
    has_several_rates = len({estimate.of.measure for estimate in rates}) > 1

    def line(of: Variable) -> str:
        measure = of.measure.name if has_several_rates and of.measure.is_rate else ""
        return ", ".join(filter(None, [measure, readers[of.reader], cell_name(*of.cell, "")]))

    if rates:
        yield _by_condition(f"{prefix}Links between {link_name(observations)}", "share of items", rates, line)
    if chances := [estimate for estimate in means if estimate.of.measure == PROBABILITY]:
        title = f"{prefix}Probability of a link between {link_name(observations)}"
        yield _by_condition(title, "mean probability", chances, line)


def caption(estimates: Sequence[Estimate], observations: Sequence[Observation]) -> str:
    """What the plots show, and what the results were given."""
    counts = [estimate.mean.items for estimate in estimates if estimate.kind == "mean"]
    trees = list(dict.fromkeys(each.links[0].provenance.of_any_sentence for each in observations if each.links))
    records = [provenance.columns() for provenance in trees]
    records += [{**each.surprisal.settings, "metric": each.study.metric} for each in observations if each.surprisal]
    stated = {name: dict.fromkeys(str(record[name]) for record in records if record.get(name)) for name in _STATED}
    settings = "; ".join(_setting(name, list(values)) for name, values in stated.items() if values)
    given = (f"What the trees were given: {said}" for said in dict.fromkeys(map(supervision, trees)))
    has_regions = any(study.has_regions for study in by_study(observations))
    done = dict.fromkeys(said for each in records for said in intervention_statements(each, has_regions=has_regions))
    return " ".join([f"Items: {from_to(counts)}.", INTERVALS, f"Settings: {settings}.", *given, *done])


def _setting(name: str, values: Sequence[str]) -> str:
    said = values[0] if len(values) == 1 else listed(f"“{value}”" for value in values) + ", by model"
    return f"{name.replace('_', ' ')} = {said}"


def is_crowded(plot: Plot) -> bool:
    return max(len(plot.xs), len(plot.lines)) > _MOST_POINTS


def figure(chosen: Sequence[Plot], style: Style, said: str) -> Scene:
    """`said` is the caption, if the style asks for one."""
    if not chosen:
        raise InputError("There is no plot to draw.")
    if len(chosen) > _MOST_PLOTS or any(map(is_crowded, chosen)):
        raise InputError(
            f"A figure holds up to {_MOST_PLOTS} plots, each with up to {_MOST_POINTS} regions, conditions or lines."
        )
    return lay_out_plots(
        chosen, width_cm=style.width_cm, greyscale=style.greyscale, caption=said if style.caption else ""
    )
