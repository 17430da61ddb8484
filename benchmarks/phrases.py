"""How often a span's score prefers a gold subtree to a span that crosses one, and how long scoring takes."""

import json
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from tqdm import tqdm

from benchmarks.results import ROOT, publish, run_parts, seconds_of
from ssud_core import Parser, Sentence, read_treebank
from ssud_core.base.models import CAUSAL_MODEL
from ssud_core.base.settings import Settings
from ssud_core.metrics.attachment import gold_tree
from ssud_core.metrics.intervals import paired_bootstrap, with_interval
from ssud_core.running.cache import Cache
from ssud_core.running.phrases import PhraseTester
from ssud_core.syntax.accuracy import setup_name
from ssud_core.syntax.plain_tree import PlainTree
from ssud_core.syntax.spans import WordSpan, crosses, inner_subtrees, span_size, spans_of_size, subtrees

_PUD = "paper/en_pud-ud-test.conllu"
_TIMED = "Mary will read the long book about syntax after dinner next week."
_ROUNDS = 3


@dataclass(frozen=True)
class Contest:
    """A gold subtree against a crossing span of its length. A win counts 2 and a tie 1."""

    kind: str
    by_score: int
    by_place: int
    is_inside: bool
    """Whether neither span touches an end of the sentence."""


class Setup(NamedTuple):
    name: str
    sentences: Sequence[Sentence]
    settings: Settings = Settings()
    proforms: Sequence[str] | None = None
    is_stated: bool = False
    """Whether the app gives this figure for these settings."""


def _sentences(path: Path, longest: int = 20) -> list[Sentence]:
    return [sentence for sentence in read_treebank(path) if 8 <= len(sentence.content) <= longest]


def _kind(tree: PlainTree, head: int) -> str:
    tag = tree.sentence.tags[head]
    children = {
        (tree.relations[word], tree.sentence.tags[word]) for word, above in enumerate(tree.heads) if above == head
    }
    if any(relation == "cc" for relation, _ in children):
        return "conjunct, with its conjunction"
    if tag in ("VERB", "AUX") or ("cop", "AUX") in children:
        return "clause"
    if ("case", "ADP") in children:
        return "prepositional phrase"
    return "noun phrase" if tag in ("NOUN", "PROPN", "PRON") else "other"


def _points(ours: Any, theirs: Any) -> int:
    return 1 if ours == theirs else 2 * (ours > theirs)


def _contests(tester: PhraseTester, sentence: Sentence) -> list[Contest]:
    """Each subtree meets one crossing span, drawn at random. Every model gets the same ones."""
    tree, generator = gold_tree(sentence), random.Random(sentence.id)
    gold, pairs = subtrees(tree), []
    for span in sorted(gold):
        alike = spans_of_size(sentence, span_size(sentence, span))
        if crossing := [other for other in alike if any(crosses(other, each) for each in gold)]:
            pairs.append((span, generator.choice(crossing)))
    spans = sorted({span for pair in pairs for span in pair})
    scores = {phrase.span: phrase.score for phrase in tester.scored(sentence, spans)}

    def at_ends(span: WordSpan) -> tuple[bool, bool]:
        return span[1] == sentence.content[-1], span[0] == sentence.content[0]

    return [
        Contest(
            _kind(tree, gold[span]),
            _points(scores[span], scores[other]),
            _points(at_ends(span), at_ends(other)),
            not any(at_ends(span) + at_ends(other)),
        )
        for span, other in pairs
    ]


def _rate(hits: Sequence[int], totals: Sequence[int]) -> str:
    """Whole sentences are resampled."""
    [(low, high)] = paired_bootstrap([hits], totals)
    return with_interval(100 * sum(hits) / sum(totals), low, high)


def _won(found: Sequence[Sequence[Contest]], among: Callable[[Contest], bool], by: str = "by_score") -> str:
    chosen = [list(filter(among, contests)) for contests in found]
    return _rate([sum(getattr(each, by) for each in some) for some in chosen], [2 * len(some) for some in chosen])


