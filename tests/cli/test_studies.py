"""`surprisal`, `suite`, and what `items` shares with them."""

import csv
import json
import string
import xml.etree.ElementTree as ET
from collections import Counter

import pytest
from PIL import Image

from ssud_core import Parser
from tests.helpers import INPUTS, ROOT, rows_of
from tests.model.causal_models import save_causal
from tests.studies.test_suite_files import GYM, changed

pytestmark = pytest.mark.slow
TABLES = INPUTS / "tables"
REGIONS, COMMA = INPUTS / "regions.csv", INPUTS / "items-comma.csv"


@pytest.fixture(scope="module")
def causal(tmp_path_factory):
    return save_causal(tmp_path_factory.mktemp("causal"), max_position_embeddings=16)


def written(folder, name, text):
    (folder / name).write_text(text if isinstance(text, str) else json.dumps(text), encoding="utf-8")
    return folder / name


def bits(rows):
    return [float(row["surprisal"]) if row["surprisal"] else None for row in rows]


def test_surprisal_has_a_row_for_each_word_and_model(ssud, causal, tiny):
    ran = ssud("surprisal", "--text", "Owls hunt. Mice hide.", "--model", causal, "--model", tiny, "--start-token=off")
    rows = rows_of(ran)
    assert list(rows[0])[:4] == ["sentence_id", "position", "word", "surprisal"]
    assert [(row["model"], row["measure"][:6]) for row in rows] == [(causal, "surpri")] * 6 + [(tiny, "pseudo")] * 6
    assert bits(rows[3:6]) == pytest.approx(Parser(causal).surprisal("Mice hide.", start_token=False).bits, abs=1e-3)
    assert (rows[3]["surprisal"], ran.status, ran.err.count("is a masked model")) == ("", 0, 1)


def test_a_reading_time_table_comes_back_row_by_row_with_its_text_as_context(ssud, causal, tmp_path):
    lines = ["story;Word;RT;surprisal", "a;Owls;-1,5;x", "b;Mice;2;x", "a;hunt.;3;x", "a;;4;x", "a;They;5;x", "a;,;6;x"]
    lines.append("b;hide;7;x")  # a story of one row in the middle of another would be taken for a mistyped cell
    rows = rows_of(ssud("surprisal", written(tmp_path, "rt.csv", "\n".join(lines)), "--model", causal))
    assert [";".join(list(row.values())[:4]) for row in rows] == lines[1:]
    parser = Parser(causal)
    first, hunt, stop = parser.surprisal("Owls hunt.").bits
    found = bits(rows)
    assert found[:4] == pytest.approx([first, parser.surprisal("Mice").bits[0], hunt + stop, None], abs=1e-3)
    assert sum(found[4:6]) == pytest.approx(parser.surprisal(["Owls", "hunt.", "They,"]).bits[2], abs=1e-3)
    assert found[6] == pytest.approx(parser.surprisal("Mice hide").bits[1], abs=1e-3)
    assert "surprisal_input" in rows[0]


@pytest.mark.parametrize("header", ["subject,item,zone,word", "subject,item,other,word"])
def test_a_text_that_many_people_read_is_one_text(ssud, causal, tmp_path, header):
    lines = [f"{who},1,{zone},{word}" for zone, word in enumerate(["Owls", "hunt"], 1) for who in "ab"]
    rows = rows_of(ssud("surprisal", written(tmp_path, "rt.csv", "\n".join([header, *lines])), "--model", causal))
    owls, hunt = Parser(causal).surprisal("Owls hunt").bits
    assert bits(rows) == pytest.approx([owls, owls, hunt, hunt], abs=1e-3)


def test_a_long_text_and_a_missing_header_are_told(ssud, causal, tmp_path):
    ran = ssud("surprisal", written(tmp_path, "long.txt", "word\n" + "the\n" * 20), "--model", causal)
    assert "longer than the window" in ran.err
    assert [int(row["context_pieces"]) for row in rows_of(ran)] == [*range(15), *range(8, 13)]
    for name in ("bare.txt", "bare.tsv"):
        assert "header" in ssud("surprisal", written(tmp_path, name, "The\t1\nowl\t2\nhunts\t3\nmice\t4\n")).complaint


def test_a_suite_gives_verdicts_and_regions_and_a_malformed_one_stops_no_other(ssud, causal, tmp_path):
    good, bad = (
        written(tmp_path, "good.json", GYM),
        written(tmp_path, "bad.json", changed(["items", 1, "conditions"], 1)),
    )
    ran = ssud("suite", bad, good, "--model", causal, "--json")
    parser = Parser(causal)
    verbs = [[parser.surprisal(f"The {noun} {verb}").bits[2] for verb in ("hunts", "hunt")] for noun in ("owl", "fox")]
    items = [{"item": n, "met": right < wrong} for n, (right, wrong) in zip((7, 3), verbs, strict=True)]
    suite = {"name": "owls", "model": causal, "accuracy": 50 * sum(item["met"] for item in items), "items": items}
    assert (json.loads(ran.out), ran.status) == ({"format": 1, "suites": [suite]}, 1)
    assert 'bad.json: item 3: "conditions" must be a list.' in ran.err
    rows = rows_of(ssud("suite", good, "--model", causal))
    assert (len(rows), bits(rows)[1::3]) == (12, pytest.approx([*verbs[0], *verbs[1]], abs=1e-3))


