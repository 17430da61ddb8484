"""What one reader gave for one stimulus, and its rows in the results."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ssud_core.base.models import ModelSpec
from ssud_core.io.csv_out import Record, rounded
from ssud_core.readout.grid import Cell
from ssud_core.sentence import Sentence
from ssud_core.studies.designs import factors
from ssud_core.studies.study import (
    LINK,
    NOUN,
    NOUN_OR_DETERMINER,
    PROBABILITY,
    Measure,
    Stimulus,
    Study,
)
from ssud_core.syntax.provenance import Provenance
from ssud_core.syntax.surprisal import NATS_A_BIT


@dataclass(frozen=True, kw_only=True)
class LinkFinding:
    """In the tree of one k and layer."""

    sentence: Sentence
    provenance: Provenance
    cell: Cell
    first: int
    second: int
    is_linked: bool
    score: float
    margin: float | None
    path_length: int
    probability: float | None
    direction: str | None
    label: str | None
    is_determiner_linked: bool

    def value(self, measure: Measure) -> float | None:
        """None for a measure that it does not give."""
        values: dict[Measure, float | None] = {
            LINK: int(self.is_linked),
            NOUN: int(self.is_linked),
            NOUN_OR_DETERMINER: int(self.is_linked or self.is_determiner_linked),
            PROBABILITY: self.probability,
        }
        return values.get(measure)


@dataclass(frozen=True, kw_only=True)
class SurprisalFinding:
    measure: Measure
    text: str
    bits: Sequence[float | None]
    """For each region, as are `pieces`."""
    pieces: Sequence[int]
    is_met: bool | None
    """The verdict on the whole item."""
    settings: Mapping[str, str | int]


@dataclass(frozen=True, kw_only=True)
class EndsFinding:
    """The surprisal of a link's word1 and word2."""

    measure: Measure
    bits: tuple[float, float]
    settings: Mapping[str, str | int]


@dataclass(frozen=True, kw_only=True)
class VerbFinding:
    number: str
    """The subject's."""
    bits: float | None
    """By how much the form that agrees is preferred to the other."""

    @property
    def log_odds(self) -> float | None:
        """The same in nats."""
        return None if self.bits is None else self.bits * NATS_A_BIT

    @property
    def is_right(self) -> int | None:
        return None if self.bits is None else int(self.bits > 0)


@dataclass(frozen=True, kw_only=True)
class Observation:
    study: Study
    stimulus: Stimulus
    reader: str
    """The model's label, or the name of a method that runs none."""
    spec: ModelSpec | None = None
    surprisal: SurprisalFinding | None = None
    links: Sequence[LinkFinding] = ()
    verb: VerbFinding | None = None
    ends: EndsFinding | None = None

    @property
    def cut_words(self) -> str | None:
        stated = self.surprisal.settings if self.surprisal else self.links[0].provenance.record()
        return str(stated["cut_words"]) if "cut_words" in stated else None


def by_study(observations: Sequence[Observation]) -> dict[Study, list[Observation]]:
    groups = defaultdict(list)
    for observation in observations:
        groups[observation.study].append(observation)
    return groups


def result_rows(observations: Sequence[Observation]) -> list[Record]:
    """A row for each region, or with no regions for each k and layer. docs/formats.md describes the columns."""
    levels = {study: factors(s.condition for s in study.stimuli) for study in by_study(observations)}
    rows = []
    for observation in observations:
        crossed = levels[observation.study].get(observation.stimulus.condition, ())
        for row in _rows(observation):
            # Where the conditions are a 2 × 2, a column for each factor, as a mixed model's formula needs.
            for name, level in zip(("factor1", "factor2"), crossed, strict=False):
                row.setdefault(name, level)
            rows.append(row)
    return rows


def _rows(observation: Observation) -> Iterator[Record]:
    if observation.surprisal:
        rows = list(_region_rows(observation, observation.surprisal))
    else:
        rows = [_link_row(observation, link) for link in observation.links]
    for row in rows:
        row["reader"] = observation.reader
        for name, cell in observation.stimulus.extras.items():
            row[f"{name}_input" if name in row else name] = cell
        yield row


def _region_rows(observation: Observation, found: SurprisalFinding) -> Iterator[Record]:
    stimulus = observation.stimulus
    of_link = _link_row(observation, observation.links[0]) if observation.links else {}
    for region, bits, pieces in zip(stimulus.regions, found.bits, found.pieces, strict=True):
        row: Record = {
            "suite": observation.study.name,
            "item": stimulus.item,
            "condition": stimulus.condition,
            "region_number": region.number,
            "region": region.name,
            "content": region.content,
            "surprisal": rounded(bits, 4),
            "pieces": pieces,
            "met": None if found.is_met is None else int(found.is_met),
            "sentence": found.text,
            "metric": observation.study.metric,
            **found.settings,
        }
        yield row | {name: value for name, value in of_link.items() if name not in row}


def _link_row(observation: Observation, link: LinkFinding) -> Record:
    sentence = link.sentence
    row: Record = {
        "item": observation.stimulus.item,
        "condition": observation.stimulus.condition,
        "sentence": sentence.typed or sentence.text,
        "word1": sentence.forms[link.first],
        "word2": sentence.forms[link.second],
        "position1": link.first + 1,
        "position2": link.second + 1,
        "k": link.cell[0],
        "layer": link.cell[1],
        "linked": int(link.is_linked),
        "score": round(link.score, 5),
        "margin": rounded(link.margin, 5),
        "path_length": link.path_length,
        **link.provenance.columns(),
        "probability": rounded(link.probability, 5),
        "direction": link.direction,
        "label": link.label,
    }
    if ends := observation.ends:
        row |= {
            "surprisal1": round(ends.bits[0], 4),
            "surprisal2": round(ends.bits[1], 4),
            "measure": ends.measure.name,
        }
    if observation.verb:
        row |= {
            "noun_or_determiner": link.value(NOUN_OR_DETERMINER),
            "prefers_right_verb": observation.verb.is_right,
            "log_odds_of_right_verb": rounded(observation.verb.log_odds, 4),
            "subject_number": observation.verb.number,
        }
    return row
