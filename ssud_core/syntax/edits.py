"""What a user changed about one sentence."""

from dataclasses import dataclass

Substitute = tuple[int, str]
"""A position, and a word that stands in for the one there."""


@dataclass(frozen=True, kw_only=True)
class Edits:
    """Positions count from 0 in the corrected words."""

    words: tuple[tuple[str, str | None], ...] = ()
    """All the words and tags, if any was corrected."""
    added: tuple[Substitute, ...] = ()
    left_out: tuple[Substitute, ...] = ()
    root: int | None = None

    @property
    def of_substitutes(self) -> "Edits":
        """The part that changes what is averaged."""
        return Edits(added=self.added, left_out=self.left_out)

    def substitutes_text(self) -> str:
        signed = (("+", sorted(self.added, key=lambda pair: pair[0])), ("-", sorted(self.left_out)))
        return ", ".join(f"{sign}{word} at word {position + 1}" for sign, pairs in signed for position, word in pairs)
