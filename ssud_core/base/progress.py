"""How long work reports on itself."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Called between batches with what is being done and the share done. It may raise, to cancel."""


class Downloading(str):
    """The stage of a download, whose share is of its file and not of the run."""


def silent(stage: str, share: float) -> None:
    """The progress callback of a caller who does not watch."""
