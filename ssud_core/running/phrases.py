"""The one path from spans to their scores that the app, the command line and the API share."""

import math
import statistics
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, replace

from ssud_core.base.progress import Progress, silent
from ssud_core.base.settings import Settings, default_layer
from ssud_core.errors import InputError
from ssud_core.io.bundles import Bundle
from ssud_core.io.typed.brackets import brackets_as_notation
from ssud_core.io.word_lists import checked_list
from ssud_core.methods import variant_name
from ssud_core.phrases import Phrases
from ssud_core.running.cache import Cache, cache_key
from ssud_core.running.kept_edges import with_kept_edges
from ssud_core.running.pipeline import Pipeline
from ssud_core.running.substituting import cannot_spell, exact_roles, masked_proposer, stated_model
from ssud_core.sentence import Sentence
from ssud_core.syntax.accuracy import PUD_TEXT, phrase_accuracy
from ssud_core.syntax.languages import PROFORMS
from ssud_core.syntax.length import parsable
from ssud_core.syntax.phrase import FILLERS_TRIED, OWN_FILLERS, PROFORMS_SCORED, Phrase, Replacement, ReplacementKind
from ssud_core.syntax.rewriting import NOTHING, Rewriting
from ssud_core.syntax.spans import WordSpan, checked_span, span_text, spans_of_size
from ssud_core.syntax.written import WrittenWords

MAX_CHART_WORDS = 40
"""For all spans, whose time grows with the cube of the length."""
MAX_PROFORMS, MAX_REPLACEMENTS, MAX_REPLACEMENT_CHARACTERS = 40, 10, 200
_FURTHER_PROFORMS = 2
_LEAST_CHANGE = 1e-9
_Choice = tuple[str, ReplacementKind, bool]
"""Some words, their kind, and whether they count in the score."""


def check_chartable(sentence: Sentence) -> None:
    count = len(parsable(sentence).content)
    if count == 1:
        raise InputError("This sentence has only one word, and so no spans to compare.")
    if count > MAX_CHART_WORDS:
        raise InputError(
            f"This sentence has {count} words, and all spans are scored for up to {MAX_CHART_WORDS}. Shorten it, or "
            "test one span at a time."
        )


def checked_replacements(given: Iterable[str]) -> tuple[str, ...]:
    return checked_list(given, "replacements", MAX_REPLACEMENTS, MAX_REPLACEMENT_CHARACTERS)


