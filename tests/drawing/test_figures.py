import io
import re
import subprocess

import numpy as np
import pytest
from PIL import Image

from ssud_core import SSUDError, read_treebank
from ssud_core.drawing.diagram import side
from ssud_core.drawing.figures import Style, comparison_figure, contrast_figure, render, trees_figure
from ssud_core.drawing.layout import place_arcs
from ssud_core.metrics.attachment import gold_tree
from ssud_core.syntax.provenance import Provenance
from tests.drawing.printed import pdf_type
from tests.helpers import EXAMPLE, INPUTS, compiled, pdf_text, program, svg_words, tree_of

MARKUP = ["<b>", "&", "$5", "a_b", "#", "10%", "\\end{x}", "^~", "[1]", "--", "café"]


@pytest.fixture
def pair():
    from ssud_core import Sentence

    sentence = Sentence.from_words(MARKUP, ["X"] * len(MARKUP))
    chain = tree_of(sentence, provenance=Provenance(model="my_model", k=10))
    return tree_of(sentence, [(0, 2), *chain.edges[1:]]), chain


def test_arcs_rise_by_nesting_not_by_length():
    placed = place_arcs([(0, 1), (1, 9), (0, 9), (10, 30)])
    assert placed == {
        (0, 1): (1, (6.5, 2.5)),
        (1, 9): (1, (2.5, 6.5)),
        (0, 9): (2, (2.5, 2.5)),
        (10, 30): (1, (2.5, 2.5)),
    }


def test_only_directed_trees_have_arrowheads():
    sentence = next(read_treebank(EXAMPLE))
    assert {arc.arrow for arc in side(tree_of(sentence)).arcs} == {None}
    assert {arc.arrow for arc in side(gold_tree(sentence)).arcs} == set(range(9)) - {3}


@pytest.mark.slow
def test_markup_stays_text_in_svg_pdf_and_latex(pair, tmp_path):
    figure = contrast_figure(
        [pair], Style(caption=True, gloss=" ".join(reversed(MARKUP)), width_cm=12), fragile={(1, 2)}
    )
    assert [word for word, _ in svg_words(render(figure, "svg"))] == MARKUP
    (tmp_path / "direct.pdf").write_bytes(render(figure, "pdf"))
    for text in (pdf_text(tmp_path / "direct.pdf"), compiled(render(figure, "tikz").decode(), tmp_path)):
        for word in [*MARKUP[:7], "[1]", "--"]:
            assert text.count(word) >= 2, word
        assert "model my_model, k = 10" in text


@pytest.mark.slow
def test_directed_and_right_to_left_trees_compile(tmp_path):
    gold = gold_tree(next(read_treebank(EXAMPLE)))
    figure = comparison_figure([gold, tree_of(gold.sentence)], ["A", "B"], Style(greyscale=True))
    assert "nsubj" in compiled(render(figure, "tikz").decode(), tmp_path)
    hebrew = tree_of(next(read_treebank(INPUTS / "right-to-left.conllu")))
    assert set("כלב") <= set(compiled(hebrew.to_tikz(), tmp_path, "xelatex"))
    places = [x for _, x in svg_words(hebrew.to_svg())]
    assert places == sorted(places, reverse=True)


@pytest.mark.slow
@pytest.mark.parametrize("order", [1, -1])
def test_latex_gives_every_tree_the_type_size_at_which_the_widest_fills_the_width(order, tmp_path):
    trees = [tree_of("Owls hunt"), tree_of("Owls hunt small grey mice in the fields at night")]

    def sizes(trees, width):
        compiled(render(trees_figure(trees, Style(width_cm=width)), "tikz").decode(), tmp_path)
        page, runs = pdf_type(tmp_path / "figure.pdf")
        return page - 8, [size for size, text in runs if "Owls" in text]  # less the border

    natural, [usual] = sizes(trees[1:], None)
    width, both = sizes(trees[::order], 16)
    assert width == pytest.approx(16 * 72 / 2.54, abs=0.5)
    assert both[0] == both[1] == pytest.approx(usual * width / natural, abs=0.34)


def test_sizes_and_greyscale(pair, tmp_path):
    def picture(**options):
        return Image.open(io.BytesIO(render(contrast_figure([pair], Style(**options)), "png")))

    grey = picture(width_cm=7.62, greyscale=True)
    assert (grey.width, round(grey.info["dpi"][0])) == (900, 300)
    assert np.ptp(np.array(grey), axis=-1).max() == 0
    assert np.array(grey)[[0, -1]].min() == np.array(grey)[:, [0, -1]].min() == 255
    assert np.ptp(np.array(picture()), axis=-1).max() > 100
    (tmp_path / "tree.pdf").write_bytes(render(contrast_figure([pair], Style(width_cm=7.62)), "pdf"))
    info = subprocess.run([program("pdfinfo"), tmp_path / "tree.pdf"], capture_output=True, text=True).stdout
    assert re.search(r"Page size:\s+216 x", info)


def test_another_renderer_draws_the_same_picture(pair):
    figure = contrast_figure([pair], Style())
    ours = Image.open(io.BytesIO(render(figure, "png")))
    drawn = subprocess.run(
        [program("rsvg-convert"), "-w", str(ours.width)], input=render(figure, "svg"), capture_output=True, check=True
    )
    one, other = (
        np.array(image.convert("RGB").resize((120, 40)), float).ravel()
        for image in (ours, Image.open(io.BytesIO(drawn.stdout)))
    )
    assert np.corrcoef(one, other)[0, 1] > 0.95


def test_a_letter_that_no_font_has_is_refused_not_boxed():
    from ssud_core.drawing import render as renderer

    assert (renderer._is_built_in("é"), renderer._is_built_in("\U00018b00")) == (True, False)
    with pytest.raises(SSUDError, match="No installed font"):
        render(trees_figure([tree_of("the \U00018b00 sign")], Style()), "png")  # Khitan


def test_a_gloss_must_fit_the_words():
    with pytest.raises(SSUDError, match="2 entries, and the sentence has 3"):
        trees_figure([tree_of("Big dogs bark.")], Style(gloss="a b"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("ending", "start"),
    [("svg", b"<svg"), ("png", b"\x89PNG"), ("pdf", b"%PDF"), ("tex", b"\\doc"), ("html", b"<!doc")],
)
def test_the_command_line_writes_each_format(ssud, tmp_path, ending, start):
    options = [] if ending == "html" else ["--compare", "--gloss", "--caption", "--width", 8]
    path = tmp_path / f"trees.{ending}"
    assert ssud("parse", INPUTS / "clean.conllu", "--k", 1, "-o", path, *options).status == 0
    assert path.read_bytes().startswith(start)
    if ending in ("svg", "tex"):
        assert all(text in path.read_text(encoding="utf-8") for text in ("coffee.house", "Target", "layer 10"))
