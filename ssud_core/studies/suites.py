"""Suites: items whose conditions are sentences cut into regions, and predictions about their surprisal."""

import math
import re
import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from ssud_core.errors import InputError, excerpt
from ssud_core.studies.formulas import WHOLE_SENTENCE, Formula

METRICS: dict[str, Callable[[Sequence[float]], float]] = {
    "sum": math.fsum,
    "mean": statistics.fmean,
    "median": statistics.median,
    "range": lambda bits: max(bits) - min(bits),
    "max": max,
    "min": min,
}
"""A region's value, from the surprisal of its pieces."""


def region_key(name: str) -> str:
    """Names match whatever their case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", name).lower() or name


@dataclass(frozen=True)
class Region:
    number: int
    name: str
    content: str


@dataclass(frozen=True)
class Stimulus:
    """One condition of one item."""

    condition: str
    regions: tuple[Region, ...]
    pair: tuple[str, str] | None = None
    """Two regions or words, as a table's word1 and word2 name them."""
    extras: Mapping[str, str] = field(default_factory=dict)

    def places(self, name: str) -> list[int]:
        """Where the region of this number or name is, or all of them for the whole sentence."""
        if name == WHOLE_SENTENCE:
            return list(range(len(self.regions)))
        found = self.find(name)
        if len(found) > 1:
            raise InputError(f"Several regions are named {excerpt(name)}. Give its number.")
        if not found:
            known = ", ".join(dict.fromkeys(f"{r.number} {r.name}".removesuffix(f" {r.number}") for r in self.regions))
            raise InputError(
                f"The condition {excerpt(self.condition)} has no region {excerpt(name)}, only {excerpt(known, 200)}."
            )
        return found

    def find(self, name: str) -> list[int]:
        by_number = [place for place, region in enumerate(self.regions) if str(region.number) == name]
        return by_number or [p for p, region in enumerate(self.regions) if region_key(region.name) == region_key(name)]


@dataclass(frozen=True)
class SuiteItem:
    name: str
    stimuli: tuple[Stimulus, ...]

    def stimulus(self, condition: str) -> Stimulus:
        if found := next((stimulus for stimulus in self.stimuli if stimulus.condition == condition), None):
            return found
        known = ", ".join(stimulus.condition for stimulus in self.stimuli)
        raise InputError(f"There is no condition {excerpt(condition)}, only {excerpt(known, 200)}.")


@dataclass(frozen=True)
class Suite:
    name: str
    items: tuple[SuiteItem, ...]
    predictions: tuple[Formula, ...] = ()
    metric: str = "sum"
    reading: str = ""
    """How a table was understood, for the user to check."""
    notes: tuple[str, ...] = ()
    """Warnings about the file as a whole."""

    def value(self, bits: Sequence[float | None]) -> float | None:
        """An empty region sums to 0, and has no other statistic. A piece with no surprisal is left out."""
        known = [value for value in bits if value is not None]
        return METRICS[self.metric](known) if known or (self.metric == "sum" and not bits) else None

    def is_met(self, item: SuiteItem, bits: Mapping[str, Sequence[Sequence[float | None]]]) -> bool | None:
        """From the bits of each condition, region and piece. None if nothing is predicted."""

        def value(region: str, condition: str) -> float:
            places = item.stimulus(condition).places(region)
            found = self.value([b for place in places for b in bits[condition][place] if b is not None])
            return math.nan if found is None else found

        return all(formula.is_met(value) for formula in self.predictions) if self.predictions else None
