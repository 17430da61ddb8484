"""How well typed text is split into sentences and words, against the treebanks' own splits.

python -m benchmarks.splitting TREEBANKS --before FOLDER, where FOLDER is a checkout of an earlier version.
"""

import argparse
import itertools
import json
import subprocess
import sys
from pathlib import Path

from benchmarks.results import ROOT, publish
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


def measure(checkout: Path, lang: str, gold: list[Sentence]) -> dict[str, float]:
    texts = [sentence.text for sentence in gold]
    groups = [texts[start : start + _PARAGRAPH] for start in range(0, len(texts), _PARAGRAPH)]
    task = json.dumps([lang, [("" if lang == "ja" else " ").join(group) for group in groups], texts])
    ran = subprocess.run(
        [sys.executable, "-c", _READER], input=task, cwd=checkout, stdout=subprocess.PIPE, text=True, check=True
    )
    paragraphs, sentences = json.loads(ran.stdout)
    right = missed = extra = 0
    for group, read in zip(groups, paragraphs, strict=True):
        true, found = _boundaries(group), _boundaries([text for text, _ in read])
        right, missed, extra = right + len(true & found), missed + len(true - found), extra + len(found - true)
    same = sum(bool(read) and read[0][1] == _tokens(it) for read, it in zip(sentences, gold, strict=True))
    f1 = 200 * right / (2 * right + missed + extra)
    return {"boundaries": right + missed, "missed": missed, "extra": extra, "f1": f1, "words": 100 * same / len(gold)}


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
        columns = {"missed": "Missed", "extra": "Extra", "f1": "F1", "words": "Words as in UD, %"}
        row = {"Treebank": path.name.split("-")[0].upper().replace("_", "-"), "Boundaries": str(after["boundaries"])}
        for key, title in columns.items():
            digits = int(key in ("f1", "words"))
            row[title] = f"{before[key]:.{digits}f} → {after[key]:.{digits}f}"
        rows.append(row)
        print(*row.values(), sep="\t", flush=True)
    if not arguments.fit:
        publish("splitting", rows)


if __name__ == "__main__":
    main()
