"""The frozen outputs came from the `weighted` files that shipped then, so those stand in for today's."""

import shutil

import pytest

from ssud_core.io import fitted
from tests.compatibility.cases_d7a2436 import FOLDER


@pytest.fixture(scope="session")
def shipped_then(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shipped")
    for source in (fitted.SHIPPED, FOLDER / "shipped"):
        shutil.copytree(source, folder, dirs_exist_ok=True)
    return folder


@pytest.fixture(autouse=True)
def with_released_weights(monkeypatch, shipped_then):
    monkeypatch.setattr(fitted, "SHIPPED", shipped_then)
