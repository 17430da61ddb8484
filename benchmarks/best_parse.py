"""The two parsers from words alone: by kind of text, by language and by construction, and what `weighted` reads.

A rerun resumes from the cache.
"""

import json
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import labelled, splits
from benchmarks.results import (
    PUD_LANGUAGES,
    ROOT,
    beside,
    english,
    pipeline,
    publish,
    publish_accuracy,
    publish_in_app,
    run_parts,
    scored,
)
from benchmarks.scoring import (
    Pairs,
    cells_of,
    counts_of,
    invalid,
    official,
    percents,
    reliability_of,
    share,
    wholly_right,
)
from benchmarks.shared_passes import words_alone
from ssud_core import Sentence, Tree, cli, read_treebank, score
from ssud_core.base.models import CAUSAL_MODEL
from ssud_core.base.settings import MAX_WORDS, Settings
from ssud_core.metrics.attachment import chain_tree, gold_tree
from ssud_core.readout.guided import DIRECTED_PROJECTIVE
from ssud_core.running.cache import Cache
from ssud_core.syntax.accuracy import PUD_TEXT, SURE_RIGHT, setup_name
from ssud_core.syntax.languages import LANGUAGES
from ssud_core.syntax.plain_tree import PlainTree
from ssud_core.syntax.punctuation import spans_gap


@dataclass(frozen=True)
class _TestSet:
    lang: str
    text: str
    """The kind of text, as the app names it."""
    file: str | None = None
    """None for the constructions."""


_NEWS = _TestSet("en", PUD_TEXT, "paper/en_pud-ud-test.conllu")
_QUESTIONS = _TestSet("en", "spoken questions", "test/en_childes-questions.conllu.gz")
_CONSTRUCTIONS = _TestSet("en", "model-labelled textbook examples")
_OTHERS = [
    *(_TestSet(lang, _NEWS.text, f"test/{lang}_pud-ud-test.conllu.gz") for lang in PUD_LANGUAGES),
    _TestSet("zh", "Wikipedia", "test/zh_gsd-ud-test.conllu.gz"),
    _TestSet("fi", "mixed prose", "test/fi_tdt-ud-test.conllu.gz"),
    _TestSet("he", "Wikipedia", "test/he_iahltwiki-ud-test.conllu.gz"),
    _TestSet("id", "news and blogs", "test/id_gsd-ud-test.conllu.gz"),
    _TestSet("ko", "news and blogs", "test/ko_gsd-ud-test.conllu.gz"),
    _TestSet("fa", "mixed prose", "test/fa_seraji-ud-test.conllu.gz"),
    _TestSet("ru", "Wikipedia", "test/ru_gsd-ud-test.conllu.gz"),
    _TestSet("es", "news and the web", "test/es_gsd-ud-test.conllu.gz"),
]
_GUIDED_EVERY = 5
"""Outside English."""


@cache
def _golds(folder: Path, test: _TestSet) -> list[Sentence]:
    if test.file:
        return [gold for gold in read_treebank(folder / test.file) if len(gold) <= MAX_WORDS]
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "constructions.conllu")
        path.write_text("".join(labelled.to_conllu(labelled.TEST)), encoding="utf-8")
        return list(read_treebank(path))


def _parsed(golds: Sequence[Sentence], *, projective: bool = False, **settings: Any) -> Pairs:
    """If `projective`, no arc may cross, whatever the method."""
    running = pipeline(**settings)
    [cell] = running.cells([0] if "k" in running.options else None)
    pairs = []
    for grid, gold in zip(scored(running, list(map(words_alone, golds)), [cell]), golds, strict=True):
        scores = grid.cells[cell]
        if projective:
            scores = replace(scores, distribution=replace(scores.distribution, kind=DIRECTED_PROJECTIVE))
        pairs.append((replace(scores.best(Tree), origin=None), gold))
    return pairs


def _row(pairs: Pairs, lang: str) -> dict[str, str]:
    counts, by_udeval = counts_of(pairs), official(pairs)
    return {
        "sentences": f"{len(pairs):,}",
        "UAS, `udeval`": beside(by_udeval["UAS"]),
        "LAS, `udeval`": beside(by_udeval["LAS"]),
        **cells_of(counts, names=["LAS"]),
        "whole sentences": share(wholly_right(counts)),
        "UPOS": beside(by_udeval["UPOS"]),
        "calibration error": beside(reliability_of(pairs).report()["calibration"]["error"]),
        "invalid trees": str(invalid([tree for tree, _ in pairs], lang)),
    }


def _tell_the_app(settings: Settings, by_text: dict[str, Pairs]) -> None:
    """The first kind of text is the language's main one."""
    path, found = ROOT / "assets" / "parsers.json", []
    for text, pairs in by_text.items():
        counts = counts_of(pairs)
        arcs, whole = percents(counts)[2], 100 * wholly_right(counts).mean()
        found.append({"text": text, "arcs": round(arcs, 1), "whole": round(whole, 1)})
    known = json.loads(path.read_text())
    known.setdefault(setup_name(settings), {})[settings.method] = found
    path.write_text(json.dumps(known, indent=1) + "\n")
    pairs = next(iter(by_text.values()))
    sure = reliability_of(pairs).report()["calibration"]["sure_right"]
    uuas = {settings.method: percents(counts_of(pairs))[0], SURE_RIGHT.format(settings.method): sure}
    publish_accuracy(setup_name(settings), uuas)


def _crossing(tree: PlainTree) -> set[tuple[int, int]]:
    """The arcs between words that span a gap, as (head, dependent)."""
    heads = dict(enumerate(tree.heads))
    arcs = ((heads[word], word) for word in tree.sentence.content)
    return {(head, word) for head, word in arcs if head is not None and spans_gap(heads, word, head)}


