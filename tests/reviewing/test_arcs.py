import numpy as np
import pytest

from ssud_core.io.sentences import read_source
from ssud_core.io.source import Source
from ssud_core.metrics.intervals import clustered_mean, clustered_rate, wilson
from ssud_core.reviewing import arcs
from ssud_core.reviewing.arcs import ArcFilter
from ssud_core.reviewing.draft import Draft, FileTrees
from ssud_core.reviewing.store import Store, create_store
from tests.helpers import sentences_of
from tests.reviewing.drafts import ABOUT, parsed

SENTENCES = [
    "Who PRON 4 obl | did AUX 4 aux | you PRON 4 nsubj | talk VERB 0 root | to ADP 1 case | ? PUNCT 4 punct",
    "Dogs NOUN 5 nsubj:pass | , PUNCT 3 punct | sadly ADV 5 advmod | get AUX 5 aux:pass | bitten VERB 0 root",
    "Says VERB 0 root | WHO PRON 1 nsubj",
]


@pytest.fixture
def table(store):
    drafts = []
    for number, sentence in enumerate(SENTENCES):
        rows = enumerate(map(str.split, sentence.split("|")), 1)
        conllu = "".join("{}\t{}\t_\t{}\t_\t_\t{}\t{}\t_\t_\n".format(n, *row) for n, row in rows)
        drafts.append(Draft.of(sentences_of(conllu)[0], FileTrees.TO_CHECK if number == 2 else FileTrees.CHECKED))
    return arcs.arcs_in(Store(create_store(ABOUT, drafts)))


@pytest.mark.parametrize(
    ("wanted", "forms"),
    [
        ({"labels": ["nsubj"]}, "you Dogs WHO"),
        ({"labels": ["nsubj:pass", "case"]}, "to Dogs"),
        ({"forms": ["who"]}, "Who WHO"),
        ({"head_forms": ["who"]}, "to"),
        ({"tags": ["AUX"], "head_tags": ["VERB"], "longest": 1}, "get"),
        ({"direction": "head first", "status": "checked"}, "to ?"),
        ({"shortest": 3}, "Who to Dogs"),
        ({"crossing": True}, "to"),
        ({"labels": ["root"], "status": "unchecked"}, "Says"),
        ({"labels": ["obj"], "forms": ["x"], "shortest": 1}, ""),
    ],
)
def test_each_filter(table, wanted, forms):
    assert ArcFilter(**wanted).matching(table).form.tolist() == forms.split()


def test_order_and_length_are_counted_apart_for_checked_trees_and_without_punctuation(table):
    between = arcs.between_words(table)
    order, length = arcs.head_first(between), arcs.mean_length(between)
    assert (order["nsubj", "checked"][:2], order["nsubj", "unchecked"]) == ((2, 0), (1, 100, (None, None)))
    assert length["nsubj", "checked"][:2] == (2, 2)
    assert ("punct", "checked") not in order
    assert arcs.length_shares(between)[3, "checked"][:2] == (7, pytest.approx(100 * 2 / 7))
    root = arcs.records_of(table)[3]
    assert (root["sentence"], root["form"], root["head_position"], root["length"]) == (1, "talk", 0, None)


def test_the_table_follows_a_change(store):
    assert set(arcs.arcs_in(store).status) == {"unchecked"}
    store.change(1, store.drafts[1], store.drafts[1].accepted())
    found = arcs.arcs_in(store)
    assert set(found[found.status == "checked"].sentence) == {2}
    assert found.probability.between(0, 1).all()


def test_intervals_cover_the_truth_though_the_arcs_of_a_sentence_are_alike():
    generator, covered = np.random.default_rng(0), np.zeros(3)
    for _ in range(400):
        counts = generator.integers(1, 10, 40).astype(float)
        hits = generator.binomial(counts.astype(int), generator.beta(0.3, 0.7, 40)).astype(float)
        sums = counts + generator.poisson(counts * generator.exponential(2, 40))
        intervals = clustered_rate(hits, counts), clustered_mean(sums, counts, 1), wilson(hits.sum(), counts.sum())
        covered += [low <= truth <= high for (low, high), truth in zip(intervals, (30, 3, 30), strict=True)]
    rate, mean, unclustered = covered / 400
    assert 0.92 < rate < 0.98
    assert 0.9 < mean < 0.98
    assert unclustered < 0.8


def test_punctuation_with_no_tag_is_not_counted(store):
    rows = [(1, "Dogs", 2, "nsubj"), (2, "bark", 0, "root"), (3, ".", 2, "punct")]
    [sentence] = sentences_of("".join("{}\t{}\t_\t_\t_\t_\t{}\t{}\t_\t_\n".format(*row) for row in rows))
    found = arcs.arcs_in(Store(create_store(ABOUT, [Draft.of(sentence, FileTrees.CHECKED)])))
    assert arcs.between_words(found).form.tolist() == ["Dogs"]


def test_a_judgement_is_shown_exported_and_can_be_filtered_out(store):
    typed = read_source(Source("a.txt", "(1) a. *Who left\nb. Dogs don’t bark\n(2) ??Cats bark".encode()))
    judged = Store(create_store(ABOUT, [parsed(Draft.read(Draft.of(each).text.encode())) for each in typed]))
    found = arcs.arcs_in(judged)
    assert [draft.shown.sentence.words[0].shown for draft in judged.drafts] == ["*Who", "Dogs", "??Cats"]
    assert ArcFilter(has_judgement=True).matching(found).judgement.tolist() == ["*", "*", "??", "??"]
    assert ArcFilter(has_judgement=False, forms=["n't"]).matching(found).form.tolist() == ["n’t"]


def test_a_mean_of_few_sentences_has_no_interval():
    assert clustered_mean(np.array([1.0, 3]), np.array([1.0, 2]), 1) == (None, None)
    assert clustered_mean(np.array([1.0, 1, 1, 1, 2]), np.ones(5), 1) == pytest.approx((1.012, 4.212), abs=0.001)
