"""Two parsers on the same held-out trees: before and after learning."""

from collections.abc import Sequence
from dataclasses import dataclass

from ssud_core.base.wording import counted
from ssud_core.metrics.attachment import Tally, percent
from ssud_core.metrics.intervals import paired_bootstrap, with_interval
from ssud_core.syntax.plain_tree import PlainTree

_LAS, _UAS, _TAGS = "las_without_punctuation", "uas_without_punctuation", "tags"
_COLUMNS = {_LAS: "head and label (LAS)", _UAS: "head (UAS)", _TAGS: "tag"}


@dataclass(frozen=True)
class HeldOutScores:
    """In per cent of words, punctuation aside."""

    trees: int
    words: int
    before: dict[str, float | None]
    after: dict[str, float | None]
    gain: float
    low: float | None
    high: float | None
    """The gain is in LAS, with its interval over sentences."""

    @property
    def is_better(self) -> bool:
        return self.gain > 0

    def rows(self) -> list[dict[str, object]]:
        return [
            {"right, %": name}
            | {title: "" if scores[key] is None else f"{scores[key]:.1f}" for key, title in _COLUMNS.items()}
            for name, scores in (("before", self.before), ("after", self.after))
        ]

    def verdict(self) -> str:
        outcome = "The new weights were then taught all the trees." if self.is_better else "The old weights are kept."
        return (
            f"On {counted(self.trees, 'held-out tree')} ({counted(self.words, 'word')}), parsed from words alone, LAS "
            f"changed by {with_interval(self.gain, self.low, self.high, '+.1f')}. {outcome}"
        )


def held_out_scores(
    golds: Sequence[PlainTree], before: Sequence[PlainTree], after: Sequence[PlainTree]
) -> HeldOutScores:
    old, new = (list(map(_tally, trees, golds)) for trees in (before, after))
    gains = [one.right[_LAS] - other.right[_LAS] for one, other in zip(new, old, strict=True)]
    words = [tally.words[_LAS] for tally in old]
    [(low, high)] = paired_bootstrap([gains], words)
    return HeldOutScores(len(golds), sum(words), _pooled(old), _pooled(new), 100 * sum(gains) / sum(words), low, high)


def _tally(tree: PlainTree, gold: PlainTree) -> Tally:
    tally = Tally()
    tally.add(tree, gold)
    for word in gold.sentence.content:
        if tag := gold.sentence.words[word].upos:
            tally.words[_TAGS] += 1
            tally.right[_TAGS] += tree.sentence.words[word].upos == tag
    return tally


def _pooled(tallies: Sequence[Tally]) -> dict[str, float | None]:
    return {
        name: percent(sum(each.right[name] for each in tallies), sum(each.words[name] for each in tallies))
        for name in _COLUMNS
    }
