"""The text that a model is given for words or regions that come apart."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ssud_core import Parser, Sentence, read_treebank
from ssud_core.io.text import read_text
from ssud_core.syntax.prefixes import prefixes
from ssud_core.syntax.surprisal import Passage
from ssud_core.syntax.written import WrittenWords
from tests.helpers import INPUTS, sentences_of

UNSPACED = [",", "...", "?!", ")", "”", "’", "»", "。", "؟", ", who", "...and left", "n't", "’s", "'LL", "%", "'s dog"]
SPACED = ["dog", "(", '"', "'", ".5", ".NET", "’90s", "»Hallo«", "'some", "'s-Hertogenbosch", "'s ochtends", "'s'"]


@pytest.mark.parametrize(("word", "text"), [(w, f"a{w}") for w in UNSPACED] + [(w, f"a {w}") for w in SPACED])
def test_parts_are_joined_as_they_are_written(word, text):
    assert Passage.joining(["a", word]).text == text


@pytest.mark.parametrize(
    ("parts", "text"),
    [
        ('He said , " Go ( now ) . " Then " no " .', 'He said, "Go (now)." Then "no".'),
        ("Er sagte » Hallo « und „ Tschüss “ .", "Er sagte »Hallo« und „Tschüss“."),
        ("Он сказал « да » .", "Он сказал «да»."),
        ("`` It 's the dogs ' bowl , '' she said", "``It's the dogs' bowl,'' she said"),
        ("She says ' no ' to $ 5", "She says 'no' to $5"),
        ('"Go on " he said', '"Go on" he said'),
        ('" Go ". "On "now', '"Go". "On "now'),
        ("¿ Qué ? l' homme qu' il voit", "¿Qué? l'homme qu'il voit"),
        ("他 2016 年 买 了 《 New York 》 。", "他2016年买了《New York》。"),
        ("猫 が 「 寝る 」 と 言った 。", "猫が「寝る」と言った。"),
        ("He said 'not at all' and left .", "He said 'not at all' and left."),
        ("rock n' roll , l' été", "rock n' roll, l'été"),
        ('It was " the \'90s , \'em too " and " now "', 'It was "the \'90s, \'em too" and "now"'),
        ("the dogs ' bowls and the cats ' beds", "the dogs' bowls and the cats' beds"),
        ("Das kostet 20 $ pro Tag", "Das kostet 20 $ pro Tag"),
        ("私 は Facebook と Instagram を 使う 。", "私はFacebookとInstagramを使う。"),
        ("He said , 你好世界", "He said, 你好世界"),
        ("the word 书 means book", "the word 书 means book"),
        ("개가 고양이를 쫓았다 .", "개가 고양이를 쫓았다."),
    ],
)
def test_a_writers_spaces(parts, text):
    assert Passage.joining(parts.split()).text == text


@given(st.lists(st.sampled_from(["", "a", "dogs", "书", *"\"'«»(),", "n't"]), max_size=8), st.booleans())
def test_joining_loses_nothing_and_adds_only_single_spaces(parts, spaces):
    passage = Passage.joining(parts, spaces=spaces)
    cut = [passage.text[start:stop] for start, stop in zip((0, *passage.ends), passage.ends, strict=False)]
    assert [part.removeprefix(" ") for part in cut] == parts
    assert passage.text == passage.text.strip()


def conllu(forms, comment=""):
    rows = (f"{number}\t{form}" + "\t_" * 8 + "\n" for number, form in forms)
    return sentences_of(comment + "".join(rows) + "\n")[0]


def test_a_sentence_has_its_own_spaces_if_it_says_what_they_are():
    [unspaced] = read_treebank(INPUTS / "no-spacing.conllx")
    assert Passage.of(unspaced).text == Passage.of(Sentence.from_words(unspaced.forms)).text == "Yes, we didn't leave."
    assert Passage.of(read_text("Yes , we left .")[0]).text == "Yes , we left ."
    assert Passage.of(conllu(enumerate(["e", "-", "mail", "!"], 1), "# text = e-mail !\n")).text == "e-mail !"


@pytest.mark.parametrize("comment", ["", "# text = My e-mail did n't come.\n", "# text = My e - mail did n't come .\n"])
def test_an_export_and_each_prefix_keep_the_spaces_of_the_whole(comment):
    sentence = conllu(enumerate("My e - mail did n't come .".split(), 1), comment)
    whole = Passage.of(sentence)
    assert [Passage.of(prefix).text for prefix in prefixes(sentence)] == [whole.text[:end] for end in whole.ends]
    exported = Parser(method="chain").parse(sentence).to_conllu()
    assert Passage.of(sentences_of(exported)[0]) == whole


def test_a_substitute_or_a_dropped_mark_joins_no_two_words():
    written = WrittenWords.of(read_text("I cannot, ever, see John's well-known dog.")[0])
    assert written.with_word(written.words.index("not"), "never").text.startswith("I can never, ever")
    assert "Bill's" in written.with_word(written.words.index("John"), "Bill").text
    content = [place for place, word in enumerate(written.words) if word not in ",-."]
    assert written.only(content).text == "I cannot ever see John's well known dog"
    french = WrittenWords.of(conllu([(1, "Venez"), ("2-3", "au"), (2, "à"), (3, "le"), (4, "port")]))
    assert (french.text, french.ends) == ("Venez au port", (5, 8, 8, 13))
    assert (french.with_word(2, "ce").text, french.only([1, 2, 3]).text) == ("Venez à ce port", "au port")
