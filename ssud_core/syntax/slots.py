"""The substitutes that were considered for each word."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Candidate:
    word: str
    probability: float | None
    """The proposer's, for the word in the masked slot. None for a user's own word that it cannot spell."""
    rejection: str | None = None
    is_own: bool = False


@dataclass(frozen=True)
class Slot:
    """One word's candidates in rank order, as far as they were looked at."""

    word: str
    candidates: tuple[Candidate, ...] = ()
    reason: str | None = None
    """Why the word has no substitutes, if it has none."""

    @property
    def accepted(self) -> tuple[Candidate, ...]:
        return tuple(candidate for candidate in self.candidates if candidate.rejection is None)

    @property
    def rejected(self) -> tuple[Candidate, ...]:
        return tuple(candidate for candidate in self.candidates if candidate.rejection is not None)

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Slot":
        """The inverse of `dataclasses.asdict`."""
        return cls(data["word"], tuple(Candidate(**item) for item in data["candidates"]), data["reason"])
