"""The recipe tuned, the other methods, and fitting them."""

import itertools
import json

import numpy as np
import pytest
import torch

from ssud_core import Parser, Sentence, SSUDError, read_treebank, score
from ssud_core.analysis import exploration_of
from ssud_core.base.models import DEFAULT_MODEL, MULTILINGUAL_MODEL
from ssud_core.base.settings import Settings
from ssud_core.io.fitted import SHIPPED, read_fitted
from ssud_core.methods.cmi import FILLERS
from ssud_core.readout.diagram_data import explorer_data
from ssud_core.syntax.accuracy import language_notes
from tests import reference
from tests.helpers import EXAMPLE, assert_valid

pytestmark = pytest.mark.slow

GOLD = list(read_treebank(EXAMPLE))


def test_tuned_scores_are_the_weighted_features_averaged_over_substitutes():
    parser, words = Parser(recipe="tuned"), ["Grumpy", "librarians", "left", "the", "room"]
    analysis = parser.analyze(words, k=1)
    stock = reference.stock(DEFAULT_MODEL)
    arrays = read_fitted(SHIPPED / "tuned-bert-base-uncased.npz", "tuned").arrays

    def odds(sentence):
        heads = np.stack([reference.word_attention(*stock, sentence, n, "equation") for n in range(1, 13)])
        logs = np.log(heads + 1e-4)
        features = np.stack([5 * (heads + heads.swapaxes(2, 3)), (logs + logs.swapaxes(2, 3) + 10) / 4])
        return np.tensordot(arrays["weights"], features, 3) + arrays["bias"]

    substituted = [*words[:2], analysis.substitutions[2].accepted[0].word, *words[3:]]
    np.testing.assert_allclose(analysis.scores()[2], (odds(words)[2] + odds(substituted)[2]) / 2, atol=2e-3)
    assert parser.parse(words, k=1).scores == pytest.approx(analysis.tree().scores, abs=1e-3)
    assert explorer_data(exploration_of(analysis))["layers"] == [None]
    for give_layer in (lambda: analysis.tree(layer=3), lambda: parser.parse(words, layer=3)):
        with pytest.raises(SSUDError, match="layer"):
            give_layer()


def test_tuned_beats_published_and_the_chain(parser):
    tuned, published = (score(each.parse_many(GOLD, k=0)) for each in (Parser(recipe="tuned"), parser))
    assert tuned["uuas"] > max(published["uuas"], tuned["chain_uuas"]) + 5


def test_ensembles_slices_of_k_equal_smaller_runs(ssud):
    def results(ks):
        return json.loads(ssud("evaluate", EXAMPLE, "--limit", 3, "--method", "ensembles", "--k", ks, "--json").out)[
            "results"
        ]

    assert results("1,3")[0] == results("1")[0]
    tree = Parser(method="ensembles").parse("The dog chased the cat.")
    assert (tree.root, tree.heads[:2], tree.settings["k"]) == (2, (1, 2), 3)
    assert tree.substitutes[0]
    assert not tree.substitutes[3]  # lower-case "the" stays


def test_weighted_gives_a_ud_tree():
    parser = Parser(method="weighted")
    tree = parser.parse("The old dog chased a cat into the garden.")
    assert tree.heads == (2, 2, 3, None, 5, 3, 8, 8, 3, 3)
    assert tree.relations == ("det", "amod", "nsubj", "root", "det", "obj", "case", "det", "obl", "punct")
    assert parser.parse("The old dog chased a cat.", root=2).root == 2
    assert all(path.stat().st_size < 5_000_000 for path in SHIPPED.iterdir())


@pytest.mark.parametrize("method", ["ensembles", "weighted", "cpmi", "cmi"])
def test_every_method_exports_valid_conllu(ssud, method):
    ran = ssud("parse", "--text", "Hello\n?!\n“Owls”, sadly, hunt.", "--method", method)
    assert ran.out.count("# sent_id") == 3
    assert_valid(ran.out)


def log_probabilities(network, ids, replaced):
    with torch.no_grad():
        return (
            network(torch.tensor([[replaced.get(i, piece) for i, piece in enumerate(ids)]])).logits[0].log_softmax(-1)
        )


