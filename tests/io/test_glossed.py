"""Toolbox, FLEx and CLDF, and Linger's stimuli."""

import csv
import gzip
import io
import json
import random
import unicodedata
from xml.sax.saxutils import escape

import pytest

from ssud_core import SSUDError, read_treebank
from ssud_core.drawing.figures import Style, render, trees_figure
from ssud_core.io.glossed.records import one_word
from ssud_core.io.glossed.toolbox import to_toolbox
from ssud_core.io.sentences import is_glossed_corpus, read_source
from ssud_core.io.source import Source
from ssud_core.io.text import TextOptions, read_text, variants_of
from tests.helpers import INPUTS, assert_valid, rows_of, tree_of

TOOLBOX, FLEX, CLDF, LINGER = (
    (INPUTS / name).read_text(encoding="utf-8")
    for name in ("toolbox.txt", "texts.flextext", "examples.csv", "linger.txt")
)
DOGS = [("Die", "the"), ("Hunde", "dog-PL"), ("schlafen", "sleep-3PL"), (".", "")]


def read(text, name="input", **options):
    source = Source(name, text.encode() if isinstance(text, str) else text)
    source.check()
    return list(read_source(source, **options))


def glossed(sentence):
    return [(word.form, word.gloss) for word in sentence.words]


def glosses(sentence):
    return [word.gloss for word in sentence.words]


def cldf(text, analysis="", gloss="", **others):
    row, file = {"ID": "1", "Primary_Text": text, "Analyzed_Word": analysis, "Gloss": gloss, **others}, io.StringIO()
    csv.writer(file).writerows([row, row.values()])
    return file.getvalue()


def padded(rows, width):
    """Lines of a bundle, as Toolbox aligns them. `rows` has a cell for each word."""
    sizes = [max(map(width, column)) + 1 for column in zip(*rows.values(), strict=True)]
    return "".join(
        f"\\{marker} {''.join(cell + ' ' * (size - width(cell)) for cell, size in zip(row, sizes, strict=True))}\n"
        for marker, row in rows.items()
    )


@pytest.mark.parametrize(
    "text",
    [
        TOOLBOX,
        "\ufeff" + TOOLBOX.replace("\n", "\r\n"),
        TOOLBOX.replace("\n", "\n\n"),
        TOOLBOX.replace("\n\\", "\n   \\"),
        TOOLBOX.replace(" ", "\t"),
        TOOLBOX.split("\n", 2)[2],
        TOOLBOX.replace("-", "- "),
        TOOLBOX.replace("-PL", "PL").replace("-3PL", "3PL"),
        TOOLBOX.replace("\\mb die Hund -e schlaf -en\n", ""),
        TOOLBOX.replace(" schlaf", "\nschlaf").replace(" sleep", "\nsleep"),
        TOOLBOX.replace("\\ref", "\\rf") + "\\rf empty\n",
        TOOLBOX.replace("\\tx", "\\ELANBegin 1.2\n\\tx@A").replace("\\ft", "\\ps d n -x v -x\n\\nt A\n\nnote\n\\ft"),
        "\\ref demo.001\n\\t Die Hunde schlafen.\n\\m die Hund-e schlaf-en\n\\g the dog-PL sleep-3PL\n"
        "\\f The dogs sleep.",
        "\\ref demo.001\n\\tx Die Hund-e schlaf-en.\n\\gl the dog-PL sleep-3PL\n\\fe ‘The dogs sleep.’",
        "\\id Dogs\n\\ref demo.001\n\\tx Die Hunde\n\\mb die Hund -e\n\\ge the dog  -PL\n\n"
        "\\tx schlafen.\n\\mb schlaf -en\n\\ge sleep  -3PL\n\n\\ft The dogs\n\\ft sleep.",
        "\\ref demo.001\n\\tx Die Hunde\n\\tx schlafen.\n\\ge the dog-PL\n\\ge sleep-3PL\n\\ft The dogs sleep.",
    ],
    ids=range(16),
)
def test_a_toolbox_record_in_a_file_or_pasted(text):
    for [sentence] in (read(text, "texts.db", lang="de"), read_text(text, lang="de")):
        assert (glossed(sentence), sentence.text, sentence.id) == (DOGS, "Die Hunde schlafen.", "demo.001")
        assert (sentence.comments[0], sentence.notes) == ("# text_en = The dogs sleep.", ())


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize("width", [len, lambda text: len(text.encode())], ids=["characters", "bytes"])
def test_columns_place_what_counting_cannot(form, width):
    rows = {
        "tx": ["Çöğü", "Haustür", "ŋá", "äußerte", "es."],
        "mb": ["çöğü", "Haus  tür", "", "äußer  -te", "es"],
        "ge": ["***", "house door", "", "say so -PST", "it"],
    }
    rows = {marker: [unicodedata.normalize(form, cell) for cell in row] for marker, row in rows.items()}
    [sentence] = read(padded(rows, width))
    assert (glosses(sentence), sentence.notes) == (["", "house-door", "", "say so-PST", "it", ""], ())


