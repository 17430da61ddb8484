"""The sentences of a file, whichever of the supported kinds it is."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ssud_core.errors import InputError, excerpt
from ssud_core.io.characters import without_colours
from ssud_core.io.conllu_in import read_conllu
from ssud_core.io.glossed.cldf import is_cldf, read_cldf
from ssud_core.io.glossed.flex import read_flex
from ssud_core.io.glossed.records import sentences_of
from ssud_core.io.glossed.toolbox import is_toolbox
from ssud_core.io.source import Source
from ssud_core.io.text import SAMPLE_LINES, USUAL, TextOptions, has_records, read_lines
from ssud_core.io.typed.boundaries import ends_sentence
from ssud_core.io.workbooks import is_workbook
from ssud_core.sentence import Sentence
from ssud_core.syntax.scripts import UNSPACED

_CONLL_LINE = re.compile(
    r"#\s*(global\.columns|sent_id)\s*="
    r"|\d+(\t[^\t]*){9}$|(?=.*\t_(\t|$))\d+(\t[^\t]*){5}"
    # With spaces for tabs, the tag, the features and the head tell a row from a numbered sentence with gaps.
    r"|\d+(\s+\S+){2}\s+[^\sa-z]+\s+\S+\s+(_|\S+[=|]\S+)\s+(_|\d+)\s+\S+\s+(_|\d\S*)\s+\S+$"
)
_FEWEST_ROWS = 4


def _start(source: Source) -> list[str]:
    lines = (without_colours(line[:2000]).strip() for _, line in itertools.islice(source.lines(), SAMPLE_LINES))
    return list(filter(None, lines))


def is_treebank(source: Source) -> bool:
    return source.suffix.startswith(".conll") or any(map(_CONLL_LINE.match, _start(source)))


def is_glossed_corpus(source: Source) -> bool:
    """Whether it is Toolbox, FLEx or a CLDF example table."""
    if is_workbook(source):
        return False
    source.check()
    return source.is_flex() or is_cldf(_start(source)) or is_toolbox(_start(source))


def _has_a_word_a_row(lines: list[str]) -> bool:
    """Whether the lines are single words, alone or beside numbers and labels."""

    def is_row(line: str) -> bool:
        if "\t" in line or re.search(r"[,;]-?\d|\d[,;]\S", line):
            return all(len(cell.split()) <= 1 for cell in re.split("[\t,;]", line))
        words = [chunk for chunk in line.split() if not re.fullmatch(r"[-+]?[\d.,]+|NA", chunk)]
        # In a script with no spaces, one unbroken string can be a whole sentence.
        return len(words) <= 1 and not any(len(word) > 4 and UNSPACED.search(word) for word in words)

    rows = [line for line in lines if is_row(line)]
    ended = sum(ends_sentence(row.rstrip("\t,;)]")) for row in rows)
    return len(rows) >= max(_FEWEST_ROWS, 0.9 * len(lines) - 1) and ended <= len(rows) / 2


def read_source(
    source: Source, *, lang: str = "en", one_per_line: bool = False, options: TextOptions = USUAL
) -> Iterator[Sentence | InputError]:
    """Sentences in order, with ids that are unique. One that cannot be read is yielded as its error."""
    if source.is_flex() or is_cldf(_start(source)):
        records = read_flex(source) if source.is_flex() else read_cldf(source)
        items = sentences_of(records, lang=lang, spaces=options.spaces, notation=options.notation)
    elif is_treebank(source):
        items = read_conllu(source.lines())
    elif has_records(_start(source)):
        items = read_lines(source.lines(), lang=lang, one_per_line=one_per_line, options=options)
    elif not one_per_line and _has_a_word_a_row(_start(source)):
        raise InputError(
            f"{source.name} looks like a table with a word on each row, as reading times come. For `ssud "
            "surprisal`, give it a header with a column named word. Otherwise put each sentence on one line, or say "
            "that each row is one (--one-per-line)."
        )
    elif source.suffix in (".csv", ".tsv"):
        raise InputError(
            f"{source.name} is a table. Tables are for item sets; sentences go in plain text or CoNLL-U, or in a CLDF "
            "example table, which has the columns ID and Primary_Text."
        )
    else:
        items = read_lines(source.lines(), lang=lang, one_per_line=one_per_line, options=options)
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
