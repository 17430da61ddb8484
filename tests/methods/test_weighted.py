"""The supervised read-out, on the sentences that linguists type."""

import itertools

import pytest
import torch

from benchmarks import labelled, splits
from ssud_core import Parser, Sentence, read_treebank
from ssud_core.io.fitted import read_fitted
from ssud_core.methods.statement import methods_sentence
from ssud_core.model.pair_network import expected_crossings
from tests.helpers import EXAMPLE, assert_valid, sentences_of

pytestmark = pytest.mark.slow

CONSTRUCTIONS = sentences_of("".join(labelled.to_conllu(labelled.TEST)))


@pytest.fixture(scope="module")
def weighted(private_cache):
    return Parser(method="weighted")


@pytest.fixture(scope="module")
def following(private_cache):
    return Parser(method="weighted", constrain=True)


def arc_of(tree, form):
    word = tree.sentence.forms.index(form)
    return tree.relations[word], tree.sentence.forms[tree.heads[word]]


def test_a_stranded_preposition_crosses(weighted):
    tree = weighted.parse("Who did you give the book to?")
    assert tree.heads == (3, 3, 3, None, 5, 3, 0, 3)
    assert tree.relations == ("obl", "aux", "nsubj", "root", "det", "obj", "case", "punct")
    assert "over all trees" in methods_sentence(tree.provenance)


def test_a_sentence_gets_the_same_scores_alone_and_among_longer_ones():
    parser, texts = Parser(method="weighted", cache=False), [gold.text for gold in CONSTRUCTIONS[::20]]
    for text, among in zip(texts, parser.parse_many(texts), strict=True):
        assert among.scores == pytest.approx(parser.parse(text).scores, abs=1e-2)


def test_the_full_stop_changes_nothing(weighted):
    stated = [gold.forms for gold in CONSTRUCTIONS[::4] if gold.forms[-1] == "."]
    trees = list(weighted.parse_many([*stated, *(forms[:-1] for forms in stated)]))
    for stopped, bare in zip(trees, trees[len(stated) :], strict=False):
        assert (bare.heads, bare.relations) == (stopped.heads[:-1], stopped.relations[:-1])
        assert bare.sentence.tags == stopped.sentence.tags[:-1]
        assert bare.probability == pytest.approx(stopped.probability, abs=1e-3)


@pytest.mark.parametrize("method", ["weighted", "guided"])
@pytest.mark.parametrize(
    ("lang", "texts"),
    [
        ("en", [gold.text for gold in CONSTRUCTIONS[::4]]),
        ("nl", ["Het boek werd door haar moeder aan de man gegeven, die (zegt men) zich schaamde."]),
        ("pl", ["Książka, którą Jan kupił, została wczoraj przeczytana przez jego matkę."]),
    ],
)
def test_trees_are_valid_in_their_language(method, lang, texts):
    trees = Parser(method=method, lang=lang).parse_many(texts, k=0 if method == "guided" else None)
    assert_valid("".join(tree.to_conllu() for tree in trees), lang)


def test_a_gap_with_no_index_gets_a_note(following):
    assert "gap with no index" in following.parse("When did Mary say __ that John left?").sentence.notes[0]


@pytest.mark.parametrize("tags", [[None, None, "VERB", None, None, None], "DET ADJ VERB DET NOUN PUNCT".split()])
def test_a_given_tag_is_used_and_kept(weighted, tags):
    tree = weighted.parse(Sentence.from_words("The old man the boats .".split(), tags))
    assert tree.heads == (1, 2, None, 4, 2, 2)
    assert tree.relations == ("det", "nsubj", "root", "det", "obj", "punct")
    assert (tree.sentence.tags[2], tree.settings["tags"]) == ("VERB", "from the input")
    assert "typical words of that tag" in " ".join(tree.sentence.notes)


@pytest.mark.parametrize(("tag", "her"), [("NOUN", ("nmod:poss", "duck")), ("VERB", ("obj", "saw"))])
def test_a_given_tag_chooses_between_readings(weighted, tag, her):
    assert arc_of(weighted.parse(Sentence.from_words("I saw her duck".split(), [None, None, None, tag])), "her") == her


@pytest.mark.parametrize(
    ("text", "filler", "arc"),
    [
        ("What_i did Mary say that John bought t_i?", "What", ("obj", "bought")),
        ("When_i did Mary say t_i that John left?", "When", ("advmod", "say")),
        ("When_i did Mary say that John left t_i?", "When", ("advmod", "left")),
        ("Who_i did you want t_i to visit?", "Who", ("obj", "want")),
        ("Who_i did you want to visit t_i?", "Who", ("obj", "visit")),
        ("Who_i was arrested t_i?", "Who", ("nsubj:pass", "arrested")),
        ("Who_i t_i was arrested t_i?", "Who", ("nsubj:pass", "arrested")),
        ("Who_i does Mary think t_i seems t_i to like Bill?", "Who", ("nsubj", "seems")),
        ("Who_i did John see [NP a picture of t_i]?", "of", ("case", "Who")),
        ("*What_i did John eat beans and t_i?", "What", ("dep", "beans")),
        ("What_i did you buy t_i last week?", "What", ("obj", "buy")),
        ("Which old book_i did you say [CP t_i that he wanted to read t_i]?", "book", ("obj", "read")),
        ("[Which paper]_i did you file t_i without reading t_i?", "paper", ("obj", "file")),
        ("Who_i did you give the book to t_i?", "to", ("case", "Who")),
        ("Who_i does his_i mother love t_i?", "Who", ("obj", "love")),
        ("A man t_i arrived [who was wearing a hat]_i.", "wearing", ("acl:relcl", "man")),
    ],
)
def test_a_trace_decides_its_fillers_arc(following, text, filler, arc):
    tree = following.parse(text)
    assert arc_of(tree, filler) == arc
    assert f"{filler} ({tree.sentence.forms.index(filler) + 1}) as {arc[0]} of" in tree.settings["constraints"]
    assert_valid(tree.to_conllu(), "en")


