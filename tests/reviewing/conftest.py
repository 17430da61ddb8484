import pytest

from ssud_core.reviewing.store import Store, create_store
from tests.reviewing.drafts import ABOUT, example_drafts


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("SSUD_DATA_DIR", str(tmp_path))
    return Store(create_store(ABOUT, example_drafts()))
