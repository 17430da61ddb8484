"""Words in any script, and the marks that go with them."""

import io
import itertools
import subprocess
import xml.etree.ElementTree as ET
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageFilter

from ssud_core import Sentence, read_treebank
from ssud_core.drawing.diagram import Stretch
from ssud_core.drawing.figures import Style, render, trees_figure
from ssud_core.drawing.scene import lay_out
from tests.helpers import INPUTS, compiled, missing, pdf_text, program, tree_of

SCALE = 300 / 96
OTHERS = ["বিড়ালের ಕನ್ನಡ ខ្មែរ", "الكتاب ٹھیک כֶּלֶב"]


def figure_of(*sentences):
    return trees_figure([tree_of(sentence) for sentence in sentences], Style())


@pytest.fixture(scope="module")
def scripts():
    return figure_of(*read_treebank(INPUTS / "scripts.conllu"), *(Sentence.from_words(s.split()) for s in OTHERS))


def words_of(figure):
    return [placed for placed in lay_out(figure).texts if placed.text.size == 16]


def ink(picture, word, margin=4):
    reach = word.width / 2 + margin
    box = (word.middle - reach, word.y - 15, word.middle + reach, word.y + 8)
    cut = Image.open(io.BytesIO(picture)).convert("L").crop([round(SCALE * edge) for edge in box])
    return 255 - np.array(cut.filter(ImageFilter.GaussianBlur(1.5)), float)


def likeness(one, other, word):
    """Renderers round a text's place differently, so the best of a few shifts counts."""
    ours, theirs = ink(one, word), ink(other, word)
    shifts = itertools.product(range(-2, 3), repeat=2)
    return max(np.corrcoef(np.roll(ours, shift, (0, 1)).ravel(), theirs.ravel())[0, 1] for shift in shifts)


@pytest.mark.slow
def test_png_and_pdf_shape_each_word_as_chromium_does(scripts):
    from playwright.sync_api import sync_playwright

    from tests.ui.browser.driving import launch

    svg, scene = render(scripts, "svg").decode(), lay_out(scripts)
    unshaped = svg.replace("ल्ल", "ल्\u200cल").replace("கொ", "ெகா")
    with sync_playwright() as playwright:
        browser = launch(playwright) or missing("Chromium")
        page = browser.new_page(viewport={"width": scene.width, "height": scene.height}, device_scale_factor=SCALE)
        shots = []
        for content in (svg, unshaped):
            page.set_content(f'<body style="margin:0">{content}')
            shots.append(page.screenshot())
    command = [program("pdftoppm"), "-r", "300", "-png"]
    from_pdf = subprocess.run(command, input=render(scripts, "pdf"), capture_output=True, check=True).stdout
    for picture in (render(scripts, "png"), from_pdf):
        right, spoilt = ([likeness(picture, shot, word) for word in words_of(scripts)] for shot in shots)
        assert len(right) == 19
        assert min(right) > 0.97
        assert sum(value < 0.9 for value in spoilt) == 2


def test_each_word_is_as_wide_as_was_measured_and_clear_of_the_next(scripts):
    picture = render(scripts, "png")
    for word in words_of(scripts):
        columns = np.flatnonzero(ink(picture, word, margin=8)[12:].max(axis=0) > 60)
        assert (columns[-1] - columns[0]) / SCALE == pytest.approx(word.width, abs=4), word.text


def pdf_fonts(figure, folder):
    (folder / "tree.pdf").write_bytes(render(figure, "pdf"))
    listed = subprocess.check_output([program("pdffonts"), folder / "tree.pdf"], text=True)
    return [line.split()[0] for line in listed.splitlines()[2:]]


def test_no_script_is_bold_no_sign_switches_font_and_the_text_can_be_copied(scripts, tmp_path):
    assert not [font for font in pdf_fonts(scripts, tmp_path) if "Bold" in font]
    assert {"बिल्ली", "கொஞ்சம்", "ดื่ม"} <= set(pdf_text(tmp_path / "tree.pdf").split())
    assert len(pdf_fonts(figure_of("Whoᵢ did you say ∅ left?"), tmp_path)) == 1


