"""The study in docs/agreement.md, as its plan there has it. Stop it at any time: a rerun resumes from the cache."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.results import observed, pipeline, publish, run_parts
from ssud_core import read_treebank
from ssud_core.base.models import CAUSAL_MODEL, DEFAULT_MODEL
from ssud_core.metrics.intervals import with_interval
from ssud_core.studies import agreement
from ssud_core.studies.study import NOUN_OR_DETERMINER

MODELS = {"BERT": DEFAULT_MODEL, "GPT-2": CAUSAL_MODEL}
SENTENCES = 500
KS = (0, 10)
CUTS = {"verb from subject": "verb:1-2", "verb from noun": "verb:subject", "every word from noun": "*:subject"}
SUBJECT, NOUN, _ = CUTS
FEWEST_A_SIDE = 20
RESAMPLES = 2_000

Statistic = Callable[[Sequence[pd.DataFrame]], float]
"""Of some groups' sentences."""


def measured(folder: Path, model: str) -> pd.DataFrame:
    """A row for each sentence that has a preference."""
    stimuli = []
    for kind in ("obj", "subj"):
        sentences = read_treebank(folder / "paper" / f"{kind}_rel_sampled.conllx")
        stimuli += list(agreement.from_sentences(sentences, f"{kind}ect relatives"))[:SENTENCES]
    rows = []
    for each in observed(pipeline(model=model), agreement.agreement_study(stimuli), KS):
        sentence = each.stimulus.link.sentence
        [other_noun] = [word.form for word in sentence.words[2:] if word.upos == "NOUN"]
        row = {"kind": each.stimulus.condition, "number": each.verb.number, "whole": each.verb.bits}
        row |= {"verb": sentence.forms[6], "noun": sentence.forms[1], "other is plural": other_noun.endswith("s")}
        for k, link in zip(KS, each.links, strict=True):
            row |= {f"edge {k}": link.value(NOUN_OR_DETERMINER), f"score {k}": link.score}
        rows.append(row)
    table, links = pd.DataFrame(rows), [stimulus.link for stimulus in stimuli]
    for name, cut in CUTS.items():
        for column, matched in ((name, False), (f"control, {name}", True)):
            found = agreement.verb_findings(pipeline(model=model, cut=cut, matched=matched), links)
            table[column] = table["whole"] - pd.Series([verb.bits for verb in found], dtype=float)
    return table.dropna()


def groups_of(table: pd.DataFrame) -> dict[tuple[str, str], pd.DataFrame]:
    return dict(
        iter(table.sort_values(["kind", "number"], ascending=[True, False]).groupby(["kind", "number"], sort=False))
    )


def estimated(groups: Sequence[pd.DataFrame], statistic: Statistic, form: str = "+.2f") -> str:
    generator = np.random.default_rng(0)
    draws = [
        statistic([group.iloc[generator.integers(len(group), size=len(group))] for group in groups])
        for _ in range(RESAMPLES)
    ]
    return with_interval(statistic(groups), *np.nanpercentile(draws, [2.5, 97.5]), f"{form[:1]}z{form[1:]}")


def mean(column: str, less: str | None = None) -> Statistic:
    """Each group counts alike, so that a liking for one number cancels."""
    return lambda groups: np.mean([group[column].mean() - (group[less].mean() if less else 0) for group in groups])


def share(column: str, less: str | None = None) -> Statistic:
    return lambda groups: 100 * mean(column, less)(groups) / mean("whole")(groups)


def residuals(group: pd.DataFrame, *columns: str) -> np.ndarray:
    """What the verb, the subject's noun and the other noun's number leave of each column: [columns, sentences]."""
    codes = [pd.factorize(group[name])[0] for name in ("verb", "noun", "other is plural")]
    terms = np.hstack([np.eye(code.max() + 1)[code] for code in codes])
    values = np.column_stack([group[column].to_numpy(float) for column in columns])
    return (values - terms @ np.linalg.lstsq(terms, values)[0]).T


def slope(edge: str) -> Statistic:
    def of(groups: Sequence[pd.DataFrame]) -> float:
        return np.mean([(x @ y) / (x @ x) for x, y in (residuals(group, edge, SUBJECT) for group in groups)])

    return of


def correlation(loss: str, measure: str, less: str | None = None) -> Statistic:
    def of(groups: Sequence[pd.DataFrame]) -> float:
        found = [np.corrcoef(residuals(group, loss, measure, less or measure))[0] for group in groups]
        return np.mean([row[1] - (row[2] if less else 0) for row in found])

    return of


def has_both_sides(group: pd.DataFrame, k: int) -> bool:
    return FEWEST_A_SIDE <= group[f"edge {k}"].sum() <= len(group) - FEWEST_A_SIDE


def loss_rows(groups: dict[tuple[str, str], pd.DataFrame]) -> Iterator[dict[str, object]]:
    for (kind, number), group in groups.items():
        for name in CUTS:
            yield {
                "sentences": f"{kind}, {number}, {len(group)}",
                "preference": estimated([group], mean("whole")) if name == SUBJECT else "",
                "cut": name,
                "loss": estimated([group], mean(name)),
                "beyond its control": estimated([group], mean(name, f"control, {name}")),
            }


def share_rows(groups: dict[tuple[str, str], pd.DataFrame]) -> Iterator[dict[str, object]]:
    for kind in dict.fromkeys(kind for kind, _ in groups):
        both = [group for (own, _), group in groups.items() if own == kind]
        for name in CUTS:
            yield {
                "sentences": kind,
                "agreement, bits": estimated(both, mean("whole")) if name == SUBJECT else "",
                "cut": name,
                "removes, %": estimated(both, share(name), "-.0f"),
                "its control, %": estimated(both, share(f"control, {name}"), "-.0f"),
                "beyond it, points": estimated(both, share(name, f"control, {name}"), "+.0f"),
            }


def edge_rows(groups: dict[tuple[str, str], pd.DataFrame]) -> Iterator[dict[str, object]]:
    for (kind, number), group in groups.items():
        row = {"sentences": f"{kind}, {number}"}
        for k in KS:
            row[f"with the edge, k = {k}"] = f"{group[f'edge {k}'].sum()} of {len(group)}"
            row[f"further loss, k = {k}"] = (
                estimated([group], slope(f"edge {k}")) if has_both_sides(group, k) else "too few"
            )
        yield row


def foretelling_rows(groups: dict[tuple[str, str], pd.DataFrame]) -> Iterator[dict[str, object]]:
    varied = [group for group in groups.values() if all(has_both_sides(group, k) for k in KS)]
    for measure, loss, usable in (("edge", SUBJECT, varied), ("score", NOUN, list(groups.values()))):
        target, ssud = (f"{measure} {k}" for k in KS)
        statistics = {
            "target-only": correlation(loss, target),
            "SSUD": correlation(loss, ssud),
            "SSUD less target-only": correlation(loss, ssud, target),
        }
        cells = {title: estimated(usable, each) if usable else "too few" for title, each in statistics.items()}
        yield {"measure": measure, "groups": len(usable), **cells}


def cuts(folder: Path) -> None:
    groups = {name: groups_of(measured(folder, model)) for name, model in MODELS.items()}
    tables = {"shares": share_rows, "losses": loss_rows, "edges": edge_rows, "foretelling": foretelling_rows}
    for name, rows_of in tables.items():
        publish(name, [{"model": model, **row} for model, own in groups.items() for row in rows_of(own)])


if __name__ == "__main__":
    run_parts(__doc__, [cuts])
