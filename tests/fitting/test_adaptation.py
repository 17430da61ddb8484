import re

import numpy as np
import pytest

from benchmarks import labelled
from ssud_core import Parser, read_treebank
from ssud_core.base.models import MULTILINGUAL_MODEL
from ssud_core.base.progress import silent
from ssud_core.base.settings import Settings
from ssud_core.errors import InputError
from ssud_core.fitting import further
from ssud_core.fitting.exercises import exercise_of, substituted
from ssud_core.io.fitted import read_fitted, shipped_path, weights_for
from ssud_core.metrics.held_out import HeldOutScores
from ssud_core.model.read_out import ReadOut
from ssud_core.reviewing import parsing
from ssud_core.reviewing.draft import Draft, FileTrees
from ssud_core.reviewing.store import Store, create_store
from ssud_core.running.pipeline import Pipeline
from ssud_core.sentence import Sentence
from tests.helpers import EXAMPLE, sentences_of
from tests.reviewing.drafts import ABOUT

pytestmark = pytest.mark.slow

# A convention of the user's own, with a label and a tag that the shipped weights would never give.
OWN = [
    re.sub(r"\tDET(\t\S+\t\S+\t\d+\t)det\t", r"\tPART\1dep:article\t", block)
    for block in labelled.to_conllu(labelled.TEST)
    if block.count("\tdet\t") > 1
]


def articles(sentences):
    return [(word.upos, word.deprel) for each in sentences for word in each.words if word.form.lower() == "the"]


def test_the_command_learns_a_convention_and_says_how_much(ssud, tmp_path):
    unchecked = [Draft.of(each).text for each in sentences_of("".join(OWN[25:28]))]
    (tmp_path / "own.conllu").write_text("".join([*OWN[:25], *unchecked]))
    ran = ssud("fit", "weighted", tmp_path / "own.conllu", "--adapt", "-o", tmp_path / "own.npz")
    before, after = (float(re.search(rf"{name} +([\d.]+)", ran.out)[1]) for name in ("before", "after"))
    assert "not yet checked in the review: 3 trees" in ran.err
    assert (ran.status, after > before + 10) == (0, True)
    tree = Parser(method="weighted", weights=tmp_path / "own.npz").parse("The badger dug a hole near the fence.")
    assert articles(sentences_of(tree.to_conllu())) == [("PART", "dep:article")] * 2
    assert "then adapted to 25 trees of own.conllu" in tree.settings["weights"]
    assert "held-out trees" in tree.settings["temperature"]


def test_weights_that_are_no_better_are_not_taken(ssud, tmp_path):
    own_parses = Parser(method="weighted").parse_many(each.untagged for each in read_treebank(EXAMPLE))
    (tmp_path / "same.conllu").write_text("".join(tree.to_conllu() for tree in own_parses))
    ran = ssud("fit", "weighted", tmp_path / "same.conllu", "--adapt", "-o", tmp_path / "same.npz")
    assert "The old weights are kept." in ran.out
    assert read_fitted(tmp_path / "same.npz", "weighted").digest == weights_for("weighted", Settings()).digest


def test_refusals(ssud, tiny, tmp_path):
    def complaint(*arguments):
        return ssud("fit", *arguments, "--adapt", "-o", tmp_path / "x.npz").complaint

    assert "at least 5 different sentences" in complaint("weighted", EXAMPLE, "--limit", 4)
    assert "fit it from nothing" in complaint("weighted", EXAMPLE, "--model", tiny)
    assert "does not apply" in complaint("weighted", EXAMPLE, "--reads", "states")
    assert "does not apply" in complaint("tagger", EXAMPLE)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("lang", ["de", "ga"])
def test_learning_starts_from_just_what_the_shipped_weights_do_in_the_language(lang):
    shipped = read_fitted(shipped_path("weighted", MULTILINGUAL_MODEL), "weighted").arrays
    model = Pipeline(Settings(lang=lang), None).roles.reader.load()
    sentence = Sentence.from_words("Der Hund hat die Katze gejagt".split(), [None, None, None, None, "VERB", None])
    old, new = (ReadOut(arrays, lang) for arrays in (shipped, further._for_one_language(shipped, lang)))
    assert old.labels == new.labels
    for one, other in zip(*(each.read(model, [sentence])[0] for each in (old, new)), strict=True):
        np.testing.assert_allclose(one, other, atol=1e-5)


def test_a_review_learns_from_what_is_checked_and_parses_only_the_rest_again():
    checked = [Draft.of(each, FileTrees.CHECKED) for each in sentences_of("".join(OWN[:25]))]
    rest = [Draft.of(each, FileTrees.SET_ASIDE) for each in sentences_of("".join(OWN[25:30]))]
    too_long = Draft.of(Sentence.from_words(["the", "dog"] * 70))
    store = Store(create_store(ABOUT, [*checked, *rest, too_long]))
    parsing.parse_stale(store, silent)
    assert "the limit is 120" in store.drafts[30].facts["unparsed"]
    pinned = store.drafts[25]
    edits = pinned.fixed.with_label(0, 3, "vocative")
    [scores] = parsing.scores_of(parsing.parser_of(store), [pinned.for_the_parser(edits)], silent)
    store.change(25, pinned, pinned.parsed(edits, scores))
    assert set(articles(draft.sentence for draft in store.drafts[26:30])) == {("DET", "det")}

    assert parsing.can_learn(store)
    parsing.learn(store, silent)
    store = Store(store.name)  # as after a restart
    assert not parsing.can_learn(store)
    assert HeldOutScores(**store.about.learning).is_better
    assert parsing.stale(store) == list(range(25, 30))
    parsing.parse_stale(store, silent)
    assert [draft.text for draft in store.drafts[:25]] == [draft.text for draft in checked]
    assert set(articles(draft.sentence for draft in store.drafts[26:30])) == {("PART", "dep:article")}
    assert (store.drafts[25].tree.heads[0], store.drafts[25].tree.relations[0]) == (3, "vocative")
    store.change(0, store.drafts[0], Draft.of(sentences_of(OWN[0].replace("PART", "DET"))[0], FileTrees.CHECKED))
    with pytest.raises(InputError, match="that the present weights were not taught, to test on, and has 0"):
        parsing.learn(store, silent)


def test_a_substituted_copy_keeps_its_tree_and_takes_only_words_of_the_same_tag_and_label():
    generator = np.random.default_rng(0)
    exercises = [exercise_of("en", sentence, generator) for sentence in read_treebank(EXAMPLE)]
    copies = list(substituted(exercises, generator))

    def uses(of):
        return [use for each in of for use in zip(each.written.words, each.tags, each.labels, strict=True)]

    assert set(uses(copies)) <= set(uses(exercises))
    assert sum(one != other for one, other in zip(uses(copies), uses(exercises), strict=True)) > 5
    assert [each.heads for each in copies] == [each.heads for each in exercises]
