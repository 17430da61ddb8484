"""Spans, rewritten sentences and bracketings, with no model."""

import itertools
import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ssud_core import Sentence, SSUDError
from ssud_core.decoding.nesting import best_nesting
from ssud_core.drawing.forest import to_forest
from ssud_core.io.text import read_text
from ssud_core.io.typed.brackets import brackets_as_notation, without_bracket_notation
from ssud_core.io.typed.chains import gaps_in
from ssud_core.syntax.bracketing import Bracketing
from ssud_core.syntax.fillers import with_slot
from ssud_core.syntax.plain_tree import PlainTree, from_heads
from ssud_core.syntax.rewriting import NOTHING, Rewriting, outer_edges
from ssud_core.syntax.span_verdicts import verdict_on
from ssud_core.syntax.spans import checked_span, crosses, span_text, subtrees, typed_spans
from ssud_core.syntax.written import spelt_out
from tests.helpers import compiled


def typed(text):
    return read_text(text)[0]


def directed(text, heads, labels=None):
    edges, root = from_heads(heads)
    labels = tuple(labels.split()) if labels else ("dep",) * len(heads)
    return PlainTree(sentence=typed(text), edges=edges, root=root, labels=labels)


SAW = directed("She saw the old man, twice.", [1, None, 4, 4, 1, 6, 1, 1], "nsubj root det amod obj punct advmod punct")


def test_subtrees_leave_out_punctuation_and_broken_stretches():
    assert subtrees(SAW) == {(0, 0): 0, (0, 6): 1, (2, 2): 2, (3, 3): 3, (2, 4): 4, (6, 6): 6}
    extraposed = directed("A man came who sang", [1, 2, None, 4, 1])
    assert 1 not in subtrees(extraposed).values()
    assert verdict_on(extraposed, (0, 1)) == "is the subtree of “man” less its dep"
    assert verdict_on(extraposed, (0, 2)) == "cuts across the subtree of “man”, which has a gap in it"


@pytest.mark.parametrize(
    ("span", "said"),
    [
        ((2, 4), "is a subtree (obj)"),
        ((1, 2), "cuts across the subtree “the old man”"),
        ((1, 4), "is the subtree of “saw” less its nsubj and advmod"),
        ((1, 6), "is the subtree of “saw” less its nsubj, as a verb phrase is"),
        ((2, 6), "is no unit: its parts depend separately on words outside it"),
    ],
)
def test_what_a_tree_makes_of_a_span(span, said):
    tagged = SAW.sentence.with_tags(["PRON", "VERB", "DET", "ADJ", "NOUN", "PUNCT", "ADV", "PUNCT"])
    assert verdict_on(replace(SAW, sentence=tagged), span) == said


def test_right_to_left_words_are_isolated_in_a_verdict():
    assert "\u2068את הספר\u2069" in verdict_on(directed("קרא את הספר", [None, 2, 0]), (0, 1))


def test_a_span_loses_the_punctuation_at_its_ends_and_must_hold_a_word():
    assert checked_span(SAW.sentence, 5, 7) == (6, 6)
    for span, why in (((5, 5), "only punctuation"), ((2, 8), "within the sentence's 8"), ((3, 2), "cannot come after")):
        with pytest.raises(SSUDError, match=why):
            checked_span(SAW.sentence, *span)


@pytest.mark.parametrize("text", ["She saw [the [old] man] today.", "(1) She saw [NP the [AP old] man]_i today."])
def test_typed_brackets_mark_spans_and_reach_no_model(text):
    sentence = brackets_as_notation(typed(text))
    outer, inner = typed_spans(sentence)
    assert (sentence.text, outer, inner) == ("She saw the old man today.", (2, 4), (3, 3))
    assert "[" in sentence.words[2].shown
    assert not {"[", "]", "N"} & set("".join(word.shown for word in without_bracket_notation(sentence).words))
    assert [span_text(sentence, span) for span in (outer, inner)] == ["the old man", "old"]
    assert Rewriting(sentence, inner, "very tall").read.text == "She saw the very tall man today."
    assert Rewriting(sentence, outer, NOTHING).text == "She saw today."