@pytest.mark.parametrize(
    ("text", "gloss", "expected", "notes"),
    [
        ("Kindergartenkinder  lachen oft", "kids laugh often", ["kids", "laugh", "often"], 0),
        ("Kindergartenkinder lachen oft", "kids  laugh often", ["kids", "laugh", "often"], 0),
        ("Alle Kindergartenkinder lachen", "all  kids laugh", ["all", "kids", "laugh"], 0),
        ("Kindergartenkinder  lachen oft", "kids laugh", ["", "", ""], 1),
        ("Kinderlein  lachen oft", "kids giggle often", ["", "", ""], 1),
        ("Hunde   schlafen oft", "dog -PL sleep", ["dog-PL", "sleep", ""], 0),
        ("oft   hinaus  .", "often go out", ["often", "go out", ""], 0),
    ],
)
def test_a_stray_space_makes_no_columns(text, gloss, expected, notes):
    [sentence] = read(f"\\tx {text}\n\\ge {gloss}")
    assert (glosses(sentence), len(sentence.notes)) == (expected, notes)


def test_prefixes_clitics_and_hyphens_of_the_spelling():
    [sentence] = read("\\tx Anak-anak dibawanya , t\n\\mb anak -anak di- bawa =nya t\n\\ge child RED PASS bring 3 T")
    assert glossed(sentence) == [("Anak-anak", "child-RED"), ("dibawanya", "PASS-bring=3"), (",", ""), ("t", "T")]
    assert "MSeg=di-bawa=nya" in sentence.words[1].misc


def test_a_clitic_may_be_a_word_and_a_suffix_may_not():
    assert glosses(read("\\tx Hunde da\n\\ge dog -PL =FOC")[0]) == ["dog-PL", "=FOC"]
    [sentence] = read("\\tx Die Hunde schlafen\n\\ge the dog -PL")
    assert ("-PL" in glosses(sentence), len(sentence.notes)) == (False, 1)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\\tx a b\n\\ft x\n\\tx c d\n\\ft y", ["a b", "c d"]),
        ("\\tx a b\n\\tx c d", ["a b", "c d"]),
        ("\\tx a b\n\\tx c.\n\\tx d.", ["a b c.", "d."]),
        ("\\ref 1\n\\tx a b.\n\\tx c d.\n\\ft x. y.", ["a b. c d."]),
        ("\\ref 1\n\\tx a b.\n\\ft x\n\\tx c d.\n\\ft y", ["a b.", "c d."]),
        ("\\ref 1\n\\ELANBegin 0.1\n\\tx\n\\ref 2\n\\tx a b", ["a b"]),
    ],
)
def test_where_a_toolbox_sentence_ends(text, expected):
    assert [(sentence.text, sentence.notes) for sentence in read(text)] == [(it, ()) for it in expected]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\\tx a b\n\n\\tx c d\n\n\\tx e.", [("a b", ""), ("c d", ""), ("e.", "")]),
        ("\\tx a\n\\ft x\n\n\\tx b\n\n\\tx c\n\\ft z", [("a", "x"), ("b", ""), ("c", "z")]),
        ("\\id t\n\\tx a\n\n\\tx b\n\n\\ft y", [("a", ""), ("b", "y")]),
        ("\\ft x\n\\tx a.\n\n\\ft y\n\\tx b.", [("a.", "x"), ("b.", "y")]),
        ("\\ft x\n\\tx a\n\\ft y\n\\tx b\n\\tx c", [("a", "x"), ("b c", "y")]),
        ("\\ft x\n\n\\tx a\n\n\\ft y\n\n\\tx b", [("a", "x"), ("b", "y")]),
        ("\\tx a\n\n\\ft y\n\\tx b", [("a", ""), ("b", "y")]),
        ("\\tx a\n\\ft x\n\\tx b", [("a", "x"), ("b", "")]),
        ("\\tx a\n\n\\ft x\n\\tx b\n\n\\ft y", [("a", "x"), ("b", "y")]),
        ("\\ref 1\n\\ft x\n\\tx a.\n\\ft y\n\\tx b.", [("a.", "x"), ("b.", "y")]),
        ("\\ref 1\n\\ft x\n\\tx a\n\n\\tx b.", [("a b.", "x")]),
    ],
)
def test_each_toolbox_sentence_has_its_own_translation(text, expected):
    assert [(sentence.text, sentence.translation) for sentence in read(text)] == expected


