import pytest

from ssud_core.drawing.figures import Style, comparison_figure, without_bad_glosses
from ssud_core.syntax.provenance import Provenance
from ssud_core.ui.compare import differences, parses
from ssud_core.ui.view import View
from tests.helpers import INPUTS, tree_of
from tests.ui.running import address, checked, drawn, labelled, opened, press, said, table

CHAIN = [["method", "chain"]]
OWLS = (INPUTS / "no-comments.conllu").read_text().split("\n\n")[0]  # Owls-hunt, hunt-mice, small-mice


def gold(pasted=OWLS):
    return [["method", "gold"], ["gold", pasted]]


def conllu(*words):
    return "\n".join(f"{n}\t{form}\t_\t_\t_\t_\t{head}\tdep\t_\t_" for n, (form, head) in enumerate(words, 1))


def lines(count):
    return "\n".join(f"Dogs bark {number} times." for number in range(1, count + 1))


def test_every_sentence_keeps_its_parse_when_a_setting_is_changed():
    view = View(text=lines(5))
    parses.change(view, 1, k=3)
    asked = parses.asked_for(view, view.typed())
    assert [(p.name, p.sentence.forms[2], p.choices["k"]) for p in asked] == [
        ("A", "1", 10), ("B", "2", 3), ("C", "3", 10), ("D", "4", 10), ("E", "5", 10),
    ]  # fmt: skip
    parses.change(view, 0, method="gold")
    assert [p.sentence.forms[2] for p in parses.asked_for(view, view.typed())[1:]] == list("12345")


def test_sentences_that_do_not_fit_can_be_reached():
    page = opened("compare", text=lines(10), parses=[CHAIN] * 8)
    window = labelled(page.selectbox, "The box has 10 sentences, and 8 are compared at a time")
    checked(window.select(3).run())
    assert [words.split()[2] for _, words, _ in drawn(page, "compared")] == list(map(str, range(3, 11)))


def test_a_pasted_gold_tree_outlasts_reset_and_removal():
    page = opened("compare", text="Owls hunt small mice.", parses=[CHAIN, CHAIN, gold()])
    assert len(drawn(press(page, "Remove the last"), "compared")) == 2
    assert drawn(press(page, "Add a parse"), "compared")[2][0] == "C: gold"
    view = View(parses=((("k", 3),), (("method", "gold"), ("gold", OWLS), ("k", 2)), (("method", "chain"),)))
    assert parses.after_reset(view) == ((), (("method", "gold"), ("gold", OWLS)))


def test_arcs_read_as_right_or_wrong_against_gold():
    page = opened("compare", text="Owls hunt small mice.\nIt is so.", parses=[CHAIN, CHAIN, gold()])
    assert [(title, marked) for title, _, marked in drawn(page, "compared")] == [
        ("A: chain: 2 of 3 gold edges", {(1, 2)}),
        ("B: chain: no gold tree for its words", set()),
        ("C: gold", {(1, 3)}),
    ]
    assert [row["C"] for row in table(page, "C")] == ["2 of 3", "—", "3 of 3"]


def test_gold_for_another_sentence_scores_nothing():
    page = opened("compare", text="Cats chase big birds.", parses=[CHAIN, gold()])
    assert 'Parse B: The gold tree is for "Owls hunt small mice' in said(page)
    assert "Only parse A has a tree" in said(page)
    assert table(page, "B") is None
    assert drawn(press(page, "Parse the gold tree's sentence"), "compared")[0][0] == "A: chain: 2 of 3 gold edges"


def test_gold_with_other_word_splits_is_scored_on_its_own_words():
    pasted = conllu(("I", 2), ("sent", 0), ("an", 4), ("e-mail", 2))
    page = opened("compare", text="I sent an e - mail.", parses=[CHAIN, gold(pasted)])
    assert drawn(page, "compared")[0] == ("A: chain: 2 of 3 gold edges", "I sent an e-mail", {(1, 2)})
    assert "The gold tree has other words" in said(page)


def test_gold_does_not_merge_a_pair_that_differs_in_a_comma():
    pasted = conllu(("Eat", 0), (",", 3), ("kids", 1))
    page = opened("compare", text="Eat kids\nEat, kids", parses=[CHAIN, CHAIN, gold(pasted)])
    assert [words for _, words, _ in drawn(page, "compared")] == ["Eat kids", "Eat , kids", "Eat , kids"]


def test_a_failed_parse_is_not_said_to_agree():
    page = opened("compare", text="Dogs bark.", parses=[CHAIN, [*CHAIN, ["text", "?!"]], CHAIN])
    assert "Parse B: " in said(page)
    assert "Parses A and C link the same words." in said(page)


