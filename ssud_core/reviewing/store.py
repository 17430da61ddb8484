"""Corpora under review, in the user's data folder.

Each sentence is a CoNLL-U file of its own, so a change costs the same in a corpus of any size, and replaces one whole
small file or nothing.
"""

import contextlib
import datetime
import json
import os
import re
import secrets
import shutil
import threading
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import filelock
import platformdirs

from ssud_core.errors import InputError, SSUDError
from ssud_core.io.atomic import replacing
from ssud_core.io.fitted import Fitted, write_fitted
from ssud_core.reviewing.draft import Draft
from ssud_core.sentence import Sentence, Word

FORMAT = 1
STORE_NAME = re.compile("[0-9a-f]{32}")
"""Random, so that nobody can guess another's."""
_ABOUT, _SENTENCES, _WEIGHTS = "about.json", "sentences", "weights.npz"
_LOCK_SECONDS = 10
_writing = threading.Lock()


class Overtaken(SSUDError):
    """The sentence was changed elsewhere since it was read."""


class NoSuchStore(InputError):
    def __init__(self) -> None:
        super().__init__("That treebank is not on this server. It may have been deleted.")


@dataclass(frozen=True, kw_only=True)
class About:
    title: str
    model: str
    lang: str
    owner: str
    """A digest of the key of the browser that began it."""
    sentences: int = 0
    begun: str = ""
    learning: dict[str, Any] | None = None
    """The held-out scores of the last attempt to learn."""


def stores_folder() -> Path:
    return Path(os.environ.get("SSUD_DATA_DIR") or platformdirs.user_data_dir("ssud")) / "treebanks"


def saved_stores() -> dict[str, About]:
    """By name, the latest first."""
    found = {}
    for path in stores_folder().glob(f"*/{_ABOUT}"):
        if STORE_NAME.fullmatch(path.parent.name):
            with contextlib.suppress(SSUDError):
                found[path.parent.name] = _read_about(path.parent)
    return dict(sorted(found.items(), key=lambda item: item[1].begun, reverse=True))


def create_store(about: About, drafts: Sequence[Draft], weights: Path | None = None) -> str:
    """All of it or nothing. Gives its name."""
    name = secrets.token_hex(16)
    partial = stores_folder() / f"{name}.partial"
    begun = datetime.datetime.now().astimezone().isoformat(timespec="seconds")
    try:
        (partial / _SENTENCES).mkdir(parents=True)
        for number, draft in enumerate(drafts):
            _sentence_path(partial, number).write_bytes(draft.text.encode())
        if weights:
            shutil.copyfile(weights, partial / _WEIGHTS)
        _write_about(partial, replace(about, sentences=len(drafts), begun=begun))
        partial.rename(stores_folder() / name)
    except OSError as error:
        raise SSUDError(f"The treebank cannot be saved: {error.strerror}.") from error
    finally:
        shutil.rmtree(partial, ignore_errors=True)
    return name


def delete_store(name: str) -> None:
    folder = _folder_of(name)
    try:
        with _locked():
            shutil.rmtree(folder)
    except OSError as error:
        raise SSUDError(f"The treebank could not be deleted: {error.strerror}.") from error


