"""Undo and redo."""

from dataclasses import dataclass, field
from typing import Generic, TypeVar

T = TypeVar("T")
_STEPS_KEPT = 200


@dataclass
class History(Generic[T]):
    """What Undo and Redo lead to, the nearest last."""

    past: list[T] = field(default_factory=list)
    future: list[T] = field(default_factory=list)

    def record(self, step: T) -> None:
        self.past, self.future = [*self.past, step][-_STEPS_KEPT:], []

    def stacks(self, command: str) -> tuple[list[T], list[T]]:
        """For "undo" or "redo": where its step comes from, and where the opposite step goes."""
        return (self.past, self.future) if command == "undo" else (self.future, self.past)
