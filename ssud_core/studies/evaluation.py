"""Experiment 1: a treebank's scores for each k and layer, beside the chain baseline."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from ssud_core.errors import InputError
from ssud_core.io.csv_out import rounded
from ssud_core.metrics.attachment import NoGoldTree, Tally, chain_tree, gold_tree
from ssud_core.metrics.calibration import Reliability
from ssud_core.metrics.intervals import paired_bootstrap, with_interval
from ssud_core.readout.grid import Cell, Grid
from ssud_core.sentence import Sentence
from ssud_core.syntax.plain_tree import PlainTree
from ssud_core.syntax.provenance import Provenance

FORMAT = 1
CHAIN = "chain baseline"
_DIRECTED = ("uas", "las")
SCORES = ("uuas", *_DIRECTED)
NO_GOLD_TREES = "There are no gold trees to score against: no sentence has a whole tree in its HEAD column."


def with_gold_only(items: Iterable[Sentence | InputError]) -> Iterator[Sentence | InputError]:
    """Turn each sentence that cannot be scored into its error, before the model is run on it."""
    for item in items:
        try:
            if isinstance(item, Sentence):
                gold_tree(item)
            yield item
        except InputError as error:
            yield error


def has_heads(items: Iterable[Sentence | InputError]) -> bool:
    return any(not isinstance(item, NoGoldTree) for item in with_gold_only(i for i in items if isinstance(i, Sentence)))


class Evaluation:
    """Grows a sentence at a time, by about a hundred bytes each."""

    def __init__(self, cells: Sequence[Cell], *, gold_root: bool = False, best: int | None = None) -> None:
        self.cells = list(cells)
        self.tallies = {cell: Tally() for cell in cells}
        self.chain = Tally()
        self._reliability = {cell: Reliability() for cell in cells}
        self._best, self._oracle = best, dict.fromkeys(cells, 0)
        self.provenance = Provenance()
        self._gold_root = gold_root
        self.places: dict[int, int] = {}
        """From a sentence's number in the treebank to its place in the counts below."""
        self.hits: dict[tuple[Cell, str], array[int]] = defaultdict(lambda: array("H"))
        """Of each sentence, for each cell and each of the `SCORES` that it has."""
        self.totals = {score: array("H") for score in SCORES}
        self._chain_found = array("H")

    def __len__(self) -> int:
        return len(self.places)

    def add(self, scores: Grid, gold: PlainTree | None = None, number: int | None = None) -> dict[Cell, int]:
        """Gives the gold edges that each cell found. `number` is the sentence's, where some may be left out."""
        gold = gold or gold_tree(scores.sentence)
        root = gold.root if self._gold_root and scores.cells[self.cells[0]].labels is not None else None
        found = {}
        for cell in self.cells:
            tree = scores.tree(cell, root)
            right = self.tallies[cell].right.copy()
            found[cell] = self.tallies[cell].add(tree, gold)
            self.hits[cell, "uuas"].append(found[cell])
            for score in _DIRECTED if scores.cells[cell].distribution.kind.directed else ():
                self.hits[cell, score].append(self.tallies[cell].right[score] - right[score])
            self._reliability[cell].add(tree, gold)
            if self._best:
                self._oracle[cell] += max(Tally().add(other, gold) for other in tree.alternatives(self._best))
        before = self.chain.gold.total()
        self._chain_found.append(self.chain.add(chain_tree(gold.sentence), gold))
        self.totals["uuas"].append(self.chain.gold.total() - before)
        for score in _DIRECTED:
            self.totals[score].append(len(gold.sentence))
        self.places[len(self) if number is None else number] = len(self)
        own_tags = self.provenance.own_tags or scores.provenance.own_tags
        self.provenance = replace(scores.provenance.of_any_sentence, gold_root=root is not None, own_tags=own_tags)
        return found

    def report(self) -> dict[str, Any]:
        """Everything, in per cent. docs/formats.md describes the fields."""
        if not self.chain.gold:
            raise InputError(NO_GOLD_TREES)
        pairs = [(cell, "over_chain", self._chain_found) for cell in self.cells]
        pairs += [
            (cell, "over_target_only", self.hits[(0, cell[1]), "uuas"])
            for cell in self.cells
            if cell[0] and (0, cell[1]) in self.cells
        ]
        differences = [array("h", map(int.__sub__, self.hits[cell, "uuas"], other)) for cell, _, other in pairs]
        results = {cell: {"k": cell[0], "layer": cell[1], **_described(self.tallies[cell])} for cell in self.cells}
        edges = sum(self.totals["uuas"])
        for cell, result in results.items():
            result |= self._reliability[cell].report()
            result |= {"oracle": {"trees": self._best, "uuas": 100 * self._oracle[cell] / edges}} if self._best else {}
        for (cell, name, _), row, (low, high) in zip(
            pairs, differences, paired_bootstrap(differences, self.totals["uuas"]), strict=True
        ):
            results[cell][name] = {"difference": 100 * sum(row) / edges, "low": low, "high": high}
        return {
            "format": FORMAT,
            "settings": self.provenance.record(),
            "sentences": len(self),
            "edges": edges,
            "results": list(results.values()),
            "chain": _described(self.chain),
        }


