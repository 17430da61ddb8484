"""Choose each shipped file's temperature on development trees, and write it into the file. Its digest stays."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks.results import pipeline, run_parts
from benchmarks.shared_passes import target_only
from benchmarks.splits import kept_back, other_dev_sets
from ssud_core import Sentence, read_treebank
from ssud_core.base.models import CAUSAL_MODEL, DEFAULT_MODEL, MULTILINGUAL_MODEL
from ssud_core.decoding.pair_scores import PairScores
from ssud_core.fitting.raw_text import LENGTHS
from ssud_core.fitting.temperature import best_temperature
from ssud_core.io.fitted import shipped_path, write_fitted
from ssud_core.metrics.attachment import gold_tree
from ssud_core.syntax.languages import TAGGER_LANGUAGES

WITH_PROBABILITIES = {"tuned": {"recipe": "tuned"}, "guided": {"method": "guided"}, "weighted": {"method": "weighted"}}


def _calibrate(names: Sequence[str], by_language: dict[str, list[Sentence]], model: str, trees: str) -> None:
    shipped = {name: WITH_PROBABILITIES[name] for name in names}
    scores: dict[str, list[PairScores]] = {name: [] for name in shipped}
    for lang, golds in by_language.items():
        runs = {name: pipeline(model=model, lang=lang, **settings) for name, settings in shipped.items()}
        for name, found in target_only(runs, golds).items():
            scores[name] += found
    golds = [gold for golds in by_language.values() for gold in golds]
    for name, running in runs.items():
        temperature = best_temperature(scores[name], list(map(gold_tree, golds)))
        print(name, model, temperature, flush=True)
        source = f"{len(golds)} gold trees of {trees}"
        fitted = replace(running.scorer.fitted, temperature=temperature, calibrated_on=source)
        with shipped_path(name, fitted.model).open("wb") as file:
            write_fitted(file, fitted)


def _usual(sentences: Sequence[Sentence]) -> list[Sentence]:
    return [sentence for sentence in sentences if len(sentence.content) in LENGTHS]


def english_dev(folder: Path) -> list[Sentence]:
    return _usual(list(read_treebank(folder / "fit" / "en_ewt-ud-dev.conllu.gz")))[::3]


def english(folder: Path) -> None:
    dev = english_dev(folder)
    _calibrate(["tuned", "guided"], {"en": dev}, DEFAULT_MODEL, "UD English-EWT dev")
    _calibrate(["guided"], {"en": dev}, CAUSAL_MODEL, "UD English-EWT dev")
    talk = kept_back(list(read_treebank(folder / "fit" / "en_childes-adults.conllu.gz")))
    for model in (DEFAULT_MODEL, CAUSAL_MODEL):
        _calibrate(["weighted"], {"en": [*dev, *talk]}, model, "UD English-EWT dev and English-CHILDES")


def multilingual(folder: Path) -> None:
    """English is left out, since the multilingual weights serve the other languages."""
    golds = {lang: _usual(kept_back(list(read_treebank(path)))) for lang, path in other_dev_sets(folder).items()}
    four = {lang: golds[lang] for lang in TAGGER_LANGUAGES if lang != "en"}
    trees = "the dev sets of UD German-GSD, French-GSD, Japanese-GSD and Turkish-BOUN"
    _calibrate(["tuned", "guided"], four, MULTILINGUAL_MODEL, trees)
    _calibrate(["weighted"], golds, MULTILINGUAL_MODEL, f"UD dev sets in {len(golds)} languages")


if __name__ == "__main__":
    run_parts(__doc__, [english, multilingual])
