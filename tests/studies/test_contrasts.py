import xml.etree.ElementTree as ET

import numpy as np
import pytest
from scipy import stats

from ssud_core.drawing.render import render_scene
from ssud_core.studies.contrasts import contrast_notes, estimates, factors
from ssud_core.studies.study_plots import plots, scene
from tests.helpers import pdf_text

CONDITIONS = ["amb_none", "unamb_comma", "amb_comma", "unamb_none"]


def study(models=("one",), items=30):
    """Items differ far more than conditions do, as in real data, so only a paired contrast is tight."""
    draw = np.random.default_rng(0)
    return [
        {"suite": "s", "item": str(item), "condition": condition, "model": model, "measure": "surprisal"}
        | {"region_number": number, "region": region, "content": "x", "k": 0, "layer": 1, "method": "attention"}
        | {"surprisal": 10 * item + effect * (number == 2) + draw.normal(), "linked": int(effect == 6)}
        | {"probability": effect / 10 + item / 1000}
        for model in models
        for item in range(items)
        for condition, effect in zip(CONDITIONS, (6, 0, 1, 2), strict=True)
        for number, region in enumerate(["<b>&$", "verb"], 1)
    ]


def test_contrasts_are_paired_by_item_and_match_scipy():
    records = study()
    found = {e.name: e for e in estimates(records) if e.of.region == "verb"}
    a, d, b, c = (np.array([r["surprisal"] for r in records[1::2] if r["condition"] == name]) for name in CONDITIONS)
    for name, sample in {
        "amb_none − amb_comma": a - b,
        "(amb_none − amb_comma) − (unamb_none − unamb_comma)": a - b - c + d,
    }.items():
        expected = stats.bootstrap([sample], np.mean, method="percentile", rng=0).confidence_interval
        assert found[name].value == pytest.approx(sample.mean())
        assert (found[name].low, found[name].high) == pytest.approx(tuple(expected), abs=0.08)
    assert len(found) == 4 + 6 + 1


def test_an_item_counts_only_where_it_has_every_condition():
    records = [r for r in study(items=3) if (r["item"], r["condition"]) != ("0", "amb_comma")]
    records[1]["content"] = ""
    counts = {e.name: e.items for e in estimates(records) if e.of.region == "verb"}
    assert [counts[name] for name in ("amb_none", "unamb_comma − unamb_none", "unamb_comma − amb_comma")] == [2, 3, 2]


def test_the_link_and_its_probability_are_contrasted_too():
    found = {(e.of.measure, e.kind): e for e in reversed(estimates(study()))}
    assert found["probability", "interaction"].value == pytest.approx(0.3)
    assert (found["link", "interaction"].value, found["link", "interaction"].low) == (1, None)
    assert found["link", "mean"].low == pytest.approx(stats.binomtest(30, 30).proportion_ci(method="wilson").low)


def test_one_item_gives_no_interval_and_says_so():
    found = estimates(study(items=1))
    assert {e.low for e in found if e.kind != "mean"} == {None}
    assert "gives no interval" in next(contrast_notes(found))


@pytest.mark.parametrize(
    ("names", "first"),
    [
        ("no-obj_no-comma no-obj_comma obj_no-comma obj_comma", ("no-obj", "no-comma")),
        ("a_no_x a_x b_no_x b_x", ("a", "no_x")),
        ("no_a_x no_a_y a_x a_y", ("no_a", "x")),
        ("a_x a_y b_x b_z", None),
        ("a_x a_y b_x", None),
    ],
)
def test_factors_are_read_from_names_that_cross(names, first):
    assert factors(names.split()).get(names.split()[0]) == first


def test_an_interaction_can_be_named():
    [found] = [e for e in estimates(study(), CONDITIONS) if e.kind == "interaction" and e.of.measure == "probability"]
    assert found.value == pytest.approx((0.6 - 0) - (0.1 - 0.2))


def test_plots_have_a_line_for_each_condition_or_model(tmp_path):
    records = study(["lab/one", "lab/two"])
    found = estimates(records)
    one, two, effect, link, chance = plots(found)
    assert ([name for name, _ in one.lines], two.xs) == (CONDITIONS, ("<b>&$", "verb"))
    assert [(name, round(line[1].value)) for name, line in effect.lines] == [("one", 3), ("two", 3)]
    assert [point.value for point in link.lines[1][1]] == [1, 0, 0, 0]
    assert [name for name, _ in chance.lines] == ["one, k = 0, layer 1", "two, k = 0, layer 1"]
    assert "<b>&$" in ET.fromstring(render_scene(scene(found, records), "svg")).itertext()
    (tmp_path / "plot.pdf").write_bytes(render_scene(scene(found, records), "pdf"))
    assert "unamb_comma" in pdf_text(tmp_path / "plot.pdf")
