"""Conditions that a model cannot tell apart, because what sets them apart never reaches it."""

import itertools
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

from ssud_core.base.progress import Progress, silent
from ssud_core.base.wording import counted
from ssud_core.errors import excerpt
from ssud_core.model.spelling import input_identity
from ssud_core.running.pipeline import Pipeline
from ssud_core.sentence import Sentence
from ssud_core.syntax.written import WrittenWords

_ITEMS_NAMED = 5
_MOST_WARNINGS = 10


@dataclass(frozen=True)
class Presented:
    item: str
    condition: str
    text: str
    """All that the user gave the model to read."""
    read: str
    """What is left of it for the model."""


def tree_warnings(
    pipeline: Pipeline, sentences: Iterable[tuple[str, str, Sentence]], progress: Progress = silent
) -> list[str]:
    """Each sentence comes with its item and its condition."""
    if "model" not in pipeline.options:
        return []
    scorer, presented = pipeline.scorer, []
    is_causal = pipeline.roles.reader.files(progress).is_causal
    for item, condition, sentence in sentences:
        span = scorer.words_read(sentence)
        written = WrittenWords.of(sentence)
        whole, read = (each.text if is_causal else " ".join(each.words) for each in (written, written.only(span)))
        presented.append(Presented(item, condition, whole, read))
    return input_warnings(pipeline, presented, "trees", progress)


def input_warnings(pipeline: Pipeline, presented: Sequence[Presented], what: str, progress: Progress) -> list[str]:
    """One for each two conditions and cause. `what` is what the input is read for."""
    files = pipeline.roles.reader.download(progress)
    firsts: dict[tuple[str, Hashable], Presented] = {}
    alike: dict[tuple[str, str, str], dict[str, None]] = defaultdict(dict)
    for later in presented:
        first = firsts.setdefault((later.item, input_identity(files, later.read)), later)
        if first.condition == later.condition:
            continue
        if first.text == later.text:
            cause = "they have the same words"
        elif input_identity(files, first.text) == input_identity(files, later.text):
            cause = "its tokenizer ignores how they differ, such as by case or by words that it does not know"
        else:
            cause = "punctuation is removed first. The model can be made to read it (--punctuation keep)"
        alike[first.condition, later.condition, cause][later.item] = None
    warnings = [
        f"For the {what}{_of_items(list(items))} {excerpt(one)} and {excerpt(other)} reach "
        f"{files.name} as the same input, since {cause}."
        for (one, other, cause), items in itertools.islice(alike.items(), _MOST_WARNINGS)
    ]
    if len(alike) > _MOST_WARNINGS:
        warnings.append(f"So do {counted(len(alike) - _MOST_WARNINGS, 'more pair')} of conditions, for the {what}.")
    return warnings


def _of_items(items: Sequence[str]) -> str:
    """Two sentences that were typed as a pair have no item's name."""
    if not any(items):
        return ","
    names = ", ".join(name[:20] for name in items[:_ITEMS_NAMED])
    more = f" and {len(items) - _ITEMS_NAMED:,} more" if len(items) > _ITEMS_NAMED else ""
    return f" of {'items' if len(items) > 1 else 'item'} {names}{more}, the conditions"
