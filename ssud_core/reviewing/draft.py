"""One sentence under review. All that is known of it stands in its CoNLL-U, which docs/formats.md describes."""

import zlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property

from ssud_core.decoding.pair_scores import PairScores
from ssud_core.errors import InputError
from ssud_core.fitting.files import digest_of_words
from ssud_core.io import conllu_out
from ssud_core.io.conllu_in import read_conllu
from ssud_core.io.conllu_out import FIXED, FORBIDDEN, PROBABILITY
from ssud_core.io.source import Source
from ssud_core.io.typed.notation import judgement_of
from ssud_core.metrics.attachment import gold_tree, has_labels
from ssud_core.sentence import Sentence, Word
from ssud_core.syntax.edits import Edits
from ssud_core.syntax.pins import held_pins
from ssud_core.syntax.plain_tree import PlainTree, edge

_HEAD, _LABEL, _TAG = "Head", "Label", "Tag"
_SAID_BY_MARKS = ("constraints", "corrected", "tags", "direction")
_FAULTY_TREE = "The heads that came with the file make no tree. Those that could be kept are fixed."


class FileTrees(Enum):
    """What becomes of the heads, labels and tags that an uploaded file has."""

    TO_CHECK = "Keep them, to be checked"
    CHECKED = "Keep them, as checked"
    SET_ASIDE = "Parse from the words alone"