class Store:
    """Any number of threads and servers may have one open. Sentences are numbered from 0."""

    def __init__(self, name: str) -> None:
        self.name, self.folder = name, _folder_of(name)
        self.about = _read_about(self.folder)
        self.drafts: list[Draft] = []
        self.version = 0
        """It grows with every change."""
        self.problem: str | None = None
        """Why some changes are only in memory. They are written as soon as they can be."""
        self.given_up: list[int] = []
        """Sentences whose change was only in memory when another server or editor changed them."""
        self.damaged: set[int] = set()
        """Sentences whose file is left alone. A draft that says so stands in, so that the others open."""
        self._unsaved: set[int] = set()
        self._on_disk: dict[int, bytes] = {}
        self._folder_time = 0
        self.refresh()

    @property
    def weights(self) -> Path | None:
        """Learned or uploaded ones."""
        return self.folder / _WEIGHTS if (self.folder / _WEIGHTS).is_file() else None

    @property
    def checked(self) -> int:
        return sum(draft.is_checked for draft in self.drafts)

    def conllu(self) -> str:
        """It gives what is in memory even if the disk fails, and a damaged file as it stands."""
        with contextlib.suppress(SSUDError):
            self.refresh(every_file=True)
        texts = [draft.text for draft in self.drafts]
        for number in sorted(self.damaged):
            texts[number] = self._on_disk[number].decode(errors="replace").strip() + "\n\n"
        return "".join(texts)

    def refresh(self, *, every_file: bool = False) -> None:
        """Take in what another server has written, and save what could not be saved before.

        The folder's time does not show a file that was edited in its place, so only `every_file` finds that.
        """
        self.about = _read_about(self.folder)
        with _writing:
            now = self._time_of_folder()
            if every_file or now != self._folder_time:
                for number in range(self.about.sentences):
                    self._read(number)
                self._folder_time = now
        if self._unsaved:
            with self._saving():
                pass

    def current(self, number: int) -> Draft:
        with _writing:
            self._read(number)
        return self.drafts[number]

    def change(self, number: int, old: Draft, new: Draft) -> None:
        """Raises `Overtaken` unless the sentence still is `old`."""
        with self._saving():
            self._read(number)
            if self.drafts[number].text != old.text:
                raise Overtaken
            self.drafts[number] = new
            self.version += 1
            self._unsaved.add(number)

    def keep_learning(self, scores: dict[str, Any], weights: Fitted | None) -> None:
        try:
            with _locked():
                if weights:
                    with replacing(self.folder / _WEIGHTS, durable=True) as file:
                        write_fitted(file, weights)
                self.about = replace(_read_about(self.folder), learning=scores)
                _write_about(self.folder, self.about)
        except OSError as error:
            raise SSUDError(f"What was learned cannot be saved: {error.strerror}.") from error

    @contextlib.contextmanager
    def _saving(self) -> Iterator[None]:
        """What is changed within is written at the end. If it cannot be, even for want of the lock, it is held."""
        with _writing, contextlib.ExitStack() as held:
            try:
                held.enter_context(_file_lock())
            except OSError as error:
                yield
                self.problem = error.strerror or "another server is writing"
            else:
                yield
                self._write_unsaved()

    def _time_of_folder(self) -> int:
        try:
            return (self.folder / _SENTENCES).stat().st_mtime_ns
        except FileNotFoundError as error:
            raise NoSuchStore from error

    def _content(self, number: int) -> bytes:
        try:
            return _sentence_path(self.folder, number).read_bytes()
        except OSError:
            self._time_of_folder()  # which tells if all of it is gone
            return b""

    def _read(self, number: int) -> None:
        content = self._content(number)
        if number in self._unsaved or content == self._on_disk.get(number):
            return
        try:
            draft = Draft.read(content)
            self.damaged.discard(number)
        except InputError as error:
            name = _sentence_path(self.folder, number).name
            why = f"The saved file {name} is missing, unreadable or damaged. {error}"
            draft = Draft(Sentence((Word(name),), name)).unparsed(why)
            self.damaged.add(number)
        self.drafts[number : number + 1] = [draft]
        self._on_disk[number] = content
        self.version += 1

    def _holds_others_work(self, number: int) -> bool:
        """Whether the file has changed since it was read, by more than a new parse."""
        found, known = self._content(number), self._on_disk[number]
        try:
            return found != known and not Draft.read(found).is_much_like(Draft.read(known))
        except InputError:
            return True

    def _write_unsaved(self) -> None:
        is_up_to_date, problem = self._folder_time == self._time_of_folder(), None
        try:
            for number in sorted(self._unsaved):
                if self._holds_others_work(number):
                    self._unsaved.remove(number)
                    self._read(number)
                    self.given_up.append(number)
                    continue
                content = self.drafts[number].text.encode()
                with replacing(_sentence_path(self.folder, number), durable=True) as file:
                    file.write(content)
                self._on_disk[number] = content
                self._unsaved.remove(number)
        except OSError as error:
            problem = error.strerror
        self.problem = problem
        if is_up_to_date:
            self._folder_time = self._time_of_folder()


def _file_lock() -> filelock.BaseFileLock:
    """Outside any store's folder, which taking it would make again after a deletion."""
    return filelock.FileLock(stores_folder() / "lock", timeout=_LOCK_SECONDS)


@contextlib.contextmanager
def _locked() -> Iterator[None]:
    with _writing, _file_lock():
        yield


def _folder_of(name: str) -> Path:
    if not STORE_NAME.fullmatch(name) or not (stores_folder() / name).is_dir():
        raise NoSuchStore
    return stores_folder() / name


def _sentence_path(folder: Path, number: int) -> Path:
    return folder / _SENTENCES / f"{number + 1:05}.conllu"


def _read_about(folder: Path) -> About:
    try:
        facts = json.loads((folder / _ABOUT).read_bytes())
        if facts.pop("format") > FORMAT:
            raise InputError("That treebank was saved by a newer SSUD Explorer.")
        return About(**facts)
    except FileNotFoundError as error:
        raise NoSuchStore from error
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"That treebank's {_ABOUT} is damaged. Its sentences are in the folder beside it.") from error


def _write_about(folder: Path, about: About) -> None:
    with replacing(folder / _ABOUT, durable=True) as file:
        file.write(json.dumps({"format": FORMAT, **asdict(about)}, indent=1).encode())
