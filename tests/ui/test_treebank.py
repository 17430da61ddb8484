import csv
import io
import json
import zipfile

import pytest

from ssud_core import read_treebank
from ssud_core.io.text import with_words
from ssud_core.metrics.intervals import paired_bootstrap
from ssud_core.ui import runs
from ssud_core.ui.treebank import scores
from ssud_core.ui.view import View
from tests.helpers import EXAMPLE, INPUTS
from tests.ui.running import address, checked, drawn, labelled, opened, press, said, table, upload

CHAIN = {"treebank.method": "chain"}


def run_on(page, content, name="corpus.conllu"):
    upload(page, name, content)
    return press(page, "Run on my corpus")


def corpus(*sentences):
    """Each sentence is written as form:head."""
    words = ([word.split(":") for word in sentence.split()] for sentence in sentences)
    lines = ([f"{n}\t{form}\t_\t_\t_\t_\t{head}\tdep\t_\t_\n" for n, (form, head) in enumerate(w, 1)] for w in words)
    return "\n".join(map("".join, lines)).encode()


def test_the_sort_and_the_place_are_in_the_address():
    content = corpus("a:2 b:0", "x:_ y:_", "c:3 d:3 e:0", "f:4 g:4 h:1 i:0")  # the chain finds 1/1, -, 1/2 and 0/3
    page = run_on(opened("treebank", CHAIN), content)
    checked(labelled(page.selectbox, "Sort by").select("Worst score").run())
    assert [label[:6] for label in labelled(page.selectbox, "Sentence").options[:3]] == ["0 of 3", "1 of 2", "1 of 1"]
    assert drawn(page, "sentence-trees")[0][1] == "f g h i"
    again = opened("treebank", address(press(page, "Next")))
    assert labelled(again.selectbox, "Sort by").value == "Worst score"
    assert drawn(again, "sentence-trees") == [
        ("chain: 1 of 2 gold edges", "c d e", {(0, 1)}),
        ("gold", "c d e", {(0, 2)}),
    ]


@pytest.mark.parametrize(
    ("content", "why"), [(b"\x00\x01\x02", "corpus.conllu"), (b"1\tOwls\t_\n2\thunt\t_\n", "Line 1")]
)
def test_a_bad_upload_leaves_the_run_in_view(content, why):
    page = press(opened("treebank", CHAIN), "Run on the example")
    checked(run_on(page, content).run())
    assert why in said(page)
    assert "Finished the example: 8 of 8 sentences." in said(page)


@pytest.mark.slow
def test_several_models_get_their_own_rows(tiny, tiny_model, monkeypatch, ssud):
    models = [tiny, tiny_model(hidden_act="relu")]
    monkeypatch.setenv("SSUD_MODELS", ",".join(models))
    page = opened("treebank", {"treebank.k": [0], "treebank.models": models[1:], "tagger": "none"})
    rows = table(press(page, "Run on the example"), "UUAS")
    assert [row["model"] for row in rows] == ["", *(model.split("/")[-1] for model in models)]
    for model, row in zip(models, rows[1:], strict=True):
        report = json.loads(ssud("evaluate", EXAMPLE, "--json", "--k", 0, "--model", model, "--tagger", "none").out)
        assert float(row["UUAS"]) == round(report["results"][0]["uuas"], 1)
    turns = runs._held()[address(page)["treebank"]].run.results
    archive = zipfile.ZipFile(io.BytesIO(scores.tables_zip([turn.so_far() for turn in turns], [])))
    assert [row["model"] for row in csv.DictReader(io.StringIO(archive.read("sentences.csv").decode()))][::8] == models


def test_one_sentence_gives_no_interval_on_the_page_or_the_command_line(ssud, tmp_path):
    path = tmp_path / "one.conllu"
    path.write_bytes(corpus("c:3 d:3 e:0"))
    page = run_on(opened("treebank", CHAIN), path.read_bytes())
    assert table(page, "UUAS")[1]["over chain (95% interval)"] == "+0.0 (no interval)"
    assert "in 1 sentence," in said(page)
    assert "+0.0 (no interval)" in ssud("evaluate", path, "--method", "chain").out
    assert paired_bootstrap([[1, 2], [0, 0], [1, 0]], [4, 8]) == [(None, None), (0, 0), (0, 25)]


@pytest.mark.slow
def test_a_directed_method_shows_its_further_scores_and_what_it_was_given(ssud):
    page = press(opened("treebank", {"treebank.method": "guided", "treebank.k": [0]}), "Run on the example")
    [result] = json.loads(ssud("evaluate", EXAMPLE, "--json", "--method", "guided", "--k", 0).out)["results"]
    [row] = table(page, "calibration error, points")
    assert float(row["UAS without punctuation, %"]) == round(result["uas_without_punctuation"], 1)
    assert float(row["calibration error, points"]) == round(result["calibration"]["error"], 1)
    assert [int(row["edges, count"]) for row in table(page, "mean probability, %")] == [
        b["edges"] for b in result["reliability"]
    ]
    assert "The input's own tags were used" in said(page)
    checked(labelled(page.selectbox, "Method").select("chain").run())
    assert "(guided), on bert-base-uncased." in said(page)
    assert "The controls have changed" in said(page)


