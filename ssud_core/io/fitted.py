"""Files written by `ssud fit`. Each carries a format version and names its kind and its model."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from ssud_core.base.language_codes import usual_code
from ssud_core.base.settings import Settings
from ssud_core.errors import ModelError
from ssud_core.io.bundles import Bundle, read_bundle, write_bundle

FORMAT = 2
"""The newest that can be read. Only `weighted` has a second format."""
SHIPPED = Path(__file__).parent.parent / "data"

Arrays = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Fitted:
    kind: str
    model: str
    source: str
    """The data that it was fitted on, for credit."""
    arrays: Arrays
    temperature: float | None = None
    calibrated_on: str | None = None
    """The gold trees that the temperature was chosen on."""
    format: int = 1

    @cached_property
    def digest(self) -> str:
        content = b"".join(self.arrays[name].tobytes() for name in sorted(self.arrays))
        return hashlib.sha256(content).hexdigest()[:12]


def shipped_path(kind: str, model: str) -> Path | None:
    owner, _, name = model.partition("/")
    path = SHIPPED / f"{kind}-{name}.npz"
    return path if owner in ("google-bert", "openai-community") and path.is_file() else None


def place_of_language(arrays: Arrays, lang: str) -> int | None:
    """Among those that a file was fitted on. Trees of an unnamed language may be of any."""
    languages = arrays["languages"].tolist()
    return next((languages.index(code) for code in (lang, "xx") if code in languages), None)


def write_fitted(file: IO[bytes], fitted: Fitted) -> None:
    facts = {"format": fitted.format, "kind": fitted.kind, "model": fitted.model, "source": fitted.source}
    facts |= {"temperature": fitted.temperature, "calibrated_on": fitted.calibrated_on} if fitted.temperature else {}
    write_bundle(file, Bundle(facts, fitted.arrays))


def weights_for(kind: str, settings: Settings) -> Fitted:
    """The user's file, or else the shipped one for the model."""
    path = Path(settings.weights) if settings.weights else shipped_path(kind, settings.model)
    if path is None:
        raise ModelError(
            f"No weights for {kind} come with {settings.model}. "
            f"Fit them to that model with `ssud fit {kind}`, and give the file (--weights)."
        )
    return read_fitted(path, kind, settings.reader.label, settings.model)


def read_fitted(path: Path, kind: str, *models: str) -> Fitted:
    """If `models` are given, it must have been fitted on one of them."""
    try:
        bundle = read_bundle(path)
    except OSError as error:
        raise ModelError(f"Cannot open {path}: {error.strerror}.") from error
    except ValueError as error:
        raise ModelError(f"{path} is damaged, or was not written by `ssud fit {kind}`.") from error
    facts = bundle.facts
    if facts.get("kind") != kind:
        raise ModelError(f"{path} was not written by `ssud fit {kind}`.")
    if facts["format"] > FORMAT:
        raise ModelError(f"{path} has format {facts['format']}, which needs a newer SSUD Explorer.")
    if models and facts["model"] not in models:
        raise ModelError(f"{path} was fitted on {facts['model']}, and cannot be used with {models[0]}.")
    written = bundle.arrays.get("languages", np.array([])).tolist()
    if (codes := list(map(usual_code, written))) != written:  # earlier versions kept "deu" as it was typed
        bundle.arrays["languages"] = np.array(codes)
    temperature, calibrated_on = facts.get("temperature"), facts.get("calibrated_on")
    return Fitted(kind, facts["model"], facts["source"], bundle.arrays, temperature, calibrated_on, facts["format"])