@pytest.mark.slow
def test_latex_has_every_glyph_or_names_the_font(scripts, tmp_path):
    tex = render(scripts, "tikz").decode()
    assert "แมว" in compiled(tex, tmp_path, "xelatex")
    assert "Missing character" not in (tmp_path / "figure.log").read_text(errors="replace")
    assert "Noto Sans Tamil" in tex.splitlines()[1]
    with pytest.raises(AssertionError, match="Missing character"):
        compiled(tex.replace("Noto Sans Tamil", "Noto Sans Thai"), tmp_path, "xelatex")


def test_indices_are_lowered_in_notation_and_not_in_words():
    def shown(sentence):
        [panel] = figure_of(sentence).panels
        return ["".join(f"<{s.text}>" if s.lowered else s.text for s in word) for word in panel.words]

    assert shown("*Who_i saw [_NP her_{i/*j} dogⱼ] t_i?") == ["*Who<i>", "saw", "[<NP> her<i/*j>", "dog<j>] t<i>", "?"]
    assert shown("What did you file _ and read __i ?")[3:6] == ["file _", "and", "read _<i>"]
    assert shown(Sentence.from_words(["x_i", "_"])) == ["x_i", "_"]


@pytest.mark.slow
def test_an_index_is_a_subscript_in_svg_and_latex(tmp_path):
    figure = figure_of("Who_i said ∅ it left?")
    assert figure.panels[0].words[0] == (Stretch("Who"), Stretch("i", lowered=True))
    index = ET.fromstring(render(figure, "svg")).find(".//{*}tspan")
    assert (index.text, float(index.get("dy")) > 0, float(index.get("font-size")) < 16) == ("i", True, True)
    tex = render(figure, "tikz").decode()
    assert r"Who\textsubscript{i}" in tex
    assert "∅" in compiled(tex, tmp_path)


def test_a_less_probable_arc_is_fainter_and_the_key_says_so():
    def with_probability(probability):
        figure = figure_of("Dogs bark")
        [panel] = figure.panels
        above = replace(panel.above, arcs=(replace(panel.above.arcs[0], probability=probability),))
        return replace(figure, panels=(replace(panel, above=above),))

    figures = [with_probability(probability) for probability in (0.0, 0.6, None)]
    darkest = [np.array(Image.open(io.BytesIO(render(figure, "png"))))[: round(30 * SCALE)].min() for figure in figures]
    assert 220 > darkest[0] > darkest[1] > darkest[2]
    for form in ("svg", "tikz"):
        texts = [render(figure, form).decode() for figure in figures]
        assert [("opacity" in text, "less probable" in text) for text in texts] == [(True, True)] * 2 + [(False, False)]


def test_a_translation_stands_under_the_glosses_and_inside_the_figure():
    figure = figure_of("Kinder lachten")
    translation = f"‘{'The children laughed and laughed. ' * 3}’"
    figure = replace(figure, panels=(replace(figure.panels[0], glosses=("child.PL", "3.25"), translation=translation),))
    scene = lay_out(figure)
    gloss, *lines = scene.texts[3:]
    assert " ".join(line.text.stretches[0].text for line in lines) == translation
    assert len(lines) > 1
    assert all(gloss.y < line.y < scene.height and line.middle + line.width / 2 < scene.width for line in lines)
    assert translation in render(figure, "tikz").decode()


def test_a_caption_keeps_each_number_with_its_name():
    lines = lay_out(replace(figure_of("Dogs bark"), caption="layer 10, k = 3, " * 12)).texts[2:]
    assert len(lines) > 2
    assert all(line.text.stretches[0].text.startswith(("layer 10", "k = 3")) for line in lines)