@pytest.mark.parametrize(
    ("fields", "comments"),
    [
        ("\\tr Er kam ähm.\n\\fe He came.", ("# text_en = He came.",)),
        ("\\tr Er kam ähm.\n\\free He came.", ("# text_en = He came.",)),
        ("\\tr He came.", ("# text_en = He came.",)),
        ("\\ft Vino.\n\\fe He came.", ("# translation = Vino.", "# text_en = He came.")),
        ("\\fe He came.\n\\te He come.", ("# text_en = He came.", "# translation = He come.")),
    ],
)
def test_one_translation_is_the_english_one(fields, comments):
    assert read(f"\\ref 1\n\\tx Er kam.\n{fields}")[0].comments == comments


def test_a_broken_record_or_bundle_costs_only_itself():
    text = "\\ref 1\n\\ge dog\n\\ref 2\n\\tx a b\n\\ge A B\n\\tx c d e\n\\ge C D\n\\ref 3\n\\tx f\n\\ft x\n\nStray."
    lacking, partial, stray, last = read(text)
    assert str(lacking) == "Line 2: This record has \\ge but no text (\\tx)."
    assert (glosses(partial), partial.line, partial.comments) == (["A", "B", "", "", ""], 4, ("# gloss = A B C D",))
    assert "one entry for each word" in partial.notes[0]
    assert (stray.line, last.translation) == (12, "x")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\\_sh v3.0  400  MDF 4.0\n\n\\lx Hund\n\\ge dog\n\\xv Der Hund bellt.\n\\xe It barks.", "a Toolbox lexicon"),
        ("\\ref 1\n\\orth Der Hund bellt.", "no field with the text"),
        ("\\tx Hunde \\ge dogs", "must start a line"),
        ("\\tx " + "a " * 15_000, "up to 20,000 characters"),
    ],
    ids=range(4),
)
def test_toolbox_that_cannot_be_read_says_why(text, cause):
    with pytest.raises(SSUDError, match=cause):
        read_text(text)


def test_markers_that_may_hold_the_gloss_are_named():
    assert read("\\ref 1\n\\tx Hunde\n\\bed dogs")[0].notes[0].startswith("Not read: \\bed.")


def test_a_translation_in_another_language_is_not_called_english():
    spanish = "Los perros duermen toda la noche en la casa."
    for marker in ("fn", "ft"):
        [sentence] = read(TOOLBOX.replace("\\ft The dogs sleep.", f"\\{marker} {spanish}"))
        assert sentence.comments == (f"# translation = {spanish}",)
        assert f"‘{spanish}’" in render(trees_figure([tree_of(sentence)], Style()), "tikz").decode().replace("`", "‘")


