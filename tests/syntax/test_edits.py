from ssud_core.syntax.edits import Edits
from ssud_core.syntax.provenance import Provenance


def test_edits_move_with_their_words_and_go_with_a_removed_one():
    edits = Edits(added=((0, "a"), (2, "b")), left_out=((1, "c"),), root=2, pinned=((2, 0), (2, 1)), gloss="x")
    assert edits.moved({1: 2, 2: 3}) == Edits(
        added=((3, "b"),), left_out=((2, "c"),), root=3, pinned=((3, 2),), gloss="x"
    )


def test_a_forbidden_edge_is_forbidden_both_ways():
    assert Edits(forbidden=((0, 2),)).constraints(directed=True).forbidden == ((0, 2), (2, 0))


def test_provenance_names_only_what_was_corrected():
    edits = Edits(words=(("Which", None), ("dogs", None), ("bark", "AUX")), typed=("Wich", "dogs", "bark", "!"))
    assert Provenance(edits=edits).record() == {"corrected": "Wich → Which; ! → ∅; bark as AUX"}
    assert Provenance(edits=Edits(typed=("Dogs",))).record() == {}
    assert Edits(words=(("a", "X"),) * 9).corrections_text() == "9 tags given"


def test_a_label_stays_with_its_word_and_goes_with_its_pin():
    edits = Edits().with_label(0, 1, "nsubj").with_head(0, 2)
    assert edits == Edits(pinned=((2, 0),), labels=((0, "nsubj"),))
    assert edits.with_head(0, 2) == edits
    assert edits.with_head(2, 0) == Edits(pinned=((0, 2),))
    assert edits.with_head(0, None) == Edits(root=0)
    assert edits.with_head(0, None).with_head(0, 1) == Edits(pinned=((1, 0),))
    assert edits.with_forbidden((0, 2)) == Edits(forbidden=((0, 2),))
    assert edits.with_forbidden((0, 2)).with_head(0, 2) == Edits(pinned=((2, 0),))


def test_releasing_keeps_corrected_spellings():
    edits = Edits(typed=("Wich", "dog")).with_tag(1, "VERB").with_head(0, 1)
    assert edits.words == (("Wich", None), ("dog", "VERB"))
    assert edits.released == edits.with_tag(1, None).without_head(0) == Edits()
    respelled = Edits(words=(("Which", "DET"), ("dog", None)), typed=("Wich", "dog"))
    assert respelled.released.words == (("Which", None), ("dog", None))
