import csv
import io
import json

import numpy as np
import openpyxl
import pytest
import transformers
from scipy import stats

from ssud_core import read_treebank
from ssud_core.comparison import Comparison
from ssud_core.experiments.agreement import generated, other_number
from ssud_core.intervals import paired_bootstrap, wilson
from ssud_core.model.hub import locate
from ssud_core.scoring import Tally, gold_tree
from ssud_core.settings import DEFAULT_MODEL
from tests.helpers import EXAMPLE, INPUTS, tree_of

HEADER = "item,condition,sentence,word1,word2\n"


def rows_of(ran):
    return list(csv.DictReader(io.StringIO(ran.out)))


def test_counts_by_relation_distance_and_adjacency():
    gold = gold_tree(next(read_treebank(INPUTS / "bad-gold.conllu")))  # Owls-hunt, hunt-mice, small-mice
    tally = Tally()
    assert tally.add(tree_of(gold.sentence, [(0, 1), (0, 2), (1, 3)]), gold) == 2
    assert tally.summary() == pytest.approx(
        {
            "uuas": 200 / 3,
            "adjacent_recall": 50,
            "adjacent_precision": 100,
            "non_adjacent_recall": 100,
            "non_adjacent_precision": 50,
        }
    )
    assert {row["relation"]: row["recall"] for row in tally.recall_by("relation")} == {
        "nsubj": 100,
        "obj": 100,
        "amod": 0,
    }
    assert [tuple(row.values()) for row in tally.recall_by("distance")] == [(1, 2, 50), (2, 1, 100)]


def test_intervals_agree_with_scipy():
    for hits, count in ((0, 5), (7, 20), (30, 30)):
        expected = stats.binomtest(hits, count).proportion_ci(method="wilson")
        assert wilson(hits, count) == pytest.approx([100 * bound for bound in expected], abs=1e-4)
    generator = np.random.default_rng(1)
    gains, totals = generator.integers(-2, 4, 300), generator.integers(5, 30, 300)
    expected = stats.bootstrap(
        (gains, totals), lambda a, b: 100 * a.sum() / b.sum(), paired=True, method="percentile", rng=1
    )
    assert paired_bootstrap([gains], totals)[0] == pytest.approx(tuple(expected.confidence_interval), abs=0.1)


def test_every_k_and_layer_comes_from_one_pass(ssud, passes):
    common = ("evaluate", EXAMPLE, "--limit", 2, "--json", "--no-cache")
    [single] = json.loads(ssud(*common, "--k", 2, "--layer", 8).out)["results"]
    cost = len(passes)
    report = json.loads(ssud(*common, "--k", "0,1,2", "--layer", "6-8").out)
    assert len(passes) == 2 * cost
    assert [(result["k"], result["layer"]) for result in report["results"]] == [
        (k, n) for k in (0, 1, 2) for n in (6, 7, 8)
    ]
    target, last = report["results"][2], report["results"][-1]
    assert last["uuas"] == single["uuas"]
    assert last["over_chain"]["difference"] == pytest.approx(last["uuas"] - report["chain"]["uuas"])
    assert last["over_target_only"]["difference"] == pytest.approx(last["uuas"] - target["uuas"])
    assert "chain baseline" in ssud("evaluate", EXAMPLE, "--k", 0, "--details").out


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
        (f'{HEADER}1,a,"Dogs bark.,1,2\n2,a,Cats purr.,1,2', "Line 2: A quotation mark"),
        ("item,sentence,word1\n1,Dogs bark.,1", "no column named word2"),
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


def test_generated_sentences_agree_and_do_not_repeat():
    items = generated(300)
    assert len({item.sentence.text for item in items}) == 600
    for item in items:
        assert item.sentence.forms[item.first].endswith("s") != item.sentence.forms[item.second].endswith("s")


@pytest.mark.parametrize("forms", ["cooks cook", "dances dance", "watches watch", "flies fly", "plays play", "is are"])
def test_the_other_verb_form(forms):
    singular, plural = forms.split()
    assert (other_number(singular), other_number(plural)) == (plural, singular)


def test_agreement_reports_both_measures_and_the_verb_preference(ssud):
    rows = rows_of(ssud("agreement", "--limit", 8, "--k", 0, "--format", "csv"))
    fill = transformers.pipeline("fill-mask", str(locate(DEFAULT_MODEL).folder), device="cpu")
    for row in rows[:4]:
        right = row["word2"]
        guesses = fill(row["sentence"].replace(f" {right} .", " [MASK] ."), targets=[right, other_number(right)])
        chances = {guess["token_str"]: guess["score"] for guess in guesses}
        odds = np.log(chances[right] / chances[other_number(right)])
        assert float(row["log_odds_of_right_verb"]) == pytest.approx(odds, abs=1e-3)
        assert row["prefers_right_verb"] == str(int(odds > 0))
    results = json.loads(ssud("agreement", "--limit", 8, "--k", 0, "--json").out)["results"]
    for result, column in zip(results, ["noun_or_determiner"] * 2 + ["linked"] * 2, strict=True):
        hits = sum(row[column] == "1" for row in rows if row["condition"] == result["condition"])
        assert result["recall"]["rate"] == 100 * hits / 8
        assert (result["right_verb_with_edge"]["items"], result["right_verb_without_edge"]["items"]) == (hits, 8 - hits)
    assert "not an agreement file" in ssud("agreement", EXAMPLE).complaint


def test_a_minimal_pair_of_unequal_length_is_aligned():
    comparison = Comparison([tree_of("The horse raced past."), tree_of("The pony that was raced past.")])
    assert comparison.columns == [[0, 0], [1, 1], [None, 2], [None, 3], [2, 4], [3, 5], [4, 6]]
    assert (comparison.shared(0, 1), comparison.differing(0)) == (2, {(1, 2)})
    assert comparison.differences()[0] == ("horse/pony (2)", "that (3)", [False, True])
