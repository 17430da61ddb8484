"""Linguists often leave off the full stop, and a model reads a sentence differently without one."""

from collections.abc import Sequence

_FULL_STOPS = frozenset(".。．｡।॥۔։።")
_OTHER_ENDINGS = frozenset("?!？！؟…")


def with_full_stop(readings: Sequence[str]) -> list[str]:
    """The same words whether or not a full stop was written, and in whatever script. It may add one word."""
    *words, last = readings
    if last in _FULL_STOPS:
        return [*words, "."]
    if set(last) <= _OTHER_ENDINGS:
        return [*words, last]
    return [*words, last, "."]
