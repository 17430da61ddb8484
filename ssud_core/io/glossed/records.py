"""One glossed sentence as any of the formats gives it, and the `Sentence` that is made of it."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from ssud_core.base.settings import MAX_LINE_CHARACTERS
from ssud_core.errors import InputError
from ssud_core.io.characters import straight, visible
from ssud_core.io.language_guess import other_language
from ssud_core.io.typed.corrections import misc_column
from ssud_core.io.typed.glosses import BREAKS, MORPHEME_BREAK, count_breaks, joined, spelling
from ssud_core.io.typed.spacy_rules import short_code
from ssud_core.io.typed.words import split_at_spaces, split_words
from ssud_core.sentence import Sentence, Word, looks_like_punctuation
from ssud_core.syntax.scripts import UNSPACED

NO_GLOSS = "***"
"""What Toolbox and FLEx show for a morpheme that has none."""
TOO_LONG = f"A record may have up to {MAX_LINE_CHARACTERS:,} characters of text. Break this one up."
_ENGLISH = ("en", "eng", "english", "stan1293")
# A single "?" on a word is left alone: many orthographies write the glottal stop so.
_JUDGEMENT = re.compile(r"\?*[*#][*?#]*|\?\?+|\?$")
_GUESSED_FROM = 50


@dataclass(frozen=True)
class GlossedWord:
    text: str
    gloss: str = ""
    morphemes: str = ""
    word_gloss: str = ""
    """The gloss of the whole word, where `gloss` goes morpheme by morpheme."""
    spaced: bool = True


@dataclass(frozen=True, kw_only=True)
class GlossedRecord:
    line: int | None
    id: str
    words: Sequence[GlossedWord]
    translations: Sequence[tuple[str, str]] = ()
    """Each with its language, as the file names that: "" if unknown."""
    comments: Sequence[tuple[str, str]] = ()
    notes: Sequence[str] = ()
    is_split: bool = False
    """Whether `words` are final. If not, they are the strings between spaces, with punctuation on them."""
    is_segmented: bool = False
    """Whether the hyphens in the text are morpheme breaks, and no part of its spelling."""


def is_english(language: str) -> bool:
    return re.split("[-_]", language.lower())[0] in _ENGLISH


def presumed_language(translations: Iterable[str]) -> str:
    """For a file that does not say what its translations are in: English, unless they plainly are not."""
    sample = " ".join(text[:200] for text in itertools.islice(filter(None, translations), _GUESSED_FROM))
    return "" if sample and other_language(sample, "en") else "en"


def is_infix(part: str) -> bool:
    return len(part) > 2 and part[0] in BREAKS and part[-1] in BREAKS


def one_word(parts: Iterable[str], between: str = "-") -> str:
    """A word's morphemes or glosses, joined. An infix is listed beside its stem, where its outer break ties nothing."""
    listed = list(filter(None, parts))
    for at, part in enumerate(listed):
        if is_infix(part):
            is_tied = at + 1 < len(listed) and listed[at + 1][0] not in BREAKS
            listed[at] = (part[0] if at else "") + part[1:-1] + (part[-1] if is_tied else "")
    return joined(listed, between)


def mirrors_its_gloss(words: Sequence[GlossedWord]) -> bool:
    """Whether the text itself is cut into morphemes: each word has as many breaks as its gloss."""
    return any(word.gloss for word in words) and all(
        count_breaks(word.text) == count_breaks(word.gloss) for word in words if word.gloss
    )


def sentences_of(
    records: Iterable[GlossedRecord | InputError], *, lang: str, spaces: bool, notation: bool
) -> Iterator[Sentence | InputError]:
    for record in records:
        if isinstance(record, InputError):
            yield record
            continue
        try:
            yield _sentence(record, short_code(lang), spaces, notation)
        except InputError as error:
            yield InputError(str(error), record.line)


