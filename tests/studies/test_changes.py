"""A cut or silenced reader in a study, beside the whole one and its matched control."""

import json
import statistics

import pytest

from ssud_core import Parser
from ssud_core.base.progress import silent
from ssud_core.base.settings import Settings
from ssud_core.io.source import Source
from ssud_core.running.corpus import serial
from ssud_core.running.pipeline import Pipeline
from ssud_core.running.run import Plan, Run, with_controls
from ssud_core.studies.changes import change_rows, changes, in_words, readers_of
from ssud_core.studies.estimates import Mean, estimates
from ssud_core.studies.measuring import measure
from ssud_core.studies.study_plots import plots
from ssud_core.studies.suite_files import read_suite
from tests.helpers import rows_of
from tests.model.causal_models import save_causal

pytestmark = pytest.mark.slow
SUITE = """item,condition,subject,modifier,verb,end
1,match,The pilot,near the doctors,is,here.
1,clash,The pilot,near the doctors,are,here.
2,match,The zookeepers,behind an old poet,are,out.
2,clash,The zookeepers,behind an old poet,is,out.
3,match,A nurse,beside the singers,was,late.
3,clash,A nurse,beside the singers,were,late.
"""


@pytest.fixture(scope="module")
def causal(tmp_path_factory):
    return save_causal(tmp_path_factory.mktemp("causal"))


@pytest.fixture
def suite(tmp_path):
    (tmp_path / "suite.csv").write_text(SUITE)
    return tmp_path / "suite.csv"


@pytest.mark.parametrize("kind", ["tiny", "causal"])
def test_a_cut_between_regions_is_the_cut_between_their_words(ssud, suite, kind, request):
    model = request.getfixturevalue(kind)
    rows = rows_of(ssud("suite", suite, "--model", model, "--cut", "verb:subject:last"))
    labels = [model, f"{model} (cut verb:subject:last)", f"{model} (control for cut verb:subject:last)"]
    own = [row for row in rows if (row["item"], row["condition"], row["region"]) == ("2", "clash", "verb")]
    assert [row["reader"] for row in own] == labels
    assert [row["cut_words"] for row in own] == ["", "is (7) to zookeepers (2)", "is (7) to behind (3)"]
    for row, cut in zip(own, [None, "7:2", "7:3"], strict=True):
        bits = Parser(model, cut=cut).surprisal(row["sentence"]).bits[6]
        assert float(row["surprisal"]) == pytest.approx(bits, abs=1e-3)


def test_changes_are_paired_by_item(ssud, suite, causal, tmp_path):
    command = "suite", suite, "--model", causal, "--cut", "3:1"
    at_verb = [row for row in rows_of(ssud(*command)) if row["region"] == "verb"]
    bits = [float(row["surprisal"]) for row in at_verb]
    effects = [match - clash for match, clash in zip(bits[::2], bits[1::2], strict=True)]
    whole, cut, control = effects[:3], effects[3:6], effects[6:]
    found = rows_of(ssud(*command, "--contrasts", "--figure", tmp_path / "figure.svg"))
    found = [row for row in found if row["region"] == "verb" and row["kind"].startswith("difference against")]
    assert [row["kind"].split()[-1] for row in found] == ["whole", "control", "whole"]
    for row, (one, other) in zip(found, [(cut, whole), (cut, control), (control, whole)], strict=True):
        paired = [a - b for a, b in zip(one, other, strict=True)]
        assert float(row["estimate"]) == pytest.approx(statistics.fmean(paired), abs=1e-3)
        assert min(paired) - 1e-3 <= float(row["low"]) < float(row["high"]) <= max(paired) + 1e-3
    assert (tmp_path / "figure.svg").stat().st_size


def test_an_item_that_cannot_be_cut_is_reported_once_and_the_rest_stay_paired(ssud, suite, causal):
    ran = ssud("suite", suite, "--model", causal, "--cut", "verb:pilot", "--contrasts")
    assert (ran.status, ran.err.count("is left out")) == (1, 4)
    ran.status = 0
    assert {row["items"] for row in rows_of(ran) if "against" in row["kind"]} == {"1"}


def test_a_cut_that_fits_no_item_is_refused_before_any_model_runs(ssud, suite, tiny, passes):
    ran = ssud("suite", suite, "--model", tiny, "--cut", "verb:object")
    assert "subject, modifier, verb, end" in ran.err.splitlines()[-1]
    assert (ran.status != 0, passes) == (True, [])


def test_a_control_that_cannot_be_had_is_left_out(ssud, suite, causal):
    for option, value, why in (("--silence", "2", "more than half"), ("--cut", "verb:1-2", "too few other words")):
        ran = ssud("suite", suite, "--model", causal, option, value)
        assert why in ran.err
        assert len({row["reader"] for row in rows_of(ran)}) == 2