def test_judgements_glottal_stops_and_the_text_options():
    assert [(word.before, word.form) for word in read("\\tx *Hund bellen")[0].words] == [("*", "Hund"), ("", "bellen")]
    assert read("\\tx ?ala ka: t", options=TextOptions(spaces=True))[0].forms == ["?ala", "ka:", "t"]
    assert glossed(read(TOOLBOX, options=TextOptions(notation=False))[0]) == DOGS
    assert variants_of(TOOLBOX.replace("dogs", "(two) dogs")) == []


def test_flex():
    first, second, third = read(FLEX, "texts.xml")
    assert [(it.id, it.line) for it in (first, second, third)] == [("Dogs-1.1", 9), ("text2-1", 50), ("text2-2", 67)]
    assert [word.misc for word in first.words] == [
        "Gloss=the", "Gloss=dog-PL|MSeg=Hund-e|WordGloss=dogs", "SpaceAfter=No", "_",
    ]  # fmt: skip
    assert (first.text, first.translation) == ("Die Hunde schlafen.", "The dogs sleep.")
    assert {"# text_es = Los perros duermen.", "# speaker = A", "# title = The dogs"} < set(first.comments)
    assert (second.text, glosses(second)) == ('Er versteht "zu\u00a0Hause".', ["él", "PREF-***-3SG", "", "en casa", ""])
    assert second.comments == ('# text_es = Entiende <b> & "en casa".',)
    assert third.forms == ["Es", "regnet", ",", "oder", "?"]


@pytest.mark.parametrize(
    ("morphs", "misc"),
    [
        ({"sulat": "write", "-um-": "AV"}, "Gloss=write-AV|MSeg=sulat-um"),
        ({"-um-": "AV", "sulat": "write"}, "Gloss=AV-write|MSeg=um-sulat"),
        ({"sulat": "write", "-um-": "AV", "=na": "now"}, "Gloss=write-AV=now|MSeg=sulat-um=na"),
    ],
)
def test_an_infix_leaves_no_loose_hyphen(morphs, misc):
    items = "".join(
        f'<morph><item type="txt">{form}</item><item type="gls">{gloss}</item></morph>'
        for form, gloss in morphs.items()
    )
    flex = (
        '<document><interlinear-text><phrases><phrase><words><word><item type="txt">sumulat</item>'
        f"<morphemes>{items}</morphemes></word></words></phrase></phrases></interlinear-text></document>"
    )
    rows = {"tx": ["sumulat", "ako"], "mb": [" ".join(morphs), "ako"], "ge": [" ".join(morphs.values()), "I"]}
    assert [read(text)[0].words[0].misc for text in (flex, padded(rows, len))] == [misc, misc]


def test_an_infix_before_a_morpheme_with_no_form():
    assert one_word(["sulat", "-um-", ""]) == "sulat-um"


def test_no_column_is_left_with_a_space_at_its_edge():
    assert read(FLEX.replace(">Die<", ">* Die<"))[0].forms[0] == "Die"
    assert read(cldf("Hunde", "Hund-e .\t", "dog-PL\t"))[0].words[0].misc == "Gloss=dog-PL|MSeg=Hund-e"


def test_flex_gzipped_on_one_line_past_the_limit_on_lines():
    content = gzip.compress(FLEX.replace("\n", " ").replace("</paragraphs>", " " * 70_000 + "</paragraphs>").encode())
    assert list(map(glossed, read(content))) == list(map(glossed, read(FLEX)))


@pytest.mark.parametrize(
    ("text", "cause"),
    [(FLEX.replace("él", "él & ella"), "Line 52: The XML is broken"), (FLEX[: FLEX.index("versteht")], "cut off")],
    ids=["stray sign", "cut"],
)
def test_broken_xml_keeps_the_phrases_before_it(text, cause):
    first, error = read(text)
    assert (first.id, cause in str(error)) == ("Dogs-1.1", True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (FLEX.replace("<document", '<!DOCTYPE document [<!ENTITY a "b">]>\n<document'), "Line 2: The XML has a DTD"),
        (FLEX.replace("<paragraphs>", "<a>" * 100), "nested more deeply"),
        ('<?xml version="1.0"?>\n<lift version="0.13"></lift>', "is an XML or HTML document"),
        (FLEX.encode("utf-16"), "UTF-8"),
    ],
    ids=range(4),
)
def test_xml_that_is_refused(text, cause):
    with pytest.raises(SSUDError, match=cause):
        read(text)


