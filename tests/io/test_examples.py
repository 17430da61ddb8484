"""Interlinear examples, as lines and as LaTeX source."""

import pytest

from ssud_core.io.text import TextOptions, read_text
from tests.helpers import INPUTS

LINES = (INPUTS / "interlinear.txt").read_text(encoding="utf-8")
GLOSSES = ["the", "child-PL", "laugh-PST-3PL", ""]


@pytest.mark.parametrize(
    "typed",
    [
        LINES,
        LINES.replace("    ", ""),
        LINES.replace(" ", "\t"),
        LINES.replace("\n", "\n\n"),
        LINES.replace("(7) ", "(7)\n\na. "),
        LINES.replace("(7) ", "(7) German (Smith 2000: 3)\n"),
        LINES.replace("(7) ", "(7) Die Kinder lachten.\n"),
        LINES.replace("‘", "").replace("’", ""),
        "Die Kind-er\nthe child-PL\nlach-t-en.\nlaugh-PST-3PL\n'The children laughed.'",
        r"""\begin{exe}
            \ex\label{laugh} \gll Die Kind-er lach-t-en.\\ % from Smith
            the child-\textsc{pl} laugh-\textsc{pst}-\textsc{3pl}\\
            \glt `The children laughed.'
            \end{exe}""",
        r"\ea German \gll Die Kind-er lach-t-en. \\ the child-PL laugh-PST-3PL \\ \trans `The children laughed.' \z",
        r"""\ex<laugh>
            \begingl
            \gla Die Kind-er lach-t-en.//
            \glb the child-{\sc pl} laugh-PST-3PL//
            \glft `The children laughed.'//
            \endgl
            \xe""",
        r"""\exg. Die Kind-er lach-t-en.\\
            the child-\Pl{} laugh-\Pst-3PL\\
            `The children laughed.'""",
    ],
    ids=range(13),
)
def test_one_sentence_with_its_gloss_and_translation(typed):
    [sentence] = read_text(typed, lang="de")
    assert (sentence.text, [word.gloss for word in sentence.words]) == ("Die Kinder lachten.", GLOSSES)
    assert (sentence.translation, sentence.notes) == ("The children laughed.", ())
    assert sentence.words[0].before.startswith("(7)") == typed.startswith("(7)")


def test_examples_among_plain_sentences():
    typed = f"Es regnet.\n{LINES}(8) *Hund-Ø bell-en\ndog-SG bark-3PL\nEs schneit."
    sentences = read_text(typed, lang="de")
    assert [sentence.text for sentence in sentences] == [
        "Es regnet.",
        "Die Kinder lachten.",
        "Hund bellen",
        "Es schneit.",
    ]
    assert [sentence.interlinear for sentence in sentences] == [False, True, True, False]


def test_labels_in_lower_case_and_remarks_beside_the_translation():
    first, second = read_text(
        "(1) Hund-e bell-en\ndog-pl bark-3pl\n(2) *Hund bell-en\ndog bark-3PL\nIntended: 'Dogs bark.'"
    )
    assert (first.text, first.words[1].gloss, second.translation) == (
        "Hunde bellen",
        "bark-3pl",
        "Intended: Dogs bark.",
    )


def test_latex_judgements_accents_indices_and_groups():
    first, second, third = read_text(
        r"""\begin{exe}
        \ex[*]{Who$_i$ did you see t$_i$?}
        \ex[??]{\gll M\"uller schl\"af-t {zu Hause}\\ M. sleep-3SG {at home}\\}
        \end{exe}
        Dogs bark."""
    )
    assert (first.typed, first.text, third.text) == ("*Who_i did you see t_i?", "Who did you see?", "Dogs bark.")
    assert [(word.shown, word.gloss) for word in second.words] == [
        ("??Müller", "M."),
        ("schläft", "sleep-3SG"),
        ("zu\u00a0Hause", "at home"),
    ]


def test_a_gloss_that_does_not_fit_is_kept_and_reported():
    [sentence] = read_text(LINES.replace("the child", "child"), lang="de")
    assert "# gloss = child-PL laugh-PST-3PL" in sentence.comments
    assert "one entry for each word" in sentence.notes[0]


@pytest.mark.parametrize(
    "typed",
    [
        'the dog barked\nthe cat left\n"Go away."',
        'The dog barked.\nThe cat left.\n"Go away."',
        "They are pro-EU\nWe are anti-NATO\nSo it goes",
        "He bought it.\nShe uses MS-DOS.\nIt works.",
    ],
)
def test_prose_is_no_example(typed):
    assert [sentence.text for sentence in read_text(typed)] == typed.splitlines()


def test_with_notation_off_each_line_is_a_sentence():
    assert len(read_text(LINES, lang="de", options=TextOptions(notation=False))) == 3


@pytest.mark.parametrize("stop", "।॥۔؟።။។։")
def test_an_example_may_end_in_any_script_s_full_stop(stop):
    [sentence] = read_text((INPUTS / "interlinear-danda.txt").read_text(encoding="utf-8").replace("।", stop), lang="hi")
    assert [word.gloss for word in sentence.words] == ["Ram", "home", "goes", "is", ""]
    assert (sentence.forms[-2:], sentence.translation) == (["है", stop], "Ram goes home.")


@pytest.mark.parametrize(
    ("gloss", "kept"),
    [
        ("child-PL laugh-PST-3PL", ["", "child-PL", "laugh-PST-3PL", ""]),
        ("all the child-PL laugh-PST-3PL", ["", "child-PL", "laugh-PST-3PL", ""]),
        ("the laugh-PST-3PL", ["the", "", "laugh-PST-3PL", ""]),
        ("child-PL laugh-PST", ["", "", "", ""]),
    ],
)
def test_one_bad_gloss_leaves_those_that_are_certain(gloss, kept):
    [sentence] = read_text(LINES.replace("the child-PL laugh-PST-3PL", gloss), lang="de")
    assert ([word.gloss for word in sentence.words], len(sentence.notes)) == (kept, 1)