@dataclass(frozen=True, eq=False)
class Draft:
    sentence: Sentence

    @classmethod
    def of(cls, sentence: Sentence, file_trees: FileTrees = FileTrees.TO_CHECK) -> "Draft":
        """One that was under review carries on. If another editor changed its tree, all of that counts as fixed."""
        found = cls(sentence)
        is_ours = "checked" in found.facts
        if is_ours and found.facts.get("tree") == found.checksum:
            return found
        if not is_ours and file_trees is FileTrees.SET_ASIDE:
            return found._as_it_came(Edits(), is_checked=False)
        found = found._with_one_root()
        is_checked = found.is_checked if is_ours else file_trees is FileTrees.CHECKED
        return found._as_it_came(found.as_it_stands, is_checked=is_checked)

    @classmethod
    def read(cls, content: bytes) -> "Draft":
        found = list(read_conllu(Source("It", content).lines()))
        if len(found) != 1:
            raise InputError(f"It must hold one sentence, and holds {len(found)}.")
        if isinstance(found[0], InputError):
            raise found[0]
        return cls.of(found[0])

    @cached_property
    def text(self) -> str:
        return conllu_out.sentence_block(self.sentence)

    @cached_property
    def facts(self) -> dict[str, str]:
        return conllu_out.facts_in(self.sentence)

    @cached_property
    def words_digest(self) -> str:
        """What fitted weights know a sentence by, if they were taught it."""
        return digest_of_words(self.sentence)

    @property
    def checksum(self) -> str:
        return _checksum(self.sentence)

    @cached_property
    def is_checked(self) -> bool:
        return self.facts.get("checked") == "yes" and self.tree is not None

    @cached_property
    def sureness(self) -> float | None:
        """The mean probability of its words' heads, had nothing been fixed. None if no parser has seen it."""
        return _probability(self.facts.get("sureness", ""))

    @property
    def tree(self) -> PlainTree | None:
        try:
            tree = gold_tree(self.sentence)
        except InputError:
            return None
        arcs = [(word, head) for word, head in enumerate(tree.heads) if head is not None]
        chances = {edge(word, head): self.probability_of(word) for word, head in arcs}
        return replace(tree, probabilities={pair: chance for pair, chance in chances.items() if chance is not None})

    @property
    def judgement(self) -> str:
        return judgement_of(conllu_out.typed_in(self.sentence))

    @property
    def shown(self) -> PlainTree | None:
        """Its tree with any judgement in front. A checked one is in no doubt."""
        tree, (first, *others) = self.tree, self.sentence.words
        if tree is None:
            return None
        sentence = replace(self.sentence, words=(replace(first, before=self.judgement), *others))
        return replace(tree, sentence=sentence, probabilities={} if self.is_checked else tree.probabilities)

    def probability_of(self, word: int) -> float | None:
        return _probability(_misc(self.sentence.words[word], PROBABILITY))

    @property
    def fixed(self) -> Edits:
        """What the user or their file fixed."""
        marks = [_misc(word, FIXED).split(",") for word in self.sentence.words]
        numbers = self._positions
        forbidden = [
            (position, numbers[other])
            for position, word in enumerate(self.sentence.words)
            for other in _misc(word, FORBIDDEN).split(",")
            if other in numbers
        ]
        return replace(self._edits(marks), forbidden=tuple(forbidden))

    @property
    def as_it_stands(self) -> Edits:
        """With every head, label and tag fixed."""
        return self._edits([[_HEAD, _LABEL, _TAG]] * len(self.sentence))

    def for_the_parser(self, edits: Edits) -> Sentence:
        """Without its tree, and with only the tags that are fixed."""
        tags = [tag for _, tag in edits.words] or [None] * len(self.sentence)
        words = (
            replace(word, head="_", deprel="_", misc=conllu_out.misc_without(word.misc)) for word in self.sentence.words
        )
        comments = conllu_out.own_comments(self.sentence, self.sentence.id)
        return replace(self.sentence, words=tuple(words), comments=comments, line=None, notes=()).with_tags(tags)

    def parsed(self, edits: Edits, free: PairScores, *, keeps_note: bool = False) -> "Draft":
        """Around `edits`, and unchecked. `free` are the parser's scores of `for_the_parser(edits)`."""
        held, conflicts = held_pins(edits, free.sentence, free.span)
        scores = free.held_to(held)
        tree = scores.best(PlainTree)
        sentence = conllu_out.filled_in(tree)
        # A file's own label stays as it is, even if UD has no such.
        words = [replace(word, deprel=label) for word, label in zip(sentence.words, tree.relations, strict=True)]
        root, as_root = words[tree.root], f"{PROBABILITY}={scores.chance_of_head(tree.root, None):.4f}"
        words[tree.root] = replace(root, misc=conllu_out.misc_with(root.misc, [as_root]))
        chances = [free.chance_of_head(word, tree.heads[word]) for word in tree.sentence.content]
        facts = self._model_and_language
        facts |= {name: str(value) for name, value in tree.settings.items() if name not in _SAID_BY_MARKS}
        facts["sureness"] = f"{sum(chances) / len(chances):.4f}"
        if note := " ".join(filter(None, [self.facts.get("note") if keeps_note else "", *conflicts])):
            facts["note"] = note
        return _draft(_marked(replace(sentence, words=tuple(words)), held), facts, is_checked=False)

    def meant_for(self, model: str, lang: str) -> "Draft":
        """So that a download names them, even if no parser has seen it."""
        return _draft(self.sentence, self.facts | {"model": model, "lang": lang}, is_checked=self.is_checked)

    def is_much_like(self, other: "Draft") -> bool:
        """Whether they differ at most by a new parse, which is nobody's work."""
        if self.is_checked or other.is_checked:
            return self.text == other.text
        own, others = (conllu_out.sentence_block(each.for_the_parser(each.fixed)) for each in (self, other))
        return own == others and self.fixed == other.fixed

    def reopened(self) -> "Draft":
        """Unchecked, and with all of it fixed, so that no parse undoes what was accepted."""
        return self._as_it_came(self.as_it_stands, is_checked=False)

    def unparsed(self, why: str) -> "Draft":
        return _draft(self.sentence, self.facts | {"unparsed": why}, is_checked=False)

    def accepted(self) -> "Draft":
        facts = {name: value for name, value in self.facts.items() if name != "note"}
        return _draft(self.sentence, facts, is_checked=True)

    @property
    def _model_and_language(self) -> dict[str, str]:
        return {name: value for name, value in self.facts.items() if name in ("model", "lang")}

    @property
    def _positions(self) -> dict[str, int]:
        return {str(position + 1): position for position in range(len(self.sentence))}

    def _edits(self, marks: list[list[str]]) -> Edits:
        words, positions = self.sentence.words, self._positions
        heads = {place: word.head for place, word in enumerate(words) if _HEAD in marks[place]}
        pinned = {place: positions[head] for place, head in heads.items() if head in positions}
        roots = sorted((place for place, head in heads.items() if head == "0"), key=lambda n: words[n].is_punctuation)
        labels = [(n, words[n].deprel) for n in pinned if _LABEL in marks[n] and words[n].deprel not in ("_", "root")]
        tagged = tuple((word.form, word.upos if _TAG in own else None) for word, own in zip(words, marks, strict=True))
        return Edits(
            words=tagged if any(tag for _, tag in tagged) else (),
            root=roots[0] if roots else None,
            pinned=tuple((head, word) for word, head in pinned.items()),
            labels=tuple(labels),
            typed=tuple(self.sentence.forms),
        )

    def _as_it_came(self, edits: Edits, *, is_checked: bool) -> "Draft":
        sentence, facts = self.for_the_parser(edits), self._model_and_language
        if edits.pinned or edits.root is not None:
            pairs = zip(sentence.words, self.sentence.words, strict=True)
            words = tuple(replace(word, head=own.head, deprel=own.deprel) for word, own in pairs)
            sentence = replace(sentence, words=words)
            if self.tree is None and all(word.head != "_" for word in words):
                facts["note"] = _FAULTY_TREE
        is_whole = self.tree is not None and has_labels(sentence)
        return _draft(_marked(sentence, edits), facts, is_checked=is_checked and is_whole)

    def _with_one_root(self) -> "Draft":
        """Older treebanks hang punctuation on the root, and have other names for the root's label."""
        tree, words = self.tree, list(self.sentence.words)
        if tree is None:
            return self
        for place, word in enumerate(words):
            if place == tree.root:
                words[place] = replace(word, deprel="root")
            elif word.head == "0":
                words[place] = replace(word, head=str(tree.root + 1), deprel="punct")
        return Draft(replace(self.sentence, words=tuple(words)))


