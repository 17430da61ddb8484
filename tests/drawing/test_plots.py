"""A study's figure as it is printed, and the same plots on the page."""

import io
import itertools
import json
import re
import subprocess
import xml.etree.ElementTree as ET
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageColor
from streamlit.testing.v1 import AppTest

from ssud_core.drawing.palette import pen_for
from ssud_core.drawing.plots import Plot, Point, lay_out_plots, panel_letter
from ssud_core.drawing.render import render_scene
from ssud_core.errors import SettingError
from tests.drawing.printed import pdf_type
from tests.helpers import ROOT, pdf_text, program

POINTS_PER_CM = 72 / 2.54
REGIONS = [
    "opening",
    "verb",
    "comma",
    "noun phrase",
    "relative clause",
    "disambiguating verb",
    "spillover",
    "adverb",
    "end",
]
CONDITIONS = [
    f"{verb} / {comma} / {length}"
    for verb in ("ambiguous", "intransitive")
    for comma in ("no comma", "comma")
    for length in ("short", "with a relative clause")
]
MODELS = ["gpt2", "distilgpt2", "bert-base-multilingual-cased, k = 3, layer 10, pseudo-surprisal", "roberta-base"]
ARABIC = ["بداية الجملة", "الفعل", "العبارة الاسمية", "الجملة الموصولة الطويلة", "غامض / بدون فاصلة", "النهاية"]


def plot_of(title, xs, names, **options):
    rows = np.random.default_rng(0).uniform(0.2, 0.8, (len(names), len(xs))) * (1 if options.get("is_share") else 20)
    lines = [tuple(Point(value, 0.85 * value, 1.15 * value) for value in row) for row in rows.tolist()]
    return Plot(title, "surprisal, bits", tuple(xs), tuple(zip(names, lines, strict=True)), **options)


STUDY = [
    plot_of(f"{MODELS[2]}, by region", REGIONS, CONDITIONS),
    plot_of("gpt2, by region", REGIONS[:4], CONDITIONS[::2], x_unit="region"),
    plot_of("How often the two words are linked", CONDITIONS, MODELS, is_share=True, is_joined=False),
    plot_of("The probability of the link", CONDITIONS[::2], MODELS, is_share=True, is_joined=False),
    plot_of("المفاجأة حسب المنطقة", ARABIC, ARABIC[2:5]),
]
CAPTION = "Items: 24. Means over items with 95% intervals, from a bootstrap of the items. " * 3


def written(scene):
    return [placed.text.stretches[0].text for placed in scene.texts]


def box(placed):
    """Left, top, right and bottom."""
    above, below, half = 0.85 * placed.text.size, 0.28 * placed.text.size, placed.width / 2
    if placed.turned:
        return placed.middle - above, placed.y - half, placed.middle + below, placed.y + half
    return placed.middle - half, placed.y - above, placed.middle + half, placed.y + below


def assert_clear(scene):
    boxes = [(box(placed), text) for placed, text in zip(scene.texts, written(scene), strict=True)]
    for (left, top, right, bottom), text in boxes:
        assert 0 <= left < right <= scene.width and 0 <= top < bottom <= scene.height, text
    for (a, one), (b, other) in itertools.combinations(boxes, 2):
        assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1], (one, other)


@pytest.mark.parametrize(("width", "expected"), [(7.7, 7.7), (8, 8), (None, 16)])
def test_the_page_has_the_width_and_no_type_is_under_7_points(width, expected, tmp_path):
    scene = lay_out_plots(STUDY, width_cm=width, caption=CAPTION)
    svg = ET.fromstring(render_scene(scene, "svg"))
    assert float(svg.get("width").removesuffix("cm")) == expected
    scale = expected * POINTS_PER_CM / float(svg.get("viewBox").split()[2])
    assert 7 <= min(scale * float(text.get("font-size")) for text in svg.findall("{*}text")) < 7.1
    (tmp_path / "plots.pdf").write_bytes(render_scene(scene, "pdf"))
    page, sizes = pdf_type(tmp_path / "plots.pdf")
    assert page == pytest.approx(expected * POINTS_PER_CM, abs=0.34)
    assert 7 <= min(size for size, _ in sizes) < 7.1


