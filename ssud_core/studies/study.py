"""A study: stimuli by item and condition, and what is to be measured of them. Each file format is read into one."""

import itertools
import math
import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ssud_core.errors import InputError, excerpt
from ssud_core.io.named_words import as_positions
from ssud_core.io.tables import name_key
from ssud_core.sentence import Sentence
from ssud_core.studies.formulas import WHOLE_SENTENCE, Formula
from ssud_core.syntax.surprisal import EXACT, PSEUDO, Passage, SurprisalOptions

POOLED = "all"
"""The condition of every stimulus in a table that names none."""
PAIR = ("word1", "word2")
"""What tables and cuts call the two ends of an edge."""
METRICS: dict[str, Callable[[Sequence[float]], float]] = {
    "sum": math.fsum,
    "mean": statistics.fmean,
    "median": statistics.median,
    "range": lambda bits: max(bits) - min(bits),
    "max": max,
    "min": min,
}
"""A region's value, from the surprisal of its pieces."""


@dataclass(frozen=True)
class Measure:
    name: str
    """As output files have it."""
    title: str
    is_rate: bool = False
    """Whether it is 0 or 1 for each stimulus."""


SURPRISAL = Measure(EXACT, "surprisal")
PSEUDO_SURPRISAL = Measure(PSEUDO, "pseudo-surprisal")
"""What a masked model gives where surprisal is asked for."""
LINK = Measure("link", "linked", is_rate=True)
PROBABILITY = Measure("probability", "probability of the link")
NOUN = Measure("noun alone", "linked to noun alone", is_rate=True)
NOUN_OR_DETERMINER = Measure("noun or determiner", "linked to noun or determiner", is_rate=True)
RIGHT_VERB = Measure("right verb", "with the right verb preferred", is_rate=True)
PREFERENCE = Measure("preference", "preference for the right verb, bits")
AS_PREDICTED = Measure("as predicted", "of items as predicted", is_rate=True)


@dataclass(frozen=True)
class Region:
    number: int
    name: str
    content: str


@dataclass(frozen=True)
class Link:
    """The two words whose edge is measured. An end may be several, as "editor-in-chief" or a region is."""

    sentence: Sentence
    firsts: Sequence[int]
    seconds: Sequence[int]
    names: tuple[str, str] = PAIR
    """What the two ends are called throughout the study."""
    determiner: int | None = None
    """That of the first word, where an edge to it is measured too."""

    @classmethod
    def between(
        cls, sentence: Sentence, firsts: Sequence[int], seconds: Sequence[int], names: tuple[str, str] = PAIR
    ) -> "Link":
        """A cut may then call the two ends word1 and word2."""
        ends = zip(PAIR, map(as_positions, (firsts, seconds)), strict=True)
        return cls(replace(sentence, names=(*sentence.names, *ends)), firsts, seconds, names)


@dataclass(frozen=True, kw_only=True)
class Stimulus:
    """One condition of one item."""

    item: str
    condition: str
    regions: tuple[Region, ...] = ()
    pair: tuple[str, str] | None = None
    """Two regions or words, as a table's word1 and word2 name them."""
    link: Link | InputError | None = None
    extras: Mapping[str, str] = field(default_factory=dict)
    """The table's other columns, which are passed through."""

    def passage(self, *, spaces: bool = False) -> Passage:
        return Passage.joining([region.content for region in self.regions], spaces=spaces)

    def places(self, name: str) -> list[int]:
        """Where the region of this number or name is, or all of them for the whole sentence."""
        if name == WHOLE_SENTENCE:
            return list(range(len(self.regions)))
        found = self.find(name)
        if len(found) > 1:
            raise InputError(f"Several regions are named {excerpt(name)}. Give its number.")
        if not found:
            known = ", ".join(dict.fromkeys(f"{r.number} {r.name}".removesuffix(f" {r.number}") for r in self.regions))
            raise InputError(
                f"The condition {excerpt(self.condition)} has no region {excerpt(name)}, only {excerpt(known, 200)}."
            )
        return found

    def find(self, name: str) -> list[int]:
        by_number = [place for place, region in enumerate(self.regions) if str(region.number) == name]
        return by_number or [p for p, region in enumerate(self.regions) if name_key(region.name) == name_key(name)]


def in_condition(item: Sequence[Stimulus], condition: str) -> Stimulus:
    if found := next((stimulus for stimulus in item if stimulus.condition == condition), None):
        return found
    known = ", ".join(stimulus.condition for stimulus in item)
    raise InputError(f"There is no condition {excerpt(condition)}, only {excerpt(known, 200)}.")


@dataclass(frozen=True, kw_only=True, eq=False)
class Study:
    name: str = ""
    """A suite's. It keeps the items of several apart."""
    rows: tuple[Stimulus | InputError, ...]
    """In the order in which they are run: each stimulus, or why a row gave none."""
    measures: tuple[Measure, ...]
    predictions: tuple[Formula, ...] = ()
    metric: str = "sum"
    surprisal: SurprisalOptions = field(default_factory=SurprisalOptions)
    spaces: bool = False
    """A space between all regions, even before closing punctuation."""
    explanation: str = ""
    """How a table's regions were understood, for the user to check."""
    notes: tuple[str, ...] = ()
    """Warnings about the file as a whole."""

    @property
    def stimuli(self) -> list[Stimulus]:
        return [row for row in self.rows if isinstance(row, Stimulus)]

    @property
    def items(self) -> list[list[Stimulus]]:
        """Each run of stimuli that share an item."""
        return [list(item) for _, item in itertools.groupby(self.stimuli, lambda stimulus: stimulus.item)]

    @property
    def has_links(self) -> bool:
        return any(stimulus.link is not None for stimulus in self.stimuli)

    @property
    def has_regions(self) -> bool:
        """As against whole sentences."""
        return any(len(stimulus.regions) > 1 for stimulus in self.stimuli)

    @property
    def is_from_table(self) -> bool:
        """As against JSON, which says itself what its regions are."""
        return bool(self.explanation)

    def first_items(self, count: int | None) -> "Study":
        return replace(self, rows=tuple(itertools.chain.from_iterable(self.items[:count])))

    def value(self, bits: Sequence[float | None]) -> float | None:
        """An empty region sums to 0, and has no other statistic. A piece with no surprisal is left out."""
        known = [value for value in bits if value is not None]
        return METRICS[self.metric](known) if known or (self.metric == "sum" and not bits) else None

    def is_met(self, item: Sequence[Stimulus], bits: Mapping[str, Sequence[Sequence[float | None]]]) -> bool | None:
        """From the bits of each condition, region and piece. None if nothing is predicted."""

        def value(region: str, condition: str) -> float:
            places = in_condition(item, condition).places(region)
            found = self.value([b for place in places for b in bits[condition][place] if b is not None])
            return math.nan if found is None else found

        return all(formula.is_met(value) for formula in self.predictions) if self.predictions else None
