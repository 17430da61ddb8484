"""What `weighted` gains from a few trees of a language that it was never fitted on, and what that saves a reviewer."""

import os
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

from benchmarks.results import publish, run_parts, seconds_of
from ssud_core import Sentence, read_treebank
from ssud_core.base.progress import silent
from ssud_core.base.settings import Settings
from ssud_core.errors import InputError
from ssud_core.fitting import weighted
from ssud_core.fitting.adaptation import adapt
from ssud_core.io.fitted import Fitted, write_fitted
from ssud_core.metrics.attachment import gold_tree
from ssud_core.metrics.calibration import Reliability
from ssud_core.metrics.held_out import held_out_scores
from ssud_core.metrics.intervals import paired_bootstrap, with_interval
from ssud_core.model import read_out
from ssud_core.reviewing import parsing
from ssud_core.reviewing.draft import Draft, FileTrees
from ssud_core.reviewing.store import About, Store, create_store
from ssud_core.running.pipeline import Pipeline
from ssud_core.syntax.edits import Edits
from ssud_core.syntax.length import parsable
from ssud_core.syntax.plain_tree import PlainTree
from ssud_core.syntax.ud_rules import relation_of

LANGUAGES = {"ga_idt": "Irish", "mt_mudt": "Maltese"}
_DRAWS = {10: 3, 20: 3, 50: 1, 100: 1, 200: 1}
_REVIEWED, _LEARNS_AFTER = 200, (10, 20, 40, 70, 100, 150)
_LAS = "las_without_punctuation"


def _trees(folder: Path, name: str, part: str) -> list[Sentence]:
    """All but the few that are past the limit of length."""
    found = []
    for sentence in read_treebank(folder / "adapt" / f"{name}-ud-{part}.conllu.gz"):
        with suppress(InputError):
            found.append(parsable(sentence))
    return found


def _drawn(trees: Sequence[Sentence], count: int, seed: int) -> list[Sentence]:
    return [trees[place] for place in np.random.default_rng(seed).permutation(len(trees))[:count]]


@contextmanager
def _reading_once() -> Iterator[None]:
    """The frozen model says the same of a sentence whatever weights read it."""
    known: dict[Any, Any] = {}
    read = read_out.read_features

    def remembered(model: Any, sentences: Any, bands: Any) -> Iterator[Any]:
        new = [each for each in sentences if each.words not in known]
        known.update(zip((each.words for each in new), read(model, new, bands), strict=True))
        return (known[each.words] for each in sentences)

    with mock.patch.object(read_out, "read_features", remembered):
        yield


def _parsed(settings: Settings, fitted: Fitted | None, test: Sequence[Sentence]) -> list[PlainTree]:
    with tempfile.NamedTemporaryFile(suffix=".npz") as file:
        if fitted:
            write_fitted(file, fitted)
            file.flush()
        parser = Pipeline(replace(settings, weights=file.name if fitted else ""), None)
    return [each.best(PlainTree) for each in parsing.scores_of(parser, [each.untagged for each in test], silent)]


def _calibration_error(trees: Sequence[PlainTree], golds: Sequence[PlainTree]) -> str:
    counts = Reliability()
    for tree, gold in zip(trees, golds, strict=True):
        counts.add(tree, gold)
    return f"{counts.error:.1f}"


def curve(folder: Path) -> None:
    rows = []
    for name, language in LANGUAGES.items():
        settings = Settings(method="weighted", lang=name[:2])
        dev, test = _trees(folder, name, "dev"), _trees(folder, name, "test")
        golds, roles = list(map(gold_tree, test)), Pipeline(settings, None).roles
        with _reading_once():
            shipped = _parsed(settings, None, test)
            for count, draws in _DRAWS.items():
                taught = [_drawn(dev, count, seed) for seed in range(draws)]
                fitted = [adapt(settings, trees, "a benchmark's trees", silent).fitted for trees in taught]
                adapted = [_parsed(settings, each, test) for each in fitted]
                arrays = weighted.fit(roles, [(settings.lang, taught[0])], silent)
                afresh = _parsed(settings, replace(fitted[0], arrays=arrays), test)
                against = [held_out_scores(golds, rival, adapted[0]) for rival in (shipped, afresh)]
                closest = min(against, key=lambda scores: scores.gain)
                others = [held_out_scores(golds, shipped, each).after[_LAS] for each in adapted[1:]]
                rows.append(
                    {
                        "language": language,
                        "trees": count,
                        "shipped": f"{against[0].before[_LAS]:.1f}",
                        "from nothing": f"{against[1].before[_LAS]:.1f}",
                        "adapted": f"{closest.after[_LAS]:.1f}",
                        "other draws": ", ".join(f"{las:.1f}" for las in others),
                        "over the better": with_interval(closest.gain, closest.low, closest.high, "+.1f"),
                        "tags, shipped → adapted": "{:.1f} → {:.1f}".format(
                            against[0].before["tags"], against[0].after["tags"]
                        ),
                        "calibration error": _calibration_error(adapted[0], golds),
                    }
                )
                print(rows[-1], flush=True)
    publish("adaptation", rows)


