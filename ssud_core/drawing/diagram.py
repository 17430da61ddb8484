"""What a figure shows, whatever it is then drawn in."""

import itertools
import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from ssud_core.drawing.layout import Feet, label_room, place_arcs
from ssud_core.errors import SettingError
from ssud_core.sentence import Sentence, Word
from ssud_core.syntax.plain_tree import Edge, PlainTree

INK = "#3c4454"
COLOURS = ("#b85200", "#0b66c3", "#0a7d55", "#9b3d9b")
"""For the edges that set each of up to four trees apart; told apart under colour blindness too."""
MAX_WIDTH_CM = 100
DOUBTFUL_BELOW = 0.8
_FAINTEST = 0.25
_INDEX = re.compile(r"_\{([^{}]+)\}|_([*?]*[^\W_](?:[^\W_]|['′’]|/[*?]*)*)|([ᵢⱼₖₗₘₙ₀-₉]+)")


@dataclass(frozen=True)
class Stretch:
    """Part of a word."""

    text: str
    lowered: bool = False


@dataclass(frozen=True)
class Arc:
    left: int
    right: int
    level: int
    """One more than the highest arc that it has to clear."""
    feet: Feet
    room: float
    """The least distance between its words' middles, if they are neighbours."""
    differs: bool = False
    fragile: bool = False
    label: str = ""
    arrow: int | None = None
    """The dependent, in a directed tree."""
    probability: float | None = None

    @property
    def opacity(self) -> float:
        """Width is taken: it marks the arcs that differ."""
        return 1 if self.probability is None else round(_FAINTEST + (1 - _FAINTEST) * self.probability, 2)


@dataclass(frozen=True)
class Side:
    title: str
    arcs: tuple[Arc, ...]
    colour: str
    root: int | None = None
    is_approximate: bool = False
    is_constrained: bool = False

    @property
    def levels(self) -> int:
        return max((arc.level for arc in self.arcs), default=0)


@dataclass(frozen=True)
class Panel:
    """One line of words, with a tree above it and perhaps another below."""

    words: tuple[tuple[Stretch, ...], ...]
    glosses: tuple[str, ...]
    right_to_left: bool
    above: Side
    below: Side | None = None
    translation: str = ""

    @property
    def sides(self) -> list[Side]:
        return [self.above, self.below] if self.below else [self.above]


@dataclass(frozen=True, kw_only=True)
class Figure:
    panels: tuple[Panel, ...]
    width_cm: float | None = None
    greyscale: bool = False
    caption: str = ""
    marked: str = "not shared"
    """What sets the thick arcs apart."""

    def __post_init__(self) -> None:
        check_width(self.width_cm)

    @property
    def key(self) -> list[str]:
        """What the kinds of arc in this figure mean."""
        sides = [side for panel in self.panels for side in panel.sides]
        arcs = [arc for side in sides for arc in side.arcs]
        meanings = {
            f"Thick, with a diamond: {self.marked}.": any(arc.differs for arc in arcs),
            "Dashed: fragile when substitutes are resampled.": any(arc.fragile for arc in arcs),
            "Fainter: less probable.": any(arc.opacity < 1 for arc in arcs),
            "Made with the fast approximation.": any(side.is_approximate for side in sides),
            "Held to the user's constraints.": any(side.is_constrained for side in sides),
        }
        return [meaning for meaning, shown in meanings.items() if shown]

    @property
    def notes(self) -> list[str]:
        """The paragraphs at the foot."""
        return [note for note in (" ".join(self.key), *self.caption.splitlines()) if note]

    @property
    def texts(self) -> Iterator[str]:
        """All that needs a font."""
        yield from self.notes
        for panel in self.panels:
            yield from (stretch.text for word in panel.words for stretch in word)
            yield from (*panel.glosses, panel.translation)
            for side in panel.sides:
                yield from (side.title, *(arc.label for arc in side.arcs))


def check_width(width_cm: float | None) -> None:
    if width_cm is not None and not 1 <= width_cm <= MAX_WIDTH_CM:
        raise SettingError(f"The width must be from 1 to {MAX_WIDTH_CM} cm, not {width_cm:g}.")


def side(
    tree: PlainTree,
    title: str = "",
    *,
    colour: int = 0,
    differing: Collection[Edge] = (),
    fragile: Collection[Edge] = (),
) -> Side:
    """Arrowheads and labels only where the method gives direction; a root only if one was meant."""
    arcs = []
    for pair, (level, feet) in place_arcs(tree.edges).items():
        dependent = pair[0] if tree.heads[pair[0]] == pair[1] else pair[1]
        label, arrow = (tree.relations[dependent], dependent) if tree.directed else ("", None)
        arcs.append(
            Arc(
                *pair,
                level,
                feet,
                label_room(label),
                pair in differing,
                pair in fragile,
                label,
                arrow,
                tree.probabilities.get(pair),
            )
        )
    root = tree.root if tree.directed or tree.root_was_chosen else None
    if tree.rank and not title:
        title = _reading_title(tree)
    return Side(title, tuple(arcs), COLOURS[colour], root, tree.provenance.fast, bool(tree.provenance.constraints))


def _reading_title(tree: PlainTree) -> str:
    title = f"Reading {tree.rank}"
    if tree.probability is not None:
        title += f", probability {tree.probability:.2g}"
        if tree.provenance.constraints:
            title += f" given the constraints; {tree.times_less_likely:.3g} times less likely than with none"
    return title


def panel(tree: PlainTree, above: Side, below: Side | None = None, *, gloss: str | None = None) -> Panel:
    """`gloss` has an entry for each word, with or without punctuation; if empty, MISC's Gloss is used."""
    sentence = tree.sentence
    glosses: list[str] = []
    if gloss and gloss.strip():
        glosses = gloss_row(sentence, gloss)
    elif gloss is not None or sentence.interlinear:
        glosses = [word.gloss for word in sentence.words]
    translation = f"‘{sentence.translation}’" if sentence.interlinear and sentence.translation else ""
    words = tuple(map(stretches, sentence.words))
    return Panel(words, tuple(glosses) if any(glosses) else (), sentence.right_to_left, above, below, translation)


def gloss_row(sentence: Sentence, gloss: str) -> list[str]:
    given = gloss.split()
    glossed = range(len(sentence)) if len(given) == len(sentence) else sentence.content
    if len(given) != len(glossed):
        raise SettingError(f"The gloss has {len(given)} entries, and the sentence has {len(glossed)} words.")
    by_position = dict(zip(glossed, given, strict=True))
    return [by_position.get(position, "") for position in range(len(sentence))]


def stretches(word: Word) -> tuple[Stretch, ...]:
    """Indices are lowered in notation alone: in a word itself, as in snake_i, an underscore is a letter."""
    parts = [*_notation(word.before, " "), Stretch(word.form), *_notation(word.after, word.form[-1:])]
    groups = itertools.groupby((stretch for stretch in parts if stretch.text), lambda stretch: stretch.lowered)
    return tuple(Stretch("".join(stretch.text for stretch in group), lowered) for lowered, group in groups)


def _notation(text: str, previous: str) -> Iterator[Stretch]:
    place = 0
    for index in _INDEX.finditer(text):
        is_gap = index[0].startswith("_") and (previous + text)[: len(previous) + index.start()].endswith(" ")
        yield Stretch(text[place : index.start()] + ("_" if is_gap else ""))
        yield Stretch(unicodedata.normalize("NFKC", "".join(index.groups(""))), lowered=True)
        place = index.end()
    yield Stretch(text[place:])