def test_cldf():
    first, second, third = read(CLDF, "examples.csv")
    assert (first.id, first.line, glossed(first)) == ("ex-1", 2, DOGS)
    assert first.comments[:2] == ("# text_en = The dogs sleep.", "# language = deu")
    assert (second.text, glosses(second)) == ("Ja, er gähnt.", ["sí", "", "él", "bostezar-3SG", ""])
    assert (second.translation, second.comments[0]) == ("Sí, bosteza.", "# translation = Sí, bosteza.")
    assert (third.forms, third.translation) == (["Het", "regent", "."], "It is raining.")
    assert "in 2 languages" in third.notes[0]


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        (("Die Hund-e schlaf-en.", "Die\tHund-e\tschlaf-en.", "the\tdog-PL\tsleep-3PL"), DOGS),
        (("Die Hunde schlafen.", "die Hund-e schlaf-en", "the dog-PL sleep-3PL"), DOGS),
        (("Die Hunde schlafen .", "die\tHund-e\tschlaf-en\t.", "the\tdog-PL\tsleep-3PL"), DOGS),
        (("Die Hunde schlafen.", "", "the\tdog-PL\tsleep-3PL"), DOGS),
        (("", "Die\tHund-e\tschlaf-en.", "the\tdog-PL\tsleep-3PL"), DOGS),
        (("a b c", "a\tb\tc", "A\t\tC"), [("a", "A"), ("b", ""), ("c", "C")]),
        (("gehts gut", "geh-t\t=s\tgut", "go-3SG\t=it\twell"), [("gehts", "go-3SG=it"), ("gut", "well")]),
        (("Он спит", "on\tsp-it", "he\tsleep-3SG"), [("Он", "he"), ("спит", "sleep-3SG")]),
        (("孩子们跑。", "孩子-们\t跑", "child-PL\trun"), [("孩子们", "child-PL"), ("跑", "run"), ("。", "")]),
    ],
    ids=range(9),
)
def test_the_words_of_a_cldf_row(row, expected):
    [sentence] = read(cldf(*row), lang="zh")
    assert (glossed(sentence), sentence.notes) == (expected, ())


@pytest.mark.parametrize(
    ("row", "forms"),
    [
        (("Anak-anak itu pergi.", "anak~anak\titu\tpergi", "child~PL\tthat\tgo"), ["Anak-anak", "itu", "pergi", "."]),
        (("A-t-il mangé?", "a-t-il\tmangé", "has-T-he\teaten"), ["A-t-il", "mangé", "?"]),
        (("Ex-Frau hinaus da", "Ex-Frau\thinaus\tda.", "ex-wife\tgo out\t"), ["Ex-Frau", "hinaus", "da"]),
    ],
    ids=range(3),
)
def test_a_text_beside_its_analysis_keeps_its_spelling(row, forms):
    [sentence] = read(cldf(*row))
    assert (sentence.forms, sentence.typed, glosses(sentence)[0]) == (forms, None, row[2].split("\t")[0])
    [again] = read_text(to_toolbox(sentence))
    assert (again.words, again.notes) == (sentence.words, ())


def test_an_unspaced_text_cannot_take_the_glosses_of_its_transcription():
    [sentence] = read(cldf("他跑。", "tā\tpǎo", "he\trun"), lang="zh")
    assert (glossed(sentence), len(sentence.notes)) == ([("他", ""), ("跑", ""), ("。", "")], 1)
    assert sentence.comments == ("# morphemes = tā pǎo", "# gloss = he run")


