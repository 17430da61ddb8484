"""A user's JSON or JSON Lines file."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ssud_core.base.settings import MAX_UPLOAD_MB
from ssud_core.errors import InputError
from ssud_core.io.characters import visible
from ssud_core.io.source import Source


def is_json(source: Source) -> bool:
    with source.open() as file:
        start = file.read(512)
    return source.suffix in (".json", ".jsonl") or bool(re.match(rb'(\xef\xbb\xbf)?[\s\[]*\{\s*"', start))


def json_records(source: Source) -> list[Any]:
    """Its documents, or the entries of its one list."""
    with source.open() as file:
        content = file.read(MAX_UPLOAD_MB * 1_000_000 + 1)
        if len(content) > MAX_UPLOAD_MB * 1_000_000:
            raise InputError(f"A JSON file may have up to {MAX_UPLOAD_MB} MB.")
        values = list(_json_values(content.decode("utf-8-sig")))
    return values[0] if len(values) == 1 and isinstance(values[0], list) else values


def _json_values(text: str) -> Iterator[Any]:
    """One document, or one after another as in JSON Lines."""
    decoder, end, filled = json.JSONDecoder(), 0, re.compile(r"[^\s\ufeff]")
    while start := filled.search(text, end):
        try:
            value, end = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise InputError(f"This is not valid JSON at column {error.colno} ({error.msg}).", error.lineno) from error
        except (RecursionError, ValueError) as error:
            raise InputError("Its JSON is nested too deeply, or holds too long a number.") from error
        yield value


def tidy(text: str) -> str:
    # JSON can spell half of a surrogate pair, which no tokenizer takes.
    return visible(text.encode(errors="replace").decode())
