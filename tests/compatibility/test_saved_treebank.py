"""A saved treebank of format 1 opens whole, as a folder and as its download."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from ssud_core.metrics.held_out import HeldOutScores
from ssud_core.reviewing import parsing
from ssud_core.reviewing.draft import Draft, FileTrees
from ssud_core.reviewing.store import Store, saved_stores, stores_folder
from ssud_core.syntax.edits import Edits
from tests.helpers import sentences_of

FROZEN, NAME = Path(__file__).parent / "saved-treebank-1", "0" * 32
DOWNLOAD = "".join(path.read_text(encoding="utf-8") for path in sorted(FROZEN.glob("sentences/*")))


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("SSUD_DATA_DIR", str(tmp_path))
    shutil.copytree(FROZEN, stores_folder() / NAME)
    return Store(NAME)


def test_the_folder_opens_with_nothing_left_to_parse(store):
    assert (list(saved_stores()), store.about.title, store.conllu()) == ([NAME], "example.conllu", DOWNLOAD)
    assert "5 held-out trees" in HeldOutScores(**store.about.learning).verdict()
    assert parsing.stale(store) == []


def test_the_marks_mean_what_they_meant(store):
    for drafts in (store.drafts, [Draft.of(each, FileTrees.SET_ASIDE) for each in sentences_of(DOWNLOAD)]):
        assert [number for number, draft in enumerate(drafts) if draft.is_checked] == [0, 1, 2, 3, 4, 6]
        wanted = Edits(root=2, pinned=((2, 0),), labels=((0, "obl:own"),), forbidden=((3, 0),))
        assert drafts[5].fixed == replace(wanted, typed=drafts[5].fixed.typed).with_tag(1, "ADJ")
        assert drafts[7].fixed == Edits()
        assert 0.9 < drafts[7].sureness <= 1
