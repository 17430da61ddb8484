import base64
import json
import re

import pytest

from ssud_core.studies.agreement import agreement_study
from ssud_core.studies.estimates import estimates
from ssud_core.ui.item_sets import agreement, tables
from tests.helpers import ROOT, rows_of
from tests.model.causal_models import save_causal
from tests.studies.observing import observation
from tests.ui.running import address, checked, labelled, opened, press, said, table, upload

CHAIN = {"items.method": "chain"}
HEADER = "item,condition,sentence,word1,word2\n"


def rate_rows(observations):
    return tables.rate_rows(estimates(observations), observations)


def test_the_address_keeps_the_table_the_plan_and_the_run():
    typed = HEADER + '1,near,"Dogs bark, loudly.",Dogs,bark\n1,far,Dogs often bark.,Dogs,bark\n'
    page = press(opened("items", CHAIN | {"items.table": typed}), "Run")
    again = opened("items", address(page))
    assert address(again)["items.table"] == typed
    assert [(row["condition"], row["linked, %"][:5]) for row in table(again, "linked, %")] == [
        ("near", "100.0"),
        ("far", "0.0 ("),
    ]
    assert "controls have changed" not in said(again)


def test_results_keep_their_name_when_the_controls_change():
    page = press(opened("items", CHAIN), "Run")
    checked(labelled(page.selectbox, "Method").select("spacy").run())
    assert "Each word to the next (chain)" in said(page)
    assert 'made with the method "chain"' in said(page)
    assert "The controls have changed since this run" in said(page)


def test_every_item_can_be_reached():
    page = press(opened("items", CHAIN | {"items.source": "agreement", "items.count": 160}), "Run")
    page.session_state[f"page-items-{address(page)['items']}"] = 4
    rows = table(checked(page.run()), "path_length")
    assert (len(rows), rows[-1]["item"], rows[-1]["condition"]) == (20, "160", "subject relative")
    assert {"linked to noun alone", "linked to noun or determiner"} <= rows[0].keys()
    assert "linked" not in rows[0]


def test_notes_on_the_table_are_shown_even_if_every_row_fails():
    page = press(opened("items", CHAIN | {"items.table": HEADER + "1,,Dogs bark.,cats,bark\n"}), "Run")
    assert "every item counts under one condition" in said(page)
    assert 'Line 1: "cats" is not one of' in said(page)
    assert "0 of 1 sentence." in said(page)


@pytest.mark.parametrize(("nouns", "is_warned"), [(1, True), (3, False)])
def test_the_agreement_example_says_what_its_hits_are(nouns, is_warned):
    options = {"study": agreement_study([]), "cell": (10, 10)}
    records = [
        observation(n, "object relative", is_linked=n < nouns, is_determiner_linked=n < 4, **options) for n in range(5)
    ]
    meaning = agreement.meaning(records)
    assert f"noun in {nouns} of 5 sentences, and in {4 - nouns} more only" in meaning
    assert ("most hits here are not" in meaning) == is_warned
    assert [(row["measure"], row["rate"]) for row in tables.rate_records(estimates(records))] == [
        ("noun or determiner", 80),
        ("noun alone", 20 * nouns),
    ]
    assert rate_rows(records)[0]["in the paper, %"] == 79.5


def test_a_pairs_probability_direction_and_label():
    arc = {"is_linked": True, "direction": "word2 heads word1", "label": "nsubj"}
    records = [
        observation(1, "a", probability=0.9, **arc),
        observation(1, "b", probability=0.1),
        observation(2, "a", probability=0.7, **arc),
    ]
    assert [(row["mean probability"], row["commonest arc"]) for row in rate_rows(records)] == [
        ("0.80", "word2 heads word1, nsubj (2)"),
        ("0.10", ""),
    ]


