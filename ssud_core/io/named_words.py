"""The words of a sentence that a user means by a spelling, a position or a study's name for them."""

import re
from collections.abc import Mapping, Sequence

from ssud_core.base.cuts import EVERY_WORD
from ssud_core.errors import InputError, excerpt
from ssud_core.io.tables import name_key
from ssud_core.io.text import read_text
from ssud_core.sentence import Sentence, Word, looks_like_punctuation

ENDS = {"first": slice(1), "last": slice(-1, None)}
"""After a region's name and a colon, one of its words."""
_NUMBERS = re.compile(r"#?(\d{1,6})(?: ?[-–] ?#?(\d{1,6}))?")


def split_end(name: str) -> tuple[str, str | None]:
    region, _, end = name.rpartition(":")
    return (region.strip(), end.strip()) if end.strip() in ENDS else (name, None)


def as_positions(positions: Sequence[int]) -> str:
    """Words in a row, as `Sentence.names` gives them."""
    return f"#{positions[0] + 1}-#{positions[-1] + 1}" if positions else ""


def column_names(cells: Mapping[str, str]) -> dict[str, str]:
    """A table's other columns, for `Sentence.names`. There a number is always a region's."""
    return {name: cell for name, cell in cells.items() if not name_key(name).isdecimal()}


def end_of_cut(sentence: Sentence, name: str) -> tuple[int, ...]:
    """Numbers count regions where there are some, and otherwise words, as they always do after a #.

    A study's name comes before a spelling.
    """
    name, end = split_end(name)
    positions = _end_of_cut(sentence, name, {name_key(own): meant for own, meant in sentence.names})
    if end:
        return tuple([place for place in positions if not looks_like_punctuation(sentence.forms[place])][ENDS[end]])
    return tuple(positions)


def _end_of_cut(sentence: Sentence, name: str, names: dict[str, str]) -> list[int]:
    if name == EVERY_WORD:
        return list(range(len(sentence)))
    if numbers := _NUMBERS.fullmatch(name):
        ends = sorted(int(number) for number in numbers.groups() if number)
        regions = {int(own): meant for own, meant in names.items() if own.isdecimal()}
        if regions and "#" not in name:
            return _in_regions(sentence, regions, ends[0], ends[-1])
        for number in ends:
            if not 1 <= number <= len(sentence):
                raise _no_such_word(sentence, str(number))
        return list(range(ends[0] - 1, ends[-1]))
    if name_key(name) in names:
        meant = names[name_key(name)]
        return _end_of_cut(sentence, meant, {}) if meant else []
    if names and not _spelt(sentence, name):
        known = ", ".join(own for own, _ in sentence.names if not own.isdecimal())
        raise InputError(f"{excerpt(name)} is not a word of the sentence, nor one of these: {excerpt(known, 200)}.")
    # Only notation is split off a name, and that is the same in every language.
    return named_words(sentence, name, "en")


def _in_regions(sentence: Sentence, regions: dict[int, str], first: int, last: int) -> list[int]:
    for number in (first, last):
        if number not in regions:
            raise InputError(f"There is no region {number}. For a word's position, write #{number}.")
    filled = [meant for number, meant in regions.items() if first <= number <= last and meant]
    return sorted(place for meant in filled for place in _end_of_cut(sentence, meant, {}))


def _no_such_word(sentence: Sentence, number: str) -> InputError:
    return InputError(f"There is no word {number}: the sentence has {len(sentence)}, counted from 1.")


def named_words(sentence: Sentence, cell: str, lang: str) -> list[int]:
    """A cell names a word by its spelling, or by its position counted from 1. A spelling may cover several words."""
    places = _spelt(sentence, cell) or _spelt(sentence, _without_notation(cell, lang))
    # Where the user's spaces make the words, "soup" is how anyone would name "soup.".
    punctuated = re.compile(rf"\W*{re.escape(cell)}\W*", re.IGNORECASE)
    places = places or [[place] for place, form in enumerate(sentence.forms) if punctuated.fullmatch(form)]
    if number := re.fullmatch(r"(#?)(\d{1,6})(?:[.,]0+)?", cell):
        position = int(number[2]) - 1
        if not number[1] and places and places != [[position]] and position in range(len(sentence)):
            raise InputError(f"{excerpt(cell)} could be a word or a position. Write #{places[0][0] + 1} or #{cell}.")
        if position in range(len(sentence)):
            places = [[position]]
        elif number[1] or not places:
            raise _no_such_word(sentence, cell)
    if not places:
        raise InputError(
            f"{excerpt(cell)} is not one of the sentence's words: {excerpt(' | '.join(sentence.forms), 200)}."
        )
    if len(places) > 1:
        times = "twice" if len(places) == 2 else f"{len(places)} times"
        raise InputError(
            f"{excerpt(cell)} occurs {times}, so give its position: {' or '.join(str(p[0] + 1) for p in places)}."
        )
    return places[0]


def _without_notation(cell: str, lang: str) -> str:
    try:
        sentence = read_text(cell, lang=lang, one_per_line=True)[0]
    except InputError:
        return cell
    return "".join(word.reading + space_after(word) for word in sentence.words).strip()


def space_after(word: Word) -> str:
    return "" if "SpaceAfter=No" in word.misc.split("|") else " "


def _spelt(sentence: Sentence, spelling: str) -> list[list[int]]:
    """Each run of words that is spelt so, less its punctuation."""
    words, runs = sentence.words, []
    for start in range(len(words)):
        rest = spelling.lower()
        for position in range(start, len(words)):
            word = words[position]
            ways = (way.lower() for way in (word.shown, word.form, word.reading))
            if (way := next((way for way in ways if rest.startswith(way)), None)) is None:
                break
            if rest == way:
                run = range(start, position + 1)
                runs.append([place for place in run if not words[place].is_punctuation] or [start])
            if not rest.startswith(way + space_after(word)):
                break
            rest = rest.removeprefix(way).lstrip()
    return runs
