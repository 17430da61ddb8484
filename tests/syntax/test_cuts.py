"""How cuts are written, which words they name, and their matched controls."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ssud_core import Sentence, SSUDError
from ssud_core.base.models import brief_names
from ssud_core.base.settings import Settings
from ssud_core.io.named_words import end_of_cut
from ssud_core.methods.intervention_statement import intervention_statements
from ssud_core.syntax.cuts import WordCut, matched_control

SENTENCE = Sentence.from_words("The pilot , near the 3 doctors is tired today .".split())


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        (" 6 : 2 ", "6:2"),
        ("6:2;6:2; 7:1-2 @ 9, 8-10 ;", "6:2; 7:1-2@8-10,9"),
        ("main  verb:first:noun phrase:last@2..4", "main verb:first:noun phrase:last@2,3,4"),
        ("verb:last", "verb:last"),
    ],
)
def test_a_cut_has_one_spelling(typed, kept):
    assert Settings(cut=typed).cut == Settings(cut=kept).cut == kept


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        *((typed, "is not a cut") for typed in ("6", "6:", ":2", "6:2:1", "6:2,7:1", "6:2@")),
        *((typed, "names no attention heads") for typed in ("6:2@x1", "6:2@4..2")),
        ("3:3", "the same two ends"),
    ],
)
def test_a_cut_that_cannot_be_read(typed, cause):
    with pytest.raises(SSUDError, match=cause):
        Settings(cut=typed)


def test_a_slash_in_a_region_is_no_folder():
    label = Settings(model="gpt2", cut="verb/aux:subject").reader.label
    assert brief_names([label]) == {label: "gpt2 (cut verb/aux:subject)"}


@pytest.mark.parametrize(
    ("name", "positions"),
    [
        ("3", (2,)),
        ("1-2", (0, 1)),
        ("Pilot", (1,)),
        ("*", tuple(range(11))),
        ("Subject", (0, 1, 2)),
        ("subject:last", (1,)),
        ("attractor", (6,)),
        ("empty", ()),
    ],
)
def test_the_words_that_a_name_means(name, positions):
    names = (("subject", "#1-#3"), ("attractor", "doctors"), ("empty", ""))
    assert end_of_cut(replace(SENTENCE, names=names), name) == positions


def test_numbers_count_regions_where_there_are_some():
    sentence = replace(SENTENCE, names=(("1", "#1-#2"), ("2", "#3-#7"), ("3", ""), ("4", "#8-#11")))
    found = [end_of_cut(sentence, name) for name in ("1", "1-3", "3", "#3", "#2-4")]
    assert found == [(0, 1), tuple(range(7)), (), (2,), (1, 2, 3)]
    for name in ("7", "2-7"):
        with pytest.raises(SSUDError, match="no region 7"):
            end_of_cut(sentence, name)
    said = "".join(intervention_statements({"cut": "4:last:#2"}, has_regions=True))
    assert "from the last word of region 4 to position 2" in said


@pytest.mark.parametrize(
    ("attending", "attended", "masked", "causal"),
    [
        ([7], [1], (3,), (3,)),  # the comma is no control, and adds no distance
        ([7], [4], (5,), (5,)),  # of two that miss alike, the nearer
        ([7], [5], (9,), (4,)),  # exactly as far on the other side; never the word that predicts
        ([7], [0, 1], (3, 4), (3, 4)),
        (range(11), [1], (3,), (3,)),
        ([1], [0], (3,), None),
    ],
)
def test_the_matched_control(attending, attended, masked, causal):
    for is_causal, expected in ((False, masked), (True, causal)):
        found = matched_control(WordCut(tuple(attending), tuple(attended)), SENTENCE, attended, is_causal=is_causal)
        assert (found and found.attended) == expected


@given(st.integers(3, 14).flatmap(lambda n: st.permutations(range(n))))
def test_no_other_word_is_more_nearly_as_far_away(order):
    word, attended, *others = order
    sentence = Sentence.from_words(["a"] * len(order))
    [control] = matched_control(WordCut((word,), (attended,)), sentence, [attended], is_causal=False).attended
    misses = {other: abs(abs(other - word) - abs(attended - word)) for other in others}
    assert misses[control] == min(misses.values())