def test_a_bad_cldf_row_costs_only_itself():
    first, empty, *rest = read(CLDF.replace("the\tdog", "dog").replace("ex-2", "ex-0,deu,,,,Nothing.,,\nex-2"))
    assert (glosses(first), "one entry for each word" in first.notes[-1]) == (["", "dog-PL", "sleep-3PL", ""], True)
    assert (str(empty), len(rest)) == ("Line 3: This record has no word for the model to read.", 2)
    assert read(cldf("Hund bellen", Grammaticality_Judgement="*"))[0].typed == "*Hund bellen"


def test_what_is_a_glossed_corpus():
    names = [path.name for path in sorted(INPUTS.glob("*.*")) if path.name != "not-utf8.txt"]
    found = [name for name in names if is_glossed_corpus(Source(name, INPUTS / name))]
    assert found == ["examples.csv", "texts.flextext", "toolbox.txt"]
    assert not is_glossed_corpus(Source("a.tex", b"\\ex\\label{a}\n\\gll Hund-e\\\\\ndog-PL\\\\\n\\ref{a}\n\\z"))
    assert glossed(next(read_treebank(INPUTS / "examples.csv"))) == DOGS


def test_latex_with_a_macro_named_like_a_marker_is_not_toolbox():
    [sentence] = read("\\ex\n\\gll Er kam.\\\\\nhe came\\\\\n\\t `He came.'")
    assert (glossed(sentence), sentence.translation) == ([("Er", "he"), ("kam", "came"), (".", "")], "He came.")
    assert read("\\ex. John left.\n\\ex. *Left John.\n\\ref {ex1} is fine.")[0].text == "John left."


def test_linger():
    [sentence] = read(LINGER)
    assert (sentence.id, sentence.text) == ("gp-1-ambig", "While the girl painted the fence collapsed.")
    assert sentence.comments == (
        "# experiment = gp", "# item = 1", "# condition = ambig", "# question = Did the fence collapse? Y",
    )  # fmt: skip
    _, first, second = read(LINGER + "\n# filler 2 -\nThe_dog | barked@verb loudly. It ran.\n! Ok? N\n")
    assert [(it.id, it.text) for it in (first, second)] == [
        ("filler-2.1", "The dog barked loudly."), ("filler-2.2", "It ran."),
    ]  # fmt: skip


def test_linger_without_questions_shows_in_an_item_s_conditions():
    text = "".join(f"# gp {item} {condition}\nIt rained.\n\n" for item in range(20) for condition in "ab")
    for padding in ("", "\n"):  # the first lines end after a sentence, or after a header
        assert [it.id for it in read(padding + text)][-2:] == ["gp-19-a", "gp-19-b"]


def test_linger_items_need_no_question_and_one_wrapped_item_spoils_no_other():
    assert [(it.id, it.text) for it in read("# filler 1 -\nOwls hunt.")] == [("filler-1", "Owls hunt.")]
    first, wrapped = read("# gp 1 a\nOwls hunt.\n? Do they? Y\n# gp 2 a\nThe old\nowls hunt.")
    assert (first.id, "Put the text of each item on one line" in str(wrapped)) == ("gp-1-a", True)


def test_a_later_linger_item_that_does_not_fit_is_reported():
    more = "# gp 3 a\nOne.\n? Why? Y\nTwo.\n# gp 4 a\n? Why? Y\n# gp 5 a\nLast.\n"
    *_, stray, empty, last = read(LINGER.strip() + "\n" * 58 + more)
    assert str(stray).startswith('Line 64: The item "# gp 3 a" is not read, as "Two." is neither')
    assert (str(empty), last.text) == ('Line 65: The item "# gp 4 a" has no sentence.', "Last.")


