"""Linger's stimulus files: a header with the experiment, item and condition, then the text and its questions."""

import re
from collections.abc import Iterable, Iterator, Sequence

from ssud_core.errors import excerpt
from ssud_core.io.characters import visible
from ssud_core.io.typed.examples import Example

_HEADER = re.compile(r"# ?(?P<experiment>[^\s#]+) (?P<item>\d+\w?) (?P<condition>\S+)(?: .*)?")
_QUESTION = re.compile(r"[?!] ?(.+ (?:[YyNn]|\d))")


def is_linger(start: Sequence[str]) -> bool:
    """`start` has the first lines that are not blank. It takes two signs, as "# Chapter 1 Dogs" heads prose too."""
    lines = list(map(visible, start))
    headers = [line for line in lines if _HEADER.fullmatch(line)]
    if not headers:
        return False
    if any(map(_QUESTION.fullmatch, lines)):
        return True
    is_bare = all(len(header[1:].split()) == 3 and header[-1] not in ".?!" for header in headers)
    return is_bare and lines[0] == headers[0] and (len(headers) > 1 or len(lines) == 2)


def from_linger(lines: Iterable[tuple[int | None, str]]) -> Iterator[Example]:
    """An example for each item."""
    block: list[Example] = []
    for number, raw in lines:
        text = visible(raw)
        if text.startswith("#") and block:
            yield from _item(block)
            block = []
        if text:
            block.append(Example(number, text))
    if block:
        yield from _item(block)


def _item(block: list[Example]) -> Iterator[Example]:
    first, *rest = block
    header = _HEADER.fullmatch(first.text)
    if header is None:
        if rest or not first.text.startswith("#"):  # alone, a line with "#" is a remark
            fault = f'{excerpt(first.text)} is not the header of a Linger item, such as "# experiment 1 condition".'
            yield Example(first.line, "", fault=fault)
        return
    # The text may open with a judgement, but never with a sign and a space.
    end = next((at for at, it in enumerate(rest) if it.text[0] in "?!" and (at or it.text[1:2] == " ")), len(rest))
    if not end:
        yield Example(first.line, "", fault=f"The item {excerpt(first.text)} has no sentence.")
        return
    comments = [f"# {name} = {value}" for name, value in header.groupdict().items()]
    comments += [f"# question = {text}" for line in rest[end:] if (text := line.text.lstrip("?! "))]
    # "|" and "_" say which words are shown together, and "@" adds a region's name to a word.
    text = re.sub(r"(?<=\S)@\w+(?!\S)", "", " ".join(line.text for line in rest[:end]).replace("|", " "))
    text = re.sub(r"(?<=[^\s_])_(?=[^\s_])", " ", text)
    yield Example(rest[0].line, text, id="-".join(filter("-".__ne__, header.groups())), comments=tuple(comments))
