import pytest

from ssud_core.io.text import read_text
from ssud_core.io.typed.chains import Chain, chains_in


@pytest.mark.parametrize(
    ("text", "gaps", "fillers"),
    [
        ("What_i did Mary say that John bought t_i?", [7], [(None, 0)]),
        ("Whoᵢ did you see t_{i} yesterday?", [4], [(None, 0)]),
        ("[Which book]_i did you read __i?", [5], [(0, 1)]),
        ("[DP_i Which book] did you read [t_i]?", [5], [(0, 1)]),
        ("[DP This man ]_i I saw [t]_i.", [4], [(0, 1)]),
        ("[[Whose book]_j cover]_i did you see ∅_i?", [6], [(0, 2)]),
        ("Who_i did you say [CP t_i that he_j saw [e]_i]?", [4, 7], [(None, 0)]),
        ("Who_i does his_i mother love e_i?", [5], [(None, 0), (None, 2)]),
        ("I wonder [who_i you saw t_i].", [5], [(None, 2)]),
        ("t_i left [the [old man]]_i.", [0], [(1, 3)]),
        ("the man Op_i I saw t_i left", [4], []),
    ],
)
def test_a_trace_and_its_filler_are_found(text, gaps, fillers):
    assert chains_in(read_text(text)[0]) == {"i": Chain(gaps, fillers)}


def test_a_trace_needs_no_space_in_chinese():
    assert chains_in(read_text("张三_i，我认识t_i。", lang="zh")[0]) == {"i": Chain([6], [(None, 1)])}


@pytest.mark.parametrize("text", ["John_i tried [PRO_i to go].", "John_i likes himself_i.", "What did you see t?"])
def test_an_index_alone_is_no_chain(text):
    assert chains_in(read_text(text)[0]) == {}
