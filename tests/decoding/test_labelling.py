"""Labels, tags and punctuation make valid UD, whatever the scores."""

import itertools
import json
from importlib.resources import files

import numpy as np
import pytest

from ssud_core import Sentence, Tree
from ssud_core.decoding.distribution import TreeDistribution, TreeKind
from ssud_core.decoding.labelling import LabelScores
from ssud_core.decoding.pair_scores import PairScores
from ssud_core.io.fitted import SHIPPED, read_fitted
from ssud_core.readout.guided import DIRECTED_PROJECTIVE
from ssud_core.readout.guided_arcs import PossibleArcs
from ssud_core.readout.guided_labels import arc_labels
from ssud_core.sentence import RELATIONS, UPOS, Word
from ssud_core.syntax import ud_rules
from ssud_core.syntax.constraints import Constraints
from ssud_core.syntax.provenance import Provenance
from ssud_core.syntax.word_order import USUAL_ORDERS
from tests.helpers import assert_valid

NAMES = (*sorted(RELATIONS), "nsubj:outer", "nsubj:pass")
CROSSING = TreeKind(directed=True)


def random_sentence(generator, number):
    size = generator.integers(2, 14)
    tags = ["PUNCT" if generator.random() < 0.3 else generator.choice(UPOS) for _ in range(size)]
    tags[generator.integers(size)] = "VERB"
    words = [Word(generator.choice(list(",()“”")) if tag == "PUNCT" else "word", str(tag)) for tag in tags]
    return Sentence(tuple(words), id=str(number))


def scores_of(sentence, span, arcs, kind, labels):
    distribution = TreeDistribution(arcs, kind, 1.0)
    return PairScores(sentence=sentence, span=span, distribution=distribution, labels=labels, provenance=Provenance())


def test_random_scores_give_trees_that_the_validator_passes():
    generator, trees = np.random.default_rng(0), []
    favoured = np.isin(NAMES, ["nsubj", "obj", "obl", "case", "det", "aux", "fixed", "conj"])
    for number in range(300):
        sentence = random_sentence(generator, number)
        size, marks = len(sentence), np.array(sentence.tags) == "PUNCT"
        tags = np.where(marks[:, None] == (np.array(UPOS) == "PUNCT"), generator.normal(size=(size, len(UPOS))), -1e6)
        by_label = generator.normal(size=(size, size, len(NAMES))) + 2 * favoured
        labels = LabelScores(NAMES, by_label, tags if number % 2 else None)
        scores = scores_of(sentence, range(size), generator.normal(size=(size, size)) - 50 * marks, CROSSING, labels)
        trees += scores.ranked(Tree, 4)
    assert_valid("".join(tree.to_conllu() for tree in trees), "en")


@pytest.mark.parametrize("lang", ["en", "ja", "ps"])
def test_guided_labels_any_tree_validly(lang):
    generator, trees = np.random.default_rng(1), []
    for number in range(150):
        sentence = random_sentence(generator, number)
        labels = arc_labels(PossibleArcs(sentence, USUAL_ORDERS.get(lang, USUAL_ORDERS["de"])), lang)
        arcs = generator.normal(size=(len(sentence.content),) * 2)
        kind = CROSSING if number % 3 == 0 else DIRECTED_PROJECTIVE  # as when the user's own arcs cross
        trees.append(scores_of(sentence, sentence.content, arcs, kind, labels).best(Tree))
    assert_valid("".join(tree.to_conllu() for tree in trees), lang)


def is_allowed(heads, labels, tags):
    for word, (head, label, tag) in enumerate(zip(heads, labels, tags, strict=True)):
        own = [labels[other] for other, its in enumerate(heads) if its == word]
        if not ud_rules.suits_tag(label, tag) or (ud_rules.follows_its_head(label) and head > word):
            return False
        if sum(map(ud_rules.is_subject, own)) > 1 or sum(map(ud_rules.is_object, own)) > 1:
            return False
        if not all(ud_rules.may_govern(label, tag, other) for other in own):
            return False
    return True


@pytest.mark.parametrize("heads", [(-1, 0, 0, 0), (1, 3, 1, -1), (2, 0, -1, 2)])
def test_the_labelling_is_the_best_of_all_that_are_allowed(heads):
    names, tags = ("nsubj", "obj", "obl", "det", "conj", "dep"), ("NOUN", "DET")
    places = [UPOS.index(tag) for tag in tags]
    allowed = [
        (labels, chosen)
        for labels in itertools.product(*(["root"] if head < 0 else names for head in heads))
        for chosen in itertools.product(tags, repeat=len(heads))
        if is_allowed(heads, labels, chosen)
    ]
    for seed in range(10):
        generator, by_tag = np.random.default_rng(seed), np.full((4, len(UPOS)), -1e6)
        by_label, by_tag[:, places] = generator.normal(size=(4, 4, len(names))), generator.normal(size=(4, 2))

        def total(labelling, by_label=by_label, by_tag=by_tag):
            return sum(
                by_tag[word, UPOS.index(tag)] + (label != "root" and by_label[word, heads[word], names.index(label)])
                for word, (label, tag) in enumerate(zip(*labelling, strict=True))
            )

        labels, words = LabelScores(names, by_label, by_tag).best(np.array(heads), [Word("word")] * 4, {})
        assert (tuple(labels), tuple(word.upos for word in words)) == max(allowed, key=total)


def test_a_users_label_stands_and_the_others_give_way():
    sentence = Sentence((Word("Dogs", "NOUN"), Word("cats", "NOUN", head="3", deprel="nsubj"), Word("chase", "VERB")))
    labels = LabelScores(("nsubj", "obj"), np.broadcast_to([0.0, -9.0], (3, 3, 2)))
    scores = scores_of(sentence, range(3), np.array([[0, 0, 5.0]] * 3), CROSSING, labels)
    assert scores.constrained(Constraints(annotated=((2, 1),))).best(Tree).relations == ("obj", "nsubj", "root")


def test_a_mark_crosses_only_where_the_user_put_it():
    sentence = Sentence.from_words(["a", "b", ",", "c", "d"], ["NOUN", "NOUN", "PUNCT", "NOUN", "VERB"])
    arcs = np.zeros((5, 5))
    arcs[[0, 1, 2, 2, 3, 4], [4, 3, 0, 3, 4, 4]] = 9, 9, 9, 5, 9, 9
    scores = scores_of(sentence, range(5), arcs, CROSSING, LabelScores(("dep",), np.zeros((5, 5, 1))))
    assert scores.best(Tree).heads == (4, 3, 3, 4, None)
    assert scores.constrained(Constraints(forbidden=((3, 2),))).best(Tree).heads[2] == 1
    assert scores.constrained(Constraints(required=((0, 2),))).best(Tree).heads[2] == 0


def test_no_language_is_given_a_label_that_it_lacks():
    permitted = json.loads((files("udtools") / "data" / "deprels.json").read_bytes())["deprels"]
    for path in SHIPPED.glob("weighted-*.npz"):
        arrays = read_fitted(path, "weighted").arrays
        used = dict(zip(arrays["languages"].tolist(), arrays["labels_by_language"], strict=True))
        for lang, labels in permitted.items():
            subtypes = arrays["labels"][used[lang]].tolist() if lang in used else []
            given = {ud_rules.label_in(lang, label, subtypes) for label in arrays["labels"].tolist()} - {"goeswith"}
            assert given <= {label for label, facts in labels.items() if facts["permitted"]}, lang
