"""A study's estimates and observations, as the page's tables show them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from ssud_core.base.models import brief_names
from ssud_core.io.csv_out import Record
from ssud_core.metrics.intervals import with_interval
from ssud_core.readout.grid import Cell
from ssud_core.studies.estimates import Estimate, accuracy, shown_rate, verdicts
from ssud_core.studies.evaluation import cell_name
from ssud_core.studies.observations import Observation, result_rows
from ssud_core.studies.study import LINK, NOUN, NOUN_OR_DETERMINER, PROBABILITY, RIGHT_VERB
from ssud_core.ui.item_sets.agreement import in_the_paper

_OF_REGIONS = (
    "item condition region content surprisal met word1 word2 linked probability direction label cut_words".split()
)
_EXPLAINED = {
    "margin": "A positive margin is by how much the edge wins; a negative one, by how much it loses.",
    "path_length": "The path length counts the edges between the words.",
    "probability": "The probability is that of an edge between them, over all the trees that the method allows.",
    "direction": "Direction and label are those of the best tree, where it links them.",
}


def verdict_rows(observations: Sequence[Observation]) -> list[Record]:
    found = {reader: accuracy(met) for (reader, _), met in verdicts(observations).items()}
    return [
        {"model": name, "items as predicted, %": shown_rate(share)} for name, share in found.items() if share["items"]
    ]


def _link_means(found: Sequence[Estimate]) -> list[Estimate]:
    """By reader and then by condition, each in the order of the run."""
    means = [estimate for estimate in found if estimate.kind == "mean" and not estimate.of.region]
    readers, conditions = _ranks(e.of.reader for e in means), _ranks(e.name for e in means)
    return sorted(means, key=lambda estimate: (readers[estimate.of.reader], conditions[estimate.name]))


def _ranks(names: Iterable[str]) -> dict[str, int]:
    return {name: rank for rank, name in enumerate(dict.fromkeys(names))}


def rate_records(found: Sequence[Estimate]) -> list[Record]:
    """In per cent, for other programs. The model and the measure are named where there are several."""
    rates = [estimate for estimate in _link_means(found) if estimate.of.measure.is_rate]
    readers, records = brief_names(estimate.of.reader for estimate in rates), []
    for estimate in rates:
        of = estimate.of
        record: Record = {"model": readers[of.reader]} if len(readers) > 1 else {}
        record |= {"condition": estimate.name, "k": of.cell[0], "layer": of.cell[1], **estimate.mean.in_per_cent()}
        if of.measure != LINK:
            record["measure"] = of.measure.name
        if len(readers) > 1:
            record["reader"] = of.reader
        records.append(record)
    return records


def rate_rows(found: Sequence[Estimate], observations: Sequence[Observation]) -> list[Record]:
    """With the mean probability and the commonest direction and label, where the method gives them."""
    arcs: dict[tuple[str, str, Cell], Counter[str]] = defaultdict(Counter)
    for each in observations:
        for link in each.links:
            if link.direction:
                arcs[each.reader, each.stimulus.condition, link.cell][f"{link.direction}, {link.label}"] += 1
    readers, rows = brief_names(each.reader for each in observations), dict[tuple[str, str, Cell], Record]()
    changed = {each.reader for each in observations if each.spec and not each.spec.is_whole}
    for estimate in _link_means(found):
        of = estimate.of
        trees = cell_name(*of.cell, readers[of.reader])
        if len(readers) > 1 and of.cell != (None, None):
            trees = f"{readers[of.reader]}, {trees}"
        row = rows.setdefault((of.reader, estimate.name, of.cell), {"condition": estimate.name, "trees": trees})
        if of.measure == PROBABILITY:
            row["mean probability"] = f"{estimate.mean.value:.2f}"
        else:
            row[f"{of.measure.title}, %"] = shown_rate(estimate.mean.in_per_cent())
        if of.measure == NOUN_OR_DETERMINER:
            row["in the paper, %"] = "" if of.reader in changed else in_the_paper(estimate.name, of.cell[0])
    for key, row in rows.items() if arcs else ():
        row["commonest arc"] = "".join(f"{arc} ({count})" for arc, count in arcs[key].most_common(1))
    return list(rows.values())


def contrast_rows(found: Sequence[Estimate], contrast: str | None) -> list[Record]:
    """A row for each thing measured and a column for each reader."""
    chosen = [estimate for estimate in found if estimate.kind != "mean" and estimate.name == contrast]
    chosen.sort(key=lambda estimate: (not estimate.of.region, estimate.of.region_number or 0))
    readers, rows = brief_names(estimate.of.reader for estimate in found), dict[tuple[int | None, str], Record]()
    counts = defaultdict(set)
    for estimate in chosen:
        of, mean = estimate.of, estimate.mean
        what = f"share of items {of.measure.title}" if of.measure.is_rate else of.measure.title
        title = f"{of.region}, bits" if of.region else ", ".join(filter(None, [what, cell_name(*of.cell, "")]))
        row = rows.setdefault((of.region_number, title), {"measure": title, **dict.fromkeys(readers.values())})
        row[readers[of.reader]] = with_interval(mean.value, mean.low, mean.high, "+z.2f")
        counts[of.region_number, title].add(mean.items)
    return [row | {"items": " or ".join(map(str, sorted(counts[key])))} for key, row in rows.items()]


def every_row(observations: Sequence[Observation]) -> tuple[list[Record], str]:
    """Without the settings that all rows share or the columns that are empty, and what the columns mean."""
    rows, first = result_rows(observations), observations[0]
    if first.surprisal:
        columns = ["reader", *_OF_REGIONS]
    else:
        settings = {name for each in observations for name in each.links[0].provenance.columns()} | {"reader"}
        columns = [name for name in rows[0] if name not in settings] + ["cut_words"]
        if len({each.reader for each in observations}) > 1:
            columns.insert(0, "reader")
    titles = {name: name for name in columns if any(row.get(name) is not None for row in rows)}
    if "reader" in titles:
        titles["reader"] = "model"
    if RIGHT_VERB in first.study.measures:  # a bare "linked" would pass for the paper's measure
        titles |= {"linked": NOUN.title, "noun_or_determiner": NOUN_OR_DETERMINER.title}
    explained = " ".join(text for name, text in _EXPLAINED.items() if name in titles)
    return [{title: row.get(name) for name, title in titles.items()} for row in rows], explained