def _crossing_row(pairs: Pairs) -> dict[str, str]:
    found = [tree.heads[word] == head for tree, gold in pairs for head, word in _crossing(gold_tree(gold))]
    right = [gold_tree(gold).heads[word] == head for tree, gold in pairs for head, word in _crossing(tree)]
    uncrossed = counts_of(_parsed([gold for _, gold in pairs], method="weighted", projective=True))
    return {
        "gold crossing arcs": str(len(found)),
        "found, %": share(found),
        "crossing arcs drawn": str(len(right)),
        "right, %": share(right),
        "UAS gained by letting arcs cross": cells_of(counts_of(pairs), uncrossed)["UAS"],
    }


def texts(folder: Path) -> None:
    rows, crossings = [], []
    for name, settings in {
        "`weighted`": {"method": "weighted"},
        "`guided`": {"method": "guided"},
        "GPT-2, `weighted`": {"method": "weighted", "model": CAUSAL_MODEL},
        "GPT-2, `guided`": {"method": "guided", "model": CAUSAL_MODEL},
    }.items():
        by_text = {test.text: _parsed(_golds(folder, test), **settings) for test in (_NEWS, _QUESTIONS, _CONSTRUCTIONS)}
        rows += [{"trees": name, "text": text, **_row(pairs, "en")} for text, pairs in by_text.items()]
        if name == "`weighted`":
            crossings = [{"text": text, **_crossing_row(pairs)} for text, pairs in by_text.items()]
        # The constructions would promise too much: they are like some of the sentences that were fitted on.
        _tell_the_app(Settings(**settings), {test.text: by_text[test.text] for test in (_NEWS, _QUESTIONS)})
        trees = [tree for tree, _ in by_text[_NEWS.text]]
        ud, sud = (beside(score(trees, golds)["uuas"]) for golds in english(folder))
        title = {"`weighted`": "method weighted", "`guided`": "method guided, k = 0"}.get(name, name.replace("`", ""))
        publish_in_app([{"trees": title, "UD": ud, "SUD": sud}])
    publish("texts", rows)
    publish("crossing", crossings)


def languages(folder: Path) -> None:
    for method, every in (("weighted", 1), ("guided", _GUIDED_EVERY)):
        rows = []
        for test in sorted(_OTHERS, key=lambda test: LANGUAGES[test.lang]):
            golds = _golds(folder, test)
            pairs = _parsed(golds[::every], method=method, lang=test.lang)
            rows.append({"language": LANGUAGES[test.lang], "text": test.text, **_row(pairs, test.lang)})
            _tell_the_app(Settings(method=method, lang=test.lang), {test.text: pairs})
            chain = percents(counts_of((chain_tree(gold), gold) for gold in golds)[:1])[0]
            publish_accuracy(test.lang, {"chain": chain})
            print(method, rows[-1], flush=True)
        fitted = [row for row in rows if row["language"] != "Arabic"]
        means = {key: beside(np.mean([float(row[key]) for row in fitted])) for key in rows[0] if "udeval" in key}
        publish(method, [*rows, {"language": "mean, Arabic aside", **means}])


def constructions(folder: Path) -> None:
    golds = _golds(folder, _CONSTRUCTIONS)
    names = np.array([gold.comments[1].partition("= ")[2] for gold in golds])
    weighted, guided = (counts_of(_parsed(golds, method=method)) for method in ("weighted", "guided"))
    untaught = counts_of(_parsed(golds, method="weighted", weights=_fitted(folder, "both")))
    columns = {
        "`weighted`": wholly_right(weighted),
        "`weighted`, fitted on a third of EWT alone": wholly_right(untaught),
        "`guided`": wholly_right(guided),
    }
    rows = [
        {"construction": name} | {title: str(right[names == name].sum()) for title, right in columns.items()}
        for name in dict.fromkeys(names.tolist())
    ]
    publish("constructions", [*rows, {"construction": "all, %"} | {n: share(right) for n, right in columns.items()}])


def _fitted(folder: Path, name: str, *options: str) -> str:
    """Kept beside the cache, since each takes minutes. They are fitted again when the shipped weights change."""
    shipped = pipeline(method="weighted").scorer.fitted.digest
    path = Cache().folder.with_name("ssud-benchmarks") / f"weighted-{name}-{shipped}.npz"
    if not path.is_file():
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as parts:
            splits.write(folder, Path(parts))
            if cli.main(["fit", "weighted", f"{parts}/en_third.conllu", "-o", str(path), *options]):
                raise SystemExit(f"Fitting {name} failed.")
    return str(path)


def reads(folder: Path) -> None:
    runs = {
        "attention and states": {"weights": _fitted(folder, "both")},
        "attention alone": {"weights": _fitted(folder, "attention", "--reads", "attention")},
        "states alone": {"weights": _fitted(folder, "states", "--reads", "states")},
        "both, of an untrained model": {"weights": _fitted(folder, "untrained", "--untrained", "0"), "untrained": 0},
    }
    rows, both = [], None
    for name, settings in runs.items():
        counts = counts_of(_parsed(_golds(folder, _NEWS), method="weighted", **settings))
        gap = "" if both is None else cells_of(counts, both)["LAS"]
        rows.append({"the read-out reads": name, **cells_of(counts, names=["UAS", "LAS"]), "LAS, against both": gap})
        both = counts if both is None else both
    publish("reads", rows)


if __name__ == "__main__":
    run_parts(__doc__, [texts, languages, constructions, reads])
