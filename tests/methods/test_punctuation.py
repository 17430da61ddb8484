import numpy as np
import pytest
import transformers

from ssud_core import Parser, Sentence
from tests import reference

BARE = "While the cook stirred the soup boiled over."
COMMA = "While the cook stirred, the soup boiled over."


@pytest.mark.parametrize("recipe", ["published", "equation"])
def test_kept_punctuation_is_read_as_a_word_and_then_left_out(tiny, recipe):
    words = ["Owls", ",", "sadly", ",", "left", "."]
    parser = Parser(tiny, recipe=recipe, tagger="none", punctuation="keep")
    analysis = parser.add_substitute(parser.analyze(Sentence.from_words(words), k=2), 2, "gladly")
    substitutes = [[candidate.word for candidate in slot.accepted] for slot in analysis.substitutions]
    network = transformers.AutoModelForMaskedLM.from_pretrained(tiny, attn_implementation="eager")
    expected = reference.scores(
        network, transformers.AutoTokenizer.from_pretrained(tiny), words, substitutes, 3, recipe
    )
    np.testing.assert_allclose(analysis.scores(layer=3), np.array(expected)[np.ix_([0, 2, 4], [0, 2, 4])], atol=2e-5)
    tree = parser.parse(words, k=2)
    assert {word for pair in tree.edges for word in pair} == {0, 2, 4}
    assert tree.settings["punctuation"] == "keep"


def test_a_comma_counts_only_when_it_is_kept(tiny):
    def differ(**options):
        parser = Parser(tiny, tagger="none", **options)
        return not np.allclose(*(parser.analyze(text, k=0).scores() for text in (BARE, COMMA)))

    assert differ(punctuation="keep")
    assert not differ()