@pytest.mark.parametrize(
    ("text", "span", "words", "new", "read"),
    [
        ("The kids run", (0, 1), "they", "They run", "They run."),
        ("the kids run?", (0, 1), "they", "they run?", "they run?"),
        ("I don't like it.", (2, 3), "want", "I do want it.", "I do want it."),
        ("“The kids run.”", (1, 2), "they", "“They run.”", '"They run.".'),
        ("At dawn, she left.", (0, 1), NOTHING, "She left.", "She left."),
        ("She left, at dawn.", (3, 4), NOTHING, "She left.", "She left."),
        ("Dogs bark", (0, 1), NOTHING, "", "."),
    ],
)
def test_the_new_sentence(text, span, words, new, read):
    rewriting = Rewriting(typed(text), span, words)
    assert (rewriting.text, rewriting.read.text) == (new, read)


def test_edges_outside_a_span_are_compared_with_the_span_as_one_word():
    new, positions = Rewriting(SAW.sentence, (2, 4), "that one").as_sentence(["that", "one"])
    assert (new.text, positions) == ("She saw that one , twice .", [0, 1, 2, 2, 5, 6, 7])
    before = outer_edges(SAW, list(range(8)), (2, 4))
    assert len(before) == 3
    assert outer_edges(directed(new.text, [1, None, 3, 1, 5, 1, 1]), positions, (2, 4)) == before
    assert len(outer_edges(directed(new.text, [1, None, 3, 1, 5, 3, 1]), positions, (2, 4)) & before) == 2


@pytest.mark.parametrize(
    ("text", "gaps"), [("_ runs.", [0]), ("The __ dog _.", [1, 2]), ("Who_i did you see t_i?", [4]), ("a_b runs", [])]
)
def test_typed_gaps(text, gaps):
    assert gaps_in(typed(text)) == gaps


@given(st.lists(st.integers(-5, 5), min_size=10, max_size=10))
def test_the_best_nesting_is_that_of_all_sets_of_spans(values):
    words = [0, 1, 3, 4, 7]
    gains = dict(zip(itertools.combinations(words, 2), values, strict=True))

    def nests(spans):
        return not any(crosses(*pair) for pair in itertools.combinations(spans, 2))

    sets = (spans for size in range(5) for spans in itertools.combinations(gains, size) if nests(spans))
    found = best_nesting(words, gains)
    assert nests(found)
    assert sum(map(gains.get, found)) == max(sum(map(gains.get, spans)) for spans in sets)


def test_labelled_brackets():
    assert Bracketing.of_tree(SAW, "").text == "[S She saw [obj the old man] , twice .]"
    odd = Bracketing(Sentence.from_words(["a", "b]", "c"]), {(0, 1): "X", (0, 2): "Y"}, "")
    assert odd.text == "[S [Y [X a b-RSB-] c]]"


@pytest.mark.slow
@pytest.mark.parametrize(("word", "engine"), [("a,b=c", "pdflatex"), ("кошка", "xelatex")])
def test_forest_compiles_and_keeps_text_as_text(tmp_path, word, engine):
    forms = [word, "50%", "[x]", r"\input", "&"]
    tex = to_forest([Bracketing(Sentence.from_words(forms), {(0, 1): "acl:relcl"}, "From $5_a.")])
    assert {*forms, "acl:relcl", "S", "$5_a."} <= set(re.split(r"\s+", compiled(tex, tmp_path, engine)))


@pytest.mark.parametrize(
    ("position", "is_gap", "text"),
    [(0, False, "_'s well-fed dog."), (0, True, "_ Al's well-fed dog."), (6, True, "Al's well-fed dog _.")],
)
def test_a_slot_keeps_the_sentences_own_spaces(position, is_gap, text):
    sentence = typed("Al's well-fed dog.")
    assert with_slot(spelt_out(sentence), position, is_gap).text == text
