"""The tagger that some settings call for."""

from collections.abc import Callable, Sequence
from pathlib import Path

from ssud_core.base.progress import Progress, silent
from ssud_core.base.settings import DEFAULT_MODEL, MULTILINGUAL_MODEL, Settings, check_choice
from ssud_core.io.fitted import Fitted, read_fitted, shipped_path
from ssud_core.model.lazy import LazyModel
from ssud_core.sentence import Sentence
from ssud_core.tagging import TAGGERS, Tagger, fill_tags
from ssud_core.tagging.external import EXTERNAL


class LazyTagger:
    """`host` gives the model of some name, for the built-in tagger to read."""

    def __init__(self, settings: Settings, host: Callable[[str], LazyModel]) -> None:
        self._external = EXTERNAL[settings.tagger](settings) if settings.tagger in EXTERNAL else None
        self._fitted: Fitted | None = None
        if settings.tagger == "builtin":
            # Only the multilingual tagger may read another language than English.
            hosts = [settings.model, DEFAULT_MODEL] if settings.lang == "en" else [MULTILINGUAL_MODEL]
            self._fitted = read_fitted(next(filter(None, (shipped_path("tagger", name) for name in hosts))), "tagger")
        elif not self._external and (settings.tagger.endswith(".npz") or Path(settings.tagger).is_file()):
            self._fitted = read_fitted(Path(settings.tagger), "tagger", settings.reader_name, settings.model)
        else:
            check_choice("tagger", settings.tagger, TAGGERS)
        self._host = host(self._fitted.model if self._fitted else settings.reader_name)
        self.is_borrowed = self._host is not host(settings.reader_name)
        """Whether it has to run on another model than the one being studied."""
        own_name = self._external.name if self._external else Path(settings.tagger).name
        self.name = f"builtin, on {self._host.name}" if self.is_borrowed else own_name
        self.identity = self._fitted.digest if self._fitted else self._external.identity if self._external else None

    def load(self, progress: Progress = silent) -> Tagger | None:
        if self._fitted is None:
            return self._external
        from ssud_core.tagging.linear import LinearTagger

        return LinearTagger(self._fitted, self._host.load(progress))

    def tagged(self, sentences: Sequence[Sentence], progress: Progress = silent) -> list[Sentence]:
        lacking = [sentence.readings for sentence in sentences if None in sentence.tags]
        if not lacking or (tagger := self.load(progress)) is None:
            return list(sentences)
        guesses = iter(tagger.tag(lacking))
        return [fill_tags(sentence, next(guesses)) if None in sentence.tags else sentence for sentence in sentences]