def _described(tally: Tally) -> dict[str, Any]:
    return {**tally.summary(), "by_relation": tally.recall_by("relation"), "by_distance": tally.recall_by("distance")}


def cell_name(k: int | None, layer: int | None, otherwise: str = "method") -> str:
    parts = [] if k is None else ["target-only" if k == 0 else f"k = {k}"]
    return ", ".join(parts + ([] if layer is None else [f"layer {layer}"])) or otherwise


def summary_rows(report: dict[str, Any]) -> list[dict[str, object]]:
    """The headline table: the chain, then each k and layer."""
    rows = []
    directed = "uas" in report["results"][0]
    for result in (report["chain"], *report["results"]):
        name = cell_name(result["k"], result["layer"], report["settings"]["method"]) if "k" in result else CHAIN
        row: dict[str, object] = {"trees": name, "UUAS": rounded(result["uuas"], 1)}
        row |= {score.upper(): rounded(result.get(score), 1) for score in ("uas", "las") if directed}
        for key, title in (("over_chain", "over chain"), ("over_target_only", "over target-only")):
            if any(key in other for other in report["results"]):
                gain = result.get(key)
                row[f"{title} (95% interval)"] = gain and with_interval(
                    gain["difference"], gain["low"], gain["high"], "+.1f"
                )
        rows.append(row)
    return rows


def summary_records(report: dict[str, Any]) -> list[dict[str, object]]:
    """The same, unrounded and with one number a cell, for other programs."""
    records = []
    for result in ({"method": "chain", **report["chain"]}, *report["results"]):
        record = {"method": report["settings"]["method"], "k": None, "layer": None}
        for key, value in result.items():
            if not isinstance(value, list):
                record |= {f"{key}_{part}": n for part, n in value.items()} if isinstance(value, dict) else {key: value}
        records.append(record)
    return records


def adjacency_rows(report: dict[str, Any]) -> list[dict[str, object]]:
    """As in table 8 of the paper."""
    keys = [f"{kind}_{score}" for kind in ("adjacent", "non_adjacent") for score in ("precision", "recall")]
    return [
        {
            "trees": row["trees"],
            **{key.replace("non_", "non-").replace("_", " "): rounded(result[key], 1) for key in keys},
        }
        for row, result in zip(summary_rows(report), (report["chain"], *report["results"]), strict=True)
    ]


def further_rows(report: dict[str, Any]) -> list[dict[str, object]]:
    """What only some methods and options give; no rows if there is none of it."""
    rows = []
    for summary, result in zip(summary_rows(report)[1:], report["results"], strict=True):
        calibration, oracle = result.get("calibration", {}), result.get("oracle", {})
        found = {
            "UAS without punctuation, %": result.get("uas_without_punctuation"),
            "LAS without punctuation, %": result.get("las_without_punctuation"),
            "calibration error, points": calibration.get("error"),
            "edges at 0.9 or more, %": calibration.get("sure_edges"),
            "right among those, %": calibration.get("sure_right"),
            f"UUAS of the best of {oracle.get('trees')}, %": oracle.get("uuas"),
        }
        if shown := {name: rounded(value, 1) for name, value in found.items() if value is not None}:
            rows.append({"trees": summary["trees"], **shown})
    return rows


def reliability_rows(report: dict[str, Any]) -> list[dict[str, object]]:
    """A row for each tenth of probability that has edges."""
    units = {"probability": ", %", "edges": ", count", "mean probability": ", %", "right": ", %"}
    return [{name + units.get(name, ""): cell for name, cell in row.items()} for row in reliability_records(report)]


def reliability_records(report: dict[str, Any]) -> list[dict[str, object]]:
    """The same, under the names that other programs read."""
    return [
        {
            "trees": summary["trees"],
            "probability": "{from} to {to}".format(**row),
            "edges": row["edges"],
            "mean probability": rounded(row["probability"], 1),
            "right": rounded(row["right"], 1),
        }
        for summary, result in zip(summary_rows(report)[1:], report["results"], strict=True)
        for row in result.get("reliability", ())
    ]


def recall_rows(report: dict[str, Any], what: str) -> list[dict[str, object]]:
    """Recall by "relation" or by "distance", a column for each kind of tree."""
    rows = [{what: row[what], "edges": row["edges"]} for row in report["chain"][f"by_{what}"]]
    for summary, result in zip(summary_rows(report), (report["chain"], *report["results"]), strict=True):
        for row, found in zip(rows, result[f"by_{what}"], strict=True):
            row[str(summary["trees"])] = rounded(found["recall"], 1)
    return rows
