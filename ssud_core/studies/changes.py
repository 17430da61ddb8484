"""What a cut or silenced reader changes: each estimate, paired by item with the whole reader's and the control's."""

import statistics
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace

from ssud_core.base.models import ModelSpec, brief_names
from ssud_core.io.csv_out import Record
from ssud_core.metrics.intervals import with_interval
from ssud_core.studies.estimates import Estimate, Mean, Samples, Variable, measured, samples, verdicts
from ssud_core.studies.evaluation import cell_name
from ssud_core.studies.observations import Observation
from ssud_core.studies.study import AS_PREDICTED, PAIR, POOLED, PREFERENCE, RIGHT_VERB, Measure

WHOLE, CONTROL = "whole", "control"
MEANING = (
    "Each change is paired by item, with a 95% interval. The matched control cuts towards other words at about the "
    "same distance, or silences as many other heads of the same layers."
)


def readers_of(observations: Sequence[Observation]) -> dict[str, ModelSpec]:
    return {each.reader: each.spec for each in observations if each.spec}


def changes(observations: Sequence[Observation], crossed: Sequence[str] = ()) -> list[Estimate]:
    """Of each cut or silenced reader against the whole one and against its control, and of that against the whole."""
    readers = readers_of(observations)
    if all(spec.is_whole for spec in readers.values()):
        return []
    by_item, found = samples(observations, crossed, _with_predictions) | _verdicts(observations), []
    for (of, kind, name), own in by_item.items():
        for against, other in _compared_with(readers[of.reader]):
            theirs = by_item.get((replace(of, reader=other.label), kind, name), {})
            if shared := [item for item in own if item in theirs]:
                change = Mean.of([own[item] - theirs[item] for item in shared], is_rate=False)
                found.append(
                    Estimate(of, kind, name, change, against, statistics.fmean(map(theirs.__getitem__, shared)))
                )
    return found


def _compared_with(spec: ModelSpec) -> Iterator[tuple[str, ModelSpec]]:
    if not spec.is_whole:
        yield WHOLE, spec.whole
        if not spec.matched:
            yield CONTROL, replace(spec, matched=True)


def _with_predictions(observation: Observation) -> list[tuple[Variable, float]]:
    """What the model predicts comes before what its tree shows."""
    verb, ends, values = observation.verb, observation.ends, dict[Measure, float]()
    if verb and verb.bits is not None:
        values = {PREFERENCE: verb.bits, RIGHT_VERB: verb.is_right or 0}
    if ends:
        for name, bits in reversed(list(zip(PAIR, ends.bits, strict=True))):
            values[Measure(f"{ends.measure.name} of {name}", f"{ends.measure.title} of {name}, bits")] = bits
    of = Variable(study=observation.study, reader=observation.reader, measure=PREFERENCE)
    return [*((replace(of, measure=measure), value) for measure, value in values.items()), *measured(observation)]


def _verdicts(observations: Sequence[Observation]) -> Samples:
    found: Samples = {}
    for (reader, study), met in verdicts(observations).items():
        judged: dict[Hashable, float] = {item: float(is_met) for item, is_met in met.items() if is_met is not None}
        found[Variable(study=study, reader=reader, measure=AS_PREDICTED), "mean", POOLED] = judged
    return found


def change_rows(found: Sequence[Estimate], readers: Mapping[str, ModelSpec]) -> list[Record]:
    """A row for each cut or silenced reader and each thing measured, with its control's change beside its own."""
    names, rows = brief_names(readers), []
    means = {(each.of, each.name, each.against): each.mean for each in found}
    for each in found:
        spec = readers[each.of.reader]
        if spec.matched or each.against != WHOLE:
            continue
        control = means.get((replace(each.of, reader=replace(spec, matched=True).label), each.name, WHOLE))
        beyond = means.get((each.of, each.name, CONTROL))
        items: int | str = each.mean.items
        if beyond and beyond.items != items:
            items = f"{items} (control: {beyond.items})"
        row: Record = {"model": names[each.of.reader], "measure": _what_changed(each.of), "of": each.name}
        row |= {"whole": f"{each.theirs:z.2f}", "change": _shown(each.mean), "control's change": _shown(control)}
        row |= {"change less control's": _shown(beyond), "in words": in_words(each.mean, control, beyond)}
        rows.append(row | {"items": items})
    return rows


def _shown(mean: Mean | None) -> str | None:
    return with_interval(mean.value, mean.low, mean.high, "+z.2f") if mean else None


def in_words(change: Mean, control: Mean | None, beyond: Mean | None) -> str:
    """A large difference from the control may be all the control's own doing."""
    if is_nothing(change):
        return "under 0.01" if change.value else "no change"
    if change.low is None:
        return "no interval"
    if not _is_clear(change):
        return "no clear change"
    moves = "rises" if change.value > 0 else "falls"
    if control is None or beyond is None:
        return f"{moves}; no control"
    if _is_clear(beyond) and (beyond.value > 0) == (change.value > 0):
        return f"{moves} beyond the control"
    return f"{moves}, but not clearly beyond the control"


def is_nothing(change: Mean) -> bool:
    return not any(round(number or 0, 2) for number in (change.value, change.low, change.high))


def _is_clear(mean: Mean) -> bool:
    return mean.low is not None and mean.high is not None and (mean.low > 0 or mean.high < 0)


def cut_examples(observations: Sequence[Observation]) -> list[str]:
    """What each reader's cut came to in its first sentence."""
    firsts = {each.reader: each for each in reversed(observations) if each.cut_words}
    names = brief_names(readers_of(observations))
    return [f"{names[reader]}: {firsts[reader].cut_words}" for reader in names if reader in firsts]


def _what_changed(of: Variable) -> str:
    if of.region:
        return f"{of.measure.title} at {of.region}, bits"
    what = f"share {of.measure.title}" if of.measure.is_rate else of.measure.title
    return ", ".join(filter(None, [what, cell_name(*of.cell, "")]))
