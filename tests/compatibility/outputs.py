"""Reading outputs, to compare what they say. An output may gain fields, columns, comments, notes and lines."""

import csv
import io
import json
import re
import xml.etree.ElementTree as ET

import pytest
from PIL import Image

from tests.helpers import pdf_text


def number(text):
    return float(text) if re.fullmatch(r"-?\d+\.\d+(e-\d+)?", text) else text


def conllu(path):
    sentences = []
    for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
        lines = block.splitlines()
        rows = [line.split("\t") for line in lines if line[0] != "#"]
        words = [[*row[:9], {k: number(v) for k, v in re.findall(r"(\w+)=([^|]*)", row[9])}] for row in rows]
        comments = (line[2:].partition(" = ") for line in lines if line[0] == "#")
        sentences.append({"words": words, **{name: number(value) for name, _, value in comments}})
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


REWORDED = {
    "chosen on the gold trees of ": "chosen on ",
    r"(No built-in tagger fits \S+), so the tagger is (.*)\.": r"\1 itself, so tags come from another model (\2).",
    "This is a control: the model has": "A control: ../released/tiny (untrained, seed 3) has",
    "together with the next two words'": "together with later words'",
    "from a trained one": "from a trained model",
}
"""Prose for people that a release wrote otherwise. Nothing else may differ."""


def reworded(text):
    for then, now in REWORDED.items():
        text = re.sub(then, now, text)
    return text


def assert_kept(now, then, where=""):
    if isinstance(then, dict):
        for key in then.keys() - {"revision", "ssud_revision"}:  # a folder's revision follows its files' dates
            assert key in now, f"{where}/{key}"
            assert_kept(now[key], then[key], f"{where}/{key}")
    elif where.endswith("/notes"):
        assert set(map(reworded, then)) <= set(now), where
    elif isinstance(then, list):
        assert len(now) == len(then), where
        for index, pair in enumerate(zip(now, then, strict=True)):
            assert_kept(*pair, f"{where}/{index}")
    elif isinstance(then, str):
        assert now == reworded(then), where
    elif "/ssud_" in where:  # a comment's number may be tiny or large, and its fourth figure differs between computers
        assert now == pytest.approx(then, rel=3e-3, abs=1e-5), where
    else:
        assert now == (pytest.approx(then, abs=3e-3) if isinstance(then, float) else then), where


def assert_file_kept(now, then):
    read = READERS[then.suffix]
    assert_kept(read(now), read(then))