def test_a_pair_named_by_regions_is_the_item_sets_pair(ssud, tmp_path):
    rows = rows_of(ssud("suite", REGIONS, "--pair", "verb", "Noun phrase:last", "--method", "weighted"))
    items = rows_of(ssud("items", COMMA, "--method", "weighted"))
    for row, item in zip(rows[::6], items, strict=True):
        tree = Parser(method="weighted").parse(item["sentence"])
        soup = int(item["position2"]) - 1
        assert (row["word2"], row["linked"]) == ("soup", str(int(tree.heads[soup] == 3)))
        assert float(row["probability"]) == pytest.approx(float(item["probability"]), abs=1e-4)
    linked = rows_of(ssud("suite", REGIONS, "--pair", "4", "critical", "--method", "weighted"))[-1]
    assert [linked[name] for name in ("word1", "direction", "label")] == ["soup", "word2 heads word1", "nsubj"]
    either = tree.probabilities[6, 7] + tree.origin.probability((6, 7), directed=True)
    assert float(linked["probability"]) == pytest.approx(either, abs=1e-4)
    assert 'has no region "object"' in ssud("suite", REGIONS, "--pair", "verb", "object").complaint
    ran = ssud("suite", REGIONS, "--pair", "verb", "comma", "--k", 0)
    assert (len(rows_of(ran)), ran.status, ran.err.count("has no edge")) == (12, 1, 2)


def test_conditions_that_reach_the_model_alike_get_a_warning(ssud, tmp_path):
    ran = ssud("items", COMMA, "--k", 0)
    assert '"no comma" and "comma" reach google-bert/bert-base-uncased as the same input' in ran.err
    assert "--punctuation keep" in ran.err
    kept = ssud("items", COMMA, "--k", 0, "--punctuation", "keep")
    assert ("same input" in kept.err, [len({row["score"] for row in rows_of(r)}) for r in (ran, kept)]) == (
        False,
        [1, 2],
    )
    assert "same input" not in ssud("items", COMMA, "--method", "weighted").err
    assert "same input" in ssud("suite", REGIONS, "--pair", 2, 4, "--k", 0).err
    table = "item,condition,sentence,word1,word2\n1,name,Ask Bill,1,2\n1,noun,Ask bill,1,2\n2,name,Ask bill,1,2\n"
    cased = written(tmp_path, "case.csv", table)
    assert "trees of item 1, " in ssud("items", cased, "--k", 0).err
    assert "surprisal of item 1, " in ssud("suite", cased, "--k", 0).err


def test_contrasts_and_a_figure_come_from_several_models(ssud, causal, tiny, tmp_path):
    models, picture = ["--model", causal, "--model", tiny, "--k", 0], tmp_path / "plot.png"
    command = ["suite", ROOT / "assets" / "example-suite.csv", "--limit", 2, "--recipe", "equation", *models]
    rows = [row for row in rows_of(ssud(*command)) if (row["model"], row["region"]) == (causal, "main verb")]
    assert {(row["factor1"], row["factor2"]) for row in rows[:2]} == {("ambiguous", "no comma"), ("ambiguous", "comma")}
    found = [row for row in rows_of(ssud(*command, "--contrasts", "--figure", picture)) if row["kind"] == "interaction"]
    [effect] = [row for row in found if (row["model"], row["region"]) == (causal, "main verb")]
    expected = sum(sign * value for sign, value in zip([1, -1, -1, 1] * 2, bits(rows), strict=True)) / 2
    assert float(effect["estimate"]) == pytest.approx(expected, abs=1e-3)
    assert Image.open(picture).width == round(16 / 2.54 * 300)
    assert [row["model"] for row in rows_of(ssud("items", COMMA, *models))] == [causal, causal, tiny, tiny]
    assert [row["kind"] for row in rows_of(ssud("items", COMMA, *models, "--contrasts"))].count("difference") == 2
    controlled = rows_of(ssud("items", COMMA, "--model", tiny, "--k", 0, "--control", 5, "--contrasts"))
    assert {row["model"] for row in controlled} == {tiny, f"{tiny} (untrained, seed 5)"}
    assert "no condition" in ssud("items", COMMA, "--contrasts", "--interaction", *"abcd").complaint


