import pytest

from ssud_core import read_treebank
from ssud_core.metrics.attachment import gold_tree
from ssud_core.running.handout import usual_spans
from ssud_core.syntax.spans import subtrees
from tests.helpers import EXAMPLE, compiled, pdf_text

pytestmark = pytest.mark.slow
ROWS = [("She", 2, "nsubj"), ("saw", 0, "root"), ("the", 4, "det"), ("m&n", 2, "obj"), ("#5", 4, "appos")]
CORRECTED = "".join(f"{n}\t{w}\t_\t_\t_\t_\t{h}\t{r}\t_\t_\n" for n, (w, h, r) in enumerate(ROWS, 1)) + "\n"


def sheets(text):
    task, key = " ".join(text.split()).split("answer key")
    return task, key


@pytest.mark.parametrize("form", ["pdf", "tex"])
def test_the_key_has_the_teachers_trees_and_the_students_sheet_has_no_answer(ssud, tiny, tmp_path, form):
    (tmp_path / "trees.conllu").write_text(CORRECTED)
    out = tmp_path / f"handout.{form}"
    ran = ssud("handout", tmp_path / "trees.conllu", "--model", tiny, "--title", "Week #1 $x *y*", "-o", out)
    assert ran.status == 0, ran.err
    task, key = sheets(pdf_text(out) if form == "pdf" else compiled(out.read_text(), tmp_path))
    assert "Week #1 $x *y*" in task
    assert "“the m&n #5”" in task
    assert not {"nsubj", "appos", "subtree"} & set(task.split())
    assert "” cuts across the subtree “the m&n #5”" in key
    assert "“the m&n #5” is a subtree (obj)" in key
    assert "appos" in key
    assert "The tree is as the input file gave it" in key
    assert "has not been measured" in key


def test_typed_sentences_get_the_best_parse_and_their_own_brackets(ssud, tmp_path):
    text = "*John [gave the] book to [PP his sister].\nDogs bark."
    assert ssud("handout", "--text", text, "-o", tmp_path / "out.pdf").status == 0
    task, key = sheets(pdf_text(tmp_path / "out.pdf"))
    assert "*John" in task
    assert not {"[", "]"} & set(task)
    assert "PP" not in task
    assert "“gave the” “his sister” Sentence 2" in task
    assert key.count("The tree is the parser's, uncorrected.") == 2
    assert "so it is supervised" in key


@pytest.mark.parametrize(
    ("text", "name", "why"),
    [
        ("Dogs bark.", "out.docx", "Name a PDF or LaTeX file"),
        ("Dogs bark.\n" * 31, "out.pdf", "from 1 to 30 sentences"),
        ("dogs " * 26, "out.pdf", "has 26 words"),
        ("[old dogs] " * 9, "out.pdf", "has 9 bracketed spans"),
    ],
)
def test_limits(ssud, passes, tmp_path, text, name, why):
    assert why in ssud("handout", "--text", text, "-o", tmp_path / name).complaint
    assert (passes, list(tmp_path.iterdir())) == ([], [])


def test_brackets_do_not_steer_the_tree_that_judges_them(ssud, tmp_path):
    text = "I saw [the man] with the telescope.\nI saw [NP the man] with the telescope."
    assert ssud("handout", "--text", text, "--trees-only", "-o", tmp_path / "out.pdf").status == 0
    _, key = sheets(pdf_text(tmp_path / "out.pdf"))
    assert "rank" not in key
    assert key.count("“the man” is the subtree of “man” less its nmod") == 2


def test_the_subtree_is_not_always_in_the_same_place():
    trees = list(map(gold_tree, read_treebank(EXAMPLE)))
    pairs = [tuple(span in subtrees(tree) for span in usual_spans(tree)) for tree in trees]
    assert {(True, False), (False, True)} <= set(pairs)


def test_a_tree_with_no_direction_is_refused(ssud, tmp_path):
    assert ssud("parse", "--text", "Old dogs bark.", "--method", "chain", "-o", tmp_path / "in.conllu").status == 0
    assert "no direction" in ssud("handout", tmp_path / "in.conllu", "-o", tmp_path / "out.pdf").complaint
