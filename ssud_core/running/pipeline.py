"""The one path from sentences to scores that the app, the command line and the API share."""

import importlib
import itertools
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from ssud_core.analysis import Analysis
from ssud_core.base.settings import MAX_K, MAX_WORDS, Settings, check_choice, check_range, default_layer
from ssud_core.decoding.decoders import prim
from ssud_core.errors import InputError, SettingError
from ssud_core.io.bundles import Bundle
from ssud_core.methods import METHODS, options_of
from ssud_core.methods.attention import Scorer as AttentionScorer
from ssud_core.methods.base import BaseScorer, Scored
from ssud_core.readout.pair_scores import Cell, PairScores
from ssud_core.readout.recipes import RECIPES
from ssud_core.readout.stored_attention import StoredAttention
from ssud_core.running.cache import Cache, cache_key
from ssud_core.running.precision import automatic_precision
from ssud_core.sentence import Sentence
from ssud_core.substitution.roles import Engine
from ssud_core.syntax.languages import language_notes
from ssud_core.tree import Tree

ONLY_PUNCTUATION = "This sentence is only punctuation, so there is no tree to induce."


def check_length(sentence: Sentence) -> None:
    if len(sentence.content) > MAX_WORDS or len(sentence) > 4 * MAX_WORDS:
        count = len(sentence.content) if len(sentence.content) > MAX_WORDS else len(sentence)
        raise InputError(f"This sentence has {count:,} words, and the limit is {MAX_WORDS}. Shorten or split it.")


