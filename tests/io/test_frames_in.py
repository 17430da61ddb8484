import pytest

from ssud_core import SSUDError
from ssud_core.io.frames_in import read_frames
from ssud_core.io.word_lists import checked_list, split_list

BASE = "It _ here."


@pytest.mark.parametrize(
    ("frame", "word", "text", "slot"),
    [
        ("There _ to be a problem.", "seems", "There seems to be a problem.", " seems"),
        ("(1) b. *There ____ to be a problem", "seems", "There seems to be a problem.", " seems"),
        ("_ sleeps.", "he", "He sleeps.", "He"),
        ("She _ed it", "walk", "She walked it.", " walked"),
        ("Who_i did she _ t_i?", "give up", "Who did she give up?", " give up"),
        ("She saw [the _].", "dog", "She saw the dog.", " dog"),
        ("The _’s tail\u00a0wags!", "dog", "The dog's tail wags!", " dog"),
    ],
)
def test_a_frame_as_it_is_typed(frame, word, text, slot):
    passage = read_frames([BASE, frame], "en")[1].filled(word)
    assert (passage.text, passage.text[passage.ends[0] : passage.ends[1]]) == (text, slot)


def test_a_blank_in_a_script_with_no_spaces():
    passage = read_frames([BASE, "我_了苹果"], "zh")[1].filled("吃")
    assert (passage.text, passage.ends) == ("我吃了苹果。", (1, 2, 6))


@pytest.mark.parametrize(
    ("frames", "why"),
    [
        ([BASE, "It is here."], "has 0 blanks"),
        ([BASE, "_ _ here."], "has 2 blanks"),
        ([BASE, BASE, " "], "two different frames"),
        ([f"It _ {n}." for n in range(13)], "up to 12 frames"),
        ([BASE, "_" + " a" * 101], "up to 200 characters"),
    ],
)
def test_frames_that_are_refused(frames, why):
    with pytest.raises(SSUDError, match=why):
        read_frames(frames, "en")


def test_a_list_as_it_is_typed_or_pasted():
    typed = "\ufeffseems,  turned   out;tried\r\nseems\t吃、喝,\n"
    assert checked_list(split_list(typed), "words", 5) == ("seems", "turned out", "tried", "吃", "喝")
