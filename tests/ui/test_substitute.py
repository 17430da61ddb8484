"""The Substitute page, without a browser."""

import pytest

from tests.ui.running import checked, opened, said

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("view", ["phrase", "slot", "class"])
@pytest.mark.parametrize("text", ["Run!", "[Run]", "Dogs [bark] ."])
def test_the_smallest_sentences(view, text):
    page = said(opened("substitute", {"substitute.view": view}, text=text))
    assert ("only one word" in page) == (view == "phrase" and "Run" in text)


def test_sentences_that_differ_only_in_their_brackets_keep_their_own_spans():
    text = "I saw [NP the man with a hat].\nI saw [NP the man] with a hat."
    page = opened("substitute", {"substitute.view": "class"}, text=text)
    checked(page.multiselect[0].set_value([(0, 1)]).run())
    assert [each.value for each in page.multiselect] == [[(0, 1)], [(2, 3)]]
