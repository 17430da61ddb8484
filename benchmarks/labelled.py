"""Trees written one to a line, as CoNLL-U: python -m benchmarks.labelled FILE... > OUT

A word is FORM/UPOS/HEAD/LABEL. A form may list choices, as in dog|cat|fox, and then the line stands for as many
sentences as its longest list: the first choices together, then the second ones. `## NAME` starts a construction.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

from ssud_core.syntax.spacing import starts_with_closing_mark

_DATA = Path(__file__).parent / "data"
TEST = _DATA / "constructions-test.txt"
FIT = sorted(_DATA.glob("constructions-fit-*.txt"))
_CLITICS = ("n't", "'s", "'re", "'ll", "'ve", "'d", "'m")


def _sentences(line: str) -> Iterator[list[list[str]]]:
    words = [word.rsplit("/", 3) for word in line.split()]
    choices = [form.split("|") for form, *_ in words]
    for turn in range(max(map(len, choices))):
        yield [[forms[turn % len(forms)], *rest] for forms, (_, *rest) in zip(choices, words, strict=True)]


def to_conllu(path: Path) -> Iterator[str]:
    construction, count = "", 0
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("## "):
            construction = line[3:]
        if line.startswith("#") or not line.strip():
            continue
        for words in _sentences(line):
            count, text, rows = count + 1, "", []
            following = [form for form, *_ in words[1:]] + [""]
            for number, ((form, tag, head, label), after) in enumerate(zip(words, following, strict=True), 1):
                is_joined = starts_with_closing_mark(after) or after in _CLITICS
                text += form if is_joined else f"{form} "
                misc = "SpaceAfter=No" if is_joined else "_"
                rows.append(f"{number}\t{form}\t_\t{tag}\t_\t_\t{head}\t{label}\t_\t{misc}\n")
            comments = f"# sent_id = {path.stem}-{count}\n# construction = {construction}\n# text = {text.strip()}\n"
            yield f"{comments}{''.join(rows)}\n"


if __name__ == "__main__":
    for name in sys.argv[1:]:
        sys.stdout.writelines(to_conllu(Path(name)))
