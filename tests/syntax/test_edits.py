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
