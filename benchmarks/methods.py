"""Every method on English PUD, what `tuned` owes to each part, and other languages. A rerun resumes from the cache."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from benchmarks.remembering import remembering, with_weights
from benchmarks.results import (
    PUD_LANGUAGES,
    SAMPLE,
    beside,
    english,
    evaluated,
    interval,
    pipeline,
    publish,
    publish_accuracy,
    publish_in_app,
    run_parts,
)
from ssud_core import Sentence, read_treebank
from ssud_core.base.arrays import Array
from ssud_core.base.progress import silent
from ssud_core.base.settings import MAX_WORDS
from ssud_core.fitting import tuned
from ssud_core.metrics.attachment import gold_tree
from ssud_core.readout.exploration import Exploration
from ssud_core.readout.grid import Grid
from ssud_core.readout.stored_attention import StoredAttention
from ssud_core.running.pipeline import Pipeline
from ssud_core.studies.evaluation import Evaluation
from ssud_core.syntax.accuracy import accuracy_name

TUNED_K = 5
_TIMED_WORDS = 18
"""The median length in English PUD."""


@dataclass(frozen=True)
class _Row:
    name: str
    supervision: str
    settings: dict[str, str] = field(default_factory=dict)
    ks: Sequence[int] = ()
    """The first is reported. Another lets it share a run with a later row."""
    every: int = 1
    most_words: int = MAX_WORDS
    paper: tuple[float | None, float | None] = (None, None)
    is_slow: bool = False


_ROWS = [
    _Row("`chain`", "none", {"method": "chain"}),
    _Row("`published`, k = 0", "none", ks=[0, 10], paper=(44.3, 56.0)),
    _Row("`published`, k = 10", "tags", ks=[10], paper=(46.4, 59.0), is_slow=True),
    _Row("`cpmi`", "none", {"method": "cpmi"}, every=16, paper=(43, None), is_slow=True),
    _Row("`cmi`", "none", {"method": "cmi"}, every=5, most_words=10, is_slow=True),
    _Row("`tuned`, k = 0", "a few settings", {"recipe": "tuned"}, [0]),
    _Row("`ensembles`, k = 0", "choice of heads", {"method": "ensembles"}, [0]),
    _Row("`weighted`", "gold trees", {"method": "weighted"}),
    _Row("`spacy`", "gold trees, not UD", {"method": "spacy"}),
]


def _seconds(row: _Row, sentences: Sequence[Sentence]) -> float:
    running = Pipeline(pipeline(**row.settings).settings, None)
    cells, timed = running.cells(row.ks[:1]), sentences[: 1 if row.is_slow else 20]
    running.score([Sentence.from_words(["Dogs", "bark"])], cells)  # loads the model
    start = time.perf_counter()
    for scores in running.score(timed, cells):
        scores.tree(cells[0])
    return (time.perf_counter() - start) / len(timed)


def overview(folder: Path) -> None:
    timed = [sentence for sentence in english(folder)[0] if len(sentence.content) == _TIMED_WORDS]
    rows, seconds = [], []
    for row in _ROWS:
        shares_experiment3 = row.settings.get("method") == "ensembles"
        running = remembering(3, **row.settings) if shares_experiment3 else pipeline(**row.settings)
        pairs = zip(*english(folder, every=row.every), strict=True)
        golds = list(zip(*(pair for pair in pairs if len(pair[0].content) <= row.most_words), strict=True))
        reports = evaluated(running, golds, running.cells(row.ks))
        ud, sud = (report["results"][0] for report in reports)
        rows.append(
            {
                "trees": row.name,
                "supervision": row.supervision,
                "sentences": f"{reports[0]['sentences']:,}",
                "UUAS, UD": beside(ud["uuas"], row.paper[0]),
                "over the chain, UD": interval(ud["over_chain"]) if seconds else "",
                "UUAS, SUD": beside(sud["uuas"], row.paper[1]),
                **{key.upper(): beside(ud[key]) if key in ud else "" for key in ("uas", "las")},
            }
        )
        seconds.append(_seconds(row, timed))
        if running.settings.method in ("attention", "chain"):
            publish_accuracy("en", {accuracy_name(running.settings, *row.ks[:1]): ud["uuas"]})
        if running.settings.recipe == "tuned":
            publish_in_app([{"trees": "recipe tuned, k = 0", "UD": beside(ud["uuas"]), "SUD": beside(sud["uuas"])}])
    publish("overview", [row | {"cost": f"{cost / seconds[1]:.1f}"} for row, cost in zip(rows, seconds, strict=True)])


def ablation(folder: Path) -> None:
    golds = english(folder, SAMPLE)
    text = tuned.read(pipeline().roles, [list(read_treebank(folder / "fit" / "en_ewt-ud-train.conllu.gz"))], silent)
    rows = []
    for nudge in (tuned.Nudge(0, 0), tuned.ENGLISH, tuned.OTHER_LANGUAGES):
        for rounds in (1, tuned.ROUNDS):
            running = with_weights("tuned", tuned.self_train(text, silent, nudge, rounds), recipe="tuned")
            ud, sud = (report["results"][0]["uuas"] for report in evaluated(running, golds, running.cells([0])))
            row = {
                "cost of heading": f"{nudge.cost}, for {nudge.words} words" if nudge.cost else "none",
                "rounds": rounds,
            }
            rows.append(row | {"UUAS, UD": beside(ud), "UUAS, SUD": beside(sud)})
    publish("ablation", rows)


def _weightings(stored: StoredAttention) -> dict[str, Array]:
    """Which substitutes count, under each rule."""
    chances = np.array([candidate.probability for slot in stored.slots for candidate in slot.accepted])
    is_open = ~np.isin(np.array(stored.sentence.tags)[stored.span][stored.owners], ["ADP", "DET"])
    return {
        **{f"k = {k}": stored.ranks <= k for k in (0, 1, 3, TUNED_K)},
        f"{TUNED_K}, but 1 for adpositions and determiners": is_open | (stored.ranks == 1),
        f"{TUNED_K}, but none for those": is_open,
        f"up to {TUNED_K} with a probability of 1% or more": chances >= 0.01,
    }


def substitution(folder: Path) -> None:
    running, golds = remembering(recipe="tuned"), english(folder, every=8)
    readout = running.scorer.readout
    evaluations: list[Evaluation] = []
    for sentences in zip(*golds, strict=True):
        [stored] = running.roles.attention(sentences[:1], readout.procedure, TUNED_K, None, silent)
        rules = _weightings(stored)
        sentence = stored.sentence
        found = readout.scores(stored, stored.heads_of(None), np.array(list(rules.values())))
        blank = Exploration(stored, readout, running.provenance()).pair_scores(0, None)
        # Each rule stands in the place of a k, so the first is what the others are compared with.
        cells = {
            (number, None): replace(blank, distribution=replace(blank.distribution, scores=matrix))
            for number, matrix in enumerate(readout.pair_scores(sentence, found))
        }
        scores = Grid(sentence, blank.provenance, cells)
        evaluations = evaluations or [Evaluation(list(cells)) for _ in golds]
        for evaluation, sentence in zip(evaluations, sentences, strict=True):
            evaluation.add(scores, gold_tree(sentence))
    rows = [{"substitutes a word": name} for name in rules]
    for scheme, evaluation in zip(("UD", "SUD"), evaluations, strict=True):
        for row, result in zip(rows, evaluation.report()["results"], strict=True):
            gain = result.get("over_target_only")
            row |= {f"UUAS, {scheme}": beside(result["uuas"]), f"gain, {scheme}": interval(gain) if gain else ""}
    publish("substitution", rows)


def languages(folder: Path) -> None:
    rows, scores = [], []
    for lang, name in PUD_LANGUAGES.items():
        gold = list(read_treebank(folder / "test" / f"{lang}_pud-ud-test.conllu.gz"))
        runs = [pipeline(lang=lang, recipe=recipe) for recipe in ("published", "tuned")]
        reports = [evaluated(running, [gold], running.cells([0]))[0] for running in runs]
        scores.append([reports[0]["chain"]["uuas"], *(report["results"][0]["uuas"] for report in reports)])
        rows.append((name, scores[-1], interval(reports[1]["results"][0]["over_chain"])))
    for lang, row in zip(PUD_LANGUAGES, scores, strict=True):
        publish_accuracy(lang, {"published": row[1], "tuned": row[2]})
    means = np.mean(scores, 0)
    rows.append(("mean", means, f"{means[2] - means[0]:+.1f}"))
    titles = ("chain", "`published`", "`tuned`")
    publish(
        "languages",
        [
            {"language": name, **dict(zip(titles, map(beside, row), strict=True)), "`tuned` over the chain": gain}
            for name, row, gain in rows
        ],
    )


if __name__ == "__main__":
    run_parts(__doc__, [overview, ablation, substitution, languages])
