"""Linguists often leave off the full stop, and a model reads a sentence differently without one."""

from dataclasses import replace

from ssud_core.syntax.written import WrittenWords

_FULL_STOPS = frozenset(".。．｡।॥۔։።")
_OTHER_ENDINGS = frozenset("?!？！؟…")


def with_full_stop(written: WrittenWords) -> WrittenWords:
    """The same words whether or not a full stop was written, and in whatever script. It may add one word."""
    last = written.words[-1]
    if last in _FULL_STOPS:
        return replace(written.only(range(len(written) - 1)).followed_by("."), cuts=written.cuts)
    if set(last) <= _OTHER_ENDINGS:
        return written
    return written.followed_by(".")
