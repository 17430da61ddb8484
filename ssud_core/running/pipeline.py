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
from ssud_core.readout.procedure import Procedure
from ssud_core.readout.stored_attention import Grown, StoredAttention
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
_ANALYSIS = "analysis"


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
        def trees(precision: str, sentences: Sequence[Sentence], k: int | None) -> list[Tree]:
            trial = Pipeline(replace(self.settings, precision=precision), None)
            [cell] = trial.cells(None if k is None else [k])
            return [grid.tree(cell) for grid in trial.score(sentences, [cell], progress)]

        if self._precision == "auto":
            revision = self.roles.reader.files(progress).revision
            served = replace(self.settings, fast=self.roles.is_fast)
            self._precision = automatic_precision(served, revision, self.cache, trees)
        return self._precision

    def key(self, kind: str, sentence: Sentence, **more: Any) -> str:
        made = replace(self.provenance(), calibration=None)
        if kind == _ANALYSIS:  # it serves every read-out with the same procedure
            made = replace(made, method="", recipe=None, weights=None, punctuation_kept=False)
        return cache_key(
            kind=kind,
            words=[(word.form, word.reading, word.upos) for word in sentence.words],
            settings=[
                made.record(),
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
            found = self._scored([wanted[key] for key in missing], k, depth, progress)
            for key, scored in zip(missing, found, strict=True):
                bundles[key] = _pack(scored)
                if cache:
                    cache.put(key, bundles[key])
        return [self._unpack(s, bundles.get(key), cells, made) for key, s in zip(keys, sentences, strict=True)]

    def _scored(self, sentences: list[Sentence], k: int, depth: int, progress: Progress) -> list[Scored]:
        scorer = self.scorer
        if not (isinstance(scorer, ReadoutScorer) and k):  # a target alone is as quick to run as to store
            return scorer.score(self._prepared(sentences, progress), k, depth, progress)
        found = self._attention(sentences, scorer.readout.procedure, k, scorer.top_layer(depth), progress, spare=True)
        return [scorer.read(stored, depth) for stored in found]

    def _attention(
        self,
        sentences: list[Sentence],
        procedure: Procedure,
        k: int,
        depth: int | None,
        progress: Progress,
        grown: Grown | None = None,
        *,
        spare: bool = False,
    ) -> list[StoredAttention]:
        """From the cache where it can be. What has every layer goes there, for other read-outs too."""
        keys = [self.key(_ANALYSIS, sentence, k=k) for sentence in sentences]
        found = {}
        for key, sentence in zip(keys, sentences, strict=True):
            if self.cache and (bundle := self.cache.get(key)):
                learned = replace(sentence, notes=tuple(bundle.facts["notes"])).with_tags(bundle.facts["tags"])
                found[key] = StoredAttention.from_bundle(bundle, learned, procedure, k)
        if missing := {key: sentence for key, sentence in zip(keys, sentences, strict=True) if key not in found}:
            prepared = self._prepared(list(missing.values()), progress)
            found |= zip(missing, self.roles.attention(prepared, procedure, k, depth, progress, grown), strict=True)
        for key in missing if depth in (None, self.roles.reader.files().layers) else ():
            if self.cache:
                bundle = found[key].to_bundle()
                self.cache.put(key, Bundle(bundle.facts | _learned(found[key].sentence), bundle.arrays), spare=spare)
        return [found[key] for key in keys]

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
        made, readout = self.provenance(progress), self.scorer.readout

        def explored(found: list[StoredAttention]) -> Exploration:
            stored = replace(found[0], sentence=self._informed(sentence, _learned(found[0].sentence)))
            whole = Exploration(stored, readout, made)
            return whole.constrained(constraints_in(sentence)) if self.settings.constrain else whole

        show = (lambda part: grown(explored(part))) if grown else None
        return explored(self._attention([sentence], readout.procedure, k, None, progress, show))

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
        """As the scorer takes them, and without the notes from reading the text, which do not belong in the cache."""
        bare = [replace(sentence, notes=()) for sentence in sentences]
        if "model" not in self.options:
            return bare
        checked = list(map(self.roles.reader.load(progress).checked, bare))
        return checked if self.scorer.tags_itself else self.roles.tagger.tagged(checked, progress)

    def _informed(self, sentence: Sentence, learned: dict[str, Any]) -> Sentence:
        notes, model, tagger = list(learned["notes"]), self.settings.reader_name, self.roles.tagger
        if "tagger" in self.options and tagger.is_borrowed and self.settings.untrained is None:
            notes.append(f"No built-in tagger fits {model}, so the tagger is {tagger.name}.")
        if self.settings.fast and not self.roles.is_fast:
            notes.append(f"The fast approximation cannot serve {model}, so this tree is exact.")
        notes += self.scorer.notes()
        notes += language_notes(self.settings) if "model" in self.options else []
        if not self.settings.constrain and {word.head == "_" for word in sentence.words} == {True, False}:
            notes.append("The heads that were filled in have been replaced. To keep them, use --constrain.")
        return sentence.with_tags(learned["tags"]).with_notes(*notes)

    def _unpack(self, sentence: Sentence, bundle: Bundle | None, cells: Sequence[Cell], made: Provenance) -> Grid:
        flat = sentence.with_notes(f"{ONLY_PUNCTUATION} It gets a flat one.")
        sentence = self._informed(sentence, bundle.facts) if bundle else flat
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
