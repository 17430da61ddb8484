import csv

import openpyxl
import pytest

from ssud_core.io.source import Source
from ssud_core.io.text import TextOptions
from ssud_core.studies.item_tables import read_items
from tests.helpers import INPUTS, rows_of

HEADER = "item,condition,sentence,word1,word2\n"


def test_items_from_csv_and_from_excel(ssud, parser, tmp_path):
    plain = ssud("items", INPUTS / "items.csv", "--k", "0,1")
    assert plain.err == 'ssud: Line 5: "authors" occurs twice, so give its position: 2 or 5.\n'
    rows = rows_of(plain)
    assert [(row["item"], row["condition"], row["k"]) for row in rows[:3]] == [
        ("1", "short", "0"),
        ("1", "short", "1"),
        ("1", "long", "0"),
    ]
    assert len(rows) == 6
    for row in rows:
        tree = parser.parse(row["sentence"], k=int(row["k"]))
        linked = (int(row["position1"]) - 1, int(row["position2"]) - 1) in tree.edges
        assert (row["linked"] == "1") == (float(row["margin"]) > 0) == (row["path_length"] == "1") == linked
    table = list(csv.reader((INPUTS / "items.csv").read_text().splitlines()))
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes on the pilot"])
    sheet = workbook.create_sheet()
    for row in table:
        sheet.append([float(cell) if cell.isdigit() else cell for cell in row])
    workbook.save(tmp_path / "items.xlsx")
    (tmp_path / "items.tsv").write_text("\n".join("\t".join(row) for row in table))
    for path, line in ((INPUTS / "items-excel.csv", 8), (tmp_path / "items.xlsx", 5), (tmp_path / "items.tsv", 5)):
        ran = ssud("items", path, "--k", "0,1")
        assert (ran.out, ran.status) == (plain.out, 1)
        assert f"Line {line}:" in ran.err


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"{HEADER}1,a,Dogs bark.,cats,bark", '"cats" is not one of the sentence\'s words'),
        (f"{HEADER}1,a,Dogs bark.,1,9", "There is no word 9"),
        (f"{HEADER}1,a,Dogs bark.,1,Dogs", "the same word"),
        (f"{HEADER}1,a,Dogs bark.,1,3", "is punctuation"),
        (f"{HEADER}1,a,Dogs bark.,1,", "word2 cell is empty"),
        (f"{HEADER}1,a,The 3 dogs bark.,3,bark", "could be a word or a position"),
        (f"{HEADER}1,a,Yes, dogs bark.,dogs,bark", "Put quotes around"),
        (f'{HEADER}1,a,"Dogs bark.,1,2', "Line 2: A quotation mark"),
        ("item,sentence,word1\n1,Dogs bark.,1", "no column named word2"),
        (f"{HEADER}1,a,A well-known well-known dog.,well-known,dog", "twice, so give its position: 2 or 5"),
        (HEADER, "no items"),
    ],
)
def test_a_bad_item_names_its_cause(ssud, tmp_path, content, message):
    (tmp_path / "items.csv").write_text(content)
    assert message in ssud("items", tmp_path / "items.csv", "--method", "chain").complaint


def test_extra_columns_pass_through_and_formulas_stay_text(ssud, tmp_path):
    (tmp_path / "items.csv").write_text("Item,Condition,Sentence,Word 1,Word 2,list\n=1+1,-wh,Big dogs bark.,big,#3,@A")
    [row] = rows_of(ssud("items", tmp_path / "items.csv", "--method", "chain"))
    assert [row[name] for name in ("item", "condition", "list", "margin", "path_length")] == [
        "'=1+1",
        "'-wh",
        "'@A",
        "-1.0",
        "2",
    ]


def test_conditions_that_differ_only_in_case_get_a_warning(ssud, tmp_path):
    (tmp_path / "items.csv").write_text(f"{HEADER}1,short,Dogs bark.,1,2\n2,Short,Cats purr.,1,2")
    assert (
        'line 3: The conditions "short" and "Short"' in ssud("items", tmp_path / "items.csv", "--method", "chain").err
    )


def items_of(content):
    return read_items(Source("items.csv", content.encode())).rows


@pytest.mark.parametrize(
    ("sentence", "cell", "forms"),
    [
        ("The editor-in-chief resigned.", "Editor-in-chief", ["editor", "in", "chief"]),
        ("The editor-in-chief resigned.", "chief", ["chief"]),
        ("New York’s mayor resigned.", "New York's", ["New", "York", "’s"]),
        ("*Who_i said that she resigned?", "Who_i", ["Who"]),
        ("Some 26\u00a0000 \x1b[32mresigned\x1b[0m.", "26\u00a0000", ["26\u00a0000"]),
        ("He went in to say that she resigned.", "in to", ["in", "to"]),
    ],
)
def test_a_spelling_names_the_words_that_it_covers(sentence, cell, forms):
    [item] = items_of(f"{HEADER}1,a,{sentence},{cell},resigned")
    assert [item.link.sentence.forms[first] for first in item.link.firsts] == forms
    assert any("carries the edge" in note for note in item.link.sentence.notes) == (len(forms) > 1)


def test_positions_that_differ_when_counted_by_spaces_name_their_words():
    content = (INPUTS / "items-by-spaces.csv").read_text()
    [note] = items_of(content)[0].link.sentence.notes
    assert 'picked "stirred" and "the"' in note
    assert 'by spaces, 6 would be "soup"' in note
    for certain in ("4,#6", "3,4", "4,soup"):
        assert items_of(content.replace("4,6", certain))[0].link.sentence.notes == ()


def test_positions_can_be_counted_by_spaces():
    [item] = read_items(Source("items.csv", INPUTS / "items-by-spaces.csv"), options=TextOptions(spaces=True)).rows
    assert (
        [item.link.sentence.forms[place] for place in (*item.link.firsts, *item.link.seconds)],
        item.link.sentence.notes,
    ) == (["stirred,", "soup"], ())


def test_no_item_is_pooled_in_silence():
    pooled = read_items(Source("t.csv", b"item,cond,sentence,word1,word2\n1,a,Dogs bark.,1,2\n,b,Cats purr.,1,2"))
    assert [item.condition for item in pooled.rows] == ["all", "all"]
    assert 'If "cond" holds the conditions' in pooled.notes[0]
    assert "item cell is empty on line 3" in pooled.notes[1]
    _, nameless = items_of(f"{HEADER}1,a,Dogs bark.,1,2\n2,,Cats purr.,1,2")
    assert str(nameless).startswith("Line 3: The condition cell is empty.")


def test_the_command_names_other_sheets_and_takes_one(ssud):
    command = ["items", INPUTS / "items-libreoffice.ods", "--method", "chain"]
    first, second = ssud(*command), ssud(*command, "--sheet", "Experiment 2")
    assert [row["condition"] for row in rows_of(first)] == ["short", "short", "long", "long"]
    assert first.err.count('Warning: Only the sheet "Experiment 1" was read') == 1
    assert [row["word2"] for row in rows_of(second)] == ["left", "true"]
    assert "Only the sheet" not in second.err


def test_the_part_nearest_in_the_tree_carries_the_edge_unless_spaces_make_the_words(ssud):
    command = ["items", INPUTS / "items-hyphen.csv", "--method", "chain"]
    for options, word in (([], "chief"), (["--spaces"], "editor-in-chief")):
        [row] = rows_of(ssud(*command, *options))
        assert (row["word1"], row["linked"]) == (word, "1")
