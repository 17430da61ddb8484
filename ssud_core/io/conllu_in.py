"""Reading CoNLL-U, CoNLL-U Plus and CoNLL-X, a sentence at a time.

The `conllu` package drops free-text and repeated comments and rewrites MISC, so the raw lines are
kept here.
"""

import re
from collections.abc import Iterable, Iterator

from ssud_core.base.settings import MAX_LINE_CHARACTERS, MAX_SENTENCE_LINES
from ssud_core.base.wording import counted
from ssud_core.errors import InputError, excerpt
from ssud_core.io.characters import NO_BREAK, without_colours
from ssud_core.sentence import UPOS, Range, Sentence, Word

COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
SENT_ID = re.compile(r"#\s*sent_id\s*=\s*(.*)")
TEXT = re.compile(r"#\s*text\s*=\s*(.*)")
_GLOBAL_COLUMNS = re.compile(r"#\s*global\.columns\s*=(.*)")
_ID = re.compile(r"([0-9]{1,6})(?:([-.])([0-9]{1,6}))?")
_NUMBER = re.compile("[0-9]{1,6}")
_SPACES = re.compile(rf"\s{{2,}}|[^\S{NO_BREAK}]")
_PENN_PUNCTUATION = frozenset([".", ",", ":", "``", "''", "-LRB-", "-RRB-", "HYPH"])

Line = tuple[int, str]


def read_conllu(lines: Iterable[Line]) -> Iterator[Sentence | InputError]:
    """Sentences in order. A broken one is yielded as its error, so that the rest go on."""
    columns: tuple[str, ...] = COLUMNS
    comments: list[str] = []
    for block, is_open in _blocks(lines):
        rows = []
        for number, line in block:
            if declared := _GLOBAL_COLUMNS.match(line):
                columns = tuple(declared[1].upper().split())
                if not {"ID", "FORM"} <= set(columns):
                    raise InputError("global.columns must name an ID and a FORM column.", number)
            elif line.startswith("#") and len(line) <= MAX_LINE_CHARACTERS:
                if len(comments) < MAX_SENTENCE_LINES:
                    comments.append(line)
            else:
                rows.append((number, line))
        if rows:  # comments that stand alone stay with the next sentence
            try:
                yield _whole(_sentence(rows, comments, columns), is_open)
            except InputError as error:
                yield error
            comments = []
        elif is_open and any(SENT_ID.match(line) or TEXT.match(line) for _, line in block):
            yield InputError("The file is cut off: its last sentence has comments and no words.", block[0][0])


def _whole(sentence: Sentence, is_open: bool) -> Sentence:
    """Refuse a sentence that lacks its last words. `is_open`: the file ends here, with no blank line."""
    text = next((found[1] for comment in sentence.comments if (found := TEXT.match(comment))), "")
    promised, given = ("".join(part.split()) for part in (text, sentence.text))
    lacks_text = promised != given and promised.startswith(given)
    lacks_heads = any(_NUMBER.fullmatch(word.head) and int(word.head) > len(sentence) for word in sentence.words)
    # Within a file either sign alone may be a slip of the annotator's.
    if (lacks_text or lacks_heads) if is_open else (lacks_text and lacks_heads):
        sign = "its text goes on" if lacks_text else "a head points further"
        raise InputError(
            f"Sentence {sentence.id} is cut off: it stops at {excerpt(sentence.forms[-1])}, and {sign}. "
            "Copy or download the file again.",
            sentence.line,
        )
    if is_open and not text and not sentence.words[-1].is_punctuation:
        return sentence.with_notes("The file ends with neither punctuation nor a blank line, so it may be cut off.")
    return sentence


def _blocks(lines: Iterable[Line]) -> Iterator[tuple[list[Line], bool]]:
    """Split at blank lines, and where a sentence starts although the blank line was lost. True marks the last."""
    block: list[Line] = []
    has_word = False
    for number, raw in lines:
        raw = raw.removeprefix("\ufeff")  # files that were joined each bring a byte-order mark
        line = without_colours(raw).strip() if len(raw) <= MAX_LINE_CHARACTERS else raw
        if not line or (has_word and re.match(r"1(-\d+)?\s|#\s*(sent_id|text|newdoc|newpar)\b", line)):
            yield block, False
            block, has_word = [], False
        if line and len(block) <= MAX_SENTENCE_LINES:
            block.append((number, line))
            has_word = has_word or bool(re.match(r"\d+\s", line))
    yield block, True


