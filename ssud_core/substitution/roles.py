"""The models of a run, by role. They are often one model, and need not be."""

import functools
from collections.abc import Callable, Sequence

from ssud_core.base.progress import Progress
from ssud_core.base.settings import Settings, usual_model
from ssud_core.model.lazy import LazyModel
from ssud_core.readout.procedure import Procedure
from ssud_core.readout.stored_attention import Grown, StoredAttention
from ssud_core.sentence import Sentence
from ssud_core.tagging.choice import LazyTagger


class Roles:
    def __init__(self, settings: Settings, precision: Callable[[Progress], str]) -> None:
        self.settings = settings
        self._trained = functools.cache(lambda name: LazyModel(name, settings.device, precision))
        self.reader = self._trained(settings.model)
        """The model under study."""
        if settings.untrained is not None:
            self.reader = LazyModel(settings.model, settings.device, precision, settings.untrained)
        self.tagger = LazyTagger(
            settings, lambda name: self.reader if name == settings.reader_name else self._trained(name)
        )

    @property
    def proposer(self) -> LazyModel:
        """The masked model that suggests substitutes. A control gets those of the trained model."""
        settings = self.settings
        usual = usual_model(settings.lang) if self.reader.files().is_causal else settings.model
        return self._trained(settings.proposer or usual)

    @property
    def is_fast(self) -> bool:
        """Whether the fast approximation was asked for, and can serve the reader."""
        return self.settings.fast and self.reader.files().in_bert_family

    def attention(
        self,
        sentences: Sequence[Sentence],
        procedure: Procedure,
        k: int,
        depth: int | None,
        progress: Progress,
        grown: Grown | None = None,
    ) -> list[StoredAttention]:
        """Run tagged sentences and their substitutions, up to layer `depth` or through all."""
        from ssud_core.substitution.proposer import Proposer
        from ssud_core.substitution.reader import Reader
        from ssud_core.substitution.search import Substituter
        from ssud_core.tagging.linear import LinearTagger

        model = self.reader.load(progress)
        tagger = self.tagger.load(progress) if k and procedure.uses_tags else None
        in_pass = tagger if isinstance(tagger, LinearTagger) and not self.tagger.is_borrowed else None
        reader = Reader(model, procedure, depth or model.layers, in_pass)
        proposer = Proposer(self.proposer, is_reader=self.proposer.name == self.reader.name)
        substituter = Substituter(reader, proposer, None if in_pass else tagger, self.settings.lang, self.is_fast)
        return substituter.run(sentences, k, progress, grown)
