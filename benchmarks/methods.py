"""Every method on English PUD, and the recipes in other languages. A rerun resumes from the cache."""

import tempfile
import time
from pathlib import Path
from typing import Any

from benchmarks.results import beside, english, evaluated, interval, pipeline, publish, publish_in_app, run_parts
from ssud_core import read_treebank
from ssud_core.fitting import ensembles, tuned
from ssud_core.io.fitted import Arrays, Fitted, write_fitted
from ssud_core.methods import METHODS
from ssud_core.methods.ensembles import ensemble_rows
from ssud_core.pipeline import Pipeline
from ssud_core.settings import DEFAULT_MODEL

# Name, settings, k, and the paper's UUAS on UD and SUD.
ROWS: list[tuple[str, dict[str, str], int | None, tuple[float | None, float | None]]] = [
    ("`chain`", {"method": "chain"}, None, (None, None)),
    ("`published`, k = 0", {}, 0, (44.3, 56.0)),
    ("`tuned`, k = 0", {"recipe": "tuned"}, 0, (None, None)),
    ("`ensembles`, k = 0", {"method": "ensembles"}, 0, (None, None)),
    ("`weighted`", {"method": "weighted"}, None, (None, None)),
]
PAPER_ENSEMBLES = {0: (52.8, 22.5), 3: (54.5, 26.3)}
LANGUAGES = ("ar", "fr", "de", "ja", "tr")
_TIMED = 12


def _with_weights(kind: str, arrays: Arrays, **settings: str) -> Pipeline:
    with tempfile.NamedTemporaryFile(suffix=".npz") as file:
        write_fitted(file, Fitted(kind, DEFAULT_MODEL, "a benchmark's data", arrays))
        file.flush()
        return pipeline(weights=file.name, **settings)


def overview(folder: Path) -> None:
    golds, rows, seconds = english(folder), [], []
    for name, settings, k, paper in ROWS:
        running = pipeline(**settings)
        cells = running.cells(None if k is None else [k])
        ud, sud = (report["results"][0] for report in evaluated(running, golds, cells))
        running.cache = None
        running.score(golds[0][:1], cells)  # the model must be loaded before the clock starts
        start = time.process_time()
        for scores in running.score(golds[0][:_TIMED], cells):
            scores.tree(cells[0])
        seconds.append(time.process_time() - start)
        row = {"trees": name, "gold trees used": "yes" if METHODS[running.method.name].directed else "no"}
        row |= {"UUAS, UD": beside(ud["uuas"], paper[0]), "UUAS, SUD": beside(sud["uuas"], paper[1])}
        rows.append(row | {key.upper(): beside(ud[key], None) if key in ud else "" for key in ("uas", "las")})
    publish_in_app([{"trees": "recipe tuned, k = 0", "UD": rows[2]["UUAS, UD"], "SUD": rows[2]["UUAS, SUD"]}])
    publish("overview", [row | {"cost": f"{cost / seconds[1]:.1f}"} for row, cost in zip(rows, seconds, strict=True)])


def ablation(folder: Path) -> None:
    golds, engine = english(folder, "en_pud-200-{}.conllu"), pipeline().engine
    text = tuned.read(engine, [list(read_treebank(folder / "fit" / "en_ewt-ud-train.conllu.gz"))])
    variants = {
        "one round, no nudge": {"rounds": 1, "heading_cost": 0},
        "four rounds, no nudge": {"heading_cost": 0},
        "one round": {"rounds": 1},
        "four rounds, as shipped": {},
    }
    rows = []
    for name, options in variants.items():
        running = _with_weights("tuned", tuned.self_train(text, engine, **options), recipe="tuned")
        ud, sud = (report["results"][0]["uuas"] for report in evaluated(running, golds, running.cells([0])))
        rows.append({"self-training": name, "UUAS, UD": beside(ud, None), "UUAS, SUD": beside(sud, None)})
    publish("ablation", rows)


def substitution(folder: Path) -> None:
    running = pipeline(recipe="tuned")
    ud, sud = evaluated(running, [gold[::8] for gold in english(folder)], running.cells([0, 1, 3]))
    rows = []
    for pair in zip(ud["results"], sud["results"], strict=True):
        rows.append({"k": pair[0]["k"]})
        for scheme, result in zip(("UD", "SUD"), pair, strict=True):
            gain = result.get("over_target_only")
            rows[-1] |= {f"UUAS, {scheme}": beside(result["uuas"], None), f"gain, {scheme}": gain and interval(gain)}
    publish("substitution", rows)


def _experiment3(folder: Path, k: int) -> tuple[dict[str, Any], Arrays]:
    """The paper's protocol: heads chosen on the test set itself, the gold root given, labels whole."""
    golds = english(folder)[:1]
    arrays = ensembles.fit(pipeline().engine, golds[0], k)
    running = _with_weights("ensembles", arrays, method="ensembles")
    [result] = evaluated(running, golds, running.cells([k]), gold_root=True)[0]["results"]
    uas, las = PAPER_ENSEMBLES[k]
    return {"k": k, "UAS": beside(result["uas"], uas), "LAS": beside(result["las_with_subtypes"], las)}, arrays


def experiment3(folder: Path) -> None:
    row, arrays = _experiment3(folder, 0)
    publish("experiment3", [row])
    publish("selection", ensemble_rows(arrays))


def languages(folder: Path) -> None:
    rows = []
    for lang in LANGUAGES:
        gold, row = list(read_treebank(folder / "test" / f"{lang}_pud-ud-test.conllu.gz"))[::8], {"language": lang}
        for recipe in ("published", "tuned"):
            running = pipeline(lang=lang, recipe=recipe)
            [report] = evaluated(running, [gold], running.cells([0]))
            row |= {"chain": beside(report["chain"]["uuas"], None), recipe: beside(report["results"][0]["uuas"], None)}
        rows.append(row | {"tuned over chain": interval(report["results"][0]["over_chain"])})
    publish("languages", rows)


if __name__ == "__main__":
    run_parts(__doc__, [overview, ablation, substitution, experiment3, languages])
