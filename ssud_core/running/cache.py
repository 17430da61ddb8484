"""Results on disk, so that a rerun skips finished sentences. Any entry may vanish at any time."""

import contextlib
import hashlib
import json
import logging
import os
from pathlib import Path
from typing import Any

from ssud_core.base.settings import configured_bytes
from ssud_core.io.atomic import replacing
from ssud_core.io.bundles import Bundle, read_bundle, write_bundle

_VERSION = 4
"""Part of every key. Raise it whenever the same inputs would give other numbers."""
_DEFAULT_MB = 2_000
_LONG_AGO = 1e9
_log = logging.getLogger(__name__)


def cache_key(**inputs: Any) -> str:
    return hashlib.sha256(json.dumps([_VERSION, inputs], sort_keys=True).encode()).hexdigest()


class Cache:
    """One `.npz` file an entry. Processes share it with no lock, because a rename is atomic."""

    def __init__(self, folder: Path | None = None, *, max_bytes: int | None = None) -> None:
        import platformdirs  # here, so that the GPU check runs with only torch and transformers installed

        self.folder = folder or Path(os.environ.get("SSUD_CACHE_DIR") or platformdirs.user_cache_dir("ssud"))
        self.max_bytes = configured_bytes("SSUD_CACHE_MB", _DEFAULT_MB) if max_bytes is None else max_bytes
        self._unchecked_bytes = self.max_bytes  # so that the first write checks the size
        self._warned = False

    def get(self, key: str) -> Bundle | None:
        path = self.folder / f"{key}.npz"
        try:
            bundle = read_bundle(path)
        except (OSError, ValueError):
            return None
        with contextlib.suppress(OSError):
            os.utime(path)
        return bundle if bundle.facts.get("key") == key else None

    def put(self, key: str, bundle: Bundle, *, spare: bool = False) -> None:
        """Store an entry if the disk allows; the result in hand is good either way.

        A `spare` one is the first to go until it has been used, so that it never pushes out finished sentences.
        """
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with replacing(self.folder / f"{key}.npz") as file:
                write_bundle(file, Bundle({**bundle.facts, "key": key}, bundle.arrays))
                self._unchecked_bytes += file.tell()
            if spare:
                os.utime(self.folder / f"{key}.npz", (_LONG_AGO, _LONG_AGO))
            if self._unchecked_bytes > self.max_bytes // 20:
                self._evict()
        except OSError as error:
            if not self._warned:
                _log.warning("Results are not being cached in %s: %s.", self.folder, error.strerror)
            self._warned = True

    def _evict(self) -> None:
        """Delete the least recently used entries, and what killed runs left, down to the cap."""
        self._unchecked_bytes = 0
        entries = []
        # The folder may be one that the user also keeps other files in.
        for path in self.folder.glob("[0-9a-f]" * 64 + ".npz*"):
            with contextlib.suppress(FileNotFoundError):
                status = path.stat()
                entries.append((status.st_mtime_ns, status.st_size, path))
        total = sum(size for _, size, _ in entries)
        for _, size, path in sorted(entries):
            if total <= self.max_bytes * 0.95:
                break
            path.unlink(missing_ok=True)
            total -= size
