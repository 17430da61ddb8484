import json

import numpy as np
import pytest
import transformers

from ssud_core import Parser, Sentence
from ssud_core.base.models import DEFAULT_MODEL
from ssud_core.base.settings import Settings
from ssud_core.model.hub import locate
from ssud_core.running.pipeline import Pipeline
from ssud_core.studies.agreement import generated, number_of, other_number, verb_findings
from ssud_core.studies.study import Link
from tests.helpers import EXAMPLE, rows_of
from tests.model.causal_models import save_causal


def test_generated_sentences_agree_and_do_not_repeat():
    items = generated(300)
    assert len({item.link.sentence.text for item in items}) == 600
    for link in (item.link for item in items):
        [noun], [verb] = link.firsts, link.seconds
        assert link.sentence.forms[noun].endswith("s") != link.sentence.forms[verb].endswith("s")


@pytest.mark.parametrize("forms", ["cooks cook", "dances dance", "watches watch", "flies fly", "plays play", "is are"])
def test_the_other_verb_form(forms):
    singular, plural = forms.split()
    assert (other_number(singular), other_number(plural)) == (plural, singular)
    assert (number_of(singular), number_of(plural)) == ("singular", "plural")


@pytest.mark.slow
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
        for number, found in result["by_number"].items():
            own = [
                r
                for r in rows
                if r["condition"] == result["condition"] and r["word1"].endswith("s") == (number == "plural")
            ]
            right = [row["prefers_right_verb"] == "1" for row in own if row[column] == "0"]
            assert found["recall"]["items"] == len(own) > 0
            assert found["right_verb_without_edge"]["rate"] == (100 * sum(right) / len(right) if right else None)
    table = ssud("agreement", "--limit", 8, "--k", 0).out
    assert [table.count(f"  {subject}  ") for subject in ("singular", "plural", "either")] == [4, 4, 4]
    assert "not an agreement file" in ssud("agreement", EXAMPLE).complaint


@pytest.mark.slow
def test_a_causal_model_prefers_the_less_surprising_verb(tmp_path):
    model = save_causal(tmp_path)
    right, wrong = (Parser(model).surprisal(["the", "poets", verb]).bits[2] for verb in ("wait", "waits"))
    link = Link(Sentence.from_words(["the", "poets", "wait", "."]), [1], [2])
    [found] = verb_findings(Pipeline(Settings(model=model), None), [link])
    assert found.log_odds == pytest.approx((wrong - right) * np.log(2), abs=1e-3)


@pytest.mark.slow
def test_a_masked_model_reads_the_verb_among_the_pieces_of_its_tree():
    """RoBERTa tells "waits ." from "waits.", and gave these with the first."""
    links = [stimulus.link for stimulus in generated(3)]
    found = [each.log_odds for each in verb_findings(Pipeline(Settings(model="roberta-base"), None), links)]
    assert {-1.21, -1.33, -1.65} <= {round(odds, 2) for odds in found if odds is not None}
