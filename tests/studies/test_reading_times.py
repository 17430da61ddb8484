"""What the model is given for a table with a word on each row. The layouts are those of public corpora."""

import csv
import io
import random
import re
import shlex

import pytest

from ssud_core.errors import InputError
from ssud_core.io.source import Source
from ssud_core.studies.reading_times.layout import NamedColumns
from ssud_core.studies.reading_times.table import word_table
from ssud_core.studies.surprisal_tables import is_table, open_table, sentence_columns
from tests.helpers import INPUTS

FERRY, SNOW = "The ferry left the harbour early.", "Snow covered the narrow road."
TABLES = INPUTS / "tables"


def read(source, **named):
    assert is_table(source)
    table = open_table(source, [named["word"]] if "word" in named else [], None)
    assert "word" in named or not sentence_columns(source, table)
    return word_table(source, table, NamedColumns(**named))


def given(name, **named):
    return read(Source(name, TABLES / name), **named)


def csv_of(records, name="t.csv", delimiter=","):
    file = io.StringIO()
    writer = csv.DictWriter(file, list(records[0]), delimiter=delimiter)
    writer.writeheader()
    writer.writerows(records)
    return Source(name, file.getvalue().encode())


def contexts(table):
    """For each row, its text up to and including its word."""
    return [
        place and table.passages[place[0]].text[: table.passages[place[0]].ends[place[1]]] for place in table.places
    ]


def texts(table):
    return [passage.text for passage in table.passages]


def as_advised(source, **named):
    """With the first option that the refusal gives."""
    with pytest.raises(InputError) as refusal:
        read(source, **named)
    role, rest = re.search(r"with --(\w+)-column (.*)", str(refusal.value)).groups()
    return read(source, **named | {role: tuple(shlex.split(rest)[0].split(","))})


def readings(stimuli, readers=3):
    """For each reader, text and word: the reader, the trial, the text's key, the position, the word and its context."""
    chance = random.Random(0)
    for reader in range(readers):
        keys = [key for key in stimuli if not isinstance(key, tuple) or key[-1] == (key[0] + reader) % 2]
        for trial, key in enumerate(chance.sample(keys, len(keys)), 1):
            words = stimuli[key].split()
            for place, word in enumerate(words, 1):
                yield f"p{reader}", trial, key, place, word, " ".join(words[:place]), chance.randrange(150, 600)


STORIES = {1: f"{FERRY} Gulls followed it out.", 2: SNOW, 3: "Nobody in the village had seen a fox."}
VERSIONS = {
    (1, 0): FERRY,
    (1, 1): "The boat left early.",
    (2, 0): SNOW,
    (2, 1): "Snow lay on the small road.",
    (3, 0): "While the girl painted the fence collapsed.",
    (3, 1): "While the girl painted, the fence collapsed.",
}


def provo(who, trial, text, place, word, rt):
    own = {"Text_ID": text, "Word_Number": place, "Sentence_Number": 1, "Word": word}
    own |= dict.fromkeys(["Word_Number", "Sentence_Number", "Word"], "NA") if place == 1 else {}
    return {"Participant_ID": who, **own, "IA_ID": place, "IA_LABEL": f"{word} ", "TRIAL_INDEX": trial, "DWELL": rt}


def meco(who, trial, text, place, word, rt):
    return {"trialid": text, "sentnum": 1, "ianum": place, "ia": word, "skip": rt % 2, "dur": rt, "uniform_id": who}


