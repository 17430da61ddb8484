"""Writing a tree as CoNLL-U, keeping all of the input that is not the parse."""

import re

from ssud_core.io.conllu_in import SENT_ID
from ssud_core.sentence import universal_label
from ssud_core.syntax.plain_tree import PlainTree, edge
from ssud_core.syntax.written import SPACED_TEXT, spelt_out

_TEXT = re.compile(r"#\s*text\s*=\s*(.*)")
_OUR_COMMENT = re.compile(r"#\s*ssud_\w+\s*=")
_OURS = ("SSUDScore=", "SSUDProb=")


def to_conllu(tree: PlainTree) -> str:
    sentence = tree.sentence
    ranges = {token.first: token for token in sentence.ranges}
    lines = _comments(tree)
    for position, (word, head, label) in enumerate(zip(sentence.words, tree.heads, tree.relations, strict=True)):
        if token := ranges.get(position):
            lines.append("\t".join([*token.columns[:6], "_", "_", "_", token.columns[9]]))
        misc = [item for item in word.misc.split("|") if item != "_" and not item.startswith(_OURS)]
        for name, values in zip(_OURS, (tree.scores, tree.probabilities), strict=True):
            if head is not None and edge(position, head) in values:
                misc.append(f"{name}{values[edge(position, head)]:.4f}")
        number, relation = (0, "root") if head is None else (head + 1, universal_label(label))
        columns = (position + 1, word.form, word.lemma, word.tag, word.xpos, word.feats, number, relation, "_")
        lines.append("\t".join([*map(str, columns), "|".join(misc) or "_"]))
    return "\n".join(lines) + "\n\n"


def _comments(tree: PlainTree) -> list[str]:
    """The input's comments in order. An id or a text that would be invalid is kept under another name."""
    sentence = tree.sentence
    missing = {"sent_id": tree.id, "text": sentence.text}
    lines = []
    for comment in sentence.comments:
        for name, pattern in (("sent_id", SENT_ID), ("text", _TEXT)):
            if found := pattern.match(comment):
                is_right = missing.get(name, "").split() == found[1].split()
                if name in missing:
                    lines.append(f"# {name} = {missing.pop(name)}")
                if not is_right:
                    lines.append(f"# original_{name} = {found[1]}".rstrip())
                break
        else:
            if not _OUR_COMMENT.match(comment):
                lines.append(comment)
    lines += [f"# {name} = {value}" for name, value in missing.items()]
    if sentence.typed:
        lines.append(f"# typed = {sentence.typed}")
    if (spaced := spelt_out(sentence).text) != sentence.text:
        lines.append(f"# {SPACED_TEXT} = {spaced}")
    ours = {**tree.settings, **tree.standing}
    return lines + [f"# ssud_{name} = {' '.join(str(value).split())}" for name, value in ours.items()]
