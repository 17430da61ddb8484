"""The files that hold a model's weights, read without torch."""

import hashlib
import json
from pathlib import Path
from typing import IO

from ssud_core.errors import ModelError

_FORMATS = ("model.safetensors", "pytorch_model.bin")
"""In order of preference."""
_BYTES_AT_A_TIME = 1 << 20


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


def weights_hash(folder: Path) -> bytes:
    """It does not depend on how safetensors are sharded."""
    hashes: list[bytes] = []
    for path in weight_files(folder):
        try:
            with path.open("rb") as file:
                hashes += _tensor_hashes(file, path.stat().st_size, is_safetensors=path.suffix == ".safetensors")
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise _damaged(path) from error
    return hashlib.sha256(b"".join(sorted(hashes))).digest()


def _tensor_hashes(file: IO[bytes], size: int, *, is_safetensors: bool) -> list[bytes]:
    if not is_safetensors:  # only torch can tell where a pickle's tensors are
        return [_hash(file, "", 0, size)]
    header = json.loads(file.read(min(size, int.from_bytes(file.read(8), "little"))))
    spans = {name: entry["data_offsets"] for name, entry in header.items() if name != "__metadata__"}
    first = file.tell()
    return [_hash(file, name, first + start, min(size, first + stop)) for name, (start, stop) in spans.items()]


def _hash(file: IO[bytes], name: str, start: int, stop: int) -> bytes:
    found = hashlib.sha256(name.encode())
    file.seek(start)
    for place in range(start, stop, _BYTES_AT_A_TIME):
        found.update(file.read(min(_BYTES_AT_A_TIME, stop - place)))
    return found.digest()


def _damaged(path: Path) -> ModelError:
    return ModelError(f"{path} is missing or damaged. Save the model again, or delete its download to fetch it anew.")
