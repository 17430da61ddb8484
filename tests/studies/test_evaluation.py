import json

import pytest

from tests.helpers import EXAMPLE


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