def onestop(who, trial, text, place, word, rt):
    design = {"article_id": 1 + text[0] // 3, "paragraph_id": text[0], "difficulty_level": ["Adv", "Ele"][text[1]]}
    return {"participant_id": who, "TRIAL_INDEX": trial, **design, "IA_ID": place, "IA_LABEL": word, "DWELL": rt}


def motr(who, trial, text, place, word, rt):
    return {"expr_id": 1, "cond_id": 1, "para_nr": text, "word": word, "word_nr": place - 1, "gaze": rt, "subj": who}


def natural_stories(who, trial, text, place, word, rt):
    return {"WorkerId": who, "correct": 6, "item": text, "zone": place, "RT": rt, "word": word, "nItem": 3}


def sap(who, trial, text, place, word, rt):
    design = {"Type": ["NPZ_AMB", "NPZ_UAMB"][text[1]], "item": text[0]}
    return {"MD5": who, **design, "WordPosition": place, "EachWord": word.replace(",", "%2C"), "RT": rt}


def geco(who, trial, text, place, word, rt):
    return {"PP_NR": who, "TRIAL": text, "WORD_ID": f"1-{text}-{place}", "WORD": word, "GAZE": rt}


def laid_out(layout, stimuli, *, shuffled=False, readers=3):
    rows = list(readings(stimuli, readers))
    if shuffled:
        random.Random(1).shuffle(rows)
    return csv_of([layout(*row[:5], row[6]) for row in rows]), [row[5] for row in rows]


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize("layout", [provo, meco, motr, natural_stories, geco])
def test_public_layouts_need_no_option(layout, shuffled):
    source, expected = laid_out(layout, STORIES, shuffled=shuffled)
    table = read(source)
    assert (contexts(table), table.notes, len(table.passages)) == (expected, (), 3)


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize("layout", [onestop, sap])
def test_public_layouts_with_versions_need_the_option_that_the_message_gives(layout, shuffled):
    source, expected = laid_out(layout, VERSIONS, shuffled=shuffled, readers=8)
    table = as_advised(source)
    assert (contexts(table), table.notes) == (expected, ())
    assert "Read as 6 texts" in table.explanation


@pytest.mark.parametrize("seed", range(40))
def test_under_any_names_the_contexts_are_right_or_come_right_by_the_advice(seed):
    chance = random.Random(seed)
    names = [chance.choice(pair) for pair in (("subject", "vp"), ("item", "stim"), ("zone", "idx"), ("condition", "v"))]

    def layout(who, trial, text, place, word, rt):
        return dict(zip(names, (who, text[0], place, "ab"[text[1]]), strict=True)) | {"word": word, "rt": rt}

    source, expected = laid_out(layout, VERSIONS, readers=chance.randrange(2, 7))
    try:
        table = read(source)
    except InputError:
        table = as_advised(source)
    assert contexts(table) == expected


@pytest.mark.parametrize("name", ["ianum-readers.csv", "reread.csv", "first-word-na.csv"])
def test_a_text_that_is_read_twice_is_one_text(name):
    table = given(name)
    assert (texts(table), contexts(table)[4::6], table.notes) == ([FERRY], ["The ferry left the harbour"] * 2, ())


@pytest.mark.parametrize("by_position", [False, True])
def test_readers_under_an_unknown_name_are_refused_until_they_are_named(by_position):
    rows = sorted(readings({1: FERRY}), key=lambda row: row[3] if by_position else 0)
    source = csv_of([{"vp": row[0], "item": 1, "word": row[4], "rt": row[6]} for row in rows])
    with pytest.raises(InputError, match=r'for each "vp".* with --reader-column vp '):
        read(source)
    assert contexts(read(source, reader=("vp",))) == [row[5] for row in rows]
    assert len(texts(read(source, reader=()))[0].split()) == 18


def test_a_repeat_that_no_column_explains_is_refused_if_it_was_measured_and_else_noted():
    words = FERRY.split() * 2
    with pytest.raises(InputError, match="starts on line 2 repeats itself"):
        read(csv_of([{"word": word, "rt": 300 + 7 * place} for place, word in enumerate(words)]))
    [note] = read(csv_of([{"word": word} for word in words])).notes
    assert "repeats itself" in note


def test_a_second_factor_is_no_slip():
    with pytest.raises(InputError, match=r'Lines 5 and 12 .* "painted" and "painted,".* item,condition,ambiguity$'):
        given("second-factor.csv")
    assert texts(as_advised(Source("t.csv", TABLES / "second-factor.csv"))) == [VERSIONS[3, 0], VERSIONS[3, 1]]


def test_positions_under_an_unknown_name_are_not_set_aside():
    rows = [{"item": 1, "n": place, "word": word} for place, word in enumerate(FERRY.split(), 1)]
    assert texts(as_advised(csv_of(sorted(rows, key=lambda row: row["word"])))) == [FERRY]
    with pytest.raises(InputError, match=r'Line 2: "position" should number the words, and holds "early"'):
        read(source := csv_of([{"position": "early", "word": word} for word in FERRY.split()]))
    assert texts(read(source, position=())) == [FERRY]


def test_positions_that_start_again_at_each_sentence_of_a_story_keep_the_story():
    rows = [
        {"story": "a", "sentence_id": number, "word_number": place, "word": word}
        for number, sentence in enumerate([FERRY, SNOW], 1)
        for place, word in enumerate(sentence.split(), 1)
    ]
    assert texts(read(csv_of(rows[::-1]))) == [f"{FERRY} {SNOW}"]
    unknown = csv_of([{"screen" if name == "sentence_id" else name: cell for name, cell in r.items()} for r in rows])
    with pytest.raises(InputError, match=r"--text-column story,screen .* --position-column screen,word_number\)"):
        read(unknown)
    assert texts(read(unknown, position=("screen", "word_number"))) == [f"{FERRY} {SNOW}"]
    with pytest.raises(InputError, match="No column separates them"):
        read(csv_of([{name: row[name] for name in ("word_number", "word")} for row in rows]))


@pytest.mark.parametrize(
    ("name", "expected", "notes"),
    [
        ("para-nr.csv", [FERRY, SNOW], []),
        ("one-spelling-differs.tsv", [SNOW, FERRY], ['On line 2 the word is "coverd", where line 3 has "covered"']),
        (
            "one-typo-gap.csv",
            ["The cook peeked inside."],
            ['On line 7 the word is "peaked"', "If readers saw different words"],
        ),
        ("position-NA.csv", ["The cook end."], ['On line 5 there is no number in "zone"', "jump from 2 to 10"]),
        ("one-column-comma-token.tsv", ["Well, he said"], []),
        ("one-column-quotes.tsv", ['"Go on" he said'], []),
        ("one-column-word.csv", ["The last word was hers."], []),
        ("title-row.txt", ["The dog"], []),
        ("line-break-in-cell.csv", ["The dog barked."], ["Lines 3 to 4 are read as one row"]),
        ("opening-mark.csv", ["Er sagte »Hallo« in the ’90s"], []),
        ("chinese-rows.csv", ["他昨天买了书。"], []),
    ],
)
def test_awkward_tables(name, expected, notes):
    table = given(name)
    assert texts(table) == expected
    assert len(table.notes) == len(notes)
    assert all(part in note for part, note in zip(notes, table.notes, strict=True))


@pytest.mark.parametrize(
    ("column", "cell"),
    [("word", "xylophone"), ("word", "NA"), ("zone", "NA"), ("zone", ""), ("item", ""), ("item", "11")],
)
@pytest.mark.parametrize("line", [2, 5, 13, 40])
def test_one_odd_cell_is_named_and_changes_no_other_row(column, cell, line):
    rows = list(readings(STORIES))
    records = [natural_stories(*row[:5], row[6]) for row in rows]
    records[line - 2][column] = cell
    table, expected = read(csv_of(records)), [row[5] for row in rows]
    found = contexts(table)
    assert found.pop(line - 2) in (None, expected.pop(line - 2))
    assert found == expected
    assert any(note.startswith(f"On line {line} ") for note in table.notes)


def test_a_lone_row_with_no_position_stands_between_its_neighbours():
    table = read(csv_of([{"zone": "?" if n == 3 else n, "word": word} for n, word in enumerate(FERRY.split(), 1)]))
    assert (texts(table), len(table.notes)) == ([FERRY], 1)


def test_a_missing_first_word_is_told():
    table = given("first-word-na.csv", word="Word")
    assert texts(table) == ["ferry left the harbour early."]
    assert "On lines 2 and 8 NA stands for the word" in table.notes[0]
    assert "a text starts at position 2" in table.notes[1]


def test_a_tsv_file_is_split_at_tabs_and_keeps_its_marks():
    content = 'word\tnote, word, or, so\n"Go\ta\n"on,"\tb, c\nnow"\td\n'
    assert texts(read(Source("t.tsv", content.encode()))) == ['"Go "on," now"']


def test_an_unknown_word_column_and_a_target_word_are_refused_with_the_option():
    rows = [{"item": 1, "Sentence": FERRY, "wort": word} for word in FERRY.split()]
    with pytest.raises(InputError, match=r'only "item", "Sentence", "wort".*--word-column'):
        read(csv_of(rows))
    assert texts(read(csv_of(rows), word="Wort")) == [FERRY]
    with pytest.raises(InputError, match="--sentence-column sentence"):
        read(csv_of([{"sentence": FERRY, "word": "harbour"}, {"sentence": SNOW, "word": "road"}]))


@pytest.mark.parametrize("text", ["One word, word, and no more.\nTwo, three, four.", "Word.\nAnother.", FERRY])
def test_prose_is_no_table(text):
    assert not is_table(Source("t.txt", text.encode()))


@pytest.mark.parametrize("ending", ["xlsx", "xls", "ods"])
def test_a_workbook_from_libreoffice_with_a_title_merged_items_and_a_year(ending):
    table = read(Source("book", INPUTS / f"tables-libreoffice.{ending}"))
    assert texts(table) == ['The ferry left in 1990, "late".', "Snow fell."]


def ferry(header, row, odd=()):
    """`row` gives the cells for a position and a word. `odd` is a line's number and what stands there instead."""
    lines = dict(enumerate((row.format(n, word, word.lower()) for n, word in enumerate(FERRY.split(), 1)), 2))
    return Source("t.csv", "\n".join([header, *(lines | dict([odd] if odd else [])).values()]).encode())


@pytest.mark.parametrize(
    ("header", "row", "odd", "text"),
    [
        ("item,zone,word,token", "1,{0},{1},{2}", (7, "1,6,,early."), "The ferry left the harbour"),
        ("item,word_number,word_id,word", "1,{0},7,{1}", (4, "1,NA,7,left"), FERRY),
        ("subject,item,word", "s1,1,{1}", (4, ",1,left"), FERRY),
        ("subject,item,word", "s1,1,{1}", (4, "s1,11,left"), FERRY),
        ("item,word,word_pos", "1,{1},NOUN", (), FERRY),
    ],
)
def test_one_odd_cell_changes_no_role_and_splits_no_text(header, row, odd, text):
    assert texts(read(ferry(header, row, odd))) == [text]


def test_a_row_that_is_left_alone_is_named():
    [note] = read(ferry("item,word", "1,{1}", (7, "11,early."))).notes
    assert note == 'On line 7 no other row has the same "item", so the word is a text by itself.'


def test_random_codes_are_no_positions():
    codes = zip(["a72f", "9c1b", "e4d0", "03fa", "b8e8", "5dd2"], FERRY.split(), strict=True)
    with pytest.raises(InputError, match='"word_id" should number the words'):
        read(csv_of([{"word_id": code, "word": word} for code, word in codes]))


def test_a_count_within_the_sentence_starts_again_only_in_a_story():
    rows = [(key, n, word) for key, text in enumerate([FERRY, SNOW]) for n, word in enumerate(text.split(), 1)]
    records = [{"subject": 1, "item": 1, "version": key, "word_in_sent": n, "word": word} for key, n, word in rows]
    assert texts(as_advised(csv_of(records))) == [FERRY, SNOW]
    assert texts(read(csv_of([{"story": 1} | record for record in records]))) == [f"{FERRY} {SNOW}"]


def test_a_spelling_that_several_readers_had_is_a_version():
    versions = [FERRY, FERRY.replace("ferry", "ferries")]
    records = [
        {"subject": reader, "item": 1, "position": n, "word": word}
        for reader in range(5)
        for n, word in enumerate(versions[reader % 2].split(), 1)
    ]
    assert texts(read(csv_of(records))) == versions


def test_prose_with_a_columns_name_in_it_is_no_table():
    assert not is_table(Source("t.txt", b"The dog barked.\nsigned, sealed, sent\nYes, we left."))


def test_a_vocabularys_numbers_are_not_taken_for_positions():
    vocabulary = sorted({*FERRY.split(), *SNOW.split()})
    words = [(item, word) for item, text in enumerate((FERRY, SNOW), 1) for word in text.split()]
    source = csv_of([{"item": item, "word_id": vocabulary.index(word) + 1, "word": word} for item, word in words])
    with pytest.raises(InputError, match=r'"word_id" seems to number the vocabulary.* --position-column none'):
        read(source)
    assert texts(read(source, position=())) == [FERRY, SNOW]
    assert texts(read(source, position=("word_id",)))[1] == "Snow covered narrow road. the"


def test_shuffled_positions_with_a_gap_are_still_positions():
    rows = [
        {"item": item, "word_id": place, "word": word}
        for item, text in enumerate((FERRY, SNOW, "A gull followed the boat home."), 1)
        for place, word in enumerate(text.split(), 1)
        if word != "narrow"
    ]
    assert set(texts(read(csv_of(rows[::-1])))) == {FERRY, "Snow covered the road.", "A gull followed the boat home."}
