"""The models of a run, by role. They are often one model, and need not be."""

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from ssud_core.base.models import ModelSpec, usual_model
from ssud_core.base.progress import Progress
from ssud_core.base.settings import Settings
from ssud_core.model.lazy import LazyModel
from ssud_core.readout.procedure import Procedure
from ssud_core.readout.stored_attention import OnPartialResult, StoredAttention
from ssud_core.sentence import Sentence
from ssud_core.tagging.choice import LazyTagger

if TYPE_CHECKING:
    from ssud_core.tagging.linear import LinearTagger


class Roles:
    def __init__(self, settings: Settings, precision: Callable[[Progress], str]) -> None:
        self.settings = settings
        self._model = functools.cache(lambda spec: LazyModel(spec, settings.device, precision))
        self.reader = self._model(settings.reader)
        """The model under study."""
        self.tagger = LazyTagger(settings, self._model)

    @property
    def proposer(self) -> LazyModel:
        """The masked model that suggests substitutes. A control gets those of the whole, trained model."""
        settings = self.settings
        usual = usual_model(settings.lang) if self.reader.files().is_causal else settings.model
        return self._model(ModelSpec(settings.proposer or usual))

    @property
    def is_fast(self) -> bool:
        """Whether the fast approximation was asked for, and can serve the reader."""
        return self.settings.fast and self.reader.files().in_bert_family

    def own_tagger(self, progress: Progress) -> "LinearTagger | None":
        """The tagger, if it reads the states of the reader's own model. While that is whole, one pass serves both."""
        from ssud_core.tagging.linear import LinearTagger

        tagger = None if self.tagger.is_borrowed else self.tagger.load(progress)
        return tagger if isinstance(tagger, LinearTagger) else None

    def attention(
        self,
        sentences: Sequence[Sentence],
        procedure: Procedure,
        k: int,
        depth: int | None,
        progress: Progress,
        on_partial: OnPartialResult | None = None,
    ) -> list[StoredAttention]:
        """Tag sentences, and run them and their substitutions up to layer `depth` or through all."""
        from ssud_core.substitution.proposer import Proposer
        from ssud_core.substitution.reader import Reader
        from ssud_core.substitution.search import Substituter

        model, own = self.reader.load(progress), self.own_tagger(progress)
        shared = own if self.reader.spec.is_whole else None
        # The tagger needs the punctuation, so a target that is read without it cannot give the tags.
        target_tagger = shared if procedure.keeps_punctuation and any(None in s.tags for s in sentences) else None
        tagged = sentences if target_tagger else self.tagger.tagged(sentences, progress)
        checks_tags = k > 0 and procedure.uses_tags
        reader = Reader(model, procedure, depth or model.layers, shared if checks_tags else None)
        proposer = Proposer(self.proposer, is_reader=self.proposer.name == self.reader.name, fast=self.is_fast)
        apart = self.tagger.load(progress) if checks_tags and not shared else None
        lang, is_own = self.settings.lang, own is not None
        substituter = Substituter(reader, proposer, apart, lang, self.is_fast, target_tagger, is_own)
        return substituter.run(tagged, k, progress, on_partial)
