"""Quick checks against the paper's data. benchmarks/reproduce.py does the whole of it."""

import json

import pytest

from ssud_core import Parser, read_treebank, score

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def sample(treebanks):
    published = (treebanks / "paper" / "en_pud-200-published-trees.jsonl").read_text().splitlines()
    return list(
        zip(read_treebank(treebanks / "paper" / "en_pud-200-ud.conllu"), map(json.loads, published), strict=True)
    )


def share_as_published(parser, pairs, k, name):
    trees = [(parser.parse(sentence, k=k), theirs[name]) for sentence, theirs in pairs]
    same = sum([left + 1, right + 1] in edges for tree, edges in trees for left, right in tree.edges)
    return same / sum(len(edges) for _, edges in trees)


def test_target_only_trees_are_the_authors(parser, sample):
    assert share_as_published(parser, sample[:50], 0, "target_only") >= 0.99


def test_ssud_trees_are_nearer_the_authors_than_target_only_ones_are(parser, sample):
    short = [pair for pair in sample if len(pair[0]) <= 13][:12]
    assert share_as_published(parser, short, 10, "ssud") >= 0.9 > share_as_published(parser, short, 0, "ssud")


def test_the_built_in_tagger(parser, sample):
    guesses = parser._pipeline.roles.tagger.load().tag([sentence.readings for sentence, _ in sample])
    right = [
        a == b
        for (sentence, _), tags in zip(sample, guesses, strict=True)
        for a, b in zip(sentence.tags, tags, strict=True)
    ]
    assert sum(right) / len(right) >= 0.955


@pytest.mark.parametrize(("scheme", "uuas"), [("ud", 42.0), ("sud", 57.9)])
def test_the_chain_baseline(treebanks, scheme, uuas):
    sentences = read_treebank(treebanks / "paper" / f"en_pud-{scheme}-test.conllu")
    assert round(score(Parser(method="chain").parse_many(sentences))["uuas"], 1) == uuas


def test_the_papers_agreement_files(ssud, treebanks):
    files = [treebanks / "paper" / f"{kind}_rel_sampled.conllx" for kind in ("obj", "subj")]
    results = json.loads(ssud("agreement", *files, "--k", 0, "--limit", 100, "--json").out)["results"]
    assert [result["recall"]["rate"] for result in results] == [80, 52, 5, 0]
