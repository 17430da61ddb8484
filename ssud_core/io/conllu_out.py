"""Writing a tree as CoNLL-U, keeping all of the input that is not the parse."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from ssud_core.io.conllu_in import SENT_ID, TEXT
from ssud_core.sentence import Sentence, universal_label
from ssud_core.syntax.plain_tree import PlainTree, edge
from ssud_core.syntax.written import SPACED_TEXT, spelt_out

SCORE, PROBABILITY, FIXED, FORBIDDEN = _OUR_MISC = "SSUDScore", "SSUDProb", "SSUDFixed", "SSUDForbid"
_TYPED = "# typed = "
_OUR_COMMENT = re.compile(r"#\s*ssud_(\w+)\s*=\s*(.*)")


def to_conllu(tree: PlainTree) -> str:
    return sentence_block(filled_in(tree))


def sentence_block(sentence: Sentence) -> str:
    """Its comments and columns as they are."""
    ranges, lines = {token.first: token for token in sentence.ranges}, list(sentence.comments)
    for position, word in enumerate(sentence.words):
        if token := ranges.get(position):
            lines.append("\t".join([*token.columns[:6], "_", "_", "_", token.columns[9]]))
        columns = (word.form, word.lemma, word.upos or "_", word.xpos, word.feats, word.head, word.deprel, "_")
        lines.append("\t".join([str(position + 1), *columns, word.misc]))
    return "\n".join(lines) + "\n\n"


def filled_in(tree: PlainTree) -> Sentence:
    """The tree's sentence, with the tree in its columns and what made it in its comments."""
    words = []
    for position, (word, head, label) in enumerate(zip(tree.sentence.words, tree.heads, tree.relations, strict=True)):
        ours = [
            f"{name}={values[edge(position, head)]:.4f}"
            for name, values in ((SCORE, tree.scores), (PROBABILITY, tree.probabilities))
            if head is not None and edge(position, head) in values
        ]
        number, relation = (0, "root") if head is None else (head + 1, universal_label(label))
        misc = misc_with(misc_without(word.misc), ours)
        words.append(replace(word, upos=word.tag, head=str(number), deprel=relation, misc=misc))
    return with_facts(replace(tree.sentence, words=tuple(words)), tree.id, {**tree.settings, **tree.standing})


def misc_without(misc: str, names: Collection[str] = _OUR_MISC) -> str:
    """By default, without all that an earlier parse or review put there."""
    return "|".join(item for item in misc.split("|") if item.partition("=")[0] not in names) or "_"


def misc_with(misc: str, items: Sequence[str]) -> str:
    return "|".join(item for item in (misc, *items) if item != "_") or "_"


def typed_in(sentence: Sentence) -> str:
    """The line with its notation, as `own_comments` wrote it."""
    return next((comment.removeprefix(_TYPED) for comment in sentence.comments if comment.startswith(_TYPED)), "")


def facts_in(sentence: Sentence) -> dict[str, str]:
    """The reverse of `with_facts`."""
    comments = (comment for comment in sentence.comments if not comment.startswith(f"# {SPACED_TEXT} "))
    return {found[1]: found[2] for found in map(_OUR_COMMENT.match, comments) if found}


def with_facts(sentence: Sentence, name: str, facts: Mapping[str, object]) -> Sentence:
    """With these as its `ssud_` comments, in place of any that it had."""
    ours = (f"# ssud_{fact} = {' '.join(str(value).split())}" for fact, value in facts.items())
    return replace(sentence, comments=(*own_comments(sentence, name), *ours))


def own_comments(sentence: Sentence, name: str) -> tuple[str, ...]:
    """The input's comments in order. An id or a text that would be invalid is kept under another name."""
    missing = {"sent_id": name, "text": sentence.text}
    lines = []
    for comment in sentence.comments:
        for key, pattern in (("sent_id", SENT_ID), ("text", TEXT)):
            if found := pattern.match(comment):
                is_right = missing.get(key, "").split() == found[1].split()
                if key in missing:
                    lines.append(f"# {key} = {missing.pop(key)}")
                if not is_right:
                    lines.append(f"# original_{key} = {found[1]}".rstrip())
                break
        else:
            if not _OUR_COMMENT.match(comment):
                lines.append(comment)
    lines += [f"# {key} = {value}" for key, value in missing.items()]
    added = [f"{_TYPED}{sentence.typed}"] if sentence.typed else []
    if (spaced := spelt_out(sentence).text) != sentence.text:
        added.append(f"# {SPACED_TEXT} = {spaced}")
    return (*lines, *(line for line in added if line not in lines))
