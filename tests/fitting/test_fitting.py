import numpy as np
import pytest

from ssud_core import Parser, SSUDError, read_treebank, score
from ssud_core.fitting.ensembles import select
from ssud_core.io.fitted import read_fitted
from tests.helpers import EXAMPLE, INPUTS

pytestmark = pytest.mark.slow

GOLD = list(read_treebank(EXAMPLE))


def test_fitting_tuned_reads_no_gold_column(ssud, tiny, tmp_path):
    treebank = EXAMPLE.read_text() * 7
    rows = [line.split("\t") for line in treebank.splitlines()]
    texts = {
        "gold.conllu": treebank,
        "blank.conllu": "\n".join("\t".join([*row[:2], *"_" * 8] if len(row) > 1 else row) for row in rows),
        "raw.txt": "\n".join([sentence.text for sentence in GOLD] * 7),
    }
    digests = set()
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
        assert ssud("fit", "tuned", tmp_path / name, "--model", tiny, "-o", tmp_path / "mine.npz").status == 0
        digests.add(read_fitted(tmp_path / "mine.npz", "tuned").digest)
    [digest] = digests
    options = ("parse", "--text", "Owls hunt mice.", "--recipe", "tuned", "--tagger", "none")
    assert f"ssud_weights = {digest}" in ssud(*options, "--model", tiny, "--weights", tmp_path / "mine.npz").out
    assert "was fitted on" in ssud(*options, "--weights", tmp_path / "mine.npz").complaint
    assert "ssud fit tuned" in ssud(*options, "--model", tiny).complaint
    assert "needs 20 sentences" in ssud("fit", "tuned", EXAMPLE, "--model", tiny, "-o", tmp_path / "x.npz").complaint


def test_head_selection_adds_only_what_strictly_helps():
    right, weak, wrong = [0.9, 0.1], [0.4, 0.6], [0.0, 1.0]
    rows = np.array([[wrong] * 3, [right, right, weak], [weak, weak, right], [right, right, weak]])
    assert select(rows, np.zeros(3, int)) == ([1, 2], 1.0)


@pytest.mark.parametrize("kind", ["ensembles", "weighted"])
def test_a_users_own_fit_learns_their_trees(ssud, tmp_path, kind):
    path = tmp_path / "mine.npz"
    assert ssud("fit", kind, EXAMPLE, "-o", path).status == 0
    k = {"k": 0} if kind == "ensembles" else {}
    scores = score(Parser(method=kind, weights=path).parse_many(GOLD, **k))
    assert scores["uuas"] > scores["chain_uuas"]
    assert kind == "ensembles" or scores["las"] == 100
    assert "no gold trees" in ssud("fit", kind, INPUTS / "unparsed.conllu", "-o", path).complaint
    with pytest.raises(SSUDError, match="not written by `ssud fit tuned`"):
        Parser(recipe="tuned", weights=path)
