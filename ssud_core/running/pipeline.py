"""The one path from sentences to scores that the app, the command line and the API share."""

import itertools
from collections.abc import Sequence
from dataclasses import astuple, replace
from typing import Any

from ssud_core.base.progress import Progress, silent
from ssud_core.base.settings import MAX_K, OPTIONS, Settings, check_range, default_layer
from ssud_core.errors import SettingError
from ssud_core.io.bundles import Bundle
from ssud_core.io.typed.chains import chains_in
from ssud_core.methods import method_of
from ssud_core.methods.base import ReadoutScorer, Scored
from ssud_core.readout.grid import Cell, Grid
from ssud_core.readout.procedure import Procedure
from ssud_core.readout.stored_attention import OnPartialResult, StoredAttention
from ssud_core.running.cache import Cache, cache_key
from ssud_core.running.grids import flat_grid, grid_of, packed
from ssud_core.running.precision import automatic_precision
from ssud_core.running.traces import joined, traced
from ssud_core.sentence import Sentence
from ssud_core.substitution.roles import Roles
from ssud_core.syntax.accuracy import language_notes
from ssud_core.syntax.constraints import Constraints, constraints_in
from ssud_core.syntax.length import check_length
from ssud_core.syntax.provenance import READ_OUTS_OWN, Provenance
from ssud_core.syntax.written import WrittenWords
from ssud_core.tree import Tree

_ANALYSIS = "analysis"
_TRACES_SET_ASIDE = "The traces were set aside. They can decide where their fillers attach (--constrain)."
_TRACES_UNCUT = (
    "Traces are followed without the cut, so their arcs survive it. To test such an arc, leave its trace out."
)