class PhraseTester:
    def __init__(self, settings: Settings, cache: Cache | None, proforms: Iterable[str] | None = None) -> None:
        """`proforms` take the place of the language's own. With none at all, the model's fillers are used."""
        self._settings, self._cache, self._roles = settings, cache, exact_roles(settings)
        given = PROFORMS.get(settings.lang, ()) if proforms is None else proforms
        self.proforms = checked_list(given, "pro-forms", MAX_PROFORMS)
        self._has_usual_list = self.proforms == PROFORMS.get(settings.lang, ())
        if NOTHING in self.proforms:
            raise InputError(f"{NOTHING} is no pro-form. To leave a span out, give it as your own replacement.")

    def stated(self, progress: Progress = silent) -> dict[str, str | int]:
        reader, proposer, layers = self._roles.reader, masked_proposer(self._roles, progress), self._layers
        stated = stated_model(reader, self._settings, progress)
        if proposer is not reader:
            stated["proposer"] = proposer.name
        return stated | {"layers": f"{layers[0]} to {layers[-1]}", "proforms": ", ".join(self.proforms) or OWN_FILLERS}

    @property
    def reliability(self) -> str:
        """How often the score is wrong, and what it is no evidence of."""
        right = phrase_accuracy(self._settings) if self._has_usual_list else None
        measured = "How often the score is wrong has not been measured with these settings."
        if right is not None:
            measured = (
                f"In {PUD_TEXT} sentences of 8 to 20 words, the score is wrong {round(100 - right)} times in 100: it "
                "puts a span that cuts across a phrase above a true phrase of that length."
            )
        return f"{measured} It is evidence about the model, and no verdict on the grammar."

    def one(
        self,
        sentence: Sentence,
        span: WordSpan,
        own: Iterable[str] = (),
        trees: Pipeline | None = None,
        progress: Progress = silent,
    ) -> Phrases:
        """With `trees`, the model's fillers and the user's `own` replacements are tried too, and all are parsed."""
        sentence = brackets_as_notation(parsable(sentence))
        span, own = checked_span(sentence, *span), checked_replacements(own)
        stated = self.stated(progress)
        [phrase] = self.scored(sentence, [span], own if trees else None, progress)
        if trees:
            phrase = with_kept_edges(sentence, _with_best_proforms(phrase), trees, progress)
            stated["trees"] = variant_name(trees.settings.method, trees.settings.recipe)
            stated["tags"] = "from the input, for the trees" if any(sentence.tags) else ""
        return Phrases(sentence=self._noted(sentence, progress), spans={span: phrase}, settings=stated)

    def of_sizes(
        self,
        sentence: Sentence,
        sizes: Sequence[int],
        progress: Progress = silent,
        on_partial: Callable[[Phrases], None] | None = None,
    ) -> Phrases:
        """All spans of these lengths. `on_partial` gets those so far, each time that a length is done."""
        sentence = brackets_as_notation(sentence)
        found = Phrases(sentence=sentence, spans={}, settings=self.stated(progress))
        groups = [spans_of_size(sentence, size) for size in sizes]
        total = sum(map(len, groups))

        def report(stage: str, _: float) -> None:
            progress(stage, len(found.spans) / total)

        for spans in groups:
            scored = {phrase.span: phrase for phrase in self.scored(sentence, spans, None, report)}
            found = replace(found, spans=dict(sorted({**found.spans, **scored}.items())))
            if on_partial:
                on_partial(found)
        return replace(found, sentence=self._noted(sentence, progress))

    def every(
        self, sentence: Sentence, progress: Progress = silent, on_partial: Callable[[Phrases], None] | None = None
    ) -> Phrases:
        check_chartable(sentence)
        return self.of_sizes(sentence, range(2, len(sentence.content) + 1), progress, on_partial)

    @property
    def _layers(self) -> range:
        """4 to 10 of 12."""
        depth = self._roles.reader.files().layers
        return range(max(1, round(depth / 3)), default_layer(depth) + 1)

    def _noted(self, sentence: Sentence, progress: Progress) -> Sentence:
        reader, notes = self._roles.reader, []
        if reader.files().is_causal:
            notes.append(
                f"{reader.name} is causal, so a replacement cannot change the words before it. That favours late spans."
            )
        if not reader.spec.is_trained:
            notes.append(f"A control: {reader.spec.label} has random weights. A trained model chose the replacements.")
        return reader.load(progress).checked(sentence).with_notes(*notes)

    def scored(
        self,
        sentence: Sentence,
        spans: Sequence[WordSpan],
        own: Sequence[str] | None = None,
        progress: Progress = silent,
    ) -> list[Phrase]:
        """If `own` is None, only what counts in the score is tried."""
        key = cache_key(
            kind="phrases",
            words=[sentence.forms, sentence.readings, sentence.content],
            written=WrittenWords.of(sentence).text,
            asked=[spans, own, self.proforms],
            settings=[self.stated(progress), self._roles.proposer.files().revision],
        )
        if self._cache and (kept := self._cache.get(key)):
            rows = [[Replacement(**each) for each in row] for row in kept.facts["replacements"]]
        else:
            rows = self._replacements(sentence, spans, own, progress)
            if self._cache:
                self._cache.put(key, Bundle({"replacements": [list(map(asdict, row)) for row in rows]}, {}))
        return [_phrase(sentence, span, row) for span, row in zip(spans, rows, strict=True)]

    def _replacements(
        self, sentence: Sentence, spans: Sequence[WordSpan], own: Sequence[str] | None, progress: Progress
    ) -> list[list[Replacement]]:
        from ssud_core.substitution.replacing import attention_changes, suggestions

        proposer, reader = self._roles.proposer.load(progress), self._roles.reader.load(progress)
        proforms = self.proforms
        if self._has_usual_list:  # a small model may lack some of it, which is no fault of the user's
            proforms = tuple(filter(reader.vocabulary.can_spell, proforms))
        for words in (*proforms, *(own or ())):
            if words != NOTHING and not reader.vocabulary.can_spell(words):
                raise cannot_spell(reader.name, words)
        progress("Replacing spans", 0)
        trials: list[tuple[Rewriting, ReplacementKind, bool]] = []
        suggested = suggestions(proposer, sentence, spans, proforms, FILLERS_TRIED)
        for span, found in zip(spans, suggested, strict=True):
            progress("Replacing spans", 0)
            for words, kind, in_score in _choices(found.proforms, found.fillers, own):
                trials.append((Rewriting(sentence, span, words), kind, in_score))
        rows: dict[WordSpan, list[Replacement]] = {span: [] for span in spans}
        changes = attention_changes(reader, self._layers, sentence, [rewriting for rewriting, _, _ in trials])
        for done, ((rewriting, kind, in_score), change) in enumerate(zip(trials, changes, strict=True), 1):
            words, text = rewriting.replacement, rewriting.text
            rows[rewriting.span].append(
                Replacement(words=words, kind=kind, text=text, attention_change=change, in_score=in_score)
            )
            progress("Replacing spans", done / len(trials))
        return [rows[span] for span in spans]


def _choices(proforms: Sequence[str], fillers: Sequence[str], own: Sequence[str] | None) -> list[_Choice]:
    """A filler suits whatever hole it is asked for, so fillers alone tell less. Leaving the span out helps."""
    choices: list[_Choice] = [(form, "pro-form", True) for form in proforms[:PROFORMS_SCORED]]
    if not proforms:
        choices += [(word, "filler", True) for word in fillers]
        choices.append((NOTHING, "omission", True))
    if own is None:
        return choices
    if proforms:
        choices += [(form, "pro-form", False) for form in proforms[PROFORMS_SCORED:]]
        choices += [(word, "filler", False) for word in fillers]
    choices += [(words, "your own", False) for words in own]
    return choices


def _with_best_proforms(phrase: Phrase) -> Phrase:
    """Of those outside the score, only a few that do twice as well. One mask after a name never suggests "did so"."""
    least = phrase.best_replacement.attention_change
    unscored = [each for each in phrase.replacements if each.kind == "pro-form" and not each.in_score]
    unscored.sort(key=lambda each: each.attention_change)
    better = [each for each in unscored[:_FURTHER_PROFORMS] if each.attention_change < least / 2]
    return replace(
        phrase, replacements=tuple(each for each in phrase.replacements if each in better or each not in unscored)
    )


def _phrase(sentence: Sentence, span: WordSpan, replacements: Sequence[Replacement]) -> Phrase:
    changes = [max(each.attention_change, _LEAST_CHANGE) for each in replacements if each.in_score]
    return Phrase(
        first=span[0],
        last=span[1],
        words=span_text(sentence, span),
        score=-statistics.fmean(map(math.log2, changes)),
        replacements=tuple(replacements),
    )
