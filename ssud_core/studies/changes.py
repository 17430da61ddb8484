"""What a cut or silenced reader changes: each estimate, paired by item with the whole reader's and the control's."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace

from ssud_core.base.models import ModelSpec, brief_names
from ssud_core.io.csv_out import Record
from ssud_core.metrics.intervals import with_interval
from ssud_core.studies.estimates import Estimate, Mean, Samples, Variable, measured, samples, verdicts
from ssud_core.studies.evaluation import cell_name
from ssud_core.studies.observations import Observation
from ssud_core.studies.study import AS_PREDICTED, POOLED, PREFERENCE, RIGHT_VERB

WHOLE, CONTROL = "whole", "control"
MEANING = (
    "Each change is paired by item. The matched control cuts towards other words that are as nearly as far away as "
    "can be, or silences as many other heads of the same layers."
)


def readers_of(observations: Sequence[Observation]) -> dict[str, ModelSpec]:
    return {each.reader: each.spec for each in observations if each.spec}


def changes(observations: Sequence[Observation], crossed: Sequence[str] = ()) -> list[Estimate]:
    """Of each cut or silenced reader against the whole one and against its control, and of that against the whole."""
    readers = readers_of(observations)
    if all(spec.is_whole for spec in readers.values()):
        return []
    by_item, found = samples(observations, crossed, _with_the_verb) | _verdicts(observations), []
    for (of, kind, name), own in by_item.items():
        for against, other in _compared_with(readers[of.reader]):
            theirs = by_item.get((replace(of, reader=other.label), kind, name), {})
            if differences := [value - theirs[item] for item, value in own.items() if item in theirs]:
                found.append(Estimate(of, kind, name, Mean.of(differences, is_rate=False), against))
    return found


def _compared_with(spec: ModelSpec) -> Iterator[tuple[str, ModelSpec]]:
    if not spec.is_whole:
        yield WHOLE, spec.whole
        if not spec.matched:
            yield CONTROL, replace(spec, matched=True)


def _with_the_verb(observation: Observation) -> list[tuple[Variable, float]]:
    verb, values = observation.verb, measured(observation)
    if verb is None or verb.bits is None:
        return values
    of = Variable(study=observation.study, reader=observation.reader, measure=PREFERENCE)
    return [(of, verb.bits), (replace(of, measure=RIGHT_VERB), verb.is_right or 0), *values]


def _verdicts(observations: Sequence[Observation]) -> Samples:
    found: Samples = {}
    for (reader, study), met in verdicts(observations).items():
        judged: dict[Hashable, float] = {item: float(is_met) for item, is_met in met.items() if is_met is not None}
        found[Variable(study=study, reader=reader, measure=AS_PREDICTED), "mean", POOLED] = judged
    return found


def change_rows(found: Sequence[Estimate], readers: Mapping[str, ModelSpec]) -> list[Record]:
    """A row for each cut or silenced reader and each thing measured, with its control's change beside its own."""
    names, rows = brief_names(readers), dict[tuple[object, ...], Record]()
    for estimate in found:
        of, mean, spec = estimate.of, estimate.mean, readers[estimate.of.reader]
        matched = replace(spec, matched=False).label
        key = (replace(of, reader=matched), estimate.name)
        row = rows.setdefault(key, {"model": names.get(matched), "measure": what_changed(of), "of": estimate.name})
        row |= {title: row.get(title) for title in ("change", "control's change", "beyond the control", "items")}
        if spec.matched:
            title = "control's change"
        elif estimate.against == WHOLE:
            title, row["items"] = "change", mean.items
        else:
            title = "beyond the control"
            if mean.items != row["items"]:
                row["items"] = f"{row['items']} (control: {mean.items})"
        row[title] = with_interval(mean.value, mean.low, mean.high, "+z.2f")
    return list(rows.values())


def what_changed(of: Variable) -> str:
    if of.region:
        return f"{of.measure.title} at {of.region}, bits"
    what = f"share {of.measure.title}" if of.measure.is_rate else of.measure.title
    return ", ".join(filter(None, [what, cell_name(*of.cell, "")]))
