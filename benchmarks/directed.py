"""The methods with probabilities, from words alone: what `guided` owes to each part, and calibration.

A rerun resumes from the cache.
"""

import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.remembering import remembering, with_weights
from benchmarks.results import (
    PUD_LANGUAGES,
    beside,
    pipeline,
    publish,
    publish_accuracy,
    run_parts,
    scored,
)
from benchmarks.scoring import SCORES, cells_of, counts_of, percents, reliability_of
from benchmarks.shared_passes import target_only, words_alone
from benchmarks.temperatures import WITH_PROBABILITIES, english_dev
from ssud_core import Sentence, Tree, read_treebank
from ssud_core.base.arrays import Array
from ssud_core.base.progress import silent
from ssud_core.decoding.pair_scores import PairScores
from ssud_core.fitting import guided as fitting
from ssud_core.io.fitted import write_fitted
from ssud_core.metrics.intervals import wilson, with_interval
from ssud_core.readout.guided import WordRows
from ssud_core.readout.guided_conventions import convention_scores
from ssud_core.running.pipeline import Pipeline
from ssud_core.syntax.accuracy import SURE_RIGHT

_NAMES = {"en": "English", **PUD_LANGUAGES}
_EVERY = dict.fromkeys(PUD_LANGUAGES, 5) | {"en": 1}
"""Which of a treebank's sentences are scored."""
_TUNED_EVERY = 2
"""Of those, outside English, since `tuned` reads no punctuation and so cannot share the others' pass."""
_K, _SUBSTITUTED_EVERY = 3, 10
_TAUGHT_SENTENCES, _TAUGHT_K, _STUDENTS = 120, 2, 3


def _path(folder: Path, lang: str) -> Path:
    return folder / ("paper/en_pud-ud-test.conllu" if lang == "en" else f"test/{lang}_pud-ud-test.conllu.gz")


@cache
def _golds(folder: Path, lang: str) -> list[Sentence]:
    return list(read_treebank(_path(folder, lang)))[:: _EVERY[lang]]


def _without_student(running: Pipeline) -> Pipeline:
    fitted = running.scorer.fitted
    with tempfile.NamedTemporaryFile(suffix=".npz") as file:
        write_fitted(file, replace(fitted, arrays=fitted.arrays | {"output": 0 * fitted.arrays["output"]}))
        file.flush()
        return pipeline(method="guided", lang=running.settings.lang, weights=file.name)


@cache
def _scores(folder: Path, lang: str) -> dict[str, list[PairScores]]:
    runs = {name: pipeline(lang=lang, method=name) for name in ("guided", "weighted")}
    return target_only(runs | {"no student": _without_student(runs["guided"])}, _golds(folder, lang))


@cache
def _trees(folder: Path, lang: str, name: str) -> list[tuple[Tree, Sentence]]:
    golds = _golds(folder, lang)
    if name == "tuned":
        golds = golds[:: 1 if lang == "en" else _TUNED_EVERY]
        scores = target_only({name: pipeline(lang=lang, recipe=name)}, golds)[name]
    else:
        scores = _scores(folder, lang)[name]
    return [(each.best(Tree), gold) for each, gold in zip(scores, golds, strict=True)]


def _decoded(scores: Sequence[PairScores], matrices: Iterable[Array], golds: Sequence[Sentence]) -> Array:
    changed = (
        replace(each, distribution=replace(each.distribution, scores=matrix, temperature=None))
        for each, matrix in zip(scores, matrices, strict=True)
    )
    return counts_of(zip((each.best(Tree) for each in changed), golds, strict=True))


def _parts(folder: Path, lang: str) -> dict[str, Array]:
    """The method's scores are half the seed, half the student and the conventions, so each can be taken out."""
    found, readout = _scores(folder, lang), pipeline(lang=lang, method="guided").scorer.readout
    matrices: dict[str, list[Array]] = {}
    for whole, seeded in zip(found["guided"], found["no student"], strict=True):
        conventions, places = convention_scores(readout.arcs(whole.sentence)), np.arange(len(whole.span))
        seed = 2 * (seeded.distribution.scores - conventions)
        for name, matrix in {
            "conventions alone": conventions - np.log(np.abs(places - places[:, None]).clip(1)),
            "attention alone: the seed": seed,
            "attention alone: seed and student": whole.distribution.scores - conventions,
            "seed and conventions: the teacher": seed + conventions,
            "all three: `guided`": whole.distribution.scores,
        }.items():
            matrices.setdefault(name, []).append(matrix)
    return {name: _decoded(found["guided"], each, _golds(folder, lang)) for name, each in matrices.items()}


def parts(folder: Path) -> None:
    by_language = {lang: _parts(folder, lang) for lang in _NAMES}
    rows = [{"trees": name, **cells_of(counts, names=SCORES[:2])} for name, counts in by_language["en"].items()]
    alone, *_, whole = by_language["en"].values()
    publish("parts", [*rows, {"trees": "what attention adds to the conventions", **cells_of(whole, alone, SCORES[:2])}])
    rows = []
    for lang, language in PUD_LANGUAGES.items():
        alone, seed, _, _, whole = by_language[lang].values()
        shown = {"conventions alone": alone, "the seed alone": seed, "`guided`": whole}
        gains = {f"{name} added by attention": cell for name, cell in cells_of(whole, alone, SCORES[:2]).items()}
        rows.append(
            {"language": language} | {n: "{:.1f} / {:.1f}".format(*percents(c)) for n, c in shown.items()} | gains
        )
    publish("parts-by-language", rows)


