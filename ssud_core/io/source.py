"""A user's file as numbered lines of text, within stated limits."""

import gzip
import io
import re
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from ssud_core.base.settings import MAX_LINE_CHARACTERS, MAX_UNPACKED_MB
from ssud_core.errors import InputError

_FLEX = rb"\s*<(?s:.*)<interlinear-text[\s>/]"
_OTHER_KINDS = {
    rb"PK\x03\x04": "a zip archive, or a Word or Excel file",
    rb"%PDF-": "a PDF",
    rb"\xd0\xcf\x11\xe0": "an old Word or Excel file",
    rb"\{\\rtf": "a rich-text (RTF) document",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "a picture",
    rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": "compressed with something other than gzip",
    rb"(?s:.{257})ustar": "a tar archive",
    rb"(?!%b)(?i:\s*<(\?xml|!doctype|html|svg))" % _FLEX: "an XML or HTML document",
    rb'\s*(\[\s*)?\{\s*"[^"]*"\s*:': "a JSON file",
    rb"\s*\(\s*(\(\s*)?(S|ROOT|TOP)\s*\(": "a file of bracketed constituency trees",
    rb"[^\xfe\xff]{0,511}\x00": "binary data, or text saved as UTF-16 in place of UTF-8",
}
_START_BYTES = 4096
_CHUNK_CHARACTERS = 1 << 20


@dataclass(frozen=True)
class Source:
    """A file on disk or an upload. It can be read any number of times, gzipped or not."""

    name: str
    content: Path | bytes

    @property
    def suffix(self) -> str:
        return Path(self.name.lower().removesuffix(".gz")).suffix

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with self.content.open("rb") if isinstance(self.content, Path) else io.BytesIO(self.content) as file:
                packed = file.read(2) == b"\x1f\x8b"
                file.seek(0)
                yield gzip.GzipFile(fileobj=file) if packed else file  # type: ignore[misc]
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(f"{self.name} is a damaged or incomplete gzip file.") from error
        except UnicodeDecodeError as error:
            raise InputError(f"{self.name} is not UTF-8 text. Save the file as UTF-8 and try again.") from error
        except OSError as error:
            raise InputError(f"Cannot read {self.name}: {error.strerror}.") from error

    def _start(self) -> bytes:
        with self.open() as file:
            return file.read(_START_BYTES).removeprefix(b"\xef\xbb\xbf")

    def is_flex(self) -> bool:
        """Whether it is FLEx's interlinear XML, the one kind of XML that is read."""
        return bool(re.match(_FLEX, self._start()))

    def check(self) -> int:
        """Refuse a file of the wrong kind, encoding or size before any work. Gives its line count."""
        start = self._start()
        for pattern, kind in _OTHER_KINDS.items():
            if re.match(pattern, start):
                raise InputError(f"{self.name} is {kind}, which cannot be read here.")
        with self.open() as file:
            text, lines = io.TextIOWrapper(file, encoding="utf-8-sig"), 1
            while chunk := text.read(_CHUNK_CHARACTERS):
                lines += chunk.count("\n")
                if isinstance(file, gzip.GzipFile) and file.tell() > MAX_UNPACKED_MB * 1_000_000:
                    raise InputError(f"{self.name} unpacks to more than the limit of {MAX_UNPACKED_MB} MB.")
            return lines

    def lines(self) -> Iterator[tuple[int, str]]:
        """A line past the limit is cut just beyond it, for its reader to refuse."""
        with self.open() as file:
            text, number = io.TextIOWrapper(file, encoding="utf-8-sig"), 0
            while line := text.readline(MAX_LINE_CHARACTERS + 1):
                number += 1
                rest = line
                while rest and not rest.endswith("\n"):
                    rest = text.readline(_CHUNK_CHARACTERS)
                line = line.removesuffix("\n")
                if len(line) <= MAX_LINE_CHARACTERS:
                    line = unicodedata.normalize("NFC", line)
                yield number, line
