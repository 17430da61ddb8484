"""A corpus that was uploaded."""

import itertools

from ssud_core.errors import InputError
from ssud_core.io.sentences import read_source
from ssud_core.io.source import Source
from ssud_core.io.text import TextOptions
from ssud_core.running.corpus import Entry
from ssud_core.sentence import Sentence

CORPUS_KINDS = "Your corpus: CoNLL-U, CoNLL-X, Toolbox, FLEx, CLDF or plain text, gzipped or not"


def entries_of(name: str, content: bytes, lang: str, one_per_line: bool, text: TextOptions, most: int) -> list[Entry]:
    """At least one of them is a sentence."""
    source = Source(name, content)
    source.check()
    entries = list(itertools.islice(read_source(source, lang=lang, one_per_line=one_per_line, options=text), most))
    if not any(isinstance(entry, Sentence) for entry in entries):
        raise InputError(f"No sentence of {name} can be read. {entries[0]}")
    return entries
