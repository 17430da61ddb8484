"""Whatever a public function is given, it works or raises SSUDError."""

import inspect
import itertools
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ssud_core import Parser, Sentence, SSUDError, read_treebank, score
from tests.helpers import EXAMPLE, assert_valid

TEXT = "Old owls hunt mice."
ODD = [
    None, True, 0, 1, 2, -1, 10**30, 1.0, 1.5, float("nan"), float("inf"), 1j, np.int64(1), np.float32(2), np.True_,
    np.array(1), np.arange(3), np.array([[1, 2]]), np.array(["Owls", "hunt"]), "", " ", "1", "owls", "a\0", TEXT,
    b"owls", Path("absent"), [], [1], (0, 1), (1, 99), [(1, 2)], [(1, 2, 3)], [[]], [None], ["Owls", 2], [["Owls"]],
    ["NOUN"], {"a": 1}, {1}, range(1, 3), object(), print, Sentence.from_words(["Owls", "hunt"]),
]  # fmt: skip


@pytest.fixture(scope="module")
def calls(tiny):
    """Each public function, with arguments that work."""
    parser, chain = Parser(tiny, tagger="none"), Parser(method="chain")
    analysis = parser.analyze(TEXT, k=2)
    tree = analysis.tree()
    return [
        (Parser, {"method": "chain"}),
        (Parser, {"model": tiny}),
        (parser.analyze, {"sentence": TEXT, "k": 1}),
        (parser.parse, {"sentence": TEXT, "k": 1}),
        (parser.surprisal, {"sentence": TEXT}),
        (parser.phrases, {"sentence": TEXT, "span": (0, 1)}),
        (parser.replacements, {"sentence": TEXT, "span": (0, 1)}),
        (parser.fillers, {"sentence": TEXT, "position": 0}),
        (parser.frames, {"frames": ["_ hunt.", "_ sleep."], "words": ["owls"]}),
        (parser.phrases(TEXT).rank, {"span": (0, 1)}),
        (chain.parse_many, {"sentences": [TEXT]}),
        (parser.add_substitute, {"analysis": analysis, "position": 1, "word": "cats"}),
        (analysis.tree, {}),
        (analysis.scores, {}),
        (analysis.movers, {"edge": (0, 1)}),
        (analysis.without, {"position": 1, "word": analysis.substitutions[1].accepted[0].word}),
        (tree.alternatives, {"count": 2}),
        (tree.constrained, {}),
        (tree.distance, {"one": 0, "other": 1}),
        (Sentence.from_words, {"forms": ["Owls"]}),
        (read_treebank, {"path": EXAMPLE}),
        (score, {"trees": list(chain.parse_many(read_treebank(EXAMPLE)))}),
    ]


def attempt(function, arguments):
    try:
        result = function(**arguments)
        list(result) if inspect.isgenerator(result) else None
    except SSUDError as error:
        assert len(str(error).splitlines()) == 1


def test_each_argument_with_each_odd_value(calls):
    for function, sound in calls:
        for name, value in itertools.product(inspect.signature(function).parameters, ODD):
            attempt(function, {**sound, name: value})


@settings(max_examples=200)
@given(st.data())
def test_several_odd_values_at_once(calls, data):
    function, sound = calls[data.draw(st.integers(0, len(calls) - 1))]
    names = st.sampled_from(list(inspect.signature(function).parameters))
    attempt(function, sound | data.draw(st.dictionaries(names, st.sampled_from(ODD), min_size=1, max_size=3)))


def test_numbers_from_numpy_and_from_tables_are_the_plain_ones(tiny):
    parser = Parser(tiny, tagger="none")
    expected = parser.parse(TEXT, k=1, layer=2, root=1)
    for one, two in ((np.int64(1), np.int32(2)), (1.0, 2.0)):
        assert parser.parse(TEXT, k=one, layer=two, root=one).to_json() == expected.to_json()
        assert_valid(parser.analyze(TEXT, k=one).tree(heads=np.array([[two, one]]), root=one).to_conllu())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Sentence.from_words("The dog"), 'list of words.*not the text "The dog"'),
        (lambda: Sentence("The dog"), "use Sentence.from_words"),
        (lambda: Parser(method="chain").parse(TEXT, root=1.5), "root must be a whole number, not 1.5"),
        (lambda: Parser(fast="no"), "fast must be True or False"),
        (lambda: Parser(method="chain").parse_many(EXAMPLE), r"read_treebank\(path\)"),
        (
            lambda: score(Parser(method="chain").parse(next(read_treebank(EXAMPLE))), read_treebank(EXAMPLE)),
            "more gold",
        ),
    ],
)
def test_a_likely_mistake_is_named(call, message):
    with pytest.raises(SSUDError, match=message):
        call()


def test_an_open_file_is_read_past_its_blank_lines(tmp_path):
    (tmp_path / "text.txt").write_text("\ufeff\nOwls hunt.\n\n \nDogs bark.\n", encoding="utf-8")
    parser = Parser(method="chain")
    with (tmp_path / "text.txt").open(encoding="utf-8") as text, EXAMPLE.open() as treebank:
        assert [tree.sentence.text for tree in parser.parse_many(text)] == ["Owls hunt.", "Dogs bark."]
        with pytest.raises(SSUDError, match="read_treebank"):
            parser.parse_many(treebank)


@pytest.mark.parametrize("given", [str, Path])
def test_the_cache_can_be_a_folder(tiny, tmp_path, given):
    Parser(tiny, tagger="none", cache=given(tmp_path / "mine")).parse(TEXT, k=0)
    assert list((tmp_path / "mine").glob("*.npz"))
