"""What a user changed about one sentence."""

from collections.abc import Mapping
from dataclasses import dataclass

from ssud_core.syntax.constraints import Constraints, Pair

Substitute = tuple[int, str]
"""A position, and a word that stands in for the one there."""


@dataclass(frozen=True, kw_only=True)
class Edits:
    """Positions count from 0 in the corrected words."""

    words: tuple[tuple[str, str | None], ...] = ()
    """All the words, if any word or tag was corrected. A tag of None is left to the tagger."""
    added: tuple[Substitute, ...] = ()
    left_out: tuple[Substitute, ...] = ()
    root: int | None = None
    pinned: tuple[Pair, ...] = ()
    forbidden: tuple[Pair, ...] = ()
    """Edges as (head, dependent)."""
    gloss: str = ""

    @property
    def of_substitutes(self) -> "Edits":
        """The part that changes what is averaged."""
        return Edits(added=self.added, left_out=self.left_out)

    @property
    def constraints(self) -> Constraints:
        return Constraints(required=self.pinned, forbidden=self.forbidden)

    def moved(self, places: Mapping[int, int]) -> "Edits":
        """After words were split or removed: `places` says where each word that is left now stands."""

        def substitutes(pairs: tuple[Substitute, ...]) -> tuple[Substitute, ...]:
            return tuple((places[position], word) for position, word in pairs if position in places)

        def edges(pairs: tuple[Pair, ...]) -> tuple[Pair, ...]:
            return tuple((places[head], places[word]) for head, word in pairs if head in places and word in places)

        return Edits(
            words=self.words,
            added=substitutes(self.added),
            left_out=substitutes(self.left_out),
            root=None if self.root is None else places.get(self.root),
            pinned=edges(self.pinned),
            forbidden=edges(self.forbidden),
            gloss=self.gloss,
        )

    def substitutes_text(self) -> str:
        signed = (("+", sorted(self.added, key=lambda pair: pair[0])), ("-", sorted(self.left_out)))
        return ", ".join(f"{sign}{word} at word {position + 1}" for sign, pairs in signed for position, word in pairs)