def test_item_tables_get_paired_contrasts():
    rows = [f"{n},near,Dogs bark.,1,2\n{n},far,Dogs {'often ' * n}bark.,Dogs,bark\n" for n in range(3)]
    page = press(opened("items", CHAIN | {"items.table": HEADER + "".join(rows)}), "Run")
    assert table(page, "measure") == [
        {"measure": "share of items linked", "chain": "+0.67 (+0.00 to +1.00)", "items": "3"}
    ]
    assert "A bootstrap over 3 items gives intervals that are too narrow" in said(page)


def test_each_model_has_its_rates():
    records = [
        observation(n, "a", reader=f"lab/{name}", is_linked=n != 1, cell=(10, 10))
        for n, name in enumerate(["one", "one", "two"])
    ]
    found = [(row["trees"], row["linked, %"][:5]) for row in rate_rows(records)]
    assert found == [("one, k = 10, layer 10", "50.0 "), ("two, k = 10, layer 10", "100.0")]


@pytest.mark.slow
def test_the_garden_paths_give_the_command_lines_contrasts(ssud, tmp_path, monkeypatch):
    monkeypatch.setenv("SSUD_MODELS", tiny := save_causal(tmp_path, seed=3))
    query = {"items.source": "garden", "items.paths": 2, "items.control": True}
    page = opened("items", query, model=tiny)
    assert "model-written" in said(page)
    labelled(page.text_input, "Prediction").set_value("(verb;%ambiguous/comma%) > 0")
    page = press(page, "Run")
    options = ["--limit", 2, "--model", tiny, "--control", 0, "--k", 0, "--punctuation", "keep", "--contrasts"]
    rows = rows_of(ssud("suite", ROOT / "assets" / "example-suite.csv", *options))
    expected = [
        f"{float(r['estimate']):+z.2f}" for r in rows if (r["kind"], r["region"]) == ("interaction", "main verb")
    ]
    [shown] = [row for row in table(page, "measure") if row["measure"] == "main verb, bits"]
    assert [cell.split()[0] for cell in list(shown.values())[1:-1]] == expected
    assert [row["items as predicted, %"][:5] for row in table(page, "items as predicted, %")] == ["100.0"] * 2
    assert "same input" not in said(page)
    labelled(page.text_input, "Prediction").set_value("(9;%ambiguous/comma%) > 0")
    assert 'has no region "9"' in said(press(page, "Run"))


def charts(page):
    return [json.loads(chart.proto.spec)["data"] for chart in page.get("plotly_chart")]


@pytest.mark.slow
def test_setting_one_end_of_the_garden_paths_edge_keeps_the_other_as_shown(tmp_path, monkeypatch):
    monkeypatch.setenv("SSUD_MODELS", save_causal(tmp_path))
    page = opened("items", {"items.source": "garden", "items.paths": 1, "tagger": "none", "items.k": [0, 10]})
    assert labelled(page.selectbox, "Edge from").placeholder == "verb"
    assert labelled(page.selectbox, "Substitutes, k").value == 0
    labelled(page.selectbox, "Edge to").select("5")
    page = press(page, "Run")
    assert {(row["word1"], row["word2"]) for row in table(page, "content")} == {("stirred", "grew"), ("dozed", "grew")}
    assert "Links between verb and main verb, as in “stirred” – “grew”" in said(page)
    assert "measured is that between verb and main verb" in said(page)
    reloaded = opened("items", dict(page.query_params))
    assert labelled(reloaded.selectbox, "Edge to").value == "5"
    assert "Finished the garden paths" in said(reloaded)
    assert "Out of date" not in said(reloaded)


@pytest.mark.slow
def test_the_chosen_panels_outlast_a_reload(tmp_path, monkeypatch):
    monkeypatch.setenv("SSUD_MODELS", save_causal(tmp_path))
    page = press(opened("items", {"items.source": "garden", "items.paths": 1, "tagger": "none"}), "Run")
    first, *_, last = labelled(page.multiselect, "Panels").options
    checked(labelled(page.multiselect, "Panels").set_value([last, first]).run())
    reloaded = press(opened("items", address(page)), "Plots SVG")
    drawn = base64.b64decode(reloaded.session_state.files_to_save["plots.svg"]["content"]).decode()
    assert labelled(reloaded.multiselect, "Panels").value == [last, first]
    assert re.findall(r">\(([a-z])\)<", drawn) == ["a", "b"]