@pytest.mark.parametrize("width", [7.7, 8, 13, 16, 100])
def test_no_label_touches_another_or_leaves_the_page_and_none_is_lost(width):
    scene = lay_out_plots(STUDY, width_cm=width, caption=CAPTION)
    assert_clear(scene)
    letters = "".join(written(scene)).replace(" ", "")
    assert all(name.replace(" ", "") in letters for name in (*REGIONS, *CONDITIONS, *MODELS, *ARABIC, CAPTION))


def test_both_renderers_put_level_and_turned_labels_where_the_layout_says():
    scene = replace(lay_out_plots(STUDY, width_cm=7.7), shapes=())
    assert {placed.turned for placed in scene.texts} == {True, False}
    ours = render_scene(scene, "png")
    command = [program("rsvg-convert"), "-w", str(Image.open(io.BytesIO(ours)).width)]
    for picture in (ours, subprocess.check_output(command, input=render_scene(scene, "svg"))):
        ink = np.array(Image.open(io.BytesIO(picture)).convert("L")) < 128
        scale, stray = ink.shape[1] / scene.width, ink.copy()
        for placed in scene.texts:
            left, top, right, bottom = (round(scale * edge) for edge in box(placed))
            assert ink[top:bottom, left:right].any()
            stray[top:bottom, left:right] = False
        assert stray.sum() < 0.002 * ink.sum()


def test_a_name_with_no_spaces_is_wrapped_too():
    names = ["主句动词之后的关系从句和名词短语" * 3, "W" * 70, "e\u0301" * 70]
    scene = lay_out_plots([plot_of(names[1], names, names)], width_cm=8)
    assert_clear(scene)
    assert not [text for text in written(scene) if text.startswith("\u0301")]


@pytest.mark.parametrize(("width", "columns"), [(8, 1), (16, 2)])
def test_panels_are_lettered_in_reading_order(width, columns):
    scene = lay_out_plots(STUDY, width_cm=width)
    letters = sorted(
        (placed.y, round(box(placed)[0]), text)
        for placed, text in zip(scene.texts, written(scene), strict=True)
        if re.fullmatch(r"\(\w\)", text)
    )
    assert [text for _, _, text in letters] == ["(a)", "(b)", "(c)", "(d)", "(e)"]
    assert len({left for _, left, _ in letters}) == columns
    assert [panel_letter(index) for index in (0, 25, 26, 51, 52, 59)] == ["a", "z", "aa", "az", "ba", "bh"]


def test_one_panel_has_no_letter_and_an_empty_caption_takes_no_room():
    bare, captioned = (lay_out_plots(STUDY[1:2], caption=caption) for caption in ("", "Items: 24."))
    assert written(bare)[0] == "gpt2, by region"
    assert written(captioned) == [*written(bare), "Items: 24."]
    assert bare.height - box(bare.texts[-1])[3] < 5


@pytest.mark.parametrize("plots", [STUDY, [plot_of("Many", [f"region {n}" for n in range(40)], MODELS)]])
def test_too_narrow_a_figure_names_the_least_width(plots):
    with pytest.raises(SettingError, match="1 cm is too narrow") as refusal:
        lay_out_plots(plots, width_cm=1)
    least = float(re.search(r"need ([\d.]+) cm", str(refusal.value))[1])
    assert_clear(lay_out_plots(plots, width_cm=least))
    with pytest.raises(SettingError, match=f"need {least:g} cm"):
        lay_out_plots(plots, width_cm=least - 0.1)


@pytest.mark.parametrize("width", [0, 100.5, float("nan")])
def test_a_width_is_from_1_to_100(width):
    with pytest.raises(SettingError, match="from 1 to 100"):
        lay_out_plots(STUDY, width_cm=width)


def test_markup_stays_text(tmp_path):
    names = ["<b>&$x$", "#emph[*a*]", "\\end{x}"]
    scene = lay_out_plots([plot_of(names[0], names, names)], caption=names[1])
    (tmp_path / "plots.pdf").write_bytes(render_scene(scene, "pdf"))
    for texts in (list(ET.fromstring(render_scene(scene, "svg")).itertext()), pdf_text(tmp_path / "plots.pdf")):
        assert [texts.count(name) for name in names] == [3, 3, 2]


