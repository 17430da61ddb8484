"""One reviewer's way through a treebank: the sentence in hand, what they do to it, and how to undo that."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from ssud_core.base.history import History
from ssud_core.decoding.pair_scores import PairScores
from ssud_core.reviewing.draft import Draft
from ssud_core.reviewing.store import Overtaken, Store
from ssud_core.syntax.edits import Edits

LEAST_SURE, FILE_ORDER = "Least sure first", "File order"
_OVERTAKEN = (
    "Sentence {} was changed elsewhere, in another tab or by learning, so your last step was not made. This is how it "
    "is now."
)


class _Step(NamedTuple):
    number: int
    before: Draft
    after: Draft


class Desk:
    """Each step raises `Overtaken`, and changes nothing, if the sentence is no longer as this reviewer saw it."""

    def __init__(self, store: Store, number: int) -> None:
        self.store, self.number, self.draft = store, number, store.current(number)
        self.history: History[_Step] = History()
        self.trail: list[int] = []
        """The sentences that were in hand before, the latest last."""
        self._passed_over: set[int] = set()

    def look_again(self) -> None:
        self.draft = self.store.current(self.number)

    def go_to(self, number: int) -> None:
        if number != self.number:
            self.trail.append(self.number)
            self.number = number
            self.look_again()

    def go_back(self, order: str) -> None:
        if order == FILE_ORDER:
            self.go_to(max(0, self.number - 1))
        elif self.trail:
            self.number = self.trail.pop()
            self._passed_over.discard(self.number)
            self.look_again()

    def can_go_back(self, order: str) -> bool:
        return self.number > 0 if order == FILE_ORDER else bool(self.trail)

    def go_on(self, order: str) -> None:
        """Leave this one as it is."""
        self._passed_over.add(self.number)
        following = None if order == FILE_ORDER else self.next_unchecked(order)
        if following in self._passed_over:  # each has had its turn
            self._passed_over.clear()
        self.go_to((self.number + 1) % len(self.store.drafts) if following is None else following)

    def next_unchecked(self, order: str) -> int | None:
        return next_unchecked(self.store.drafts, order, self.number, self._passed_over)

    @property
    def fixed(self) -> Edits:
        """What a correction starts from. All of a checked tree stays, but for what is corrected."""
        return self.draft.as_it_stands if self.draft.is_checked else self.draft.fixed

    def correct(self, edits: Edits, free: PairScores) -> None:
        self._make(self._latest(self.draft), self.draft.parsed(edits, free))

    def accept(self, checksum: str, order: str) -> None:
        """`checksum` is that of the tree that was on screen."""
        if checksum != self.draft.checksum:
            raise Overtaken(_OVERTAKEN.format(self.number + 1))
        if not self.draft.is_checked:
            self._make(self.draft, self.draft.accepted())
        if (following := self.next_unchecked(order)) is not None:
            self.go_to(following)

    def uncheck(self) -> None:
        self._make(self.draft, self.draft.reopened())

    def retrace(self, command: str) -> None:
        """Undo or redo, which goes to the sentence in question."""
        source, other = self.history.stacks(command)
        if source:
            number, before, after = source.pop()
            self.go_to(number)
            self._change(self._latest(after), before)
            other.append(_Step(number, after, before))

    def _latest(self, known: Draft) -> Draft:
        """A new parse of the sentence in hand does not stand in the way of a step."""
        now = self.store.current(self.number)
        return now if now.is_much_like(known) else known

    def _make(self, old: Draft, new: Draft) -> None:
        self._change(old, new)
        self.history.record(_Step(self.number, old, new))

    def _change(self, old: Draft, new: Draft) -> None:
        try:
            self.store.change(self.number, old, new)
        except Overtaken as error:
            raise Overtaken(_OVERTAKEN.format(self.number + 1)) from error
        self.draft = new


def next_unchecked(
    drafts: Sequence[Draft], order: str, after: int = -1, passed_over: Collection[int] = ()
) -> int | None:
    """Those that were passed over come last, and before them those that have no parse."""

    def turn(number: int) -> tuple[float, ...]:
        if order == FILE_ORDER:
            return number < after, number
        sureness = drafts[number].sureness
        return number in passed_over, sureness is None, sureness or 0, number

    waiting = (number for number, draft in enumerate(drafts) if not draft.is_checked and number != after)
    return min(waiting, key=turn, default=None)