def test_guided_follows_a_trace_in_a_parse_and_in_an_analysis():
    parser, text = Parser(method="guided", constrain=True), "What_i did Mary say that John bought t_i?"
    analysis = parser.analyze(text, k=0)
    for tree in (parser.parse(text, k=0), analysis.tree()):
        assert (arc_of(tree, "What"), tree.root) == (("obj", "bought"), 3)
    assert "constraints" not in analysis.tree(heads=[(8, 10)]).settings


def test_a_pin_overrules_a_trace(following):
    tree = following.parse("When_i did Mary say that John left t_i?").constrained(require=[(3, 0)])
    assert (tree.heads[0], tree.settings["constraints"]) == (3, "required: say (4) as the head of When (1)")
    assert "was not kept" in " ".join(tree.sentence.notes)


def test_no_reading_has_a_mark_as_a_head(weighted):
    assert [tree.heads[:2] for tree in weighted.parse("Dogs bark.").alternatives(5)] == [(1, None), (None, 0)]


def test_a_fit_keeps_its_own_labels_and_learns_tags_that_the_treebank_lacks(ssud, tiny, tmp_path):
    rows = ["1\tDogs\t_\t_\t_\t_\t2\tsubj", "2\tbark\t_\t_\t_\t_\t0\troot", "3\t.\t_\t_\t_\t_\t2\tpunct"]
    (tmp_path / "trees.conllu").write_text("".join(f"{row}\t_\t_\n" for row in rows))
    path = tmp_path / "mine.npz"
    assert ssud("fit", "weighted", tmp_path / "trees.conllu", "--model", tiny, "--lang", "xx", "-o", path).status == 0
    tree = Parser(tiny, method="weighted", weights=path, lang="ga").parse("Dogs bark.")
    assert (tree.relations, tree.sentence.tags[::2]) == (("dep:subj", "root", "punct"), ["NOUN", "PUNCT"])


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("John_i seems t_i to be happy.", "UD leaves in place"),
        ("There_i seems t_i to be a problem.", "UD leaves in place"),
        ("John_i was arrested t_i.", "UD leaves in place"),
        ("I liked the book_i that Mary wrote t_i.", "has no filler"),
        ("What_j did you see t_i?", "has no filler"),
    ],
)
def test_a_trace_that_ud_has_no_use_for_says_so(weighted, following, text, note):
    tree, plain = following.parse(text), weighted.parse(text)
    assert (tree.heads, tree.relations) == (plain.heads, plain.relations)
    assert note in " ".join(tree.sentence.notes)
    assert "traces were set aside" in " ".join(plain.sentence.notes)


@pytest.mark.parametrize(("reads", "said"), [("attention", "attention alone"), ("states", "hidden states alone")])
def test_a_fit_reads_only_what_it_is_told_to(ssud, tiny, tmp_path, reads, said):
    path = tmp_path / "mine.npz"
    assert ssud("fit", "weighted", EXAMPLE, "--model", tiny, "--reads", reads, "--limit", 2, "-o", path).status == 0
    gold = next(iter(read_treebank(EXAMPLE)))
    tree = Parser(tiny, method="weighted", weights=path).parse(gold.forms)
    assert [str(0 if head is None else head + 1) for head in tree.heads] == [word.head for word in gold.words]
    assert f"frozen model's {said}." in methods_sentence(tree.provenance)
    assert read_fitted(path, "weighted").format == 2
    assert "does not apply" in ssud("fit", "tuned", EXAMPLE, "--reads", reads).complaint


def test_expected_crossings_by_their_definition():
    chances = torch.rand(1, 6, 6, generator=torch.Generator().manual_seed(0)).softmax(-1)
    found = expected_crossings(chances)[0]
    for low, high in itertools.combinations(range(6), 2):
        between, outside = range(low + 1, high), [*range(low), *range(high + 1, 6)]
        roots = sum(chances[0, word, word] for word in between)
        arcs = sum(chances[0, word, other] + chances[0, other, word] for word in between for other in outside)
        assert found[low, high] == found[high, low] == pytest.approx(float(roots + arcs), abs=1e-5)


def test_the_constructions_are_valid_and_none_is_fitted_on():
    fitted = "".join(f"{block}\n\n" for block in splits.constructions())
    assert_valid("".join([*labelled.to_conllu(labelled.TEST), fitted]), "en")
    assert not {gold.text for gold in CONSTRUCTIONS} & {sentence.text for sentence in sentences_of(fitted)}
