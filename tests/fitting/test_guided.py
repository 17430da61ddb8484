from argparse import Namespace
from dataclasses import replace

import numpy as np
import pytest

from ssud_core import Parser, read_treebank, score
from ssud_core.base.models import DEFAULT_MODEL, MULTILINGUAL_MODEL
from ssud_core.base.progress import silent
from ssud_core.cli.fit import _languages
from ssud_core.fitting import guided
from ssud_core.io.fitted import read_fitted, shipped_path
from ssud_core.readout.guided import Guided
from ssud_core.sentence import Sentence
from ssud_core.tagging.choice import LazyTagger
from tests.helpers import EXAMPLE

pytestmark = pytest.mark.slow

GOLD = list(read_treebank(EXAMPLE))


@pytest.fixture
def quick(monkeypatch):
    """Few steps, and the real tagger run once for each different sentence."""
    monkeypatch.setattr(guided, "_REGIMEN", replace(guided._REGIMEN, min_steps=40))
    known, tag = {}, LazyTagger.tagged

    def tagged(self, sentences, *progress):
        new = list({sentence for sentence in sentences if sentence not in known})
        known.update(zip(new, tag(self, new, *progress), strict=True))
        return [known[sentence] for sentence in sentences]

    monkeypatch.setattr(LazyTagger, "tagged", tagged)


def test_fitting_reads_no_gold_column(ssud, tiny, tmp_path, quick):
    rows = [line.split("\t") for line in (EXAMPLE.read_text() * 7).splitlines()]
    changes = {
        "gold": lambda row: row,
        "blank": lambda row: [*row[:2], *"_" * 8],
        "false": lambda row: [*row[:3], "PUNCT" if row[0] == "2" else "ADP", *row[4:]],
    }
    texts = {
        f"{name}.conllu": "\n".join("\t".join(change(row) if len(row) > 1 else row) for row in rows)
        for name, change in changes.items()
    }
    weights, digests = tmp_path / "mine.npz", set()
    for name, text in (texts | {"raw.txt": "\n".join([sentence.text for sentence in GOLD] * 7)}).items():
        (tmp_path / name).write_text(text)
        assert ssud("fit", "guided", tmp_path / name, "--model", tiny, "-o", weights).status == 0
        digests.add(read_fitted(weights, "guided").digest)
    [digest] = digests
    options = ("parse", "--text", "Owls hunt mice.", "--method", "guided", "--k", 0, "--model", tiny)
    assert f"ssud_weights = {digest}" in ssud(*options, "--weights", weights).out
    assert "ssud fit guided" in ssud(*options).complaint
    refused = ("fit", "guided", EXAMPLE, "--model", tiny, "-o", weights)
    assert "needs 20 sentences" in ssud(*refused).complaint
    assert "needs a tagger" in ssud(*refused, "--tagger", "none").complaint


def test_the_network_in_numpy_has_learned_what_it_was_taught(tiny, quick):
    """The teacher's trees are swapped for chains that the conventions are silent on, and must come back."""
    roles = Parser(tiny)._pipeline.roles
    course = guided.prepare(roles, [("en", GOLD * 7), (None, GOLD)], silent)
    assert list(course.orders) == ["en"]
    chains = [
        replace(one, conventions=0 * one.conventions, heads=(np.arange(len(one.heads)) - 1).clip(0))
        for one in course.lessons
    ]
    arrays = guided.teach(replace(course, lessons=chains * 20, seed_heads=course.seed_heads & False), silent)
    readout = Guided(arrays=arrays, lang="en")
    [stored] = roles.attention(GOLD[:1], readout.procedure, 0, None, silent)
    [scores] = readout.scores(stored, stored.heads_of(None), stored.up_to([0]))
    np.fill_diagonal(scores, -np.inf)  # the seed favours it
    assert scores.argmax(1)[1:].tolist() == list(range(len(scores) - 1))


def test_the_shipped_weights_give_directed_labelled_trees_from_words_alone():
    parser = Parser(method="guided")
    scores = score(parser.parse_many([Sentence.from_words(sentence.forms) for sentence in GOLD], k=0), GOLD)
    assert scores["uuas"] > 85
    analysis = parser.analyze("The kids, however, run in a park.", k=1)
    for k in (0, 1):
        tree = analysis.tree(k=k)
        assert tree.relations == ("det", "nsubj", "punct", "advmod", "punct", "root", "case", "det", "obl", "punct")
        assert tree.scores == pytest.approx(parser.parse(analysis.sentence, k=k).scores, abs=1e-3)
    assert not np.allclose(analysis.scores(k=0), analysis.scores(k=1))


@pytest.mark.parametrize(("method", "k"), [("guided", 0), ("weighted", None)])
def test_another_language_gets_the_multilingual_weights(method, k):
    tree = Parser(method=method, lang="de").parse("Der Hund hat die Katze gesehen.", k=k)
    assert tree.heads[:6] == (1, 5, 5, 4, 5, None)
    assert tree.relations[:3] == ("det", "nsubj", "aux")


def test_several_files_name_their_own_languages():
    def languages(lang, *files):
        return _languages(Namespace(lang=lang, files=files))

    assert languages("xx", "ud/de_gsd.conllu", "ja.txt", "stories.txt") == ["de", "ja", None]
    assert languages("xx", "my_text.txt") == ["xx"]
    assert languages("fi", "de_gsd.conllu", "ja.txt") == ["fi", "fi"]


@pytest.mark.parametrize("kind", ["tuned", "guided", "weighted"])
@pytest.mark.parametrize("model", [DEFAULT_MODEL, MULTILINGUAL_MODEL])
def test_shipped_weights_name_the_trees_that_set_their_temperature(kind, model):
    path = shipped_path(kind, model)
    fitted = read_fitted(path, kind, model)
    assert fitted.temperature > 1
    assert "gold trees of" in fitted.calibrated_on
    assert path.stat().st_size < 5_000_000