@pytest.mark.parametrize(
    "text",
    [
        "# Chapter 1 Dogs\nDogs bark\nCats purr",
        "# Chapter 1 Dogs\nThe dog barked\nThe bird sang\n# Chapter 2 Cats\nThe cat slept.",
        "# Chapter 1 Dogs\nThe dog barked.\n# Chapter 2 Cats\nThe cat slept.",
        "# Exp 1 islands\n(1) Who did you see?\n? Who did you wonder whether Bill saw?\nWhat did Mary buy?\n"
        "# Exp 2 fillers\nThe cat slept.",
        "# Exp 1 islands\nThe dog barked.\n? Who did you wonder whether left 2",
        "# Exp 1 islands\nThe dog barked.\n? Who did X give to Y\nThe cat slept.",
        "The cat slept.\n# Exp 1 islands\nThe dog barked.\n? Who did X give to Y",
    ],
    ids=range(7),
)
def test_text_under_headings_is_read_line_by_line(text):
    assert [(it.text, it.comments) for it in read(text)] == [(read_text(it)[0].text, ()) for it in text.split("\n")]


def test_any_words_keep_their_glosses_in_every_format():
    generator, conllu = random.Random(7), ""

    def some(letters):
        return "".join(generator.choices(letters, k=generator.randint(1, 4)))

    for number in range(60):
        size = generator.randint(1, 6)
        cut = [[some("abŋéжक") for _ in range(generator.randint(1, 3))] for _ in range(size)]
        meant = [[some("XYé&%$#") + "z" for _ in word] for word in cut]
        words, morphemes, meanings = (list(map(tie.join, it)) for tie, it in (("", cut), ("-", cut), ("-", meant)))
        rows = {"tx": words, "mb": [" -".join(it) for it in cut], "ge": [" -".join(it) for it in meant]}
        items = (
            f'<word><item type="txt">{word}</item><item type="gls">{escape(gloss)}</item></word>'
            for word, gloss in zip(words, meanings, strict=True)
        )
        texts = [
            padded(rows, generator.choice([len, lambda text: len(text.encode())])),
            cldf(" ".join(words), "\t".join(morphemes), "\t".join(meanings), ID=f"c{number}"),
            f'<document><interlinear-text><item type="title">{number}</item><phrases><phrase><words>{"".join(items)}'
            "</words></phrase></phrases></interlinear-text></document>",
        ]
        for text in texts:
            [sentence] = read(text)
            assert glossed(sentence) == list(zip(words, meanings, strict=True)), text
            assert glossed(read_text(to_toolbox(sentence))[0]) == glossed(sentence)
            conllu += tree_of(sentence).to_conllu()
    assert_valid(conllu)


@pytest.mark.parametrize("name", ["toolbox.txt", "texts.flextext", "examples.csv", "linger.txt"])
def test_the_command_writes_valid_conllu(ssud, name):
    ran = ssud("parse", INPUTS / name, "--method", "chain")
    assert ran.status == 0
    assert_valid(ran.out)


def test_glosses_reach_json_and_figures(ssud):
    [record] = json.loads(ssud("parse", "--text", TOOLBOX, "--method", "chain", "--format", "json").out)["sentences"]
    assert (record["glosses"], record["translation"]) == ([gloss for _, gloss in DOGS], "The dogs sleep.")
    for form in ("svg", "tikz", "html"):
        figure = ssud("parse", INPUTS / "examples.csv", "--method", "chain", "--format", form).out
        assert "bostezar" in figure and "bosteza." in figure and "It is raining." in figure


@pytest.mark.slow
def test_surprisal_reads_the_words_alone(ssud):
    rows = rows_of(ssud("surprisal", INPUTS / "toolbox.txt", "--model", "gpt2"))
    assert [(row["sentence_id"], row["word"]) for row in rows] == [("demo.001", word) for word, _ in DOGS]


def test_flex_marks_with_a_space_among_them_are_two_words():
    items = [("txt", "Ali"), ("punct", ", “"), ("txt", "gel"), ("punct", "”")]
    words = "".join(f'<word><item type="{kind}">{text}</item></word>' for kind, text in items)
    phrase = f"<phrases><phrase><words>{words}</words></phrase></phrases>"
    [sentence] = read(f"<document><interlinear-text>{phrase}</interlinear-text></document>")
    assert (sentence.forms, sentence.text) == (["Ali", ",", "“", "gel", "”"], "Ali, “gel”")