def test_the_agreement_example_has_both_measures_in_its_contrasts_and_its_plot():
    page = press(opened("items", CHAIN | {"items.source": "agreement", "items.count": 2}), "Run")
    assert [row["measure"] for row in table(page, "chain")] == [
        "share of items linked to noun or determiner",
        "share of items linked to noun alone",
    ]
    assert [line["name"] for line in charts(page)[0]] == ["noun or determiner, chain", "noun alone, chain"]


def test_the_agreement_examples_results_are_an_ordinary_table(ssud):
    results = ssud("agreement", "--limit", 2, "--method", "chain", "--format", "csv").out
    page = opened("items", CHAIN | {"items.source": "file"})
    page = press(upload(page, "results.csv", results), "Run")
    assert [row["linked, %"][:4] for row in table(page, "linked, %")] == ["0.0 "] * 2
    assert "The paper" not in said(page)


def previewed(page):
    return [(row["condition"], row["the model will read"]) for row in table(page, "the model will read")]


def test_the_user_says_what_each_column_is_and_sees_what_the_model_will_read():
    content = "item,condition,opening,verb,freq\n1,a,The cook,dozed,3.5\n1,b,The cook,ate,n/a"
    page = upload(opened("items", {"items.source": "file"}), "t.csv", content)
    assert previewed(page) == [("a", "The cook dozed"), ("b", "The cook ate")]
    assert "passed through to the results: freq." in said(page)
    checked(labelled(page.multiselect, "Regions").set_value(["verb", "opening"]).run())
    checked(labelled(page.multiselect, "Condition").set_value(["condition", "freq"]).run())
    assert previewed(page) == [("a/3.5", "dozed The cook"), ("b/n/a", "ate The cook")]


def test_the_choice_of_columns_holds_for_a_corrected_file():
    content = "item,condition,opening,verb,end\n1,a,The cook,dozd,off\n1,b,The cook,ate,up"
    page = upload(opened("items", {"items.source": "file"}), "t.csv", content)
    checked(labelled(page.multiselect, "Regions").set_value(["opening", "verb"]).run())
    for source in ("garden", "file"):
        checked(labelled(page.radio, "Items").set_value(source).run())
    page = upload(page, "t.csv", content.replace("dozd", "dozed"))
    assert previewed(page) == [("a", "The cook dozed"), ("b", "The cook ate")]


def test_a_table_that_cannot_be_settled_keeps_its_controls():
    content = "id,x,y\n1,It was snowing.,The ferries leave early."
    page = upload(opened("items", {"items.source": "file"}), "t.csv", content)
    assert "conditions (under “Whole sentences”)" in said(page)
    assert labelled(page.button, "Run").disabled
    checked(labelled(page.radio, "The model reads").set_value("pairs").run())
    checked(labelled(page.selectbox, "Good sentence").select("y").run())
    assert "Name both the good one" in said(page)
    checked(labelled(page.selectbox, "Bad sentence").select("x").run())
    assert previewed(page) == [("good", "The ferries leave early."), ("bad", "It was snowing.")]
    assert not labelled(page.button, "Run").disabled


def test_a_table_with_two_targets_is_run_as_an_item_table():
    content = "item,condition,sentence,target1,target2\n1,near,Dogs bark.,Dogs,bark\n1,far,Dogs often bark.,Dogs,bark"
    page = upload(opened("items", CHAIN | {"items.source": "file"}), "t.csv", content)
    assert table(page, "edge")[1]["edge"] == "Dogs – bark"
    assert [row["linked, %"][:4] for row in table(press(page, "Run"), "linked, %")] == ["100.", "0.0 "]
    checked(labelled(page.multiselect, "The two words").set_value(["target2", "target1"]).run())
    assert "The controls have changed since this run" in said(page)
