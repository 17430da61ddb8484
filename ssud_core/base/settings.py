"""Defaults and limits, defined once for the app, the command line and the API."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ssud_core.errors import SettingError, excerpt

DEFAULT_MODEL = "google-bert/bert-base-uncased"
MULTILINGUAL_MODEL = "google-bert/bert-base-multilingual-cased"
CAUSAL_MODEL = "openai-community/gpt2"
DEFAULT_K = 10
PUNCTUATION = ("recipe", "keep")
PRECISIONS = ("auto", "fp32", "bf16", "fp16")

MAX_K = 50
MAX_WORDS = 120
"""Punctuation aside. Time grows with the square of the length, and so does an analysis."""
MAX_WORDS_AND_PUNCTUATION = 4 * MAX_WORDS
"""The tagger and some methods read punctuation too."""
MAX_LINE_CHARACTERS = 20_000
MAX_SENTENCE_LINES = 2_000
MAX_UPLOAD_MB = 50
MAX_UNPACKED_MB = 200
MAX_TABLE_ROWS = 20_000
MAX_WORKERS = 64
"""Local ones. Each holds a model."""

_SHORT_NAMES = {
    "bert-base-uncased": DEFAULT_MODEL,
    "bert-base-cased": "google-bert/bert-base-cased",
    "bert-large-uncased": "google-bert/bert-large-uncased",
    "bert-base-multilingual-cased": MULTILINGUAL_MODEL,
    "distilbert-base-uncased": "distilbert/distilbert-base-uncased",
    "roberta-base": "FacebookAI/roberta-base",
    "xlm-roberta-base": "FacebookAI/xlm-roberta-base",
    "gpt2": CAUSAL_MODEL,
    "pythia-70m": "EleutherAI/pythia-70m",
    "SmolLM2-135M": "HuggingFaceTB/SmolLM2-135M",
}
SUGGESTED_MODELS = tuple(_SHORT_NAMES.values())


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What a parser is built from. k, the layer and the root are chosen for each call."""

    model: str = ""
    """The reader: a folder, or NAME[@REVISION]. Left empty, the language's default."""
    proposer: str = ""
    """Left empty, the reader itself, or for a causal reader the language's default."""
    untrained: int | None = None
    """The seed of random weights for the reader, as a control."""
    method: str = "attention"
    recipe: str = "published"
    punctuation: str = "recipe"
    """With "keep" the model reads it, even by a recipe that would remove it."""
    tagger: str = "builtin"
    weights: str = ""
    """A file from `ssud fit`; left empty, the shipped one for the model."""
    lang: str = "en"
    device: str = "auto"
    precision: str = "auto"
    fast: bool = False
    constrain: bool = False
    """Whether trees keep the input's filled-in heads, and make its typed brackets subtrees."""

    def __post_init__(self) -> None:
        if not re.fullmatch("[a-z]{2,3}", self.lang):
            raise SettingError(f"A language is given by its ISO 639 code, such as de, and not as {excerpt(self.lang)}.")
        object.__setattr__(self, "model", _in_full(self.model) or usual_model(self.lang))
        object.__setattr__(self, "proposer", _in_full(self.proposer))
        check_choice("punctuation setting", self.punctuation, PUNCTUATION)
        check_choice("precision", self.precision, PRECISIONS)
        if self.untrained is not None:
            check_range("The seed", self.untrained, 0, 2**32 - 1)

    @property
    def reader_name(self) -> str:
        return model_label(self.model, self.untrained)


def usual_model(lang: str) -> str:
    return DEFAULT_MODEL if lang == "en" else MULTILINGUAL_MODEL


def model_label(name: str, untrained: int | None) -> str:
    """What tells one reader from another in a table or a chart."""
    return name if untrained is None else f"{name} (untrained, seed {untrained})"


def split_revision(name: str) -> tuple[str, str | None]:
    repository, _, revision = name.partition("@")
    return repository, revision or None


def _in_full(name: str) -> str:
    repository, revision = split_revision(name)
    if repository not in _SHORT_NAMES and (revision != "main" or Path(name).is_dir()):
        return name
    return _SHORT_NAMES.get(repository, repository) + ("" if revision in (None, "main") else f"@{revision}")


def default_layer(layers: int) -> int:
    """The paper's layer for 12 and 24 layers; otherwise five sixths of the way up, as 10 of 12."""
    return 17 if layers == 24 else max(1, round(layers * 5 / 6))


def configured_bytes(variable: str, default_mb: int) -> int:
    value = os.environ.get(variable, str(default_mb))
    if not value.isdecimal():
        raise SettingError(f"{variable} must be a whole number of megabytes, not {value!r}.")
    return int(value) * 1_000_000


def check_choice(name: str, value: str, choices: Iterable[str]) -> None:
    if value not in choices:
        raise SettingError(f"There is no {name} {excerpt(value)}. Choose from: {', '.join(choices)}.")


def check_range(name: str, value: int, lowest: int, highest: int, why: str = "") -> None:
    if value not in range(lowest, highest + 1):
        raise SettingError(f"{name} must be from {lowest} to {highest}{why}, not {value}.")