def test_lines_stay_apart_without_colour():
    def tint(**options):
        picture = Image.open(io.BytesIO(render_scene(lay_out_plots(STUDY[:1], **options), "png")))
        return np.ptp(np.array(picture), axis=-1).max()

    assert (tint(greyscale=True), tint() > 100) == (0, True)
    pens = [pen_for(line) for line in range(40)]
    assert len({(pen.marker, pen.is_hollow) for pen in pens[:14]}) == 14
    assert len({(pen.marker, pen.is_hollow, pen.dashes) for pen in pens}) == 40


def test_every_colour_stands_out_on_both_themes():
    def luminance(colour):
        shares = np.array(ImageColor.getrgb(colour)) / 255
        return np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4) @ (0.2126, 0.7152, 0.0722)

    light, dark = re.findall(r'^backgroundColor = "(.*)"', (ROOT / ".streamlit/config.toml").read_text(), re.MULTILINE)
    for line in range(40):
        own = luminance(pen_for(line).colour) + 0.05
        assert min((luminance(light) + 0.05) / own, own / (luminance(dark) + 0.05)) >= 3


def on_page(plot):
    def script(plot):
        from ssud_core.ui import charts

        charts.plot(plot, "plot")

    [chart] = AppTest.from_function(script, args=(plot,), default_timeout=60).run().get("plotly_chart")
    return json.loads(chart.proto.spec)


def test_the_page_and_the_figure_draw_each_line_alike():
    lines = [(f"<b>{n}", (Point(n, n - 3.5, n + 1), None, Point(2))) for n in range(8)]
    plot = Plot("Title", "bits", ("x", "y", "z"), tuple(lines))
    chart, svg = on_page(plot), ET.fromstring(render_scene(lay_out_plots([plot]), "svg"))
    samples, markers = svg.findall("{*}polyline")[-8:], svg.findall("{*}polygon")[-8:]
    corners = {"circle": 16, "square": 4, "triangle": 3, "diamond": 4, "star": 10}
    for trace, sample, marker in zip(chart["data"], samples, markers, strict=True):
        assert trace["line"]["color"] == trace["marker"]["color"] == sample.get("stroke") == marker.get("stroke")
        dashes = [float(length) / trace["line"]["width"] for length in re.findall(r"[\d.]+", trace["line"]["dash"])]
        assert dashes == list(map(float, sample.get("stroke-dasharray", "").split()))
        symbol = trace["marker"]["symbol"]
        assert len(marker.get("points").split()) == corners[symbol.split("-")[0]]
        assert symbol.endswith("-open") == (marker.get("fill") == "#ffffff")
    assert chart["data"][0]["name"] == "&lt;b&gt;0"
    assert chart["data"][0]["text"][1] == "z: 2.00"
    axis = chart["layout"]["yaxis"]
    assert axis["range"] == pytest.approx([-4.48, 8.48])
    assert axis["ticktext"] == ["−4", "−2", "0", "2", "4", "6", "8"]
    assert [text.text for text in svg.findall("{*}text") if text.get("text-anchor") == "end"] == axis["ticktext"]


@pytest.mark.parametrize(("is_joined", "mode", "strokes"), [(True, "lines+markers", 2), (False, "markers", 0)])
def test_unordered_conditions_are_not_joined(is_joined, mode, strokes):
    plot = Plot("", "", ("x", "y"), (("line", (Point(1), Point(2))),), is_joined=is_joined)
    assert on_page(plot)["data"][0]["mode"] == mode
    assert sum("polyline" in shape and pen_for(0).colour in shape for shape in lay_out_plots([plot]).shapes) == strokes


def test_an_axis_leaves_zero_out_only_if_asked():
    plot = Plot("", "UUAS", ("0", "1"), (("line", (Point(41), Point(46))),))
    assert list(plot.ticks) == [0, 10, 20, 30, 40, 50]
    assert list(replace(plot, has_zero=False).ticks) == [41, 42, 43, 44, 45, 46]
