"""Telling what a file is, and whether a treebank is whole."""

import pytest

from ssud_core import SSUDError
from ssud_core.io.sentences import read_source
from ssud_core.io.source import Source
from tests.helpers import INPUTS

CLEAN = (INPUTS / "clean.conllu").read_text(encoding="utf-8")


def read(text, name="input", **options):
    return list(read_source(Source(name, text.encode()), **options))


@pytest.mark.parametrize(
    "line",
    [
        "1 Which book did you file _ without reading _ ?",
        "1 Which book did you file _ without reading _",
        "2\tWhich book did _ you _ file _ without reading",
    ],
)
def test_a_numbered_sentence_with_gaps_is_text(line):
    first, second = read(f"{line}\nDogs bark.")
    assert (first.forms[:7], second.text) == ("Which book did you file without reading".split(), "Dogs bark.")


@pytest.mark.parametrize(
    "row", ["{word}", "{word}\t{n}1{n}", "1\t{n}\t{word}\ta\t412.5\tNA", "{word},3{n}0", "{n} {word} 312"]
)
def test_a_word_on_each_row_is_named_as_such(row):
    table = "\n".join(row.format(word=word, n=n) for n, word in enumerate("The old dog barked. It ran.".split(), 1))
    with pytest.raises(SSUDError, match="a word on each row"):
        read(table)
    assert len(read(table, one_per_line=True)) == 6


@pytest.mark.parametrize(("text", "lang"), [("Run!\nStop.\nGo.\nWait.", "en"), ("孩子们在跑步\n" * 4, "zh")])
def test_short_sentences_are_no_table(text, lang):
    assert len(read(text, lang=lang)) == 4


def test_a_byte_order_mark_within_a_text_is_no_part_of_a_word():
    assert [it.text for it in read("\ufeffDogs bark.\n\ufeff(2) Cats purr.")] == ["Dogs bark.", "Cats purr."]


def test_withheld_words_give_no_sentence():
    withheld = (INPUTS / "withheld-words.conllu").read_text()
    for text in (withheld, withheld.replace("6\t_", "6\t.")):
        [error] = read(text)
        assert "The words are missing" in str(error)


def test_a_file_cut_anywhere_in_its_last_sentence_says_so():
    start = CLEAN.rindex("# sent_id") + len("# sent_id =")
    for stop in range(start, CLEAN.rindex("\t")):
        first, last = read(CLEAN[:stop])
        assert first.text and isinstance(last, SSUDError), CLEAN[start:stop]
    assert "is cut off" in str(read("".join(CLEAN.rstrip().splitlines(keepends=True)[:-1]))[-1])


def test_a_cut_file_with_no_text_comments():
    rows = ["1\tDogs\t_\tNOUN\t_\t_\t2\tnsubj\t_\t_\n", "2\tchase\t_\tVERB\t_\t_\t0\troot\t_\t_\n"]
    assert "a head points further" in str(read(rows[0])[0])
    assert "may be cut off" in read("".join(rows))[0].notes[0]
    assert read("".join(rows) + "\n")[0].notes == ()


def test_no_break_spaces_in_a_treebank_stay():
    rows = ["1\t26\u00a0000\t_\tNUM\t_\t_\t0\troot\t_\tSpacesAfter=\\u00A0", "2\t!\t_\tPUNCT\t_\t_\t1\tpunct\t_\t_"]
    [sentence] = read("\n".join(rows))
    assert (sentence.text, sentence.readings) == ("26\u00a0000\u00a0!", ["26 000", "!"])


def test_broken_latex_costs_only_its_own_example():
    error, sentence = read('\\ex \\href \\frac \\"\n\nDogs bark.')
    assert (str(error)[:17], sentence.text) == ("Line 1: The LaTeX", "Dogs bark.")