def _draft(sentence: Sentence, facts: Mapping[str, str], *, is_checked: bool) -> Draft:
    facts = {**facts, "checked": "yes" if is_checked else "no", "tree": _checksum(sentence)}
    return Draft(conllu_out.with_facts(sentence, sentence.id, facts))


def _checksum(sentence: Sentence) -> str:
    """A reader gives a mark its tag from the XPOS column, so that tag is left out."""
    rows = (
        (word.form, "_" if word.upos in (None, "PUNCT") else word.upos, word.head, word.deprel)
        for word in sentence.words
    )
    columns = "\n".join("\t".join(map(str, row)) for row in rows)
    return f"{zlib.crc32(columns.encode()):08x}"


def _marked(sentence: Sentence, edits: Edits) -> Sentence:
    by_mark: dict[str, Collection[int | None]] = {
        _HEAD: {edits.root, *(word for _, word in edits.pinned)},
        _LABEL: {word for word, _ in edits.labels},
        _TAG: {place for place, (_, tag) in enumerate(edits.words) if tag},
    }
    words = []
    for place, word in enumerate(sentence.words):
        values = {
            FIXED: [mark for mark, places in by_mark.items() if place in places],
            FORBIDDEN: [str(other + 1) for one, other in edits.forbidden if one == place],
        }
        ours = [f"{name}={','.join(listed)}" for name, listed in values.items() if listed]
        words.append(replace(word, misc=conllu_out.misc_with(conllu_out.misc_without(word.misc, values), ours)))
    return replace(sentence, words=tuple(words))


def _misc(word: Word, name: str) -> str:
    return next((item.partition("=")[2] for item in word.misc.split("|") if item.startswith(f"{name}=")), "")


def _probability(written: str) -> float | None:
    try:
        return float(written) if 0 <= float(written) <= 1 else None
    except ValueError:
        return None
