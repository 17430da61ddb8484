"""Every mean, rate and paired contrast of a study. The item is the unit that is resampled."""

import math
import statistics
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ssud_core.base.wording import from_to
from ssud_core.io.csv_out import Record
from ssud_core.metrics.intervals import mean_interval, wilson
from ssud_core.readout.grid import Cell
from ssud_core.studies.designs import contrasts
from ssud_core.studies.observations import Observation, by_study
from ssud_core.studies.study import Measure, Study

_FEW_ITEMS = 10


@dataclass(frozen=True, kw_only=True)
class Variable:
    """One thing that was measured of each item in each condition."""

    study: Study
    reader: str
    measure: Measure
    cell: Cell = (None, None)
    region_number: int | None = None
    region: str = ""


@dataclass(frozen=True)
class Mean:
    items: int
    total: float
    low: float | None
    high: float | None

    @classmethod
    def of(cls, sample: Sequence[float], *, is_rate: bool) -> "Mean":
        """A rate gets Wilson's interval, which holds up at 0 and 1. Anything else gets a bootstrap's."""
        total = math.fsum(sample)
        if sample and is_rate and set(sample) <= {0, 1}:
            low, high = wilson(round(total), len(sample))
            return cls(len(sample), total, low / 100, high / 100)
        return cls(len(sample), total, *mean_interval(sample))

    @property
    def value(self) -> float:
        return self.total / self.items

    def in_per_cent(self) -> Record:
        low, high = (None if end is None else round(100 * end, 10) for end in (self.low, self.high))
        return {
            "items": self.items,
            "rate": 100 * self.total / self.items if self.items else None,
            "low": low,
            "high": high,
        }


@dataclass(frozen=True)
class Estimate:
    of: Variable
    kind: str
    """mean, difference or interaction."""
    name: str
    """A condition, or a sum of conditions that shows its signs."""
    mean: Mean
    against: str | None = None
    """For a paired change: the other reader, whose own such estimate has been taken away."""
    theirs: float | None = None
    """That estimate, on the same items."""

    def record(self) -> Record:
        of, numbers = self.of, {"estimate": self.mean.value, "low": self.mean.low, "high": self.mean.high}
        return {
            "suite": of.study.name,
            "model": of.reader,
            "k": of.cell[0],
            "layer": of.cell[1],
            "measure": of.measure.name,
            "region_number": of.region_number,
            "region": of.region,
            "kind": f"{self.kind} against {self.against}" if self.against else self.kind,
            "contrast": self.name,
            "items": self.mean.items,
            **{name: None if value is None else round(value, 5) for name, value in numbers.items()},
            "reader": of.reader,
        }


def rate(hits: Iterable[float]) -> Record:
    return Mean.of(list(hits), is_rate=True).in_per_cent()


def shown_rate(found: Mapping[str, Any]) -> str:
    if not found["items"]:
        return "n = 0"
    interval = "no interval" if found["low"] is None else "{low:.1f} to {high:.1f}".format(**found)
    return f"{found['rate']:.1f} ({interval}), n = {found['items']}"


def measured(observation: Observation) -> list[tuple[Variable, float]]:
    """In the order of the contrasts file's rows, where the edge follows the first region."""
    study, reader = observation.study, observation.reader
    of_regions, of_edge = [], []
    if found := observation.surprisal:
        for region, bits in zip(observation.stimulus.regions, found.bits, strict=True):
            if region.content and bits is not None:
                of = Variable(
                    study=study, reader=reader, measure=found.measure, region_number=region.number, region=region.name
                )
                of_regions.append((of, bits))
    for link in observation.links:
        for measure in study.measures:
            if (value := link.value(measure)) is not None:
                of_edge.append((Variable(study=study, reader=reader, measure=measure, cell=link.cell), value))
    return of_regions[:1] + of_edge + of_regions[1:]


Samples = dict[tuple[Variable, str, str], dict[Hashable, float]]
"""For each variable and each kind and name of estimate, every item's own value."""


def samples(
    observations: Iterable[Observation],
    crossed: Sequence[str],
    values_of: Callable[[Observation], list[tuple[Variable, float]]] = measured,
) -> Samples:
    """Each has the items that have all of its conditions.

    An item's repeated rows are averaged, a row with no item name is an item by itself, and an empty region is missing.
    """
    values: dict[Variable, dict[Hashable, dict[str, list[float]]]] = defaultdict(lambda: defaultdict(dict))
    conditions: dict[Study, dict[str, None]] = defaultdict(dict)
    for observation in observations:
        stimulus = observation.stimulus
        for of, value in values_of(observation):
            values[of][stimulus.item or id(stimulus)].setdefault(stimulus.condition, []).append(value)
            conditions[of.study][stimulus.condition] = None
    found: Samples = {}
    for of, items in values.items():
        having = defaultdict(list)
        for key, item in items.items():
            for condition in item:
                having[condition].append(key)
        for kind, name, weights in contrasts(list(conditions[of.study]), crossed):
            found[of, kind, name] = {
                key: sum(weight * statistics.fmean(items[key][condition]) for condition, weight in weights.items())
                for key in min((having[condition] for condition in weights), key=len)
                if weights.keys() <= items[key].keys()
            }
    return found


def estimates(observations: Iterable[Observation], crossed: Sequence[str] = ()) -> list[Estimate]:
    return [
        Estimate(of, kind, name, Mean.of(list(sample.values()), is_rate=kind == "mean" and of.measure.is_rate))
        for (of, kind, name), sample in samples(observations, crossed).items()
        if sample
    ]


def verdicts(observations: Iterable[Observation]) -> dict[tuple[str, Study], dict[str, bool | None]]:
    """For each reader and suite, whether each item is as predicted. None if nothing is."""
    found: dict[tuple[str, Study], dict[str, bool | None]] = defaultdict(dict)
    for observation in observations:
        if observation.surprisal:
            found[observation.reader, observation.study][observation.stimulus.item] = observation.surprisal.is_met
    return found


def accuracy(met: Mapping[str, bool | None]) -> Record:
    return rate(verdict for verdict in met.values() if verdict is not None)


def contrast_notes(found: Sequence[Estimate], observations: Sequence[Observation]) -> Iterator[str]:
    counts = [estimate.mean.items for estimate in found if estimate.kind != "mean"]
    if not counts and any(map(_has_pairs, by_study(observations))):
        yield "No item has results in two conditions, so there is no paired contrast."
    elif not counts:
        yield "No item occurs in two conditions, so there is no paired contrast. Give an item's rows the same name."
    elif max(counts) == 1:
        yield f"A bootstrap over 1 item gives no interval. Use at least {_FEW_ITEMS}."
    elif max(counts) < _FEW_ITEMS:
        items = from_to(counts)
        yield f"A bootstrap over {items} items gives intervals that are too narrow. Use at least {_FEW_ITEMS}."


def _has_pairs(study: Study) -> bool:
    cells = {(stimulus.item, stimulus.condition) for stimulus in study.stimuli}
    return len(cells) > len({item for item, _ in cells})