def preference(folder: Path) -> None:
    english, german = _sentences(folder / _PUD), _sentences(folder / "test/de_pud-ud-test.conllu.gz")
    turkish = _sentences(folder / "test/tr_pud-ud-test.conllu.gz")
    setups = [
        Setup("English, EWT dev", _sentences(folder / "fit/en_ewt-ud-dev.conllu.gz")[::6]),
        Setup("**English PUD**", english, is_stated=True),
        Setup("a third of it", english[::3]),
        Setup("that third, untrained (seed 0)", english[::3], Settings(untrained=0)),
        Setup("that third, with no pro-forms", english[::3], proforms=()),
        Setup("that third, GPT-2", english[::3], Settings(model=CAUSAL_MODEL), is_stated=True),
        Setup("German PUD, a third", german[::3], Settings(lang="de"), is_stated=True),
        Setup("Turkish PUD, a fifth", turkish[::5], Settings(lang="tr"), is_stated=True),
    ]
    rows, in_app = [], {}
    for name, sentences, settings, proforms, is_stated in setups:
        tester = PhraseTester(settings, Cache(), proforms)
        found = [_contests(tester, sentence) for sentence in tqdm(sentences, name, disable=None, leave=False)]
        pairs = [contest for contests in found for contest in contests]
        rows.append(
            {
                "sentences": name,
                "pairs": f"{len(pairs):,}",
                "by the score": _won(found, lambda _: True),
                "by place alone": _won(found, lambda _: True, "by_place"),
                "by the score, away from the ends": _won(found, lambda contest: contest.is_inside),
            }
        )
        print(rows[-1], flush=True)
        if sentences is english:
            publish("phrase-kinds", _by_kind(found))
        if is_stated:
            in_app[setup_name(settings)] = round(50 * sum(contest.by_score for contest in pairs) / len(pairs), 1)
    publish("phrases", rows)
    (ROOT / "assets" / "phrase-accuracy.json").write_text(json.dumps(in_app, indent=1) + "\n")


def _by_kind(found: Sequence[Sequence[Contest]]) -> list[dict[str, Any]]:
    kinds = [contest.kind for contests in found for contest in contests]
    return [
        {
            "subtree": kind,
            "pairs": kinds.count(kind),
            "by the score": _won(found, lambda contest, kind=kind: contest.kind == kind),
            "by place alone": _won(found, lambda contest, kind=kind: contest.kind == kind, "by_place"),
        }
        for kind in sorted(set(kinds), key=lambda kind: -kinds.count(kind))
    ]


def bracketing(folder: Path) -> None:
    sentences, tester, parser = (
        _sentences(folder / _PUD, 12),
        PhraseTester(Settings(), Cache()),
        Parser(method="weighted"),
    )
    ways: dict[str, Callable[[Sentence], Sequence[WordSpan]]] = {
        "right-branching": lambda sentence: [(first, sentence.content[-1]) for first in sentence.content[1:-1]],
        "the scores alone": lambda sentence: tester.every(sentence).brackets,
        "the best parse (supervised)": lambda sentence: list(inner_subtrees(parser.parse(sentence.forms))),
    }
    golds, rows = [inner_subtrees(gold_tree(sentence)) for sentence in sentences], []
    for name, way in ways.items():
        pairs = list(zip(map(way, tqdm(sentences, name, disable=None, leave=False)), golds, strict=True))
        clear = [sum(not any(crosses(span, each) for each in gold) for span in ours) for ours, gold in pairs]
        rows.append(
            {
                "brackets from": name,
                "sentences": len(sentences),
                "gold subtrees found": _rate([len({*ours} & {*gold}) for ours, gold in pairs], list(map(len, golds))),
                "brackets that cross none": _rate(clear, [len(ours) for ours, _ in pairs]),
            }
        )
    publish("bracketing", rows)


def speed(_: Path) -> None:
    parser = Parser(cache=False, device="cpu")
    works: dict[str, Callable[[], object]] = {
        "a tree at k = 10": lambda: parser.parse(_TIMED, k=10),
        "one span, with all its replacements and their trees": lambda: parser.replacements(
            _TIMED, (3, 7), own=["a novel"]
        ),
        "all 66 spans": lambda: parser.phrases(_TIMED),
    }
    seconds = {name: float("inf") for name in works}
    for _round in range(_ROUNDS):
        for name, work in works.items():
            seconds[name] = min(seconds[name], seconds_of(work))
    tree = seconds["a tree at k = 10"]
    rows = [{"work": name, "seconds": f"{s:.2f}", "times the tree": f"{s / tree:.2f}"} for name, s in seconds.items()]
    publish("phrase-speed", rows)


if __name__ == "__main__":
    run_parts(__doc__, [preference, bracketing, speed])
