"""What a search shows while it runs."""

import numpy as np
import pytest

from ssud_core import Sentence
from ssud_core.base.settings import Settings
from ssud_core.running.cache import Cache
from ssud_core.running.exploring import explore
from ssud_core.running.pipeline import Pipeline

pytestmark = pytest.mark.slow

SENTENCE = Sentence.from_words(["Owls", "hunt", "at", "night", "."])


def assert_same(one, other):
    def tried(explored):
        return [(slot.reason, [(c.word, c.rejection) for c in slot.candidates]) for slot in explored.stored.slots]

    assert (tried(one), one.sentence, one.stored.k) == (tried(other), other.sentence, other.stored.k)
    np.testing.assert_allclose(one.stored.substituted, other.stored.substituted, atol=5e-5)


def test_each_part_and_the_whole_equal_a_direct_run_and_no_sentence_is_read_twice(passes):
    pipeline, parts = Pipeline(Settings(device="cpu"), None), []
    direct = explore(pipeline, SENTENCE, 8)
    read = sum(map(len, passes))
    assert any(c.rejection.startswith("tagged") for slot in direct.stored.slots for c in slot.rejected)
    assert_same(explore(pipeline, SENTENCE, 8, on_partial=parts.append), direct)
    assert sum(map(len, passes)) == 2 * read
    ks = [part.stored.k for part in parts]
    assert ks == sorted(set(ks))
    assert ks[0] == 0 < ks[1] < ks[-1] < 8
    for part in parts[:2]:
        assert_same(part, explore(pipeline, SENTENCE, part.stored.k))


def test_a_cancelled_search_leaves_no_part_in_the_cache(tiny, tmp_path):
    def cancel(part):
        if part.stored.k:
            raise TimeoutError

    pipeline = Pipeline(Settings(model=tiny, tagger="none", device="cpu"), Cache(tmp_path))
    with pytest.raises(TimeoutError):
        explore(pipeline, SENTENCE, 10, on_partial=cancel)
    assert list(tmp_path.iterdir()) == []
