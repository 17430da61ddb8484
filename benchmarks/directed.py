"""The methods with probabilities, from words alone: scores, what `guided` owes to each part, and calibration.

A rerun resumes from the cache.
"""

import gzip
import re
import subprocess
import sys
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
    english,
    pipeline,
    publish,
    publish_accuracy,
    publish_in_app,
    run_parts,
    scored,
)
from benchmarks.shared_passes import target_only, words_alone
from benchmarks.temperatures import WITH_PROBABILITIES, english_dev
from ssud_core import Sentence, Tree, read_treebank, score
from ssud_core.base.arrays import Array
from ssud_core.base.progress import silent
from ssud_core.decoding.pair_scores import PairScores
from ssud_core.fitting import guided as fitting
from ssud_core.io.fitted import write_fitted
from ssud_core.metrics.attachment import Tally, chain_tree, gold_tree
from ssud_core.metrics.calibration import Reliability
from ssud_core.metrics.intervals import paired_bootstrap, wilson, with_interval
from ssud_core.readout.guided import WordRows
from ssud_core.readout.guided_conventions import convention_scores
from ssud_core.running.pipeline import Pipeline
from ssud_core.syntax.accuracy import SURE_RIGHT

_NAMES = {"en": "English", **PUD_LANGUAGES}
_SCORES = ("UUAS", "UAS", "LAS")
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


def _counts(pairs: Iterable[tuple[Tree, Sentence]]) -> Array:
    """Without punctuation: [UUAS UAS LAS, right or all, sentences]."""
    rows = []
    for tree, gold in pairs:
        tally = Tally()
        tally.add(tree, gold_tree(gold))
        directed = [
            (tally.right[name], tally.words[name]) for name in (f"{s}_without_punctuation" for s in ("uas", "las"))
        ]
        rows.append([(tally.found.total(), tally.gold.total()), *directed])
    return np.moveaxis(np.array(rows, dtype=float), 0, -1)


def _decoded(scores: Sequence[PairScores], matrices: Iterable[Array], golds: Sequence[Sentence]) -> Array:
    changed = (
        replace(each, distribution=replace(each.distribution, scores=matrix, temperature=None))
        for each, matrix in zip(scores, matrices, strict=True)
    )
    return _counts(zip((each.best(Tree) for each in changed), golds, strict=True))


def _percent(counts: Array) -> Array:
    return 100 * counts[:, 0].sum(-1) / counts[:, 1].sum(-1)


def _cells(counts: Array, less: Array | None = None, names: Sequence[str] = _SCORES) -> dict[str, str]:
    """Each score with its interval; or its difference from another's."""
    cells = {}
    for index, name in enumerate(names):
        right, total = counts[index, 0] - (0 if less is None else less[index, 0]), counts[index, 1]
        [(low, high)] = paired_bootstrap([right], total)
        cells[name] = with_interval(100 * right.sum() / total.sum(), low, high, ".1f" if less is None else "+.1f")
    return cells


def _official(pairs: Sequence[tuple[Tree, Sentence]], path: Path, every: int) -> dict[str, float]:
    """By the UD project's scorer, which counts punctuation."""
    with tempfile.TemporaryDirectory() as folder:
        ours, gold = Path(folder, "ours.conllu"), Path(folder, "gold.conllu")
        ours.write_text("".join(tree.to_conllu() for tree, _ in pairs), encoding="utf-8")
        whole = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        gold.write_bytes(b"\n\n".join([*whole.strip().split(b"\n\n")[::every], b""]))
        command = [Path(sys.executable).with_name("udeval"), "-v", gold, ours]
        report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return {name: float(re.search(rf"^{name}\s*\|\s*([\d.]+)", report, re.M)[1]) for name in ("UAS", "LAS")}


def accuracy(folder: Path) -> None:
    for name in ("guided", "weighted"):
        rows, others = [], []
        for lang, language in _NAMES.items():
            pairs = _trees(folder, lang, name)
            counts, official = _counts(pairs), _official(pairs, _path(folder, lang), _EVERY[lang])
            chain = _percent(_counts((chain_tree(gold), gold) for _, gold in pairs)[:1])[0]
            publish_accuracy(lang, {name: _percent(counts)[0]})
            by_udeval = {f"{key}, `udeval`": beside(value) for key, value in official.items()}
            rows.append({"language": language, "chain": beside(chain), **_cells(counts), **by_udeval})
            others += [[chain, *_percent(counts), *official.values()]] * (lang != "en")
            print(name, rows[-1], flush=True)
        means = dict(zip(rows[0], ["mean of the five", *map(beside, np.mean(others, 0))], strict=True))
        publish(name, [*rows, means])
        trees = [tree for tree, _ in _trees(folder, "en", name)]
        ud, sud = (beside(score(trees, golds)["uuas"]) for golds in english(folder))
        publish_in_app([{"trees": f"method {name}{', k = 0' * (name == 'guided')}", "UD": ud, "SUD": sud}])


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
    rows = [{"trees": name, **_cells(counts, names=_SCORES[:2])} for name, counts in by_language["en"].items()]
    alone, *_, whole = by_language["en"].values()
    publish("parts", [*rows, {"trees": "what attention adds to the conventions", **_cells(whole, alone, _SCORES[:2])}])
    rows = []
    for lang, language in PUD_LANGUAGES.items():
        alone, seed, _, _, whole = by_language[lang].values()
        shown = {"conventions alone": alone, "the seed alone": seed, "`guided`": whole}
        gains = {f"{name} added by attention": cell for name, cell in _cells(whole, alone, _SCORES[:2]).items()}
        rows.append(
            {"language": language} | {n: "{:.1f} / {:.1f}".format(*_percent(c)) for n, c in shown.items()} | gains
        )
    publish("parts-by-language", rows)


def calibration(folder: Path) -> None:
    rows, bins = [], {}
    for name in WITH_PROBABILITIES:
        for lang, language in _NAMES.items():
            counts, pairs = Reliability(), _trees(folder, lang, name)
            for tree, gold in pairs:
                counts.add(tree, gold_tree(gold))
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
    counts = [_counts(zip((grid.tree(cell) for grid in grids), golds, strict=True)) for cell in cells]
    rows = [{"k": "0", **_cells(counts[0])}]
    rows += [
        {"k": f"{k}, over 0", **_cells(each, counts[0])} for (k, _), each in zip(cells[1:], counts[1:], strict=True)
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
            students.append(_counts(zip((g.tree(cell) for g in scored(running, tagged, [cell])), golds, strict=True)))
        counts, words = np.mean(students, 0), sum(len(lesson.rows.owners) for lesson in lessons)
        rows.append({"taught on": name, "examples": f"{words:,}", **_cells(counts, plain, _SCORES[:2])})
        plain = counts if plain is None else plain
    publish("teaching", rows)


if __name__ == "__main__":
    run_parts(__doc__, [accuracy, parts, calibration, substitution, teaching])