def test_hu_et_als_verdicts(ssud, treebanks):
    with (treebanks / "suites" / "gpt2-verdicts.csv").open() as file:
        published = [row["met"] == "True" for row in csv.DictReader(file) if row["suite"] == "number_prep"]
    options = ["--model", "gpt2", "--start-token", "off", "--join", "spaces", "--json"]
    [suite] = json.loads(ssud("suite", treebanks / "suites" / "number_prep.json", *options).out)["suites"]
    assert [item["met"] for item in suite["items"]] == published
    assert set(published) == {True, False}


@pytest.mark.parametrize("command", [["items", COMMA], ["suite", REGIONS, "--pair", 2, 4]], ids=["items", "suite"])
def test_rows_and_contrasts_join_on_the_reader(ssud, tiny, command):
    command = [*command, "--model", tiny, "--tagger", "none", "--k", 0, "--punctuation", "keep", "--control", 0]
    rows, means = rows_of(ssud(*command)), [r for r in rows_of(ssud(*command, "--contrasts")) if r["kind"] == "mean"]
    assert {row["reader"] for row in rows} == {tiny, f"{tiny} (untrained, seed 0)"}
    for mean in means:
        own = [row for row in rows if (row["reader"], row["condition"]) == (mean["reader"], mean["contrast"])]
        [value] = {
            row["surprisal" if mean["region"] else "linked"] for row in own if mean["region"] in ("", row.get("region"))
        }
        assert float(value) == pytest.approx(float(mean["estimate"]), abs=1e-3)


def test_a_figure_has_the_width_panels_and_caption_that_were_asked_for(ssud, causal, tmp_path):
    path = tmp_path / "plot.svg"
    command = ["suite", REGIONS, "--model", causal, "--pair", 2, 4, "--tagger", "none", "--k", 0, "--figure", path]

    def drawn(*options):
        assert ssud(*command, *options).status == 0
        svg = ET.parse(path).getroot()
        return svg.get("width"), " ".join(" ".join(svg.itertext()).split())

    width, text = drawn()
    assert (float(width.removesuffix("cm")), "(c) Links between verb and noun phrase" in text, "Settings:" in text) == (
        16,
        True,
        True,
    )
    width, text = drawn("--width", 8, "--panels", "c,a", "--no-caption")
    assert (float(width.removesuffix("cm")), "(a) Links between" in text, "(c)" in text, "Settings:" in text) == (
        8,
        True,
        False,
        False,
    )
    assert "There is no panel" in ssud(*command, "--panels", "z").err


def test_text_past_the_window_is_told_in_every_kind_of_input(ssud, causal, tmp_path):
    long = " ".join(string.ascii_lowercase)
    table = written(tmp_path, "t.csv", f"item,condition,sentence\n1,a,{long}\n1,b,{long} a")
    for command in (["surprisal", "--text", long], ["surprisal", table], ["suite", table]):
        assert ssud(*command, "--model", causal).err.count("longer than the window") == 1


def test_a_sentence_on_each_row_is_scored_word_by_word(ssud, causal):
    rows = rows_of(ssud("surprisal", TABLES / "item-id.tsv", "--model", causal))
    assert list(rows[0])[:7] == ["condition", "item_id", "text", "sentence_id", "position", "word", "surprisal"]
    assert [(row["condition"], row["word"]) for row in rows[1::5]] == [("a", "ferry"), ("b", "ferries")]
    assert bits(rows[5:]) == pytest.approx(Parser(causal).surprisal("The ferries left early.").bits, abs=1e-3)
    wide = rows_of(ssud("surprisal", TABLES / "wide-pair.csv", "--model", causal))
    assert Counter(row["sentence_id"] for row in wide) == {"line2-unambiguous": 9, "line2-ambiguous": 8}


@pytest.mark.parametrize(
    ("command", "column", "cell", "expected"),
    [
        (["surprisal", "tables/ianum-readers.csv"], "ia", "harbour", [5.74, 5.74]),
        (["surprisal", "tables/first-word-na.csv"], "Word", "ferry", [15.21, 15.21]),
        (["surprisal", "tables/para-nr.csv"], "word", "covered", [8.99]),
        (["surprisal", "tables/second-factor.csv", "--text-column", "item,ambiguity"], "word", "collapsed.", [10.46]),
        (["surprisal", "no-spacing.conllx"], "word", ",", [0.64]),
        (["suite", "tables/wide-pair.csv"], "condition", "ambiguous", [73.54]),
    ],
)
def test_gpt2s_values_for_awkward_files(ssud, command, column, cell, expected):
    rows = rows_of(ssud(command[0], INPUTS / command[1], *command[2:], "--model", "gpt2"))
    assert bits([row for row in rows if row[column] == cell])[-len(expected) :] == pytest.approx(expected, abs=0.01)
