"""How well typed text is split into sentences and words, against the treebanks' own splits."""

import argparse
import itertools
from pathlib import Path

import numpy as np

from benchmarks.results import publish
from ssud_core import Sentence, SSUDError, read_treebank
from ssud_core.io.text import read_text

_PARAGRAPH = 5


def _read(text: str, lang: str, *, one_per_line: bool = False) -> list[Sentence]:
    try:
        return read_text(text, lang=lang, one_per_line=one_per_line)
    except SSUDError:
        return []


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


def _boundary_counts(lang: str, gold: list[Sentence]) -> np.ndarray:
    """Each paragraph's right, missed and extra boundaries."""
    space = "" if lang in ("ja", "zh") else " "
    counts = []
    for start in range(0, len(gold), _PARAGRAPH):
        texts = [sentence.text for sentence in gold[start : start + _PARAGRAPH]]
        true = _boundaries(texts)
        found = _boundaries([sentence.typed or sentence.text for sentence in _read(space.join(texts), lang)])
        counts.append([len(true & found), len(true - found), len(found - true)])
    return np.array(counts)


def _has_the_treebanks_words(sentence: Sentence, lang: str) -> bool:
    return [read.forms for read in _read(sentence.text, lang, one_per_line=True)] == [_tokens(sentence)]


def _f1(counts: np.ndarray) -> np.ndarray:
    """[..., paragraphs, 3] -> [...]"""
    right, missed, extra = np.moveaxis(counts.sum(-2), -1, 0)
    return 200 * right / (2 * right + missed + extra)


def measure(lang: str, gold: list[Sentence]) -> dict[str, str]:
    counts = _boundary_counts(lang, gold)
    draws = np.random.default_rng(0).integers(len(counts), size=(2000, len(counts)))
    low, high = np.percentile(_f1(counts[draws]), [2.5, 97.5])
    same = sum(_has_the_treebanks_words(sentence, lang) for sentence in gold)
    return {
        "sentences": f"{len(gold):,}",
        "missed": str(counts[:, 1].sum()),
        "extra": str(counts[:, 2].sum()),
        "F1": f"{_f1(counts):.1f} ({low:.1f} to {high:.1f})",
        "words as in UD": f"{same:,}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebanks", type=Path, help="laid out as docs/development.md says")
    parser.add_argument("--fit", action="store_true", help="print the development sets' figures, and publish nothing")
    arguments = parser.parse_args()
    patterns = ["fit/*-dev.conllu.gz"] if arguments.fit else ["paper/en_pud-ud-test.conllu", "test/*.conllu.gz"]
    rows = []
    for path in [path for pattern in patterns for path in sorted(arguments.treebanks.glob(pattern))]:
        name = path.name.split("-")[0].upper().replace("_", "-")
        rows.append({"treebank": name, **measure(path.name[:2], list(read_treebank(path)))})
        print(*rows[-1].values(), sep="\t", flush=True)
    if not arguments.fit:
        publish("splitting", rows)


if __name__ == "__main__":
    main()
