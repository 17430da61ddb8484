"""A sentence's spans with their scores, as users get them."""

import statistics
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from ssud_core.base.argument_checks import WordPair, checks_arguments
from ssud_core.decoding.nesting import best_nesting
from ssud_core.drawing.forest import to_forest
from ssud_core.errors import SettingError, excerpt
from ssud_core.sentence import Sentence
from ssud_core.syntax.bracketing import UNNAMED, Bracketing
from ssud_core.syntax.phrase import Phrase
from ssud_core.syntax.provenance import caption_of
from ssud_core.syntax.spans import WordSpan, all_spans, span_size, spans_of_size


@dataclass(frozen=True, kw_only=True, repr=False)
class Phrases:
    """Made by `Parser.phrases`. A span is its first and last word, counted from 0."""

    sentence: Sentence
    spans: Mapping[WordSpan, Phrase]
    settings: Mapping[str, str | int]

    @checks_arguments
    def rank(self, span: WordPair) -> tuple[int, int] | None:
        """Its place among the spans of its length, and their number. None unless all of those were scored."""
        return self.ranks.get(span)

    @cached_property
    def ranks(self) -> dict[WordSpan, tuple[int, int]]:
        ranks = {}
        for span, phrase in self.spans.items():
            if scores := self._scores_by_size.get(span_size(self.sentence, span)):
                ranks[span] = 1 + sum(score > phrase.score for score in scores), len(scores)
        return ranks

    @cached_property
    def advantages(self) -> dict[WordSpan, float]:
        """Each score less the mean for its length, since a longer span disturbs more."""
        means = {size: statistics.fmean(scores) for size, scores in self._scores_by_size.items()}
        sizes = {span: span_size(self.sentence, span) for span in self.spans}
        return {span: self.spans[span].score - means[size] for span, size in sizes.items() if size in means}

    @property
    def is_complete(self) -> bool:
        return all(span in self.spans for span in all_spans(self.sentence))

    @cached_property
    def brackets(self) -> tuple[WordSpan, ...]:
        """The spans that do not cross and have the highest total advantage, outer ones first."""
        if not self.is_complete:
            raise SettingError("A bracketing needs the scores of all spans, so ask for no single span.")
        return tuple(best_nesting(self.sentence.content, self.advantages))

    def to_brackets(self) -> str:
        return bracketing_of(self).text

    def to_forest(self) -> str:
        return to_forest([bracketing_of(self)])

    @cached_property
    def _scores_by_size(self) -> dict[int, list[float]]:
        found = {}
        for size in {span_size(self.sentence, span) for span in self.spans}:
            rivals = spans_of_size(self.sentence, size)
            if all(span in self.spans for span in rivals):
                found[size] = [self.spans[span].score for span in rivals]
        return found

    def __repr__(self) -> str:
        return f"Phrases({excerpt(self.sentence.text, 60)}, {len(self.spans)} scored)"


def bracketing_of(phrases: Phrases) -> Bracketing:
    source = f"From the substitution scores alone: {caption_of(phrases.settings)}."
    return Bracketing(phrases.sentence, dict.fromkeys(phrases.brackets, UNNAMED), source)
