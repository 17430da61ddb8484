"""Examples that take several lines: a number above its sentence, or an interlinear gloss below it."""

import functools
import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from ssud_core.base.settings import MAX_LINE_CHARACTERS
from ssud_core.io.characters import visible
from ssud_core.io.typed.boundaries import ends_sentence
from ssud_core.io.typed.notation import number_of, opening_of
from ssud_core.sentence import looks_like_punctuation

# The commoner labels of the Leipzig Glossing Rules, joined to a word or standing for one.
_LABEL = (
    "[123](?:SG|PL|DU|S|P)|SG|PL|DU|NOM|ACC|GEN|DAT|ERG|ABS|LOC|ABL|INS|OBL|PST|PAST|PRS|PRES|FUT|PFV|IPFV|PRF|PROG"
    "|PTCP|INF|IMP|SBJV|NEG|DEF|INDF|TOP|FOC|COP|AUX|CLF|COMP|DECL|POSS|REFL|CAUS|PASS|APPL|ASP"
)
_GRAMMATICAL = re.compile(rf"(?<=\w[-.=:])(?:{_LABEL}|[123]?[MFN]\b(?!\.))(?![a-z])|\b[123](?:SG|PL|DU)\b")
_LOOSELY_GRAMMATICAL = re.compile(rf"(?i:\w[-.=:](?:{_LABEL})\b)|\b(?:{_LABEL})\b")
_SMALL_LABEL = re.compile(r"\w[-.=](?:[123]?(?:sg|pl)|nom|acc|dat|erg|pst|prs|ptcp)\b")
_QUOTED = re.compile(r"(?:(?i:intended|lit\.?|literally):? ?)?[‘'`“\"„‚«].*[’'”\"“‘»]\.?(?: ?[(\[].*[)\]])?")
_HEADING = re.compile(
    r"[A-Z][\w'’-]+(?: [A-Z][\w'’-]+){0,2} ?(?:[(\[].*[)\]])?:?"
)  # the language, and perhaps the source
_LOOKAHEAD = 12


@dataclass(frozen=True)
class Example:
    line: int | None
    text: str
    glosses: tuple[str, ...] = ()
    """One for each string between the text's spaces, number and punctuation aside, if the two lines agree."""
    translation: str = ""
    heading: str = ""
    fault: str = ""
    """Why it cannot be read."""
    id: str = ""
    comments: tuple[str, ...] = ()


def glossed_chunks(text: str) -> list[re.Match[str]]:
    """The strings of a line that have a gloss under them."""
    chunks = re.compile("[^ ]+").finditer(text, len(opening_of(text)))
    return [chunk for chunk in chunks if not looks_like_punctuation(chunk[0]) and not re.fullmatch(r"\[\S*P", chunk[0])]


def gather(lines: Iterable[Example]) -> Iterator[Example]:
    """Join the lines that make one example. Others pass as they are."""
    lines = _without_blanks(lines)
    ahead: list[Example] = []
    while ahead := ahead + list(itertools.islice(lines, _LOOKAHEAD - len(ahead))):
        example, used = _first_example(ahead)
        yield example
        del ahead[:used]


def _without_blanks(lines: Iterable[Example]) -> Iterator[Example]:
    """Pasting often puts blank lines inside an example. An indent after one starts a paragraph, so it goes."""
    follows_blank = False
    for line in lines:
        is_blank = not line.text.strip() and not line.fault
        if not is_blank:
            yield replace(line, text=line.text.lstrip()) if follows_blank else line
        follows_blank = is_blank


