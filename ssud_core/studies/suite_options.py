"""What a user asks of a suite beyond its file: other predictions, an edge between two regions, and how to score."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ssud_core.errors import InputError, SettingError, excerpt
from ssud_core.io.named_words import ENDS, as_positions, column_names, named_words, split_end
from ssud_core.io.text import TextOptions, read_text
from ssud_core.sentence import Sentence, Word
from ssud_core.studies.formulas import parse_formula
from ssud_core.studies.study import LINK, PROBABILITY, Link, Stimulus, Study
from ssud_core.studies.suite_files import at, check_items
from ssud_core.syntax.surprisal import SurprisalOptions


@dataclass(frozen=True, kw_only=True)
class SuiteOptions:
    predictions: tuple[str, ...] = ()
    """In place of the file's own."""
    pair: tuple[str | None, str | None] = (None, None)
    """Each in place of a table's word1 or word2."""
    surprisal: SurprisalOptions = field(default_factory=SurprisalOptions)
    spaces: bool = False


def asks_for_edge(suite: Study, pair: Sequence[str | None]) -> bool:
    return any(pair) or any(stimulus.pair for stimulus in suite.stimuli)


def with_options(suite: Study, options: SuiteOptions, lang: str) -> Study:
    suite = replace(suite, surprisal=options.surprisal, spaces=options.spaces)
    if options.predictions:
        suite = replace(suite, predictions=tuple(map(parse_formula, options.predictions)))
        check_items(suite)
    if not asks_for_edge(suite, options.pair):
        return suite
    first = suite.stimuli[0]
    with at(f"item {first.item}"):
        for name in filter(None, options.pair):
            first.places(split_end(name)[0])
    if not all(options.pair) and not asks_for_edge(suite, ()):
        raise SettingError("An edge has two ends, and only one is chosen. Choose the other, or neither.")
    rows = tuple(replace(stimulus, link=_link(stimulus, options.pair, lang)) for stimulus in suite.stimuli)
    return replace(suite, rows=rows, measures=(*suite.measures, LINK, PROBABILITY))


def sentence_of(stimulus: Stimulus, lang: str) -> Sentence:
    return _by_region(stimulus, lang)[0]


def _by_region(stimulus: Stimulus, lang: str) -> tuple[Sentence, list[range]]:
    """Its words, named by their regions and the table's other columns, and the positions of each region."""
    regions = [_words(region.content, lang) for region in stimulus.regions]
    starts = itertools.accumulate(map(len, regions), initial=0)
    spans, names = [range(*ends) for ends in itertools.pairwise(starts)], column_names(stimulus.extras)
    for place, region in enumerate(stimulus.regions if len(regions) > 1 else ()):
        for name in (str(region.number), region.name):
            if stimulus.find(name) == [place]:
                names[name] = as_positions(spans[place])
    return Sentence(tuple(itertools.chain(*regions)), names=tuple(names.items())), spans


def _link(stimulus: Stimulus, chosen: Sequence[str | None], lang: str) -> Link | InputError | None:
    one, other = (name or own for name, own in zip(chosen, stimulus.pair or ("", ""), strict=True))
    if not one and not other:
        return None
    try:
        if not one or not other:
            raise InputError("Of word1 and word2, one is empty.")
        sentence, spans = _by_region(stimulus, lang)
        (firsts, first_name), (seconds, second_name) = (_end(n, stimulus, sentence, spans, lang) for n in (one, other))
        if set(firsts) & set(seconds):
            raise InputError(f"{excerpt(one)} and {excerpt(other)} share a word.")
    except InputError as error:
        return error
    return Link.between(sentence, firsts, seconds, (first_name or "word1", second_name or "word2"))


def _words(content: str, lang: str) -> tuple[Word, ...]:
    """Notation is text here, as it is for surprisal."""
    options = TextOptions(notation=False)
    return read_text(content, lang=lang, one_per_line=True, options=options)[0].words if content else ()


def _end(name: str, stimulus: Stimulus, sentence: Sentence, spans: Sequence[range], lang: str) -> tuple[list[int], str]:
    """A region's words and what to call them; failing that, a word as item tables name one."""
    region, end = split_end(name)
    if len(stimulus.regions) == 1 or not stimulus.find(region):
        return named_words(sentence, name, lang), ""
    [place] = stimulus.places(region)
    words = [position for position in sentence.content if position in spans[place]]
    if not words:
        raise InputError(f"The region {excerpt(region)} is empty or only punctuation.")
    title = stimulus.regions[place].name
    return (words[ENDS[end]], f"{title} ({end} word)") if end else (words, title)
