import pytest

from ssud_core import SSUDError
from ssud_core.io.text import TextOptions, read_paste, read_text, variants_of, with_words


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
        ("ii. ∗The dog leave", "The dog leave"),
        ("12\tDogs bark", "Dogs bark"),
        ("John tried [PRO to leave]", "John tried to leave"),
        ("[NP [Det the] [A old] [N man]] left", "the old man left"),
        ("[.S [.NP Dogs ] [_{VP} bark [at cats]]]", "Dogs bark at cats"),
        ("Who did you see [e] or [NP e]?", "Who did you see or ?"),
        ("He₁ said Al₁ likes himself₁", "He said Al likes himself"),
        ("A. The dog wants [e to go]", "The dog wants to go"),
        ("(B) NO₂ harms John₂", "NO₂ harms John"),
        ("A. A. Milne said [e]very day", "A. A. Milne said [ e ] very day"),
        # None of these is notation.
        ("We ran a t test at time t", "We ran a t test at time t"),
        ("He is a PRO golfer", "He is a PRO golfer"),
        ("CO₂ and O₂ and B₁₂ rose", "CO₂ and O₂ and B₁₂ rose"),
        ("p. 5 says so", "p. 5 says so"),
        ("100 Americans left", "100 Americans left"),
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


@pytest.mark.parametrize(
    ("words", "typed", "brackets"),
    [
        ("Which man did she see ?", "b. *Which_i man did [TP she see t_i]?", ((3, 4),)),
        ("Which old man did she see ?", "b. *Which_i old man did [TP she see t_i]?", ((4, 5),)),
        ("So Wich man did he see ?", "b. *So Wich_i man did [TP he see t_i]?", ((4, 5),)),
        ("man did she ?", "b. *man did [TP she t_i]?", ((2, 2),)),
    ],
)
def test_corrected_words_keep_their_notation(words, typed, brackets):
    [sentence] = read_text("b. *Wich_i man did [TP she see t_i]?")
    edited = with_words(sentence, [(form, None) for form in words.split()])
    assert (edited.typed, edited.brackets) == (typed, brackets)
    assert edited == read_text(typed)[0]


def test_a_corrected_word_keeps_its_gloss():
    [sentence] = read_text("Hund-e belen\ndog-PL bark.3PL\n'Dogs bark.'", lang="de")
    edited = with_words(sentence, [("Hunde", None), ("bellen", None)])
    assert ([word.gloss for word in edited.words], edited.translation) == (["dog-PL", "bark.3PL"], "Dogs bark.")


def test_the_star_goes_to_the_reading_that_it_judges():
    assert variants_of("(2) I wonder *(if) he left.") == ["(2) *I wonder he left."]
    note = read_text("Who do you think (*that) left?")[0].notes[0]
    assert 'read "*Who do you think that left?", and not "Who do you think left?"' in note


@pytest.mark.parametrize(
    ("typed", "lang", "doubt"),
    [
        ("Who did you see t?", "en", "t"),
        ("John tried PRO to leave.", "en", "PRO"),
        ("Open file_2 now", "en", "_2"),
        ("5. května odjel vlak.", "en", "5."),
        ("2. Weltkrieg und Folgen", "de", "2."),
        ("1 Which book did you file _ ?", "en", "1"),
        ("Who_i did you see t?", "en", None),
        ("John_1 likes himself_1", "en", None),
        ("1. The dog left.", "en", None),
        ("5. května odjel vlak.", "cs", None),
    ],
)
def test_what_was_set_aside_in_doubt_is_named(typed, lang, doubt):
    [sentence] = read_text(typed, lang=lang)
    assert [note.split(". To")[0] for note in sentence.notes] == [f'Set aside as notation: "{doubt}"'] * bool(doubt)


def test_notation_can_be_turned_off():
    options = TextOptions(notation=False)
    [sentence] = read_text("(1) *see t (that)", options=options)
    assert (" ".join(sentence.forms), sentence.typed, sentence.notes) == ("( 1 ) * see t ( that )", None, ())
    assert variants_of("I think (that) so", options=options) == []


def test_a_number_on_its_own_line_goes_to_the_next():
    assert [it.typed for it in read_text("(13)\na. Dogs bark.\nb. *Dogs barks.")] == [
        "(13) a. Dogs bark.",
        "b. *Dogs barks.",
    ]


@pytest.mark.parametrize(
    ("typed", "spans"),
    [
        ("[CP that [TP she left]] surprised me", ["that she left", "she left"]),
        ("I saw [the man with the telescope]", ["the man with the telescope"]),
        ("I saw [[the man][with it]].", ["the man ] [ with it", "the man", "with it"]),
        ("It rained. [The man]_i [sic] left [NP t] ]", ["The man", "sic"]),
    ],
)
def test_brackets_give_spans_of_words(typed, spans):
    sentence = read_text(typed)[-1]
    assert [" ".join(sentence.forms[first : last + 1]) for first, last in sentence.brackets] == spans


def test_a_paste_survives_a_line_that_cannot_be_read():
    sentences, problems = read_paste("Dogs bark.\n__\nCats purr.")
    assert [sentence.text for sentence in sentences] == ["Dogs bark.", "Cats purr."]
    assert problems == ['"__" is only notation, with no word for the model to read.']
