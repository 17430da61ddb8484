import unicodedata
from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from ssud_core import Sentence, SSUDError
from ssud_core.base.settings import OPTIONS
from ssud_core.io.sentences import with_unique_ids
from ssud_core.io.text import read_text
from ssud_core.metrics.alignment import align
from ssud_core.sentence import UPOS, Range, Word
from ssud_core.syntax.plain_tree import from_heads
from ssud_core.tree import Tree
from ssud_core.ui.link import from_query, to_query
from ssud_core.ui.view import View
from tests.helpers import assert_valid, sentences_of, svg_words, tree_of

AWKWARD = [*"*?#%_()[]{}/.!\"'’<>&\\ \t\n\u200b\u200d\u0301\u00a0\u2028", "t_i", "[CP ", "(1) ", "e", "I.", "the", " "]
TEXT = st.lists(st.sampled_from(AWKWARD) | st.characters(), max_size=25).map("".join)
CELL = st.text(st.characters(categories=["L", "N", "P", "S"], exclude_characters="|"), min_size=1, max_size=6).map(
    lambda text: unicodedata.normalize("NFC", text)
)


def test_any_text_gives_valid_conllu_or_a_clear_refusal(parser):
    sentences = []

    @settings(max_examples=600)
    @given(TEXT)
    def read(text):
        try:
            sentences.extend(read_text(text))
        except SSUDError as error:
            assert len(str(error).splitlines()) == 1

    read()
    sentences = list(with_unique_ids(sentences))
    assert len(sentences) > 400
    trees = [tree_of(sentence) for sentence in sentences[40:]] + [parser.parse(s, k=0) for s in sentences[:40]]
    assert_valid("".join(tree.to_conllu() for tree in trees))
    for tree in trees:
        assert len(svg_words(tree.to_svg())) == len(tree.sentence)


@st.composite
def trees(draw):
    size = draw(st.integers(2, 7))
    words = [
        Word(draw(CELL), draw(st.sampled_from(UPOS)), draw(CELL), draw(CELL), misc=f"Note={draw(CELL)}")
        for _ in range(size)
    ]
    order = draw(st.permutations(range(size)))
    heads = [None] * size
    for index in range(1, size):
        heads[order[index]] = order[draw(st.integers(0, index - 1))]
    ranges = (Range(0, 1, ("1-2", draw(CELL), *"________")),) * draw(st.integers(0, 1))
    comments = tuple(f"# {text}" for text in draw(st.lists(CELL, max_size=3)))
    edges, root = from_heads(heads)
    return Tree(sentence=Sentence(tuple(words), "s1", comments, ranges), edges=edges, root=root), heads


@given(trees())
def test_conllu_round_trips(drawn):
    tree, heads = drawn
    [back] = sentences_of(tree.to_conllu())
    assert [int(word.head) - 1 if word.head != "0" else None for word in back.words] == heads
    assert tuple(replace(word, head="_", deprel="_") for word in back.words) == tree.sentence.words
    comments = tuple(comment for comment in back.comments if not comment.startswith("# ssud_"))
    assert (back.ranges, comments[:-2]) == (tree.sentence.ranges, tree.sentence.comments)
    assert replace(tree, sentence=back).to_conllu() == tree.to_conllu()


@given(st.lists(st.lists(st.sampled_from("abcd"), min_size=1, max_size=6), min_size=2, max_size=4))
def test_alignment_keeps_every_word_once_and_in_order(sentences):
    columns = align(sentences)
    for number, words in enumerate(sentences):
        assert [column[number] for column in columns if column[number] is not None] == list(range(len(words)))


JSON = st.recursive(
    st.sampled_from(["1", "-1", "null", "true", '"k"', '"x"', "1e99", "{}"]),
    lambda inner: st.lists(inner, max_size=3).map(lambda parts: f"[{','.join(parts)}]"),
)


@settings(max_examples=300)
@given(
    st.dictionaries(
        st.sampled_from([*View.__annotations__, *OPTIONS, "root", "words", "added", "settings", "other"]), JSON | TEXT
    )
)
def test_any_address_gives_a_view_that_its_own_address_restores(query):
    view, _ = from_query(query)
    assert from_query(to_query(view)) == (view, None)
