import pytest

from ssud_core.syntax.provenance import Provenance
from ssud_core.ui.item_sets import agreement, links
from tests.helpers import ROOT, rows_of
from tests.model.causal_models import save_causal
from tests.ui.running import address, checked, labelled, opened, press, said, table

CHAIN = {"items.method": "chain"}
HEADER = "item,condition,sentence,word1,word2\n"


def record(condition="object relative", **values):
    return {"condition": condition, "k": 10, "layer": 10, "probability": None, "direction": None, **values}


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
    records = [record(linked=int(n < nouns), noun_or_determiner=int(n < 4)) for n in range(5)]
    meaning = agreement.meaning(records, Provenance())
    assert f"noun in {nouns} of 5 sentences, and in {4 - nouns} more only" in meaning
    assert ("most hits here are not" in meaning) == is_warned
    assert [(row["measure"], row["rate"]) for row in agreement.both_rates(records)] == [
        ("noun or determiner", 80),
        ("noun alone", 20 * nouns),
    ]
    assert agreement.rows(records, Provenance())[0]["in the paper, %"] == 79.5


def test_a_pairs_probability_direction_and_label():
    arc = {"linked": 1, "direction": "word2 heads word1", "label": "nsubj"}
    records = [
        record("a", probability=0.9, **arc),
        record("b", linked=0, probability=0.1),
        record("a", probability=0.7, **arc),
    ]
    assert [(row["mean probability"], row["commonest arc"]) for row in links.rate_rows(records, Provenance())] == [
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
    records = [record(model=f"lab/{name}", linked=linked) for name, linked in (("one", 1), ("one", 0), ("two", 1))]
    found = [(row["trees"], row["linked, %"][:5]) for row in links.rate_rows(records, Provenance())]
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
