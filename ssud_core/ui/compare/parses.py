"""Which parses the address asks for, and their trees."""

import functools
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ssud_core.base.progress import Progress
from ssud_core.base.settings import DEFAULT_K, Settings
from ssud_core.decoding.pair_scores import PairScores
from ssud_core.errors import InputError, SSUDError, excerpt
from ssud_core.io.conllu_in import read_conllu
from ssud_core.io.text import read_edited
from ssud_core.io.typed.carrying import with_glosses_after_split
from ssud_core.methods import METHODS, method_of
from ssud_core.metrics.alignment import is_same_text
from ssud_core.metrics.attachment import gold_tree
from ssud_core.sentence import Sentence, Word
from ssud_core.syntax.edits import Edits
from ssud_core.syntax.length import parsable
from ssud_core.syntax.pins import held_pins
from ssud_core.tree import Tree
from ssud_core.ui import checks, controls, work
from ssud_core.ui.kept import Kept
from ssud_core.ui.offered import GOLD, MAX_PARSES
from ssud_core.ui.view import View

COUNT = Kept("compare.count", 0, checks.number(0, MAX_PARSES))
"""Once a parse was added or removed. A removed parse keeps its settings, so that a pasted gold tree is not lost."""
FIRST = Kept("compare.first", 1, checks.number(1, 999))
"""The first sentence that is compared, where the box has more than fit."""


@dataclass(frozen=True)
class Parse:
    name: str
    choices: dict[str, Any]
    sentence: Sentence | None
    """None for a gold tree, and for a text of its own that is yet to be read."""
    edits: Edits
    in_the_box: Sentence
    """The sentence that a text of its own stands in for."""

    @property
    def is_gold(self) -> bool:
        return bool(self.choices["method"] == GOLD)


class OtherSentence(InputError):
    """A gold tree for none of the sentences that are parsed."""

    def __init__(self, sentence: Sentence) -> None:
        super().__init__(f"The gold tree is for {excerpt(sentence.text, 80)}, so nothing here is scored against it.")
        self.sentence = sentence


def _changes(view: View) -> list[dict[str, Any]]:
    return [dict(parse) for parse in view.parses] + [{} for _ in range(len(view.parses), MAX_PARSES)]


def least(view: View, sentences: int) -> int:
    """Enough parses for each sentence to have one that is not a gold tree."""
    places = [n for n, changes in enumerate(_changes(view), 1) if changes.get("method") != GOLD]
    return max(2, places[sentences - 1] if sentences <= len(places) else MAX_PARSES)


def asked_for(view: View, typed: Sequence[Sentence]) -> list[Parse]:
    changes = _changes(view)[: max(least(view, len(typed)), COUNT.get(view) or len(view.parses))]
    room = sum(each.get("method") != GOLD for each in changes)
    following, parses = max(1, min(FIRST.get(view), len(typed) - room + 1)), []
    for index, changed in enumerate(changes):
        number, method = min(following, len(typed)), changed.get("method", view.settings.method)
        sentence, following = typed[number - 1], following + (method != GOLD)
        k = METHODS[method].default_k if method not in (view.settings.method, GOLD) and view.k else view.k
        usual = {
            "text": sentence.typed or sentence.text,
            "method": method,
            "model": view.settings.model,
            "recipe": view.settings.recipe,
            "k": 0 if index == 0 and len(typed) == 1 else k,
            "layer": view.layer,
            "gold": "",
        }
        is_own = method == GOLD or changed.get("text", usual["text"]) != usual["text"]
        name, edits = chr(ord("A") + index), Edits() if is_own else view.edits_of(number)
        parses.append(Parse(name, usual | changed, None if is_own else sentence, edits, sentence))
    return parses


def change(view: View, index: int, **values: Any) -> None:
    """None gives a setting its usual value."""
    changes = _changes(view)[: max(index + 1, len(view.parses))]
    changes[index] |= values
    view.parses = tuple(tuple(item for item in each.items() if item[1] is not None) for each in changes)


def after_reset(view: View) -> tuple[tuple[tuple[str, Any], ...], ...]:
    """A pasted gold tree is the user's work and no setting, so it stays."""
    kept = [
        tuple(item for item in parse if dict(parse).get("gold") and (item[0] == "gold" or item == ("method", GOLD)))
        for parse in view.parses
    ]
    return tuple(kept[: max((n for n, parse in enumerate(kept, 1) if parse), default=0)])


