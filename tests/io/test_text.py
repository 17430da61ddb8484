import pytest

from ssud_core import SSUDError
from ssud_core.io.text import read_text, variants_of, with_words


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("*The keys is here.", "The keys is here ."),
        ("(4) a. ??Which book did you read?", "Which book did you read ?"),
        ("12. % He might could go", "He might could go"),
        ("(iv) #The rock smiled.", "The rock smiled ."),
        ("Who_i did Mary see t_i?", "Who did Mary see ?"),
        ("Johnᵢ likes himself_{i/*j}.", "John likes himself ."),
        ("John_1 tried PRO_1 to leave", "John tried to leave"),
        ("What did she buy __?", "What did she buy ?"),
        ("[CP that [TP she left]] surprised me", "that she left surprised me"),
        ("[the man]_NP saw [the dog]_i", "the man saw the dog"),
        ("I think *(that) he left.", "I think that he left ."),
        ("She gave {him/*he} a book.", "She gave him a book ."),
        ("The keys are/*is here", "The keys are here"),
        # None of these is notation.
        ("The cat [MASK] on a_b.", "The cat [ MASK ] on a_b ."),
        ("The union (UN) met", "The union ( UN ) met"),
        ("#3 is the best", "# 3 is the best"),
        ("A cat sat", "A cat sat"),
        ("3.5 million left", "3.5 million left"),
        # spaCy's traps, and invisible characters.
        ("They wed  with an id", "They wed with an id"),
        ("So do I.", "So do I ."),
        ("She didn’t go", "She did n’t go"),
        ("The dog \u200b saw the mail\u00adman", "The dog saw the mailman"),
    ],
)
def test_what_the_model_reads(typed, read):
    [sentence] = read_text(typed)
    assert " ".join(sentence.forms) == read


def test_notation_is_shown_beside_its_word():
    [sentence] = read_text("(1) *[CP Who_i left t_i]?")
    assert [word.shown for word in sentence.words] == ["(1) *[CP Who_i", "left t_i]", "?"]
    assert (sentence.text, sentence.typed) == ("Who left?", "(1) *[CP Who_i left t_i]?")


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("It rained. We stayed in.", 2),
        ("it rained. we stayed in.", 2),
        ("He left. *Him left.", 2),
        ('"Go." She went.', 2),
        ("So do I. He does too.", 2),
        ("a\r\nb\rc\n\nd", 4),
        ("Dr. Lee met Mrs. Ward at 3 p.m. on Friday.", 1),
        ('She asked "Why?" and left.', 1),
        ("It took approx. five days.", 1),
    ],
)
def test_sentence_boundaries(text, count):
    assert len(read_text(text)) == count


def test_a_line_for_two_sentences_says_so_and_offers_the_other():
    assert variants_of("I think (that) he left.\nSee {him/*he}.") == ["I think he left.", "See *he."]
    assert '"I think he left."' in read_text("I think (that) he left.")[0].notes[0]


@pytest.mark.parametrize(
    ("text", "message"), [(" \n\u200b", "empty"), ("__", "only notation"), ("a" * 600, "no space")]
)
def test_refusals(text, message):
    with pytest.raises(SSUDError, match=message):
        read_text(text)


def test_edited_words_keep_spacing_and_notation():
    [sentence] = read_text("*We cannot go.")
    edited = with_words(sentence, [("We", "PRON"), ("cannot", None), ("go", "NOUN"), (".", None)])
    assert edited.text == "We cannot go."
    assert (edited.words[0].shown, edited.tags) == ("*We", ["PRON", None, "NOUN", None])