class Pipeline:
    def __init__(self, settings: Settings, cache: Cache | None, *, follows_traces: bool = False) -> None:
        """A parser follows typed traces if asked to here, or by the setting `constrain`."""
        self.settings, self.cache = settings, cache
        self.method = method_of(settings.method, settings.recipe)
        self._follows_traces = follows_traces or settings.constrain
        self.options = self.method.options - {"layer"} if settings.heads else self.method.options
        self.check_options(*(name for name in settings.changed if OPTIONS[name].applies_to != "every method"))
        if settings.fast and not settings.reader.is_whole:
            raise SettingError("The fast approximation cannot serve a cut or silenced model. Turn it off (--fast).")
        self.roles = Roles(settings, self.precision)
        self.scorer = self.method.scorer(self.method, self.roles)
        self._precision = settings.precision

    def check_options(self, *names: str) -> None:
        for name in names:
            if name == "layer" and self.settings.heads:
                raise SettingError("The chosen attention heads take the place of a layer. Leave out one or the other.")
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

    def cell(self, k: int | None = None, layer: int | None = None, progress: Progress = silent) -> Cell:
        return self.cells(None if k is None else [k], None if layer is None else [layer], progress)[0]

    def provenance(self, progress: Progress = silent) -> Provenance:
        """What all of its trees share."""
        settings, roles = self.settings, self.roles
        of_method = Provenance(
            settings=settings,
            method=self.method.name,
            recipe=settings.recipe if "recipe" in self.options else None,
            weights=self.scorer.weights,
            calibration=self.scorer.calibration,
            projective=self.scorer.kind.projective,
            parser=self.scorer.parser_name,
        )
        if "model" not in self.options:
            return of_method
        files = roles.reader.files(progress)
        if self.method.needs_masked_model:
            roles.reader.require_masked(f"The method {self.method.name}")
        if settings.proposer:
            roles.proposer.require_masked("Proposing substitutes", progress)
        if self.scorer.fitted:
            roles.reader.require_same_as(self.scorer.fitted, progress)
        return replace(
            of_method,
            model=settings.model,
            revision=files.revision,
            causal=files.is_causal,
            silenced_heads=roles.reader.intervention().silenced_heads,
            proposer=roles.proposer.name if "k" in self.options and roles.proposer is not roles.reader else None,
            tagger=roles.tagger.name if self.scorer.uses_tagger else READ_OUTS_OWN,
            precision=self.precision(progress),
            fast=roles.is_fast,
            heads=tuple(self.scorer.chosen_heads),
        )

    def provenance_of(self, sentence: Sentence, shared: Provenance) -> Provenance:
        """That of one sentence's trees."""
        cut_words = self.roles.reader.intervention().cut_words(sentence) if self.settings.cut else None
        return replace(shared.given(sentence), cut_words=cut_words)

    def precision(self, progress: Progress = silent) -> str:
        def trees(precision: str, sentences: Sequence[Sentence], k: int | None) -> list[Tree]:
            trial = Pipeline(replace(self.settings.whole, precision=precision), None)
            cell = trial.cell(k)
            return [grid.tree(cell) for grid in trial.score(sentences, [cell], progress)]

        if self._precision == "auto":
            revision = self.roles.reader.files(progress).revision
            served = replace(self.settings.whole, fast=self.roles.is_fast)
            self._precision = automatic_precision(served, revision, self.cache, trees)
        return self._precision

    def key(self, kind: str, sentence: Sentence, **more: Any) -> str:
        provenance = self.provenance()
        stated = provenance.record()
        if self.settings.cut:  # the same words may have other names in another study
            more["cuts"] = list(map(astuple, self.roles.reader.intervention().cuts(sentence)))
        # An analysis serves every read-out with the same procedure.
        ignored = ["temperature"]
        if kind == _ANALYSIS:
            ignored += ["method", "recipe", "weights", "punctuation", "heads"]
        return cache_key(
            kind=kind,
            words=[(word.form, word.reading, word.upos) for word in sentence.words],
            **({"written": WrittenWords.of(sentence).text} if provenance.causal else {}),
            settings=[
                {name: value for name, value in stated.items() if name not in ignored},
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
        provenance = self.provenance(progress)
        k, depth = max(k or 0 for k, _ in cells), max(n or 0 for _, n in cells)
        cache = self.cache if self.scorer.is_costly else None
        keys = [self.key("scores", sentence, k=k, depth=depth) for sentence in sentences]
        wanted = {key: sentence for key, sentence in zip(keys, sentences, strict=True) if sentence.content}
        bundles = {key: bundle for key in wanted if cache and (bundle := cache.get(key))}
        if missing := [key for key in wanted if key not in bundles]:
            found = self._scored([wanted[key] for key in missing], k, depth, progress)
            for key, scored in zip(missing, found, strict=True):
                bundles[key] = packed(scored)
                if cache:
                    cache.put(key, bundles[key])
        grids = []
        for key, sentence in zip(keys, sentences, strict=True):
            if bundle := bundles.get(key):
                held, notes = self.constraints(sentence, progress)
                annotated = self.annotated(sentence, bundle.facts["tags"], [*bundle.facts["notes"], *notes])
                own = self.provenance_of(sentence, provenance)
                grids.append(grid_of(annotated, bundle, cells, self.scorer, own, held))
            else:
                grids.append(flat_grid(sentence, cells, self.scorer, provenance))
        return grids

    def constraints(self, sentence: Sentence, progress: Progress = silent) -> tuple[Constraints, list[str]]:
        """Those that came with the sentence and are to be kept, and notes about them. Traces are followed at k = 0."""

        def parse(bare: Sentence) -> Tree:
            cell = self.cell(0 if "k" in self.options else None)
            return self._uncut().score([bare], [cell], progress)[0].tree(cell)

        typed = constraints_in(sentence) if self.settings.constrain else Constraints()
        if self.method.is_parser and self._follows_traces:
            traces, notes = traced(sentence, parse)
            if traces and self.settings.cut:
                notes = [*notes, _TRACES_UNCUT]
            return joined(typed, traces), notes
        return typed, [_TRACES_SET_ASIDE] if self.method.is_parser and chains_in(sentence) else []

    def _uncut(self) -> "Pipeline":
        """For following traces: a filler that is put back moves the words that a cut counts."""
        settings = self.settings
        if not settings.cut:
            return self
        return Pipeline(replace(settings, cut="", matched=settings.matched and bool(settings.silence)), self.cache)

    def _scored(self, sentences: list[Sentence], k: int, depth: int, progress: Progress) -> list[Scored]:
        scorer = self.scorer
        if not (isinstance(scorer, ReadoutScorer) and k):  # a target alone is as quick to run as to store
            return scorer.score(self._prepared(sentences, progress), k, depth, progress)
        found = self.attention(sentences, scorer.readout.procedure, k, scorer.top_layer(depth), progress, spare=True)
        return [scorer.read(stored, depth) for stored in found]

    def attention(
        self,
        sentences: list[Sentence],
        procedure: Procedure,
        k: int,
        depth: int | None,
        progress: Progress,
        on_partial: OnPartialResult | None = None,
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
            found |= zip(
                missing, self.roles.attention(prepared, procedure, k, depth, progress, on_partial), strict=True
            )
        for key in missing if depth in (None, self.roles.reader.files().layers) else ():
            if self.cache:
                bundle, read = found[key].to_bundle(), found[key].sentence
                facts = bundle.facts | {"tags": read.tags, "notes": list(read.notes)}
                self.cache.put(key, Bundle(facts, bundle.arrays), spare=spare)
        return [found[key] for key in keys]

    def _prepared(self, sentences: list[Sentence], progress: Progress) -> list[Sentence]:
        """As the scorer takes them, and without the notes from reading the text, which do not belong in the cache."""
        bare = [replace(sentence, notes=()) for sentence in sentences]
        if "model" not in self.options:
            return bare
        checked = list(map(self.roles.reader.load(progress).checked, bare))
        return checked if self.scorer.tags_itself else self.roles.tagger.tagged(checked, progress)

    def annotated(self, sentence: Sentence, tags: Sequence[str | None], found: Sequence[str]) -> Sentence:
        """With the tags and notes that running it gave, and the warnings that hold for these settings."""
        notes, model, tagger = list(found), self.settings.reader.whole.label, self.roles.tagger
        uses_tagger = "tagger" in self.options and self.scorer.uses_tagger
        if uses_tagger and tagger.is_borrowed and self.settings.reader.is_trained:
            notes.append(f"No built-in tagger fits {model} itself, so tags come from another model ({tagger.name}).")
        if self.settings.fast and not self.roles.is_fast:
            notes.append(f"The fast approximation cannot serve {model}, so this tree is exact.")
        notes += self.scorer.notes()
        if self.settings.cut:
            notes += self.roles.reader.intervention().sentence_notes(sentence, self.scorer.words_read(sentence))
        notes += language_notes(self.settings, uses_tagger=uses_tagger) if "model" in self.options else []
        if not self.settings.constrain and {word.head == "_" for word in sentence.words} == {True, False}:
            notes.append("The heads that were filled in have been replaced. They can be kept (--constrain).")
        return sentence.with_tags(tags).with_notes(*notes)
