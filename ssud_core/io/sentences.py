"""The sentences of a file, whichever of the supported kinds it is."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ssud_core.errors import InputError, excerpt
from ssud_core.io.conllu_in import read_conllu
from ssud_core.io.source import Source
from ssud_core.io.text import read_lines
from ssud_core.sentence import Sentence

_CONLL_LINE = re.compile(r"\s*(#\s*(global\.columns|sent_id)\s*=|\d+(\t[^\t]*){5}|\d+\s.*\s_\s.*\s_(\s|$))")


def is_treebank(source: Source) -> bool:
    start = itertools.islice(source.lines(), 50)
    return source.suffix.startswith(".conll") or any(_CONLL_LINE.match(line[:500]) for _, line in start)


def read_source(source: Source, *, lang: str = "en", one_per_line: bool = False) -> Iterator[Sentence | InputError]:
    """Sentences in order, with ids that are unique. One that cannot be read is yielded as its error."""
    if is_treebank(source):
        items = read_conllu(source.lines())
    elif source.suffix in (".csv", ".tsv"):
        raise InputError(f"{source.name} is a table. Tables are for item sets; sentences go in plain text or CoNLL-U.")
    else:
        items = read_lines(source.lines(), lang=lang, one_per_line=one_per_line)
    first = next(items, None)
    if first is None:
        raise InputError(f"There is no sentence to parse: {source.name} is empty.")
    return with_unique_ids(itertools.chain([first], items))


def with_unique_ids(items: Iterable[Sentence | InputError]) -> Iterator[Sentence | InputError]:
    """CoNLL-U forbids a repeated id, and one with a space or a slash."""
    uses: Counter[str] = Counter()
    for item in items:
        if isinstance(item, InputError):
            yield item
            continue
        name = stem = re.sub(r"[\s/]+", "_", item.id)
        while uses[name]:
            uses[stem] += 1
            name = f"{stem}-{uses[stem]}"
        uses[name] += 1
        if name == item.id:
            yield item
        elif item.id.startswith("ssud-"):  # the same sentence typed twice
            yield replace(item, id=name)
        else:
            fault = "has a space or a slash" if name == stem else "is repeated"
            yield replace(item, id=name).with_notes(
                f"The id {excerpt(item.id)} {fault}; this one becomes {excerpt(name)}."
            )
