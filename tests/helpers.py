import csv
import io
import os
import re
import shutil
import subprocess
import sys
import tempfile
import xml.etree.ElementTree as ET
from pathlib import Path

import numpy as np
import pytest

from ssud_core.decoding.distribution import TreeDistribution, TreeKind
from ssud_core.decoding.labelling import LabelScores
from ssud_core.decoding.pair_scores import PairScores
from ssud_core.io.conllu_in import read_conllu
from ssud_core.io.text import read_text
from ssud_core.metrics.attachment import chain_tree
from ssud_core.syntax.provenance import Calibration, Provenance
from ssud_core.tagging import fill_tags
from ssud_core.tree import Tree

ROOT = Path(__file__).parent.parent
INPUTS = Path(__file__).parent / "inputs"
EXAMPLE = ROOT / "assets" / "example.conllu"
SSUD = [sys.executable, "-m", "ssud_core"]


def missing(what):
    """Skip for want of a program, except in CI, where everything must run."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


def program(name):
    return shutil.which(name) or missing(name)


def ud_tool(name, *arguments):
    script = shutil.which(name, path=Path(sys.executable).parent) or program(name)
    return subprocess.run([script, *map(str, arguments)], capture_output=True, text=True)


def assert_valid(conllu, lang=None):
    """In form; or, for a language, in its trees too."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "trees.conllu"
        path.write_bytes(conllu.encode())
        verdict = ud_tool("udvalidate", "--lang", lang or "ud", "--level", 4 if lang else 2, path)
    assert "\t" in conllu
    assert verdict.returncode == 0, verdict.stdout + verdict.stderr


def sentences_of(conllu):
    return list(read_conllu(enumerate(conllu.split("\n"), 1)))


def exported_edges(conllu):
    [sentence] = sentences_of(conllu)
    return {tuple(sorted((i, int(w.head) - 1))) for i, w in enumerate(sentence.words) if w.deprel == "dep"}


def tree_of(sentence, edges=None, **fields):
    """A tree that needs no model: the chain, unless edges are given."""
    sentence = read_text(sentence)[0] if isinstance(sentence, str) else sentence
    chain = chain_tree(sentence)
    return Tree(sentence=sentence, edges=tuple(edges or chain.edges), root=chain.root, **fields)


def random_parser_scores(sentence, seed=0):
    """As a directed parser gives them, with no model. Words that have no tag become nouns."""
    generator, size = np.random.default_rng(seed), len(sentence)
    tagged = fill_tags(sentence, ["NOUN"] * size)
    arcs = generator.normal(size=(size, size)) - 50 * np.array([word.is_punctuation for word in tagged.words])
    names = ("conj", "nmod", "nsubj", "obj", "punct")
    return PairScores(
        sentence=tagged,
        span=range(size),
        distribution=TreeDistribution(arcs, TreeKind(directed=True), 1.0),
        labels=LabelScores(names, generator.normal(size=(size, size, len(names)))),
        provenance=Provenance(method="weighted", calibration=Calibration(1.0, None)),
    )


def svg_words(svg):
    """The words of a figure, each with its x."""
    texts = ET.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")
    return [
        ("".join(text.itertext()).strip("\u202b\u202c"), float(text.get("x")))
        for text in texts
        if text.get("font-size") == "16"
    ]


def pdf_text(path):
    return subprocess.run([program("pdftotext"), "-raw", path, "-"], capture_output=True, text=True, check=True).stdout


def compiled(tex, folder, engine="pdflatex"):
    """The text of the PDF that a LaTeX document makes."""
    (folder / "figure.tex").write_text(tex, encoding="utf-8")
    command = [program(engine), "-interaction=nonstopmode", "-halt-on-error", "figure.tex"]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, run.stdout[-2000:]
    return pdf_text(folder / "figure.pdf")


def without_scores(conllu):
    """The last digit of a score can depend on which sentences shared a batch."""
    return re.sub(r"SSUDScore=[-\d.]+", "", conllu)


def rows_of(ran):
    return list(csv.DictReader(io.StringIO(ran.out)))
