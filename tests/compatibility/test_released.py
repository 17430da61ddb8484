"""What release 0.1.0 gave is still given. An output may gain fields, columns, comments and lines."""

import importlib
from urllib.parse import parse_qsl

import pytest

import ssud_core
from ssud_core import Sentence, Tree
from ssud_core.ui.link import from_query, to_query
from tests.compatibility.cases import COMMANDS, RELEASED
from tests.compatibility.outputs import assert_file_kept


@pytest.mark.slow
@pytest.mark.parametrize("name", COMMANDS)
def test_each_command(ssud, name, tmp_path, monkeypatch):
    monkeypatch.chdir(RELEASED)
    assert (
        ssud(*COMMANDS[name], "--device=cpu" if "chain" not in name else "--no-cache", "-o", tmp_path / name).status
        == 0
    )
    assert_file_kept(tmp_path / name, RELEASED / name)


def test_a_link_with_edits_keeps_its_meaning_under_its_new_address():
    view, note = from_query(dict(parse_qsl((RELEASED / "link.txt").read_text().strip())))
    edits = view.current_edits
    assert (note, view.sentence, view.k, view.layer, view.layout) == (None, 2, 3, 8, "mirrored")
    assert (edits.root, edits.added, edits.words[3], len(edits.left_out)) == (1, ((3, "voles"),), ("mice", None), 1)
    assert from_query(to_query(view)) == (view, None)


@pytest.mark.parametrize(
    "path",
    "errors.SSUDError sentence.Sentence analysis.Analysis parser.Parser result.Tree treebank.read_treebank "
    "treebank.score".split(),
)
def test_each_public_name_is_in_its_module(path):
    module, name = path.split(".")
    assert getattr(importlib.import_module(f"ssud_core.{module}"), name) is getattr(ssud_core, name)


def test_a_tree_can_be_built_with_settings_of_ones_own():
    tree = Tree(sentence=Sentence.from_words(["Owls", "hunt"]), edges=((0, 1),), root=1, settings={"source": "mine"})
    assert "# ssud_source = mine" in tree.to_conllu()
