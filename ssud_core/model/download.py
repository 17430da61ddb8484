"""Requests to the hub, and what each way of failing means to a user."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import huggingface_hub
from huggingface_hub import errors
from tqdm import tqdm

from ssud_core.base.progress import Downloading, Progress
from ssud_core.errors import ModelError, excerpt, first_line

_SHOWN_BYTES = 10_000_000


class _Cancelled(BaseException):
    """Carries what a progress callback raised past the hub's client, which retries or rewords exceptions."""


@dataclass(frozen=True)
class Repository:
    id: str
    revision: str | None
    wanted: str
    """What is being fetched, for messages."""

    def cached(self, file: str) -> Path | None:
        try:
            path = huggingface_hub.try_to_load_from_cache(self.id, file, revision=self.revision)
        except errors.HFValidationError:
            return None
        return Path(path) if isinstance(path, str) else None

    def check_available(self) -> None:
        """One request with no retries, so that a typing mistake or a missing network is told at once."""
        with self._explained("Cannot reach huggingface.co to download {}. " + _FIRST_RUN):
            url = huggingface_hub.hf_hub_url(self.id, "config.json", revision=self.revision)
            huggingface_hub.get_hf_file_metadata(url)

    def files(self) -> list[str]:
        self.check_available()
        with self._explained():
            return huggingface_hub.list_repo_files(self.id, revision=self.revision)

    def tensor_names(self) -> list[str] | None:
        """From the first few kilobytes of the weights, where their format and the server allow."""
        with contextlib.suppress(Exception):
            return list(huggingface_hub.get_safetensors_metadata(self.id, revision=self.revision).weight_map)
        return None

    def fetch(self, file: str, progress: Progress) -> Path:
        """In the caller's thread, where Ctrl-C stops it at once. `snapshot_download` would wait for its own threads."""
        name, size, done = self.id, 0.0, 0.0

        class Bar(tqdm):  # type: ignore[type-arg]
            """Xet makes two: for bytes written, and for bytes received, whose total drifts. The further one counts."""

            def __init__(self, *args: Any, **options: Any) -> None:
                options.pop("name", None)
                super().__init__(*args, **{**options, "disable": False, "mininterval": 0, "miniters": 1})

            def display(self, msg: str | None = None, pos: int | None = None) -> None:
                nonlocal size, done
                size, done = size or self.total or 0, max(done, self.n)
                if not self.disable and size > _SHOWN_BYTES:
                    try:
                        progress(Downloading(f"Downloading {name} ({size / 1e6:.0f} MB, once)"), min(1, done / size))
                    except Exception as error:
                        raise _Cancelled(error) from error

            def close(self) -> None:
                self.disable = True  # tqdm's own would write a line to the terminal

        try:
            with self._explained():
                return Path(huggingface_hub.hf_hub_download(self.id, file, revision=self.revision, tqdm_class=Bar))
        except _Cancelled as cancelled:
            raise cancelled.args[0] from None

    @contextlib.contextmanager
    def _explained(self, otherwise: str = "The download of {} stopped ({}). Try again.") -> Iterator[None]:
        try:
            yield
        except Exception as error:  # a full disk, or whatever the hub's HTTP client of the day raises
            known = self._meaning(error) or self._meaning(error.__cause__)
            raise ModelError(known or otherwise.format(self.wanted, first_line(error))) from error

    def _meaning(self, error: BaseException | None) -> str | None:
        status = error.response.status_code if isinstance(error, errors.HfHubHTTPError) else 0
        if isinstance(error, errors.OfflineModeIsEnabled):
            return f"HF_HUB_OFFLINE is set, so {self.wanted} cannot be downloaded. Unset it for the first run."
        if isinstance(error, errors.GatedRepoError):
            return f"{self.id} is gated. Ask for access on its page at huggingface.co, then run `hf auth login`."
        if isinstance(error, errors.RevisionNotFoundError):
            return f"{self.id} has no revision {excerpt(self.revision or 'main')}. Its page lists its branches."
        if isinstance(error, errors.EntryNotFoundError) and status:
            return f"{self.id} lacks a file that a transformers model needs, such as config.json."
        if status == 429:
            return "huggingface.co is limiting your requests. Wait a few minutes, or run `hf auth login`."
        if status in (401, 403, 404) or isinstance(error, errors.HFValidationError):
            return (
                f"There is no model {excerpt(self.id, 80)}: it is neither a folder nor open to you on huggingface.co."
            )
        if status >= 500:
            return f"huggingface.co has a fault of its own (status {status}). Try again later."
        return None


_FIRST_RUN = "Connect to the internet for the first run, or give a folder that holds the model."