def _cells(line: str, number: int, columns: tuple[str, ...]) -> dict[str, str]:
    if len(line) > MAX_LINE_CHARACTERS:
        raise InputError(f"A line may have up to {MAX_LINE_CHARACTERS:,} characters.", number)
    # A web page turns tabs into spaces. Wide gaps are tried first, as a form may hold one space.
    splits = [line.split("\t")] if "\t" in line else [re.split(r"\s{2,}", line), _SPACES.split(line), line.split()]
    for cells in splits:
        if len(cells) == len(columns):
            found = {name: _SPACES.sub(" ", cell.strip()) or "_" for name, cell in zip(columns, cells, strict=True)}
            return dict.fromkeys(COLUMNS, "_") | found
    raise InputError(
        f"Found {counted(len(splits[-1]), 'column')} where {len(columns)} are expected, separated by tabs.", number
    )


def _sentence(rows: list[Line], comments: list[str], columns: tuple[str, ...]) -> Sentence:
    if len(rows) + len(comments) > MAX_SENTENCE_LINES:
        raise InputError(f"A sentence may take up to {MAX_SENTENCE_LINES:,} lines.", rows[0][0])
    words: list[Word] = []
    ranges: list[Range] = []
    notes = []
    if extra := [name for name in columns if name not in COLUMNS]:
        notes.append(f"Columns that plain CoNLL-U lacks are not kept in the output: {', '.join(extra)}.")
    for number, line in rows:
        cells = _cells(line, number, columns)
        parts = _ID.fullmatch(cells["ID"])
        if parts and parts[2] == ".":
            continue  # an empty node belongs to the enhanced graph, which a new tree replaces
        if not parts or int(parts[1]) != len(words) + 1:
            raise InputError(f"Expected word number {len(words) + 1}, found {excerpt(cells['ID'])}.", number)
        if parts[2]:
            token = Range(len(words), int(parts[3]) - 1, tuple(cells[name] for name in COLUMNS))
            if token.last <= token.first or (ranges and ranges[-1].last >= token.first):
                raise InputError(f"The range {cells['ID']} is empty or overlaps another.", number)
            ranges.append(token)
            continue
        if cells["UPOS"].upper() not in (*UPOS, "_"):
            notes.append("Some tags in the UPOS column are not universal tags, so those words are tagged afresh.")
        words.append(_word(cells))
    if not words or (ranges and ranges[-1].last >= len(words)):
        raise InputError("The sentence ends before its words do.", rows[-1][0])
    if _are_withheld(words):
        raise InputError(
            'The words are missing: each is "_", as licensed corpora ship them. Put them back with the script '
            "that comes with the treebank.",
            rows[0][0],
        )
    name = next((found[1] for comment in comments if (found := SENT_ID.match(comment))), "")
    return Sentence(tuple(words), name, tuple(comments), tuple(ranges), line=rows[0][0]).with_notes(*notes)


def _are_withheld(words: list[Word]) -> bool:
    """Some corpora leave the punctuation in. A lone "_" that is tagged as a mark is a real word."""
    blanks = [word for word in words if word.form == "_"]
    if any(word.form != "_" and not word.is_punctuation for word in words):
        return False
    return any(word.upos not in ("PUNCT", "SYM") for word in blanks)


def _word(cells: dict[str, str]) -> Word:
    tag, xpos = cells["UPOS"], cells["XPOS"]
    upos = tag.upper() if tag.upper() in UPOS else None
    if upos is None:
        xpos = tag if xpos == "_" else xpos
        upos = "PUNCT" if xpos in _PENN_PUNCTUATION else None
    # The last two columns of CoNLL-X are a projective head and its label, not DEPS and MISC.
    misc = "_" if cells["DEPS"].isdecimal() else cells["MISC"]
    return Word(cells["FORM"], upos, cells["LEMMA"], xpos, cells["FEATS"], cells["HEAD"], cells["DEPREL"], misc)
