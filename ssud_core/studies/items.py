"""Item sets: across conditions, how often does the tree link two given words?"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ssud_core.errors import InputError
from ssud_core.metrics.intervals import wilson
from ssud_core.readout.grid import Cell, Grid
from ssud_core.running.corpus import Runner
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
            if {item.first, item.second} <= set(scores.cells[cells[0]].span):
                yield scores, [_record(item, scores, cell) for cell in cells]
            else:
                yield InputError("One of the two words is punctuation, which is not in the tree.", item.sentence.line)


def _record(item: Item, scores: Grid, cell: Cell) -> Record:
    sentence, tree, pair = item.sentence, scores.tree(cell), edge(item.first, item.second)
    score, margin = scores.cells[cell].pair(pair)
    record: Record = {
        "item": item.name,
        "condition": item.condition,
        "sentence": sentence.typed or sentence.text,
        "word1": sentence.forms[item.first],
        "word2": sentence.forms[item.second],
        "position1": item.first + 1,
        "position2": item.second + 1,
        "k": cell[0],
        "layer": cell[1],
        "linked": int(pair in tree.edges),
        "score": round(score, 5),
        "margin": None if margin is None else round(margin, 5),
        "path_length": tree.distance(*pair),
    }
    record |= scores.provenance.columns()
    return record | {f"{name}_input" if name in record else name: value for name, value in item.extras.items()}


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