def pair_scores(method, words):
    pipeline = Parser(method=method)._pipeline
    [scores] = pipeline.score([Sentence.from_words(words)], pipeline.cells())
    model = pipeline.roles.reader.load()
    return (
        scores.cells[None, None].distribution.scores,
        reference.stock(DEFAULT_MODEL)[0],
        model.vocabulary.encode(words).ids,
        model.vocabulary.mask,
    )


def test_cpmi_by_its_definition():
    found, network, ids, mask = pair_scores("cpmi", ["owls", "outnumber", "mice"])
    places = [[1], list(range(2, len(ids) - 2)), [len(ids) - 2]]
    assert len(places[1]) > 1

    def log_p(word, *masked):
        logs = log_probabilities(network, ids, {place: mask for other in masked for place in places[other]})
        return sum(float(logs[place, ids[place]]) for place in places[word])

    for i, j in itertools.combinations(range(3), 2):
        assert found[i, j] == pytest.approx(
            abs(log_p(i, i) - log_p(i, i, j)) + abs(log_p(j, j) - log_p(j, i, j)), abs=1e-3
        )


def test_cmi_by_its_definition():
    found, network, ids, mask = pair_scores("cmi", ["the", "dogs", "bark"])
    fillers = log_probabilities(network, ids, {2: mask, 3: mask})[3].topk(FILLERS)
    chances = fillers.values.softmax(0)
    given = torch.stack(
        [log_probabilities(network, ids, {2: mask, 3: int(piece)})[2].exp() for piece in fillers.indices]
    )
    expected = sum(
        chance * (row * (row / (chances @ given)).log()).sum() for chance, row in zip(chances, given, strict=True)
    )
    assert found[1, 2] == pytest.approx(float(expected), rel=1e-3)


def test_another_language_gets_its_own_model_tokenizer_tagger_and_word_list():
    tree = Parser(lang="de", recipe="tuned").parse("Er kauft z.B. am Montag ein Buch.", k=1)
    assert tree.sentence.forms[2] == "z.B."
    assert tree.sentence.tags[5:] == ["DET", "NOUN", "PUNCT"]
    assert (tree.settings["model"], tree.settings["lang"]) == (MULTILINGUAL_MODEL, "de")
    assert (5, 6) in tree.edges
    german = Sentence.from_words(["am", "Montag"], ["ADP", "NOUN"])  # "am" is on the English list
    assert Parser(lang="de").parse(german, k=1).substitutes[0]
    assert Parser(DEFAULT_MODEL, lang="fr")._pipeline.provenance().tagger == f"builtin, on {MULTILINGUAL_MODEL}"
    with pytest.raises(SSUDError, match="ISO 639"):
        Parser(lang="German")


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"lang": "de", "recipe": "tuned"}, None),
        ({"lang": "de"}, "In German the recipe published is no better than linking"),
        ({"lang": "tr", "recipe": "tuned"}, "In Turkish the recipe tuned is only 5 points better"),
        ({"lang": "fr", "method": "guided"}, None),
        (
            {"lang": "ja", "method": "guided"},
            "Its probabilities are too high in this language: of edges at 0.9 or more, 87%",
        ),
        ({"lang": "tr", "method": "weighted"}, None),
        ({"lang": "xx", "method": "guided"}, "In this language these trees have not been measured"),
        ({"lang": "de", "method": "guided", "weights": "mine.npz"}, "In German these trees have not been measured"),
        ({"lang": "pl", "recipe": "tuned"}, "In Polish these trees have not been measured"),
        ({"lang": "de", "recipe": "tuned", "weights": "mine.npz"}, "In German these trees have not been measured"),
    ],
)
def test_a_language_is_flagged_unless_its_trees_clearly_beat_the_chain(options, said):
    notes = language_notes(Settings(**options))
    assert notes[0].startswith(said) if said else notes == []


def test_what_a_language_lacks_is_said():
    def notes(lang, method):
        return " ".join(
            Parser(lang=lang, method=method).parse(["a", "b"], k=0 if method == "guided" else None).sentence.notes
        )

    assert "fitted on no tree of this language" in notes("ar", "weighted")
    assert "guessed from each sentence" in notes("xx", "guided")
    assert "guessed from each sentence" not in notes("hi", "guided")
