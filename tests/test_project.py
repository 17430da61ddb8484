"""The names, the wheel, and the examples in the docs."""

import ast
import doctest
import re
import subprocess
import sys
from collections import Counter

import pytest

from tests.helpers import INPUTS, ROOT, sentences_of


def test_a_class_name_means_one_thing():
    modules = [ast.parse(path.read_text(encoding="utf-8")) for path in (ROOT / "ssud_core").rglob("*.py")]
    names = [
        node.name if isinstance(node, ast.ClassDef) else getattr(node.targets[0], "id", "")
        for module in modules
        for node in module.body
        if isinstance(node, ast.ClassDef | ast.Assign)
    ]
    counts = Counter(name for name in names if re.match("[A-Z][a-z]", name))
    assert counts["Tree"] == 1
    assert [name for name, count in counts.items() if count > 1] == []


def test_the_wheel_works_away_from_the_checkout(wheel):
    code = "import ssud_core.base.resources as r; print(r.APP_FOLDER)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True, **wheel).strip().endswith("_app")
    command = [sys.executable, "-m", "ssud_core", "parse", INPUTS / "unparsed.conllu", "--k", "0"]
    assert sentences_of(subprocess.check_output(command, encoding="utf-8", **wheel))[0].tags[:2] == ["DET", "NOUN"]


@pytest.mark.slow
@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_examples_in_the_docs(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    text = (ROOT / page).read_text(encoding="utf-8").replace("\n```", "\n\n```")
    failed, attempted = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, {}, page, page, 0))
    assert (failed, bool(attempted)) == (0, True)


def test_every_link_in_the_docs_leads_somewhere():
    broken = []
    for page in (ROOT / "README.md", *(ROOT / "docs").rglob("*.md")):
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in _anchors(target)):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert broken == []


def _anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_each_headline_figure_stands_in_a_table_of_its_own_page():
    rows = re.findall(
        r"(?m)^\| \[[^]]*\?\]\(([^)#]*)[^|]*\|(.*)", (ROOT / "docs/results.md").read_text(encoding="utf-8")
    )
    assert len(rows) == 12
    for name, said in rows:
        tables = "".join(re.findall(r"(?m)^\|.*", (ROOT / "docs" / name).read_text(encoding="utf-8")))
        number = r"(?<![\w.-])\d+(?:\.\d+)?"
        assert set(re.findall(number, said)) - {"100"} <= set(re.findall(number, tables)), name
