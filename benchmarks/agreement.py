"""The study in docs/agreement.md, as its plan there has it. Stop it at any time: a rerun resumes from the cache."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.results import observed, pipeline, publish, run_parts
from ssud_core import Sentence, read_treebank
from ssud_core.base.models import CAUSAL_MODEL, DEFAULT_MODEL
from ssud_core.metrics.intervals import with_interval
from ssud_core.model.filling import slot_distributions
from ssud_core.studies import agreement
from ssud_core.studies.study import NOUN_OR_DETERMINER, Stimulus

MODELS = {"BERT": DEFAULT_MODEL, "GPT-2": CAUSAL_MODEL}
SENTENCES = 500
VERB = 6
KS = (0, 10)
CUTS = {"verb from subject": "verb:1-2", "verb from noun": "verb:subject", "every word from noun": "*:subject"}
SUBJECT, NOUN, _ = CUTS
FEWEST_A_SIDE = 20
RESAMPLES = 2_000

Group = dict[str, np.ndarray]
"""The columns of the sentences of one kind and number."""
Statistic = Callable[[Sequence[Group]], float]
"""Of some groups' sentences."""


def papers_stimuli(folder: Path) -> list[Stimulus]:
    stimuli = []
    for kind in ("obj", "subj"):
        sentences = read_treebank(folder / "paper" / f"{kind}_rel_sampled.conllx")
        stimuli += list(agreement.from_sentences(sentences, f"{kind}ect relatives"))[:SENTENCES]
    return stimuli


def with_copula(stimuli: Sequence[Stimulus]) -> list[Stimulus]:
    """With "is very tired" or "are very tired" for the verb. Sentences that become the same count once."""
    found = {}
    for stimulus in stimuli:
        sentence = stimulus.link.sentence
        copula = "is" if agreement.number_of(sentence.forms[VERB]) == "singular" else "are"
        words = Sentence.from_words([*sentence.forms[:VERB], copula, "very", "tired", "."]).words
        link = replace(stimulus.link, sentence=Sentence(words, names=sentence.names))
        found[words] = replace(stimulus, link=link)
    return list(found.values())


def losses(stimuli: Sequence[Stimulus], model: str) -> pd.DataFrame:
    """A row for each sentence, with the whole model's preference and each cut's loss."""
    links = [stimulus.link for stimulus in stimuli]

    def preferences(**options: object) -> pd.Series:
        return pd.Series(
            [each.bits for each in agreement.verb_findings(pipeline(model=model, **options), links)], dtype=float
        )

    numbers = [agreement.number_of(link.sentence.forms[VERB]) for link in links]
    table = pd.DataFrame({"kind": [each.condition for each in stimuli], "number": numbers, "whole": preferences()})
    for name, cut in CUTS.items():
        table[name] = table["whole"] - preferences(cut=cut)
        table[f"control, {name}"] = table["whole"] - preferences(cut=cut, matched=True)
    return table


def trees(stimuli: Sequence[Stimulus], model: str) -> pd.DataFrame:
    """A row for each sentence, with its edge and its score at each k, and the words that have to be allowed for."""
    rows = []
    for each in observed(pipeline(model=model), agreement.agreement_study(stimuli), KS):
        sentence = each.stimulus.link.sentence
        [other_noun] = [word.form for word in sentence.words[2:] if word.upos == "NOUN"]
        row = {"verb": sentence.forms[VERB], "noun": sentence.forms[1], "other is plural": other_noun.endswith("s")}
        for k, link in zip(KS, each.links, strict=True):
            row |= {f"edge {k}": link.value(NOUN_OR_DETERMINER), f"score {k}": link.score}
        rows.append(row)
    return pd.DataFrame(rows)


def groups_of(table: pd.DataFrame) -> dict[tuple[str, str], Group]:
    """A sentence with no preference is left out."""
    in_order = table.dropna().sort_values(["kind", "number"], ascending=[True, False])
    groups = in_order.groupby(["kind", "number"], sort=False)
    return {key: {name: column.to_numpy() for name, column in group.items()} for key, group in groups}


def size(group: Group) -> int:
    return len(group["whole"])


def estimated(groups: Sequence[Group], statistic: Statistic, form: str = "+.2f") -> str:
    generator = np.random.default_rng(0)

    def resampled(group: Group) -> Group:
        rows = generator.integers(size(group), size=size(group))
        return {name: column[rows] for name, column in group.items()}

    draws = [statistic(list(map(resampled, groups))) for _ in range(RESAMPLES)]
    return with_interval(statistic(groups), *np.nanpercentile(draws, [2.5, 97.5]), f"{form[:1]}z{form[1:]}")


def mean(column: str, less: str | None = None) -> Statistic:
    """Each group counts alike, so that a liking for one number cancels."""
    return lambda groups: np.mean([group[column].mean() - (group[less].mean() if less else 0) for group in groups])


