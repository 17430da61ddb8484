"""A model that is found and loaded only when it is needed, so that a cached result never waits for torch."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING

from ssud_core.base.models import ModelSpec
from ssud_core.base.progress import Progress, silent
from ssud_core.errors import ModelError
from ssud_core.model.hub import ModelFiles, complete, describe

if TYPE_CHECKING:
    from ssud_core.model.language_model import LanguageModel

_MODELS_IN_MEMORY = 3


@functools.lru_cache(maxsize=_MODELS_IN_MEMORY)
def _load(spec: ModelSpec, files: ModelFiles, device: str, precision: str) -> "LanguageModel":
    from ssud_core.model.language_model import LanguageModel

    return LanguageModel.load(files, device=device, precision=precision, spec=spec)


class LazyModel:
    def __init__(self, spec: ModelSpec, device: str, precision: Callable[[Progress], str]) -> None:
        self.spec, self.name, self._device, self._precision = spec, spec.name, device, precision
        self._files: ModelFiles | None = None
        self.has_loaded = False

    def files(self, progress: Progress = silent) -> ModelFiles:
        """Its shape and revision. Only the configuration is sure to be in the folder."""
        self._files = self._files or describe(self.name, progress)
        return self._files

    def download(self, progress: Progress = silent) -> ModelFiles:
        return complete(self.files(progress), progress, weights=self.spec.is_trained)

    def require_masked(self, purpose: str, progress: Progress = silent) -> None:
        if self.files(progress).is_causal:
            raise ModelError(f"{purpose} needs a masked language model, such as BERT, and {self.name} is causal.")

    def load(self, progress: Progress = silent) -> "LanguageModel":
        files = self.files(progress) if self.has_loaded else self.download(progress)
        precision = self._precision(progress)
        if not self.has_loaded:
            progress("Loading the model", 0)
        model, self.has_loaded = _load(self.spec, files, self._device, precision), True
        return model