def _first_example(ahead: list[Example]) -> tuple[Example, int]:
    # An overlong line is for the reader to refuse, and joins no other.
    texts = [_clean(line.text) for line in itertools.takewhile(lambda it: len(it.text) <= MAX_LINE_CHARACTERS, ahead)]
    if not texts or not texts[0]:
        return ahead[0], 1
    if number_of(texts[0]) == texts[0]:
        below = next((place for place in range(1, len(texts)) if texts[place]), None)
        if below is None or _has_same_rank(texts[0], texts[below]):
            return ahead[0], 1
        example, used = _first_example(
            [replace(ahead[below], text=f"{texts[0]} {ahead[below].text}"), *ahead[below + 1 :]]
        )
        return example, below + used
    texts = list(itertools.takewhile(bool, texts))
    if not ahead[0].glosses and (found := _interlinear(ahead, texts)):
        return found
    if len(texts) > 2 and (number := number_of(texts[0])) and _HEADING.fullmatch(texts[0], len(number)):
        example, used = _first_example(ahead[1:])
        if example.glosses and not _has_same_rank(number, example.text):
            return replace(example, text=number + example.text, heading=texts[0][len(number) :]), used + 1
    return ahead[0], 1


@functools.lru_cache(maxsize=2 * _LOOKAHEAD)
def _clean(text: str) -> str:
    return visible(text)


def _has_same_rank(number: str, line: str) -> bool:
    """Whether the next line has a number of the same rank, and so is another example."""
    shapes = [re.sub("[a-z]+", "a", re.sub(r"\d+", "1", text)).split()[:1] for text in (number, number_of(line))]
    return shapes[0] == shapes[1]


def _interlinear(ahead: list[Example], texts: list[str]) -> tuple[Example, int] | None:
    sources: list[str] = []
    glosses: list[str] = []
    # The sentence may stand first in its own spelling or script, above the line that is cut into morphemes.
    used = int(len(texts) > 2 and _is_spelt_out(texts[0], texts[1]) and _is_gloss(texts[1:], ahead[2].text))
    spelt = texts[0] if used else ""
    while _is_gloss(texts[used:], ahead[used + 1].text if used + 1 < len(texts) else ""):
        sources.append(texts[used])
        glosses += [chunk[0] for chunk in glossed_chunks(texts[used + 1])]
        used += 2
        # A long example wraps into further pairs of lines.
        if ends_sentence(sources[-1]) or used == len(texts) or number_of(texts[used]):
            break
    if not sources:
        return None
    translation = ""
    if used < len(texts) and _is_translation(texts[used], ahead[used].text, texts[used:]):
        translation, used = texts[used], used + 1
    source = " ".join(sources)
    if spelt and _letters(spelt) != _letters(source):
        source = spelt
    elif spelt:
        source = opening_of(spelt) + source
    return Example(ahead[0].line, source, tuple(glosses), translation), used


def _letters(text: str) -> str:
    return re.sub(r"[\W_Ø]", "", text[len(opening_of(text)) :]).lower()


def _is_spelt_out(first: str, second: str) -> bool:
    other_script = not re.search("[a-zA-Z]", _letters(first)) and bool(re.search("[a-z]", second))
    is_cut = _letters(first) == _letters(second) and first != second
    return bool(_letters(first)) and not number_of(second) and (other_script or is_cut)


def _is_gloss(texts: list[str], raw: str) -> bool:
    """Whether the second of these lines glosses the first. It takes two signs, as prose can show any one."""
    if len(texts) < 2 or number_of(texts[1]) or _QUOTED.fullmatch(texts[1]) or _GRAMMATICAL.search(texts[0]):
        return False
    source, gloss = texts[:2]
    is_aligned = len(glossed_chunks(source)) == len(glossed_chunks(gloss)) > 0
    is_translated = len(texts) > 2 and bool(_QUOTED.fullmatch(texts[2]))
    if _GRAMMATICAL.search(gloss) and not ends_sentence(gloss):
        return is_aligned or is_translated
    if not is_aligned:
        return False
    if not is_translated:  # small capitals come out of a PDF as lower case
        return bool(_SMALL_LABEL.search(gloss) and re.search(r"\w[-=]\w", source) and not ends_sentence(gloss))
    is_set_apart = bool(number_of(source) or raw[:1].isspace() or ends_sentence(source)) and not ends_sentence(gloss)
    return is_set_apart or bool(_LOOSELY_GRAMMATICAL.search(gloss))


def _is_translation(text: str, raw: str, rest: list[str]) -> bool:
    is_indented = raw[:1].isspace() and not opening_of(text) and not _is_gloss(rest, "")
    return is_indented or bool(_QUOTED.fullmatch(text))
