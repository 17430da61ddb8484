"""The layering, the wheel, and the examples in the docs."""

import ast
import doctest
import graphlib
import subprocess
import sys

import pytest

from tests.helpers import INPUTS, ROOT, sentences_of

ROWS = [
    "errors sentence tree settings slots languages progress resources",
    "io decoding scoring intervals comparison drawing",
    "recipes evidence result scores analysis view export cache",
    "model tagging substitution probing attention engine",
    "methods precision pipeline parser treebank",
    "corpus cluster jobs experiments fitting",
    "cli ui __main__",
]
ROW = {name: number for number, names in enumerate(ROWS) for name in names.split()}


def imports():
    for path in (ROOT / "ssud_core").rglob("*.py"):
        name = ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
        found = set()
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                found |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                found |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
        if name != "ssud_core":
            yield name, found


def test_each_row_imports_only_from_itself_and_above_with_no_cycle():
    graph = dict(imports())
    for name, found in graph.items():
        part = name.split(".")[1]
        assert all(ROW[other.split(".")[1]] <= ROW[part] for other in found & graph.keys()), name
        assert part == "ui" or "streamlit" not in found, name
        assert ROW[part] >= ROW["model"] or not found & {"torch", "transformers", "stanza"}, name
    graphlib.TopologicalSorter({name: found & graph.keys() for name, found in graph.items()}).prepare()


def test_the_wheel_works_away_from_the_checkout(wheel):
    code = "import ssud_core.base.resources as r; print(r.APP_FOLDER)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True, **wheel).strip().endswith("_app")
    command = [sys.executable, "-m", "ssud_core", "parse", INPUTS / "unparsed.conllu", "--k", "0"]
    assert sentences_of(subprocess.check_output(command, encoding="utf-8", **wheel))[0].tags[:2] == ["DET", "NOUN"]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_examples_in_the_docs(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    text = (ROOT / page).read_text(encoding="utf-8").replace("\n```", "\n\n```")
    failed, attempted = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, {}, page, page, 0))
    assert (failed, bool(attempted)) == (0, True)
