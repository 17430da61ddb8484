"""Edits follow their words when the text changes."""

import pytest

from ssud_core.syntax.edits import Edits
from ssud_core.ui.view import View

PINNED = Edits(pinned=((2, 1),), labels=((1, "nsubj"),), root=2)


def edited(text, *edits):
    view = View(text=text)
    for number, each in enumerate(edits, 1):
        view.edit(each, number)
    return view


@pytest.mark.parametrize("text", ["(2) Old dogs bark.", "*Old dogs bark.", "b. ?[Old dogs]_i bark.", "old dogs bark"])
def test_a_number_a_star_or_a_full_stop_changes_nothing(text):
    view, lost = edited("(1) Old dogs bark.", PINNED), []
    view.set_text(f"Cats purr.\n{text}", lost.append)
    assert (view.sentence, view.current_edits, view.edits_of(1), lost) == (2, PINNED, Edits(), [])


def test_new_punctuation_moves_pins_and_tags():
    view = edited("Old dogs bark.", PINNED)
    view.edit(view.current_edits.with_tag(2, "VERB"))
    view.set_text("Old, dogs bark!")
    words = (("Old", None), (",", None), ("dogs", None), ("bark", "VERB"), ("!", None))
    assert view.current_edits == Edits(words=words, pinned=((3, 2),), labels=((2, "nsubj"),), root=3)


def test_two_readings_of_one_sentence_keep_their_own_pins():
    view = edited("(1) Old dogs bark.\n(2) Old dogs bark.", PINNED, Edits(root=0))
    view.set_text("(1) Cats purr.\n(2) Old dogs bark.\n(3) Old dogs bark.")
    assert [view.edits_of(number) for number in (1, 2, 3)] == [Edits(), PINNED, Edits(root=0)]


def test_what_was_undone_does_not_come_back_with_the_old_number():
    view = edited("(1) Old dogs bark.", PINNED)
    view.set_text("(2) Old dogs bark.")
    view.edit(Edits())
    view.set_text("(1) Old dogs bark.")
    assert view.current_edits == Edits()


@pytest.mark.parametrize(("text", "is_told"), [("Old cats bark.", True), ("It rains.", False)])
def test_the_user_is_told_when_a_near_copy_has_no_edits(text, is_told):
    view, lost = edited("Old dogs bark.", PINNED), []
    view.set_text(text, lost.append)
    assert view.current_edits == Edits()
    assert [sentence.text for sentence in lost] == (["Old dogs bark."] if is_told else [])
    view.set_text("Old dogs bark.")
    assert view.current_edits == PINNED