class Pipeline:
    def __init__(self, settings: Settings, cache: Cache | None) -> None:
        check_choice("method", settings.method, METHODS)
        check_choice("recipe", settings.recipe, RECIPES)
        self.settings = settings
        self.cache = cache
        self.method = METHODS[settings.method]
        self.options = options_of(settings.method, settings.recipe)
        usual = asdict(Settings(lang=settings.lang, method=settings.method))
        self.check_options(*(name for name, value in asdict(settings).items() if value != usual[name]))
        self.engine = Engine(settings, self._choose_precision)
        self.scorer: BaseScorer = importlib.import_module(f"ssud_core.methods.{self.method.module}").Scorer(self.engine)

    def check_options(self, *names: str) -> None:
        for name in names:
            if name not in self.options:
                recipe = f" with the recipe {self.settings.recipe}" if "recipe" in self.options else ""
                raise SettingError(f"The option {name} does not apply to the method {self.method.name}{recipe}.")

    def cells(self, ks: Sequence[int] | None = None, layers: Sequence[int] | None = None) -> list[Cell]:
        """Every pair of a k and a layer, with defaults filled in and mistakes refused."""
        self.check_options(*(name for name, given in (("k", ks), ("layer", layers)) if given))
        for k in ks or ():
            check_range("k", k, 0, MAX_K)
        for layer in layers or ():
            check_range("The layer", layer, 1, self.engine.files.layers, f" for {self.settings.model}")
        all_ks = (ks or [self.method.default_k]) if "k" in self.options else [None]
        all_layers = (layers or [default_layer(self.engine.files.layers)]) if "layer" in self.options else [None]
        return list(dict.fromkeys(itertools.product(all_ks, all_layers)))

    def record(self) -> dict[str, str | int]:
        """How trees are made, as every export states it."""
        engine, method = self.engine, {"method": self.method.name, **self.scorer.record()}
        if "model" not in self.options:
            return method
        if self.settings.lang != "en":
            method["lang"] = self.settings.lang
        model = {"model": self.settings.model, "revision": engine.files.revision}
        fast = {"approximation": "fast"} if engine.is_fast else {}
        return {**model, **method, "tagger": engine.tagger_name, "precision": engine.precision, **fast}

    def key(self, kind: str, sentence: Sentence, **more: Any) -> str:
        return cache_key(
            kind=kind,
            words=[(word.form, word.reading, word.upos) for word in sentence.words],
            settings=[self.record(), self.settings.lang, self.engine.tagger_identity, self.scorer.identity()],
            **more,
        )

    def score(self, sentences: Sequence[Sentence], cells: Sequence[Cell]) -> list[PairScores]:
        """All `cells` come from one pass over the model, which stops at the highest layer among them."""
        for sentence in sentences:
            check_length(sentence)
        k = max(k or 0 for k, _ in cells)
        depth = max(layer or 0 for _, layer in cells)
        cache = self.cache if self.scorer.is_costly else None
        keys = [self.key("scores", sentence, k=k, depth=depth) for sentence in sentences]
        wanted = {key: sentence for key, sentence in zip(keys, sentences, strict=True) if sentence.content}
        bundles = {key: bundle for key in wanted if cache and (bundle := cache.get(key))}
        if missing := [key for key in wanted if key not in bundles]:
            for key, scored in zip(
                missing, self.scorer.score(self._prepared([wanted[key] for key in missing]), k, depth), strict=True
            ):
                bundles[key] = _pack(scored)
                if cache:
                    cache.put(key, bundles[key])
        return [self._unpack(sentence, bundles.get(key), cells) for key, sentence in zip(keys, sentences, strict=True)]

    def analyze(self, sentence: Sentence, k: int) -> Analysis:
        if not isinstance(self.scorer, AttentionScorer):
            raise SettingError(f"Only the method attention gives an analysis. For {self.method.name}, use parse.")
        check_range("k", k, 0, MAX_K)
        check_length(sentence)
        if not sentence.content:
            raise InputError(ONLY_PUNCTUATION)
        procedure, key = self.scorer.recipe.procedure, self.key("analysis", sentence, k=k)
        bundle = self.cache.get(key) if self.cache else None
        if bundle is None:
            [stored] = self.engine.stored(self._prepared([sentence]), procedure, k, self.engine.files.layers)
            bundle = stored.to_bundle()
            bundle.facts.update(_learned(stored.sentence))
            if self.cache:
                self.cache.put(key, bundle)
        stored = StoredAttention.from_bundle(bundle, self._informed(sentence, bundle), procedure, k)
        return Analysis(stored, self.scorer.recipe, self.record())

    def with_substitute(self, analysis: Analysis, position: int, word: str) -> Analysis:
        if analysis._settings != self.record():
            raise SettingError("This analysis was made with other settings than this parser's.")
        if analysis.k == 0:
            raise SettingError("An analysis made with k = 0 takes no substitutes.")
        return replace(analysis, _evidence=self.engine.with_substitute(analysis._evidence, position, word.strip()))

    def _choose_precision(self) -> str:
        def trees(precision: str, sentences: Sequence[Sentence]) -> list[Tree]:
            trial = Pipeline(replace(self.settings, precision=precision), None)
            trial.engine.progress = self.engine.progress
            [cell] = trial.cells()
            return [scores.tree(cell) for scores in trial.score(sentences, [cell])]

        return automatic_precision(self.settings, self.engine.files.revision, self.cache, trees)

    def _prepared(self, sentences: list[Sentence]) -> list[Sentence]:
        """Tagged, and without the reader's notes, which do not belong in the cache."""
        bare = [replace(sentence, notes=()) for sentence in sentences]
        return self.engine.tagged([self.engine.checked(s) for s in bare]) if "model" in self.options else bare

    def _informed(self, sentence: Sentence, bundle: Bundle) -> Sentence:
        notes = bundle.facts["notes"]
        if "tagger" in self.options and self.engine.borrows_tagger:
            notes = [
                *notes,
                f"No built-in tagger fits {self.settings.model}, so the tagger is {self.engine.tagger_name}.",
            ]
        if self.settings.fast and not self.engine.is_fast:
            notes = [*notes, f"The fast approximation cannot serve {self.settings.model}, so this tree is exact."]
        notes = [*notes, *language_notes(self.settings)] if "model" in self.options else notes
        return sentence.with_tags(bundle.facts["tags"]).with_notes(*notes)

    def _unpack(self, sentence: Sentence, bundle: Bundle | None, cells: Sequence[Cell]) -> PairScores:
        if bundle is None:
            flat = sentence.with_notes(f"{ONLY_PUNCTUATION} It gets a flat one.")
            nothing = dict.fromkeys(cells, np.zeros((0, 0)))
            return PairScores(sentence=flat, span=[], matrices=nothing, decode=prim, settings=self.record())
        sentence = self._informed(sentence, bundle)
        matrices, labels = bundle.arrays["matrices"], bundle.arrays.get("labels")
        if labels is not None:
            labels = np.broadcast_to(labels, (len(matrices), *labels.shape[-2:]))
        return PairScores(
            sentence=sentence,
            span=range(len(sentence)) if self.method.directed else sentence.content,
            matrices={(k, layer): matrices[k or 0, (layer or 1) - 1].copy() for k, layer in cells},
            labels=None if labels is None else {(k, layer): labels[k or 0] for k, layer in cells},
            decode=self.scorer.decode,
            substitutes=bundle.facts["substitutes"],
            settings=self.record(),
        )


def _learned(sentence: Sentence) -> dict[str, Any]:
    return {"tags": sentence.tags, "notes": list(sentence.notes)}


def _pack(scored: Scored) -> Bundle:
    labels = {} if scored.labels is None else {"labels": scored.labels}
    return Bundle(
        {**_learned(scored.sentence), "substitutes": scored.substitutes}, {"matrices": scored.matrices, **labels}
    )
