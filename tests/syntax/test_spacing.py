"""Joined rows and a causal model's pieces have no space before closing punctuation."""

import pytest

from ssud_core.model.pieces import Vocabulary
from ssud_core.syntax.surprisal import Passage

UNSPACED = [",", "...", "?!", ")", "”", "’", "»", "。", "؟", ", who", "，他", "...and left"]
SPACED = ["dog", "(", '"', "'", ".5", ".NET", "’90s", "»Hallo«", "'some", "'s-Hertogenbosch", "'s ochtends", "'s'"]
CASES = [(word, f"a{word}") for word in UNSPACED] + [(word, f"a {word}") for word in SPACED]


@pytest.fixture(scope="module")
def gpt2():
    from transformers import AutoTokenizer

    from ssud_core.model.hub import locate

    return AutoTokenizer.from_pretrained(locate("gpt2").folder)


@pytest.mark.parametrize(("word", "text"), CASES)
def test_parts_are_joined_as_they_are_written(word, text):
    assert Passage.joining(["a", word]).text == text


@pytest.mark.slow
def test_a_causal_models_pieces_spell_the_same_text(gpt2):
    vocabulary = Vocabulary(gpt2, 1024, start=gpt2.bos_token_id)
    for word, text in [*CASES, *((clitic, f"a{clitic}") for clitic in ("n't", "’s", "'LL", "%"))]:
        assert gpt2.decode(vocabulary.encode(["a", word]).ids[1:], clean_up_tokenization_spaces=False) == text
