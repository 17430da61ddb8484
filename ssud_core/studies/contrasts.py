"""Means by condition, paired differences and the 2 × 2 interaction. The item is the unit that is resampled."""

import itertools
import re
import statistics
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ssud_core.base.settings import model_label
from ssud_core.base.wording import counted
from ssud_core.errors import SettingError, excerpt
from ssud_core.metrics.intervals import mean_interval, wilson

LINK, PROBABILITY = "link", "probability"
_MOST_FOR_ALL_PAIRS = 8
_FEW_ITEMS = 10
_SEPARATORS = ("/", "_", ",", ";", "+", ":", "×", "|", ".", " ", "-")


@dataclass(frozen=True, kw_only=True)
class Variable:
    """One thing that was measured of each item in each condition."""

    suite: str = ""
    model: str
    k: int | None = None
    layer: int | None = None
    measure: str
    """LINK, which is 0 or 1; PROBABILITY; or the name of a kind of surprisal."""
    region_number: int | None = None
    region: str = ""


@dataclass(frozen=True)
class Estimate:
    of: Variable
    kind: str
    """mean, difference or interaction."""
    name: str
    """A condition, or a sum of conditions that shows its signs."""
    items: int
    value: float
    low: float | None
    high: float | None

    def record(self) -> dict[str, object]:
        numbers = {"estimate": self.value, "low": self.low, "high": self.high}
        rounded = {name: None if value is None else round(value, 5) for name, value in numbers.items()}
        return {**vars(self.of), "kind": self.kind, "contrast": self.name, "items": self.items, **rounded}


def factors(conditions: Iterable[str]) -> dict[str, tuple[str, str]]:
    """The two levels of each of four conditions whose names cross, as a_x, a_y, b_x and b_y do. Otherwise empty."""
    names = list(dict.fromkeys(conditions))
    for separator in _SEPARATORS if len(names) == 4 else ():
        cuts = [[found.start() for found in re.finditer(re.escape(separator), name)][:8] for name in names]
        for chosen in itertools.product(*cuts):
            levels = [(name[:cut].strip(), name[cut + 1 :].strip()) for name, cut in zip(names, chosen, strict=True)]
            if len(set(levels)) == 4 and all(len(set(column)) == 2 for column in zip(*levels, strict=True)):
                return dict(zip(names, levels, strict=True))
    return {}


def check_crossed(crossed: Sequence[str], conditions: Iterable[str]) -> None:
    known = list(dict.fromkeys(conditions))
    if unknown := [name for name in crossed if name not in known]:
        raise SettingError(f"There is no condition {excerpt(unknown[0])}, only {excerpt(', '.join(known), 200)}.")
    if len(set(crossed)) not in (0, 4):
        raise SettingError("An interaction needs four different conditions.")


def _weights(conditions: Sequence[str], crossed: Sequence[str]) -> Iterator[tuple[str, str, Mapping[str, int]]]:
    for condition in conditions:
        yield "mean", condition, {condition: 1}
    for one, other in itertools.combinations(conditions, 2):
        if len(conditions) <= _MOST_FOR_ALL_PAIRS or one == conditions[0]:
            yield "difference", f"{one} − {other}", {one: 1, other: -1}
    crossed = crossed if set(crossed) <= set(conditions) else ()
    if not crossed and (levels := factors(conditions)):
        first, second = levels[conditions[0]]
        crossed = sorted(conditions, key=lambda name: (levels[name][0] != first, levels[name][1] != second))
    if crossed:
        yield "interaction", "({} − {}) − ({} − {})".format(*crossed), dict(zip(crossed, (1, -1, -1, 1), strict=True))


def _variables(record: Mapping[str, Any]) -> Iterator[tuple[Variable, float]]:
    is_suite = isinstance(record.get("region_number"), int)
    suite, model = record["suite"] if is_suite else "", reader_of(record)
    if is_suite and record["content"] and record["surprisal"] is not None:
        region = {name: record[name] for name in ("measure", "region_number", "region")}
        yield Variable(suite=suite, model=model, **region), record["surprisal"]
    for measure, column in ((LINK, "linked"), (PROBABILITY, "probability")):
        if isinstance(value := record.get(column), int | float):  # a column that was passed through holds text
            yield Variable(suite=suite, model=model, k=record["k"], layer=record["layer"], measure=measure), value


def reader_of(record: Mapping[str, Any]) -> str:
    """A method that runs no model goes by its own name."""
    seed = record.get("untrained")
    return model_label(record.get("model") or record.get("method", ""), seed if isinstance(seed, int) else None)


def estimates(records: Iterable[Mapping[str, Any]], crossed: Sequence[str] = ()) -> list[Estimate]:
    """From the rows of item sets or suites. Each uses the items that have all of its conditions.

    An item's repeated rows are averaged, and an empty region counts as missing.
    `crossed` is the four conditions of (A − B) − (C − D), where their names do not show it.
    """
    values: dict[Variable, dict[str, dict[str, list[float]]]] = defaultdict(lambda: defaultdict(dict))
    conditions: dict[str, dict[str, None]] = defaultdict(dict)
    for record in records:
        for of, value in _variables(record):
            values[of][record["item"]].setdefault(record["condition"], []).append(value)
            conditions[of.suite][record["condition"]] = None
    found = []
    for of, items in values.items():
        for kind, name, weights in _weights(list(conditions[of.suite]), crossed):
            sample = [
                sum(weight * statistics.fmean(item[condition]) for condition, weight in weights.items())
                for item in items.values()
                if weights.keys() <= item.keys()
            ]
            if sample:
                interval = _interval(sample, is_rate=kind == "mean" and of.measure == LINK)
                found.append(Estimate(of, kind, name, len(sample), statistics.fmean(sample), *interval))
    return found


def contrast_notes(found: Sequence[Estimate]) -> Iterator[str]:
    contrasts = [estimate for estimate in found if estimate.kind != "mean"]
    if not contrasts:
        yield "No item occurs in two conditions, so there is no paired contrast. Give an item's rows the same name."
    elif (most := max(estimate.items for estimate in contrasts)) < _FEW_ITEMS:
        fault = "gives no interval" if most == 1 else "gives intervals that are too narrow"
        yield f"A bootstrap over {counted(most, 'item')} {fault}. Use at least {_FEW_ITEMS}."


def _interval(sample: Sequence[float], *, is_rate: bool) -> tuple[float | None, float | None]:
    if is_rate and set(sample) <= {0, 1}:  # as everywhere else for a rate, and it holds up at 0 and 1
        low, high = wilson(round(sum(sample)), len(sample))
        return low / 100, high / 100
    return mean_interval(sample)
