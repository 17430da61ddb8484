"""The tagger that some settings call for."""

from collections.abc import Callable, Sequence
from pathlib import Path

from ssud_core.base.models import DEFAULT_MODEL, MULTILINGUAL_MODEL, ModelSpec
from ssud_core.base.progress import Progress, silent
from ssud_core.base.settings import Settings, check_choice
from ssud_core.io.fitted import Fitted, read_fitted, shipped_path
from ssud_core.model.lazy import LazyModel
from ssud_core.sentence import Sentence
from ssud_core.tagging import TAGGERS, Tagger, fill_tags
from ssud_core.tagging.external import EXTERNAL


class LazyTagger:
    """`host` gives a model for the built-in tagger to read."""

    def __init__(self, settings: Settings, host: Callable[[ModelSpec], LazyModel]) -> None:
        self._external = EXTERNAL[settings.tagger](settings) if settings.tagger in EXTERNAL else None
        self._fitted: Fitted | None = None
        reader = settings.reader.whole
        if settings.tagger == "builtin":
            # Only the multilingual tagger may read another language than English.
            hosts = [settings.model, DEFAULT_MODEL] if settings.lang == "en" else [MULTILINGUAL_MODEL]
            self._fitted = read_fitted(next(filter(None, (shipped_path("tagger", name) for name in hosts))), "tagger")
        elif not self._external and (settings.tagger.endswith(".npz") or Path(settings.tagger).is_file()):
            self._fitted = read_fitted(Path(settings.tagger), "tagger", reader.label, settings.model)
        else:
            check_choice("tagger", settings.tagger, TAGGERS)
        reads_reader = self._fitted is None or self._fitted.model == reader.label
        self._host = host(ModelSpec(self._fitted.model) if self._fitted and not reads_reader else reader)
        self.is_borrowed = not reads_reader
        """Whether it has to run on another model than the one being studied."""
        own_name = self._external.name if self._external else Path(settings.tagger).name
        self.name = f"builtin, on {self._host.name}" if self.is_borrowed else own_name
        self.identity = self._fitted.digest if self._fitted else self._external.identity if self._external else None

    def load(self, progress: Progress = silent) -> Tagger | None:
        if self._fitted is None:
            return self._external
        from ssud_core.tagging.linear import LinearTagger

        self._host.require_same_as(self._fitted, progress)
        return LinearTagger(self._fitted, self._host.load(progress))

    def tagged(self, sentences: Sequence[Sentence], progress: Progress = silent) -> list[Sentence]:
        lacking = [sentence.readings for sentence in sentences if None in sentence.tags]
        if not lacking or (tagger := self.load(progress)) is None:
            return list(sentences)
        guesses = iter(tagger.tag(lacking))
        return [fill_tags(sentence, next(guesses)) if None in sentence.tags else sentence for sentence in sentences]
