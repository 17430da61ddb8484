"""Files from `ssud fit` that users have uploaded. An address names one by its digest, never by a path."""

import functools
import hashlib
import io
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

from ssud_core.base.settings import MAX_UNPACKED_MB
from ssud_core.errors import InputError, SSUDError, excerpt
from ssud_core.io.bundles import read_bundle
from ssud_core.io.fitted import read_fitted

_KEPT = 20


@dataclass(frozen=True)
class Upload:
    digest: str
    name: str
    kind: str
    model: str
    path: Path


_held: dict[str, Upload] = {}


@functools.cache
def _folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="ssud-fitted-")


def find(digest: str) -> Upload | None:
    return _held.get(digest)


def keep(name: str, content: bytes) -> Upload:
    digest = hashlib.sha256(content).hexdigest()[:16]
    if digest in _held:
        return _held[digest]
    path = Path(_folder().name) / f"{digest}.npz"
    path.write_bytes(content)
    try:
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist()) > MAX_UNPACKED_MB * 1e6:
            raise ValueError("too large")
        fitted = read_fitted(path, read_bundle(path).facts["kind"])
    except (zipfile.BadZipFile, ValueError, KeyError, TypeError, SSUDError) as error:
        path.unlink()
        raise InputError(f"{excerpt(name, 80)} is not a file that this version's `ssud fit` writes.") from error
    upload = _held[digest] = Upload(digest, name, str(fitted.kind), str(fitted.model), path)
    for old in list(_held.values())[:-_KEPT]:
        _held.pop(old.digest, None)
        old.path.unlink(missing_ok=True)
    return upload