def read_gold(pasted: str) -> Tree:
    items = list(read_conllu(enumerate(unicodedata.normalize("NFC", pasted).splitlines(), 1)))
    for item in items:
        if isinstance(item, InputError):
            raise item
    sentences = [item for item in items if isinstance(item, Sentence)]
    if len(sentences) != 1:
        raise InputError("Paste one sentence in CoNLL-U, with its heads.")
    gold = gold_tree(sentences[0])
    return Tree(
        sentence=gold.sentence, edges=gold.edges, root=gold.root, labels=gold.labels, provenance=gold.provenance
    )


def outcomes(view: View, parses: Sequence[Parse]) -> dict[str, Tree | SSUDError]:
    found: dict[str, Tree | SSUDError] = {}
    inputs: dict[str, Parse] = {}
    for parse in parses:
        try:
            if parse.is_gold:
                found[parse.name] = read_gold(parse.choices["gold"])
            else:
                inputs[parse.name] = replace(parse, sentence=parse.sentence or _own_sentence(view, parse))
        except SSUDError as error:
            found[parse.name] = error
    for name, gold in list(found.items()):
        if isinstance(gold, Tree) and inputs:
            try:
                inputs |= _on_its_words(gold.sentence, list(inputs.values()))
            except OtherSentence as error:
                found[name] = error
    for name, parse in inputs.items():
        try:
            found[name] = _tree(view, parse)
        except SSUDError as error:
            found[name] = error
    return dict(sorted(found.items()))


def _own_sentence(view: View, parse: Parse) -> Sentence:
    return read_edited(parse.choices["text"], parse.in_the_box, lang=view.settings.lang, options=view.text_options)


def _on_its_words(gold: Sentence, parses: Sequence[Parse]) -> dict[str, Parse]:
    """Edges can be scored only between the same words, so a sentence that gold splits otherwise is parsed as gold's.

    A minimal pair may differ only in a comma, and only its closer member is gold's.
    """

    def closeness(sentence: Sentence) -> tuple[bool, ...]:
        return sentence.forms == gold.forms, "".join(sentence.text.split()) == "".join(gold.text.split())

    same = [parse.sentence for parse in parses if parse.sentence and is_same_text(parse.sentence, gold)]
    if not same:
        raise OtherSentence(gold)
    forms = max(same, key=closeness).forms
    if forms == gold.forms:
        return {}
    note = f"The gold tree has other words, so those are parsed: {' | '.join(gold.forms)}"
    bare = Sentence(tuple(Word(word.form, misc=word.misc) for word in gold.words), ranges=gold.ranges, notes=(note,))
    return {
        p.name: replace(p, sentence=with_glosses_after_split(bare, p.sentence), edits=Edits())
        for p in parses
        if p.sentence and p.sentence.forms == forms
    }


def _tree(view: View, parse: Parse) -> Tree:
    assert parse.sentence
    choices, edits, sentence = parse.choices, parse.edits, parsable(parse.sentence)
    settings = view.settings_for(choices["method"], model=choices["model"], recipe=choices["recipe"])
    method = method_of(settings.method, settings.recipe)
    k, layer = (choices[name] if name in method.options else None for name in ("k", "layer"))
    root = edits.root if "root" in method.options and edits.root in sentence.content else None
    if method.is_explorable:  # Explore's own analysis, unless target-only will do
        request = work.Request(settings, sentence, DEFAULT_K, edits.of_substitutes)
        explored = (request if k else work.Request(settings, sentence, 0)).wait()
        return controls.held(explored, replace(edits, root=root)).tree(k=k, layer=layer, root=root)
    scores = work.wait(("scores", settings, sentence, k), functools.partial(_scores, settings, sentence, k))
    own = Edits(words=edits.words, typed=edits.typed, root=root)
    if "model" in method.options:  # a baseline or a reference parser stays as it is
        own = replace(own, pinned=edits.pinned, labels=edits.labels, forbidden=edits.forbidden)
    return scores.held_to(held_pins(own, scores.sentence, scores.span).edits).best(Tree)


def _scores(settings: Settings, sentence: Sentence, k: int | None, progress: Progress) -> PairScores:
    pipeline = work.pipeline(settings)
    cell = pipeline.cell(k, progress=progress)
    return pipeline.score([sentence], [cell], progress)[0].cells[cell]
