"""A model that is found and loaded only when it is needed, so that a cached result never waits for torch."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING

from ssud_core.base.progress import Progress, silent
from ssud_core.model.hub import ModelFiles, locate

if TYPE_CHECKING:
    from ssud_core.model.language_model import LanguageModel

_MODELS_IN_MEMORY = 3


@functools.lru_cache(maxsize=_MODELS_IN_MEMORY)
def _load(files: ModelFiles, device: str, precision: str) -> "LanguageModel":
    from ssud_core.model.language_model import LanguageModel

    return LanguageModel.load(files, device=device, precision=precision)


class LazyModel:
    def __init__(self, name: str, device: str, precision: Callable[[Progress], str]) -> None:
        self.name, self._device, self._precision = name, device, precision
        self._files: ModelFiles | None = None
        self.has_loaded = False

    def files(self, progress: Progress = silent) -> ModelFiles:
        self._files = self._files or locate(self.name, progress)
        return self._files

    def load(self, progress: Progress = silent) -> "LanguageModel":
        files, precision = self.files(progress), self._precision(progress)
        if not self.has_loaded:
            progress("Loading the model", 0)
        model, self.has_loaded = _load(files, self._device, precision), True
        return model
