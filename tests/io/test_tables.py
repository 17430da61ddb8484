import csv
import io
import random
import re
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ssud_core.errors import InputError
from ssud_core.io.csv_out import csv_file, csv_lines
from ssud_core.io.source import Source
from ssud_core.io.tables import read_table, sheet_names
from tests.helpers import INPUTS

# LibreOffice 7.4 saved these: a sheet of notes, then two of items.
WORKBOOKS = [INPUTS / f"items-libreoffice.{ending}" for ending in ("xlsx", "xls", "ods")]
each_workbook = pytest.mark.parametrize("path", WORKBOOKS, ids=lambda path: path.suffix)


def table_of(content, required=("sentence",), **options):
    content = content.encode() if isinstance(content, str) else content
    return read_table(Source("table", content), required, kind="an item table", **options)


def column(table, name="sentence"):
    return [row.cells[name] for row in table.rows]


@each_workbook
def test_a_merged_cell_stands_in_each_of_its_rows(path):
    table = table_of(path.read_bytes())
    assert [(row.line, *row.cells.values()) for row in table.rows] == [
        (5, "1", "short", "The pilot laughs.", "pilot", "laughs", "-1.5"),
        (6, "2", "short", "The authors smile.", "2", "3", "0.25"),
        (7, "1", "long", "The pilot, who the guards like, laughs.", "pilot", "laughs", "3"),
        (8, "2", "long", "The authors that we praise smile.", "authors", "smile", "3"),
    ]


@each_workbook
def test_sheets_that_were_not_read_are_named_and_can_be_chosen(path):
    assert sheet_names(Source("table", path)) == ["Notes", "Experiment 1", "Experiment 2"]
    [note] = table_of(path.read_bytes()).notes
    assert 'Only the sheet "Experiment 1" was read, and not "Notes", "Experiment 2"' in note
    chosen = table_of(path.read_bytes(), sheet="experiment 2")
    assert (chosen.sheet, chosen.notes, column(chosen, "condition")) == ("Experiment 2", (), ["+wh", "-wh"])
    assert column(chosen, "rating") == ["2024-03-01", ""]
    with pytest.raises(InputError, match=r'no sheet named "3"\. Choose from: "Notes"'):
        table_of(path.read_bytes(), sheet="3")
    with pytest.raises(InputError, match='The sheet "Notes" of table is not an item table'):
        table_of(path.read_bytes(), sheet="Notes")


def test_a_text_file_has_no_sheets():
    assert sheet_names(Source("table", b"sentence\nHi.")) == []
    with pytest.raises(InputError, match="not a workbook"):
        table_of("sentence\nHi.", sheet="One")


def edited_workbook(pattern, replacement):
    edited, changes = io.BytesIO(), 0
    with zipfile.ZipFile(WORKBOOKS[0]) as before, zipfile.ZipFile(edited, "w") as after:
        for name in before.namelist():
            content, count = re.subn(pattern, replacement, before.read(name))
            after.writestr(name, content)
            changes += count
    assert changes
    return edited.getvalue()


def test_a_wrong_dimension_drops_no_row():
    assert len(table_of(edited_workbook(rb'<dimension ref="[^"]*"', b'<dimension ref="A1:C5"')).rows) == 4


def test_a_stray_cell_far_away_is_refused_before_the_sheet_is_laid_out():
    stray = b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData>'
    with pytest.raises(InputError, match="stray cells"):
        table_of(edited_workbook(b"</sheetData>", stray))


@each_workbook
def test_a_damaged_workbook_is_read_or_refused_in_one_line(path):
    content, chance, refusals = path.read_bytes(), random.Random(0), []
    for _ in range(60):
        damaged = bytearray(content[: chance.choice([len(content), chance.randrange(8, len(content))])])
        damaged[chance.randrange(4, len(damaged))] ^= 0xFF
        try:
            table_of(bytes(damaged))
        except InputError as error:
            refusals.append(str(error))
    assert refusals
    assert not any("\n" in refusal for refusal in refusals)


@pytest.mark.parametrize(
    ("content", "sentences"),
    [
        ('n,sentence\n1,"Yes, no, well,\nyes, no, well."\n2,Hi.', ["Yes, no, well, yes, no, well.", "Hi."]),
        ('n\tsentence\n1\t"Stop," she said.\n2\t"Go."', ['"Stop," she said.', '"Go."']),
        ('n\tsentence\n1\t"Stop" means "go"\n2\t"Never closed', ['"Stop" means "go"', '"Never closed']),
        ('n\tsentence\n1\t"Stop\n2\tnow"\n3\tplease', ['"Stop', 'now"', "please"]),
        ('n\tsentence\n1\t"""Stop,"" she said."\n2\t"Yes, go."', ['"Stop," she said.', "Yes, go."]),  # from Excel
        ('"n"\t"sentence"\n1\t"Go."', ["Go."]),  # from R
        ('n,sentence\n1,"Stop" means go.\n2, "Yes, go." ', ['"Stop" means go.', "Yes, go."]),
        ("sep=;\nn;Sentence\n1;Yes, go.\nn;Sentence\n;\n2;No.", ["Yes, go.", "No."]),
    ],
)
def test_quotation_marks_wrap_a_cell_or_belong_to_it(content, sentences):
    assert column(table_of(content)) == sentences


def test_an_open_quotation_mark_costs_only_its_own_row():
    broken, second, third = table_of('n,sentence,x\n1,"Dogs bark.,a\n2,Cats purr.",b\n3,Hi.,c').rows
    assert str(broken) == "Line 2: A quotation mark opens a cell here and is never closed."
    assert [(row.line, row.cells["x"]) for row in (second, third)] == [(3, "b"), (4, "c")]


