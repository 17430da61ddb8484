"""From typed text to sentences of words."""

import bisect
import itertools
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from ssud_core.base.settings import MAX_LINE_CHARACTERS
from ssud_core.base.wording import listed
from ssud_core.errors import InputError, excerpt
from ssud_core.io.characters import straight, visible
from ssud_core.io.glossed.records import sentences_of
from ssud_core.io.glossed.toolbox import is_toolbox, read_toolbox
from ssud_core.io.typed.boundaries import sentence_starts
from ssud_core.io.typed.carrying import with_glosses_after_edit
from ssud_core.io.typed.corrections import misc_column, with_words
from ssud_core.io.typed.examples import Example, gather, glossed_chunks
from ssud_core.io.typed.glosses import MORPHEME_BREAK, UNPLACED, certain_glosses, count_breaks, spelling
from ssud_core.io.typed.linger import from_linger, is_linger
from ssud_core.io.typed.notation import Notation, Role, find_notation, no_notation, opening_of
from ssud_core.io.typed.spacy_rules import short_code
from ssud_core.io.typed.tex_examples import from_tex
from ssud_core.io.typed.words import CHINESE, split_at_spaces, split_words
from ssud_core.sentence import Sentence, Word, looks_like_punctuation
from ssud_core.syntax.scripts import HAN, KANA, UNSPACED

__all__ = [
    "SAMPLE_LINES",
    "USUAL",
    "TextOptions",
    "has_records",
    "read_edited",
    "read_lines",
    "read_paste",
    "read_text",
    "variants_of",
    "with_words",
]

SAMPLE_LINES = 50
"""The kind of a text is told from so many lines at its start."""
_LONG_HAN_OR_KANA_RUN = re.compile(f"[{HAN}{KANA}]{{7}}")
_EMPTY = "There is no sentence to parse: the text is empty."


@dataclass(frozen=True, kw_only=True)
class TextOptions:
    """How typed text is read. Neither option touches CoNLL-U."""

    spaces: bool = False
    """The strings between spaces are the words, with any punctuation that is on them."""
    notation: bool = True
    """Numbers, judgements, indices, traces and glosses are set aside. If not, all of the text is words."""


USUAL = TextOptions()


@dataclass(frozen=True)
class _Token:
    start: int
    stop: int
    """Where it stands in the line, notation included."""
    form: str
    spaced: bool
    gloss: str = ""


def read_lines(
    lines: Iterable[tuple[int | None, str]],
    *,
    lang: str = "en",
    one_per_line: bool = False,
    options: TextOptions = USUAL,
) -> Iterator[Sentence | InputError]:
    """A line break always ends a sentence. A line that cannot be read is yielded as its error."""
    lines, ahead = itertools.tee(lines)
    start = _start(text for _, text in ahead)
    del ahead  # or it would hold on to every line
    if is_toolbox(start):
        yield from sentences_of(read_toolbox(lines), lang=lang, spaces=options.spaces, notation=options.notation)
        return
    examples: Iterable[Example] = itertools.starmap(Example, lines)
    if is_linger(start):
        examples = from_linger(lines)
    elif options.notation:
        examples = gather(from_tex(examples))
    for example in examples:
        try:
            yield from _named(_read(example, short_code(lang), one_per_line, options), example)
        except InputError as error:
            yield InputError(str(error), example.line)


def has_records(lines: Iterable[str]) -> bool:
    """Whether they are Toolbox's or Linger's, in which not every line is a sentence."""
    start = _start(lines)
    return is_toolbox(start) or is_linger(start)


def _start(lines: Iterable[str]) -> list[str]:
    return [line[:2000] for line in itertools.islice(lines, SAMPLE_LINES) if line.strip()]


def read_text(
    text: str, *, lang: str = "en", one_per_line: bool = False, options: TextOptions = USUAL
) -> list[Sentence]:
    """The sentences of a short text: at least one, or an error."""
    sentences, problems = read_paste(text, lang=lang, one_per_line=one_per_line, options=options)
    if problems:
        raise InputError(problems[0])
    return sentences


def read_paste(
    text: str, *, lang: str = "en", one_per_line: bool = False, options: TextOptions = USUAL
) -> tuple[list[Sentence], list[str]]:
    """The sentences that can be read, at least one, and a message for each line that cannot."""
    lines = ((None, line) for line in re.split(r"\r\n?|\n", text))
    items = list(read_lines(lines, lang=lang, one_per_line=one_per_line, options=options))
    sentences = [item for item in items if isinstance(item, Sentence)]
    problems = [str(item) for item in items if isinstance(item, InputError)]
    if not sentences:
        raise InputError(problems[0] if problems else _EMPTY)
    return sentences, problems


def variants_of(text: str, *, options: TextOptions = USUAL) -> list[str]:
    """The further sentences that optional words and choices in a text stand for."""
    lines = text.splitlines() if options.notation and not has_records(text.splitlines()) else []
    return [other for line in lines for _, other in find_notation(visible(line)).variants]


