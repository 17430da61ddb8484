import copy
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ssud_core.errors import InputError
from ssud_core.io.source import Source
from ssud_core.studies.stimulus_columns import Columns
from ssud_core.studies.suite_files import read_suite
from ssud_core.syntax.surprisal import Passage
from tests.helpers import INPUTS


def condition(name, *contents):
    regions = [{"region_number": number, "content": content} for number, content in enumerate(contents, 1)]
    return {"condition_name": name, "regions": regions[::-1]}


GYM = {
    "meta": {"name": "owls", "metric": "sum"},
    "region_meta": {"1": "subject", "2": "verb"},
    "predictions": [{"type": "formula", "formula": "(2;%good%) < (2;%bad%)"}],
    "items": [
        {
            "item_number": n,
            "conditions": [
                condition("good", f" The {noun} ", "hunts", "."),
                condition("bad", f"The {noun}", "hunt", ""),
            ],
        }
        for n, noun in ((7, "owl"), (3, "fox"))
    ],
}


def read(content, name="s.json", **options):
    return read_suite(Source(name, (content if isinstance(content, str) else json.dumps(content)).encode()), **options)


def texts(suite, **options):
    return [Passage.joining([region.content for region in s.regions], **options).text for s in suite.stimuli]


def changed(path, value):
    holder = document = copy.deepcopy(GYM)
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = value
    return document


def test_syntaxgym_regions_are_ordered_stripped_and_joined():
    suite = read("\ufeff" + json.dumps(GYM, indent=1), "no ending")
    assert (suite.name, [item[0].item for item in suite.items]) == ("owls", ["7", "3"])
    assert texts(suite)[:2] == ["The owl hunts.", "The owl hunt"]
    assert texts(suite, spaces=True)[0] == "The owl hunts ."
    assert [region.name for region in suite.items[0][0].regions] == ["subject", "verb", "3"]
    assert [item[0].item for item in read(changed(["items", 1, "item_number"], 7)).items] == ["7", "7 (position 2)"]


@pytest.mark.parametrize(
    ("metric", "met"), [("sum", False), ("mean", True), ("max", True), ("range", False), (["mean", "sum"], False)]
)
def test_the_metric_decides_a_regions_value(metric, met):
    suite = read(changed(["meta", "metric"], metric))
    assert suite.is_met(suite.items[0], {"good": [[None], [1, 3, 2], [1]], "bad": [[None], [4], []]}) is met


def test_every_prediction_must_hold_in_any_of_its_forms():
    old = {"region_number": 2, "l_operand": "bad", "relation": "greaterthan", "r_operand": "good"}
    suite = read(changed(["predictions"], [old, "(*;%good%) < (*;%bad%) + (3;%bad%)"]))
    verdicts = [
        suite.is_met(suite.items[0], {"good": [[None], [1], [end]], "bad": [[None], [4], []]}) for end in (2, 5)
    ]
    assert verdicts == [True, False]


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (["predictions", 0, "formula"], "(2;%good%) <", "s.json: prediction 1: The formula .* ends too soon"),
        (["predictions", 0, "formula"], "(9;%good%) < 1", 's.json: item 7: formula .* has no region "9"'),
        (["items", 1, "conditions", 1, "condition_name"], "worse", 's.json: item 3: .* no condition "bad"'),
        (["items", 1, "conditions", 1, "condition_name"], "good", 'item 3: The condition "good" occurs twice'),
        (["items", 1, "conditions", 0, "regions", 0], {"region_number": 3}, 'item 3: condition "good": "content" is'),
        (["items", 1, "conditions", 0, "regions", 0, "region_number"], 1, "item 3: .* Region 1 occurs twice"),
        (["items"], [], "s.json: The suite has no items"),
        (["meta", "metric"], "mode", 's.json: There is no metric "mode"'),
    ],
)
def test_a_malformed_suite_gets_its_file_item_and_cause(path, value, message):
    with pytest.raises(InputError, match=message):
        read(changed(path, value))


def paths(value, path=()):
    for key in range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ():
        yield (*path, key)
        yield from paths(value[key], (*path, key))


@given(st.sampled_from(list(paths(GYM))), st.sampled_from([None, True, 1.5, "", "\ud800", [], [[]], {}, {"a": 1}]))
def test_no_value_anywhere_crashes_the_reader(path, value):
    try:
        assert all(text.encode() for text in texts(read(changed(path, value))))
    except InputError as error:
        assert str(error).startswith("s.json: ")


def test_blimp_pairs_compare_whole_sentences():
    pair = {"sentence_good": "Owls hunt.", "sentence_bad": "Owls hunts.", "UID": "owls", "pairID": "0"}
    lines = f"{json.dumps(pair)}\r\n\r\n{json.dumps(pair | {'pairID': 1})}\n"
    suite = read(lines, "b.jsonl")
    assert (suite.name, len(suite.items), texts(suite)[:2]) == ("owls", 2, ["Owls hunt.", "Owls hunts."])
    assert suite.is_met(suite.items[0], {"good": [[2, 2]], "bad": [[1, 4]]})
    with pytest.raises(InputError, match=r'b.jsonl: pair 3: "sentence_bad" is missing'):
        read(lines + '{"sentence_good": "A."}', "b.jsonl")
    with pytest.raises(InputError, match=r"b.jsonl: Line 4: This is not valid JSON"):
        read(lines + "{oops", "b.jsonl")


def test_a_table_has_a_column_for_each_region():
    suite = read_suite(Source("regions.csv", INPUTS / "regions.csv"))
    assert texts(suite) == [f"While the cook stirred{comma} the soup boiled over." for comma in ("", ",")]
    assert [len(stimulus.regions) for stimulus in suite.items[0]] == [6, 6]
    assert suite.notes == ()
    assert 'the first sentence reads: "While the cook stirred the soup boiled over."' in suite.explanation


def test_a_slip_in_a_name_shows_as_a_gap_in_the_design():
    suite = read("item,condition,a,Word 1,Word 2\n1,x,Owls hunt,1,2\n1.0,y,Owls hunts,,\n", "t.csv")
    assert suite.notes[0].startswith('Item 1 has no condition "y"')
    assert [item[0].pair for item in suite.items] == [("1", "2"), None]


@pytest.mark.parametrize(
    ("header", "row", "options", "note"),
    [
        ("list,a,b", "2,Owls,hunt", {}, 'passed through: "list"'),
        ("note,R1,Region 2", "why,Owls,hunt", {}, 'passed through: "note"'),
        ("a,b,note,sentence", "Owls,hunt,why,Owls hunt", {}, 'passed through: "note", "sentence"'),
        ("note,sentence", "why,Owls hunt", {}, 'passed through: "note"'),
        ("b,note,a", "hunt,why,Owls", {"named": Columns(regions=("A", "b"))}, ""),
        ("a,b", "Owls,hunt", {}, 'reads the column "b" as a region'),
    ],
)
def test_other_columns_are_not_read_to_the_model_unannounced(header, row, options, note):
    suite = read(f"item,condition,{header}\n1,{'hunt/x' if header == 'a,b' else 'c'},{row}\n", "t.csv", **options)
    assert texts(suite) == ["Owls hunt"]
    assert note in "".join(suite.notes)
