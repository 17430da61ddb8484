import json
from dataclasses import replace

import pytest

from ssud_core.metrics.calibration import Reliability
from ssud_core.studies import evaluation
from tests.helpers import EXAMPLE, tree_of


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


def test_each_calibration_heading_gives_its_unit_and_the_file_keeps_its_columns():
    """Of four edges, two at 0.95 have one right, and two at 0.55 are both right: gaps of 45 points."""
    chain, reliability = tree_of("a b c d e"), Reliability()
    chances = dict(zip(chain.edges, (0.95, 0.95, 0.55, 0.55), strict=True))
    reliability.add(replace(chain, probabilities=chances), tree_of(chain.sentence, [(0, 2), *chain.edges[1:]]))
    result = {"k": 0, "layer": None, "uuas": 75, "oracle": {"trees": 5, "uuas": 100}, **reliability.report()}
    report = {"settings": {"method": "weighted"}, "chain": {"uuas": 75}, "results": [result]}
    assert evaluation.further_rows(report) == [
        {
            "trees": "target-only",
            "calibration error, points": 45,
            "edges at 0.9 or more, %": 50,
            "right among those, %": 50,
            "UUAS of the best of 5, %": 100,
        }
    ]
    values = ["target-only", "90 to 100", 2, 95, 50]
    shown = ["trees", "probability, %", "edges, count", "mean probability, %", "right, %"]
    stored = ["trees", "probability", "edges", "mean probability", "right"]
    assert evaluation.reliability_rows(report)[1] == dict(zip(shown, values, strict=True))
    assert evaluation.reliability_records(report)[1] == dict(zip(stored, values, strict=True))
