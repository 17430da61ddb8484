"""A model that is found and loaded only when it is needed, so that a cached result never waits for torch."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING

from ssud_core.base.models import ModelSpec
from ssud_core.base.progress import Progress, silent
from ssud_core.errors import ModelError
from ssud_core.io.fitted import Fitted
from ssud_core.model.hub import ModelFiles, complete, content_digest, describe
from ssud_core.model.intervention import Intervention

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
        self._digest: str | None = None
        self._intervention: Intervention | None = None
        self.has_loaded = False

    def files(self, progress: Progress = silent) -> ModelFiles:
        """Its shape and revision. Only the configuration is sure to be in the folder."""
        self._files = self._files or describe(self.name, progress)
        return self._files

    def intervention(self, progress: Progress = silent) -> Intervention:
        self._intervention = self._intervention or Intervention(self.spec, self.files(progress))
        return self._intervention

    def download(self, progress: Progress = silent) -> ModelFiles:
        return complete(self.files(progress), progress, weights=self.spec.is_trained)

    def digest(self, progress: Progress = silent) -> str:
        self._digest = self._digest or content_digest(self.download(progress), weights=self.spec.is_trained)
        return self._digest

    def require_same_as(self, fitted: Fitted, progress: Progress = silent) -> None:
        """Only the shape can be checked for a file with no digest, or for the trained model's file on a control."""
        if fitted.model_digest and fitted.model == self.spec.whole.label:
            is_same = fitted.model_digest == self.digest(progress)
        else:
            is_same = fitted.suits(self.files(progress).shape)
        if not is_same:
            raise ModelError(
                f"{self.name} has changed since the {fitted.kind} file was fitted on it. "
                f"Put the earlier model back, or fit the file again with `ssud fit {fitted.kind}`."
            )

    def require_masked(self, purpose: str, progress: Progress = silent) -> None:
        if self.files(progress).is_causal:
            raise ModelError(f"{purpose} needs a masked language model, such as BERT, and {self.name} is causal.")

    def load(self, progress: Progress = silent) -> "LanguageModel":
        files = self.files(progress) if self.has_loaded else self.download(progress)
        precision = self._precision(progress)
        if not self.has_loaded:
            progress("Loading the model", 0)
        model, self.has_loaded = _load(self.spec.whole, files, self._device, precision), True
        return model if self.spec.is_whole else model.under(self.intervention())
