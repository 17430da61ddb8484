"""Frames as linguists type them."""

import re
from collections.abc import Iterable

from ssud_core.base.wording import counted
from ssud_core.errors import InputError, excerpt
from ssud_core.io.text import TextOptions, read_text
from ssud_core.io.typed.boundaries import ends_sentence
from ssud_core.io.word_lists import checked_list
from ssud_core.syntax.frames import Frame
from ssud_core.syntax.scripts import UNSPACED

MAX_FRAMES = 12
MAX_FRAME_CHARACTERS = 200
_BLANK = re.compile(rf"(?:(?<![\w\]])|(?<={UNSPACED.pattern}))[_＿]+(?![_＿{{]|[i-n]\b)")
"""An underscore on a word, or with an index, is notation."""
_STAND_IN = "Qslotq"
_FILLED = re.compile(rf"(.*){_STAND_IN}((?:(?!{UNSPACED.pattern})\w)*)(.*)")


def read_frames(lines: Iterable[str], lang: str) -> list[Frame]:
    typed = checked_list(lines, "frames", MAX_FRAMES, MAX_FRAME_CHARACTERS)
    if len(typed) < 2:
        raise InputError("Give two different frames or more. The first is the base that the others are compared with.")
    return [_frame(line, lang) for line in typed]


def _frame(typed: str, lang: str) -> Frame:
    """Numbers, stars and other notation are set aside. With no full stop, a model would expect one in the blank."""
    marked, blanks = _BLANK.subn(_STAND_IN, typed)
    if blanks != 1:
        raise InputError(f"A frame needs one blank, typed as _, and {excerpt(typed)} has {counted(blanks, 'blank')}.")
    [sentence] = read_text(marked, lang=lang, one_per_line=True, options=TextOptions(spaces=True))
    text = " ".join(sentence.readings)
    if sentence.brackets:
        text = " ".join(re.sub(r"[\[\]]", "", text).split())
    if not ends_sentence(text):
        text += "。" if lang in ("zh", "ja") else "."
    parts = _FILLED.fullmatch(text)
    if parts is None:
        raise InputError(f"The blank of {excerpt(typed)} is in a part that is set aside as notation. Move it.")
    return Frame(typed, *parts.groups())
