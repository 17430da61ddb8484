"""Item sets: across conditions, how often does the tree link two given words?"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ssud_core.errors import InputError, excerpt
from ssud_core.metrics.intervals import wilson
from ssud_core.readout.grid import Cell, Grid
from ssud_core.running.corpus import Runner
from ssud_core.studies.contrasts import factors
from ssud_core.studies.item_tables import Item
from ssud_core.syntax.plain_tree import edge

Record = dict[str, object]


def measure(
    items: Sequence[Item | InputError], run: Runner, cells: Sequence[Cell]
) -> Iterator[tuple[Grid, list[Record]] | InputError]:
    """For each item in order, a record for each k and layer."""
    for item, scores in zip(items, run((i.sentence if isinstance(i, Item) else i for i in items), cells), strict=True):
        if isinstance(scores, InputError):
            yield scores
        elif isinstance(item, Item):
            span = set(scores.cells[cells[0]].span)
            if pairs := [pair for pair in item.pairs if set(pair) <= span]:
                yield scores, [_record(item, pairs, scores, cell) for cell in cells]
            else:
                named = " and ".join(excerpt(item.sentence.forms[word]) for word in (item.first, item.second))
                yield InputError(f"One of {named} is punctuation, which is not in the tree.", item.sentence.line)


def _record(item: Item, pairs: Sequence[tuple[int, int]], scores: Grid, cell: Cell) -> Record:
    sentence, tree, weighed = item.sentence, scores.tree(cell), scores.cells[cell]

    def strength(pair: tuple[int, int]) -> float:
        return weighed.probability(pair) or weighed.pair(edge(*pair))[0]

    first, second = pair = min(pairs, key=lambda pair: (tree.distance(*pair), -strength(pair)))
    (score, margin), chance = weighed.pair(edge(*pair)), weighed.probability(pair)
    record: Record = {
        "item": item.name,
        "condition": item.condition,
        "sentence": sentence.typed or sentence.text,
        "word1": sentence.forms[first],
        "word2": sentence.forms[second],
        "position1": first + 1,
        "position2": second + 1,
        "k": cell[0],
        "layer": cell[1],
        "linked": int(edge(*pair) in tree.edges),
        "score": round(score, 5),
        "margin": None if margin is None else round(margin, 5),
        "path_length": tree.distance(*pair),
        **scores.provenance.columns(),
        "probability": None if chance is None else round(chance, 5),
        "direction": None,
        "label": None,
    }
    if tree.directed and record["linked"]:  # an undirected tree's heads are a convention of its exports
        is_first_head = tree.heads[second] == first
        record["direction"] = "word1 heads word2" if is_first_head else "word2 heads word1"
        record["label"] = tree.relations[second if is_first_head else first]
    return with_extras(record, item.extras)


def with_extras(record: Record, extras: Mapping[str, object]) -> Record:
    """A table's other columns are passed through, under another name where theirs is taken."""
    return record | {f"{name}_input" if name in record else name: value for name, value in extras.items()}


def with_factors(records: Sequence[Record]) -> list[Record]:
    """Where the conditions are a 2 × 2, a column for each factor, as a mixed model's formula needs."""
    levels = factors(str(record["condition"]) for record in records)
    names = ("factor1", "factor2")
    return [r | dict(zip(names, levels[str(r["condition"])], strict=True)) | r if levels else r for r in records]


def rate(hits: int, count: int) -> Record:
    low, high = wilson(hits, count) if count else (None, None)
    return {"items": count, "rate": 100 * hits / count if count else None, "low": low, "high": high}


def rates(records: Iterable[Record], measure: str = "linked") -> list[Record]:
    """The rate in per cent for each condition, k and layer, with its 95% interval."""
    groups = defaultdict(list)
    for record in records:
        groups[record["condition"], record["k"], record["layer"]].append(bool(record[measure]))
    return [
        {"condition": condition, "k": k, "layer": layer, **rate(sum(hits), len(hits))}
        for (condition, k, layer), hits in groups.items()
    ]


def shown_rate(found: dict[str, Any]) -> str:
    return "{rate:.1f} ({low:.1f} to {high:.1f}), n = {items}".format(**found) if found["items"] else "n = 0"
