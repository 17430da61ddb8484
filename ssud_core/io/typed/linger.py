"""Linger's stimulus files: a header with the experiment, item and condition, then the text and its questions."""

import re
from collections.abc import Iterable, Iterator, Sequence

from ssud_core.errors import excerpt
from ssud_core.io.characters import visible
from ssud_core.io.typed.examples import Example

_HEADER = re.compile(r"# ?(?P<experiment>[^\s#]+) (?P<item>\d+\w?) (?P<condition>\S+)(?: .*)?")
_QUESTION = re.compile(r"[?!] ?.+ [YN]")


def is_linger(start: Sequence[str]) -> bool:
    """`start` has the first lines that are not blank.

    "# Chapter 1 Dogs" heads prose too. So there must be a whole item with a question and its answer. Or else every line
    must fit, with an item in two conditions or with headers that have no capital.
    """
    items = list(_items((None, line) for line in start))
    if items and len(items[-1]) == 1 and _HEADER.fullmatch(items[-1][0].text):  # `start` may end inside an item
        items.pop()
    if not items or not _HEADER.fullmatch(items[0][0].text):
        return False
    if any(len(item) > 2 and not _fault(item) for item in items):
        return True
    if any(map(_fault, items)):
        return False
    names = {header.groups() for item in items if (header := _HEADER.fullmatch(item[0].text))}
    is_bare = all(item[0].text.islower() and len(item[0].text[1:].split()) == 3 for item in items)
    return is_bare or len({name[:2] for name in names}) < len(names)


def from_linger(lines: Iterable[tuple[int | None, str]]) -> Iterator[Example]:
    """An example for each item."""
    for item in _items(lines):
        yield _fault(item) or _example(item)


def _items(lines: Iterable[tuple[int | None, str]]) -> Iterator[list[Example]]:
    """The lines from one header to the next."""
    item: list[Example] = []
    for number, raw in lines:
        text = visible(raw)
        if item and _HEADER.fullmatch(text):
            yield item
            item = []
        if text:
            item.append(Example(number, text))
    if item:
        yield item


def _fault(item: list[Example]) -> Example | None:
    """None for a header, one line of text, and then nothing but questions."""
    first, *rest = item
    if not _HEADER.fullmatch(first.text):
        fault = f'{excerpt(first.text)} is not the header of a Linger item, such as "# experiment 1 condition".'
        return Example(first.line, "", fault=fault)
    if not rest or _QUESTION.fullmatch(rest[0].text):
        return Example(first.line, "", fault=f"The item {excerpt(first.text)} has no sentence.")
    for line in rest[1:]:
        if not _QUESTION.fullmatch(line.text):
            fault = (
                f"The item {excerpt(first.text)} is not read, as {excerpt(line.text)} is neither a Linger header nor a "
                'question such as "? Did it rain? Y". Put the text of each item on one line.'
            )
            return Example(line.line, "", fault=fault)
    return None


def _example(item: list[Example]) -> Example:
    first, sentence, *questions = item
    header = _HEADER.fullmatch(first.text)
    assert header
    comments = [f"# {name} = {value}" for name, value in header.groupdict().items()]
    comments += [f"# question = {line.text.lstrip('?! ')}" for line in questions]
    # "|" and "_" say which words are shown together, and "@" adds a region's name to a word.
    text = re.sub(r"(?<=\S)@\w+(?!\S)", "", sentence.text.replace("|", " "))
    text = re.sub(r"(?<=[^\s_])_(?=[^\s_])", " ", text)
    return Example(sentence.line, text, id="-".join(filter("-".__ne__, header.groups())), comments=tuple(comments))
