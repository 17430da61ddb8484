"""Files written by `ssud fit`. Each carries a format version and names its kind and its model."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from ssud_core.base.language_codes import usual_code
from ssud_core.base.models import ModelShape
from ssud_core.base.settings import Settings
from ssud_core.errors import ModelError
from ssud_core.io.bundles import Bundle, read_bundle, write_bundle

FORMAT = 2
"""The newest that can be read. Only `weighted` has a second format."""
SHIPPED = Path(__file__).parent.parent / "data"
_BY_HEAD = {"tuned": "weights", "guided": "seed_heads", "ensembles": "members"}
"""For these kinds, an array that ends in [layers, heads]."""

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
    model_digest: str | None = None
    """Of the model's shape and weights. Files of earlier versions have none."""

    @cached_property
    def digest(self) -> str:
        content = b"".join(self.arrays[name].tobytes() for name in sorted(self.arrays))
        return hashlib.sha256(content).hexdigest()[:12]

    def suits(self, shape: ModelShape) -> bool:
        """Whether its arrays have the sizes that a model of this shape gives."""
        arrays, (layers, heads, width) = self.arrays, shape
        if heads is None or width is None:
            return True
        if self.kind == "tagger":
            return bool(arrays["layers"].max() <= layers and arrays["weights"].shape[1] == width)
        if self.kind in _BY_HEAD:
            return arrays[_BY_HEAD[self.kind]].shape[-2:] == (layers, heads)
        if self.format == 1:  # its network reads two numbers of each head, and the states of two layers
            by_states = "narrow.weight" if "narrow.weight" in arrays else "root.weight"
            inputs = {"pair.weight": 2 * layers * heads, by_states: width * (2 if layers > 2 else 1)}
        else:
            inputs = {"pair_by_attention.weight": layers * heads, "word_by_states.weight": width * min(3, layers)}
        return all(arrays[name].shape[1] == size for name, size in inputs.items() if name in arrays)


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
    facts |= {"model_digest": fitted.model_digest} if fitted.model_digest else {}
    write_bundle(file, Bundle(facts, fitted.arrays))


def weights_for(kind: str, settings: Settings) -> Fitted:
    """The user's file, or else the shipped one for the model."""
    path = Path(settings.weights) if settings.weights else shipped_path(kind, settings.model)
    if path is None:
        raise ModelError(
            f"No weights for {kind} come with {settings.model}. "
            f"Fit them to that model with `ssud fit {kind}`, and give the file (--weights)."
        )
    return read_fitted(path, kind, settings.reader.whole.label, settings.model)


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
        raise ModelError(
            f"{path} was fitted on {facts['model']}, and cannot be used with {models[0]}. Choose that model (--model)."
        )
    written = bundle.arrays.get("languages", np.array([])).tolist()
    if (codes := list(map(usual_code, written))) != written:  # earlier versions kept "deu" as it was typed
        bundle.arrays["languages"] = np.array(codes)
    optional = {name: facts.get(name) for name in ("temperature", "calibrated_on", "model_digest")}
    return Fitted(kind, facts["model"], facts["source"], bundle.arrays, format=facts["format"], **optional)
