"""The parts of the treebanks that shipped weights are fitted on, and those that are kept back for temperatures."""

import argparse
import gzip
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np

T = TypeVar("T")

_ENGLISH_SHARE = 3_500
"""Sentences of EWT train: about as many words as the four other languages have together."""
_EVERY = 10
_MOST_WORDS = 110


def kept_back(sentences: Sequence[T]) -> Sequence[T]:
    return sentences[::_EVERY]


def _blocks(path: Path) -> list[str]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return file.read().strip().split("\n\n")


def write(folder: Path, output: Path) -> None:
    """A file for each language: the share of EWT train, and each other dev set less what is kept back."""
    train = _blocks(folder / "fit" / "en_ewt-ud-train.conllu.gz")
    parts = {"en": [train[index] for index in np.random.default_rng(0).permutation(len(train))[:_ENGLISH_SHARE]]}
    for path in (folder / "fit").glob("*-dev.conllu.gz"):
        blocks = _blocks(path)
        left_out = set(kept_back(range(len(blocks))))
        parts.setdefault(path.name[:2], [block for index, block in enumerate(blocks) if index not in left_out])
    for lang, blocks in parts.items():
        short = [block for block in blocks if f"\n{_MOST_WORDS + 1}\t" not in block]
        (output / f"{lang}.conllu").write_text("".join(f"{block}\n\n" for block in short), encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebanks", type=Path)
    parser.add_argument("output", type=Path, help="a folder")
    arguments = parser.parse_args()
    write(arguments.treebanks, arguments.output)
