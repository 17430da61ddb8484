"""How many passes a corpus costs, and how far it is read ahead."""

import itertools

import pytest

from ssud_core import Parser, Sentence, SSUDError
from ssud_core.io.bundles import Bundle
from ssud_core.running import corpus
from ssud_core.running.cache import Cache

pytestmark = pytest.mark.slow

TEXTS = ["Grumpy owls, sadly, hunt mice.", "Dogs bark.", "It rained on them all day.", "Wombats dig."]


@pytest.mark.parametrize(("method", "k"), [("weighted", None), ("guided", 0), ("ensembles", 0)])
def test_one_pass_gives_the_tags_and_the_trees_that_two_would(method, k, passes):
    parser = Parser(method=method, cache=False)
    parser.parse("Warm up.", k=k)
    passes.clear()
    trees = list(parser.parse_many(TEXTS, k=k))
    assert sum(map(len, passes)) == len(TEXTS)
    if method == "weighted":  # which makes its own tags
        return
    for tree in trees:
        [tagged] = parser._pipeline.roles.tagger.tagged([Sentence.from_words(tree.sentence.forms)])
        alone = parser.parse(tagged, k=k)
        assert (tree.sentence.tags, tree.heads) == (tagged.tags, alone.heads)
        assert tree.scores == pytest.approx(alone.scores, abs=5e-3)


def numbered(read):
    for number in itertools.count():
        read.append(number)
        yield ["Owls", "hunt", str(number)]


def test_an_endless_stream_is_batched_and_never_read_far_ahead(tiny, passes):
    read = []
    for given, tree in zip(
        range(20), Parser(tiny, tagger="none", cache=False).parse_many(numbered(read), k=0), strict=False
    ):
        assert tree.sentence.forms[-1] == str(given)
        assert len(read) <= 2 * given + 1
    assert list(map(len, passes)) == [1, 2, 4, 8, 16]


def test_a_slow_source_is_not_waited_for(tiny, passes, monkeypatch):
    monkeypatch.setattr(corpus, "_PATIENCE", -1)
    list(itertools.islice(Parser(tiny, tagger="none", cache=False).parse_many(numbered([]), k=0), 4))
    assert list(map(len, passes)) == [1, 1, 1, 1]


@pytest.mark.parametrize("bad", [[], ["owls"] * 121])
def test_the_trees_before_a_bad_sentence_are_given(tiny, bad):
    trees = Parser(tiny, tagger="none").parse_many([*TEXTS, bad, "Never given."], k=0)
    assert [next(trees).sentence.text for _ in TEXTS] == TEXTS
    with pytest.raises(SSUDError, match="word"):
        next(trees)


def test_equation_and_tuned_share_their_attention(passes, tmp_path, monkeypatch):
    monkeypatch.setenv("SSUD_CACHE_DIR", str(tmp_path))
    expected = Parser(recipe="equation", cache=False).parse("Dogs bark.", k=2, layer=5)
    Parser(recipe="tuned").parse("Dogs bark.", k=2)
    passes.clear()
    shared = Parser(recipe="equation").parse("Dogs bark.", k=2, layer=5)
    assert (shared.sentence, shared.settings, shared.substitutes) == (
        expected.sentence,
        expected.settings,
        expected.substitutes,
    )
    assert shared.scores == pytest.approx(expected.scores, abs=1e-5)
    assert Parser(recipe="equation").analyze("Dogs bark.", k=2).tree(layer=5).scores == shared.scores
    assert passes == []
    Parser(recipe="published").parse("Dogs bark.", k=2, layer=1)
    assert passes


def test_spare_entries_never_push_out_older_results(tmp_path):
    cache, bundle = Cache(tmp_path, max_bytes=5_000), Bundle({"text": "x" * 1_500}, {})
    cache.put("a" * 64, bundle)
    for digit in "0123":
        cache.put(digit * 64, bundle, spare=True)
    assert cache.get("a" * 64)
    assert len(list(tmp_path.iterdir())) == 2
