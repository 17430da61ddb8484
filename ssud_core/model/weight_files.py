"""The files that hold a model's weights, read without torch."""

import hashlib
import json
from pathlib import Path
from typing import IO

from ssud_core.errors import ModelError

_FORMATS = ("model.safetensors", "pytorch_model.bin")
"""In order of preference."""
_SAMPLES_A_TENSOR = 16
_SAMPLES_A_PICKLE = 1_024
_SAMPLE_BYTES = 4_096


def weight_files(folder: Path) -> list[Path]:
    """One file, or the shards that an index lists, which need not all be there."""
    for name in _FORMATS:
        if (folder / name).exists():
            return [folder / name]
        if (index := folder / f"{name}.index.json").exists():
            try:
                return sorted({folder / shard for shard in json.loads(index.read_bytes())["weight_map"].values()})
            except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
                raise _damaged(index) from error
    return []


def has_weights(folder: Path) -> bool:
    paths = weight_files(folder)
    return bool(paths) and all(path.exists() for path in paths)


def sampled_weights(folder: Path) -> bytes:
    """A hash of a few megabytes, from all over every tensor. It does not depend on how safetensors are sharded."""
    hashes: list[bytes] = []
    for path in weight_files(folder):
        try:
            with path.open("rb", buffering=0) as file:
                hashes += _tensor_hashes(file, path.stat().st_size, is_safetensors=path.suffix == ".safetensors")
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise _damaged(path) from error
    return hashlib.sha256(b"".join(sorted(hashes))).digest()


def _tensor_hashes(file: IO[bytes], size: int, *, is_safetensors: bool) -> list[bytes]:
    if not is_safetensors:  # only torch can tell where a pickle's tensors are
        return [_sampled(file, "", 0, size, _SAMPLES_A_PICKLE)]
    header = json.loads(file.read(min(size, int.from_bytes(file.read(8), "little"))))
    spans = {name: entry["data_offsets"] for name, entry in header.items() if name != "__metadata__"}
    first = file.tell()
    return [
        _sampled(file, name, first + start, first + stop, _SAMPLES_A_TENSOR) for name, (start, stop) in spans.items()
    ]


def _sampled(file: IO[bytes], name: str, start: int, stop: int, samples: int) -> bytes:
    found = hashlib.sha256(name.encode())
    for place in range(start, stop, max(_SAMPLE_BYTES, (stop - start) // samples)):
        file.seek(place)
        found.update(file.read(min(_SAMPLE_BYTES, stop - place)))
    return found.digest()


def _damaged(path: Path) -> ModelError:
    return ModelError(f"{path} is missing or damaged. Save the model again, or delete its download to fetch it anew.")
