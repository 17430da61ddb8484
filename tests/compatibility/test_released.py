"""What release 0.1.0 gave is still given. An output may gain fields, columns, comments and lines."""

import csv
import importlib
import io
import json
import re
import xml.etree.ElementTree as ET
from urllib.parse import parse_qsl

import pytest
from PIL import Image

import ssud_core
from ssud_core import Sentence, Tree
from ssud_core.ui.link import from_query
from tests.compatibility.cases import COMMANDS, RELEASED
from tests.helpers import pdf_text


def number(text):
    return float(text) if re.fullmatch(r"-?\d+\.\d+(e-\d+)?", text) else text


def conllu(path):
    sentences = []
    for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
        lines = block.splitlines()
        rows = [line.split("\t") for line in lines if line[0] != "#"]
        words = [[*row[:9], {k: number(v) for k, v in re.findall(r"(\w+)=([^|]*)", row[9])}] for row in rows]
        sentences.append({"words": words, **dict(line[2:].partition(" = ")[::2] for line in lines if line[0] == "#")})
    return sentences


def table(path):
    rows = csv.DictReader(io.StringIO(path.read_text(encoding="utf-8-sig")))
    return [{name: number(cell) for name, cell in row.items()} for row in rows]


def diagram(path):
    [view] = json.loads(re.search('id="views">(.*?)</script>', path.read_text(encoding="utf-8"))[1])
    return [view["text"], [[[row[:3] for row in tree] for tree in layers] for layers in view["trees"]]]


def words(text):
    return dict.fromkeys(text.split())


READERS = {
    ".conllu": conllu,
    ".json": lambda path: json.loads(path.read_bytes()),
    ".csv": table,
    ".txt": lambda path: dict.fromkeys(" ".join(line.split()) for line in path.read_text().splitlines()),
    ".html": diagram,
    ".svg": lambda path: words(" ".join(ET.parse(path).getroot().itertext())),
    ".pdf": lambda path: words(pdf_text(path)),
    ".png": lambda path: [Image.open(path).width, round(Image.open(path).info["dpi"][0])],
    ".tikz": lambda path: re.findall(
        r"\\depedge\[(edge below)?.*?(very thick)?\}.*\]\{(\d+)\}\{(\d+)\}", path.read_text()
    ),
}


def assert_kept(now, then, where=""):
    if isinstance(then, dict):
        for key in then.keys() - {"revision", "ssud_revision"}:  # a folder's revision follows its files' dates
            assert key in now, f"{where}/{key}"
            assert_kept(now[key], then[key], f"{where}/{key}")
    elif isinstance(then, list):
        assert len(now) == len(then), where
        for index, pair in enumerate(zip(now, then, strict=True)):
            assert_kept(*pair, f"{where}/{index}")
    else:
        assert now == (pytest.approx(then, abs=3e-3) if isinstance(then, float) else then), where


@pytest.mark.slow
@pytest.mark.parametrize("name", COMMANDS)
def test_each_command(ssud, name, tmp_path, monkeypatch):
    monkeypatch.chdir(RELEASED)
    assert (
        ssud(*COMMANDS[name], "--device=cpu" if "chain" not in name else "--no-cache", "-o", tmp_path / name).status
        == 0
    )
    read = READERS[(tmp_path / name).suffix]
    assert_kept(read(tmp_path / name), read(RELEASED / name))


def test_a_link_with_edits_keeps_its_meaning_under_its_new_address():
    view, note = from_query(dict(parse_qsl((RELEASED / "link.txt").read_text().strip())))
    edits = view.current_edits
    assert (note, view.sentence, view.k, view.layer, view.layout) == (None, 2, 3, 8, "mirrored")
    assert (edits.root, edits.added, edits.words[3], len(edits.left_out)) == (1, ((3, "voles"),), ("mice", None), 1)
    assert from_query(view.to_query()) == (view, None)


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