def share(column: str, less: str | None = None) -> Statistic:
    return lambda groups: 100 * mean(column, less)(groups) / mean("whole")(groups)


def residuals(group: Group, *columns: str) -> np.ndarray:
    """What the verb, the subject's noun and the other noun's number leave of each column: [columns, sentences]."""
    codes = [pd.factorize(group[name])[0] for name in ("verb", "noun", "other is plural")]
    terms = np.hstack([np.eye(code.max() + 1)[code] for code in codes])
    values = np.column_stack([group[column].astype(float) for column in columns])
    return (values - terms @ np.linalg.lstsq(terms, values)[0]).T


def slope(edge: str) -> Statistic:
    def of(groups: Sequence[Group]) -> float:
        return np.mean([(x @ y) / (x @ x) for x, y in (residuals(group, edge, SUBJECT) for group in groups)])

    return of


def correlation(loss: str, measure: str, less: str | None = None) -> Statistic:
    def of(groups: Sequence[Group]) -> float:
        found = [np.corrcoef(residuals(group, loss, measure, less or measure))[0] for group in groups]
        return np.mean([row[1] - (row[2] if less else 0) for row in found])

    return of


def has_both_sides(group: Group, k: int) -> bool:
    return FEWEST_A_SIDE <= group[f"edge {k}"].sum() <= size(group) - FEWEST_A_SIDE


def loss_rows(groups: dict[tuple[str, str], Group]) -> Iterator[dict[str, object]]:
    for (kind, number), group in groups.items():
        for name in CUTS:
            yield {
                "sentences": f"{kind}, {number}, {size(group)}",
                "preference": estimated([group], mean("whole")) if name == SUBJECT else "",
                "cut": name,
                "loss": estimated([group], mean(name)),
                "beyond its control": estimated([group], mean(name, f"control, {name}")),
            }


def share_rows(groups: dict[tuple[str, str], Group]) -> Iterator[dict[str, object]]:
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


def edge_rows(groups: dict[tuple[str, str], Group]) -> Iterator[dict[str, object]]:
    for (kind, number), group in groups.items():
        row = {"sentences": f"{kind}, {number}"}
        for k in KS:
            row[f"with the edge, k = {k}"] = f"{group[f'edge {k}'].sum()} of {size(group)}"
            row[f"further loss, k = {k}"] = (
                estimated([group], slope(f"edge {k}")) if has_both_sides(group, k) else "too few"
            )
        yield row


def foretelling_rows(groups: dict[tuple[str, str], Group]) -> Iterator[dict[str, object]]:
    varied = [group for group in groups.values() if all(has_both_sides(group, k) for k in KS)]
    for measure, loss, usable in (("edge", SUBJECT, varied), ("score", NOUN, list(groups.values()))):
        target, ssud = (f"{measure} {k}" for k in KS)
        statistics = {
            "target-only": correlation(loss, target),
            "SSUD": correlation(loss, ssud),
            "SSUD less target-only": correlation(loss, ssud, target),
        }
        cells = {title: estimated(usable, each, "+.3f") if usable else "too few" for title, each in statistics.items()}
        yield {"measure": measure, "groups": len(usable), **cells}


def planned(folder: Path) -> None:
    stimuli = papers_stimuli(folder)
    groups = {name: groups_of(losses(stimuli, model).join(trees(stimuli, model))) for name, model in MODELS.items()}
    tables = {"shares": share_rows, "losses": loss_rows, "edges": edge_rows, "foretelling": foretelling_rows}
    for name, rows_of in tables.items():
        publish(name, [{"model": model, **row} for model, own in groups.items() for row in rows_of(own)])


def copula(folder: Path) -> None:
    stimuli = with_copula(papers_stimuli(folder))
    groups = {name: groups_of(losses(stimuli, model)) for name, model in MODELS.items()}
    for name, rows_of in {"copula-shares": share_rows, "copula-losses": loss_rows}.items():
        publish(name, [{"model": model, **row} for model, own in groups.items() for row in rows_of(own)])


def guesses(folder: Path) -> None:
    model, papers, rows = pipeline().roles.reader.load(), papers_stimuli(folder), []
    for ending, stimuli in (("the paper's verb", papers), ("is or are very tired", with_copula(papers))):
        for kind, own in itertools.groupby(stimuli, lambda stimulus: stimulus.condition):
            masked = [model.vocabulary.encode(each.link.sentence.readings, masked=[VERB]) for each in own]
            firsts = Counter(model.vocabulary.spell(int(each.argmax())) for each in slot_distributions(model, masked))
            commonest = ", ".join(f"*{word}* {100 * count / len(masked):.0f}" for word, count in firsts.most_common(4))
            rows.append({"ending": ending, "sentences": f"{kind}, {len(masked)}", "BERT's first guess, %": commonest})
    publish("guesses", rows)


if __name__ == "__main__":
    run_parts(__doc__, [planned, copula, guesses])
