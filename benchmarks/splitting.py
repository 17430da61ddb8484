"""How well typed text is split into sentences and words, against the treebanks' own splits.

python -m benchmarks.splitting TREEBANKS --before FOLDER, where FOLDER is a checkout of an earlier version.
"""

import argparse
import itertools
import json
import subprocess
import sys
from pathlib import Path

import numpy as np

from benchmarks.results import ROOT, interval, publish
from ssud_core import Sentence, read_treebank

_PARAGRAPH = 5
# Run in a process of its own, so that it imports the checkout that it is started in.
_READER = """
import json, sys
from ssud_core import SSUDError
from ssud_core.io.text import read_text

def read(text, **options):
    try:
        return [(it.typed or it.text, it.forms) for it in read_text(text, lang=lang, **options)]
    except SSUDError:
        return []

lang, paragraphs, sentences = json.load(sys.stdin)
json.dump([[read(text) for text in paragraphs], [read(text, one_per_line=True) for text in sentences]], sys.stdout)
"""


def _boundaries(texts: list[str]) -> set[int]:
    """Each is the number of letters and digits before it, so the paragraph's own end is not one."""
    return set(itertools.accumulate(sum(map(str.isalnum, text)) for text in texts[:-1]))


def _tokens(sentence: Sentence) -> list[str]:
    """Contractions that UD expands, such as French "du", count as they are written."""
    forms: list[str | None] = list(sentence.forms)
    for token in sentence.ranges:
        if "".join(sentence.forms[token.first : token.last + 1]) != token.columns[1]:
            forms[token.first : token.last + 1] = [token.columns[1]] + [None] * (token.last - token.first)
    return [form for form in forms if form]


def measure(checkout: Path, lang: str, gold: list[Sentence]) -> tuple[np.ndarray, int]:
    """Each paragraph's right, missed and extra boundaries, and how many sentences have the treebank's words."""
    texts = [sentence.text for sentence in gold]
    groups = [texts[start : start + _PARAGRAPH] for start in range(0, len(texts), _PARAGRAPH)]
    task = json.dumps([lang, [("" if lang == "ja" else " ").join(group) for group in groups], texts])
    ran = subprocess.run(
        [sys.executable, "-c", _READER], input=task, cwd=checkout, stdout=subprocess.PIPE, text=True, check=True
    )
    paragraphs, sentences = json.loads(ran.stdout)
    counts = []
    for group, read in zip(groups, paragraphs, strict=True):
        true, found = _boundaries(group), _boundaries([text for text, _ in read])
        counts.append([len(true & found), len(true - found), len(found - true)])
    same = sum(bool(read) and read[0][1] == _tokens(it) for read, it in zip(sentences, gold, strict=True))
    return np.array(counts), same


def _f1(counts: np.ndarray) -> np.ndarray:
    """[..., paragraphs, 3] -> [...]"""
    right, missed, extra = np.moveaxis(counts.sum(-2), -1, 0)
    return 200 * right / (2 * right + missed + extra)


def _row(before: tuple[np.ndarray, int], after: tuple[np.ndarray, int]) -> dict[str, str]:
    (old, old_words), (new, new_words) = before, after
    draws = np.random.default_rng(0).integers(len(old), size=(2000, len(old)))
    low, high = np.percentile(_f1(new[draws]) - _f1(old[draws]), [2.5, 97.5])
    return {
        "missed": f"{old[:, 1].sum()} → {new[:, 1].sum()}",
        "extra": f"{old[:, 2].sum()} → {new[:, 2].sum()}",
        "F1": f"{_f1(old):.1f} → {_f1(new):.1f}",
        "gain in F1": interval({"difference": float(_f1(new) - _f1(old)), "low": low, "high": high}),
        "words as in UD": f"{old_words} → {new_words}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebanks", type=Path, help="laid out as docs/development.md says")
    parser.add_argument("--before", type=Path, required=True, help="a checkout to compare with")
    parser.add_argument("--fit", action="store_true", help="print the development sets' figures, and publish nothing")
    arguments = parser.parse_args()
    patterns = ["fit/*-dev.conllu.gz"] if arguments.fit else ["paper/en_pud-ud-test.conllu", "test/*.conllu.gz"]
    rows = []
    for path in [path for pattern in patterns for path in sorted(arguments.treebanks.glob(pattern))]:
        gold = list(read_treebank(path))
        before, after = (measure(checkout, path.name[:2], gold) for checkout in (arguments.before, ROOT))
        rows.append({"treebank": path.name.split("-")[0].upper().replace("_", "-"), **_row(before, after)})
        print(*rows[-1].values(), sep="\t", flush=True)
    if not arguments.fit:
        publish("splitting", rows)


if __name__ == "__main__":
    main()