def test_a_parse_has_a_sentence_of_its_own_until_that_is_emptied():
    page = opened("compare", text="John loves Mary.", parses=[CHAIN, CHAIN])
    checked(labelled(page.text_input, "Its sentence", 1).input("Mary loves John.").run())
    assert table(opened("compare", address(page)), "B")[0]["B"] == "2 of 2"
    assert drawn(page, "compared")[1][1] == "Mary loves John ."
    assert (
        drawn(checked(labelled(page.text_input, "Its sentence", 1).input("").run()), "compared")[1][1]
        == "John loves Mary ."
    )


def test_the_figure_says_what_the_page_says():
    trees = {"A": tree_of("Owls hunt small mice.", provenance=Provenance(method="chain")), "B": parses.read_gold(OWLS)}
    figure = comparison_figure(list(trees.values()), differences.titles(trees), Style())
    assert [panel.above.title for panel in figure.panels] == ["A: chain: 2 of 3 gold edges", "B: gold"]
    assert figure.key == ["Thick, with a diamond: wrong; in the gold tree, missed by some tree."]


GLOSSED = "(1) Die Kind-er lauf-en zum Haus.\nthe child-PL run-3PL to.the house\n‘The children run to the house.’"


def panels(*changes, text=GLOSSED):
    """The figure's rows of glosses with their translations, and the notes."""
    view = View(text=text, parses=tuple(tuple(map(tuple, each)) for each in changes))
    asked = parses.asked_for(view, view.typed())
    trees = list(parses.outcomes(view, asked).values())
    figure = comparison_figure(trees, [""] * len(trees), Style())
    return [(" ".join(it.glosses).strip(), it.translation) for it in figure.panels], [t.sentence.notes for t in trees]


@pytest.fixture
def chains(monkeypatch):
    monkeypatch.setattr(parses, "_tree", lambda view, parse: tree_of(parse.sentence))


@pytest.mark.usefixtures("chains")
def test_an_edited_sentence_keeps_the_glosses_of_its_words():
    rows, notes = panels([["text", "*Die Kind-er lauf-en zum Haus"]], [["text", "(1) Zum Haus lauf-en die Hunde."]])
    assert rows == [
        ("the child-PL run-3PL to.the house", "‘The children run to the house.’"),
        ("to.the house run-3PL the", ""),
    ]
    assert [note.startswith("The translation is that of") for note in notes[0]] == [True]
    assert 'no gloss for "Hunde"' in notes[1][0] and "The translation is left out" in notes[1][1]


@pytest.mark.usefixtures("chains")
@pytest.mark.parametrize(
    ("text", "read", "as_typed"),
    [
        ("Die E-Mail kam.", "Die E-Mail kam.", ["E-Mail"]),
        ("Kind-er_i lauf-en zur U-Bahn", "Kinder laufen zur U-Bahn", ["U-Bahn"]),
        ("Lauf-en [DP die Kind-er]?", "Laufen die Kinder?", []),
    ],
)
def test_only_the_example_s_own_words_lose_their_hyphens(text, read, as_typed):
    view = View(text=GLOSSED, parses=((("text", text),),))
    sentence = parses.outcomes(view, parses.asked_for(view, view.typed()))["A"].sentence
    assert sentence.text == read
    assert [note.split('"')[1] for note in sentence.notes if "as typed" in note] == as_typed


@pytest.mark.usefixtures("chains")
def test_a_translation_under_a_changed_text_says_whose_it_is():
    _, notes = panels([["text", "Die Kind-er lauf-en zum Haus?"]], [["text", "*Die Kinder laufen zum Haus."]])
    assert notes == [
        ('The translation is that of "Die Kinder laufen zum Haus.", and may not fit "Die Kinder laufen zum Haus?".',),
        (),
    ]


@pytest.mark.usefixtures("chains")
def test_glosses_follow_the_gold_tree_s_words():
    words = conllu(*((form, 0 if form == "laufen" else 3) for form in "Die Kinder laufen zu dem Haus .".split()))
    rows, notes = panels(CHAIN, gold(words.replace("4\tzu", "4-5\tzum" + "\t_" * 8 + "\n4\tzu")))
    assert rows[0] == ("the child-PL run-3PL to.the  house", "‘The children run to the house.’")
    assert "stands under the first part" in notes[0][1]


def test_one_bad_gloss_row_leaves_the_others():
    trees = [tree_of("Dogs bark."), tree_of("Cats purr.")]
    style, faults = without_bad_glosses(trees, Style(gloss="dog\ncat.PL purr"))
    assert [it.glosses for it in comparison_figure(trees, ["A", "B"], style).panels] == [(), ("cat.PL", "purr", "")]
    assert faults == ['The gloss has 1 entries, and the sentence has 2 words. The row for "Dogs bark." is left out.']
