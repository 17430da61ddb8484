"""The worked study of docs/garden-path.md: it runs that page's commands, and rewrites its tables and figure."""

import csv
import tempfile
from pathlib import Path

from benchmarks.results import ROOT, publish
from ssud_core.base.models import brief_names
from ssud_core.cli import main
from ssud_core.metrics.intervals import with_interval

COMMAND = ["suite", str(ROOT / "assets" / "example-suite.csv"), "--model=gpt2", "--model=bert-base-uncased", "--k=0"]
Rows = list[dict[str, str]]


def contrasts(*options: str) -> Rows:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "contrasts.csv"
        if main([*COMMAND, "--contrasts", *options, "-o", str(path)]):
            raise SystemExit(1)
        with path.open(encoding="utf-8-sig") as file:
            rows = list(csv.DictReader(file))
    names = brief_names({row["model"] for row in rows})
    return [row | {"model": names[row["model"]]} for row in rows]


def shown(row: dict[str, str], form: str) -> str:
    low, high = (float(row[end]) if row[end] else None for end in ("low", "high"))
    return with_interval(float(row["estimate"]), low, high, form)


def by_model(rows: Rows, **wanted: str) -> dict[str, dict[str, dict[str, str]]]:
    """Each model's estimates, by their contrast."""
    found: dict[str, dict[str, dict[str, str]]] = {}
    for row in rows:
        if wanted.items() <= row.items():
            found.setdefault(row["model"], {})["interaction" if row["kind"] == "interaction" else row["contrast"]] = row
    return found


def surprisal_rows(rows: Rows, region: str) -> Rows:
    return [
        {"region": region, "model": model}
        | {verb: shown(found[f"{verb}/no comma − {verb}/comma"], "+z.2f") for verb in ("ambiguous", "intransitive")}
        | {"interaction": shown(found["interaction"], "+z.2f")}
        for model, found in by_model(rows, region=region).items()
    ]


def edge_rows(rows: Rows, measure: str, **labels: str) -> Rows:
    return [
        {**labels, "model": model}
        | {name: shown(row, ".2f") for name, row in found.items() if row["kind"] == "mean"}
        | {"interaction": shown(found["interaction"], "+z.2f")}
        for model, found in by_model(rows, measure=measure).items()
    ]


def study() -> None:
    attention = contrasts("--punctuation=keep", "--control=0", f"--figure={ROOT / 'docs' / 'garden-path.svg'}")
    publish("surprisal", [*surprisal_rows(attention, "main verb"), *surprisal_rows(attention, "noun phrase")])
    publish("link", edge_rows(attention, "link"))
    prefix = contrasts("--method=guided", "--regions=opening,verb,comma,noun phrase")
    whole = contrasts("--method=guided")
    rows = [*edge_rows(prefix, "probability", read="up to the noun"), *edge_rows(whole, "probability", read="all")]
    publish("probability", rows)


if __name__ == "__main__":
    study()