def _sentence(record: GlossedRecord, lang: str, spaces: bool, notation: bool) -> Sentence:
    if sum(len(word.text) + 1 for word in record.words) > MAX_LINE_CHARACTERS:
        raise InputError(TOO_LONG)
    units = [replace(word, text=text) for word in record.words if (text := visible(word.text, keep_no_break=True))]
    typed, judgement = _text(units), ""
    if notation and units and (found := _JUDGEMENT.match(units[0].text)):
        judgement, units[0] = found[0], replace(units[0], text=units[0].text[found.end() :].lstrip())
    if notation and record.is_segmented:
        units = list(map(_without_breaks, units))
    units = [unit for unit in units if unit.text]
    if not units:
        raise InputError("This record has no word for the model to read.")
    if not record.is_split and not spaces:
        units = [part for unit in units for part in _split(unit, lang, is_alone=len(units) == 1)]
    words = [_word(unit, is_last=unit is units[-1]) for unit in units]
    words[0] = replace(words[0], before=judgement)
    comments = ((name, visible(value)) for name, value in (*_translations(record), *record.comments))
    return Sentence(
        tuple(words),
        id=re.sub(r"[ /]+", "_", visible(record.id)),
        comments=tuple(f"# {name} = {value}" for name, value in comments if value),
        typed=None if typed == _text(units) else typed,
        line=record.line,
        interlinear=True,
    ).with_notes(*record.notes)


def _text(units: Sequence[GlossedWord]) -> str:
    return "".join(f"{unit.text} " if unit.spaced else unit.text for unit in units).strip()


def _without_breaks(unit: GlossedWord) -> GlossedWord:
    """A name that is its own gloss keeps its hyphen."""
    bare = visible(MORPHEME_BREAK.sub("", unit.text))
    if bare == unit.text or not unit.gloss or spelling(unit.text) == spelling(unit.gloss):
        return unit
    return replace(unit, text=bare, morphemes=unit.morphemes or unit.text)


def _split(unit: GlossedWord, lang: str, *, is_alone: bool) -> list[GlossedWord]:
    """Punctuation goes apart. Only a text that has neither spaces nor a gloss takes the language's rules."""
    text = straight(unit.text)
    if is_alone and not unit.gloss and UNSPACED.search(text):
        spans = split_words(text, lang)
    else:
        spans = split_at_spaces(text, punctuation_apart=True)
    parts = [GlossedWord(unit.text[start:stop], spaced=unit.spaced and stop == len(text)) for start, stop in spans]
    for place, part in enumerate(parts):
        if not looks_like_punctuation(part.text):
            parts[place] = replace(unit, text=part.text, spaced=part.spaced)
            break
    return parts


def _word(unit: GlossedWord, *, is_last: bool) -> Word:
    gloss, morphemes, word_gloss = map(visible, (unit.gloss, unit.morphemes, unit.word_gloss))
    misc = misc_column(
        gloss if gloss.strip("*-= ") else "",
        unit.spaced or is_last,
        MSeg=morphemes.strip(".,;! ") if count_breaks(morphemes) else "",
        WordGloss="" if word_gloss == gloss else word_gloss,
    )
    return Word(unit.text, misc=misc, read_as=straight(unit.text))


def _translations(record: GlossedRecord) -> list[tuple[str, str]]:
    """As comments. Only the first in each language is named after it."""
    comments: list[tuple[str, str]] = []
    for language, written in record.translations:
        name = _translation_name(language)
        if text := _unquoted(visible(written)):
            comments.append(("translation" if name in dict(comments) else name, text))
    return comments


def _translation_name(language: str) -> str:
    """CoNLL-U names a translation by an ISO 639 code, which a Glottocode or a table's own key is not."""
    if is_english(language):
        return "text_en"
    code = re.fullmatch(r"([a-z]{2,3})(?:-.+)?", language.lower())
    return f"text_{code[1]}" if code else "translation"


def _unquoted(translation: str) -> str:
    """The figure adds quotation marks of its own."""
    return re.sub(r"^[‘'`]([^‘`]+)[’']$", r"\1", translation).strip()
