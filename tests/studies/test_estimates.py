import xml.etree.ElementTree as ET
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from ssud_core.drawing.figures import Style
from ssud_core.drawing.render import render_scene
from ssud_core.studies.designs import factors
from ssud_core.studies.estimates import contrast_notes, estimates
from ssud_core.studies.study import LINK, PROBABILITY
from ssud_core.studies.study_plots import caption, figure, plots
from tests.helpers import pdf_text
from tests.studies.observing import observation

CONDITIONS = ["amb_none", "unamb_comma", "amb_comma", "unamb_none"]


def study(models=("one",), items=30):
    """Items differ far more than conditions do, as in real data, so only a paired contrast is tight."""
    draw = np.random.default_rng(0)
    return [
        observation(
            item,
            condition,
            reader=model,
            bits={"<b>&$": 10 * item + draw.normal(), "verb": 10 * item + effect + draw.normal()},
            is_linked=effect == 6,
            probability=effect / 10 + item / 1000,
        )
        for model in models
        for item in range(items)
        for condition, effect in zip(CONDITIONS, (6, 0, 1, 2), strict=True)
    ]


def test_contrasts_are_paired_by_item_and_match_scipy():
    records = study()
    found = {e.name: e.mean for e in estimates(records) if e.of.region == "verb"}
    a, d, b, c = (
        np.array([r.surprisal.bits[1] for r in records if r.stimulus.condition == name]) for name in CONDITIONS
    )
    for name, sample in {
        "amb_none − amb_comma": a - b,
        "(amb_none − amb_comma) − (unamb_none − unamb_comma)": a - b - c + d,
    }.items():
        expected = stats.bootstrap([sample], np.mean, method="percentile", rng=0).confidence_interval
        assert found[name].value == pytest.approx(sample.mean())
        assert (found[name].low, found[name].high) == pytest.approx(tuple(expected), abs=0.08)
    assert len(found) == 4 + 6 + 1


def test_an_item_counts_only_where_it_has_every_condition():
    records = [r for r in study(items=3) if (r.stimulus.item, r.stimulus.condition) != ("0", "amb_comma")]
    records[0] = observation(0, "amb_none", bits={"<b>&$": 1, "verb": None})
    counts = {e.name: e.mean.items for e in estimates(records) if e.of.region == "verb"}
    assert [counts[name] for name in ("amb_none", "unamb_comma − unamb_none", "unamb_comma − amb_comma")] == [2, 3, 2]


def test_the_link_and_its_probability_are_contrasted_too():
    found = {(e.of.measure, e.kind): e.mean for e in reversed(estimates(study()))}
    assert found[PROBABILITY, "interaction"].value == pytest.approx(0.3)
    assert (found[LINK, "interaction"].value, found[LINK, "interaction"].low) == (1, None)
    assert found[LINK, "mean"].low == pytest.approx(stats.binomtest(30, 30).proportion_ci(method="wilson").low)


def test_an_items_repeated_rows_count_once_and_nameless_rows_each_count():
    rows = [observation(item, "a", is_linked=hit) for item, hit in ((1, True), (1, True), ("", False), ("", False))]
    [mean] = [e.mean for e in estimates(rows)]
    assert (mean.items, mean.value) == (3, pytest.approx(1 / 3))


def test_one_item_gives_no_interval_and_says_so():
    found = estimates(observations := study(items=1))
    assert {e.mean.low for e in found if e.kind != "mean"} == {None}
    assert "gives no interval" in next(contrast_notes(found, observations))


@pytest.mark.parametrize(("second_item", "blames_the_file"), [(1, False), (2, True)])
def test_a_run_that_stopped_before_its_first_pair_does_not_blame_the_file(second_item, blames_the_file):
    first, second = observation(1, "a", is_linked=True), observation(second_item, "b", is_linked=True)
    so_far = [replace(first, study=replace(first.study, rows=(first.stimulus, second.stimulus)))]
    [note] = contrast_notes(estimates(so_far), so_far)
    assert ("Give an item's rows the same name" in note) == blames_the_file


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
    [found] = [e for e in estimates(study(), CONDITIONS) if e.kind == "interaction" and e.of.measure == PROBABILITY]
    assert found.mean.value == pytest.approx((0.6 - 0) - (0.1 - 0.2))


def test_plots_have_a_line_for_each_condition_or_model(tmp_path):
    records = study(["lab/one", "lab/two"])
    found = estimates(records)
    one, two, effect, link, chance = plots(found, records)
    scene = figure(plots(found, records), Style(caption=True), caption(found, records))
    assert link.title == "Links between word1 and word2, as in “Owls” – “hunt”"
    assert ([name for name, _ in one.lines], two.xs) == (CONDITIONS, ("<b>&$", "verb"))
    assert [(name, round(line[1].value)) for name, line in effect.lines] == [("one", 3), ("two", 3)]
    assert [point.value for point in link.lines[1][1]] == [1, 0, 0, 0]
    assert [name for name, _ in chance.lines] == ["one, target-only, layer 1", "two, target-only, layer 1"]
    assert "<b>&$" in ET.fromstring(render_scene(scene, "svg")).itertext()
    (tmp_path / "plot.pdf").write_bytes(render_scene(scene, "pdf"))
    assert "unamb_comma" in pdf_text(tmp_path / "plot.pdf")
