"""What models are called, and the one value that says which is meant."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

DEFAULT_MODEL = "google-bert/bert-base-uncased"
MULTILINGUAL_MODEL = "google-bert/bert-base-multilingual-cased"
CAUSAL_MODEL = "openai-community/gpt2"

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
_WHAT_WAS_DONE = re.compile(r" \((?:cut|control for) ")


@dataclass(frozen=True)
class ModelSpec:
    """A model and all that was done to it. Every loader takes one."""

    name: str
    """A folder, or NAME[@REVISION]."""
    untrained: int | None = None
    """The seed of random weights to use in place of its own."""
    cut: str = ""
    silence: str = ""
    matched: bool = False
    """Whether other words and attention heads stand in for those that `cut` and `silence` name, as a control."""

    @property
    def is_trained(self) -> bool:
        return self.untrained is None

    @property
    def is_whole(self) -> bool:
        return self == self.whole

    @property
    def whole(self) -> "ModelSpec":
        """With nothing cut or silenced. It has the same weights."""
        return ModelSpec(self.name, self.untrained)

    @property
    def intervention(self) -> str:
        return ", ".join(f"{name} {text}" for name, text in (("cut", self.cut), ("silence", self.silence)) if text)

    @property
    def label(self) -> str:
        """What tells it from any other in a table, a chart or a fitted file."""
        label = self.name if self.is_trained else f"{self.name} (untrained, seed {self.untrained})"
        if self.is_whole:
            return label
        return f"{label} (control for {self.intervention})" if self.matched else f"{label} ({self.intervention})"

    @property
    def changes(self) -> dict[str, str | int]:
        """What was done to it, by the options' names."""
        unchanged = vars(ModelSpec(self.name))
        return {name: value for name, value in vars(self).items() if value != unchanged[name]}


class ModelShape(NamedTuple):
    """None is for a size that the configuration gives under no usual name."""

    layers: int
    heads: int | None
    width: int | None


def usual_model(lang: str) -> str:
    return DEFAULT_MODEL if lang == "en" else MULTILINGUAL_MODEL


def split_revision(name: str) -> tuple[str, str | None]:
    repository, _, revision = name.partition("@")
    return repository, revision or None


def full_name(name: str) -> str:
    repository, revision = split_revision(name)
    if repository not in _SHORT_NAMES and (revision != "main" or Path(name).is_dir()):
        return name
    return _SHORT_NAMES.get(repository, repository) + ("" if revision in (None, "main") else f"@{revision}")


def brief_names(labels: Iterable[str]) -> dict[str, str]:
    """Without their owners or folders, unless that would make two alike."""
    brief = {}
    for label in labels:
        name = _WHAT_WAS_DONE.split(label)[0]  # a region's name may hold a slash
        brief[label] = name.rstrip("/").rpartition("/")[2] + label.removeprefix(name)
    return brief if len(set(brief.values())) == len(brief) else {label: label for label in brief}
