"""Finding a model's files and its shape, without importing torch."""

import functools
import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import huggingface_hub
from huggingface_hub import errors
from tqdm import tqdm

from ssud_core.base.progress import Progress, silent
from ssud_core.errors import ModelError, excerpt, first_line

_SMALL_FILES = ["config.json", "*token*.json", "vocab.*", "merges.txt", "*.model", "*.codes"]
_WEIGHTS = (["model*.safetensors*"], ["pytorch_model*.bin*"])


@dataclass(frozen=True)
class ModelFiles:
    name: str
    folder: Path
    revision: str
    layers: int
    in_bert_family: bool


def in_bert_family(config: Mapping[str, Any]) -> bool:
    """Whether the model's layers can be run one at a time, which `--fast` needs."""
    kinds = ("bert", "distilbert", "roberta", "xlm-roberta", "camembert")
    return config.get("model_type") in kinds and not config.get("is_decoder")


def locate(name: str, progress: Progress = silent) -> ModelFiles:
    """A folder, or a model on the hub. One that is already downloaded costs no network request."""
    folder = Path(name).expanduser()
    if name and folder.is_dir():
        revision = fingerprint(folder)
    else:
        folder = _downloaded(name) or _download(name, progress)
        revision = folder.name
    config = _config(name, folder / "config.json")
    return ModelFiles(name, folder, revision, config["num_hidden_layers"], in_bert_family(config))


@functools.lru_cache(maxsize=32)
def layer_count(name: str) -> int:
    """Without downloading any weights."""
    folder = Path(name).expanduser() if Path(name).expanduser().is_dir() else _downloaded(name)
    return int(_config(name, (folder or _download(name, silent, ())) / "config.json")["num_hidden_layers"])


def _config(name: str, path: Path) -> dict[str, Any]:
    try:
        config = json.loads(path.read_bytes())
        return {**config, "num_hidden_layers": config.get("num_hidden_layers") or config["n_layers"]}
    except (OSError, ValueError, KeyError) as error:
        raise ModelError(f"{name} is not a masked language model: it has no config.json of one.") from error


def fingerprint(folder: Path) -> str:
    """Stands in for a revision, so that retraining into the same folder misses the cache."""
    files = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in sorted(folder.iterdir())]
    return "local-" + hashlib.sha256(repr(files).encode()).hexdigest()[:12]


def _has_weights(folder: Path) -> bool:
    for index in folder.glob("*.index.json"):
        return all((folder / shard).exists() for shard in json.loads(index.read_bytes())["weight_map"].values())
    return (folder / "model.safetensors").exists() or (folder / "pytorch_model.bin").exists()


def _downloaded(name: str) -> Path | None:
    try:
        config = huggingface_hub.try_to_load_from_cache(name, "config.json")
    except errors.HFValidationError:
        return None
    # The weights come last, so with them the download is whole.
    return Path(config).parent if isinstance(config, str) and _has_weights(Path(config).parent) else None


def _download(name: str, progress: Progress, weights: Sequence[list[str]] = _WEIGHTS) -> Path:
    class Bar(tqdm):  # type: ignore[type-arg]
        def __init__(self, *args: Any, **options: Any) -> None:
            options.pop("name", None)
            super().__init__(*args, **{**options, "disable": False})

        def display(self, msg: str | None = None, pos: int | None = None) -> None:
            if self.unit == "B" and self.total and self.total > 10_000_000:
                progress(f"Downloading {name} ({self.total / 1e6:.0f} MB, once)", min(1, self.n / self.total))

    def fetch(patterns: list[str]) -> Path:
        bar: Any = None if progress is silent else Bar
        return Path(huggingface_hub.snapshot_download(name, allow_patterns=patterns, tqdm_class=bar))

    progress(f"Looking up {name}", 0)
    _check_available(name)
    try:
        folder = fetch(_SMALL_FILES)
        for patterns in weights:
            if not _has_weights(folder):
                fetch(patterns)
    except Exception as error:  # a full disk, or whatever the hub's HTTP client of the day raises
        raise ModelError(f"The download of {name} stopped ({first_line(error)}). Try again.") from error
    return folder


def _check_available(name: str) -> None:
    """One request with no retries, so that a typing mistake or a missing network is told at once."""
    try:
        huggingface_hub.get_hf_file_metadata(huggingface_hub.hf_hub_url(name, "config.json"))
    except Exception as error:
        refused = isinstance(error, errors.HfHubHTTPError) and error.response.status_code in (401, 403, 404)
        if refused or isinstance(error, errors.HFValidationError):
            raise ModelError(
                f"There is no model {excerpt(name, 80)}: it is neither a folder nor open to you on huggingface.co."
            ) from error
        raise ModelError(
            f"Cannot reach huggingface.co to download {name}. Connect to the internet for the first run, "
            "or give a folder that holds the model."
        ) from error
