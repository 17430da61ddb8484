"""The one path from sentences to scores that the app, the command line and the API share."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from ssud_core.base.progress import Progress, silent
from ssud_core.base.settings import MAX_K, MAX_WORDS, MAX_WORDS_AND_PUNCTUATION, Settings, check_range, default_layer
from ssud_core.decoding.distribution import TreeDistribution
from ssud_core.decoding.pair_scores import PairScores
from ssud_core.errors import InputError, SettingError
from ssud_core.io.bundles import Bundle
from ssud_core.methods import method_of
from ssud_core.methods.base import ReadoutScorer, Scored
from ssud_core.readout.exploration import Exploration
from ssud_core.readout.grid import Cell, Grid
from ssud_core.readout.stored_attention import StoredAttention
from ssud_core.running.cache import Cache, cache_key
from ssud_core.running.precision import automatic_precision
from ssud_core.sentence import Sentence
from ssud_core.substitution.roles import Roles
from ssud_core.syntax.constraints import Constraints, constraints_in
from ssud_core.syntax.edits import Edits
from ssud_core.syntax.languages import language_notes
from ssud_core.syntax.provenance import Provenance
from ssud_core.tree import Tree

ONLY_PUNCTUATION = "This sentence is only punctuation, so there is no tree to induce."


def check_length(sentence: Sentence) -> None:
    for count, what, limit in (
        (len(sentence.content), "words", MAX_WORDS),
        (len(sentence), "words and punctuation marks", MAX_WORDS_AND_PUNCTUATION),
    ):
        if count > limit:
            raise InputError(f"This sentence has {count:,} {what}, and the limit is {limit}. Shorten or split it.")


class Pipeline:
    def __init__(self, settings: Settings, cache: Cache | None) -> None:
        self.settings, self.cache = settings, cache
        self.method = method_of(settings.method, settings.recipe)
        self.options = self.method.options
        usual = asdict(Settings(lang=settings.lang, method=settings.method, constrain=settings.constrain))
        self.check_options(*(name for name, value in asdict(settings).items() if value != usual[name]))
        self.roles = Roles(settings, self.precision)
        self.scorer = self.method.scorer(self.method, self.roles)
        self._precision = settings.precision

    def check_options(self, *names: str) -> None:
        for name in names:
            if name not in self.options:
                recipe = f" with the recipe {self.settings.recipe}" if "recipe" in self.options else ""
                raise SettingError(f"The option {name} does not apply to the method {self.method.name}{recipe}.")

    def cells(
        self, ks: Sequence[int] | None = None, layers: Sequence[int] | None = None, progress: Progress = silent
    ) -> list[Cell]:
        """Every pair of a k and a layer, with defaults filled in and mistakes refused."""
        self.check_options(*(name for name, given in (("k", ks), ("layer", layers)) if given))
        for k in ks or ():
            check_range("k", k, 0, MAX_K)
        depth = self.roles.reader.files(progress).layers if "layer" in self.options else 0
        for layer in layers or ():
            check_range("The layer", layer, 1, depth, f" for {self.settings.model}")
        all_ks = (ks or [self.method.default_k]) if "k" in self.options else [None]
        return list(dict.fromkeys(itertools.product(all_ks, (layers or [default_layer(depth)]) if depth else [None])))

    def provenance(self, progress: Progress = silent) -> Provenance:
        """What all of its trees share."""
        settings, roles, fitted = self.settings, self.roles, self.scorer.fitted
        made = Provenance(
            method=self.method.name,
            recipe=settings.recipe if "recipe" in self.options else None,
            weights=f"{fitted.digest}, fitted on {fitted.source}" if fitted else None,
            calibration=self.scorer.calibration,
            parser=self.scorer.parser_name,
        )
        if "model" not in self.options:
            return made
        files = roles.reader.files(progress)
        if self.method.needs_masked_model:
            roles.reader.require_masked(f"The method {self.method.name}")
        if settings.proposer:
            roles.proposer.require_masked("Proposing substitutes", progress)
        return replace(
            made,
            model=settings.model,
            revision=files.revision,
            untrained=settings.untrained,
            causal=files.is_causal,
            punctuation_kept=settings.punctuation == "keep",
            proposer=roles.proposer.name if "k" in self.options and roles.proposer is not roles.reader else None,
            lang=settings.lang,
            tagger=roles.tagger.name,
            precision=self.precision(progress),
            fast=roles.is_fast,
        )

    def precision(self, progress: Progress = silent) -> str:
        def trees(precision: str, sentences: Sequence[Sentence]) -> list[Tree]:
            trial = Pipeline(replace(self.settings, precision=precision), None)
            [cell] = trial.cells()
            return [grid.tree(cell) for grid in trial.score(sentences, [cell], progress)]

        if self._precision == "auto":
            revision = self.roles.reader.files(progress).revision
            self._precision = automatic_precision(self.settings, revision, self.cache, trees)
        return self._precision

    def key(self, kind: str, sentence: Sentence, **more: Any) -> str:
        return cache_key(
            kind=kind,
            words=[(word.form, word.reading, word.upos) for word in sentence.words],
            settings=[
                replace(self.provenance(), calibration=None).record(),
                self.settings.lang,
                self.roles.tagger.identity,
                self.scorer.identity(),
                self.roles.proposer.files().revision if more.get("k") else None,
            ],
            **more,
        )

    def score(self, sentences: Sequence[Sentence], cells: Sequence[Cell], progress: Progress = silent) -> list[Grid]:
        """All `cells` come from one pass over the model, which stops at the highest layer among them."""
        for sentence in sentences:
            check_length(sentence)
        made, k, depth = self.provenance(progress), max(k or 0 for k, _ in cells), max(n or 0 for _, n in cells)
        cache = self.cache if self.scorer.is_costly else None
        keys = [self.key("scores", sentence, k=k, depth=depth) for sentence in sentences]
        wanted = {key: sentence for key, sentence in zip(keys, sentences, strict=True) if sentence.content}
        bundles = {key: bundle for key in wanted if cache and (bundle := cache.get(key))}
        if missing := [key for key in wanted if key not in bundles]:
            prepared = self._prepared([wanted[key] for key in missing], progress)
            for key, scored in zip(missing, self.scorer.score(prepared, k, depth, progress), strict=True):
                bundles[key] = _pack(scored)
                if cache:
                    cache.put(key, bundles[key])
        return [self._unpack(s, bundles.get(key), cells, made) for key, s in zip(keys, sentences, strict=True)]

    def explore(
        self,
        sentence: Sentence,
        k: int,
        progress: Progress = silent,
        grown: Callable[[Exploration], None] | None = None,
    ) -> Exploration:
        """While the search runs, `grown` gets what a run with k = 0, and then with some larger k, would give."""
        if not isinstance(self.scorer, ReadoutScorer):
            raise SettingError(f"The method {self.method.name} gives no analysis. Use parse.")
        check_range("k", k, 0, MAX_K)
        check_length(sentence)
        if not sentence.content:
            raise InputError(ONLY_PUNCTUATION)
        made, readout, key = self.provenance(progress), self.scorer.readout, self.key("analysis", sentence, k=k)

        def explored(stored: StoredAttention, learned: Bundle) -> Exploration:
            found = Exploration(replace(stored, sentence=self._informed(sentence, learned)), readout, made)
            return found.constrained(constraints_in(sentence)) if self.settings.constrain else found

        def show(partial: list[StoredAttention]) -> None:
            assert grown
            grown(explored(partial[0], Bundle(_learned(partial[0].sentence), {})))

        bundle = self.cache.get(key) if self.cache else None
        if bundle is None:
            prepared = self._prepared([sentence], progress)
            [stored] = self.roles.attention(prepared, readout.procedure, k, None, progress, show if grown else None)
            bundle = stored.to_bundle()
            bundle.facts.update(_learned(stored.sentence))
            if self.cache:
                self.cache.put(key, bundle)
        return explored(StoredAttention.from_bundle(bundle, sentence, readout.procedure, k), bundle)

    def with_substitute(
        self, explored: Exploration, position: int, word: str, progress: Progress = silent
    ) -> Exploration:
        if replace(explored.provenance, edits=Edits(), constraints=Constraints()) != self.provenance(progress):
            raise SettingError("This analysis was made with other settings than this parser's.")
        if explored.stored.k == 0:
            raise SettingError("An analysis made with k = 0 takes no substitutes.")
        from ssud_core.substitution.own import with_own

        return with_own(explored, position, word.strip(), self.roles.reader.load(progress))

    def with_edits(self, explored: Exploration, edits: Edits, progress: Progress = silent) -> Exploration:
        """Substitutes that do not fit, as from an old link, are passed over."""
        for position, word in edits.added:
            if position in explored.sentence.content:
                explored = self.with_substitute(explored, position, word, progress)
        for pair in edits.left_out:
            explored = explored.without(*pair) if explored.has_substitute(*pair) else explored
        return explored

    def _prepared(self, sentences: list[Sentence], progress: Progress) -> list[Sentence]:
        """Tagged, and without the notes from reading the text, which do not belong in the cache."""
        bare = [replace(sentence, notes=()) for sentence in sentences]
        if "model" not in self.options:
            return bare
        return self.roles.tagger.tagged(list(map(self.roles.reader.load(progress).checked, bare)), progress)

    def _informed(self, sentence: Sentence, bundle: Bundle) -> Sentence:
        notes, model, tagger = list(bundle.facts["notes"]), self.settings.reader_name, self.roles.tagger
        if "tagger" in self.options and tagger.is_borrowed and self.settings.untrained is None:
            notes.append(f"No built-in tagger fits {model}, so the tagger is {tagger.name}.")
        if self.settings.fast and not self.roles.is_fast:
            notes.append(f"The fast approximation cannot serve {model}, so this tree is exact.")
        notes += self.scorer.notes()
        notes += language_notes(self.settings) if "model" in self.options else []
        if not self.settings.constrain and {word.head == "_" for word in sentence.words} == {True, False}:
            notes.append("The heads that were filled in have been replaced. To keep them, use --constrain.")
        return sentence.with_tags(bundle.facts["tags"]).with_notes(*notes)

    def _unpack(self, sentence: Sentence, bundle: Bundle | None, cells: Sequence[Cell], made: Provenance) -> Grid:
        flat = sentence.with_notes(f"{ONLY_PUNCTUATION} It gets a flat one.")
        sentence = self._informed(sentence, bundle) if bundle else flat
        span = range(len(sentence)) if bundle and self.scorer.spans_punctuation else sentence.content

        def at(k: int | None, layer: int | None) -> PairScores:
            matrix = bundle.arrays["matrices"][k or 0, (layer or 1) - 1].copy() if bundle else np.zeros((0, 0))
            labels, ranked = (bundle.arrays.get("labels"), bundle.facts["substitutes"]) if bundle else (None, ())
            scores = PairScores(
                sentence=sentence,
                span=span,
                distribution=TreeDistribution(matrix, self.method.kind, made.temperature),
                labels=labels[k or 0] if labels is not None and labels.ndim == 3 else labels,
                substitutes=tuple(tuple(word for rank, word in words if rank <= (k or 0)) for words in ranked),
                provenance=replace(made, k=k, layer=layer),
            )
            return scores.constrained(constraints_in(sentence)) if self.settings.constrain and bundle else scores

        return Grid(sentence, made, {cell: at(*cell) for cell in cells})


def _learned(sentence: Sentence) -> dict[str, Any]:
    return {"tags": sentence.tags, "notes": list(sentence.notes)}


def _pack(scored: Scored) -> Bundle:
    labels = {} if scored.labels is None else {"labels": scored.labels}
    return Bundle(
        {**_learned(scored.sentence), "substitutes": scored.substitutes}, {"matrices": scored.matrices, **labels}
    )