def read_edited(text: str, original: Sentence, *, lang: str = "en", options: TextOptions = USUAL) -> Sentence:
    """One line that was made by editing a sentence. That of a glossed example is split as the example was."""
    if not original.interlinear:
        return read_text(text, lang=lang, one_per_line=True, options=options)[0]
    line = visible(text, keep_no_break=True)
    notation = find_notation(line, short_code(lang)) if options.notation else no_notation(line)
    notes = []
    if count_breaks(original.typed or "") > count_breaks(original.text):
        cut, unknown = _hyphenated_chunks(line, notation, original)
        _mark_morpheme_breaks(line, cut, notation)
        if unknown:
            notes.append(
                f"The model reads {listed([excerpt(chunk[0]) for chunk in unknown])} as typed. In a word that the "
                "example does not have, leave out the morpheme breaks."
            )
    groups = _tokens(line, notation, short_code(lang), True, options, _gloss_gives_words(line))
    if not groups:
        raise InputError(f"{excerpt(line)} has no word for the model to read.")
    edited = with_glosses_after_edit(_sentence(line, range(len(line)), groups[0], notation), original)
    if edited.translation and edited.text != original.text:
        notes.append(
            f"The translation is that of {excerpt(original.text, 80)}, and may not fit {excerpt(edited.text, 80)}."
        )
    return edited.with_notes(*notes)


def _hyphenated_chunks(
    line: str, notation: Notation, original: Sentence
) -> tuple[list[re.Match[str]], list[re.Match[str]]]:
    """Those that are the example's words cut into morphemes, and those that are not its words."""
    forms = {spelling(form): form for form in original.forms}
    cut, unknown = [], []
    for chunk in glossed_chunks(line):
        text = "".join(line[at] for at in range(*chunk.span()) if notation.roles[at] is Role.TEXT)
        if not count_breaks(text):
            continue
        if spelling(text) not in forms:
            unknown.append(chunk)
        elif not count_breaks(forms[spelling(text)]):
            cut.append(chunk)
    return cut, unknown


def _named(sentences: list[Sentence], example: Example) -> list[Sentence]:
    if not example.id:
        return sentences
    return [
        replace(sentence, id=f"{example.id}.{number}" if sentences[1:] else example.id, comments=example.comments)
        for number, sentence in enumerate(sentences, 1)
    ]


def _gloss_gives_words(line: str) -> bool:
    """A gloss line says what the words are, unless it glosses a transcription of the sentence."""
    return " " in line[len(opening_of(line)) :] or not UNSPACED.search(line)


def _read(example: Example, lang: str, one_per_line: bool, options: TextOptions) -> list[Sentence]:
    if example.fault:
        raise InputError(example.fault)
    if len(example.text) > MAX_LINE_CHARACTERS:
        raise InputError(f"A line may have up to {MAX_LINE_CHARACTERS:,} characters. Break this one up.")
    text = re.sub(r"^\s*(\d{1,3}[a-z]?)\t(?=\s*\S)", r"(\1) ", example.text) if options.notation else example.text
    line = visible(text, keep_no_break=options.spaces or bool(example.glosses))
    if not line:
        return []
    notation = find_notation(line, lang) if options.notation else no_notation(line)
    if example.glosses:
        # A name that is its own gloss keeps its hyphen.
        cut = (it for it in glossed_chunks(line) if re.sub(r"(?<=\w)[^\w'’]+$", "", it[0]) not in example.glosses)
        _mark_morpheme_breaks(line, cut, notation)
    is_glossed = bool(example.glosses) and _gloss_gives_words(line)
    groups = _tokens(line, notation, lang, one_per_line or bool(example.glosses), options, is_glossed)
    if not groups:
        raise InputError(f"{excerpt(line)} is only notation, with no word for the model to read.")
    if example.glosses:
        return [_glossed(example, line, groups[0], notation)]
    cuts = [
        0,
        *(_boundary_between(notation, left[-1], right[0]) for left, right in itertools.pairwise(groups)),
        len(line),
    ]
    sentences = [
        replace(_sentence(line, range(*extent), tokens, notation), line=example.line)
        for tokens, extent in zip(groups, itertools.pairwise(cuts), strict=True)
    ]
    if lang not in (*CHINESE, "ja") and not options.spaces and _LONG_HAN_OR_KANA_RUN.search(line):
        note = "Chinese and Japanese are split into words only if that language is chosen (--lang zh or ja)."
        return [sentence.with_notes(note) for sentence in sentences]
    return sentences


def _tokens(
    line: str, notation: Notation, lang: str, is_one_sentence: bool, options: TextOptions, is_glossed: bool
) -> list[list[_Token]]:
    """The words of each sentence in the line."""
    places = [place for place, role in enumerate(notation.roles) if role is Role.TEXT]
    text = "".join(line[place] for place in places)
    starts = [0] if is_one_sentence else sentence_starts(text, lang)
    if options.spaces:
        starts = [start for start in starts if not text[start - 1 : start].strip()]
    groups = []
    for first, end in itertools.pairwise([*starts, len(text)]):
        part = straight(text[first:end])
        if options.spaces or is_glossed:
            spans = split_at_spaces(part, punctuation_apart=not options.spaces)
        else:
            spans = split_words(part, lang)
        groups.append([_token(text, places, first + start, first + stop) for start, stop in spans])
    return list(filter(None, groups))


