"""Finding a model's files and its shape, without importing torch. The configuration comes first, the weights last."""

import fnmatch
import functools
import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ssud_core.base.heads import AttentionHead, NamedHeads
from ssud_core.base.models import ModelShape, split_revision
from ssud_core.base.progress import Progress, silent
from ssud_core.errors import ModelError, SettingError
from ssud_core.model.architectures import check_readable, is_causal, not_a_language_model, shape_of
from ssud_core.model.architectures import in_bert_family as in_bert_family
from ssud_core.model.download import Repository
from ssud_core.model.weight_files import has_weights, weights_hash

_TOKENIZER_SETTINGS = ("*token*s*.json", "tokenizer_config.json", "merges.txt", "*.codes")
_VOCABULARIES = ("vocab.*", "*.model", "tokenizer.json")
_WEIGHTS = (("model.safetensors*", "model-*.safetensors"), ("pytorch_model*.bin*",))
"""Formats, in order of preference."""


@dataclass(frozen=True)
class ModelFiles:
    name: str
    folder: Path
    revision: str
    shape: ModelShape
    in_bert_family: bool
    is_causal: bool

    @property
    def layers(self) -> int:
        return self.shape.layers

    def heads_of(self, layer: int) -> tuple[AttentionHead, ...]:
        return self.attention_heads(((layer, None),))

    def attention_heads(self, named: NamedHeads) -> tuple[AttentionHead, ...]:
        """Each one that is meant, in order. Refuses any that the model lacks."""
        layers, heads, _ = self.shape
        found: set[AttentionHead] = set()
        for layer, head in named:
            if heads is None:
                raise ModelError(f"The config.json of {self.name} gives no number of attention heads.")
            if not 1 <= layer <= layers or (head is not None and not 1 <= head <= heads):
                missing = f"layer {layer}" if head is None else f"attention head {layer}-{head}"
                raise SettingError(f"There is no {missing}: {self.name} has {layers} layers of {heads} heads each.")
            found.update((layer, each) for each in ([head] if head else range(1, heads + 1)))
        return tuple(sorted(found))


def describe(name: str, progress: Progress = silent) -> ModelFiles:
    """A folder, or NAME[@REVISION] on the hub, of which only the configuration is fetched, and only once."""
    folder = Path(name).expanduser()
    if name and folder.is_dir():
        revision = fingerprint(folder)
    else:
        repository = Repository(*split_revision(name), wanted=name)
        if (path := repository.cached("config.json")) is None:
            progress(f"Looking up {name}", 0)
            repository.check_available()
            path = repository.fetch("config.json", progress)
        folder, revision = path.parent, path.parent.name
    config = _config(name, folder)
    return ModelFiles(name, folder, revision, shape_of(name, config), in_bert_family(config), is_causal(config))


def complete(files: ModelFiles, progress: Progress = silent, *, weights: bool = True) -> ModelFiles:
    """Fetch what is lacking, from the configuration's own commit. A whole model costs no network request."""
    lacks_weights = weights and not has_weights(files.folder)
    lacks_tokenizer = not _matching((path.name for path in files.folder.iterdir()), _VOCABULARIES)
    is_local = Path(files.name).expanduser().is_dir()
    if is_local and lacks_weights:
        raise _no_weights(files.name)
    if is_local or not (lacks_weights or lacks_tokenizer):
        return files
    wanted = files.name if lacks_weights else f"the tokenizer of {files.name}"
    repository = Repository(split_revision(files.name)[0], files.revision, wanted)
    progress(f"Looking up {files.name}", 0)
    listed = [file for file in repository.files() if "/" not in file]
    check_readable(files.name, _config(files.name, files.folder), repository.tensor_names if lacks_weights else list)
    heavy = next(filter(None, (_matching(listed, patterns) for patterns in _WEIGHTS)), [])
    if lacks_weights and not heavy:
        raise _no_weights(files.name)
    if not (vocabularies := _matching(listed, _VOCABULARIES)):
        raise no_tokenizer(files.name)
    # In this order, a download that was cut short is never taken for a whole one.
    for file in (*_matching(listed, _TOKENIZER_SETTINGS), *vocabularies, *heavy * lacks_weights):
        repository.fetch(file, progress)
    return files


def locate(name: str, progress: Progress = silent) -> ModelFiles:
    """With all of its files at hand."""
    return complete(describe(name, progress), progress)


@functools.lru_cache(maxsize=32)
def layer_count(name: str) -> int:
    return describe(name).layers


def no_tokenizer(name: str) -> ModelError:
    return ModelError(f"{name} has no tokenizer files. Save the tokenizer beside the weights.")


def _no_weights(name: str) -> ModelError:
    return ModelError(
        f"{name} has no weights for PyTorch. It needs model.safetensors or pytorch_model.bin, or all of their shards."
    )


def fingerprint(folder: Path) -> str:
    """Stands in for a revision, so that retraining into the same folder misses the cache."""
    paths = sorted(path for path in folder.iterdir() if path.exists())  # a link may lead nowhere
    files = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in paths]
    return "local-" + hashlib.sha256(repr(files).encode()).hexdigest()[:12]


@functools.lru_cache(maxsize=32)
def content_digest(files: ModelFiles, *, weights: bool = True) -> str:
    """What a fitted file knows its model by. Unlike a revision, it outlasts a copy, or a commit to the README."""
    content = repr(tuple(files.shape)).encode() + (weights_hash(files.folder) if weights else b"")
    return hashlib.sha256(content).hexdigest()[:16]


def _config(name: str, folder: Path) -> dict[str, Any]:
    try:
        return {**json.loads((folder / "config.json").read_bytes())}
    except (OSError, ValueError, TypeError) as error:
        raise not_a_language_model(name, "it has no config.json of one") from error


def _matching(names: Iterable[str], patterns: Iterable[str]) -> list[str]:
    return sorted(name for name in names if any(fnmatch.fnmatch(name, pattern) for pattern in patterns))
