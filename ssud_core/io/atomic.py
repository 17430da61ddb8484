"""Writing a file so that it is either whole or as it was before."""

import contextlib
import errno
import glob
import itertools
import os
import shutil
import tempfile
import time
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from ssud_core.errors import SSUDError

_ABANDONED_SECONDS = 60


@contextlib.contextmanager
def replacing(path: Path, *, durable: bool = False) -> Iterator[IO[bytes]]:
    """Write beside `path`, then rename over it unless the block raised. `durable` waits for the disk first."""
    partial = path.with_name(f"{path.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        with partial.open("xb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextlib.contextmanager
def saving(path: Path) -> Iterator[IO[bytes]]:
    """For the result of a long run: a path that cannot be written fails at once, and a finished result is kept."""
    if path.exists() and not path.is_file():  # a device or a pipe, which a rename would destroy
        with path.open("wb") as file:
            yield file
        return
    path = path.resolve()
    # A rename asks only the folder's permission, and root is refused nothing.
    if path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
        raise PermissionError(errno.EACCES, "The file is read-only")
    # The system removes this file however the process ends.
    with tempfile.TemporaryFile(dir=path.parent) as draft:
        _remove_abandoned(path)
        yield draft
        try:
            _copy(draft, path)
        except PermissionError as error:  # Windows will not replace a file that a program has open
            names = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
            beside = next(name for name in names if not name.exists())
            _copy(draft, beside)
            raise SSUDError(
                f"Cannot replace {path.name}, which may be open in another program. The result is in {beside}."
            ) from error


def _copy(draft: IO[bytes], path: Path) -> None:
    draft.seek(0)
    with replacing(path) as file:
        shutil.copyfileobj(draft, file)


def _remove_abandoned(path: Path) -> None:
    """What a run left that was killed in the moment of its last copy."""
    for partial in path.parent.glob(f"{glob.escape(path.name)}.{'[0-9a-f]' * 8}.partial"):
        with contextlib.suppress(OSError):
            if time.time() - partial.stat().st_mtime > _ABANDONED_SECONDS:
                partial.unlink()
