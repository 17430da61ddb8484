"""What commit d7a2436 wrote is still given, and still opens."""

import json
from urllib.parse import parse_qsl

import numpy as np
import pytest

from ssud_core import read_treebank
from ssud_core.ui.link import from_query, to_query
from tests.compatibility.cases_d7a2436 import FITTED, FOLDER, STUDIES, TREES
from tests.compatibility.outputs import assert_file_kept, conllu
from tests.helpers import sentences_of

COMMANDS = TREES | STUDIES
LINKS = (FOLDER / "links.txt").read_text().splitlines()


@pytest.fixture(autouse=True)
def in_the_folder(monkeypatch):
    monkeypatch.chdir(FOLDER)


@pytest.mark.slow
@pytest.mark.parametrize("name", COMMANDS)
def test_each_command(ssud, name, tmp_path):
    assert ssud(*COMMANDS[name], "--device=cpu", "-o", tmp_path / name).status == 0
    assert_file_kept(tmp_path / name, FOLDER / name)


@pytest.mark.slow
@pytest.mark.parametrize("kind", [kind for kind in FITTED if kind != "weighted"])  # which is now written in format 2
def test_a_fitted_file_keeps_its_arrays(ssud, kind, tmp_path):
    """Only their shapes, since training magnifies the rounding that differs between computers."""
    assert ssud(*FITTED[kind], "--device=cpu", "-o", tmp_path / "new.npz").status == 0
    with np.load(tmp_path / "new.npz") as now, np.load(f"{kind}.npz") as then:
        arrays = set(then) - {"facts"}
        assert {name: now[name].shape for name in arrays} == {name: then[name].shape for name in arrays}
        assert json.loads(now["facts"].tobytes()).items() >= json.loads(then["facts"].tobytes()).items()


@pytest.mark.parametrize("name", [name for name in TREES if name.endswith(".conllu")])
def test_trees_are_read_again_as_input(ssud, name):
    ran = ssud("parse", name, "--method", "chain", "--no-cache")
    written = [[(word[1], word[6]) for word in sentence["words"]] for sentence in conllu(FOLDER / name)]
    assert ran.status == 0
    assert [each.forms for each in sentences_of(ran.out)] == [[form for form, _ in words] for words in written]
    assert [[(word.form, word.head) for word in each.words] for each in read_treebank(name)] == written


@pytest.mark.parametrize("link", LINKS, ids=range(1, len(LINKS) + 1))
def test_a_link_opens_and_is_written_back(link):
    query = dict(parse_qsl(link))
    view, note = from_query(query)
    assert note is None
    assert to_query(view) == query