def test_choosing_a_recipe_renames_no_result_and_outlasts_a_reload():
    page = press(opened("treebank", CHAIN), "Run on the example")
    again = opened("treebank", address(checked(labelled(page.selectbox, "Method").select("tuned").run())))
    assert labelled(again.selectbox, "Method").value == "tuned"
    assert "Each word to the next (chain)." in said(again)
    assert "tuned" not in said(again)


@pytest.mark.parametrize(
    ("name", "message", "count"),
    [
        ("broken-in-the-middle.conllu", "Line 13: Found 7 columns", 2),
        ("repeated-ids.conllu", "is repeated", 2),
        ("boundaries.txt", "no gold trees", 4),
        ("not-utf8.txt", "Save the file as UTF-8", 0),
    ],
)
def test_uploads_with_faults(name, message, count):
    page = run_on(opened("treebank", CHAIN), (INPUTS / name).read_bytes(), name)
    assert message in said(page)
    assert sum(len(box.options) for box in page.selectbox if box.label == "Sentence") == count


GERMAN = corpus("Der:2 Hund:3 jagt:0 die:5 Katze:3 durch:8 den:8 Garten:3")


@pytest.mark.slow
def test_a_corpus_in_another_language_gets_a_note_on_the_page_and_the_command_line(tiny, monkeypatch, ssud, tmp_path):
    monkeypatch.setenv("SSUD_MODELS", tiny)
    note = "This looks like German, and is being read as English."
    page = run_on(opened("treebank", {"treebank.k": [0], "tagger": "none"}), GERMAN)
    assert note in said(page)
    assert "Out of date" in said(press(page, "Read it as German"))
    assert note not in said(press(page, "Run on my corpus"))
    (tmp_path / "de.conllu").write_bytes(GERMAN)
    assert note in ssud("evaluate", tmp_path / "de.conllu", "--model", tiny, "--k", 0, "--tagger", "none").err


@pytest.mark.slow
def test_words_only_gives_the_scores_of_a_file_with_no_tags(ssud, tmp_path):
    lines = [line.split("\t") for line in EXAMPLE.read_text().split("\n")]
    for name, tag in (("wrong", "NOUN"), ("bare", "_")):
        changed = ([*c[:3], tag, *c[4:]] if len(c) > 3 and c[3] != "PUNCT" else c for c in lines)
        (tmp_path / name).write_text("\n".join(map("\t".join, changed)))
    command = ["--method", "guided", "--k", 0]

    def to_eight_places(number):  # the last bits of a probability differ from run to run
        return round(float(number), 8)

    given, ignored, bare = (
        json.loads(ssud("evaluate", tmp_path / name, *command, "--json", *more).out, parse_float=to_eight_places)
        for name, more in (("wrong", []), ("wrong", ["--words-only"]), ("bare", []))
    )
    assert ignored["results"] == bare["results"]
    assert given["results"][0]["las"] < ignored["results"][0]["las"] - 20
    assert (given["settings"]["tags"], "tags" in ignored["settings"]) == ("from the input", False)
    assert "own tags were used" in ssud("evaluate", tmp_path / "wrong", *command).out
    assert "own tags" not in ssud("evaluate", tmp_path / "wrong", *command, "--words-only").out
    for name, says_so in (("wrong", True), ("bare", False)):
        assert ("own tags were used" in ssud("evaluate", tmp_path / name, "--method", "weighted").out) == says_so
    query = {"treebank.method": "guided", "treebank.k": [0], "treebank.words_only": True}
    page = run_on(opened("treebank", query), (tmp_path / "wrong").read_bytes())
    assert float(table(page, "LAS")[1]["LAS"]) == round(ignored["results"][0]["las"], 1)
    assert "own tags" not in said(page)


@pytest.mark.parametrize("name", ["toolbox.txt", "texts.flextext", "examples.csv"])
def test_a_glossed_corpus_shows_its_glosses(name):
    page = run_on(opened("treebank", CHAIN), (INPUTS / name).read_bytes(), name)
    assert drawn(page, "sentence-trees")[0][1] == "Die Hunde schlafen ."
    [shown] = page.session_state["mounted-sentence-trees"][0]["trees"]
    assert (shown["glosses"][1], shown["translation"]) == ("dog-PL", "The dogs sleep.")


def test_glosses_go_along_to_explore():
    for sentence in list(read_treebank(INPUTS / "texts.flextext"))[:2]:
        view = View()
        view.show_sentence(sentence)
        shown = with_words(view.typed()[0], view.current_edits.words)
        assert [word.gloss for word in shown.words] == [word.gloss for word in sentence.words]
        assert (shown.translation, len(view.typed())) == (sentence.translation, 1)