def _token(text: str, places: list[int], start: int, stop: int) -> _Token:
    # Notation can have kept an accent apart from a letter, and CoNLL-U must stay composed.
    spaced = not text[stop : stop + 1].strip() or not unicodedata.is_normalized("NFC", text[start : stop + 4])
    return _Token(places[start], places[stop - 1] + 1, unicodedata.normalize("NFC", text[start:stop]), spaced)


def _boundary_between(notation: Notation, token: _Token, following: _Token) -> int:
    """What stands between two words goes to the first, up to where notation for the second begins."""
    gap = range(token.stop, following.start)
    return next((place for place in gap if notation.roles[place] is Role.BEFORE), following.start)


def _sentence(line: str, extent: range, tokens: list[_Token], notation: Notation) -> Sentence:
    cuts = [extent.start, *(_boundary_between(notation, *pair) for pair in itertools.pairwise(tokens)), extent.stop]
    words = tuple(
        Word(
            token.form,
            misc=misc_column(token.gloss, token.spaced or token is tokens[-1]),
            read_as=straight(token.form),
            before=line[start : token.start].lstrip(),
            after=line[token.stop : stop].rstrip(),
        )
        for token, (start, stop) in zip(tokens, itertools.pairwise(cuts), strict=True)
    )
    typed = line[extent.start : extent.stop].strip() if notation.has_any(extent.start, extent.stop) else None
    sentence = Sentence(words, typed=typed, brackets=_brackets(tokens, extent, notation))
    if others := [excerpt(other, 120) for place, other in notation.variants if place in extent]:
        starred = (found[1] for word in words if (found := re.search(r"\(([*∗?#%]+)$", word.before)))
        sentence = sentence.with_notes(
            "This line stands for more than one sentence. The model read "
            f"{excerpt(next(starred, '') + sentence.text, 120)}, and not {' or '.join(others[:3])}."
        )
    if doubts := dict.fromkeys(excerpt(doubt) for place, doubt in sorted(notation.maybe_words) if place in extent):
        sentence = sentence.with_notes(
            f"Set aside as notation: {', '.join(list(doubts)[:5])}. To have the model read it, turn notation off "
            "(--no-notation)."
        )
    return sentence


def _brackets(tokens: list[_Token], extent: range, notation: Notation) -> tuple[tuple[int, int], ...]:
    """Brackets that are words themselves are left out at either end of a span."""
    inner = [position for position, token in enumerate(tokens) if token.form not in ("[", "]")]
    starts, stops = [tokens[at].start for at in inner], [tokens[at].stop for at in inner]
    spans = set()
    for left, right in notation.brackets:
        first, last = bisect.bisect_right(stops, left + 1), bisect.bisect_left(starts, right) - 1
        if left in extent and first <= last:
            spans.add((inner[first], inner[last]))
    return tuple(sorted(spans, key=lambda span: (span[0], -span[1])))


def _mark_morpheme_breaks(line: str, chunks: Iterable[re.Match[str]], notation: Notation) -> None:
    for chunk in chunks:
        for found in MORPHEME_BREAK.finditer(line, *chunk.span()):
            notation.mark(found.span(), Role.BEFORE if found.start() == chunk.start() else Role.AFTER)


def _glossed(example: Example, line: str, tokens: list[_Token], notation: Notation) -> Sentence:
    chunks = glossed_chunks(line)
    # A trace may or may not have been given a gloss.
    spoken = [chunk for chunk in chunks if Role.TEXT in notation.roles[chunk.start() : chunk.end()]]
    chunks = chunks if len(chunks) == len(example.glosses) else spoken
    comments = {"heading": example.heading, "text_en": _unquoted(visible(example.translation))}
    glosses, notes = list(example.glosses), []
    if len(chunks) != len(glosses):
        comments["gloss"] = visible(" ".join(glosses))
        glosses, notes = certain_glosses([chunk[0] for chunk in chunks], glosses), [UNPLACED]
    for chunk, gloss in zip(chunks, glosses, strict=True):
        for position, token in enumerate(tokens):
            if chunk.start() <= token.start < chunk.end() and not looks_like_punctuation(token.form):
                tokens[position] = replace(token, gloss=visible(gloss))
                break
    sentence = _sentence(line, range(len(line)), tokens, notation)
    kept = tuple(f"# {name} = {value}" for name, value in comments.items() if value)
    return replace(sentence, comments=kept, line=example.line, interlinear=True).with_notes(*notes)


def _unquoted(translation: str) -> str:
    """A remark such as "Intended:" or a source may stand outside the quotes."""
    return re.sub(r"^([\w.]+:? )?[‘'`“\"„‚«]+ ?(.+?) ?[’'”\"“‘»]+(\.?(?: ?[(\[].*)?)$", r"\1\2\3", translation)