def _mistakes(sentence: Sentence, gold: Sentence) -> list[tuple[str, int]]:
    """Tags first, then heads, then labels, each from the left. Subtypes do not count, as in LAS."""
    pairs = list(enumerate(zip(sentence.words, gold.words, strict=True)))
    return [
        *(("tags", place) for place, (own, right) in pairs if own.upos != right.upos),
        *(("heads", place) for place, (own, right) in pairs if own.head != right.head),
        # A word that is made the root needs no label.
        *(
            ("labels", place)
            for place, (own, right) in pairs
            if relation_of(own.deprel) != relation_of(right.deprel) and right.head != "0"
        ),
    ]


def _mended(edits: Edits, kind: str, place: int, gold: Sentence) -> Edits:
    right = gold.words[place]
    if kind == "tags":
        return edits.with_tag(place, right.upos)
    if kind == "heads":
        return edits.with_head(place, int(right.head) - 1 if right.head != "0" else None)
    return edits.with_label(place, int(right.head) - 1, right.deprel)


def _corrected(store: Store, number: int, gold: Sentence, *, reparses: bool) -> Counter[str]:
    """Gold stands in for the user, who then accepts the tree."""
    first = draft = store.current(number)
    made: Counter[str] = Counter() if reparses else Counter(kind for kind, _ in _mistakes(draft.sentence, gold))
    while reparses and (mistakes := _mistakes(draft.sentence, gold)):
        edits = _mended(draft.fixed, *mistakes[0], gold)
        [scores] = parsing.scores_of(parsing.parser_of(store), [draft.for_the_parser(edits)], silent)
        draft = draft.parsed(edits, scores)
        made[mistakes[0][0]] += 1
    store.change(number, first, draft.accepted() if reparses else Draft.of(gold, FileTrees.CHECKED))
    return made


def _review(lang: str, golds: Sequence[Sentence], *, reparses: bool, learns: bool) -> list[Counter[str]]:
    """Least sure first. Gives each sentence's corrections, in the order of `golds`."""
    about = About(title="a benchmark", model=Settings(lang=lang).model, lang=lang, owner="")
    store = Store(create_store(about, [Draft.of(gold.untagged, FileTrees.SET_ASIDE) for gold in golds]))
    made = {}
    while len(made) < len(golds):
        if learns and len(made) in _LEARNS_AFTER:
            parsing.learn(store, silent)
        parsing.parse_stale(store, silent)
        number = min(set(range(len(golds))) - made.keys(), key=lambda each: store.drafts[each].sureness)
        made[number] = _corrected(store, number, golds[number], reparses=reparses)
    return [made[number] for number in range(len(golds))]


def corrections(folder: Path) -> None:
    ways = {
        "neither": {"reparses": False, "learns": False},
        "re-parsing": {"reparses": True, "learns": False},
        "re-parsing and learning": {"reparses": True, "learns": True},
    }
    rows = []
    for name, language in LANGUAGES.items():
        golds, plain = _drawn(_trees(folder, name, "test"), _REVIEWED, 0), []
        with tempfile.TemporaryDirectory() as data, mock.patch.dict(os.environ, SSUD_DATA_DIR=data), _reading_once():
            for way, options in ways.items():
                made = _review(name[:2], golds, **options)
                totals = [each.total() for each in made]
                plain = plain or totals
                saved = np.subtract(plain, totals).tolist()
                fewer = with_interval(100 * sum(saved) / sum(plain), *paired_bootstrap([saved], plain)[0], ".0f")
                row = {"language": f"{language}, {sum(map(len, golds)):,} words", "with": way}
                row |= {kind: f"{sum(each[kind] for each in made):,}" for kind in ("heads", "labels", "tags")}
                rows.append(row | {"all": f"{sum(totals):,}", "fewer, %": fewer if any(saved) else ""})
                print(rows[-1], flush=True)
    publish("corrections", rows)


def speed(folder: Path) -> None:
    rows = []
    for name, language in LANGUAGES.items():
        settings, trees = Settings(method="weighted", lang=name[:2]), _drawn(_trees(folder, name, "dev"), 100, 0)
        _parsed(settings, None, trees[:2])
        parse = seconds_of(lambda: _parsed(settings, None, trees))  # noqa: B023
        learn = seconds_of(lambda: adapt(settings, trees, "a benchmark's trees", silent))  # noqa: B023
        rows.append({"100 trees of": language, "learning, s": f"{learn:.0f}", "× parsing them": f"{learn / parse:.1f}"})
    publish("adaptation-speed", rows)


if __name__ == "__main__":
    run_parts(__doc__, [curve, corrections, speed])