def test_an_item_table_names_its_words_and_columns(ssud, tiny, tmp_path):
    table = "sentence,word1,word2,attractor,2\nThe pilot near the doctors is here,pilot,is,doctors,x\n"
    (tmp_path / "items.csv").write_text(table)
    cuts = "--cut", "word2:word1", "--cut", "6:attractor"
    rows = rows_of(ssud("items", tmp_path / "items.csv", "--model", tiny, "--tagger", "none", "--k", 0, *cuts))
    assert [row["cut_words"] for row in rows] == [
        "",
        "is (6) to pilot (2); is (6) to doctors (5)",
        "is (6) to near (3); is (6) to here (7)",
    ]


def test_agreement_gives_the_change_in_preference_within_each_number(ssud, causal):
    command = "agreement", "--model", causal, "--tagger", "none", "--k", 0, "--limit", 6, "--cut", "verb:subject"
    rows = rows_of(ssud(*command, "--format", "csv"))
    own = [row for row in rows if (row["condition"], row["subject_number"]) == ("object relative", "plural")]
    whole, cut, _ = (
        statistics.fmean(float(row["log_odds_of_right_verb"]) for row in own if row["reader"] == reader)
        for reader in dict.fromkeys(row["reader"] for row in own)
    )
    document = json.loads(ssud(*command, "--json").out)
    change = next(c for c in document["changes"] if (c["contrast"], c["subject"]) == ("object relative", "plural"))
    assert (change["kind"], change["items"]) == ("mean against whole", len(own) // 3)
    assert change["estimate"] * 0.693147 == pytest.approx(cut - whole, abs=1e-3)
    assert len({result["model"] for result in document["results"]}) == 3
    assert "change less control's" in ssud(*command).out


def test_the_table_says_when_the_control_has_fewer_items(tiny):
    source = Source("suite.csv", (SUITE + "4,match,Dogs,,bark,.\n4,clash,Dogs,,barks,.\n").encode())
    run = Run(Plan(with_controls([Settings(model=tiny, cut="verb:subject")], None)))
    study = read_suite(source)
    for pipeline in run.take_turns([Pipeline(each, None) for each in run.plan.settings], silent):
        measure(run, study, pipeline, serial(pipeline))
    titles = [plot.title for plot in plots(estimates(run.results), run.results, changes=changes(run.results))]
    assert titles[0].startswith("Change from the whole") and len(set(titles)) == len(titles)
    rows = change_rows(changes(run.results), readers_of(run.results))
    assert {row["items"] for row in rows if "at verb" in row["measure"]} == {"4 (control: 3)"}


def test_an_item_table_gets_the_surprisal_of_its_words_and_a_warning_about_its_edge(ssud, causal, tmp_path):
    (tmp_path / "items.csv").write_text("sentence,word1,word2\nThe pilot near the doctors is here,pilot,is\n")
    command = "items", tmp_path / "items.csv", "--model", causal, "--tagger", "none", "--k", 0
    ran = ssud(*command, "--cut", "word2:word1")
    for row, cut in zip(rows_of(ran), [None, "6:2", "6:3"], strict=True):
        bits = Parser(causal, cut=cut).surprisal(row["sentence"]).bits
        assert [float(row["surprisal1"]), float(row["surprisal2"])] == pytest.approx([bits[1], bits[5]], abs=1e-3)
    assert "says nothing of the model" in ran.err
    assert "says nothing of the model" not in ssud(*command, "--cut", "word2:word1@1").err
    assert "says nothing of the model" in ssud(*command, "--cut", "word2:word1@2").err
    assert "surprisal1" not in rows_of(ssud(*command))[0]


@pytest.mark.parametrize(("extra", "is_uneven"), [(",", False), ("today", True)])
def test_a_comma_moves_no_control_and_a_word_that_does_is_warned_of(ssud, causal, tmp_path, extra, is_uneven):
    rows = [f'1,{name},While the cook,stirred,"{cell}",the soup,grew,cold.' for name, cell in (("a", ""), ("b", extra))]
    (tmp_path / "suite.csv").write_text("\n".join(["item,condition,r1,r2,r3,r4,r5,r6", *rows]))
    ran = ssud("suite", tmp_path / "suite.csv", "--model", causal, "--cut", "5:2")
    controls = {row["cut_words"].split()[3] for row in rows_of(ran) if row["matched"]}
    assert "falls on different" not in ssud("suite", tmp_path / "suite.csv", "--model", causal, "--cut", "5:3").err
    assert (len(controls) > 1, "falls on different words" in ran.err) == (is_uneven, is_uneven)


@pytest.mark.parametrize(
    ("change", "control", "said"),
    [
        (0.1, -5, "no clear change"),
        (-2, -5, "falls, but not clearly beyond the control"),
        (-2, -1.8, "falls, but not clearly beyond the control"),
        (2, 0, "rises beyond the control"),
    ],
)
def test_a_difference_that_is_the_controls_doing_is_not_put_down_to_the_cut(change, control, said):
    assert (
        in_words(*(Mean(1, value, value - 0.5, value + 0.5) for value in (change, control, change - control))) == said
    )
