"""The parts of the treebanks that shipped weights are fitted on, and those that are kept back to choose settings."""

import argparse
import gzip
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np

from benchmarks import labelled

T = TypeVar("T")

_ENGLISH_SHARE = 3_500
_EVERY = 10
_MOST_WORDS = 110
_TOO_ALIKE = 0.6
"""The share of two sentences' words that both have."""
_TALK_AS_EWT = {
    r"\tnsubj:outer\t": r"\tnsubj\t",
    r"\t(obl|nmod):(?:tmod|npmod)\t": r"\t\1:unmarked\t",
    r"(\t(?:when|where|how|why)\t)SCONJ(\t.*\t)mark\t": r"\1ADV\2advmod\t",
    r"(\t(?:when|where|how|why)\t)SCONJ\t": r"\1ADV\t",
}
"""Where English CHILDES follows other conventions than EWT."""


def kept_back(sentences: Sequence[T]) -> Sequence[T]:
    return sentences[::_EVERY]


def other_dev_sets(folder: Path) -> dict[str, Path]:
    """By language, for all but English."""
    paths = sorted((folder / "fit").glob("*-dev.conllu.gz"))
    return {path.name[:2]: path for path in paths if not path.name.startswith("en")}


def _blocks(path: Path) -> list[str]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return file.read().strip().split("\n\n")


def _not_kept_back(blocks: Sequence[str]) -> list[str]:
    left_out = set(kept_back(range(len(blocks))))
    return [block for index, block in enumerate(blocks) if index not in left_out]


def _talk(folder: Path) -> list[str]:
    blocks = _blocks(folder / "fit" / "en_childes-adults.conllu.gz")
    for old, new in _TALK_AS_EWT.items():
        blocks = [re.sub(old, new, block) for block in blocks]
    return blocks


def constructions() -> list[str]:
    """The model-labelled sentences for fitting, less any that comes close to one for testing."""

    def words(block: str) -> set[str]:
        return set(re.findall(r"^\d+\t(\w+)", block.lower(), re.M))

    tests = [words(block) for block in labelled.to_conllu(labelled.TEST)]
    blocks = {block.strip(): words(block) for path in labelled.FIT for block in labelled.to_conllu(path)}
    return [block for block, own in blocks.items() if all(len(own & t) < _TOO_ALIKE * len(own | t) for t in tests)]


def write(folder: Path, output: Path) -> None:
    """English parts as en_NAME.conllu, and each other language's dev set, less what is kept back, under other/."""
    train, talk = _blocks(folder / "fit" / "en_ewt-ud-train.conllu.gz"), _talk(folder)
    parts = {
        "en_share": [train[index] for index in np.random.default_rng(0).permutation(len(train))[:_ENGLISH_SHARE]],
        "en_third": train[2::3],
        "en_talk": _not_kept_back(talk),
        "en_talk-kept-back": kept_back(talk),
        "en_constructions": constructions(),
        **{f"other/{lang}": _not_kept_back(_blocks(path)) for lang, path in other_dev_sets(folder).items()},
    }
    (output / "other").mkdir(parents=True, exist_ok=True)
    for name, blocks in parts.items():
        short = [block for block in blocks if f"\n{_MOST_WORDS + 1}\t" not in block]
        (output / f"{name}.conllu").write_text("".join(f"{block}\n\n" for block in short), encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebanks", type=Path)
    parser.add_argument("output", type=Path, help="a folder")
    arguments = parser.parse_args()
    write(arguments.treebanks, arguments.output)
