"""Stimuli as the field keeps them."""

import json
import tracemalloc

import pytest

from ssud_core.errors import InputError
from ssud_core.io.source import Source
from ssud_core.studies.item_tables import read_items
from ssud_core.studies.stimulus_columns import Columns
from ssud_core.studies.suite_files import read_suite
from ssud_core.studies.surprisal_tables import is_table, open_table, sentence_columns
from tests.helpers import INPUTS

GOOD, BAD = "The ferries leave early.", "The ferries leaves early."


def read(content, name="t.csv", **named):
    return read_suite(Source(name, content.encode()), named=Columns(**named))


def given(name, **named):
    return read_suite(Source(name, INPUTS / "tables" / name), named=Columns(**named))


def design(suite):
    return [(stimulus.item, stimulus.condition, stimulus.passage().text) for stimulus in suite.stimuli]


def predicts_good(suite):
    bits = {"good": [[1]], "bad": [[2]]}
    return suite.is_met(suite.items[0], bits) and not suite.is_met(suite.items[0], bits | {"good": [[3]]})


def test_a_column_for_each_condition():
    suite = given("wide-pair.csv")
    assert design(suite) == [
        ("1", "unambiguous", "While the girl painted, the fence collapsed."),
        ("1", "ambiguous", "While the girl painted the fence collapsed."),
    ]
    assert (suite.stimuli[0].extras, suite.predictions) == ({"condition": "NPZ"}, ())
    crossed = read(f"item,condition,sg,pl\n1,a,{BAD},{GOOD}\n1,b,{BAD},{GOOD}")
    assert [condition for _, condition, _ in design(crossed)] == ["a/sg", "a/pl", "b/sg", "b/pl"]
    assert len(design(read("item,sg,pl\n1,the ferry leaves early,the ferry leave early"))) == 2


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("x,y,frage", f"{GOOD},{BAD},Do the ferries leave early?"),
        ("x,y", f"{GOOD},{BAD[:-1]}"),
        ("kind,x,y", "agreement,the ferries leave early,the ferries leaves early"),
        ("x,y", "Who did you see him?,Who did you see?"),
    ],
)
def test_like_sentences_are_never_joined(header, row):
    assert [condition for _, condition, _ in design(read(f"item,{header}\n1,{row}"))] == ["x", "y"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("item,prefix,correct,incorrect\n1,The ferries,leave,leaves", '"correct" and "incorrect" hold words or'),
        ("prefix,good,bad\nThe dog,is barking,are barking", "needs two whole sentences"),
        ("item,sg,pl\n1,dogs bark,dogs barks", r"conditions \(--sentence-column sg,pl\)"),
        ("item,prefix,high,low,end\n1,He spread it with,butter,socks,today.", "Say whether"),
        ("item,condition,x,y\n1,a,Dogs chase cats,Cats are chased by dogs", 'Say whether "x" and "y" are conditions'),
        ("item,condition,a,b,c\n1,x,yesterday,Mary,left.", r"\(--regions a,b,c\) or so \(--regions b,c\)"),
        ("item,condition,a,b,c\n1,x,It was late.,The dog,barks", 'Is the model to read "b" and "c"'),
        ("item,context,high,low\n1,He spread it with,butter.,socks.", r"high,low\) along .* \(--regions context\)"),
        ("True\tThe dogs bark.\nFalse\tWho did you see the man that met?", "Lines 1 and 2 .* too unlike"),
        ("# gp 1 a\nOwls hunt.\n? Do they? Y", "is a Linger or Toolbox file"),
        ("item,condition,word\n1,a,Owls\n1,a,hunt", "is for `ssud surprisal`"),
        ("item,f,g,R1\n1,a,x,A\n1,a,y,B\n1,b,x,C\n1,b,y,D", r"\(--condition-column f,g\)"),
        ("True,Well, the dog barks.\nFalse,Well, the dog bark.", "A comma cuts the first sentence"),
    ],
)
def test_a_doubtful_table_is_refused(content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


@pytest.mark.parametrize(
    ("header", "row", "text"),
    [
        ("context,subject,verb", "It was late.,The dog,barks", "It was late. The dog barks"),
        ("context,target", "Mary ate something.,What did she eat?", "Mary ate something. What did she eat?"),
        ("prime,target", f"{GOOD},{BAD}", f"{GOOD} {BAD}"),
        ("prefix,text,end", "The dog,that I saw,barked.", "The dog that I saw barked."),
        ("subj,q,noun,verb", "I think,every,boy,left.", "I think every boy left."),
        ("word1,word2,word3", "The,dog,barks.", "The dog barks."),
        ("sentence,correct,incorrect", "The dog bit the man.,the dog,the man", "The dog bit the man."),
        ("sentence,np1,np2", "The dog bit the man.,dog,man", "The dog bit the man."),
        ("R1,R2_verb,R1_pos,R2_length", "The cook,ate.,NOUN,3", "The cook ate."),
        ("subj,verb,frage", "The cook,dozed,Did he doze?", "The cook dozed"),
        ("kind,subj,verb", "amb,The cook,dozed.", "The cook dozed."),
    ],
)
def test_every_region_is_read_and_nothing_else(header, row, text):
    assert design(read(f"item,condition,{header}\n1,a,{row}")) == [("1", "a", text)]


def test_labelled_sentences_are_paired_by_their_own_numbers():
    pairs = [("1", "good", "a b"), ("1", "bad", "a c"), ("2", "good", "d e"), ("2", "bad", "d f")]
    assert design(read("pair_id,sentence,label\n1,a b,1\n2,d f,0\n2,d e,1\n1,a c,0")) == pairs
    assert design(read("0,a b,True\n1,a c,False\n2,d e,True\n3,d f,False")) == pairs
    assert design(read("True\t他买了书。\nFalse\t他了买书。", "t.txt"))[0] == ("1", "good", "他买了书。")


def test_conditions_in_columns_may_share_a_frame():
    content = "item,opening,high,low,end\n1,He spread it with,butter,socks,today."
    texts = ["He spread it with butter today.", "He spread it with socks today."]
    suite = read(content, regions=("opening", "end"), sentences=("high", "low"))
    assert design(suite) == [("1", "high", texts[0]), ("1", "low", texts[1])]
    assert [region.name for region in suite.stimuli[1].regions] == ["opening", "high/low", "end"]
    pairs = read(content, regions=("opening", "end"), good="high", bad="low")
    assert design(pairs) == [("1", "good", texts[0]), ("1", "bad", texts[1])]


def test_na_is_an_empty_region_and_display_marks_are_named():
    suite = read("item,condition,R1,R2,R3\n1,a,The horse,that | ran,fell.\n1,b,The horse,NA,fell.")
    assert design(suite)[1] == ("1", "b", "The horse fell.")
    assert [note[:25] for note in suite.notes] == ["On line 3 NA is taken for", "On line 2 the model reads"]


def test_pairs_may_come_in_either_order():
    suite = read(f"False\t{BAD}\nTrue\t{GOOD}\nTrue\tOwls hunt.\nFalse\tOwls hunts.", "t.txt")
    assert [text for *_, text in design(suite)] == [GOOD, BAD, "Owls hunt.", "Owls hunts."]


def test_surprisal_takes_no_label_and_no_question_for_a_sentence():
    def columns(content, name="t.csv"):
        source = Source(name, content.encode())
        assert is_table(source)
        return sentence_columns(source, open_table(source, [], None))

    assert columns(f"True\t{GOOD}\nFalse\t{BAD}", "t.txt") == ["sentence"]
    assert columns(f"x,y,frage\n{GOOD},{BAD},Do they leave?") == ["x", "y"]
    with pytest.raises(InputError, match="regions are for `ssud suite`"):
        columns("item,R1,R2,question\n1,The horse,fell.,Did it fall?")


def test_a_repeated_item_keeps_its_name():
    suite = read("item,good,bad\n" + "".join(f"{item},{GOOD},{BAD}\n" for item in "778"))
    assert [item[0].item for item in suite.items] == ["7 (line 2)", "7 (line 3)", "8"]


def test_two_unlike_sentences_are_a_context_and_its_target_or_else_refused():
    row = f"\n1,a,It was snowing.,{GOOD}"
    assert design(read(f"item,condition,context,target{row}")) == [("1", "a", f"It was snowing. {GOOD}")]
    with pytest.raises(InputError, match=r"conditions \(--sentence-column x,y\), or follow one another"):
        read(f"item,condition,x,y{row}")


@pytest.mark.parametrize("named", [{"good": "source_sentence"}, {"bad": "Target sentence"}])
def test_the_user_says_which_side_is_good(named):
    assert "(--good source_sentence)" in given("pairs-wide.csv").notes[-1]
    suite = given("pairs-wide.csv", **named)
    assert (design(suite), predicts_good(suite)) == ([("1", "good", GOOD), ("1", "bad", BAD)], True)
    assert design(given("pairs-wide.csv", good="target_sentence"))[0] == ("1", "good", BAD)


@pytest.mark.parametrize(
    ("content", "name", "named"),
    [
        (json.dumps({"ID": 1, "bad_sentence": BAD, "good_sentence": GOOD}), "t.jsonl", {}),
        (json.dumps([{"x": BAD, "y": GOOD, "tags": [1]}]), "t.json", {"good": "y", "bad": "x"}),
        (f"ungrammatical;grammatical\n{BAD};{GOOD}", "t.csv", {}),
        (f"{GOOD}\tTrue\tagreement\n{BAD}\tFalse\tagreement", "t.txt", {}),
        (f"True\t{GOOD}\nFalse\t{BAD}\n", "t.txt", {}),
        (f'\ufeff0,"{BAD}"\r\n1,"{GOOD}"\r\n', "t.csv", {}),
        (f"item,sentence,grammatical\n1,{BAD},FALSE\n1,{GOOD},TRUE", "t.csv", {}),
        (f"text,ok\n{GOOD},yes\n{BAD},no", "t.csv", {"label": "ok"}),
        ("\n".join(json.dumps({"sentence": s, "label": s == GOOD}) for s in (GOOD, BAD)), "t.jsonl", {}),
    ],
)
def test_minimal_pairs_in_every_layout(content, name, named):
    suite = read(content, name, **named)
    assert (design(suite), predicts_good(suite)) == ([("1", "good", GOOD), ("1", "bad", BAD)], True)


def test_a_good_sentence_pairs_with_each_of_its_bad_ones_and_needs_one():
    lines = "True\ta b\nFalse\ta c\nFalse\ta d\nTrue\te f\nFalse\te g\n"
    assert [(item, text) for item, _, text in design(read(lines, "t.txt"))] == [
        *(("1-1", "a b"), ("1-1", "a c"), ("1-2", "a b"), ("1-2", "a d"), ("2", "e f"), ("2", "e g"))
    ]
    with pytest.raises(InputError, match="Line 7: This item has 1 good and 0 bad"):
        read(lines + "False\te h\nTrue\th i\n", "t.txt")
    with pytest.raises(InputError, match='Line 6: The label "Maybe" is neither'):
        read(lines + "Maybe\th i\n", "t.txt")


def test_a_sentence_on_each_row():
    assert design(given("item-id.tsv")) == [("1", "a", "The ferry left early."), ("1", "b", "The ferries left early.")]


@pytest.mark.parametrize(
    ("before", "cells", "after"),
    [
        ("", ("3.5", "n/a"), "zipf"),
        ("", ("1,200", "?"), "count"),
        ("list", ("first", "second"), ""),
        ("liste", ("A", "B"), ""),
        ("code", ("np_z", "np_s"), ""),
        ("mehrdeutig", ("ambiguous", "unambiguous"), ""),
        ("", ("Did the cook doze?", "Was it hot?"), "frage"),
        ("", ("yes", "no"), "antwort"),
        ("", ("check this one", "from the pilot"), "remark"),
    ],
)
def test_what_is_about_an_item_is_not_read(before, cells, after):
    rows = [["item", "condition", before, "opening", "verb", after]]
    rows += [
        ["1", name, cell, "The cook", verb, cell]
        for name, verb, cell in zip("xy", ("dozed.", "ate."), cells, strict=True)
    ]
    content = "\n".join("\t".join(cell for cell, name in zip(row, rows[0], strict=True) if name) for row in rows)
    suite = read(content, "t.tsv")
    assert [text for *_, text in design(suite)] == ["The cook dozed.", "The cook ate."]
    assert f'passed through: "{before or after}"' in suite.notes[0]
    assert cells[0] in design(read(content, "t.tsv", regions=("opening", before or after)))[0][2]


def test_short_words_and_marks_are_regions():
    content = "item,condition,det,noun,comma,neg,verb\n1,x,A,cook,,no,ate\n1,y,A,cook,.,no,ate"
    assert [text for *_, text in design(read(content))] == ["A cook no ate", "A cook. no ate"]
    assert design(given("numeric-column-n-a.csv"))[1] == ("1", "b", "The cook stirred")


def test_a_second_factor_is_named_and_can_be_given():
    content = "item,condition,comma,R1\n1,a,no,Go on\n1,a,yes,Go now"
    with pytest.raises(InputError, match=r"Lines 2 and 3 .* \(--condition-column condition,comma\)"):
        read(content)
    assert [name for _, name, _ in design(read(content, condition=("condition", "comma")))] == ["a/no", "a/yes"]


def test_a_table_with_two_targets_is_an_item_table():
    content = f"item_id,kind,sentence,target1,target2\n7,near,{GOOD},ferries,leave"
    with pytest.raises(InputError, match='With "target1" and "target2" it looks like a table for `ssud items`'):
        read(content)
    [item] = read_items(Source("t.csv", content.encode()), named=Columns(condition=("kind",))).rows
    assert (item.item, item.condition, item.link.firsts, item.link.seconds) == ("7", "near", [1], [2])
    named = Columns(pair=("target2", "target1"))
    assert read_items(Source("t.csv", content.encode()), named=named).rows[0].link.firsts == [2]


def test_memory_grows_in_step_with_distinct_conditions():
    def peak(count):
        content = "item,condition,R1\n" + "".join(f"{n},c{n},Owls hunt\n" for n in range(count))
        tracemalloc.start()
        read(content)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(2_000) < 5 * peak(500)


@pytest.mark.parametrize("ending", ["xlsx", "xls", "ods"])
def test_a_workbook_from_libreoffice_with_truth_values_and_an_error_cell(ending):
    source = Source("book", INPUTS / f"tables-libreoffice.{ending}")
    assert design(read_suite(source, sheet="Pairs")) == [("1", "good", GOOD), ("1", "bad", BAD)]
    assert design(read_suite(source)) == [("1", "a", "The cook dozed"), ("1", "b", "The cook stirred")]


@pytest.mark.parametrize(
    ("name", "cells", "ending", "is_doubted"),
    [
        ("Remarks", "checked checked checked checked", "", False),
        ("Stand", "geprüft geprüft geprüft geprüft", " geprüft", True),
        ("verbtype", "intransitive transitive intransitive transitive", " intransitive", True),
        ("adverb", "today today again again", " today", False),
        ("adverb", "today. today. today. today.", " today.", False),
    ],
)
def test_a_last_column_where_no_full_stop_ends_the_sentence(name, cells, ending, is_doubted):
    rows = ["1,a,The cook,dozed", "1,b,The cook,stirred", "2,a,The girl,slept", "2,b,The girl,painted"]
    body = "\n".join(f"{row},{cell}" for row, cell in zip(rows, cells.split(), strict=True))
    suite = read(f"item,condition,opening,verb,{name}\n{body}")
    assert design(suite)[0] == ("1", "a", f"The cook dozed{ending}")
    assert any(f'reads the column "{name}"' in note for note in suite.notes) == is_doubted