@pytest.mark.parametrize(
    ("content", "good_rows"),
    [
        ('n,sentence,x\n1,"Dogs bark.,a\n2,Cats purr.,b', [(3, "Cats purr.")]),
        ('n,sentence,x\n1,"Dogs bark.,a\n2,"Yes, go.",b', [(3, "Yes, go.")]),
        ('n,sentence,x\n1,"Dogs bark.,"a, b"\n2,Hi.,b', [(3, "Hi.")]),
        ('n,sentence,x,y\n1,"Dogs bark.\n2,Cats purr."', [(3, 'Cats purr."')]),
        ('n;sentence\n1;"Dogs bark.\n2;Hi.\n3;Cats purr."', [(3, "Hi."), (4, 'Cats purr."')]),
        ('n,sentence\n1,"Dogs bark.', []),
        ('n,sentence\n1,"Dogs\n' + f"2,{'a' * 15_000}\n" * 10, [(line, "a" * 15_000) for line in range(3, 13)]),
    ],
    ids=["unclosed", "next-row-quoted", "next-cell-quoted", "short-rows", "closed-later", "last-line", "long-file"],
)
def test_a_stray_quotation_mark_swallows_no_row(content, good_rows):
    broken, *rest = table_of(content).rows
    assert str(broken) == "Line 2: A quotation mark opens a cell here and is never closed."
    assert [(row.line, row.cells["sentence"]) for row in rest] == good_rows


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ('n,sentence,x\n1,Hi.,"slow\nsee 1,2,3"\n\n2,No.,', [(2, "Hi."), (5, "No.")]),
        ('n, sentence\n1, "Dogs bark.\n2, Cats purr."\n3, No.', [(2, "Dogs bark. 2, Cats purr."), (4, "No.")]),
    ],
)
def test_a_cell_that_may_be_two_rows_is_named(content, rows):
    table = table_of(content)
    assert [(row.line, row.cells["sentence"]) for row in table.rows] == rows
    [note] = table.notes
    assert note.startswith("Lines 2 to 3 are read as one row")


def test_lines_are_counted_past_a_cell_of_several():
    table = table_of('Title\r\nn,sentence\r\n1,"Dogs\r\n\r\nbark."\r\n2,Yes, go.')
    first, second = table.rows
    assert (first.line, first.cells["sentence"], table.notes) == (3, "Dogs bark.", ())
    assert str(second).startswith("Line 6: This row has more cells")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('word\n"\nGo\non\n"\nhe', ['"', "Go", "on", '"', "he"]),
        ("word\nWell\n,\nword,\nword\n;", ["Well", ",", "word,", "word", ";"]),
        ('word\n"Well,"\n""""', ["Well,", '"']),  # from Excel
        ('"word"\n"Well"', ["Well"]),  # from R
        ("word;\nWell;", ["Well"]),
    ],
)
def test_a_table_of_one_column_keeps_every_word_and_mark(content, words):
    assert column(table_of(content, ["word"]), "word") == words


@pytest.mark.parametrize("header", ["n,sentence", '"n","sentence"'])
def test_joined_files_have_one_header(header):
    assert column(table_of(f"\ufeff{header}\n1,Hi.\n\ufeff{header}\n2,No.")) == ["Hi.", "No."]


@given(st.lists(st.tuples(*[st.text("ab1 ,;\"'=+-@.é", max_size=6)] * 2), min_size=1, max_size=4))
def test_a_table_that_was_saved_here_comes_back_unchanged(rows):
    rows = [("x", *row) for row in rows]
    table = table_of(csv_file("".join(csv_lines([("Sentence", "+wh", "b c"), *rows])).encode()))
    assert (table.header, table.columns) == (("Sentence", "+wh", "b c"), ("sentence", "+wh", "b c"))
    assert [row.written for row in table.rows] == rows


@given(
    st.lists(st.text('ab ,;\t"', max_size=6), min_size=1, max_size=4),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_it_reads_what_the_csv_module_writes(cells, delimiter, quoting):
    rows, file = [("x", cell) for cell in cells], io.StringIO()
    csv.writer(file, delimiter=delimiter, quoting=quoting).writerows([("n", "sentence"), *rows])
    assert [row.written for row in table_of(file.getvalue()).rows] == rows


def test_numbers_stay_numbers_and_formulas_become_text():
    assert list(csv_lines([["-1.5", "+3", "-1e-5", -2, "-"], ["-wh", "=1", "-1+1", "@a"]])) == [
        "-1.5,+3,-1e-5,-2,-\n",
        "'-wh,'=1,'-1+1,'@a\n",
    ]


def test_columns_that_are_not_known_in_advance_keep_their_order():
    table = table_of((INPUTS / "regions.csv").read_bytes(), (), optional=("item", "condition"))
    assert table.columns == ("item", "condition", "intro", "verb", "comma", "noun phrase", "critical", "end")
    assert column(table, "comma") == ["", ","]


def test_a_column_with_no_name_is_reported():
    table = table_of("sentence,,\nHi.,,aside")
    assert table.notes == ('Column 3, which holds "aside", has no name in the header and is not used.',)


def test_the_limit_on_rows_is_exact():
    assert len(table_of("sentence\n" + "Hi.\n" * 20_000).rows) == 20_000
    with pytest.raises(InputError, match="up to 20,000 rows"):
        table_of("sentence\n" + "Hi.\n" * 20_001)