def calibration(folder: Path) -> None:
    rows, bins = [], {}
    for name in WITH_PROBABILITIES:
        for lang, language in _NAMES.items():
            pairs = _trees(folder, lang, name)
            counts = reliability_of(pairs)
            report, (sure, _, right) = counts.report(), counts.sums[-1]
            rows.append(
                {
                    "trees": f"`{name}`",
                    "language": language,
                    "temperature": pairs[0][0].provenance.calibration.temperature,
                    "calibration error": beside(report["calibration"]["error"]),
                    "edges at 0.9 or more, %": beside(report["calibration"]["sure_edges"]),
                    "right among those, %": with_interval(100 * right / sure, *wilson(int(right), int(sure))),
                }
            )
            if name == "tuned":  # the parsers' own benchmark has more languages
                publish_accuracy(lang, {SURE_RIGHT.format(name): 100 * right / sure})
            column = f"`{name}`, {'English' if lang == 'en' else 'the others'}"
            bins[column] = bins.get(column, 0) + counts.sums
    publish("calibration", rows)
    publish(
        "reliability",
        [
            {"probability": f"{n / 10:.1f} to {(n + 1) / 10:.1f}"}
            | {name: f"{100 * s[n, 2] / s[n, 0]:.0f}% of {s[n, 0]:,.0f}" if s[n, 0] else "" for name, s in bins.items()}
            for n in range(10)
        ],
    )


def substitution(folder: Path) -> None:
    golds, running = _golds(folder, "en")[::_SUBSTITUTED_EVERY], pipeline(method="guided", fast=True)
    cells = running.cells([0, 1, _K])
    grids = list(scored(running, [words_alone(gold) for gold in golds], cells))
    counts = [counts_of(zip((grid.tree(cell) for grid in grids), golds, strict=True)) for cell in cells]
    rows = [{"k": "0", **cells_of(counts[0])}]
    rows += [
        {"k": f"{k}, over 0", **cells_of(each, counts[0])} for (k, _), each in zip(cells[1:], counts[1:], strict=True)
    ]
    publish("guided-substitution", rows)


def _target_only(lesson: fitting.Lesson) -> fitting.Lesson:
    return replace(lesson, rows=lesson.rows[: len(lesson.heads)])


def _surviving(lesson: fitting.Lesson, seed_heads: Array) -> fitting.Lesson:
    """Only the words whose head stays when each word's seed comes from its substituted sentences, rank by rank."""
    size, owners, seeds = len(lesson.heads), lesson.rows.owners, lesson.rows.seed(seed_heads)
    ranks, stays = np.arange(len(owners) - size) - np.searchsorted(owners[size:], owners[size:]), np.ones(size, bool)
    for rank in range(_TAUGHT_K):
        seed = seeds[:size].copy()
        seed[owners[size:][ranks == rank]] = seeds[size:][ranks == rank]
        stays &= fitting.teacher(seed, lesson.conventions) == lesson.heads
    return replace(lesson, rows=WordRows(lesson.rows.vectors[:size][stays], owners[:size][stays]))


def teaching(folder: Path) -> None:
    """Small students, scored on EWT dev: this is a choice of design, so it is not made on test data."""
    train = read_treebank(folder / "fit" / "en_ewt-ud-train.conllu.gz")
    short, golds = [sentence for sentence in train if 8 <= len(sentence.content) <= 20], english_dev(folder)
    text = short[:: len(short) // _TAUGHT_SENTENCES][:_TAUGHT_SENTENCES]
    course = fitting.prepare(remembering(fast=True).roles, [("en", text)], silent, _TAUGHT_K)
    tagged = [each.sentence for each in target_only({"guided": pipeline(method="guided")}, golds)["guided"]]
    rows, plain = [], None
    for name, lessons in {
        "the target sentences": [_target_only(lesson) for lesson in course.lessons],
        "substituted sentences too": course.lessons,
        "only the edges that survive them": [_surviving(lesson, course.seed_heads) for lesson in course.lessons],
    }.items():
        taught, students = replace(course, lessons=[one for one in lessons if len(one.rows.owners)]), []
        for seed in range(_STUDENTS):
            running = with_weights("guided", fitting.teach(taught, silent, seed), method="guided")
            [cell] = running.cells([0])
            students.append(counts_of(zip((g.tree(cell) for g in scored(running, tagged, [cell])), golds, strict=True)))
        counts, words = np.mean(students, 0), sum(len(lesson.rows.owners) for lesson in lessons)
        rows.append({"taught on": name, "examples": f"{words:,}", **cells_of(counts, plain, SCORES[:2])})
        plain = counts if plain is None else plain
    publish("teaching", rows)


if __name__ == "__main__":
    run_parts(__doc__, [parts, calibration, substitution, teaching])
